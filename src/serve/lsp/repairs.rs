//! Repairs as code actions.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lsp_server::ErrorCode;
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, CodeActionTriggerKind, TextEdit, WorkspaceEdit};

use super::buffers::{Buffer, Encoding, Lines};
use super::{Outcome, Server};
use crate::session::repairs::{Offer, RepairKind, RepairRequest, Repairs};
use crate::session::{Cancel, Documents};

/// Someone is waiting for a menu.
const SEARCH_TIME: Duration = Duration::from_secs(5);

/// The last search, with its documents and its item: an editor asks again at every move of the cursor.
pub type Remembered = Arc<Mutex<Option<(Documents, String, Repairs)>>>;

impl Server {
    /// The search, to be run apart. A newer one cancels it.
    pub(super) fn repairs(
        &self,
        asked: &CodeActionParams,
    ) -> Outcome<impl FnOnce(&Cancel) -> Outcome<Vec<CodeAction>> + use<>> {
        let (buffer, context) = (self.buffer(&asked.text_document)?.clone(), &asked.context);
        let snapshot = self.snapshot(&buffer)?;
        let wants_fixes = context.only.as_ref().is_none_or(|kinds| kinds.contains(&CodeActionKind::QUICKFIX));
        let is_idle_look =
            context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC) && context.diagnostics.is_empty();
        let [start, end] =
            [asked.range.start, asked.range.end].map(|edge| Lines::of(&buffer.text, self.encoding).offset(edge));
        let item = snapshot.function_within(&buffer.name, start..end).filter(|_| wants_fixes && !is_idle_look);
        if item.is_some() {
            self.searching.values().for_each(Cancel::cancel);
        }
        let (remembered, encoding) = (self.remembered.clone(), self.encoding);
        Ok(move |cancel: &Cancel| {
            let Some(item) = item else { return Ok(Vec::new()) };
            let mut last = remembered.lock().unwrap_or_else(PoisonError::into_inner);
            if last.as_ref().is_none_or(|(documents, name, _)| documents != snapshot.documents() || *name != item) {
                let request = RepairRequest { item: Some(item.clone()), time: SEARCH_TIME, ..RepairRequest::default() };
                *last = snapshot.repair(&request, cancel).map(|found| (snapshot.documents().clone(), item, found));
            }
            match &*last {
                Some((.., found)) if !cancel.is_cancelled() => Ok(actions(found, &buffer, encoding)),
                _ => Err((ErrorCode::RequestCanceled, "the search was cancelled".into())),
            }
        })
    }
}

/// An offer that only raises the solver's budget is no edit.
fn actions(found: &Repairs, buffer: &Buffer, encoding: Encoding) -> Vec<CodeAction> {
    let lines = Lines::of(&buffer.text, encoding);
    let offers = found.offers().filter(|(item, offer)| item.file == buffer.name && offer.budget.is_none());
    let action = |(rank, (_, offer)): (usize, (_, &Offer))| {
        let breaks =
            if offer.breaks.is_empty() { String::new() } else { format!("; breaks {}", offer.breaks.join(", ")) };
        let edit = TextEdit::new(lines.range(offer.range.clone()), offer.replacement.clone());
        CodeAction {
            title: format!("{} ({}{breaks})", offer.summary, offer.kind.label()),
            kind: Some(CodeActionKind::QUICKFIX),
            // An editor may apply a preferred fix without showing it.
            is_preferred: Some(rank == 0 && offer.kind != RepairKind::Weaker),
            edit: Some(WorkspaceEdit::new([(buffer.uri.clone(), vec![edit])].into())),
            ..CodeAction::default()
        }
    };
    offers.enumerate().map(action).collect()
}
