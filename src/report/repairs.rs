//! What repair found, as plain data: it serialises to the JSON of `forge repair --json`.

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Diagnostic, Report, SCHEMA, Status, named};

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

#[derive(Clone, Debug, Serialize, JsonSchema)]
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
    pub(crate) base: Arc<str>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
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

impl Repairs {
    pub(crate) fn failed(error: Diagnostic) -> Repairs {
        let report = Report::failed(error);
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
}
