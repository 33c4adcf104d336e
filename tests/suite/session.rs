//! The live session: definitions, evaluation, undo, and files that change on both sides.

use forge::host::{self, Watching};
use forge::session::report::Status;
use forge::session::{BatteryMode, Command, Event, Host, Reply, Session, Settings, render};

use crate::sandbox::{CHAIN, FORGE, MEMBERS, MIDPOINT, Sandbox};

const DOUBLE: &str = "fn double(x: u8) -> u8 req x < 100 ens result == 2 * x fx pure { x + x }";
const QUAD: &str = "fn quad(x: u8) -> u8 req x < 50 ens result == 4 * x fx pure { double(double(x)) }";
const COUNT: &str = "fn count(n: u64) -> u64 req true ens true fx diverge { let mut i = n; loop { i = i + 1; } }";

fn start(host: Host) -> Session {
    Session::start(host, Settings { battery: Some(BatteryMode::Off), ..Settings::default() })
}

fn on_disk(sandbox: &Sandbox, names: &[&str]) -> Session {
    let session =
        start(Host { solver_program: FORGE.into(), ..host::host(sandbox.path(""), Watching::Never, None).unwrap() });
    session.send(Command::Load(names.iter().map(|name| sandbox.path(name)).collect()));
    session.wait().for_each(drop);
    session
}

/// The replies, without styles.
fn enter(session: &Session, entry: &str) -> String {
    session.submit(entry);
    let replies = session.wait().filter_map(|event| if let Event::Reply(reply) = event { Some(reply) } else { None });
    replies.map(|reply| anstream::adapter::strip_str(&render::reply(&reply)).to_string()).collect()
}

fn status(session: &Session, name: &str) -> Option<Status> {
    session.latest().report.item(name).map(|item| item.status)
}

#[test]
fn an_item_waits_for_a_name_and_follows_its_redefinitions() {
    let session = start(Host::in_memory(&[], FORGE));
    enter(&session, QUAD);
    assert_eq!(session.latest().report.items[0].waits_for, ["double"]);
    enter(&session, DOUBLE);
    assert_eq!((status(&session, "quad"), enter(&session, "quad(3)")), (Some(Status::Proved), "12\n".into()));
    enter(&session, &DOUBLE.replace("x < 100", "x < 60"));
    assert_eq!(status(&session, "quad"), Some(Status::Refuted));
    enter(&session, ":drop quad");
    assert_eq!((status(&session, "quad"), session.latest().gone()), (None, vec!["quad".into()]));
    enter(&session, ":undo");
    enter(&session, ":undo");
    assert_eq!(status(&session, "quad"), Some(Status::Proved));
}

#[test]
fn a_definition_that_does_not_parse_replaces_nothing() {
    let session = start(Host::in_memory(&[], FORGE));
    enter(&session, DOUBLE);
    assert!(enter(&session, &format!("{}\n{QUAD}", DOUBLE.replace("x + x", "x + "))).contains("error[syntax]"));
    assert_eq!(enter(&session, "quad(1)"), "4\n");
}

#[test]
fn the_last_of_a_burst_of_edits_wins() {
    let session = start(Host::in_memory(&[], FORGE));
    (0..30).for_each(|n| _ = session.submit(&DOUBLE.replace("x + x", &format!("x + {n}"))));
    enter(&session, DOUBLE);
    assert_eq!(status(&session, "double"), Some(Status::Proved));
}

#[test]
fn an_endless_evaluation_can_be_cancelled_and_loses_nothing() {
    let session = start(Host::in_memory(&[], FORGE));
    enter(&session, &format!("{COUNT}\n{DOUBLE}"));
    session.submit("count(0)");
    session.cancel();
    assert_eq!(session.wait().filter(|event| matches!(event, Event::Cancelled)).count(), 1);
    assert_eq!(enter(&session, "double(2)"), "4\n");
    assert!(enter(&session, "double(200)").contains("x < 100"));
}

#[test]
fn a_question_after_a_cancel_is_about_the_present_source() {
    let session = start(Host::in_memory(&[], FORGE));
    session.submit(MIDPOINT);
    session.cancel();
    assert!(enter(&session, ":goals").contains("refuted mid.overflow#1"));
    assert!(enter(&session, ":goal mid.overflow#1").contains("counterexample"));
    assert!(enter(&session, ":goal mid.overflow#7").contains("did you mean `mid.overflow#1`"));
    enter(&session, ":set overflow trap");
    assert_eq!(status(&session, "mid"), Some(Status::Proved));
}

#[test]
fn commands_names_and_addresses_complete() {
    let session = start(Host::in_memory(&[("mid.th", MIDPOINT)], FORGE));
    enter(&session, ":load mid.th");
    let complete = |line: &str| session.complete(line, line.len()).candidates;
    assert_eq!(complete(":go"), [":goal", ":goals"]);
    assert_eq!(complete("1 + mi")[..2], ["mid", "min"]);
    assert_eq!(complete(":goal mid.ov"), ["mid.overflow#1"]);
    assert_eq!(complete(":load m"), ["mid.th"]);
    assert!(enter(&session, ":shwo").contains("did you mean `:show`"));
}

#[test]
fn saving_keeps_comments_and_line_endings_and_takes_what_the_file_needs() {
    let file = |item: &str| format!("// Head.\n\n/// Twice.\n{item} // Beside.\n\n// Tail.\n").replace('\n', "\r\n");
    let sandbox = Sandbox::with(&[("a.th", &file(DOUBLE)), ("b.th", CHAIN)]);
    let session = on_disk(&sandbox, &["a.th", "b.th"]);
    let (new, same) = (DOUBLE.replace("x + x", "same(x) + x"), "atom same(x: u8) -> u8 ensures: result == x; body: x;");
    enter(&session, &new);
    enter(&session, same);
    assert_eq!((status(&session, "double"), sandbox.read("a.th")), (Some(Status::Proved), file(DOUBLE)));
    assert!(enter(&session, ":save").starts_with("saved"));
    assert_eq!((sandbox.read("a.th"), sandbox.read("b.th")), (format!("{}\r\n{same}\r\n", file(&new)), CHAIN.into()));
}

