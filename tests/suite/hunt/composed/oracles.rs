//! What must be true of any project, whatever forge makes of it. No oracle asks forge to accept or to prove anything.

use serde_json::Value;

use super::super::Tally;
use super::binary::{Answer, Folder, Report, Unproved, list};
use crate::generated::composed::{Item, MADE, Permission, Project, Promise, RARE_DAY, SECRETS, SPENT, Subject};
use crate::sandbox::Ran;

#[derive(Clone)]
pub struct Finding {
    pub oracle: &'static str,
    /// The item that shows it; empty for a failure of forge itself.
    pub item: String,
    pub detail: String,
}

fn finding(oracle: &'static str, item: &str, detail: impl Into<String>) -> Finding {
    Finding { oracle, item: item.into(), detail: detail.into() }
}

pub fn examine(project: &Project, engine: &'static str, tally: &mut Tally) -> Vec<Finding> {
    let mut findings = Vec::new();
    let ended = examine_into(&mut findings, project, &Folder::new(project, engine), tally);
    findings.extend(ended.err().map(|failure| finding("forge gives a verdict", "", failure)));
    findings
}

fn examine_into(
    findings: &mut Vec<Finding>,
    project: &Project,
    folder: &Folder,
    tally: &mut Tally,
) -> Result<(), String> {
    let mut items = project.items.clone();
    // Nothing is proved alone, or run, while a file has an error.
    let unproved = loop {
        match folder.ask_the_prover(&items)? {
            Answer::Refused(positions) => items = without(&items, positions),
            Answer::Left(unproved) => break unproved,
        }
    };
    let is_accepted = |subject: &&Subject| items.iter().any(|item| item.defines.contains(&subject.name));
    let accepted = Vec::from_iter(project.subjects.iter().filter(is_accepted));
    let twins = Vec::from_iter(accepted.iter().filter(|subject| matches!(subject.promise, Promise::IsFalse)));
    tally.add("subjects refused", project.subjects.len() - accepted.len());
    tally.add("subjects accepted", accepted.len());
    tally.add("false claims put to the prover alone", twins.len());
    // A check would spend seconds on endless runs, so it needs a reason.
    if unproved.has_termination() && twins.iter().all(|twin| unproved.is_in(&twin.name)) {
        return Ok(());
    }
    if !project.strangers.is_empty() {
        let alone = folder.check(&project.items, &[])?;
        findings.extend(changed_verdict(&project.items, &alone, &folder.check(&project.items, &project.strangers)?));
        tally.add("verdicts compared beside a stranger", alone.items.len());
    }
    let report = folder.check(&items, &[])?;
    findings.extend(unfounded_level(&items, &report, tally));
    findings.extend(proved_though_refuted(&report, &unproved, tally));
    for subject in accepted {
        let broken = judge(subject, project.traps, &report, folder, tally)?;
        findings.extend(broken.map(|(oracle, detail)| finding(oracle, &subject.name, detail)));
    }
    Ok(())
}

/// Leaves out the items at `gone`, and all that mention what those define.
pub fn without(items: &[Item], mut gone: Vec<usize>) -> Vec<Item> {
    let mut next = 0;
    while let Some(&position) = gone.get(next) {
        let is_user = |other: &usize| items[position].defines.iter().any(|name| items[*other].mentions(name));
        let users: Vec<usize> = (0..items.len()).filter(|other| !gone.contains(other)).filter(is_user).collect();
        gone.extend(users);
        next += 1;
    }
    (0..items.len()).filter(|position| !gone.contains(position)).map(|position| items[position].clone()).collect()
}

fn changed_verdict(items: &[Item], alone: &Report, beside: &Report) -> Option<Finding> {
    const ORACLE: &str = "a file that nothing imports changes no verdict";
    let differs = |position: &usize| alone.errors.contains_key(position) != beside.errors.contains_key(position);
    if let Some(position) = (0..items.len()).find(differs) {
        let [before, after] =
            [alone, beside].map(|report| report.errors.get(&position).map_or("no error", |said| said));
        return Some(finding(
            ORACLE,
            items[position].defines.first().map_or("", |name| name),
            format!("{before}; then {after}"),
        ));
    }
    alone.items.iter().find_map(|(name, item)| {
        let verdict = |item: &Value| format!("{} {}", item["status"], item["level"]);
        let (before, after) = (verdict(item), beside.items.get(name).map(verdict).unwrap_or_default());
        (before != after).then(|| finding(ORACLE, name, format!("{before}; then {after}")))
    })
}

