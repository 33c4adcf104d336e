//! What repair found, as plain data: it serialises to the JSON of `forge repair --json`.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::report::{Diagnostic, SCHEMA, Status, named};
use super::workspace::{Patched, Workspace};
use crate::repair::Kind;
use crate::repair::layout::{Splice, spliced};

named! {
    /// What an edit changes. Offers are ranked in this order.
    RepairKind {
        Proof = "proof",
        Body = "body",
        Stronger = "stronger",
        Effects = "effects",
        Weaker = "weaker",
    }
}

impl RepairKind {
    pub fn label(self) -> &'static str {
        match self {
            RepairKind::Proof => "proof only",
            RepairKind::Body => "body",
            RepairKind::Stronger => "stronger contract",
            RepairKind::Effects => "effect row",
            RepairKind::Weaker => "weaker contract, a change of meaning",
        }
    }

    pub(super) fn inner(self) -> Kind {
        match self {
            RepairKind::Proof => Kind::Proof,
            RepairKind::Body => Kind::Body,
            RepairKind::Stronger => Kind::Stronger,
            RepairKind::Effects => Kind::Effects,
            RepairKind::Weaker => Kind::Weaker,
        }
    }
}

/// What to look for.
#[derive(Clone, Debug, PartialEq)]
pub struct RepairRequest {
    /// Just this item, rather than all that need it.
    pub item: Option<String>,
    pub kinds: Vec<RepairKind>,
    /// For each item.
    pub time: Duration,
}

impl Default for RepairRequest {
    fn default() -> Self {
        RepairRequest { item: None, kinds: RepairKind::ALL.to_vec(), time: Duration::from_secs(20) }
    }
}

/// Which offers to carry out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Each item's first, unless that weakens its contract.
    Best,
    /// Each item's first, whatever it is.
    First,
    Numbers(Vec<usize>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Repairs {
    pub schema: u32,
    /// Whether everything holds in the files as they are now.
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// The items that were looked at.
    pub items: Vec<Repair>,
    /// The files that were changed.
    pub written: Vec<String>,
    #[serde(skip)]
    pub exit_status: u8,
}

#[derive(Clone, Debug, Serialize)]
pub struct Repair {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// Before any edit.
    pub status: Status,
    pub offers: Vec<Offer>,
    /// What came to nothing.
    pub tried: Vec<String>,
    pub timed_out: bool,
    /// The file's text, which the offers are edits of.
    #[serde(skip)]
    pub(super) base: Arc<str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Offer {
    /// Counts all the items' offers from 1.
    pub number: usize,
    pub kind: RepairKind,
    pub summary: String,
    /// In the unified format.
    pub diff: String,
    /// The callers that are in order now and would not be.
    pub breaks: Vec<String>,
    /// The solver budget that it needs, if that is all that it needs.
    pub budget: Option<f64>,
    pub applied: bool,
    /// The bytes of the file that `replacement` takes the place of.
    #[serde(skip)]
    pub range: Range<usize>,
    #[serde(skip)]
    pub replacement: String,
}

impl Repair {
    /// The file's text after offers for different items of it.
    pub(super) fn text_after<'a>(&self, offers: impl IntoIterator<Item = &'a Offer>) -> String {
        let splice = |offer: &Offer| Splice { range: offer.range.clone(), text: offer.replacement.clone() };
        spliced(&self.base, &offers.into_iter().map(splice).collect::<Vec<_>>())
    }
}

impl Repairs {
    pub(super) fn failed(error: Diagnostic) -> Repairs {
        let report = super::report::Report::failed(error);
        Repairs {
            schema: SCHEMA,
            ok: false,
            exit_status: report.exit_status(),
            diagnostics: report.diagnostics,
            items: Vec::new(),
            written: Vec::new(),
        }
    }

    pub fn offers(&self) -> impl Iterator<Item = (&Repair, &Offer)> {
        self.items.iter().flat_map(|item| item.offers.iter().map(move |offer| (item, offer)))
    }

    /// Makes the chosen edits, and marks them. The error says why the choice cannot be had.
    pub(super) fn carry_out(&mut self, choice: &Choice, workspace: &mut Workspace) -> Result<Patched, String> {
        let mut chosen = self.chosen(choice)?;
        chosen.retain(|(_, offer)| offer.budget.is_none());
        workspace.refresh();
        let patched = workspace.patch(self, &chosen);
        for item in
            self.items.iter_mut().filter(|item| item.offers.iter().any(|offer| patched.numbers.contains(&offer.number)))
        {
            item.offers.iter_mut().for_each(|offer| offer.applied = patched.numbers.contains(&offer.number));
        }
        self.written.clone_from(&patched.written);
        Ok(patched)
    }

    /// At most one for each item. The error says why the numbers cannot be had.
    pub(super) fn chosen(&self, choice: &Choice) -> Result<Vec<(&Repair, &Offer)>, String> {
        let Choice::Numbers(numbers) = choice else {
            let firsts = self.items.iter().filter_map(|item| Some((item, item.offers.first()?)));
            return Ok(firsts
                .filter(|(_, offer)| *choice == Choice::First || offer.kind != RepairKind::Weaker)
                .collect());
        };
        let mut chosen: Vec<(&Repair, &Offer)> = Vec::new();
        for number in numbers {
            let (item, offer) = self.offers().find(|(_, offer)| offer.number == *number).ok_or_else(|| {
                match self.offers().count() {
                    0 => format!("there is no repair {number}: none was found"),
                    1 => format!("there is no repair {number}: there is only repair 1"),
                    count => format!("there is no repair {number}: they go from 1 to {count}"),
                }
            })?;
            if let Some((_, other)) = chosen.iter().find(|(earlier, _)| std::ptr::eq(*earlier, item)) {
                return Err(format!("repairs {} and {number} both change `{}`; choose one", other.number, item.name));
            }
            chosen.push((item, offer));
        }
        Ok(chosen)
    }
}
