//! Operators, by precedence climbing. It counts the depth of the tree as it grows, so no deep one is ever built.

use chumsky::prelude::*;

use super::input::{Input, Look, Parsed, Rule, rule};
use super::operand::{arguments, operand};
use super::terminal::{mistake, take_name, token};
use super::types::{cast_type, path};
use crate::syntax::ast::{BinaryOp, Concurrent, Expr, ExprKind, LoopKind, Range, UnaryOp};
use crate::syntax::token::Kind;

/// Where an expression stands, which decides where it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Free,
    /// A block may follow, as after `if` or a clause.
    BeforeBlock,
    /// A match arm's `=>` follows.
    Guard,
    /// It may end with its own closing brace, as an `if` statement does.
    Statement,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Assign,
    Range,
    Iff,
    Implies,
    Or,
    And,
    Compare,
    Is,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    Power,
    Postfix,
}

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    /// `<==`.
    Follows,
    Iff,
    Assign(Option<BinaryOp>),
    Is,
    As,
    Power,
    Dot,
    Index,
    Try,
    Range,
}

pub fn expression<'t>(place: Place) -> impl Rule<'t, Expr> {
    rule(move |input| tighter_than(input, Level::Any, place))
}

/// An operand of `&&`.
pub fn link(input: &mut Input, place: Place) -> Parsed<Expr> {
    tighter_than(input, Level::And, place)
}

/// An expression whose outermost operators all bind more tightly than `floor`.
fn tighter_than(input: &mut Input, floor: Level, place: Place) -> Parsed<Expr> {
    input.nested(|input| {
        let inner = if place == Place::Statement { Place::Free } else { place };
        let braced = matches!(
            input.kind(),
            Kind::OpenBrace | Kind::If | Kind::Match | Kind::While | Kind::Loop | Kind::For | Kind::Label
        );
        let mut left = prefixed(input, inner)?;
        if place == Place::Statement && braced && ends_statement(input, &left) {
            return Ok(left);
        }
        while let Some((operator, tokens)) = next_operator(input, inner).filter(|(next, _)| level(*next) > floor) {
            input.push_down()?;
            let start = left.span;
            let kind = apply(input, left, operator, tokens, inner)?;
            left = Expr { kind, span: input.since(start) };
        }
        Ok(left)
    })
}

/// After a statement's closing brace, a token that could begin the next statement does so. An atom drops values
/// silently, so there an operator on the same line goes on with a value.
fn ends_statement(input: &mut Input, statement: &Expr) -> bool {
    let gives_value = match &statement.kind {
        ExprKind::Loop(repeated) => repeated.kind == LoopKind::Forever,
        ExprKind::If { otherwise, .. } => otherwise.is_some(),
        _ => true,
    };
    match input.kind() {
        Kind::Minus | Kind::Star | Kind::Ampersand | Kind::Pipe => {
            !(input.in_atom() && gives_value && input.on_same_line(0))
        }
        Kind::OpenBracket | Kind::DotDot | Kind::DotDotEq => true,
        Kind::Is => !input.on_same_line(0),
        _ => false,
    }
}

fn prefixed(input: &mut Input, place: Place) -> Parsed<Expr> {
    let op = match (input.kind(), input.ahead(1)) {
        (Kind::Minus, _) => UnaryOp::Neg,
        (Kind::Bang, _) => UnaryOp::Not,
        (Kind::Star, _) => UnaryOp::Deref,
        (Kind::Ampersand | Kind::Ref, Kind::Mut) => UnaryOp::RefMut,
        (Kind::Ampersand | Kind::Ref, _) => UnaryOp::Ref,
        (Kind::DotDot | Kind::DotDotEq, _) => {
            let start = input.take().span;
            return range(input, None, place).map(|kind| Expr { kind, span: input.since(start) });
        }
        _ if super::task::awaits(input) => {
            let start = input.take().span;
            let value = tighter_than(input, Level::Prefix, place)?;
            return Ok(Expr {
                span: start.to(value.span),
                kind: ExprKind::Concurrent(Concurrent::Await(value).into()),
            });
        }
        _ => return operand(input, place),
    };
    let start = input.take().span;
    if op == UnaryOp::RefMut {
        input.take();
    }
    let operand = Box::new(tighter_than(input, Level::Prefix, place)?);
    Ok(Expr { span: start.to(operand.span), kind: ExprKind::Unary { op, operand } })
}