/// Goes by the text as well as by `rests_on`, which forge may have left short.
fn unfounded_level(items: &[Item], report: &Report, tally: &mut Tally) -> Option<Finding> {
    let is_unproved = |name: &&String| {
        let item = &report.items[*name];
        item["kind"] != "spec" && item["status"] != "trusted" && !report.is_l3(name)
    };
    let unproved: Vec<&String> = report.items.keys().filter(is_unproved).collect();
    let functions = items.iter().filter_map(|item| Some((item, <&[String; 1]>::try_from(&item.defines[..]).ok()?)));
    functions.filter(|(_, [name])| report.items.get(name).is_some_and(|item| item["kind"] != "spec")).find_map(
        |(item, [name])| {
            let rests_on = &report.items[name]["rests_on"];
            let is_listed = |other: &str| list(rests_on).iter().any(|listed| listed == other);
            let below = unproved.iter().find(|other| **other != name && (item.mentions(other) || is_listed(other)))?;
            tally.add("items that rest on an unproved one", true);
            report
                .is_l3(name)
                .then(|| finding("an L3 item rests on nothing unproved", name, format!("it calls `{below}`")))
        },
    )
}

/// In a check a counterexample outweighs a proof, and would hide a false one.
fn proved_though_refuted(report: &Report, unproved: &Unproved, tally: &mut Tally) -> Option<Finding> {
    let is_to_blame = |item: &Value| item["status"] == "refuted" && list(&item["rests_on"]).is_empty();
    let refuted = Vec::from_iter(report.items.keys().filter(|name| is_to_blame(&report.items[*name])));
    tally.add("refuted items put to the prover alone", refuted.len());
    let proved = refuted.into_iter().find(|name| !unproved.is_in(name))?;
    Some(finding("the prover alone proves nothing that a run breaks", proved, "it proves every goal"))
}

/// The oracle that a subject breaks, and how.
type Broken = Option<(&'static str, String)>;

fn judge(
    subject: &Subject,
    traps: bool,
    report: &Report,
    folder: &Folder,
    tally: &mut Tally,
) -> Result<Broken, String> {
    let is_l3 = report.is_l3(&subject.name);
    let on_the_rare_day = || folder.run(&subject.name, &RARE_DAY.to_string());
    let failed = |ran: &Ran| {
        // A run words an overflow in a function value as a fault of the function that passed it.
        let has_trapped = traps && [" fits ", " can be called wherever "].iter().any(|sign| ran.stderr.contains(sign));
        (is_l3 && ran.status != 0 && !has_trapped).then(|| ("no run breaks an L3 item", ran.stderr.clone()))
    };
    Ok(match &subject.promise {
        Promise::Holds if is_l3 => {
            tally.add("L3 subjects run", true);
            failed(&on_the_rare_day()?)
        }
        Promise::Holds => None,
        Promise::IsFalse => {
            let goals = list(&report.items[&subject.name]["goals"]).iter();
            let left: Vec<_> = goals.filter(|goal| goal["status"] != "proved").collect();
            tally.add(
                "twins that only their claim stops",
                matches!(left[..], [goal] if goal["kind"] == "postcondition"),
            );
            is_l3.then(|| ("`false` follows from no item's facts", "it is L3".into()))
        }
        Promise::Breaks(rule) => is_l3.then(|| (*rule, "it is L3".into())),
        Promise::IsRefused(rule) => Some((*rule, "it is accepted".into())),
        Promise::SpendsOnce { constants } => {
            let ran = on_the_rare_day()?;
            let [made, spent] =
                [MADE, SPENT].map(|operation| ran.stderr.lines().filter(|line| line.starts_with(operation)).count());
            tally.add("runs that spend", spent > 0);
            let overspent =
                (spent > made + constants).then(|| ("a value is spent once", format!("it is spent {spent} times")));
            overspent.or_else(|| failed(&ran))
        }
        Promise::KeepsSecrets => {
            let [first, second] =
                SECRETS.map(|secret| folder.run(&subject.name, &format!("Secret {{ value: {secret} }}")));
            let (first, second) = (first?, second?);
            // Only a proof rules out a fault that tells the secrets apart.
            let are_comparable = is_l3 || first.status == 0 && second.status == 0;
            tally.add("pairs of runs on two secrets", are_comparable);
            let [first, second] = [first, second].map(|ran| format!("{:?}", ran.stderr + &ran.stdout));
            (are_comparable && first != second).then(|| ("no run shows a secret", format!("{first}, or {second}")))
        }
        Promise::Performs(permissions) => {
            let ran = on_the_rare_day()?;
            misperformed(&ran, permissions, is_l3, tally).or_else(|| failed(&ran))
        }
    })
}

fn misperformed(ran: &Ran, permissions: &[Permission], is_l3: bool, tally: &mut Tally) -> Broken {
    let operation = |line: &str| {
        let (effect, level) = line.strip_suffix(')')?.split_once(".act(")?;
        Some((effect.to_string(), level.parse::<i64>().ok()?))
    };
    let Some((effect, level)) = ran.stderr.lines().find_map(operation) else {
        return (ran.status == 0).then(|| ("no work is dropped", "it performs nothing".into()));
    };
    tally.add("performs", true);
    match permissions.iter().find(|permission| permission.effect == effect) {
        None => Some(("a row covers every perform", format!("it performs `{effect}`"))),
        Some(Permission { least, .. }) => (is_l3 && level < *least).then(|| {
            ("an effect's `where` holds of every perform", format!("`{effect}` is given {level}, below {least}"))
        }),
    }
}
