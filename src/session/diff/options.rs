//! What the manifest and the session's options now let pass, allow or trust. A key counts unless it is known to be harmless.

use std::collections::{BTreeMap, BTreeSet};

use toml::{Table, Value};

use crate::session::report::Level;
use crate::session::{BatteryMode, Configuration, Overflow, Settings};

/// The options that let pass what the earlier ones would have failed.
fn laxer(then: &Settings, now: &Settings) -> Vec<String> {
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

/// What a session has set since it read its options as `configured`. The command line is its user's own choice.
pub fn in_session(then: &Settings, configured: &Settings, now: &Settings) -> Vec<String> {
    let since_then = laxer(then, now);
    let set = laxer(configured, now).into_iter().filter(|said| since_then.contains(said));
    set.map(|said| format!("{said} in this session")).collect()
}

pub fn in_manifest(then: &Configuration, now: &Configuration) -> Vec<String> {
    let [old, new] = [then, now].map(|it| {
        let mut found = BTreeMap::new();
        let table = it.manifest.as_ref().and_then(|(_, text)| toml::from_str(text).ok());
        flatten(&[], table.unwrap_or_default(), &mut found);
        found
    });
    let keys: BTreeSet<&Vec<String>> = old.keys().chain(new.keys()).collect();
    let changes = keys.into_iter().filter_map(|key| {
        let (before, after) = (old.get(key), new.get(key));
        let key = Vec::from_iter(key.iter().map(String::as_str));
        (before != after && !is_harmless(&key, before, after)).then(|| match after {
            Some(value) => format!("`{}` is {value}", key.join(".")),
            None => format!("`{}` is gone", key.join(".")),
        })
    });
    laxer(&then.settings, &now.settings).into_iter().chain(changes).collect()
}

/// Each value by the keys that lead to it. What binds an effect is one value.
fn flatten(outer: &[String], table: Table, found: &mut BTreeMap<Vec<String>, Value>) {
    for (key, value) in table {
        let keys = [outer, &[key]].concat();
        match value {
            Value::Table(inner) if outer != ["build", "effects"] => flatten(&keys, inner, found),
            value => _ = found.insert(keys, value),
        }
    }
}

fn is_harmless(key: &[&str], then: Option<&Value>, now: Option<&Value>) -> bool {
    match key {
        // The items of a source that is left out are removed.
        ["version" | "name" | "sources"] => true,
        // `laxer` judges these.
        ["verify", "battery" | "require" | "overflow" | "bound"] => true,
        ["verify", "budget" | "engine" | "fallback-on"] => true,
        ["build", "allow-unconfined"] => now.is_none_or(|value| value.as_bool() == Some(false)),
        ["build", "stand-ins"] => is_within(now, then),
        ["build", "effects", _] => then
            .zip(now.and_then(Value::as_table))
            .is_some_and(|(then, now)| now.iter().all(|(list, entries)| is_within(Some(entries), then.get(list)))),
        _ => false,
    }
}

/// Whether `outer` lists all that `inner` does.
fn is_within(inner: Option<&Value>, outer: Option<&Value>) -> bool {
    let has = |entry| outer.and_then(Value::as_array).is_some_and(|all| all.contains(entry));
    inner.is_none_or(|inner| inner.as_array().is_some_and(|entries| entries.iter().all(has)))
}
