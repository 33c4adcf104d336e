//! Types, modes and evidence: each call fits its callee, each impl is one for the type that it is given for, and
//! nothing that is erased can change or feed what runs.

use rustc_hash::FxHashSet;

use super::{Checked, Items, refuse};
use crate::diagnostic::Code;
use crate::ir::{
    Arg, Bound, Call, Evidence, Expr, ExprKind, Function, FunctionKind, ImplId, Interface, Local, Prim, Type,
};

/// Checks every node, and gives those that run, parents first.
pub fn check<'f>(items: &dyn Items, function: &'f Function) -> Checked<Vec<&'f Expr>> {
    let mut typing = Typing { items, function, erased: FxHashSet::default() };
    let is_code = !matches!(function.kind, FunctionKind::Spec { .. } | FunctionKind::Lemma);
    let clauses = function.contract().chain(function.measure.iter().flat_map(|measure| &measure.parts));
    let mut pending: Vec<(&Expr, Mode)> = clauses.map(|clause| (clause, Mode::Erased)).collect();
    pending.extend(function.body.expr().map(|body| (body, if is_code { Mode::Running } else { Mode::Erased })));
    let mut code = Vec::new();
    while let Some((node, mode)) = pending.pop() {
        if let Some(fault) = typing.fault(node, mode, is_code) {
            let message = format!("forge made code for `{}` in which {fault}", function.name);
            return refuse(Code::Type, function, node.site, message, "this is a fault in forge: please report it");
        }
        code.extend((mode == Mode::Running).then_some(node));
        let first_child = pending.len();
        node.each_child(&mut |child| {
            pending.push((child, if mode == Mode::Running && node.runs(child) { Mode::Running } else { Mode::Erased }));
        });
        pending[first_child..].reverse();
    }
    Ok(code)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Running,
    Erased,
}

struct Typing<'a> {
    items: &'a dyn Items,
    function: &'a Function,
    /// The locals that have no value when the program runs.
    erased: FxHashSet<Local>,
}

/// Integers of all types mix in a contract, and a goal guards each way from there into code.
fn alike(a: &Type, b: &Type) -> bool {
    let mut parts = std::iter::once_with(|| a.arguments().into_iter().zip(b.arguments())).flatten();
    a == b || a.is_integer() && b.is_integer() || a.has_head_of(b) && parts.all(|(a, b)| alike(a, b))
}

/// Whether a value of one type may be used at another. An array is also a slice.
fn serves(from: &Type, to: &Type) -> bool {
    alike(from, to) || alike(&from.without_length(), to)
}

/// Whether a node that makes a sequence says that it is an array, of a length that it need not have.
fn claims_a_length(node: &Expr) -> bool {
    let Type::Array(_, length) = node.ty else { return false };
    match &node.kind {
        ExprKind::Text(bytes) => bytes.len() != length as usize,
        ExprKind::Prim(Prim::Sequence, elements) => elements.len() != length as usize,
        ExprKind::Prim(prim, _) => !prim.gives_a_held_part(),
        _ => false,
    }
}

