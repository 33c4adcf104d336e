//! One question for an engine, and the values that answer it in the negative.

use dashu_int::IBig;
use serde::{Deserialize, Serialize};

use super::{Op, Term, Terms};

/// Do the hypotheses, with the axioms of every symbol that they reach, give the claim? All are closed formulas.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub terms: &'a Terms,
    pub hypotheses: &'a [Term],
    pub claim: Term,
}

impl Query<'_> {
    /// The axioms of the symbols in the query, and of the symbols in those, in a fixed order.
    pub fn axioms(&self) -> Vec<Term> {
        let mut seen_terms = vec![false; self.terms.count()];
        let mut seen_symbols = vec![false; self.terms.symbols.len()];
        let mut pending: Vec<Term> = self.hypotheses.iter().copied().chain([self.claim]).collect();
        let mut axioms = Vec::new();
        while let Some(term) = pending.pop() {
            if std::mem::replace(&mut seen_terms[term.0 as usize], true) {
                continue;
            }
            let node = self.terms.node(term);
            pending.extend(&node.args);
            if let Op::Apply(symbol) = node.op
                && !std::mem::replace(&mut seen_symbols[symbol.0 as usize], true)
            {
                axioms.extend(&self.terms.symbol(symbol).axioms);
                pending.extend(&self.terms.symbol(symbol).axioms);
            }
        }
        axioms.sort_unstable();
        axioms.dedup();
        axioms
    }
}

/// A term's value in a solver's model. It is only a guess until the interpreter has run it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ModelValue {
    Bool(bool),
    Int(IBig),
    Float(crate::ir::Float),
    Seq(Vec<ModelValue>),
    Map(Vec<(ModelValue, ModelValue)>),
    Data(u32, Vec<ModelValue>),
    /// Equal numbers are equal values.
    Opaque(u32),
    /// The model does not say, or the value is too large to read.
    Unknown,
}