#[test]
fn a_change_on_disk_and_one_at_the_prompt_are_both_kept() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    let session = on_disk(&sandbox, &["a.th"]);
    let apart = |body| format!("fn apart(x: u32) -> u32 req x > 0 ens result == x - 1 fx pure {{ {body} }}");
    enter(&session, &apart("(x - 1)"));
    sandbox.edit("a.th", "{ x + 1 }", "{ 1 + x }");
    enter(&session, ":save");
    assert_eq!(sandbox.read("a.th"), CHAIN.replace("{ x + 1 }", "{ 1 + x }").replace("{ x - 1 }", "{ (x - 1) }"));

    enter(&session, &apart("x - 1 + 0"));
    sandbox.edit("a.th", "(x - 1)", "0 + x - 1");
    assert!(enter(&session, ":save").contains("nothing was saved: `apart` changed both"));
    assert!(sandbox.read("a.th").contains("0 + x - 1"));
    enter(&session, ":save!");
    assert!(sandbox.read("a.th").contains("x - 1 + 0"));
}

#[test]
fn a_saved_prompt_checks_by_itself_and_overwrites_nothing_unasked() {
    let sandbox = Sandbox::with(&[("lib/a.th", DOUBLE), ("lib/b.th", CHAIN), ("app/taken.th", "// Mine.")]);
    let session = on_disk(&sandbox, &["lib"]);
    enter(&session, QUAD);
    let save = |name| enter(&session, &format!(":save {}", sandbox.path(name).display()));
    assert!(save("app/taken.th").contains("exists already") && sandbox.read("app/taken.th") == "// Mine.");
    save("app/quad.th");
    assert_eq!(sandbox.read("app/quad.th"), format!("import \"../lib/a.th\";\n\n{QUAD}\n"));
    assert_eq!(sandbox.check("app/quad.th --battery off")["level"], "L3");
    assert!(session.latest().documents.iter().all(|document| !document.unsaved));
}

#[test]
fn what_running_code_prints_at_the_prompt_is_an_event() {
    let say = "#[boundary(\"os::write_frame\")] fn say(s: String) -> u64 req true ens result <= 1 fx write(output);";
    let sandbox = Sandbox::with(&[("a.th", say)]);
    let session = on_disk(&sandbox, &["a.th"]);
    session.submit("say(\"hello\")");
    let events: Vec<Event> = session.wait().collect();
    assert!(
        matches!(&events[..], [Event::Output(text), Event::Reply(Reply::Value { .. })] if text == "hello"),
        "{events:?}"
    );
}

#[test]
fn a_refresh_from_another_thread_keeps_nobody_waiting() {
    let session = start(Host::in_memory(&[], FORGE));
    let watchers = [(); 4].map(|()| {
        let (handle, (poke, pokes)) = (session.handle(), crossbeam_channel::unbounded());
        std::thread::spawn(move || pokes.iter().for_each(|()| handle.send(Command::Refresh)));
        poke
    });
    for _ in 0..3000 {
        watchers.iter().for_each(|poke| poke.send(()).unwrap());
        let awaited = (0..4).map(|_| session.mark()).max().unwrap();
        let next = || session.events().recv_timeout(std::time::Duration::from_secs(30)).expect("no `Idle` came");
        while !matches!(next(), Event::Idle(done) if done >= awaited) {}
    }
}

#[test]
fn a_member_of_a_block_is_replaced_added_and_dropped_alone() {
    let member = |name: &str, n: u8| format!("fn {name}() -> u8 req true ens result == {n} fx pure {{ {n} }}");
    let (one, two) = (member("one", 1), member("two", 2));
    let file = format!("struct C {{ v: u8 }}\nimpl C {{\n  {one}\n  // kept\n  {two}\n}}\n");
    let sandbox = Sandbox::with(&[("a.th", &file)]);
    let session = on_disk(&sandbox, &["a.th"]);
    enter(&session, &format!("impl C {{ {} }}", member("one", 11)));
    enter(&session, &format!("impl C {{ {} {} }}", member("two", 22), member("three", 3)));
    assert_eq!(enter(&session, "C::one() + C::two() + C::three()"), "36\n");
    enter(&session, ":drop C::one");
    enter(&session, &format!("impl C {{ {} }}", member("three", 33)));
    enter(&session, ":save");
    let members = format!("  // kept\n  {}\n\n  {}\n", member("two", 22), member("three", 33));
    assert_eq!(sandbox.read("a.th"), format!("struct C {{ v: u8 }}\nimpl C {{\n{members}}}\n"));
    assert!(enter(&session, ":doc C::two").contains("result == 22"));
}

#[test]
fn a_member_is_repaired_within_its_block_and_a_foreign_one_gives_way_to_a_function() {
    let sandbox = Sandbox::with(&[("a.th", MEMBERS)]);
    let session = on_disk(&sandbox, &["a.th"]);
    let labs = "fn labs(x: i64) -> i64 req true ens result == x fx pure { x }";
    for entry in [labs, ":repair C::less", ":apply 1", ":save"] {
        enter(&session, entry);
    }
    let mended = MEMBERS.replace("x + 1", "x - 1").replace("fn labs(x: i64) -> i64; ", "");
    assert_eq!(sandbox.read("a.th"), format!("{mended}\n{labs}\n"));
}
