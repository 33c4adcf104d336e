//! The smallest true effect row: just what the body uses.

use super::layout::{Section, Splice};
use super::version::Version;
use super::{Findings, Offer, RepairKind, proof};
use crate::check::Checked;
use crate::diagnostic::Code;
use crate::ir::{Effect, Function};

/// The checker has complained of the row.
pub fn is_wanted(checked: &Checked, function: &Function) -> bool {
    let file = function.span(Function::NAME_SITE).file;
    let is_own = |item: &Option<String>| item.as_deref() == Some(function.name.item.as_str());
    checked.diagnostics.iter().any(|said| said.code == Code::Effect && said.span.file == file && is_own(&said.item))
}

pub fn offer(version: &Version, findings: &mut Findings) {
    if is_wanted(&version.checked, version.function()) {
        match smallest_row(version) {
            Some(offer) => findings.offers.push(offer),
            None => findings.tried.push("the row of effects that it uses, with which it does not verify".into()),
        }
    }
}

fn smallest_row(version: &Version) -> Option<Offer> {
    let (function, layout) = (version.function(), version.layout());
    let used: Vec<Effect> = function.used_effects.iter().map(|used| used.effect).collect();
    let (unused, kept): (Vec<Effect>, Vec<Effect>) = function.effects.iter().partition(|effect| !used.contains(effect));
    let added: Vec<Effect> = used.into_iter().filter(|effect| !kept.contains(effect)).collect();
    let list = |effects: &[Effect]| effects.iter().map(Effect::to_string).collect::<Vec<_>>().join(", ");
    let entries = version.syntax().contract.effects.iter().flat_map(|row| &row.effects);
    let denials = entries.filter(|entry| entry.denied).map(|entry| version.sources.snippet(entry.span).to_owned());
    let row = kept.iter().chain(&added).map(Effect::to_string).chain(denials).collect::<Vec<_>>().join(", ");
    let splice = match &version.syntax().contract.effects {
        Some(written) if layout.is_atom() => Splice::over(written.span, format!("effects: [{row}]")),
        None if layout.is_atom() => layout.add_to_contract(Section::Measure, &format!("effects: [{row}]")),
        None => {
            layout.add_to_contract(Section::Measure, &format!("fx  {}", if row.is_empty() { "pure" } else { &row }))
        }
        Some(written) => {
            let text = version.sources.snippet(written.span);
            let keyword = match written.effects.first() {
                Some(first) => (first.span.start - written.span.start) as usize,
                None => text.rfind("pure").unwrap_or(text.len()),
            };
            Splice::over(written.span, format!("{}{}", &text[..keyword], if row.is_empty() { "pure" } else { &row }))
        }
    };
    let (edited, more) = proof::completed(version.edited(&[splice])?)?;
    let changes =
        [("declares", added), ("drops the unused", unused)].into_iter().filter(|(_, effects)| !effects.is_empty());
    let summary =
        changes.map(|(verb, effects)| format!("{verb} `{}`", list(&effects))).collect::<Vec<_>>().join(" and ");
    let has_errors =
        |version: &Version, name| version.checked.items.iter().any(|item| item.name == name && item.has_errors);
    let newly_broken = edited.checked.items.iter().filter(|item| item.has_errors && !has_errors(version, item.name));
    Some(Offer {
        breaks: newly_broken.map(|item| item.name.to_string()).collect(),
        ..edited.offer(RepairKind::Effects, summary + &more)
    })
}
