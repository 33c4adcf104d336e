//! Quantifiers and counts. One over a whole type tries the values that occur in the run; that settles it when
//! the type is tiny or the variable is only ever compared, and otherwise leaves its answer in doubt.

use dashu_int::IBig;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Value;
use super::machine::{Flow, Frame, Machine, Truth};
use super::valid::all_values;
use crate::ir::{Arg, BinaryOp, Domain, Expr, ExprKind, Function, Local, Name, Prim, Quantifier, Type};

type Candidates = IndexSet<Value, FxBuildHasher>;

/// The integers that a whole-type variable's present value has been compared with.
pub(crate) struct Watch {
    value: IBig,
    met: Vec<IBig>,
}

impl Watch {
    pub fn note(&mut self, a: &IBig, b: &IBig) {
        if *a == self.value {
            self.met.push(b.clone());
        } else if *b == self.value {
            self.met.push(a.clone());
        }
    }
}

/// A search for the value that decides a quantifier: a counterexample to a `forall`, a witness to an `exists`.
struct Hunt<'h> {
    deciding: bool,
    variable: Local,
    body: &'h Expr,
    frame: Frame<'h>,
    seems_found: bool,
    doubt: bool,
}

pub(super) const MAX_ENUMERATED: usize = 256;
const MAX_EXTRA_CANDIDATES: usize = 300;

