//! Changing a variable or a part of one in code, and checking the invariants around the part afterwards.

use super::frame::{Frame, Held};
use super::functions::Form;
use super::ownership::changed;
use super::text::{borrow, dot};
use crate::ir::{Expr, ExprKind, GoalKind, Place, Prim, Site, Step, Type};

/// A place whose indexes have been evaluated.
pub struct Target {
    pub text: String,
    is_slice: bool,
    /// The structs on the way whose invariants are checked, outermost first.
    guarded: Vec<(String, Type)>,
}

impl Frame<'_, '_> {
    /// Whether it is a literal or a small variable that gives the same at any time during `whole`.
    pub fn is_steady(&mut self, operand: &Expr, whole: &Expr) -> bool {
        match operand.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) => true,
            ExprKind::Local(local) => self.emitter.is_copy(&operand.ty) && !changed(whole).contains(&local),
            _ => false,
        }
    }

    pub fn target(&mut self, place: &Place, whole: &Expr, lets: &mut String) -> Target {
        let is_slice = self.variables[&place.root].1 == Held::LentSlice;
        let mut target = Target { text: self.variable(place.root), is_slice, guarded: Vec::new() };
        let mut ty = self.function.local(place.root).ty.clone();
        for step in &place.steps {
            let (site, indexes) = match step {
                Step::Field(field) | Step::Payload(_, field) => {
                    let variant = step.field().map_or(0, |(variant, _)| variant);
                    if self.is_annotated && !self.emitter.program.invariants(&ty).is_empty() {
                        target.guarded.push((target.text.clone(), ty.clone()));
                    }
                    target.text = self.field(target.text, &ty, (variant, *field), "&mut ");
                    ty = self.emitter.program.variants(&ty).swap_remove(variant as usize).swap_remove(*field as usize);
                    continue;
                }
                Step::Key(_, key) => {
                    target.text = format!("(*{}.get_mut({}).unwrap())", dot(target.text), self.key(key, key));
                    ty = ty.arguments()[1].clone();
                    continue;
                }
                Step::Index(site, index) => (site, vec![index]),
                Step::Range(site, lo, hi) => (site, vec![lo, hi]),
            };
            let positions = indexes.iter().map(|index| {
                let position = self.position(index);
                if self.is_steady(index, whole) { position } else { self.bind("index", position, lets) }
            });
            let positions: Vec<String> = positions.collect();
            target.text = self.indexed(target.text, &positions, Some(*site), "&mut ");
            target.is_slice = positions.len() == 2;
            if !target.is_slice {
                ty = ty.element().cloned().unwrap_or(ty);
            }
        }
        target
    }

    pub fn assign(&mut self, expr: &Expr, place: &Place, value: &Expr) -> String {
        let (mut new, mut lets, mut indexes) = (self.operand(value), String::new(), String::new());
        let target = self.target(place, expr, &mut indexes);
        // Rust too evaluates the value before the place.
        if target.is_slice || !indexes.is_empty() || place.steps.iter().any(|step| matches!(step, Step::Key(..))) {
            new = self.bind("new", new, &mut lets);
        }
        let store = match target.is_slice {
            true => format!("{}.swap_with_slice(&mut {{ {new} }});\n", dot(target.text.clone())),
            false => format!("{} = {new};\n", target.text),
        };
        lets + &indexes + &store + &self.guards(&target, expr.site)
    }

    pub fn mutate(&mut self, expr: &Expr, place: &Place, prim: Prim, operands: &[Expr]) -> String {
        let is_indexed = !place.steps.iter().all(|step| matches!(step, Step::Field(_)));
        let is_entangled = is_indexed
            || operands
                .iter()
                .any(|operand| self.is_disturbed(operand, expr) || changed(operand).contains(&place.root));
        let mut lets = String::new();
        let others = self.others(prim, operands, expr, is_entangled.then_some(&mut lets));
        let target = self.target(place, expr, &mut lets);
        lets += &self.change(prim, target.text.clone(), &others, expr.site);
        lets + &self.length_limit(prim, &target.text, operands) + &self.guards(&target, expr.site)
    }

    pub fn guards(&mut self, target: &Target, site: Site) -> String {
        let guarded = if self.function.ties.lapses.contains(&site) { &[] } else { &target.guarded[..] };
        guarded.iter().rev().map(|(place, ty)| self.invariants(place, ty, site)).collect()
    }

    /// Checks a struct that code has just built or changed.
    pub fn invariants(&mut self, place: &str, ty: &Type, site: Site) -> String {
        let (view, mut checks) = (format!("rt::view({})", borrow("&", place.into())), String::new());
        for &invariant in self.emitter.program.invariants(ty) {
            let arguments: Vec<Type> = ty.arguments().into_iter().cloned().collect();
            let holds = self.emitter.name(&super::Instance::new(invariant, &arguments), Form::BODY);
            let (check, ty) = (self.check(GoalKind::TypeInvariant { invariant }, site), self.emitter.descriptor(ty));
            let shown =
                if self.emitter.hides_values { String::new() } else { format!("(\"the value\", {view}, {ty})") };
            checks += &format!("if rt::hunt::refutes(|| {holds}({view})) {{\n{check}.fail(&[{shown}]);\n}}\n");
        }
        checks
    }
}
