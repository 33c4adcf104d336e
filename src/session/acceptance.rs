//! `#[accept(WHAT, reason = "…")]`: the user's word, on one item, that a shortfall does not fail the run.
//! It changes no proof and no level, and excuses no other item.

use rustc_hash::FxHashMap;

use super::report::{Acceptance, Battery, Diagnostic, Level, Status, Survivor};
use super::{Settings, places};
use crate::check::Checked;
use crate::diagnostic::{Sources, Span};
use crate::syntax::{ast, words};
use crate::trust::meets_floor;

const CODE: &str = "contract";
const STATUSES: [Status; 4] = [Status::Bounded, Status::Runtime, Status::Weak, Status::Vacuous];
/// Starts the `what` of a named survivor.
const SURVIVOR: &str = "survivor ";

/// By the span of the item's name.
pub type Acceptances = FxHashMap<Span, Vec<Acceptance>>;

/// With the errors of those that are malformed or misplaced.
pub fn read(sources: &Sources, checked: &Checked) -> (Acceptances, Vec<Diagnostic>) {
    let (mut found, mut errors) = (Acceptances::default(), Vec::new());
    let modules = checked.modules.iter().filter(|module| !module.is_library);
    for item in modules.flat_map(|module| module.syntax.items_and_members()) {
        for attribute in item.attributes.iter().filter(|attribute| attribute.name.name == "accept") {
            let name = item.name().map(|name| name.span);
            let declared = checked.items.iter().find(|it| Some(it.name_span) == name && it.kind.is_function());
            let refusal = match (declared, parse(attribute)) {
                (Some(declared), Ok(acceptance)) => {
                    found.entry(declared.name_span).or_default().push(acceptance);
                    continue;
                }
                (Some(_), Err(message)) => message,
                (None, _) => "only an item that has a verdict of its own can accept a shortfall".into(),
            };
            let help = "on a function, write `#[accept(WHAT, reason = \"…\")]`, where WHAT is `bounded`, `runtime`, \
                `weak`, `vacuous` or `survivor = \"ORIGINAL -> MUTATED\"`";
            let error = Diagnostic { item: declared.map(|it| it.name.to_string()), ..Diagnostic::error(CODE, refusal) };
            errors.push(places::at(sources, attribute.span, error.with_help(help)));
        }
    }
    (found, errors)
}

fn parse(attribute: &ast::Attribute) -> Result<Acceptance, String> {
    let parts = attribute
        .args
        .iter()
        .map(|arg| (arg.key.map(|key| key.name.as_str()), arg.value.as_ref().map(|value| value.text.trim())));
    let (reasons, subjects): (Vec<_>, Vec<_>) = parts.partition(|(key, _)| *key == Some("reason"));
    let what = match subjects[..] {
        [(Some(word), None)] if STATUSES.iter().any(|status| status.as_str() == word) => word.into(),
        [(None | Some("survivor"), Some(change))] if !change.is_empty() => format!("{SURVIVOR}{change}"),
        [(Some(word), _)] => return Err(format!("`{word}` cannot be accepted in this way")),
        _ => return Err("an acceptance names one thing to accept".into()),
    };
    match reasons[..] {
        [(_, Some(reason))] if !reason.is_empty() => Ok(Acceptance { what, reason: reason.into() }),
        _ => Err("an acceptance needs its reason, once".into()),
    }
}

fn has(accepted: &[Acceptance], status: Status) -> bool {
    accepted.iter().any(|acceptance| acceptance.what == status.as_str())
}

/// The lowest level at which the item passes.
pub fn bar(accepted: &[Acceptance], settings: &Settings) -> Level {
    let own = [(Status::Runtime, Level::L1), (Status::Bounded, Level::L2)].into_iter();
    own.filter(|(status, _)| has(accepted, *status))
        .map(|(_, level)| level)
        .fold(settings.require.unwrap_or(Level::L3), Ord::min)
}

/// What is left of the battery's complaint, `Weak` or `Vacuous`. A named survivor is left out of the score.
pub fn complaint(accepted: &[Acceptance], battery: &mut Battery, fault: Option<Status>) -> Option<Status> {
    let named = battery.survivors.iter().filter(|survivor| is_accepted(accepted, survivor)).count() as u32;
    let others = battery.scored() - battery.killed - named;
    let is_strong_otherwise = named > 0 && (others == 0 || meets_floor(battery.killed, others));
    if fault.is_some_and(|fault| has(accepted, fault) || fault == Status::Weak && is_strong_otherwise) {
        (battery.weakness, battery.vacuity) = (None, None);
        return None;
    }
    fault
}

pub fn is_accepted(accepted: &[Acceptance], survivor: &Survivor) -> bool {
    accepted.iter().any(|acceptance| names(acceptance, survivor))
}

/// The attribute that accepts a survivor.
pub fn accepting(file: &str, survivor: &Survivor, reason: &str) -> String {
    let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace(['\r', '\n'], " ");
    let change = quoted(&format!("{} -> {}", survivor.original, survivor.mutated));
    let accept = format!("accept(survivor = \"{change}\", reason = \"{}\")", quoted(reason));
    if crate::syntax::is_rust(file) { format!("#[cfg_attr(forge, {accept})]") } else { format!("#[{accept}]") }
}

/// By `ORIGINAL -> MUTATED`, as a report shows it, or by `MUTATED` alone; whatever the layout.
fn names(acceptance: &Acceptance, survivor: &Survivor) -> bool {
    let Some(change) = acceptance.what.strip_prefix(SURVIVOR) else { return false };
    let plain = |text: &str| words(&text.replace('→', "->").replace('`', "")).concat();
    [format!("{} -> {}", survivor.original, survivor.mutated), survivor.mutated.clone()]
        .iter()
        .any(|it| plain(it) == plain(change))
}
