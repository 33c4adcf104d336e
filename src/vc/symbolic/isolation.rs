//! The goals of a proof that names its prover. Each also gets a small form, without the facts around it.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checks, Executor};
use crate::ir::{Clause, ExprKind, Local, Prim};
use crate::threads::with_stack;
use crate::vc::term::{Op, Term, Terms};
use crate::vc::{Case, Isolated, Reason};

#[derive(Clone, Default)]
pub struct Isolation {
    /// The length of the trail before the first fact that counts.
    since: usize,
    /// What the types of the integers in it suggest.
    ranges: Vec<Term>,
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    /// From here on only `requires` counts, and a variable stands for itself rather than for how it was computed.
    pub(super) fn isolate(&mut self, requires: &[Clause], claims: &[Clause]) {
        if !matches!(self.checks, Checks::Proved) {
            return;
        }
        let (mut leaves, mut pending) = (Vec::new(), Vec::from_iter(requires.iter().chain(claims).map(|it| &it.expr)));
        let variables: IndexSet<Local> = pending.iter().flat_map(|claim| claim.captures()).collect();
        while let Some(node) = pending.pop() {
            use ExprKind::{Call, Field, Local, Old};
            let is_read = matches!(node.kind, ExprKind::Prim(Prim::Len | Prim::Index | Prim::Element, _));
            if node.ty.is_integer() && (is_read || matches!(node.kind, Local(_) | Old(_) | Field { .. } | Call(_))) {
                leaves.extend(node.captures().is_subset(&variables).then_some(node));
            }
            node.each_child(&mut |child| pending.push(child));
        }
        for local in &variables {
            let (value, ty) = (self.state.get(*local), self.local_type(*local));
            if ty.is_integer() && !self.theory.terms.node(value).args.is_empty() {
                let name = self.theory.fresh(&ty);
                let stands_for = self.theory.terms.eq(name, value);
                self.learn(stands_for, Reason::Types);
                self.state.set(*local, name);
            }
        }
        let mut ranges = IndexSet::<Term>::new();
        for leaf in leaves {
            let (value, ty) = (self.read(leaf), self.instantiate(&leaf.ty));
            let range = self.theory.valid(value, &ty);
            ranges.extend(conjuncts(&self.theory.terms, range));
        }
        self.isolation = Some(Isolation { since: self.state.trail.len(), ranges: Vec::from_iter(ranges) });
        for clause in requires {
            let holds = self.read(&clause.expr);
            self.learn(holds, Reason::Clause(clause.site));
        }
    }

    pub(super) fn case(&mut self, claim: Term) -> Case {
        let whole = self.state.case(claim);
        let Some(Isolation { since, ranges }) = &self.isolation else { return whole };
        let terms = &mut self.theory.terms;
        let known: FxHashSet<Term> = whole.hypotheses.iter().flat_map(|fact| conjuncts(terms, *fact)).collect();
        let (mut given, doubtful): (Vec<Term>, Vec<Term>) = ranges.iter().partition(|range| known.contains(range));
        given.extend(self.state.hypotheses_since(*since));
        let as_stated = Isolated { hypotheses: given, claim, ranges: doubtful.iter().map(|it| (*it, *it)).collect() };
        let mut done = FxHashMap::default();
        let mut plain = |term: &Term| arithmetic(terms, *term, &mut done);
        let bare = Isolated {
            hypotheses: as_stated.hypotheses.iter().map(&mut plain).collect(),
            claim: plain(&claim),
            ranges: doubtful.iter().map(|range| (*range, plain(range))).collect(),
        };
        Case { isolated: if bare == as_stated { vec![bare] } else { vec![bare, as_stated] }, ..whole }
    }
}

fn conjuncts(terms: &Terms, fact: Term) -> Vec<Term> {
    let node = terms.node(fact);
    if node.op == Op::And { node.args.to_vec() } else { vec![fact] }
}

/// The term with an unknown for each part that is neither arithmetic nor logic, so that it brings no axioms.
fn arithmetic(terms: &mut Terms, term: Term, done: &mut FxHashMap<Term, Term>) -> Term {
    if let Some(known) = done.get(&term) {
        return *known;
    }
    let node = terms.node(term).clone();
    let result = match node.op {
        Op::Apply(symbol) if node.args.is_empty() && terms.symbol(symbol).axioms.is_empty() => term,
        Op::Apply(_) | Op::Construct(_) | Op::Is(_) | Op::Field { .. } | Op::Forall { .. } => terms.fresh(node.sort),
        _ => {
            let args: Vec<Term> = node.args.iter().map(|arg| with_stack(|| arithmetic(terms, *arg, done))).collect();
            terms.rebuild(term, &args)
        }
    };
    done.insert(term, result);
    result
}
