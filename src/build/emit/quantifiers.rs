//! Quantifiers and counts, as loops.

use super::frame::{Frame, Held};
use super::instance::expressions;
use super::spec::{bound_within, constant, lowered};
use super::text::{after, braces, group};

use crate::eval::{self, Value};
use crate::ir::{BinaryOp, Domain, Expr, ExprKind, Function, Local, Prim, Quantifier};

pub fn ranges_over_a_type(function: &Function) -> bool {
    expressions(function).any(|expr| expr.searched_variable().is_some())
}

/// The sequence, if the quantifier is what `sorted` stands for: that each element is at least all before it.
fn sorted_sequence(expr: &Expr) -> Option<&Expr> {
    fn from_zero(expr: &Expr) -> Option<(Local, &Expr, &Expr)> {
        let ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain: Domain::Range(lo, hi), body } =
            &expr.kind
        else {
            return None;
        };
        lo.as_int()?.is_zero().then_some((*variable, hi, body))
    }
    fn operands(expr: &Expr, wanted: Prim) -> Option<&[Expr]> {
        if let ExprKind::Prim(prim, operands) = &expr.kind { (*prim == wanted).then_some(operands) } else { None }
    }
    let (later, length, each) = from_zero(expr)?;
    let (earlier, end, pair) = from_zero(each)?;
    let ExprKind::Binary(BinaryOp::Le, first, second) = &pair.kind else { return None };
    let (whole, first, second) =
        (&operands(length, Prim::Len)?[0], operands(first, Prim::Element)?, operands(second, Prim::Element)?);
    let indexes = [end, &first[1], &second[1]].map(Expr::as_local) == [later, earlier, later].map(Some);
    (indexes && is_same(whole, &first[0]) && is_same(whole, &second[0])).then_some(whole)
}

/// Whether two expressions are written alike, as far as the forms that desugaring repeats.
fn is_same(a: &Expr, b: &Expr) -> bool {
    let checked = |prim: Prim| match prim {
        Prim::Element => Prim::Index,
        Prim::Window => Prim::Slice,
        other => other,
    };
    let nodes = || a.descendants().zip(b.descendants());
    let alike = nodes().all(|(a, b)| match (&a.kind, &b.kind) {
        (ExprKind::Local(a), ExprKind::Local(b)) | (ExprKind::Old(a), ExprKind::Old(b)) => a == b,
        (ExprKind::Int(a), ExprKind::Int(b)) => a == b,
        (ExprKind::Field { field: a, .. }, ExprKind::Field { field: b, .. }) => a == b,
        (ExprKind::Binary(a, ..), ExprKind::Binary(b, ..)) => a == b,
        (ExprKind::Prim(a, these), ExprKind::Prim(b, those)) => {
            checked(*a) == checked(*b) && these.len() == those.len()
        }
        (ExprKind::Call(a), ExprKind::Call(b)) => a.instance(&[], &[]) == b.instance(&[], &[]),
        _ => false,
    });
    alike && a.descendants().count() == b.descendants().count()
}

impl Frame<'_, '_> {
    /// A call in the body that does not depend on the quantifier is made once, when it is first needed.
    /// Not where a result can be in doubt, which would have to be remembered with it.
    pub fn remembering(&mut self, expr: &Expr, body: &Expr, write: impl FnOnce(&mut Self) -> String) -> String {
        let (own, mut lets, mut calls) = (bound_within(expr), String::new(), Vec::new());
        for call in body
            .descendants()
            .filter(|node| matches!(node.kind, ExprKind::Call(_)) && !self.emitter.hunts)
            .collect::<Vec<_>>()
        {
            let address = std::ptr::from_ref(call);
            if !own.iter().any(|local| call.mentions(*local)) && !self.remembered.contains_key(&address) {
                let once = self.fresh("once");
                lets += &format!("let mut {once}: Option<{}> = None;\n", super::spec::kind(&call.ty, "'_"));
                self.remembered.insert(address, once);
                calls.push(address);
            }
        }
        let written = write(self);
        calls.iter().for_each(|address| _ = self.remembered.remove(address));
        after(&lets, written)
    }

    pub fn quantify(
        &mut self,
        expr: &Expr,
        quantifier: Quantifier,
        variable: Local,
        domain: &Domain,
        body: &Expr,
    ) -> String {
        if let Some(sequence) = sorted_sequence(expr) {
            return format!("{}.is_sorted()", self.tight(sequence));
        }
        let is_forall = quantifier == Quantifier::Forall;
        let Domain::Range(lo, hi) = domain else { return self.hunt(expr, !is_forall, variable, body) };
        let (lo, hi, found) = (self.value(lo), self.value(hi), self.fresh("found"));
        let (name, holds) = (self.declare(variable, Held::Spec), self.value(body));
        let (decides, answer) = if is_forall { (format!("!{}", group(holds)), "!") } else { (holds, "") };
        let search = format!(
            "let mut {found} = false;\nfor {name} in rt::between({lo}, {hi}) {{\nif {decides} {{\n{found} = true;\nbreak;\n}}\n}}\n"
        );
        braces(&search, &format!("{answer}{found}"))
    }

    fn hunt(&mut self, expr: &Expr, deciding: bool, variable: Local, body: &Expr) -> String {
        let (program, ty) = (self.emitter.program, &self.function.local(variable).ty);
        let is_compared =
            ty.is_integer() && eval::only_compares(&|name| program.function(name), body, variable, &mut Vec::new());
        let (zero, descriptor) = (constant(&Value::zero(program, ty)), self.emitter.descriptor(ty));
        let (around, hunt) = (self.variables_of(expr, false).join(", "), self.fresh("hunt"));
        let (name, holds) = (self.declare(variable, Held::Spec), self.value(body));
        let search = format!(
            "let mut {hunt} = rt::hunt::Hunt::new({deciding}, {zero}, {descriptor}, {is_compared}, &[{around}]);\n\
             while let Some({name}) = {hunt}.candidate() {{\nlet {name} = {};\n{hunt}.gave({holds});\n}}\n",
            lowered(name.clone(), ty)
        );
        braces(&search, &format!("{hunt}.answer()"))
    }

    pub fn count(&mut self, sequence: &Expr, element: Local, predicate: &Expr) -> String {
        let (sequence, count) = (self.tight(sequence), self.fresh("count"));
        let (name, holds) = (self.declare(element, Held::Spec), self.value(predicate));
        let each = lowered(name.clone(), &self.function.local(element).ty);
        let search = format!(
            "let mut {count} = 0u64;\nfor {name} in {sequence}.parts() {{\nlet {name} = {each};\n{count} += u64::from({holds});\n}}\n"
        );
        braces(&search, &format!("Int::of({count})"))
    }
}
