//! Formulas as literals and clauses.

use dashu_int::IBig;

use super::{Encoder, Scope};
use crate::prove::fast::solver::{Atom, Head, Lit, Node};
use crate::threads::with_stack;
use crate::vc::term::{Op, Sort, Term};

/// How many levels of a formula are spread into clauses. Deeper ones get a literal, as they may be shared.
const FLATTENED_LEVELS: u32 = 3;

impl Encoder<'_> {
    /// Adds that a closed formula has this truth value.
    pub fn assume(&mut self, formula: Term, holds: bool) {
        self.assume_under(Lit::TRUE, formula, holds, &mut Scope::default());
    }

    pub fn assume_under(&mut self, guard: Lit, formula: Term, holds: bool, scope: &mut Scope) {
        self.add_conjuncts(guard, formula, holds, FLATTENED_LEVELS, scope);
    }

    fn add_conjuncts(&mut self, guard: Lit, formula: Term, holds: bool, levels: u32, scope: &mut Scope) {
        let source = self.terms.node(formula);
        match (&source.op, holds) {
            _ if self.solver.is_refuted() => {}
            (Op::Not, _) => self.add_conjuncts(guard, source.args[0], !holds, levels, scope),
            (Op::And, true) | (Op::Or, false) if levels > 0 => {
                source.args.iter().for_each(|part| self.add_conjuncts(guard, *part, holds, levels - 1, scope))
            }
            _ => {
                let mut options = Vec::new();
                if !self.collect_options(formula, holds, levels, &mut options, scope) {
                    self.solver.require(guard, options);
                }
            }
        }
    }

    /// Collects the ways for the formula to have this truth value. Stops, returning true, at one that is known.
    fn collect_options(
        &mut self,
        formula: Term,
        holds: bool,
        levels: u32,
        options: &mut Vec<Lit>,
        scope: &mut Scope,
    ) -> bool {
        let source = self.terms.node(formula);
        match (&source.op, holds) {
            (Op::Not, _) => self.collect_options(source.args[0], !holds, levels, options, scope),
            (Op::Or, true) | (Op::And, false) if levels > 0 => {
                source.args.iter().any(|part| self.collect_options(*part, holds, levels - 1, options, scope))
            }
            _ => {
                let lit = self.literal(formula, scope).signed(holds);
                options.push(lit);
                self.solver.truth(lit) == Some(true)
            }
        }
    }

    pub(super) fn literal(&mut self, formula: Term, scope: &mut Scope) -> Lit {
        if let Some(lit) = self.encoded(formula, scope).literals.get(&formula) {
            return *lit;
        }
        let lit = with_stack(|| self.new_literal(formula, scope));
        self.encoded(formula, scope).literals.insert(formula, lit);
        lit
    }

    fn new_literal(&mut self, formula: Term, scope: &mut Scope) -> Lit {
        let source = self.terms.node(formula);
        let args = &*source.args;
        self.solver.spend(6);
        match source.op {
            Op::Bool(value) => Lit::TRUE.signed(value),
            Op::Not => !self.literal(args[0], scope),
            Op::And | Op::Or => {
                let (holds, mut options) = (source.op == Op::Or, Vec::new());
                self.collect_options(formula, holds, 1, &mut options, scope);
                self.any(options).signed(holds)
            }
            Op::Ite => {
                let [condition, then, otherwise] = [0, 1, 2].map(|position| self.literal(args[position], scope));
                self.either(condition, then, otherwise)
            }
            Op::Eq if self.terms.sort(args[0]) == Sort::Bool => {
                let (left, right) = (self.literal(args[0], scope), self.literal(args[1], scope));
                self.either(left, right, !right)
            }
            Op::Eq => {
                let (left, right) = (self.node(args[0], scope), self.node(args[1], scope));
                self.split_variants(left);
                self.split_variants(right);
                self.equal(left, right)
            }
            Op::Le => {
                let mut gap = self.linear(args[1], scope);
                self.accumulate(args[0], &IBig::NEG_ONE, &mut gap, scope);
                self.solver.non_negative(&gap)
            }
            Op::Is(variant) => {
                let of = self.node(args[0], scope);
                self.split_variants(of);
                self.is_variant(of, variant)
            }
            Op::Forall { .. } => self.quantifier(formula, scope),
            Op::Apply(_) | Op::Field { .. } | Op::Bound(_) => {
                let node = self.node(formula, scope);
                self.solver.literal(node)
            }
            Op::Int(_) | Op::Add | Op::Mul | Op::Div | Op::Mod | Op::Construct(_) => unreachable!("not a formula"),
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr => unreachable!("not a formula"),
        }
    }

    fn any(&mut self, mut options: Vec<Lit>) -> Lit {
        options.retain(|lit| self.solver.truth(*lit) != Some(false));
        options.sort_unstable();
        options.dedup();
        match options[..] {
            _ if options.iter().any(|lit| self.solver.truth(*lit).is_some()) => Lit::TRUE,
            [] => Lit::FALSE,
            [only] => only,
            _ => *self.disjunctions.entry(options).or_insert_with_key(|options| {
                let name = self.solver.new_atom(Atom::Plain);
                options.iter().for_each(|option| self.solver.imply(*option, name));
                self.solver.require(name, options.clone());
                name
            }),
        }
    }

    fn either(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let cases = vec![!self.any(vec![!condition, !then]), !self.any(vec![condition, !otherwise])];
        self.any(cases)
    }

    /// The literal for an equation between nodes that are not truth values.
    pub fn equal(&mut self, left: Node, right: Node) -> Lit {
        let graph = &self.solver.graph;
        if graph.root(left) == graph.root(right) {
            return Lit::TRUE;
        }
        if graph.same_variant(left, right) == Some(false) {
            return Lit::FALSE;
        }
        let is_integer = graph[left].sort == Sort::Int;
        let (equation, is_new) = self.solver.node(Head::Equal, &[left, right], Sort::Bool);
        let lit = self.solver.literal(equation);
        if is_new && is_integer {
            let gap = self.solver.form(left).minus(self.solver.form(right));
            let sides = [self.solver.non_negative(&gap), self.solver.non_negative(&gap.times(&IBig::NEG_ONE))];
            sides.into_iter().for_each(|side| self.solver.imply(lit, side));
            self.solver.require(!lit, vec![!sides[0], !sides[1]]);
        }
        lit
    }
}