/// The operator that comes next, and how many tokens spell it.
fn next_operator(input: &mut Input, place: Place) -> Option<(Operator, usize)> {
    use BinaryOp::*;
    use Operator::{Assign, Binary};
    let operator = match input.kind() {
        Kind::Greater if input.joined(1, Kind::Eq) => return Some((Binary(Ge), 2)),
        Kind::Greater if input.joined(1, Kind::Greater) => {
            return Some(if input.joined(2, Kind::Eq) { (Assign(Some(Shr)), 3) } else { (Binary(Shr), 2) });
        }
        Kind::Star if input.joined(1, Kind::Star) => return Some((Operator::Power, 2)),
        Kind::Question => Operator::Try,
        Kind::DotDot | Kind::DotDotEq => Operator::Range,
        Kind::FatArrow if input.in_atom() && place != Place::Guard => Binary(Implies),
        Kind::Implies => Binary(Implies),
        Kind::Follows => Operator::Follows,
        Kind::Iff => Operator::Iff,
        Kind::OrOr => Binary(Or),
        Kind::AndAnd => Binary(And),
        Kind::EqEq => Binary(Eq),
        Kind::NotEq => Binary(Ne),
        Kind::Less => Binary(Lt),
        Kind::LessEq => Binary(Le),
        Kind::Greater => Binary(Gt),
        Kind::Pipe => Binary(BitOr),
        Kind::Caret => Binary(BitXor),
        Kind::Ampersand => Binary(BitAnd),
        Kind::Shl => Binary(Shl),
        Kind::Plus => Binary(Add),
        Kind::Minus => Binary(Sub),
        Kind::Star => Binary(Mul),
        Kind::Slash => Binary(Div),
        Kind::Percent => Binary(Rem),
        Kind::Eq => Assign(None),
        Kind::PlusEq => Assign(Some(Add)),
        Kind::MinusEq => Assign(Some(Sub)),
        Kind::StarEq => Assign(Some(Mul)),
        Kind::SlashEq => Assign(Some(Div)),
        Kind::PercentEq => Assign(Some(Rem)),
        Kind::AmpersandEq => Assign(Some(BitAnd)),
        Kind::PipeEq => Assign(Some(BitOr)),
        Kind::CaretEq => Assign(Some(BitXor)),
        Kind::ShlEq => Assign(Some(Shl)),
        Kind::Is => Operator::Is,
        Kind::As => Operator::As,
        Kind::Dot => Operator::Dot,
        Kind::OpenBracket => Operator::Index,
        _ => return None,
    };
    Some((operator, 1))
}

fn level(operator: Operator) -> Level {
    use BinaryOp::*;
    match operator {
        Operator::Assign(_) => Level::Assign,
        Operator::Iff => Level::Iff,
        Operator::Binary(Implies) | Operator::Follows => Level::Implies,
        Operator::Binary(Or) => Level::Or,
        Operator::Binary(And) => Level::And,
        Operator::Binary(Eq | Ne | Lt | Le | Gt | Ge) => Level::Compare,
        Operator::Is => Level::Is,
        Operator::Binary(BitOr) => Level::BitOr,
        Operator::Binary(BitXor) => Level::BitXor,
        Operator::Binary(BitAnd) => Level::BitAnd,
        Operator::Binary(Shl | Shr) => Level::Shift,
        Operator::Binary(Add | Sub) => Level::Sum,
        Operator::Binary(Mul | Div | Rem) => Level::Product,
        Operator::As => Level::Cast,
        Operator::Power => Level::Power,
        Operator::Dot | Operator::Index | Operator::Try => Level::Postfix,
        Operator::Range => Level::Range,
    }
}

fn apply(input: &mut Input, left: Expr, operator: Operator, tokens: usize, place: Place) -> Parsed<ExprKind> {
    (0..tokens).for_each(|_| input.skip());
    let left = Box::new(left);
    Ok(match operator {
        Operator::Binary(op) if level(operator) == Level::Compare => return comparison(input, left, op, place),
        Operator::Binary(op) => {
            // Implication groups to the right, so its right side may hold another.
            let floor = if op == BinaryOp::Implies { Level::Iff } else { level(operator) };
            ExprKind::Binary { op, left, right: Box::new(tighter_than(input, floor, place)?) }
        }
        Operator::Follows => {
            let premise = Box::new(tighter_than(input, Level::Implies, place)?);
            ExprKind::Binary { op: BinaryOp::Implies, left: premise, right: left }
        }
        Operator::Iff => {
            ExprKind::Binary { op: BinaryOp::Eq, left, right: Box::new(tighter_than(input, Level::Iff, place)?) }
        }
        Operator::Assign(op) => ExprKind::Assign { op, place: left, value: Box::new(input.parse(expression(place))?) },
        Operator::Is => ExprKind::Is { value: left, variant: input.parse(path())? },
        Operator::As => ExprKind::Cast { value: left, ty: input.parse(cast_type())? },
        Operator::Power => {
            ExprKind::Power { base: left, exponent: Box::new(tighter_than(input, Level::Prefix, place)?) }
        }
        Operator::Dot => return member(input, left),
        Operator::Index => return index(input, left),
        Operator::Try => ExprKind::Try(left),
        Operator::Range => return range(input, Some(left), place),
    })
}

