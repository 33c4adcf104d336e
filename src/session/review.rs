//! Contracts without their bodies, for a person to judge, and the record of those judgements.
//! A judgement is of one contract exactly, with the definitions that give it its meaning.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::project::Project;
use super::report::named;
use crate::check::{Declared, ItemKind};
use crate::diagnostic::Span;
use crate::ir::{Expr, Function, Name, Program};
use crate::ladder::key;
use crate::syntax::ast;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Contract {
    pub name: String,
    /// Relative to the project's root.
    pub file: String,
    pub line: u32,
    /// The documentation, the signature and the clauses, as written.
    pub text: String,
    /// The spec functions, types and constants that it mentions, transitively, as written.
    pub definitions: Vec<String>,
    pub hash: String,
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
            contract.review = stored.filter(|review| review.hash == contract.hash).cloned();
        }
    }

    pub fn record(&mut self, contract: &mut Contract, verdict: Judgement, note: String) {
        let review = Review { verdict, note, hash: contract.hash.clone() };
        self.files.entry(contract.file.clone()).or_default().insert(contract.name.clone(), review.clone());
        contract.review = Some(review);
    }
}

pub(super) fn contracts(project: &Project) -> Vec<Contract> {
    let (checked, sources) = (&project.checked, &project.sources);
    let keys = key::keys(&checked.program);
    let declared: FxHashMap<Name, &Declared> = checked.items.iter().map(|item| (item.name, item)).collect();
    let functions = checked.items.iter().filter(|item| item.kind == ItemKind::Function);
    let functions: FxHashMap<Span, Name> = functions.map(|item| (item.name_span, item.name)).collect();
    let constants: Vec<&Declared> = checked.items.iter().filter(|item| item.kind == ItemKind::Const).collect();
    let written = checked.modules.iter().flat_map(|module| module.syntax.items_and_members());
    let each = written.filter_map(|item| {
        let ast::ItemKind::Function(syntax) = &item.kind else { return None };
        let name = *functions.get(&syntax.name.span)?;
        let function = checked.program.get(name)?;
        let text = sources.snippet(item.header(syntax));
        let meant = mentioned(&checked.program, function).into_iter().filter_map(|name| declared.get(&name));
        let mut definitions: IndexSet<&str> = meant.map(|item| sources.snippet(item.span)).collect();
        while let Some(constant) = constants.iter().find(|constant| {
            let names_it = |text: &&str| {
                text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| constant.name.item == word)
            };
            !definitions.contains(sources.snippet(constant.span)) && definitions.iter().chain([&text]).any(names_it)
        }) {
            definitions.insert(sources.snippet(constant.span));
        }
        Some(Contract {
            name: name.to_string(),
            file: name.module.to_string(),
            line: sources.line(syntax.name.span),
            text: text.into(),
            definitions: definitions.into_iter().map(String::from).collect(),
            hash: keys[&name].contract.to_string(),
            review: None,
        })
    });
    each.collect()
}

/// The spec functions and types that give a contract its meaning.
fn mentioned(program: &Program, function: &Function) -> Vec<Name> {
    let mut types = IndexSet::default();
    function.locals[..=function.result.index()].iter().for_each(|local| program.collect_types(&local.ty, &mut types));
    let mut functions: IndexSet<Name> = function.contract().flat_map(Expr::callees).collect();
    functions.extend(types.iter().flat_map(|name| &program.data(*name).invariants));
    let mut next = 0;
    while let Some(callee) = functions.get_index(next).map(|name| program.function(*name)) {
        functions.extend(program.dependencies(callee));
        types.extend(program.types_of(callee));
        next += 1;
    }
    types.into_iter().chain(functions).collect()
}
