//! Writes a contract expression as source, in the function's own spelling: for the clauses that forge proposes.
//! What the user wrote is shown from its span instead.

mod verus;

use super::{
    BinaryOp, Domain, Expr, ExprKind, FloatOp, Function, IntType, Local, Prim, Program, Quantifier, Spelling, Type,
    VariantShape,
};

const CAST: u8 = 12;
const PREFIX: u8 = 13;
const POSTFIX: u8 = 14;
const IS: u8 = 5;

pub fn expression(program: &Program, function: &Function, expr: &Expr) -> String {
    with_literals(program, function, expr, &|_| None)
}

/// `literal` may spell an integer node, as `'a'` or `u32::MAX`, or a variable that is an argument, as `v@`.
pub fn with_literals(
    program: &Program,
    function: &Function,
    expr: &Expr,
    literal: &dyn Fn(&Expr) -> Option<String>,
) -> String {
    Printer { program, function, literal }.within(expr, 0)
}

fn precedence(op: BinaryOp) -> u8 {
    use BinaryOp::*;
    match op {
        Implies => 1,
        Or => 2,
        And => 3,
        Eq | Ne | Lt | Le | Gt | Ge => 4,
        BitOr => 6,
        BitXor => 7,
        BitAnd => 8,
        Shl | Shr => 9,
        Add | Sub => 10,
        Mul | Div | Rem => 11,
    }
}

/// Whether `operand as to` would not wrap in a contract, where a cast from narrower operands does nothing.
fn reads_as_widening(operand: &Expr, to: IntType) -> bool {
    use BinaryOp::*;
    fn leaves<'e>(expr: &'e Expr, found: &mut Vec<&'e Type>) {
        match &expr.kind {
            ExprKind::Int(_) => {}
            ExprKind::Negate(only) | ExprKind::Binary(Shl | Shr, only, _) => leaves(only, found),
            ExprKind::Binary(_, left, right) | ExprKind::If(_, left, right) => {
                [left, right].into_iter().for_each(|side| leaves(side, found));
            }
            _ => found.push(&expr.ty),
        }
    }
    let mut types = Vec::new();
    leaves(operand, &mut types);
    let wraps_back = matches!(operand.kind, ExprKind::Binary(Add | Sub | Mul | Shl, ..) | ExprKind::Negate(_))
        && operand.callees().next().is_none()
        && types.contains(&&Type::Int(to));
    operand.ty == Type::Exact && !wraps_back && types.iter().all(|ty| matches!(ty, Type::Int(int) if to.includes(*int)))
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
    literal: &'a dyn Fn(&Expr) -> Option<String>,
}

