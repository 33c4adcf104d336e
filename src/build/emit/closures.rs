//! A closure of a contract is a `Value` of its captures, whose variant says which arm of one function runs it.

use super::Emitter;
use super::frame::{Frame, Held, Mode};
use super::spec::{constant, lowered};
use crate::eval::Value;
use crate::ir::{Expr, ExprKind, Local, Type};

pub const CALL_CLOSURE: &str = "call_closure";

impl Emitter<'_> {
    pub(super) fn holds_functions(&self, ty: &Type) -> bool {
        crate::validate::find_data(self.program, ty, |data| data.name.is_spec_fn()).is_some()
    }

    /// Empty if no closure is made or called.
    pub(super) fn closure_dispatcher(&self) -> String {
        let Some(arms) = &self.closures else { return String::new() };
        let arms: String =
            arms.iter().enumerate().map(|(number, arm)| format!("Value::Data({number}, _) => {arm}")).collect();
        format!(
            "fn {CALL_CLOSURE}<'a>(closure: &Value<'a>, arguments: Value<'a>) -> Value<'a> {{\n\
             match closure {{\n{arms}_ => unreachable!(),\n}}\n}}\n\n"
        )
    }
}

impl Frame<'_, '_> {
    pub fn closure(&mut self, expr: &Expr, variable: Local, body: &Expr) -> String {
        let (function, free, mut captured, mut pending) = (self.function, expr.captures(), Vec::new(), vec![body]);
        while let Some(node) = pending.pop() {
            match node.kind {
                _ if self.stand_ins.contains_key(&std::ptr::from_ref(node)) => captured.push(node),
                ExprKind::Old(_) => captured.push(node),
                ExprKind::Local(local) if free.contains(&local) => captured.push(node),
                _ => node.each_child(&mut |child| pending.push(child)),
            }
        }
        let values: Vec<String> = captured.iter().map(|node| self.lifted(node)).collect();

        let mut inner = Frame::new(self.emitter, function);
        inner.mode = Mode::Definition;
        // The dispatcher's parameters have these names.
        ["closure", "arguments"].into_iter().for_each(|name| drop(inner.fresh(name)));
        let mut lets = format!("let {} = arguments;\n", inner.declare(variable, Held::Spec));
        for (at, node) in captured.into_iter().enumerate() {
            let name =
                node.as_local().map(|local| inner.declare(local, Held::Spec)).unwrap_or_else(|| inner.fresh("kept"));
            lets += &format!("let {name} = {};\n", lowered(format!("closure.part({at})"), &node.ty));
            inner.stand_ins.insert(node, name);
        }
        let (value, zero) = (inner.lifted(body), constant(&Value::zero(inner.emitter.program, &body.ty)));
        let arms = self.emitter.closures.get_or_insert_default();
        arms.push(format!(
            "{{\n{lets}(|| -> Result<Value<'a>, rt::Undefined> {{\nOk({value})\n}})().unwrap_or_else(|_| {zero})\n}}\n"
        ));
        format!("Value::data({}, vec![{}])", arms.len() - 1, values.join(", "))
    }
}
