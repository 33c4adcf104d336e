//! The library's integer methods against Rust's own, which a build calls in their place.

use crate::sandbox::Sandbox;

/// For each method, its name and its calls on the edges of the type, each with the value that Rust gives.
macro_rules! calls {
    ($int:ident: $([$($method:ident)*] $args:tt if $admits:expr;)*) => {{
        let edges = [$int::MAX - 2, 3, $int::MIN, $int::MAX, 0, !0, 1, 6, $int::MAX / 3, $int::MIN + 1];
        let mut all = Vec::new();
        $($(
            let mut calls = Vec::new();
            for (a, b) in edges.iter().flat_map(|a| edges.map(|b| (*a, b))) {
                let count = u32::from(b as u8 % 131);
                if ($admits)(a, b) {
                    let (value, arguments) = calls!(@call a.$method, $args, b, count);
                    let call = format!("({a}{}).{}({arguments}) == {value:?}", stringify!($int), stringify!($method));
                    calls.extend((!calls.contains(&call)).then_some(call));
                }
            }
            all.push((concat!(stringify!($int), "_", stringify!($method)), calls));
        )*)*
        all
    }};
    (@call $a:ident.$method:ident, none, $b:ident, $count:ident) => { ($a.$method(), "") };
    (@call $a:ident.$method:ident, same, $b:ident, $count:ident) => { ($a.$method($b), $b) };
    (@call $a:ident.$method:ident, count, $b:ident, $count:ident) => { ($a.$method($count), $count) };
}

macro_rules! shared_calls {
    ($int:ident) => { calls!($int:
        [checked_add checked_sub checked_mul checked_div checked_rem checked_div_euclid checked_rem_euclid saturating_add saturating_sub saturating_mul
            overflowing_add overflowing_sub overflowing_mul abs_diff] same if |_, _| true;
        [saturating_div wrapping_div wrapping_rem overflowing_div overflowing_rem] same if |_, b| b != 0;
        [div_euclid rem_euclid] same if |a: $int, b| a.checked_div(b).is_some();
        [checked_pow saturating_pow wrapping_pow overflowing_pow checked_shl checked_shr wrapping_shl wrapping_shr
            overflowing_shl overflowing_shr rotate_left rotate_right] count if |_, _| true;
        [checked_neg wrapping_neg overflowing_neg count_ones count_zeros leading_zeros trailing_zeros swap_bytes
            to_be_bytes to_le_bytes] none if |_, _| true;
        [isqrt ilog2 ilog10] none if |a, _| a > 0;
    ) };
}

/// A program whose `main` lists the methods that give another value in one of their first `most` calls.
fn program(methods: &[(&str, Vec<String>)], most: usize) -> Sandbox {
    let (mut functions, mut main) = (String::new(), String::new());
    for (name, calls) in methods {
        let tests: String = calls.iter().take(most).map(|call| format!("if !({call}) {{ return false; }}\n")).collect();
        functions += &format!("fn {name}() -> bool req true ens true fx pure {{\n{tests}true }}\n");
        main += &format!("if !{name}() {{ wrong.push({name:?}); }}\n");
    }
    let main =
        format!("fn main() -> Vec<String> req true ens true fx alloc {{ let mut wrong = Vec::new();\n{main}wrong }}");
    Sandbox::with(&[("a.th", &(functions + &main))])
}

#[test]
#[expect(unused_variables, reason = "not every method takes a count")]
fn the_methods_give_what_rusts_give() {
    let signed = calls!(i8:
        [unsigned_abs checked_abs saturating_abs wrapping_abs saturating_neg signum is_negative is_positive] none if |_, _| true;
    );
    let unsigned = calls!(u8:
        [div_ceil] same if |_, b| b != 0;
        [checked_next_multiple_of] same if |_, _| true;
        [is_multiple_of] same if |_, _| true;
        [is_power_of_two] none if |_, _| true;
        [next_power_of_two] none if |a, _| a <= 128;
    );
    let narrow = [shared_calls!(i8), signed, unsigned].concat();
    let all = [&narrow[..], &shared_calls!(u64), &shared_calls!(i128)].concat();
    let ran = program(&all, usize::MAX).forge("run a.th --entry main");
    assert_eq!((ran.stdout.as_str(), ran.status), ("[]\n", 0), "{:.2000}", ran.stderr);
    let built = program(&narrow, 1);
    built.build("a.th --entry main --out program --battery off");
    assert_eq!(built.execute("program", &[]).stdout, "[]\n");
}
