//! Items, goals, mutants and timings, at a line each.

use std::collections::BTreeMap;

use super::{BAD, DOUBTFUL, FAINT, GOOD, line, paint};
use crate::diagnostic::terminal_safe;
use crate::report::{BatteryState, Goal, GoalStatus, Item, Level, Probe, Report, Scope, Status, Survivor, Trust};

const MAX_NAME_WIDTH: usize = 32;
const MAX_NAMES: usize = 4;
const MAX_SURVIVORS: usize = 3;
const SLOWEST_SHOWN: usize = 10;

fn width<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names.map(|name| name.chars().count()).max().unwrap_or(0).min(MAX_NAME_WIDTH)
}

fn some_of(names: &[String]) -> String {
    let more = if names.len() > MAX_NAMES { " and more" } else { "" };
    format!("{}{more}", names[..names.len().min(MAX_NAMES)].join(", "))
}

fn head(item: &Item, width: usize) -> String {
    let (style, mark) = match item.status {
        Status::Error if !item.waits_for.is_empty() => (DOUBTFUL, '…'),
        Status::Open => (BAD, '?'),
        _ if item.fails => (BAD, '✗'),
        Status::Proved if item.level == Some(Level::L3) && item.warning.is_none() => (GOOD, '✓'),
        _ => (DOUBTFUL, '~'),
    };
    format!("{} {:width$}  ", paint(style, mark), terminal_safe(&item.name))
}

pub fn items(items: &[&Item]) -> String {
    let width = width(items.iter().map(|item| &item.name));
    let several_files = items.iter().any(|item| item.file != items[0].file);
    let mut text = String::new();
    for file in items.chunk_by(|a, b| a.file == b.file) {
        text.extend(several_files.then(|| paint(FAINT, &file[0].file) + "\n"));
        text.extend(
            file.iter()
                .map(|item| head(item, width) + &line(&verdict(item).join(" · ")) + &way_up(item) + &survivors(item)),
        );
    }
    text
}

pub fn verdict(item: &Item) -> Vec<String> {
    if !item.waits_for.is_empty() {
        return vec![format!("waits for {} to be defined", some_of(&item.waits_for))];
    }
    let mut parts = vec![item.level.map_or(item.status.to_string(), |level| format!("{} {level}", item.status))];
    parts.extend(item.bound.map(|bound| format!("up to the bound {bound}")));
    parts.extend(item.trust.as_ref().map(|trust| match trust {
        Trust::Slag { reason, .. } => format!("slag: {reason}"),
        Trust::Boundary { path } => format!("boundary {path}"),
    }));
    parts.extend(item.is_below_the_bar().then(|| "below the required level".into()));
    parts.extend(item.accepted.iter().map(|acceptance| format!("accepts {}", acceptance.what)));
    let calls = item.failures().into_iter().find_map(|goal| goal.counterexample.as_ref());
    parts.extend(calls.map(|counterexample| format!("by {}", counterexample.call)));
    parts.extend(item.warning.map(|warning| format!("{warning} contract")));
    parts.extend(score(item));
    parts.extend((!item.rests_on.is_empty()).then(|| format!("rests on {}", some_of(&item.rests_on))));
    parts
}

fn way_up(item: &Item) -> String {
    let advice = || {
        let accept = format!("accept({}, reason = \"…\")", item.status);
        let attribute = if crate::syntax::is_rust(&item.file) { format!("cfg_attr(forge, {accept})") } else { accept };
        format!("    prove it, or settle for that with #[{attribute}]")
    };
    if item.is_below_the_bar() { line(&advice()) } else { String::new() }
}

fn score(item: &Item) -> Option<String> {
    let battery = &item.battery;
    (battery.state == BatteryState::Done && battery.scored() > 0)
        .then(|| format!("{}/{} mutants killed", battery.killed, battery.scored()))
}

/// Those of a weak contract are drawn in the source instead.
fn survivors(item: &Item) -> String {
    let is_shown = item.battery.state == BatteryState::Done && item.status == Status::Proved && item.warning.is_none();
    item.battery.survivors.iter().take(if is_shown { MAX_SURVIVORS } else { 0 }).map(survivor).collect()
}

fn survivor(survivor: &Survivor) -> String {
    let short = |text: &str| {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        text.char_indices().nth(40).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
    };
    let Survivor { place, original, mutated, witness, suggestion } = survivor;
    let change = format!("`{}` → `{}`", short(original), short(mutated));
    let advice = suggestion.as_ref().map(|clause| format!("; `{clause}` kills it")).unwrap_or_default();
    line(&format!("    survivor at line {}: {change}: {witness}{advice}", place.line))
}

pub fn batteries(items: &[&Item]) -> String {
    let width = width(items.iter().map(|item| &item.name));
    let each = items.iter().filter_map(|item| {
        let gated = matches!(item.status, Status::Weak | Status::Vacuous).then_some(item.status);
        let fault = item.warning.or(gated).map(|status| format!("{status} contract"));
        let parts: Vec<String> = fault.into_iter().chain(score(item)).collect();
        (!parts.is_empty()).then(|| head(item, width) + &line(&parts.join(" · ")) + &survivors(item))
    });
    each.collect()
}

pub fn probe(probe: &Probe) -> String {
    match probe {
        Probe::WrongResult { call, actual, accepted } => {
            format!("{call} gives {actual}, but the contract would accept {accepted}")
        }
        Probe::Clause { text, kills } => {
            format!("add `{text}`: it is proved already, and kills {} of them", kills.len())
        }
    }
}

