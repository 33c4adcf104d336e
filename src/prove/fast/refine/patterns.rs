//! Triggers: reading them from a quantifier, or choosing them.

use dashu_int::IBig;
use rustc_hash::FxHashSet;

use crate::prove::fast::encode::{Encoder, Scope};
use crate::prove::fast::linear::Linear;
use crate::prove::fast::solver::{Head, Node};
use crate::threads::with_stack;
use crate::vc::term::{Op, SortInfo, Term, Terms};

pub enum Pattern {
    /// By position among the quantifier's variables.
    Variable(usize),
    Known(Node),
    Application(Head, Vec<Pattern>),
    /// As in `a[k + 1]` or `grid[row * width + column]`.
    Sum(Sum),
    /// A sum that must come to something known, as in `exists x, y. x * n + y == total`.
    Equation(Box<Pattern>, Node),
}

impl Pattern {
    /// Whether it reads a sequence, at a variable or a fixed distance from one.
    pub fn is_plain_read(&self, terms: &Terms) -> bool {
        let Pattern::Application(Head::Apply(symbol), args) = self else { return false };
        let sequence = terms.symbol(*symbol).params.first().and_then(|sort| terms.sort_info(*sort));
        matches!(sequence, Some(SortInfo::Seq { at, .. }) if at == symbol)
            && match &args[1] {
                Pattern::Sum(sum) => matches!(&sum.parts[..], [(Pattern::Variable(_), factor)] if factor.is_one()),
                _ => true,
            }
    }
}

pub struct Sum {
    pub known: Linear,
    /// Applications and then variables, each with its factor.
    pub parts: Vec<(Pattern, IBig)>,
}

/// The `Bound` numbers of one quantifier.
pub struct Variables<'a> {
    pub terms: &'a Terms,
    pub numbers: &'a [u32],
}

impl Variables<'_> {
    pub fn count_in(&self, term: Term) -> usize {
        self.terms.free_variables(term).iter().filter(|number| self.numbers.contains(number)).count()
    }

    pub fn position(&self, term: Term) -> Option<usize> {
        let number = self.terms.bound_number(term)?;
        self.numbers.iter().position(|own| *own == number)
    }

    /// Arithmetic makes a trigger only where one is given.
    fn head(&self, term: Term) -> Option<Head> {
        Head::of(self.terms, term).filter(|head| !matches!(head, Head::Product | Head::Quotient | Head::Remainder))
    }

    /// None if the term has logic or a bit operator on a variable.
    pub fn compile(&self, term: Term, encoder: &mut Encoder, scope: &mut Scope) -> Option<Pattern> {
        let source = self.terms.node(term);
        if self.count_in(term) == 0 {
            Some(Pattern::Known(encoder.node(term, scope)))
        } else if let Some(position) = self.position(term) {
            Some(Pattern::Variable(position))
        } else if let Some(head) = Head::of(self.terms, term) {
            let mut args = source.args.to_vec();
            if head == Head::Product {
                args.sort_by_key(|factor| self.count_in(*factor));
            }
            let args = args.into_iter().map(|arg| self.compile(arg, encoder, scope));
            Some(Pattern::Application(head, args.collect::<Option<_>>()?))
        } else if matches!(source.op, Op::Add | Op::Mul) {
            let total = self.terms.linear(&[(term, IBig::ONE)]);
            let mut sum = Sum { known: total.constant.into(), parts: Vec::new() };
            for (part, factor) in total.atoms {
                match self.compile(part, encoder, scope)? {
                    Pattern::Known(node) => sum.known.add_scaled(encoder.solver.form(node), &factor),
                    open => sum.parts.push((open, factor)),
                }
            }
            sum.parts.sort_by_key(|(part, _)| matches!(part, Pattern::Variable(_)));
            Some(Pattern::Sum(sum))
        } else {
            None
        }
    }

    /// The equations between a sum with all the variables and something known, whose falsity makes `body` true.
    pub fn equations(&self, body: Term, encoder: &mut Encoder, scope: &mut Scope) -> Vec<Pattern> {
        let (mut pending, mut found) = (vec![(body, true)], Vec::new());
        while let Some((formula, holds)) = pending.pop() {
            let source = self.terms.node(formula);
            match (&source.op, holds, &*source.args) {
                (Op::Not, _, &[inner]) => pending.push((inner, !holds)),
                (Op::Or, true, parts) | (Op::And, false, parts) => pending.extend(parts.iter().map(|it| (*it, holds))),
                (Op::Eq, false, &[left, right]) => {
                    let (open, known) = if self.count_in(left) == 0 { (right, left) } else { (left, right) };
                    if self.count_in(known) == 0
                        && self.count_in(open) == self.numbers.len()
                        && let Some(sum @ Pattern::Sum(_)) = self.compile(open, encoder, scope)
                    {
                        found.push(Pattern::Equation(sum.into(), encoder.node(known, scope)));
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// Each smallest application that has all the variables; failing that, one set of applications that has them.
    pub fn choose_triggers(&self, body: Term) -> Vec<Vec<Term>> {
        let mut found = Vec::new();
        self.collect(body, &[], &mut FxHashSet::default(), &mut found);
        let needed = self.count_in(body);
        let whole: Vec<Vec<Term>> =
            found.iter().filter(|term| self.count_in(**term) == needed).map(|term| vec![*term]).collect();
        if !whole.is_empty() {
            return whole;
        }
        let mut covered = FxHashSet::default();
        found.retain(|term| {
            let before = covered.len();
            covered.extend(
                self.terms.free_variables(*term).iter().filter(|number| self.numbers.contains(number)).copied(),
            );
            covered.len() > before
        });
        if covered.len() == needed { vec![found] } else { Vec::new() }
    }

    /// Finds the applications that have more variables than any application among their arguments.
    fn collect(&self, term: Term, inner: &[u32], seen: &mut FxHashSet<Term>, found: &mut Vec<Term>) {
        if self.count_in(term) == 0 || !seen.insert(term) {
            return;
        }
        let source = self.terms.node(term);
        let mut inner = inner.to_vec();
        if let Op::Forall { variables, .. } = &source.op {
            inner.extend(variables.iter().filter_map(|variable| self.terms.bound_number(*variable)));
        }
        source.args.iter().for_each(|arg| with_stack(|| self.collect(*arg, &inner, seen, found)));
        let adds_nothing = |arg: &Term| self.head(*arg).is_some() && self.count_in(*arg) == self.count_in(term);
        if self.head(term).is_some()
            && !source.args.iter().any(adds_nothing)
            && !self.terms.free_variables(term).iter().any(|number| inner.contains(number))
            && self.terms.is_matchable(term, self.numbers)
        {
            found.push(term);
        }
    }
}
