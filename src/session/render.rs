//! Which of the report's renderings each reply gets; and the trust manifest and contracts under review, as text.

pub use crate::report::render::*;
use crate::session::certificate::{Manifest, Reliance};
use crate::session::report::Trust;
use crate::session::review::{Contract, Judgement};
use crate::session::{Built, Reply, terminal_safe};

pub fn reply(reply: &Reply) -> String {
    match reply {
        Reply::Notice(text) | Reply::Text(text) | Reply::Value { literal: text, .. } => line(text),
        Reply::Failed { diagnostics: said, documents } => diagnostics(said, documents),
        Reply::Source(excerpts) => source(excerpts),
        Reply::Verdicts(verdicts) if verdicts.affected.len() == 1 => update(verdicts),
        Reply::Verdicts(verdicts) => update(verdicts) + &summary(&verdicts.report),
        Reply::Goals(listed) => goals(listed),
        Reply::Goal { item, index, documents } => goal(item, &item.goals[*index], documents),
        Reply::Insight(answer) => insight(answer),
        Reply::Mutants(items) => mutants(items),
        Reply::Repairs(found) => repairs(found) + &next_move(found, ":apply", ":apply"),
        Reply::Built { built: made, .. } => built(made),
        Reply::Effects(items) => effects(items),
    }
}

/// Without styles.
pub fn manifest(manifest: &Manifest) -> String {
    let level = manifest.level.map_or("none", |level| level.as_str());
    let mut text = format!("level  {level}\nscope  {}\n", manifest.scope);
    if manifest.traps_overflow {
        text += "\noverflow is not proved absent: it stops the program\n";
    }
    for trusted in &manifest.trusted {
        text += &match &trusted.on {
            Trust::Boundary { path } => entry("boundary", trusted, &format!("performs {path}")),
            Trust::Slag { reason, owner, review } => {
                entry("slag", trusted, &format!("reason: {reason}\n  owner: {owner}\n  review: {review}"))
            }
        };
    }
    text.extend(manifest.assumptions.iter().map(|assumed| entry("unproved", assumed, &assumed.on.text)));
    let accepted = manifest.accepted.iter();
    text.extend(accepted.map(|it| entry("accepted", it, &format!("{}\n  reason: {}", it.on.what, it.on.reason))));
    let listed = manifest.trusted.len() + manifest.assumptions.len() + manifest.accepted.len();
    if listed == 0 && !manifest.traps_overflow {
        text += "\nno slag, boundary or assumption\n";
    }
    terminal_safe(&text).into()
}

fn entry<T>(kind: &str, reliance: &Reliance<T>, detail: &str) -> String {
    let users = if reliance.relied_on_by.is_empty() { "nothing".into() } else { reliance.relied_on_by.join(", ") };
    format!("\n{kind} {} in {}\n  {detail}\n  relied on by {users}\n", reliance.name, reliance.file)
}

/// What a build wrote, and what holds of it. Without styles.
pub fn built(Built { out, certificate_file, certificate }: &Built) -> String {
    let Manifest { level, scope, .. } = certificate.manifest;
    let level = level.map(|level| format!("{level}, ")).unwrap_or_default();
    let mut text = format!("built {}  {level}{scope}\n  certificate  {}\n", out.display(), certificate_file.display());
    match certificate.artifact.as_ref().and_then(|artifact| artifact.sandbox.as_deref()) {
        None => text += "  a library has no sandbox\n",
        Some([]) => text += "  pure  enforced: it can print and exit\n",
        Some(effects) => {
            text.extend(effects.iter().map(|each| format!("  {}  {}: {}\n", each.effect, each.strength, each.extent)))
        }
    }
    let unproved = certificate.manifest.assumptions.iter().filter(|assumed| assumed.on.is_about_a_level());
    text.extend(
        unproved
            .map(|it| format!("  not proved: `{}` {}; it is built with all of its checks on\n", it.name, it.on.text)),
    );
    let sampled = certificate.artifact.iter().flat_map(|artifact| &artifact.partly_checked);
    text.extend(sampled.map(|clause| {
        format!("  warning: not proved, and checked only for some values of its quantifier: {clause}\n")
    }));
    terminal_safe(&text).into()
}

pub fn contract(contract: &Contract) -> String {
    let state = match &contract.review {
        None => paint(DOUBTFUL, "not reviewed"),
        Some(review) => {
            let style = if review.verdict == Judgement::Accepted { GOOD } else { BAD };
            paint(style, format!("{}: {}", review.verdict, review.note).trim_end_matches([':', ' ']))
        }
    };
    let place = paint(FAINT, format!("{}:{}", contract.file, contract.line));
    let definitions = contract.definitions.iter().flat_map(|definition| definition.lines());
    let definitions: String = definitions.map(|line| format!("    {}\n", terminal_safe(line))).collect();
    let lead = if definitions.is_empty() { "" } else { "  where\n" };
    format!("{place}  {state}\n{}\n{lead}{definitions}\n", terminal_safe(&contract.text))
}
