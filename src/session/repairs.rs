//! What repair is asked for, and which of its offers are carried out.

use std::time::Duration;

use super::workspace::{Patched, Workspace};

use crate::repair::layout::{Splice, spliced};
pub use crate::report::repairs::{Offer, Repair, RepairKind, Repairs};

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

impl Repair {
    /// The file's text after offers for different items of it.
    pub(super) fn text_after<'a>(&self, offers: impl IntoIterator<Item = &'a Offer>) -> String {
        let splice = |offer: &Offer| Splice { range: offer.range.clone(), text: offer.replacement.clone() };
        spliced(&self.base, &offers.into_iter().map(splice).collect::<Vec<_>>())
    }
}

impl Repairs {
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
