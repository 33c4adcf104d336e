//! The ways to pass with less that leave a contract as it is: trust, acceptances, effects and options.

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::Version;
use super::lineage::Lineage;
use crate::compare::{Drift, Versions};
use crate::diagnostic::Span;
use crate::ir::{Body, Effect, Function, Intrinsic, Name, Origin, PRELUDE, Program};
use crate::ladder::is_trusted;
use crate::session::report::{Acceptance, Compared, Level};
use crate::session::{BatteryMode, Overflow, Settings};

/// For each function, the trusted ones that it has come to rest on, of those that are not themselves new.
pub struct Reliance(FxHashMap<Name, Vec<Name>>);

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
            let is_door = trusted.module == PRELUDE && Intrinsic::of(trusted).is_none();
            let is_new = |user: &Name| match &earlier(*user)[..] {
                [] => is_door && *user != trusted,
                versions => !versions.iter().all(|old| before.contains(old)),
            };
            now.resting_on([trusted]).filter(is_new).for_each(|user| found.entry(user).or_default().push(trusted));
        }
        Reliance(found)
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
    let supports =
        reliance.0.get(&function.name).into_iter().flatten().map(|it| format!("it rests on the trusted `{it}`"));
    item.acceptances = accepted.len();
    item.trust = own.into_iter().chain(assumed).chain(accepted).chain(supports).collect();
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

/// The options that let pass what the earlier ones would have failed.
pub fn in_options(then: &Settings, now: &Settings) -> Vec<String> {
    // By default the battery gates some items and only warns of others.
    let laxity =
        |mode| [Some(BatteryMode::Gate), None, Some(BatteryMode::Warn)].iter().take_while(|it| **it != mode).count();
    let [required, requires] = [then, now].map(|it| it.require.unwrap_or(Level::L3));
    let battery = now.battery.map_or("default", BatteryMode::as_str);
    let each = [
        (laxity(now.battery) > laxity(then.battery)).then(|| format!("`battery` is {battery}")),
        (requires < required).then(|| format!("`require` is {requires}")),
        (now.overflow == Overflow::Trap && then.overflow != Overflow::Trap).then(|| "`overflow` is trap".into()),
        (requires < Level::L3 && now.bound < then.bound).then(|| format!("`bound` is {}", now.bound)),
    ];
    each.into_iter().flatten().collect()
}
