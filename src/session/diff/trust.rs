//! The ways to pass with less that leave a contract as it is: trust, acceptances and effects.

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::Version;
use super::lineage::Lineage;
use crate::compare::{Drift, Versions};
use crate::diagnostic::Span;
use crate::ir::{Body, Call, Effect, Function, Name, Origin, PRELUDE, Program};
use crate::ladder::is_trusted;
use crate::session::report::{Acceptance, Compared};

pub struct Reliance {
    /// For each function, the trusted ones that it has come to rest on, of those that are not themselves new.
    supports: FxHashMap<Name, Vec<Name>>,
    /// The doors, and the functions that rest on one.
    openers: FxHashSet<Name>,
}

/// Whether it is a boundary of the prelude that takes a mark off or grants one.
fn is_door(function: &Function) -> bool {
    function.name.module == PRELUDE && is_trusted(function) && !function.acts()
}

impl Reliance {
    pub fn between(then: &Program, now: &Program, lineage: &Lineage) -> Reliance {
        let mut found = FxHashMap::<Name, Vec<Name>>::default();
        let earlier = |name: Name| Vec::from_iter(lineage.of(name).filter(|old| then.get(*old).is_some()));
        // What the library performs shows in the row instead.
        let counts = |it: &Function| match it.origin {
            Origin::User => earlier(it.name).iter().any(|old| is_trusted(then.function(*old))),
            Origin::Library => !it.acts(),
            Origin::Generated => false,
        };
        for trusted in now.functions().filter(|it| is_trusted(it) && counts(it)).map(|it| it.name) {
            let before: FxHashSet<Name> = then.resting_on(earlier(trusted)).collect();
            // A new function may call what is there, but a door of the prelude takes a mark off.
            let is_door = is_door(now.function(trusted));
            let is_new = |user: &Name| match &earlier(*user)[..] {
                [] => is_door && *user != trusted,
                versions => !versions.iter().all(|old| before.contains(old)),
            };
            now.resting_on([trusted]).filter(is_new).for_each(|user| found.entry(user).or_default().push(trusted));
        }
        let doors = now.functions().filter(|it| is_door(it)).map(|it| it.name);
        Reliance { supports: found, openers: now.resting_on(doors).collect() }
    }

    /// Whether the call is of a door, or hands a marked value to a function that may take the mark off.
    fn opens_a_door(&self, program: &Program, call: &Call) -> bool {
        let Some(callee) = program.get(call.callee).filter(|it| self.openers.contains(&it.name)) else { return false };
        let mut types = Default::default();
        for param in &callee.params {
            program.collect_types(&callee.local(param.local).ty, &mut types);
        }
        // An earlier call may be at a type that is gone.
        let is_marked = |ty: &crate::ir::Type| !crate::ir::Marks::on(ty).is_empty();
        is_door(callee) || types.iter().any(|name| name.is_mark()) || call.type_args.iter().any(is_marked)
    }
}

/// Notes in `item` what `now` takes on trust or accepts, and `then` did not.
pub fn note(item: &mut Compared, then: Option<&Version>, now: &Version, reliance: &Reliance, versions: &Versions) {
    let Some(function) = now.function else { return };
    let earlier = then.and_then(|then| then.function);
    let own = match (earlier.map(|it| (it, &it.body)), &function.body) {
        (Some((old, Body::Slag(..))), Body::Slag(..)) => versions.drift(old, function).map(|drift| match drift {
            Drift::OwnCode => "its unproved body has changed".into(),
            Drift::Through(name) => format!("its unproved body depends on `{name}`, which has changed"),
        }),
        (_, Body::Slag(..)) => Some("its body is not proved".into()),
        (Some((before, old)), new) if matches!(new, Body::Boundary { .. }) && old == new => {
            let lost = wider_effects(function, before)
                .first()
                .map(|effect| format!("its trusted row no longer has `{effect}`"));
            let has_changed = then.is_some_and(|then| then.unread_body() != now.unread_body());
            lost.or(has_changed.then(|| "its unproved body has changed".into()))
        }
        (_, Body::Boundary { path }) => Some(format!("it is the boundary `{path}`")),
        (_, Body::Code(_) | Body::Abstract | Body::Broken) => None,
    };
    let assumption = |version: &Version, fact: Span| format!("`assume {}`", version.clause(fact));
    let assumed_before = then.zip(earlier).into_iter();
    let assumed_before: Vec<String> = assumed_before
        .flat_map(|(then, earlier)| versions.assumed_before(earlier).into_iter().map(|fact| assumption(then, fact)))
        .collect();
    let assumed = versions.new_assumptions(earlier, function).into_iter().map(|(fact, drift)| {
        let said = assumption(now, fact);
        match drift {
            Drift::Through(name) => format!("{said} depends on `{name}`, which has changed"),
            Drift::OwnCode if assumed_before.contains(&said) => {
                format!("{said} may mean something else: a constant, a `req` or the code before it has changed")
            }
            Drift::OwnCode => said,
        }
    });
    let accepted_before = then.map(accepted).unwrap_or_default();
    let accepted = accepted(now).iter().filter(|new| accepted_before.iter().all(|old| old.what != new.what));
    let accepted: Vec<String> = accepted.map(|it| format!("it accepts `{}` ({})", it.what, it.reason)).collect();
    // A function that has only now come to rest on a door is reported for that.
    let opened = earlier
        .filter(|_| reliance.openers.contains(&function.name) && !reliance.supports.contains_key(&function.name));
    let opened = opened
        .into_iter()
        .flat_map(|earlier| versions.new_openings(earlier, function, |call| reliance.opens_a_door(versions.now, call)));
    let opened = opened.map(|(call, drift)| match drift {
        Drift::OwnCode => format!("`{}` is new, or may be given something else", now.clause(call)),
        Drift::Through(name) => format!("`{}` depends on `{name}`, which has changed", now.clause(call)),
    });
    let supports =
        reliance.supports.get(&function.name).into_iter().flatten().map(|it| format!("it rests on the trusted `{it}`"));
    item.acceptances = accepted.len();
    item.trust = own.into_iter().chain(assumed).chain(opened).chain(accepted).chain(supports).collect();
}

fn accepted<'a>(version: &Version<'a>) -> &'a [Acceptance] {
    version.declared.map(|declared| version.project.accepted(declared)).unwrap_or_default()
}

/// By their names, which stay when a declared effect moves to another file.
pub fn wider_effects(then: &Function, now: &Function) -> Vec<String> {
    let names = |effects: &[Effect]| Vec::from_iter(effects.iter().map(Effect::to_string));
    let allowed = [names(&then.effects), names(&then.summary.allowed)].concat();
    let (mut wider, denied) = (names(&now.effects), names(&now.summary.denied));
    wider.retain(|effect| !allowed.contains(effect));
    let undenied = names(&then.summary.denied).into_iter().filter(|it| !denied.contains(it) && !wider.contains(it));
    let undenied: Vec<String> = undenied.map(|effect| format!("{effect} (no longer denied)")).collect();
    [wider, undenied].concat()
}
