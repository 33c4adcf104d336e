//! Precedence, literals, statements and patterns.

use super::*;
use crate::syntax::parse_expression;

/// The source of `expr`, with parentheses around every operator.
fn grouping(text: &str, expr: &Expr) -> String {
    let inner = |expr| grouping(text, expr);
    match &expr.kind {
        ExprKind::Binary { op, left, right } => format!("({} {} {})", inner(left), op.symbol(), inner(right)),
        ExprKind::Assign { op, place, value } => {
            format!("({} {}= {})", inner(place), op.map_or("", BinaryOp::symbol), inner(value))
        }
        ExprKind::Unary { op, operand } => format!("({op:?} {})", inner(operand)),
        ExprKind::Cast { value, ty } => format!("({} as {})", inner(value), &text[ty.span.range()]),
        ExprKind::Is { value, variant } => format!("({} is {})", inner(value), variant.last().name),
        ExprKind::Chain { first, rest } => {
            rest.iter().fold(format!("chain {}", inner(first)), |all, (op, next)| all + op.symbol() + &inner(next))
        }
        _ => text[expr.span.range()].to_owned(),
    }
}

fn kind(text: &str) -> ExprKind {
    parse_expression(FileId(0), text).unwrap().kind
}

#[test]
fn operators_group_as_in_rust() {
    for (text, expected) in [
        ("a - b - c * d", "((a - b) - (c * d))"),
        ("a ==> b ==> c || d && e", "(a ==> (b ==> (c || (d && e))))"),
        ("a & 1 == b | c ^ d << 2 + e", "((a & 1) == (b | (c ^ (d << (2 + e)))))"),
        ("-a.b[0] as u8 < *c", "(((Neg a.b[0]) as u8) < (Deref c))"),
        ("p == !k is Up && q", "((p == ((Not k) is Up)) && q)"),
        ("a >>= b >> c >= d", "(a >>= ((b >> c) >= d))"),
        ("(a + b) * &mut t.0.1", "((a + b) * (RefMut t.0.1))"),
    ] {
        assert_eq!(grouping(text, &parse_expression(FileId(0), text).unwrap()), expected);
    }
}

#[test]
fn atoms_chain_comparisons_and_imply_with_a_fat_arrow() {
    let text = "atom f(a) body: 0 <= a < 9 => (a < 3) == p";
    assert_eq!(grouping(text, &body(text)), "(chain 0<=a<9 ==> ((a < 3) == p))");
    let ExprKind::Match { arms, .. } = body("atom f(a) body: match a { 1 if a > 0 => p => q, _ => r }").kind else {
        panic!()
    };
    assert!(matches!(arms[0].body.kind, ExprKind::Binary { op: BinaryOp::Implies, .. }));
}

#[test]
fn literals_have_their_values() {
    let int = |value: u128, suffix: Option<&str>| Literal::Int { value: value.into(), suffix: suffix.map(Into::into) };
    for (text, expected) in [
        ("1_000", int(1000, None)),
        ("0xFf_u8", int(255, Some("u8"))),
        ("0x1f32", int(0x1f32, None)),
        ("0b101", int(5, None)),
        ("18446744073709551616", int(1 << 64, None)),
        ("'A'", Literal::Char('A')),
        (r"'\''", Literal::Char('\'')),
        (r#"b"a\xff""#, Literal::Bytes(b"a\xff".to_vec())),
        (r"b'\xff'", int(255, Some("u8"))),
        (r#""é\xff\0\"\\ // x""#, Literal::Str(b"\xc3\xa9\xff\0\"\\ // x".to_vec())),
        ("\"a\r\nb\\\r\n  c\"", Literal::Str(b"a\nbc".to_vec())),
    ] {
        assert_eq!(kind(text), ExprKind::Literal(expected), "{text}");
    }
    for text in ["0x", "0x_", "0b12", "7u7", r#""\q""#, r#""\x4""#, "b'é'", r"'\nx'", "''", ""] {
        assert!(parse_expression(FileId(0), text).is_err(), "{text}");
    }
}

#[test]
fn forms_that_look_like_calls() {
    assert!(matches!(kind("forall(i, 0, n, p)"), ExprKind::Quantifier { domain: Domain::Range { .. }, .. }));
    assert!(matches!(kind("exists(k: Vec<Vec<u8>>, p)"), ExprKind::Quantifier { domain: Domain::Type(_), .. }));
    assert!(matches!(kind("exists(l, |x| x > 0)"), ExprKind::Call { .. }));
    assert!(matches!(kind("old(x)"), ExprKind::Old(_)));
    assert!(matches!(kind("Vec::<u8>::new()"), ExprKind::Call { callee, .. } if callee.args.len() == 1));
    assert!(matches!(kind("(a,)"), ExprKind::Tuple(_)));
    assert!(matches!(kind("xs[..=1]"), ExprKind::Slice { range: Range { lo: None, inclusive: true, .. }, .. }));
    assert!(matches!(kind("P { x, ..p }"), ExprKind::Struct { base: Some(_), .. }));
    assert_eq!(kind("?next"), ExprKind::Hole("next".into()));
}

#[test]
fn a_semicolon_drops_the_value_only_in_a_fn() {
    assert!(block("fn f() { g(); }").tail.is_none());
    assert!(block("atom f() body: { let a = 1 let b = 2 a + b; }").tail.is_some());
    assert_eq!(block("fn f() { if a { b() } else { c() } *x = 1; }").statements.len(), 2);
    assert_eq!(block("atom f() body: { if a { 1 } else { 2 } - 1 }").statements.len(), 0);
    assert_eq!(block("atom f() body: { while a { b = 1 } -1 }").statements.len(), 1);
}

#[test]
fn proof_statements() {
    let statements = block("fn f() { ghost let g = 1; assert g > 0 by { reveal(h); } assume !(p); }").statements;
    let kinds: Vec<_> = statements.into_iter().map(|statement| statement.kind).collect();
    use StatementKind::*;
    assert!(matches!(kinds[..], [Let { ghost: true, .. }, Assert { by: Some(_), .. }, Assume(_)]));
}

#[test]
fn patterns() {
    let pattern = |text: &str| match kind(&format!("match v {{ {text} => 0 }}")) {
        ExprKind::Match { mut arms, .. } => arms.remove(0).pattern.kind,
        other => panic!("{other:?}"),
    };
    use PatternKind::*;
    for text in ["[a, ..rest]", "[a, rest @ ..]"] {
        assert!(matches!(pattern(text), Slice(parts) if matches!(parts[1].kind, Rest(Some(_)))));
    }
    assert_eq!(pattern("-3"), Literal(super::Literal::Int { value: (-3).into(), suffix: None }));
    assert!(matches!(pattern("-3..=u8::MAX"), Range { lo: Some(_), hi: Some(_), inclusive: true }));
    assert!(matches!(pattern("5.."), Range { hi: None, .. }));
    assert!(matches!(pattern("n @ 'a'..='z'"), Binding { pattern: Some(_), .. }));
    assert!(matches!(pattern("A | B::C | D(_, ..) | &(x, mut y)"), Or(parts) if parts.len() == 4));
    assert!(matches!(pattern("R { w, h: 0, .. }"), Struct { fields, rest: true, .. } if fields.len() == 2));
}
