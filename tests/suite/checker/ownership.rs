//! Bodies that misuse what was consumed, moved, cancelled or acquired, and ones that only seem to.

use forge::diagnostic::Diagnostic;

use super::checked;

const CONTEXT: &str = "
    #[unique] struct File { size: i64 }
    struct Buffer { handle: i64, size: i64 }
    effect Door states: [Shut, Open]; initial: Shut; transition open: Shut -> Open;
    effect Log parent: Any; effect Any;
    resource low priority: 1 mode: exclusive;
    resource high priority: 2 mode: shared;
    atom free(h) consume h; body: 0;
    atom free_later(h) body: free(h);
    atom free_buffer(consume b: Buffer) body: 0;
    atom compare(ref a: i64, b) consume b; body: 0;
    atom open() body: File { size: 0 };
    atom close(f: File) body: 0;
    atom peek(ref f: File) body: f.size;
    atom grow(ref mut f: File) body: { f.size = 1; 0 };
    atom same<T>(x: T) -> T body: x;
    atom twice<T>(x: T) -> (T, T) body: (x, x);
    atom relay<T>(x: T) -> (T, T) body: twice(x);
    atom takes_low() body: acquire low { 0 };
    atom calls_low() body: takes_low();
    atom logs() effects: [Any]; body: 0;
";

fn errors_in(item: &str) -> Vec<Diagnostic> {
    checked(&format!("{CONTEXT}\n{item}")).diagnostics.into_iter().filter(Diagnostic::is_error).collect()
}

fn errors(body: &str) -> Vec<Diagnostic> {
    let parameters = "h, c: bool, b: Buffer, f: File, ref r: i64, ref seen: File, ref mut m: i64";
    errors_in(&format!("atom main({parameters}) effects: [Door]; body: {{ {body}; 0 }};"))
}

/// Each has one error, with these words and a second place.
fn all_refused(errors: fn(&str) -> Vec<Diagnostic>, cases: &[(&str, &str)]) {
    for (body, reason) in cases {
        let errors = errors(body);
        assert!(
            matches!(&errors[..], [only] if only.message.contains(reason) && !only.labels.is_empty()),
            "{body}: {errors:?}"
        );
    }
}

#[test]
fn what_is_consumed_is_dead_on_every_way() {
    all_refused(
        errors,
        &[
            ("free(h); free(h)", "`h` is used after it was consumed"),
            ("free(h) + h", "`h` is used after"),
            ("if c { free(h) }; h", "`h` is used after"),
            ("c && free(h) == 0; h", "`h` is used after"),
            ("match c { true if free(h) > 0 => 0, _ => h }", "`h` is used after"),
            ("while c { free(h) }", "`h` is used after"),
            ("for i in 0..3 { if c { free(h); continue }; h = i }", "`h` is used after"),
            ("loop { free(h); break }; h", "`h` is used after"),
            ("let copy = h; free(h); copy", "`copy` is the same value as `h`"),
            ("let copy = h; free(copy); h", "`h` is the same value as `copy`"),
            ("let copy = if c { h } else { 0 }; let again = copy; free(h); again", "`again` is the same"),
            ("let pair = (h, 1); free(h); pair.0", "`pair` is the same"),
            ("let copy = 0; while c { copy = h }; free(h); copy", "`copy` is the same"),
            ("let o = Some(h); match o { Some(x) => free(x), None => 0 }; h", "`h` is the same"),
            ("free(b.handle); free_buffer(b)", "`b` is used after"),
            ("let part = b.handle; free_buffer(b); free(part)", "`part` is a part of `b`"),
            (
                "let part = (b.handle, 1); free_buffer(b); b = Buffer { handle: 0, size: 0 }; let copy = part; free(copy.0)",
                "is a part of `b`",
            ),
            ("let pair = (h, h); let copy = pair; h = 0; free(copy.0); pair.1", "`pair` is the same"),
            ("free_later(h); h", "`h` is used after"),
            ("task { free(h) }; h", "`h` is used after"),
            ("task { free(h); loop {} }; h", "`h` is used after"),
            ("let t = task { h }; free(h); free(await t)", "while a task may still use it"),
            ("let t = task { h }; let copy = await t; free(h); free(copy)", "`copy` is the same value as `h`"),
            ("compare(h, h)", "`h` is consumed while this call still has it"),
            ("compare(h, free(h))", "`h` is consumed while"),
            ("free(r)", "`r` is borrowed"),
            ("let copy = m; free(copy)", "`m` is borrowed"),
            ("let t = task { 1 }; cancel t; await t", "`t` is used after it was cancelled"),
            ("let t = task { 1 }; let u = task { await t }; cancel t; await u", "`u` is used after `t`"),
        ],
    );
}

#[test]
fn a_unique_value_never_copies() {
    all_refused(
        errors,
        &[
            ("close(f); close(f)", "`f` is used after it was moved"),
            ("let g = f; peek(f)", "`f` is used after it was moved"),
            ("let all = [f]; peek(f)", "`f` is used after"),
            ("let all = [f]; close(all[0]); close(all[0])", "`all` is used after"),
            ("let all = [f]; let one = all[0]; grow(one); close(all[0])", "`all` is the same"),
            ("let o = Some(f); match o { Some(g) => close(g), None => 0 }; o", "`o` is"),
            ("task { peek(f) }; close(f)", "`f` is used after"),
            ("let t = task { open() }; close(await t); close(await t)", "`t` is used after"),
            ("let g = seen; close(g)", "`seen` is borrowed"),
            ("let g = seen; grow(g)", "`seen` is borrowed"),
            ("relay(f)", "`relay` may copy"),
            ("[f; 2]", "makes copies"),
        ],
    );
    assert!(errors("let both = (f, f); same(both)")[0].message.contains("twice"));
}

