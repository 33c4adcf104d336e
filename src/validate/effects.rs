//! Effect rows. A row means what it covers where it is written, and must cover what the body does itself, its callees'
//! rows, and the rows of the closures that it passes.

use rustc_hash::FxHashSet;

use super::needs::{Needs, Subject};
use super::{Checked, Invalid, Promise, refuse};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Call, Effect, EffectUse, Ending, Evidence, Expr, ExprKind, Function, ImplId, Interface, MAX_ARRAY_LENGTH, Name,
    Passed, Prim, Site, Type,
};

fn own_effect(node: &Expr) -> Option<Effect> {
    match &node.kind {
        ExprKind::Loop(looped) if matches!(looped.ending, Ending::Diverges) => Some(Effect::DIVERGE),
        ExprKind::Mutate(_, Prim::Push | Prim::Insert | Prim::InsertKey, _)
        | ExprKind::Prim(Prim::Push | Prim::Concat | Prim::Keys, _) => Some(Effect::ALLOC),
        ExprKind::Prim(Prim::Sequence, _) if node.ty == Type::Str => Some(Effect::ALLOC),
        _ => None,
    }
}

/// What the body does, and all that its callees' rows cover.
pub fn used(subject: &Subject) -> Checked<(Vec<EffectUse>, Vec<EffectUse>)> {
    let (mut used, mut reach) = (Vec::new(), Vec::new());
    for node in &subject.code {
        let own = own_effect(node).into_iter().chain(node.is_boxed.then_some(Effect::ALLOC));
        used.extend(own.map(|effect| EffectUse { effect, site: node.site, from: None }));
    }
    for (site, call, callee) in subject.calls() {
        let is_parameter = callee.ties.forward.is_some();
        let from =
            Some(callee.name).filter(|name| !is_parameter && callee.operation().is_none() && !name.is_internal());
        // What an effect parameter stands for is counted where the function is passed.
        // An array of a fixed length is a literal, like one whose elements are written out.
        let is_literal = call.literal_length().is_some_and(|length| length <= MAX_ARRAY_LENGTH as usize);
        let counts = |effect: &&Effect| !is_literal && (is_parameter || !effect.is_parameter());
        used.extend(at(site, from, callee.effects.iter().filter(counts)));
        reach.extend(at(site, from, callee.summary.allowed.iter().filter(counts)));
        require_no_allocation(subject, site, call, callee)?;
        // An impl's method may allocate where its trait is silent.
        let allocating = subject.given(call).filter(|(method, _)| method.effects.contains(&Effect::ALLOC));
        used.extend(allocating.flat_map(|(method, _)| {
            at(site, Some(method.name).filter(|name| !name.is_function_value()), [&Effect::ALLOC].into_iter())
        }));
        for passed in subject.function.passed_at(site) {
            let position =
                callee.bounds.iter().position(|bound| bound.interface == Interface::Function(passed.contract));
            let Some(given) = position.and_then(|position| passed_function(subject, &call.evidence[position])) else {
                continue;
            };
            require_allowed(subject, callee, passed, given)?;
            let from = |effect: &Effect| given.used_effects.iter().find(|used| used.effect == *effect)?.from;
            used.extend(given.effects.iter().map(|effect| EffectUse {
                effect: *effect,
                site: passed.admits,
                from: from(effect),
            }));
            used.extend(at(site, None, passed.named_effects.iter().flatten()));
            reach.extend(at(passed.admits, None, given.summary.allowed.iter()));
        }
    }
    Ok((first_of_each(used), first_of_each(reach)))
}

fn at<'e>(
    site: Site,
    from: Option<Name>,
    effects: impl Iterator<Item = &'e Effect>,
) -> impl Iterator<Item = EffectUse> {
    effects.map(move |effect| EffectUse { effect: *effect, site, from })
}

fn first_of_each(mut all: Vec<EffectUse>) -> Vec<EffectUse> {
    all.sort_by_key(|used| used.site);
    let mut seen = FxHashSet::default();
    all.retain(|used| seen.insert(used.effect));
    all
}