impl Machine<'_> {
    #[inline(never)]
    pub(crate) fn quantify(
        &mut self,
        quantifier: Quantifier,
        variable: Local,
        domain: &Domain,
        body: &Expr,
        frame: &Frame,
    ) -> Flow<Value> {
        let (deciding, frame) = (quantifier == Quantifier::Exists, frame.in_spec_mode());
        let mut hunt = Hunt { deciding, variable, body, frame, seems_found: false, doubt: false };
        let found = match domain {
            Domain::Range(lo, hi) => self.hunt_in_range(lo, hi, &mut hunt)?,
            Domain::Type | Domain::Wider(_) => self.hunt_in_type(&mut hunt)?,
        };
        self.doubt |= !found && hunt.doubt;
        Ok(Value::Bool((found || hunt.seems_found) == deciding))
    }

    fn decides(&mut self, value: Value, hunt: &mut Hunt) -> Flow<bool> {
        self.stack[hunt.frame.slot(hunt.variable)] = value;
        Ok(match self.decide(|machine| machine.test(hunt.body, &hunt.frame))? {
            Truth::Seems(answer) => {
                hunt.doubt = true;
                hunt.seems_found |= answer == hunt.deciding;
                false
            }
            truth => (truth == Truth::True) == hunt.deciding,
        })
    }

    fn hunt_in_range(&mut self, lo: &Expr, hi: &Expr, hunt: &mut Hunt) -> Flow<bool> {
        let (mut index, end) = (self.integer(lo, &hunt.frame)?, self.integer(hi, &hunt.frame)?);
        while index < end {
            if self.decides(Value::Int(index.clone()), hunt)? {
                return Ok(true);
            }
            index += IBig::ONE;
        }
        Ok(false)
    }

    fn hunt_in_type(&mut self, hunt: &mut Hunt) -> Flow<bool> {
        let ty = hunt.frame.function.local(hunt.variable).ty.substitute(hunt.frame.types);
        let is_compared =
            ty.is_integer() && only_compares(&|name| self.callee(name), hunt.body, hunt.variable, &mut Vec::new());
        let everything = if is_compared { None } else { all_values(self.program, &ty, MAX_ENUMERATED) };
        hunt.doubt = !is_compared && everything.is_none();
        let mut candidates = match everything {
            Some(everything) => everything.into_iter().collect(),
            None => self.occurring_values(&ty, &hunt.frame)?,
        };
        let limit = candidates.len() + MAX_EXTRA_CANDIDATES;
        let mut next = 0;
        while let Some(candidate) = candidates.get_index(next).cloned() {
            next += 1;
            let validity = self.decide(|machine| machine.is_valid(&candidate, &ty))?;
            hunt.doubt |= matches!(validity, Truth::Seems(_));
            if validity != Truth::True {
                continue;
            }
            let watched = candidate.as_int().filter(|_| is_compared).cloned();
            self.watches.extend(watched.map(|value| Watch { value, met: Vec::new() }));
            let decided = self.decides(candidate, hunt);
            let watch = self.watches.pop_if(|_| is_compared);
            if decided? {
                return Ok(true);
            }
            // With every integer that it meets and both neighbours, any other value compares as one of these does.
            for met in watch.into_iter().flat_map(|watch| watch.met) {
                add_with_neighbours(&mut candidates, &met);
            }
            if candidates.len() > limit {
                hunt.doubt = true;
                break;
            }
        }
        Ok(false)
    }

    pub(super) fn occurring_values(&mut self, ty: &Type, frame: &Frame) -> Flow<Candidates> {
        let mut candidates = Candidates::default();
        candidates.insert(Value::zero(self.program, ty));
        let inputs = self.stack.iter().take(self.subject.params.len());
        let roots: Vec<Value> = inputs.chain(&self.stack[frame.base..frame.first_values().start]).cloned().collect();
        for value in roots.iter().flat_map(Value::descendants) {
            self.charge(2)?;
            match value {
                Value::Int(value) if ty.is_integer() => add_with_neighbours(&mut candidates, value),
                _ if !ty.is_integer() && self.decide(|machine| machine.is_valid(value, ty))? == Truth::True => {
                    candidates.insert(value.clone());
                }
                _ => {}
            }
        }
        if ty.is_integer() {
            add_with_neighbours(&mut candidates, &IBig::ZERO);
        }
        if let Type::Int(ty) = ty {
            candidates.extend([Value::int(ty.min()), Value::int(ty.max())]);
        }
        Ok(candidates)
    }

    /// Tells the watches that `wanted` is being looked for among `others`.
    pub(crate) fn note_search<'v>(&mut self, wanted: &Value, others: impl Iterator<Item = &'v Value>) -> Flow<()> {
        if let Some(wanted) = wanted.as_int().filter(|_| !self.watches.is_empty()) {
            for other in others.filter_map(Value::as_int) {
                self.charge(1)?;
                self.watches.iter_mut().for_each(|watch| watch.note(wanted, other));
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn count(&mut self, sequence: &Expr, element: Local, predicate: &Expr, frame: &Frame) -> Flow<Value> {
        let frame = frame.in_spec_mode();
        let mut count = 0usize;
        for value in self.eval(sequence, &frame)?.parts() {
            self.stack[frame.slot(element)] = value.clone();
            count += usize::from(self.test(predicate, &frame)?);
        }
        Ok(Value::int(count))
    }
}

/// Whether a run can settle a quantifier over all of a type.
pub fn is_decidable(program: &crate::ir::Program, ty: &Type, variable: Local, body: &Expr) -> bool {
    ty.is_integer() && only_compares(&|name| program.function(name), body, variable, &mut Vec::new())
        || all_values(program, ty, MAX_ENUMERATED).is_some()
}

/// Whether all that `scope` does with `variable`, through spec functions too, is to compare it or look for it.
pub fn only_compares<'f>(
    find: &dyn Fn(Name) -> &'f Function,
    scope: &Expr,
    variable: Local,
    assumed: &mut Vec<(Name, usize)>,
) -> bool {
    let is_variable = |expr: &Expr| matches!(expr.kind, ExprKind::Local(l) | ExprKind::Old(l) if l == variable);
    !is_variable(scope)
        && scope.descendants().all(|expr| match &expr.kind {
            _ if expr.searched_variable().is_some() => false,
            ExprKind::Binary(op, ..) if is_comparison(*op) => true,
            ExprKind::Prim(Prim::HasKey | Prim::Lookup | Prim::Entry | Prim::Contains | Prim::Multiplicity, _) => true,
            ExprKind::Let(alias, value) if is_variable(value) => only_compares(find, scope, *alias, assumed),
            ExprKind::Call(call) => call.args.iter().enumerate().all(|(position, arg)| {
                let is_passed = matches!(arg, Arg::Value(value) if is_variable(value));
                if !is_passed || assumed.contains(&(call.callee, position)) {
                    return true;
                }
                assumed.push((call.callee, position));
                let callee = find(call.callee);
                let body = callee.code().filter(|_| callee.is_spec());
                body.is_some_and(|body| only_compares(find, body, callee.params[position].local, assumed))
            }),
            _ => {
                let mut used = false;
                expr.each_child(&mut |child| used |= is_variable(child));
                !used
            }
        })
}

pub(crate) fn is_comparison(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge)
}

fn add_with_neighbours(candidates: &mut Candidates, value: &IBig) {
    candidates.extend([value.clone(), value - IBig::ONE, value + IBig::ONE].map(Value::Int));
}
