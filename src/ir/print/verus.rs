//! Where Verus spells a formula differently: it has no implicit conversions, and tells a `Vec` from its view.

use super::{CAST, IS, POSTFIX, PREFIX, Printer, precedence};
use crate::ir::{
    BinaryOp, Call, Domain, Expr, ExprKind, FunctionKind, Local, Name, Passing, Prim, Quantifier, Type, VariantShape,
};

fn is_of_library(name: Name) -> bool {
    name.module.starts_with("std/")
}

/// A path that works from any module. Modules have small letters, and types capitals.
fn path(name: Name) -> String {
    let is_in_module = name.item.contains("::") && name.item.starts_with(char::is_lowercase);
    if is_in_module && !is_of_library(name) { format!("crate::{}", name.item) } else { name.item.to_string() }
}

fn integer_name(ty: &Type) -> String {
    match ty {
        Type::Int(int) => int.to_string(),
        Type::Natural => "nat".into(),
        _ => "int".into(),
    }
}

fn has_view(ty: &Type) -> bool {
    matches!(ty, Type::Seq(_) | Type::Str | Type::Map(..))
}

impl Printer<'_> {
    /// None where the spellings agree.
    pub(super) fn verus(&self, expr: &Expr) -> Option<(String, u8)> {
        use BinaryOp::*;
        let operation =
            |left: String, op: BinaryOp, right: String| (format!("{left} {} {right}", op.symbol()), precedence(op));
        Some(match &expr.kind {
            ExprKind::Local(local) if self.is_behind_reference(*local) => (format!("*{}", self.name(*local)), PREFIX),
            ExprKind::Old(local) if self.is_behind_reference(*local) => {
                (format!("*old({})", self.name(*local)), PREFIX)
            }
            ExprKind::Conform(operand) if expr.ty == Type::Natural => {
                (format!("{} as nat", self.within(operand, CAST)), 0)
            }
            ExprKind::Cast(operand, to) => (format!("{} as {to}", self.within(operand, CAST)), 0),
            ExprKind::Binary(op @ (Eq | Ne), left, right) if has_view(&left.ty) => {
                let [left, right] = [left, right].map(|side| self.view(side));
                (format!("{left} {} {right}", if *op == Eq { "=~=" } else { "!=" }), precedence(*op))
            }
            ExprKind::Binary(op @ (Div | Rem), left, right)
                if right.as_int().is_none()
                    && self.spelt_type(left).is_none_or(|own| Some(own) != self.spelt_type(right)) =>
            {
                let [left, right] = [left, right].map(|side| self.converted(side, &Type::Exact, PREFIX));
                operation(left, *op, right)
            }
            ExprKind::If(condition, then, otherwise) if expr.ty.is_integer() => {
                let [then, otherwise] = [then, otherwise].map(|branch| self.converted(branch, &Type::Exact, 0));
                (format!("if {} {{ {then} }} else {{ {otherwise} }}", self.within(condition, 0)), 0)
            }
            ExprKind::Prim(prim, operands) => return self.verus_prim(*prim, operands),
            ExprKind::Call(call) => (self.verus_call(expr, call), POSTFIX),
            ExprKind::Quantify { quantifier: own @ (Quantifier::Forall | Quantifier::Exists), .. } => {
                (self.quantified(*own, expr), 0)
            }
            ExprKind::Count { sequence, element, predicate } => {
                let test = format!("|{}| {}", self.typed(*element), self.within(predicate, 0));
                (format!("{}.filter({test}).len()", self.view(sequence)), POSTFIX)
            }
            ExprKind::Construct(_, fields)
                if is_text(&expr.ty)
                    && let Some(text) = spelled(&fields[0]) =>
            {
                (format!("{text:?}"), POSTFIX)
            }
            ExprKind::Field { of, .. } if is_text(&of.ty) => {
                (self.within(of, POSTFIX) + if self.is_stored(expr) { "" } else { "@" }, POSTFIX)
            }
            ExprKind::Construct(variant, fields) if let Type::Data(name, _) = &expr.ty => {
                let is_bare = is_of_library(*name) || self.program.data(*name).variants[0].name == name.item;
                let owner = if is_bare { String::new() } else { format!("{}::", path(*name)) };
                (owner + &self.construct(&expr.ty, *variant, fields), POSTFIX)
            }
            ExprKind::Field { of, variant, field }
                if let Type::Data(name, _) = &of.ty
                    && let variants @ [_, _, ..] = &self.program.data(*name).variants[..] =>
            {
                let own = &variants[*variant as usize];
                let field = match own.shape {
                    VariantShape::Record => own.fields[*field as usize].name.to_string(),
                    VariantShape::Tuple | VariantShape::Unit => field.to_string(),
                };
                (format!("{}->{}_{field}", self.within(of, POSTFIX), own.name), POSTFIX)
            }
            _ => return None,
        })
    }

    fn passing(&self, local: Local) -> Passing {
        self.function.params.get(local.index()).map_or(Passing::Value, |param| param.passing)
    }

    /// Only operators need the `*`; fields, methods and indices look through a reference.
    fn is_behind_reference(&self, local: Local) -> bool {
        let ty = &self.function.local(local).ty;
        self.passing(local) != Passing::Value && (ty.is_integer() || matches!(ty, Type::Bool | Type::Float))
    }

    /// The type that Verus gives the text of an integer, where that is sure.
    fn spelt_type<'e>(&'e self, expr: &'e Expr) -> Option<&'e Type> {
        use BinaryOp::*;
        let is_no_nat = |side: &Expr| self.spelt_type(side).is_some_and(|own| *own != Type::Natural);
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Old(local) => Some(&self.function.local(*local).ty),
            ExprKind::Binary(Sub, ..) | ExprKind::Negate(_) | ExprKind::If(..) => Some(&Type::Exact),
            ExprKind::Binary(Add | Mul, left, right) if is_no_nat(left) || is_no_nat(right) => Some(&Type::Exact),
            ExprKind::Binary(Div | Rem, left, _) => self.spelt_type(left).filter(|own| **own == Type::Exact),
            ExprKind::Call(call) if call.type_args.is_empty() => Some(self.program.get(call.callee)?.result_type()),
            ExprKind::Prim(Prim::Index | Prim::Element, operands) if let Type::Seq(element) = &operands[0].ty => {
                Some(element)
            }
            ExprKind::Block(parts) if let [only] = &parts[..] => self.spelt_type(only),
            _ => None,
        }
    }

    /// An integer at the type `wanted`, in brackets if it binds more loosely than `least`.
    fn converted(&self, expr: &Expr, wanted: &Type, least: u8) -> String {
        let expr = match &expr.kind {
            ExprKind::Conform(operand) if *wanted == Type::Natural => operand,
            ExprKind::Cast(operand, to) if *wanted == Type::Int(*to) => operand,
            _ => expr,
        };
        if expr.as_int().is_some() || self.spelt_type(expr) == Some(wanted) {
            return self.within(expr, least);
        }
        let cast = format!("{} as {}", self.within(expr, CAST), integer_name(wanted));
        if least > 0 { format!("({cast})") } else { cast }
    }

    /// Whether a collection is the code's own, and not a mathematical one.
    fn is_stored(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Old(local) => {
                let is_code = self.function.kind == FunctionKind::Code;
                let is_signature = local.index() <= self.function.result.index();
                self.passing(*local) != Passing::Value
                    || is_code && (is_signature || !self.function.local(*local).ghost)
            }
            ExprKind::Prim(Prim::Index | Prim::Element, operands) => self.is_stored(&operands[0]),
            ExprKind::Field { .. } | ExprKind::Text(_) => true,
            _ => false,
        }
    }

    fn view(&self, expr: &Expr) -> String {
        self.within(expr, POSTFIX) + if self.is_stored(expr) { "@" } else { "" }
    }

    /// A value where one of the type `wanted` must stand.
    fn argument(&self, value: &Expr, wanted: &Type) -> String {
        match wanted {
            _ if wanted.is_integer() => self.converted(value, wanted, 0),
            _ if has_view(&value.ty) => self.view(value),
            _ => self.within(value, 0),
        }
    }

    fn verus_call(&self, node: &Expr, call: &Call) -> String {
        let callee = self.program.function(call.callee);
        let is_method =
            callee.params.first().is_some_and(|first| callee.local(first.local).name.is_some_and(|it| it == "self"));
        let each = call.values().zip(&callee.params).skip(usize::from(is_method)).map(|(value, param)| {
            let is_lent = value.as_local().is_some_and(|local| self.passing(local) != Passing::Value);
            match (param.passing, value.as_local()) {
                // Only the author's text says whether a parameter is a `Vec` or a `Seq`.
                (_, Some(_))
                    if node.written
                        && !value.ty.is_integer()
                        && let Some(text) = (self.literal)(value) =>
                {
                    text
                }
                (Passing::Value, _) if is_lent && matches!(value.ty, Type::Data(..)) => {
                    format!("*{}", self.within(value, PREFIX))
                }
                (Passing::Value, _) => self.argument(value, &callee.local(param.local).ty),
                (_, Some(local)) if is_lent => self.name(local),
                _ => format!("&{}", self.within(value, PREFIX)),
            }
        });
        let arguments = each.collect::<Vec<_>>().join(", ");
        let own = call.callee.item.rsplit("::").next().unwrap_or_default();
        match call.values().next().filter(|_| is_method) {
            Some(receiver) if has_view(&receiver.ty) => format!("{}.{own}({arguments})", self.view(receiver)),
            Some(receiver) => format!("{}.{own}({arguments})", self.within(receiver, POSTFIX)),
            None => format!("{}({arguments})", path(call.callee)),
        }
    }

    fn verus_prim(&self, prim: Prim, operands: &[Expr]) -> Option<(String, u8)> {
        let index = |at: usize| self.converted(&operands[at], &Type::Exact, 0);
        let whole = || self.view(&operands[0]);
        let element = |at: usize| match &operands[0].ty {
            Type::Seq(wanted) => self.argument(&operands[at], wanted),
            _ => self.within(&operands[at], 0),
        };
        let text = match prim {
            Prim::Sequence => format!("seq![{}]", self.list(operands)),
            Prim::Len if !matches!(operands[0].ty, Type::Seq(_)) => format!("{}.len()", whole()),
            Prim::Index | Prim::Element => format!("{}[{}]", self.within(&operands[0], POSTFIX), index(1)),
            Prim::Slice | Prim::Window => format!("{}.subrange({}, {})", whole(), index(1), index(2)),
            Prim::Last => format!("{}.last()", whole()),
            Prim::DropLast => format!("{}.drop_last()", whole()),
            Prim::Concat => format!("{}.add({})", whole(), self.view(&operands[1])),
            Prim::Push => format!("{}.push({})", whole(), element(1)),
            Prim::Contains => format!("{}.contains({})", whole(), element(1)),
            Prim::Insert => format!("{}.insert({}, {})", whole(), index(1), element(2)),
            Prim::Remove => format!("{}.remove({})", whole(), index(1)),
            Prim::HasKey => format!("{}.contains_key({})", whole(), element(1)),
            Prim::Lookup => format!("{}[{}]", whole(), element(1)),
            Prim::Permutation => {
                let text = format!("{}.to_multiset() == {}.to_multiset()", whole(), self.view(&operands[1]));
                return Some((text, precedence(BinaryOp::Eq)));
            }
            _ => return None,
        };
        Some((text, POSTFIX))
    }

    fn typed(&self, variable: Local) -> String {
        match &self.function.local(variable).ty {
            ty if ty.is_integer() => format!("{}: {}", self.name(variable), integer_name(ty)),
            _ => self.name(variable),
        }
    }

    /// One quantifier for all the variables of a nest, since Verus finds no trigger beneath another.
    fn quantified(&self, own: Quantifier, mut expr: &Expr) -> String {
        let (mut variables, mut guards) = (Vec::new(), Vec::new());
        while let ExprKind::Quantify { quantifier, variable, domain, body } = &expr.kind
            && *quantifier == own
        {
            variables.push(self.typed(*variable));
            if let Domain::Range(lo, hi) = domain {
                let [lo, hi] = [lo, hi].map(|end| self.within(end, IS));
                guards.push(format!("{lo} <= {} < {hi}", self.name(*variable)));
            }
            expr = body;
        }
        let (word, joint) =
            if own == Quantifier::Forall { ("forall", BinaryOp::Implies) } else { ("exists", BinaryOp::And) };
        let claim = match guards.join(" && ") {
            guards if guards.is_empty() => self.within(expr, 0),
            guards => format!("{guards} {} {}", joint.symbol(), self.within(expr, precedence(joint))),
        };
        format!("{word}|{}| {claim}", variables.join(", "))
    }
}

fn is_text(ty: &Type) -> bool {
    matches!(ty, Type::Data(name, _) if *name == Name::text())
}

/// The text of characters that are written out.
fn spelled(letters: &Expr) -> Option<String> {
    let ExprKind::Prim(Prim::Sequence, letters) = &letters.kind else { return None };
    letters.iter().map(|letter| char::from_u32(u32::try_from(letter.as_int()?).ok()?)).collect()
}