/// The closure's own function, or the contract of the parameter that is handed on.
fn passed_function<'a>(subject: &Subject<'a>, evidence: &Evidence) -> Option<&'a Function> {
    let name = match evidence {
        Evidence::Impl(ImplId::Closure(runner), ..) => *runner,
        Evidence::Bound(position) => match subject.function.bounds[usize::from(*position)].interface {
            Interface::Function(contract) => contract,
            Interface::Trait(_) => return None,
        },
        Evidence::Impl(ImplId::Declared(_), ..) => return None,
    };
    Some(subject.items.function(name))
}

/// Any impl or function value may allocate, so a callee that denies it binds whoever chooses one for it.
fn require_no_allocation(subject: &Subject, site: Site, call: &Call, callee: &Function) -> Checked {
    let denies = |function: &Function| function.summary.denied.contains(&Effect::ALLOC);
    if !denies(callee) || callee.dispatching_bound().is_some() {
        return Ok(());
    }
    let mut all =
        call.evidence.iter().chain(call.evidence.iter().flat_map(Evidence::impls).flat_map(|(.., inner)| inner));
    let is_unknown = !denies(subject.function) && all.any(|evidence| matches!(evidence, Evidence::Bound(_)));
    if !is_unknown && !subject.given(call).any(|(given, _)| given.effects.contains(&Effect::ALLOC)) {
        return Ok(());
    }
    let message = format!("`{}` does not allow the effect `alloc`, which what it is given here may have", callee.name);
    refuse(Code::Effect, subject.function, site, message, "give it what does not allocate, or deny `alloc` here too")
}

/// An effect parameter that the call does not name stands for whatever the function does.
fn require_allowed(subject: &Subject, callee: &Function, passed: &Passed, given: &Function) -> Checked {
    let (allowed, denied) = (&subject.items.function(passed.contract).summary.allowed, &callee.summary.denied);
    let is_allowed = |effect: &Effect| match &passed.named_effects {
        Some(named) => named.contains(effect) || !effect.is_parameter() && allowed.contains(effect),
        None => allowed.contains(effect) || allowed.iter().any(|effect| effect.is_parameter()),
    };
    let is_refused = |effect: &&Effect| {
        let may_hide_one = effect.is_parameter() && !denied.is_empty();
        may_hide_one
            || passed.denied.contains(effect)
            || denied.contains(effect)
            || !(is_allowed(effect) || **effect == Effect::ALLOC)
    };
    let Some(effect) = given.effects.iter().chain(&given.summary.allowed).find(is_refused) else { return Ok(()) };
    let message = format!(
        "this function has the effect `{effect}`, which `{}` does not allow its `{}`",
        callee.name, passed.contract
    );
    let help = format!("end the parameter's type in `with {effect}`, or in `with E` for an `<E: Effect>`");
    refuse(Code::Effect, subject.function, passed.admits, message, &help)
}

pub fn require_covered(function: &Function, needs: &Needs) -> Checked {
    let (summary, name) = (&function.summary, function.name);
    let all = || needs.effects.iter().chain(&needs.reach);
    let missing = || all().filter(|used| !summary.allowed.contains(&used.effect));
    let (site, message, promise) = if let Some(used) = all().find(|used| summary.denied.contains(&used.effect)) {
        let cause = used.from.map_or("this has".into(), |callee| format!("calling `{callee}` may have"));
        (used.site, format!("{cause} the effect `{}`, which `{name}` denies", used.effect), Promise::Denial)
    } else if let Some(used) = missing().next() {
        let cause = used.from.map_or("this".into(), |callee| format!("calling `{callee}`"));
        let message = format!("{cause} has the effect `{}`, which `{name}` does not declare", used.effect);
        (used.site, message, Promise::Row(missing().map(|used| used.effect).collect()))
    } else {
        return Ok(());
    };
    Err(Invalid { error: Diagnostic::error(Code::Effect, function.span(site), message), against: Some(promise) }.into())
}