/// Reads a comparison, `==>` or `<==>` that stands alone, as in a `calc`.
pub fn relation(input: &mut Input) -> Option<BinaryOp> {
    let (op, tokens) = match next_operator(input, Place::Free)? {
        (Operator::Iff, tokens) => (BinaryOp::Eq, tokens),
        (found @ Operator::Binary(op), tokens) if matches!(level(found), Level::Compare | Level::Implies) => {
            (op, tokens)
        }
        _ => return None,
    };
    (0..tokens).for_each(|_| input.skip());
    Some(op)
}

fn comparison(input: &mut Input, left: Box<Expr>, op: BinaryOp, place: Place) -> Parsed<ExprKind> {
    let next_comparison = |input: &mut Input| match next_operator(input, place) {
        Some((next @ Operator::Binary(op), tokens)) if level(next) == Level::Compare => Some((op, tokens)),
        _ => None,
    };
    let right = tighter_than(input, Level::Compare, place)?;
    if next_comparison(input).is_none() {
        return Ok(ExprKind::Binary { op, left, right: Box::new(right) });
    }
    if !input.in_atom() && op == BinaryOp::Lt && matches!(next_comparison(input), Some((BinaryOp::Gt, _))) {
        let span = input.here();
        let help = "type arguments follow `::`, as in `Vec::<u8>::new()`; to compare, write `a < b && b > c`";
        return mistake(input, span, "`<` and `>` do not chain", help);
    }
    let mut rest = vec![(op, right)];
    while let Some((op, tokens)) = next_comparison(input) {
        input.push_down()?;
        (0..tokens).for_each(|_| input.skip());
        rest.push((op, tighter_than(input, Level::Compare, place)?));
    }
    Ok(ExprKind::Chain { first: left, rest })
}

/// What follows a `.`.
fn member(input: &mut Input, base: Box<Expr>) -> Parsed<ExprKind> {
    match (input.kind(), input.next_text().parse()) {
        (Kind::Integer, Ok(index)) => input.expect(Kind::Integer).map(|_| ExprKind::TupleField { base, index }),
        (Kind::Name, _) if input.next_text() == "await" => {
            input.skip();
            Ok(ExprKind::Concurrent(Concurrent::Await(*base).into()))
        }
        (kind, _) if kind.is_name() => {
            let name = take_name(input);
            Ok(match input.kind() {
                Kind::OpenParen => {
                    ExprKind::MethodCall { receiver: base, method: name, args: input.parse(arguments())? }
                }
                Kind::PathSeparator if input.ahead(1) == Kind::Less => {
                    input.skip();
                    let (start, types) = (base.span, super::bounds::type_arguments(input)?);
                    let kind = ExprKind::MethodCall { receiver: base, method: name, args: input.parse(arguments())? };
                    ExprKind::Instantiated { call: Expr { kind, span: input.since(start) }.into(), types }
                }
                _ => ExprKind::Field { base, name },
            })
        }
        _ => input.expected("the name of a field or a method"),
    }
}

/// What follows the dots of a range.
fn range(input: &mut Input, lo: Option<Box<Expr>>, place: Place) -> Parsed<ExprKind> {
    let inclusive = input.taken().last().is_some_and(|dots| dots.kind == Kind::DotDotEq);
    let next = input.kind();
    let ends = next.closes()
        || matches!(next, Kind::Comma | Kind::Semicolon | Kind::End)
        || next == Kind::OpenBrace && place == Place::BeforeBlock;
    let hi = (inclusive || !ends).then(|| tighter_than(input, Level::Range, place).map(Box::new)).transpose()?;
    Ok(ExprKind::Range(Range { lo, hi, inclusive }))
}

/// What follows a `[`.
fn index(input: &mut Input, base: Box<Expr>) -> Parsed<ExprKind> {
    let index = input.parse(expression(Place::Free).then_ignore(token(Kind::CloseBracket)))?;
    Ok(match index.kind {
        ExprKind::Range(range) => ExprKind::Slice { base, range },
        _ => ExprKind::Index { base, index: index.into() },
    })
}