#[test]
fn a_generic_impl_copies_nothing_out_of_a_channel() {
    let with_impl = |sends: &str, call: &str| {
        errors_in(&format!(
            "trait Echo {{ fn echo(c: Self) -> i64 effects: [Chan]; }}
             impl<T> Echo for chan<T> {{ atom echo(c: chan<T>) -> i64 effects: [Chan]; body: {{ let x = recv(c); {sends}; 0 }}; }}
             impl<T: Echo> Echo for Option<T> {{ atom echo(o: Self) -> i64 effects: [Chan]; body: match o {{ Some(c) => echo(c), None => 0 }}; }}
             atom via<U: Echo>(u: U) -> i64 effects: [Chan]; body: echo(u);
             atom far<U: Echo>(u: U) -> i64 effects: [Chan]; body: via(Some(u));
             atom wide<U>(c: chan<U>) -> i64 effects: [Chan]; body: via(c);
             atom f(c: chan<File>, n: chan<i64>) effects: [Chan]; body: {call};"
        ))
    };
    for call in ["via(c)", "far(c)", "wide(c)", "echo(Some(c))", "call(|x| via(c) + x, 1)"] {
        let errors = with_impl("send(c, x); send(c, x)", call);
        assert!(matches!(&errors[..], [only] if only.message.contains("may copy")), "{call}: {errors:?}");
        assert!(with_impl("send(c, x)", call).is_empty(), "{call}");
    }
    assert!(with_impl("send(c, x); send(c, x)", "{ twice(c); far(n) }").is_empty());
}

#[test]
fn resources_rise_and_tasks_share_nothing() {
    all_refused(
        errors,
        &[
            ("acquire high { acquire low { 0 } }", "acquires `low`, of priority 1, after `high`"),
            ("acquire low { acquire low { 0 } }", "acquires `low`"),
            ("acquire high { calls_low() }", "`calls_low` may acquire `low`"),
            ("acquire low { task_group:all { task { takes_low() } } }", "`takes_low` may acquire"),
            ("let t = task { takes_low() }; acquire low { t + 1 }", "waits while it holds `low`"),
            ("task { perform Door.open }", "a task cannot use `Door`"),
        ],
    );
    all_refused(
        errors_in,
        &[
            ("atom f() resources: [high, low]; body: 0;", "lists `low`"),
            ("atom f(ref x) consume x; body: 0;", "`x` is borrowed"),
            ("fn f(x: &u8) consume x req true ens true fx pure {}", "`x` is borrowed"),
            ("atom f() effects: [Any, !Log]; body: logs();", "denies"),
        ],
    );
    for (item, reason) in [
        ("atom f() resources: [high]; body: acquire low { 0 };", "does not list `low`"),
        ("atom f(ref mut x) body: { task { x = 1 }; 0 };", "a task cannot change `x`"),
        ("atom f() body: { task { return 1 }; 0 };", "nothing to return from"),
        ("atom f(c: chan<i64>) body: recv(c);", "`Chan`"),
        ("atom f() body: { let t = task { 1 }; call(|x| x + t, 1) };", "cannot capture a task"),
        ("type Nat = i64 where v >= 0; atom f(c: chan<Nat>) body: 0;", "cannot take a refinement"),
        ("type Nat = i64 where v >= 0; atom f() body: chan<Nat>();", "cannot take a refinement"),
        ("import \"std/alloc\"; atom f() body: { let p = alloc_raw(4); dealloc_raw(p); dealloc_raw(p) };", "was moved"),
        ("atom f(x) consume y; body: 0;", "not a parameter"),
    ] {
        assert!(errors_in(item)[0].message.contains(reason), "{item}");
    }
}

#[test]
fn a_sound_use_is_accepted() {
    for body in [
        "if c { free(h) } else { free(h) }",
        "if c { free(h); return 0 }; free(h)",
        "while c { free(h); h = 1 }; free(h)",
        "for i in h..9 { free(i) }; h",
        "let copy = h; h = 2; free(h); copy",
        "let size = b.size; free_buffer(b); size",
        "free(b.handle); b.size",
        "let size = b.size; free_buffer(b); free_buffer(Buffer { handle: h, size: size })",
        "free(h + 1); h; free(h); assert h == h",
        "let g = if c { f } else { close(f); open() }; close(g)",
        "peek(ref f); grow(ref mut f); let size = f.size; f = same(f); close(f); size",
        "let g = seen; peek(g); peek(seen)",
        "let all = [f, open()]; for each in all { peek(each) }; close(all.pop_last()); close(all.pop_last())",
        "let o = Some(f); close(o.unwrap())",
        "let all = [f]; peek(all[same(0)]) + peek(all[same(0)]); close(all.pop_last())",
        "let both = task_group:all { task { f }; task { open() } }; close(both.0); close(both.1)",
        "close(task_group:any { task { f }; task { open() } })",
        "acquire low { acquire high { 0 } }; acquire low { 0 }; await task { perform Door.open }",
        "let t = task { h }; let u = task { await t }; await u + await t",
        "let task = 1; let chan = 2; let cancel = 3; if chan<task { cancel } else { task }",
    ] {
        assert!(errors(body).is_empty(), "{body}: {:?}", errors(body));
    }
    let relay = "atom f(c: chan<File>) effects: [Chan]; body: { send(c, open()); close(recv(c)); close(recv(c)) };";
    assert!(errors_in(relay).is_empty(), "{:?}", errors_in(relay));
}
