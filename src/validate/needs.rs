//! Reads a body for all that its summary must say. The validator holds the summary to that, and the checker adds to
//! the summary what the source may leave out.

use super::{Checked, Items, effects, markers, marks, moves, refuse, resources, tokens, typing};
use crate::diagnostic::Code;
use crate::ir::{
    Call, Effect, EffectKind, EffectUse, Expr, ExprKind, Function, FunctionKind, ImplId, Intrinsic, Local, Marker,
    MarkerBound, Name, Resource, Site, Type,
};

#[derive(Default)]
pub struct Needs {
    /// Each effect that the body has, at the first place that has it.
    pub effects: Vec<EffectUse>,
    /// Likewise for all that its callees' rows cover.
    pub(super) reach: Vec<EffectUse>,
    markers: Vec<MarkerBound>,
    consumed: Vec<Local>,
    resources: Vec<Resource>,
    nondeterminism: Option<Intrinsic>,
}

/// How much of a row is inferred rather than written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Openness {
    Closed,
    /// An atom may allocate without saying so.
    ToAllocation,
    /// A closure, or an expression at the prompt, has no row of its own.
    Open,
}

/// A function under validation, with the nodes of its body that run.
pub(super) struct Subject<'a> {
    pub items: &'a dyn Items,
    pub function: &'a Function,
    pub code: Vec<&'a Expr>,
}

impl<'a> Subject<'a> {
    pub fn calls(&self) -> impl Iterator<Item = (Site, &'a Call, &'a Function)> {
        self.code.iter().filter_map(|node| match &node.kind {
            ExprKind::Call(call) => Some((node.site, &**call, self.items.function(call.callee))),
            _ => None,
        })
    }

    /// The functions that a call's evidence lets its callee run, each with its type arguments.
    pub fn given(&self, call: &'a Call) -> impl Iterator<Item = (&'a Function, &'a [Type])> + use<'a> {
        let items = self.items;
        call.evidence.iter().flat_map(|evidence| evidence.impls()).flat_map(move |(id, types, _)| {
            methods(items, id).into_iter().map(move |method| (items.function(method), types))
        })
    }
}

fn methods(items: &dyn Items, id: ImplId) -> Vec<Name> {
    match id {
        ImplId::Declared(name) => items.implementation(name).methods.iter().map(|(_, own)| *own).collect(),
        ImplId::Closure(runner) => vec![runner],
    }
}

/// The functions whose summaries `needs` reads.
pub fn callees(items: &dyn Items, function: &Function) -> Vec<Name> {
    let mut found = Vec::new();
    for node in function.body.expr().into_iter().flat_map(Expr::descendants) {
        if let ExprKind::Call(call) = &node.kind {
            let given = call.evidence.iter().flat_map(|evidence| evidence.impls());
            found.extend(given.flat_map(|(id, ..)| methods(items, id)).chain([call.callee]));
        }
    }
    found
}

/// Fails on what no summary could excuse.
pub fn needs(items: &dyn Items, function: &Function) -> Checked<Needs> {
    let subject = &Subject { items, function, code: typing::check(items, function)? };
    let mut needs = Needs::default();
    // A machine's steps are code that has been validated, and it only stands for their runs.
    if !matches!(function.kind, FunctionKind::Code | FunctionKind::Mathematical) {
        return Ok(needs);
    }
    let mut wanted = markers::Wanted::default();
    tokens::check(subject, &mut wanted)?;
    super::ghosts::check(subject)?;
    marks::check(subject, &mut wanted)?;
    needs.resources = resources::check(subject)?;
    needs.consumed = moves::check(subject, &mut wanted)?;
    markers::check_calls(subject, &mut wanted)?;
    (needs.effects, needs.reach) = effects::used(subject)?;
    needs.markers = wanted.0;
    needs.nondeterminism = subject.calls().find_map(|(_, call, callee)| {
        let own = Intrinsic::of(callee.name).filter(|own| matches!(own, Intrinsic::First | Intrinsic::Channel));
        let mut run = [callee].into_iter().chain(subject.given(call).map(|(given, _)| given));
        own.or_else(|| run.find_map(|each| each.summary.nondeterminism))
    });
    if function.name.is_function_value() || function.ties.implements.is_some() {
        needs.fit_a_signature(subject)?;
    }
    Ok(needs)
}

impl Needs {
    /// A closure or an impl's method is called by code that knows only the trait, so it may need no more than that says.
    fn fit_a_signature(&self, subject: &Subject) -> Checked {
        let Subject { items, function, .. } = subject;
        let what = if function.name.is_function_value() { "a function value" } else { "a trait's method" };
        let refuse = |code, why: &str, help| {
            refuse(code, function, Function::NAME_SITE, format!("this {why}, which {what} cannot do"), help)
        };
        let declared = function.ties.implements.as_ref().map(|own| &items.function(own.method).summary);
        let is_hidden = |param: &Local| {
            // A caller gives up a value that moves, whatever the callee says; but it keeps the function value itself.
            let is_itself = function.name.is_function_value() && param.index() == 0;
            let is_announced = declared.is_some_and(|declared| declared.consumed.contains(param));
            !is_announced && (is_itself || !super::contents::moves(*items, &function.local(*param).ty, &[]))
        };
        let has_states = |used: &EffectUse| used.effect.as_declared().is_some_and(|name| items.data(name).is_some());
        // Markers and `alloc` are checked where the function is handed over, and other effects against its row.
        let Needs { effects, reach, markers, consumed, resources, nondeterminism } = self;
        // Pure code may call it through a bound, also if it changes a parameter.
        let mut row = function.effects.iter().chain(effects.iter().map(|used| &used.effect));
        let is_pure = row.all(|effect| effect.kind == EffectKind::Alloc);
        let is_unannounced = |bound: &&MarkerBound| {
            let (Some(within), Some(declared)) = (function.within(), declared) else { return false };
            let its = items.implementation(within);
            let own = usize::from(bound.param).checked_sub(its.type_params.len());
            own.is_some_and(|own| !declared.has((1 + its.arguments.len() + own) as u16, bound.marker))
        };
        let mut asked = markers.iter().chain(&function.summary.markers).filter(|_| !function.is_rust());
        if let Some(bound) = asked.find(is_unannounced) {
            let (param, marker) = (function.type_params[usize::from(bound.param)], bound.marker.name());
            refuse(Code::Type, &format!("needs `{param}: {marker}` unannounced"), "write that bound in the trait")
        } else if consumed.iter().chain(&function.summary.consumed).any(is_hidden) {
            let help = "call it by its name, or say `consume` in the trait";
            refuse(Code::Ownership, "consumes a value unannounced", help)
        } else if !resources.is_empty() {
            refuse(Code::Effect, "acquires a resource", "acquire it around the call instead")
        } else if reach.iter().any(has_states) {
            refuse(Code::Effect, "moves an effect's state", "do that outside it")
        } else if is_pure && *nondeterminism == Some(Intrinsic::First) {
            refuse(Code::Effect, "races tasks and yet is pure", "declare an effect such as `rand` for it")
        } else if is_pure && nondeterminism.is_some() {
            refuse(Code::Effect, "makes a new channel and yet is pure", "make the channel outside it")
        } else {
            Ok(())
        }
    }

