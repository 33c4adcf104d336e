//! No real run prints a `Secret`, or what is computed from one.

use crate::sandbox::{Sandbox, finish};

const PROGRAM: &str = r#"
struct Pin { digits: i64 } inv digits < 1000
struct Login { user: Str, pin: Secret<Pin> }

trusted atom same<T>(value: T, ok: bool) -> T ensures: ok && result == value; body: value;
atom long(key: Secret<i64>) requires: key.value + 1 > 99999; body: 0;
trusted atom wrong(key: Secret<i64>) -> Secret<i64> ensures: result.value - 1 == key.value; body: key;
trusted atom square(key: Secret<i64>) -> Secret<i64> body: key * 9223372036854775807;
trusted atom calls(key: Secret<i64>) body: long(key);

atom main(way: i64, key: Secret<i64>, login: Login) -> (Login, Secret<i64>)
  requires: way >= 0 || key.value == 0;
  body: {
    if way == 1 { calls(key); };
    if way == 2 { wrong(key); };
    if way == 3 { square(key); };
    if way == 4 { same(key, false); };
    (login, key)
  };
"#;

#[test]
fn no_message_or_result_shows_a_secret() {
    let sandbox = Sandbox::with(&[("a.mm", PROGRAM)]);
    sandbox.build("--battery off");
    let shown = "Login { user: \"ada\", pin: Secret(..) }";
    for (way, pin, status, wanted) in [
        ("0", "777", 0, &*format!("({shown}, Secret(..))\n")),
        ("-1", "777", 1, &format!("main(-1, Secret(..), {shown}) breaks")),
        ("1", "777", 1, "key is Secret(..)"),
        ("2", "777", 1, "key is Secret(..)"),
        ("3", "777", 1, "a check failed"),
        ("4", "777", 1, "a check failed"),
        ("0", "7777", 2, "argument 3 is not a"),
        ("0", "777 7", 2, "argument 3 is not a"),
    ] {
        let login = format!("Login {{ user: \"ada\", pin: Secret {{ value: Pin {{ digits: {pin} }} }} }}");
        for mut command in [sandbox.program("main", &[]), sandbox.command("run a.mm")] {
            let ran = finish(command.args([way, "Secret { value: 5550 }", &login]));
            let said = ran.stdout + &ran.stderr;
            assert!(ran.status == status && said.contains(wanted), "{way}: {said}");
            // The key, its neighbours, the start of its product, and the pin.
            assert!(["555", "5549", "5118", "777 "].iter().all(|part| !said.contains(part)), "{way}: {said}");
        }
    }
}

#[test]
fn a_secret_in_the_wrong_place_is_not_shown() {
    let sandbox = Sandbox::with(&[("a.mm", "atom main(way: bool, key: Secret<i64>) body: 0;")]);
    for arguments in ["Secret{value:5550} true", "5550 true"] {
        let ran = sandbox.forge(&format!("run a.mm {arguments}"));
        assert!(ran.status == 2 && ran.stderr.contains("argument 1") && !ran.stderr.contains("555"), "{}", ran.stderr);
    }
}