pub fn mutants(item: &Item) -> String {
    let battery = &item.battery;
    let counts = [
        (battery.killed, "killed"),
        (battery.survivors.len() as u32, "survived"),
        (battery.undecided, "undecided"),
        (battery.equivalent, "equivalent"),
        (battery.faulting, "faulting"),
    ];
    let counts = battery.vacuity.as_ref().map_or_else(
        || counts.map(|(count, fate)| format!("{count} {fate}")).join(" · "),
        |vacuity| format!("vacuous: {}", vacuity.reason),
    );
    let probes = battery.probes.iter().map(|each| line(&format!("    {}", probe(each))));
    head(item, 0) + &line(&counts) + &battery.survivors.iter().map(survivor).chain(probes).collect::<String>()
}

pub fn effects(item: &Item) -> String {
    let declared = &item.effects.declared;
    let row = if declared.is_empty() { "pure".into() } else { declared.join(", ") };
    let uses = item.effects.uses.iter().map(|used| {
        let from = used.from.as_ref().map(|callee| format!(" from {callee}")).unwrap_or_default();
        line(&format!("    {}{from} at line {}", used.effect, used.place.line))
    });
    let enforcement = item.effects.enforcement.iter().map(|each| {
        let calls =
            (!each.system_calls.is_empty()).then(|| line(&format!("      grants {}", each.system_calls.join(" "))));
        line(&format!("    {} is {}: {}", each.effect, each.strength, each.extent)) + &calls.unwrap_or_default()
    });
    line(&format!("{}  {row}", item.name)) + &String::from_iter(uses.chain(enforcement))
}

pub fn goals(goals: &[Goal]) -> String {
    let width = width(goals.iter().map(|goal| &goal.address));
    let each = goals.iter().map(|goal| {
        let style = match goal.status {
            GoalStatus::Proved => GOOD,
            GoalStatus::Unknown => DOUBTFUL,
            GoalStatus::Refuted | GoalStatus::Open => BAD,
        };
        paint(style, format!("{:8}", goal.status)) + &line(&format!("{:width$}  {}", goal.address, goal.text))
    });
    each.collect()
}

/// `ok: 2 proved · L3`.
pub fn summary(report: &Report) -> String {
    let mut parts = vec![report.summary()];
    let errors = report.diagnostics.iter().filter(|said| said.is_error()).count();
    if errors > 0 && report.items.iter().all(|item| item.status != Status::Error) {
        parts.push(format!("{errors} error{}", if errors == 1 { "" } else { "s" }));
    }
    parts.extend(report.level.map(|level| level.to_string()));
    parts.extend((report.scope == Scope::ToTheBoundary).then(|| "to the boundary".into()));
    let verdict = if report.ok { paint(GOOD.bold(), "ok") } else { paint(BAD.bold(), "failed") };
    format!("{verdict}: {}\n", parts.join(" · "))
}

/// Who closed the goals, why the fast engine passed some on, and where the time went. Empty without `--timings`.
pub fn timings(report: &Report) -> String {
    let Some(phases) = report.timings else { return String::new() };
    let goals = || report.items.iter().flat_map(|item| &item.goals);
    let tally = |words: &mut dyn Iterator<Item = &str>| {
        let mut counts = BTreeMap::<&str, usize>::new();
        words.for_each(|word| *counts.entry(word).or_default() += 1);
        let parts: Vec<String> = counts.iter().map(|(word, count)| format!("{word} {count}")).collect();
        if parts.is_empty() { "none".into() } else { parts.join(" · ") }
    };
    let mut text = format!(
        "\ntime       check {:.1} ms · ladder {:.1} ms · battery {:.1} ms\ndecided by {}\npassed on  {}\n\
         solver     {} queries\ncached     {} items\n",
        phases.check_ms,
        phases.ladder_ms,
        phases.battery_ms,
        tally(&mut goals().filter_map(|goal| goal.engine)),
        tally(&mut goals().filter_map(|goal| goal.fallback.as_deref())),
        report.stats.solver_queries,
        report.stats.cached_items,
    );
    let columns = |item: &Item| item.timings.map(|t| [t.goals_ms, t.runs_ms, t.fast_ms, t.solver_ms, t.battery_ms]);
    let mut items: Vec<_> = report.items.iter().filter_map(|item| Some((columns(item)?, &item.name))).collect();
    items.retain(|(times, _)| times.iter().any(|time| *time > 0.0));
    items.sort_by(|a, b| b.0.iter().sum::<f64>().total_cmp(&a.0.iter().sum()));
    text.extend((!items.is_empty()).then_some("\n    goals     runs     fast       z3  battery  (ms)\n"));
    for (times, name) in items.iter().take(SLOWEST_SHOWN) {
        text += &line(&format!("{}  {name}", times.map(|time| format!("{time:9.1}")).concat()));
    }
    let mut slow: Vec<_> = goals().filter_map(|goal| Some((goal.time_ms.filter(|time| *time > 0.0)?, goal))).collect();
    slow.sort_by(|a, b| b.0.total_cmp(&a.0));
    text.extend((!slow.is_empty()).then_some("\n       ms   effort  engine  goal\n"));
    for (time, goal) in slow.iter().take(SLOWEST_SHOWN) {
        let why = goal.fallback.as_ref().map(|reason| format!("  ({reason})")).unwrap_or_default();
        text +=
            &line(&format!("{time:9.1}{:9}  {:8}{}{why}", goal.effort, goal.engine.unwrap_or("none"), goal.address));
    }
    text
}
