//! Repairs as text: for each item its offers, numbered and labelled, each with its diff; or else what was tried.

use anstyle::Style;

use super::{BAD, DOUBTFUL, FAINT, GOOD, paint};
use crate::report::Status;
use crate::report::repairs::{Offer, Repair, RepairKind, Repairs};

pub fn repairs(repairs: &Repairs) -> String {
    if repairs.items.is_empty() {
        return if repairs.ok { "nothing needs repair\n".into() } else { "nothing was found to repair\n".into() };
    }
    repairs.items.iter().map(item).collect::<Vec<_>>().join("\n")
}

fn item(item: &Repair) -> String {
    let place = paint(FAINT, format!("{}:{}", item.file, item.line));
    let mut text = format!("{} is {}  {place}\n", paint(Style::new().bold(), &item.name), item.status);
    text.extend(item.offers.iter().map(offer));
    if item.offers.is_empty() {
        let outcome = match item.tried.is_empty() {
            _ if item.timed_out => "no repair was found in the time allowed",
            true if item.status == Status::Proved => "it needs no repair",
            _ => "no repair was found",
        };
        text += &format!("  {outcome}{}\n", if item.tried.is_empty() { "" } else { "; tried:" });
        text.extend(item.tried.iter().map(|attempt| format!("  - {}\n", paint(Style::new(), attempt))));
    }
    text
}

fn offer(offer: &Offer) -> String {
    let style = if offer.kind == RepairKind::Weaker { DOUBTFUL } else { GOOD };
    let label = paint(style, format!("[{}] {}:", offer.number, offer.kind.label()));
    let mut text = format!("{label} {}\n", paint(Style::new(), &offer.summary));
    if !offer.breaks.is_empty() {
        text += &format!("{}\n", paint(DOUBTFUL, format!("it would break: {}", offer.breaks.join(", "))));
    }
    for (position, line) in offer.diff.lines().enumerate() {
        let style = match line.chars().next() {
            _ if position < 2 => FAINT,
            Some('+') => GOOD,
            Some('-') => BAD,
            Some(' ') => Style::new(),
            _ => FAINT,
        };
        text += &format!("{}\n", paint(style, line.replace('\u{feff}', "")));
    }
    text
}

/// What to do next, given how the front end spells "apply the best of each" and "apply this number".
pub fn next_move(repairs: &Repairs, best: &str, numbered: &str) -> String {
    let edits = || repairs.offers().map(|(_, offer)| offer);
    let advice = match edits().count() {
        0 => return String::new(),
        _ if edits().all(|offer| offer.kind == RepairKind::Weaker) => {
            format!("verified; a weaker contract is applied only by its number, with `{numbered} N`")
        }
        1 => format!("verified; `{best}` applies it"),
        _ => format!(
            "each is verified; `{numbered} N` applies one, and `{best}` each item's first unless it is a weaker contract"
        ),
    };
    format!("\n{}\n", paint(FAINT, advice))
}