    /// Adds to the function's signature what may be inferred, and tells whether that was anything.
    pub fn widen(&self, function: &mut Function, openness: Openness) -> bool {
        fn add<T: PartialEq>(list: &mut Vec<T>, more: impl Iterator<Item = T>) {
            more.for_each(|each| list.extend((!list.contains(&each)).then_some(each)));
        }
        let before = function.summary.clone();
        let is_inferred = |effect: &Effect| match openness {
            Openness::Closed => false,
            Openness::ToAllocation => effect.kind == EffectKind::Alloc && !before.denied.contains(effect),
            Openness::Open => true,
        };
        let summary = &mut function.summary;
        add(&mut function.effects, self.effects.iter().map(|used| used.effect).filter(is_inferred));
        add(&mut summary.allowed, self.effects.iter().chain(&self.reach).map(|used| used.effect).filter(is_inferred));
        summary.markers.extend(self.markers.iter().filter(|bound| !before.has(bound.param, bound.marker)));
        add(&mut summary.consumed, self.consumed.iter().copied());
        add(&mut summary.resources, self.resources.iter().copied());
        summary.nondeterminism = summary.nondeterminism.or(self.nondeterminism);
        function.used_effects.clone_from(&self.effects);
        function.summary != before
    }

    /// Fails unless the function's signature says all of this.
    pub fn within(&self, function: &Function) -> Checked {
        effects::require_covered(function, self)?;
        let summary = &function.summary;
        let unsaid = if let Some(bound) = self.markers.iter().find(|bound| !summary.has(bound.param, bound.marker)) {
            format!("needs `{}: {}`", function.type_params[usize::from(bound.param)], Marker::name(bound.marker))
        } else if self.consumed.iter().any(|param| !summary.consumed.contains(param)) {
            "consumes a parameter".into()
        } else if self.resources.iter().any(|resource| !summary.resources.contains(resource)) {
            "acquires a resource".into()
        } else if self.nondeterminism.is_some() && summary.nondeterminism.is_none() {
            "races tasks or makes a channel".into()
        } else {
            return Ok(());
        };
        let message = format!("this body {unsaid}, which the signature of `{}` does not say", function.name);
        refuse(Code::Type, function, Function::NAME_SITE, message, "its callers rely on that signature")
    }
}