impl Printer<'_> {
    /// In brackets if it binds more loosely than `least`.
    fn within(&self, expr: &Expr, least: u8) -> String {
        let (text, binding) = self.print(expr);
        if binding < least { format!("({text})") } else { text }
    }

    fn list<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> String {
        exprs.into_iter().map(|expr| self.within(expr, 0)).collect::<Vec<_>>().join(", ")
    }

    fn name(&self, local: Local) -> String {
        match self.function.local(local).name {
            None if local == self.function.result => "result".into(),
            Some(name) => name.to_string(),
            None => format!("k{}", local.0),
        }
    }

    fn print(&self, expr: &Expr) -> (String, u8) {
        let text = match &expr.kind {
            _ if self.function.is_rust()
                && let Some(found) = self.verus(expr) =>
            {
                return found;
            }
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(value)
                if let Type::Int(int) = expr.ty
                    && let Some(letter) = int.char_literal(value) =>
            {
                letter
            }
            ExprKind::Int(value) => (self.literal)(expr).unwrap_or_else(|| value.to_string()),
            ExprKind::Text(bytes) if expr.ty != Type::Str => format!("b\"{}\"", bytes.escape_ascii()),
            ExprKind::Text(bytes) => format!("\"{}\"", bytes.escape_ascii()),
            ExprKind::Local(local) => self.name(*local),
            ExprKind::Old(local) => format!("old({})", self.name(*local)),
            ExprKind::Not(operand) => return (format!("!{}", self.within(operand, PREFIX)), PREFIX),
            ExprKind::Negate(operand) => return (format!("-{}", self.within(operand, POSTFIX)), PREFIX),
            // Always in brackets as an operand: before `<`, a type would read as generic.
            ExprKind::Cast(operand, to) if !to.is_char() && reads_as_widening(operand, *to) => {
                let detour = IntType { signed: !to.signed, ..*to };
                return (format!("{} as {detour} as {to}", self.within(operand, CAST)), 0);
            }
            ExprKind::Cast(operand, to) => return (format!("{} as {to}", self.within(operand, CAST)), 0),
            ExprKind::Binary(op, left, right) => {
                let own = precedence(*op);
                let chains = own != precedence(BinaryOp::Eq) && *op != BinaryOp::Implies;
                let (left, right) = (self.within(left, own + u8::from(!chains)), self.within(right, own + 1));
                return (format!("{left} {} {right}", op.symbol()), own);
            }
            ExprKind::Prim(prim, operands) => return self.prim(*prim, operands),
            ExprKind::Construct(variant, fields) => self.construct(&expr.ty, *variant, fields),
            ExprKind::Is(of, variant) => match &of.ty {
                Type::Data(name, _) => {
                    let variant = self.program.data(*name).variants[*variant as usize].name;
                    return (format!("{} is {variant}", self.within(of, IS + 1)), IS);
                }
                _ => "true".into(),
            },
            ExprKind::Field { of, variant, field } => match &of.ty {
                Type::Data(name, _) if name.module.starts_with("std/") && name.item == "Option" => {
                    format!("{}.unwrap()", self.within(of, POSTFIX))
                }
                Type::Data(name, _) => {
                    let field = self.program.data(*name).variants[*variant as usize].fields[*field as usize].name;
                    format!("{}.{field}", self.within(of, POSTFIX))
                }
                // A closure's parameter.
                _ if of
                    .as_local()
                    .is_some_and(|it| self.function.local(it).name.is_none() && it != self.function.result) =>
                {
                    format!("{}_{field}", self.within(of, POSTFIX))
                }
                _ => format!("{}.{field}", self.within(of, POSTFIX)),
            },
            ExprKind::If(condition, then, otherwise) => {
                let is_chained = matches!(otherwise.kind, ExprKind::If(..));
                let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.within(part, 0));
                let otherwise = if is_chained { otherwise } else { format!("{{ {otherwise} }}") };
                return (format!("if {condition} {{ {then} }} else {otherwise}"), 0);
            }
            ExprKind::Block(parts) => match &parts[..] {
                [only] => return self.print(only),
                _ => format!("{{ {} }}", parts.iter().map(|part| self.within(part, 0)).collect::<Vec<_>>().join("; ")),
            },
            ExprKind::Let(local, value) => format!("let {} = {}", self.name(*local), self.within(value, 0)),
            ExprKind::Call(call)
                if call.callee.is_parametric()
                    && self.program.function(call.callee).locals[0].name.is_some_and(|first| first == "self")
                    && let (Some(receiver), Some((_, method))) =
                        (call.values().next(), call.callee.item.split_once("::")) =>
            {
                format!("{}.{method}({})", self.within(receiver, POSTFIX), self.list(call.values().skip(1)))
            }
            ExprKind::Call(call)
                if call.callee.is_internal()
                    && let Some(form) = self.form_behind(call) =>
            {
                return form;
            }
            ExprKind::Call(call) => format!("{}({})", call.callee, self.list(call.values())),
            ExprKind::Quantify { quantifier: Quantifier::Closure, variable, body, .. } => {
                let parts = 0..self.function.local(*variable).ty.arguments().len();
                let names: Vec<String> = parts.map(|part| format!("{}_{part}", self.name(*variable))).collect();
                return (format!("|{}| {}", names.join(", "), self.within(body, 0)), 0);
            }
            ExprKind::Quantify { quantifier, variable, domain, body } => {
                let word = match quantifier {
                    Quantifier::Forall => "forall",
                    Quantifier::Exists => "exists",
                    Quantifier::Choose | Quantifier::Closure => "choose",
                };
                let over = match (domain, &self.function.local(*variable).ty) {
                    (Domain::Range(lo, hi), _) => format!(", {}", self.list([&**lo, &**hi])),
                    (_, Type::Int(int)) => format!(": {int}"),
                    (_, _) => ": _".into(),
                };
                format!("{word}({}{over}, {})", self.name(*variable), self.within(body, 0))
            }
            ExprKind::Count { sequence, element, predicate } => {
                format!(
                    "count_where({}, |{}| {})",
                    self.within(sequence, 0),
                    self.name(*element),
                    self.within(predicate, 0)
                )
            }
            ExprKind::Conform(operand) | ExprKind::Ghost(operand) => return self.print(operand),
            ExprKind::Hole { name, .. } => format!("?{name}"),
            ExprKind::Assign(..)
            | ExprKind::Mutate(..)
            | ExprKind::Transition(..)
            | ExprKind::Start(_)
            | ExprKind::Loop(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Assert { .. }
            | ExprKind::Assume(_)
            | ExprKind::Reveal(_)
            | ExprKind::Arbitrary => "…".into(),
        };
        (text, POSTFIX)
    }

    /// What a program writes for a call of one of the prelude's internal functions.
    fn form_behind(&self, call: &super::Call) -> Option<(String, u8)> {
        let (name, args) = (call.callee.item.as_str(), Vec::from_iter(call.values()));
        let method = match (name, &args[..]) {
            ("repeated", [value, count]) => {
                return Some((format!("vec![{}; {}]", self.within(value, 0), self.within(count, 0)), POSTFIX));
            }
            ("exact_power", [base, exponent]) => {
                return Some((format!("{} ** {}", self.within(base, POSTFIX), self.within(exponent, POSTFIX)), PREFIX));
            }
            ("to_byte", [byte]) => return Some(self.print(byte)),
            ("unwrap_ok", _) => "unwrap",
            ("string_bytes", _) => "as_bytes",
            _ if name.ends_with("_to_string") => "to_string",
            _ => name.strip_prefix("string_")?,
        };
        Some((format!("{}.{method}({})", self.within(args[0], POSTFIX), self.list(args[1..].iter().copied())), POSTFIX))
    }

    fn construct(&self, ty: &Type, variant: u32, fields: &[Expr]) -> String {
        let Type::Data(name, _) = ty else { return format!("({})", self.list(fields)) };
        let variant = &self.program.data(*name).variants[variant as usize];
        let values = variant.fields.iter().zip(fields).map(|(field, value)| {
            let value = self.within(value, 0);
            let value = if field.boxed { format!("Box::new({value})") } else { value };
            if variant.shape == VariantShape::Record { format!("{}: {value}", field.name) } else { value }
        });
        let values = values.collect::<Vec<_>>().join(", ");
        match variant.shape {
            VariantShape::Unit => variant.name.to_string(),
            VariantShape::Tuple => format!("{}({values})", variant.name),
            VariantShape::Record => format!("{} {{ {values} }}", variant.name),
        }
    }

    fn prim(&self, prim: Prim, operands: &[Expr]) -> (String, u8) {
        let receiver = || self.within(&operands[0], POSTFIX);
        let method = |name: &str| format!("{}.{name}({})", receiver(), self.list(&operands[1..]));
        let is_text = operands.first().is_some_and(|first| first.ty == Type::Str);
        let text = match prim {
            Prim::Sequence => format!("[{}]", self.list(operands)),
            Prim::Len if self.function.spelling == Spelling::Mumei => format!("len({})", self.list(operands)),
            Prim::Len => method("len"),
            Prim::Index | Prim::Element if is_text => method("byte_at"),
            Prim::Index | Prim::Element => format!("{}[{}]", receiver(), self.list(&operands[1..])),
            Prim::Slice | Prim::Window if is_text => method("slice"),
            Prim::Slice | Prim::Window => {
                let (whole, [from, to]) = (receiver(), [1, 2].map(|end| self.within(&operands[end], 0)));
                let (from, to) =
                    (if from == "0" { "" } else { &from }, if to == format!("{whole}.len()") { "" } else { &to });
                return (format!("&{whole}[{from}..{to}]"), PREFIX);
            }
            Prim::Last => method("last"),
            Prim::Concat => method("concat"),
            Prim::Push if is_text => method("push_byte"),
            Prim::Push => method("push"),
            Prim::DropLast => method("drop_last"),
            Prim::Update => method("update"),
            Prim::Entry => format!("{}[{}]", receiver(), self.list(&operands[1..])),
            Prim::Keys if operands[0].ty.multiset_element().is_some() => method("to_seq"),
            Prim::Keys => method("keys"),
            Prim::ToMultiset => method("to_multiset"),
            Prim::Multiplicity => method("count"),
            Prim::Apply => {
                let arguments = match &operands[1].kind {
                    ExprKind::Construct(_, parts) => parts,
                    _ => &operands[1..],
                };
                let how = if operands[0].as_local().is_some() { "" } else { ".call" };
                format!("{}{how}({})", receiver(), self.list(arguments))
            }
            Prim::Insert | Prim::InsertKey => method("insert"),
            Prim::Remove | Prim::RemoveKey => method("remove"),
            Prim::Swap => method("swap"),
            Prim::Contains => method("contains"),
            Prim::Permutation => format!("permutation_of({})", self.list(operands)),
            Prim::EmptyMap => "Map::new()".into(),
            Prim::HasKey => method("contains_key"),
            Prim::Lookup => format!("{}.unwrap()", method("get")),
            Prim::Size => return self.print(&operands[0]),
            Prim::Float(FloatOp::Constant(value)) => return (value.to_string(), PREFIX),
            Prim::Float(FloatOp::Equal) => {
                let own = precedence(BinaryOp::Eq);
                return (
                    format!("{} == {}", self.within(&operands[0], own + 1), self.within(&operands[1], own + 1)),
                    own,
                );
            }
            Prim::Float(FloatOp::FromInteger) => return (format!("{} as f64", self.within(&operands[0], CAST)), 0),
            Prim::Float(FloatOp::ToInteger(to)) => return (format!("{} as {to}", self.within(&operands[0], CAST)), 0),
            Prim::Float(op) => method(op.method()),
        };
        (text, POSTFIX)
    }
}
