//! Contracts without their bodies, for a person to judge, and the record of those judgements.
//! A judgement is of one contract exactly, with the definitions that give it its meaning.

mod meaning;
mod released;

use std::collections::{BTreeMap, BTreeSet};

use meaning::{Dictionary, Meaning};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::project::Project;
use super::report::named;
use crate::check::ItemKind;
use crate::diagnostic::Span;
use crate::ir::{Function, Marker, Name, Program};
use crate::syntax::ast;
use crate::validate::lacking;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Contract {
    pub name: String,
    /// Relative to the project's root.
    pub file: String,
    pub line: u32,
    /// The documentation, the signature and the clauses, as written.
    pub text: String,
    /// The spec functions, types, constants, effects and traits that it mentions, transitively, as written.
    pub definitions: Vec<String>,
    pub hash: String,
    /// None if the first release's hash left out a part of it.
    #[serde(skip)]
    released_hash: Option<String>,
    pub review: Option<Review>,
}

named! {
    Judgement {
        Accepted = "accepted",
        Rejected = "rejected",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub verdict: Judgement,
    pub note: String,
    /// Of the contract that was judged.
    pub hash: String,
}

/// The stored reviews: by file, and then by function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reviews {
    pub version: u32,
    pub files: BTreeMap<String, BTreeMap<String, Review>>,
}

impl Reviews {
    pub const VERSION: u32 = 1;

    /// Gives each contract its review, unless it has changed since.
    pub fn recall(&self, contracts: &mut [Contract]) {
        for contract in contracts {
            let stored = self.files.get(&contract.file).and_then(|file| file.get(&contract.name));
            let stored = stored.filter(|review| review.hash == contract.hash || contract.was_hashed_as(review));
            contract.review = stored.map(|review| Review { hash: contract.hash.clone(), ..review.clone() });
        }
    }

    /// Records a verdict on `contracts[index]`. Reviews that still hold under a released hash get today's.
    pub fn record(&mut self, contracts: &mut [Contract], index: usize, verdict: Judgement, note: String) {
        for contract in &*contracts {
            let stored = self.files.get_mut(&contract.file).and_then(|file| file.get_mut(&contract.name));
            if let Some(review) = stored.filter(|review| contract.was_hashed_as(review)) {
                review.hash = contract.hash.clone();
            }
        }
        let contract = &mut contracts[index];
        let review = Review { verdict, note, hash: contract.hash.clone() };
        self.files.entry(contract.file.clone()).or_default().insert(contract.name.clone(), review.clone());
        contract.review = Some(review);
    }
}

impl Contract {
    fn was_hashed_as(&self, review: &Review) -> bool {
        self.released_hash.as_ref() == Some(&review.hash)
    }
}

/// What the body asks of its callers, where the signature does not say it.
fn inferred_bounds(program: &Program, function: &Function, syntax: &ast::Function) -> BTreeSet<String> {
    let markers = function.inferred_bounds().into_iter();
    let marked = syntax.params.iter().filter(|param| param.mode == ast::ParamMode::Consume).map(|param| &param.name);
    let written: Vec<_> = marked.chain(&syntax.contract.consumed).map(|name| name.name).collect();
    // A caller gives up a value that moves in any case.
    let consumed = function.summary.consumed.iter().map(|param| function.local(*param));
    let consumed =
        consumed.filter(|local| lacking(program, &local.ty, Marker::Copy).is_none()).filter_map(|local| local.name);
    markers.chain(consumed.filter(|name| !written.contains(name)).map(|name| format!("consume {name}"))).collect()
}

pub(super) fn contracts(project: &Project) -> Vec<Contract> {
    let (checked, dictionary) = (&project.checked, Dictionary::of(project));
    let functions = checked.items.iter().filter(|item| item.kind == ItemKind::Function);
    let functions: FxHashMap<Span, Name> = functions.map(|item| (item.name_span, item.name)).collect();
    let each = dictionary.all.iter().enumerate().filter_map(|(index, written)| {
        let ast::ItemKind::Function(syntax) = &written.item.kind else { return None };
        let function = checked.program.get(*functions.get(&syntax.name.span)?)?;
        let name = function.name;
        let Meaning { text, definitions, hash, has_later_parts } =
            dictionary.meaning(index, inferred_bounds(&checked.program, function, syntax));
        Some(Contract {
            name: name.to_string(),
            file: name.module.to_string(),
            line: project.sources.line(syntax.name.span),
            text,
            definitions,
            hash,
            released_hash: released::contract_hash(&checked.program, name).filter(|_| !has_later_parts),
            review: None,
        })
    });
    each.collect()
}