impl Typing<'_> {
    fn fault(&mut self, node: &Expr, mode: Mode, is_code: bool) -> Option<&'static str> {
        let declared = |local: &Local| &self.function.local(*local).ty;
        let changes_code = || node.places().iter().any(|place| !self.function.local(place.root).ghost);
        match &node.kind {
            _ if mode == Mode::Erased && is_code && changes_code() => Some("a proof changes a variable of code"),
            ExprKind::Return(_) if mode == Mode::Erased && is_code => Some("a proof returns from code"),
            ExprKind::Start(_) | ExprKind::Transition(..) if mode == Mode::Erased => Some("a proof has an effect"),
            ExprKind::Local(local) if mode == Mode::Running && self.erased.contains(local) => {
                Some("code reads a ghost")
            }
            ExprKind::Local(local) | ExprKind::Old(local) if !serves(declared(local), &node.ty) => {
                Some("a variable is read at another type")
            }
            ExprKind::Let(local, value) if !serves(&value.ty, declared(local)) => {
                Some("a variable is given a value of another type")
            }
            ExprKind::Let(local, _) if mode == Mode::Erased => {
                self.erased.insert(*local);
                None
            }
            _ if claims_a_length(node) => Some("a sequence passes for an array"),
            ExprKind::Field { of, .. } if of.ty.hides_its_fields() => Some("a hidden field is read"),
            ExprKind::Construct(..) if node.ty.hides_its_fields() => Some("a value with hidden fields is built"),
            ExprKind::Call(call) => self.call_fault(node, call, mode),
            _ => None,
        }
    }

    fn call_fault(&self, node: &Expr, call: &Call, mode: Mode) -> Option<&'static str> {
        let is_own = call.callee == self.function.name;
        let callee = if is_own { self.function } else { self.items.function(call.callee) };
        if call.type_args.len() != callee.type_params.len() || call.args.len() != callee.params.len() {
            return Some("a call has too many or too few arguments");
        }
        let fits = |(arg, param): (&Arg, &crate::ir::Param)| match arg {
            Arg::Value(value) => {
                !param.passing.is_mutable()
                    && serves(&value.ty, &callee.local(param.local).ty.substitute(&call.type_args))
            }
            Arg::Place(_) => param.passing.is_mutable(),
        };
        // A function value's goals are raised where it is passed.
        let lacks_goals = |bound: &Bound| match bound.interface {
            Interface::Function(contract) => !self.function.passed_at(node.site).any(|each| each.contract == contract),
            Interface::Trait(_) => false,
        };
        let given = match callee.result_type().substitute(&call.type_args) {
            Type::Seq(element) if let Some(Ok(length)) = call.literal_length().map(u32::try_from) => {
                Type::Array(element, length)
            }
            result => result,
        };
        let lent = node.places();
        match (callee.kind, mode) {
            _ if !call.args.iter().zip(&callee.params).all(fits) => Some("an argument does not fit its parameter"),
            _ if (1..lent.len()).any(|at| lent[..at].iter().any(|earlier| earlier.root == lent[at].root)) => {
                Some("a variable is lent twice in one call")
            }
            _ if !serves(&given, &node.ty) => Some("a call's result has another type"),
            _ if !self.all_hold(&call.evidence, &callee.bounds, &call.type_args) => {
                Some("a call's evidence does not meet its callee's bounds")
            }
            (FunctionKind::Code | FunctionKind::Machine, Mode::Erased) => Some("a proof calls code"),
            (FunctionKind::Lemma | FunctionKind::Machine, Mode::Running) => Some("code calls what never runs"),
            (FunctionKind::Code, _) if callee.ties.forward.is_none() && callee.bounds.iter().any(lacks_goals) => {
                Some("a function is passed without its goals")
            }
            _ => None,
        }
    }

    fn all_hold(&self, evidence: &[Evidence], bounds: &[Bound], type_args: &[Type]) -> bool {
        let each = || evidence.iter().zip(bounds);
        // An impl's laws were proved with its own impls of the ancestors, and hold for no others.
        let is_coherent = |(given, bound): (&Evidence, &Bound)| {
            let Evidence::Impl(ImplId::Declared(name), types, inner) = given else { return true };
            let chosen = self.items.implementation(*name);

            self.items.trait_named(chosen.of).ancestors.iter().zip(&chosen.ancestors).all(|(of, own)| {
                let mut given = each().filter(|(_, other)| **other == of.substitute(&bound.types));
                given.all(|(given, _)| *given == own.substitute(types, inner))
            })
        };
        evidence.len() == bounds.len()
            && each().all(|(given, bound)| self.holds(given, &bound.substitute(type_args)))
            && each().all(is_coherent)
    }

    fn holds(&self, evidence: &Evidence, bound: &Bound) -> bool {
        match evidence {
            Evidence::Bound(position) => {
                (self.function.bounds.get(usize::from(*position))).is_some_and(|own| own.serves(bound))
            }
            Evidence::Impl(ImplId::Declared(name), types, inner) => {
                let chosen = self.items.implementation(*name);
                bound.of_trait() == Some(chosen.of)
                    && types.len() == chosen.type_params.len()
                    && Bound::by_trait(chosen.of, chosen.head()).substitute(types) == *bound
                    && crate::threads::with_stack(|| self.all_hold(inner, &chosen.bounds, types))
            }
            Evidence::Impl(ImplId::Closure(runner), types, inner) => {
                bound.of_trait().is_none()
                    && bound
                        .subject()
                        .runner()
                        .is_some_and(|(own, arguments)| own == *runner && arguments[..] == types[..])
                    && self.all_hold(inner, &self.items.function(*runner).bounds, types)
            }
        }
    }
}
