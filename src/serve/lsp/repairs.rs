//! Repairs as code actions. The search runs on a thread of its own, and an edit or a newer search cancels it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crossbeam_channel::Sender;
use lsp_server::{ErrorCode, RequestId, Response};
use serde_json::{Value, json};

use super::buffers::{Buffer, Encoding, Lines};
use super::{Failure, Server, transport};
use crate::session::repairs::{Offer, RepairKind, RepairRequest, Repairs};
use crate::session::{Cancel, Documents};

/// Someone is waiting for a menu.
const SEARCH_TIME: Duration = Duration::from_secs(5);
const AUTOMATIC_TRIGGER: u64 = 2;

/// The last search, with its documents and its item: an editor asks again at every move of the cursor.
pub type Remembered = Arc<Mutex<Option<(Documents, String, Repairs)>>>;

impl Server {
    /// Says whether there is anything to search for. If so, the response goes to `finished`.
    pub(super) fn search_for_repairs(
        &mut self,
        id: &RequestId,
        params: &Value,
        finished: &Sender<Response>,
    ) -> Result<bool, Failure> {
        let buffer = self.buffer(params)?.clone();
        let snapshot = self.snapshot(&buffer)?;
        let context = &params["context"];
        let wants_fixes = context["only"].as_array().is_none_or(|kinds| kinds.iter().any(|kind| kind == "quickfix"));
        let is_idle_look = context["triggerKind"] == AUTOMATIC_TRIGGER && context["diagnostics"] == json!([]);
        let [start, end] = ["start", "end"].map(|edge| self.offset(&buffer, &params["range"][edge]));
        let Some(item) = snapshot.function_within(&buffer.name, start?..end?).filter(|_| wants_fixes && !is_idle_look)
        else {
            return Ok(false);
        };
        self.searching.values().for_each(Cancel::cancel);
        let cancel = self.searching.entry(id.clone()).insert_entry(Cancel::new()).get().clone();
        let (id, finished, remembered, encoding) =
            (id.clone(), finished.clone(), self.remembered.clone(), self.encoding);
        std::thread::spawn(move || {
            let mut last = remembered.lock().unwrap_or_else(PoisonError::into_inner);
            if last.as_ref().is_none_or(|(documents, name, _)| documents != snapshot.documents() || *name != item) {
                let request = RepairRequest { item: Some(item.clone()), time: SEARCH_TIME, ..RepairRequest::default() };
                *last = snapshot.repair(&request, &cancel).map(|found| (snapshot.documents().clone(), item, found));
            }
            let outcome = match &*last {
                Some((.., found)) if !cancel.is_cancelled() => Ok(actions(found, &buffer, encoding)),
                _ => Err((ErrorCode::RequestCanceled, "the search was cancelled".into())),
            };
            // The server may have left.
            let _ = finished.send(transport::response(id, outcome));
        });
        Ok(true)
    }
}

/// An offer that only raises the solver's budget is no edit.
fn actions(found: &Repairs, buffer: &Buffer, encoding: Encoding) -> Value {
    let lines = Lines::of(&buffer.text, encoding);
    let offers = found.offers().filter(|(item, offer)| item.file == buffer.name && offer.budget.is_none());
    let action = |(rank, (_, offer)): (usize, (_, &Offer))| {
        let breaks =
            if offer.breaks.is_empty() { String::new() } else { format!("; breaks {}", offer.breaks.join(", ")) };
        let edit = json!({"range": lines.range(offer.range.clone()), "newText": offer.replacement});
        json!({
            "title": format!("{} ({}{breaks})", offer.summary, offer.kind.label()),
            "kind": "quickfix",
            // An editor may apply a preferred fix without showing it.
            "isPreferred": rank == 0 && offer.kind != RepairKind::Weaker,
            "edit": {"changes": {&buffer.uri: [edit]}},
        })
    };
    offers.enumerate().map(action).collect()
}
