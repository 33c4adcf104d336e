//! `choose`, by search. The prover knows only that it gives some witness, so its value is in doubt unless the search is
//! complete and finds exactly one.

use dashu_int::IBig;

use super::Value;
use super::machine::{Flow, Frame, Machine, Truth};
use super::quantify::MAX_ENUMERATED;
use super::valid::all_values;
use crate::ir::{BinaryOp, Expr, ExprKind, Local, Type};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn choose(&mut self, variable: Local, body: &Expr, frame: &Frame) -> Flow<Value> {
        let (frame, ty) = (frame.in_spec_mode(), frame.function.local(variable).ty.substitute(frame.types));
        let mut is_sure = true;
        let candidates: Box<dyn Iterator<Item = Value>> = match self.range_of(variable, &ty, body, &frame)? {
            Some([lo, hi]) => {
                let integers = std::iter::successors(Some(lo), |last| Some(last + IBig::ONE));
                Box::new(integers.take_while(move |next| *next <= hi).map(Value::Int))
            }
            None if let Some(all) = all_values(self.program, &ty, MAX_ENUMERATED) => Box::new(all.into_iter()),
            None => {
                is_sure = false;
                Box::new(self.occurring_values(&ty, &frame)?.into_iter())
            }
        };
        let mut found = None;
        for candidate in candidates {
            self.stack[frame.slot(variable)] = candidate.clone();
            match self.decide(|machine| Ok(machine.is_valid(&candidate, &ty)? && machine.test(body, &frame)?))? {
                Truth::False => {}
                Truth::Seems(false) => is_sure = false,
                truth => {
                    is_sure &= truth == Truth::True && found.is_none();
                    found.get_or_insert(candidate);
                    if !is_sure {
                        break;
                    }
                }
            }
        }
        self.doubt |= !is_sure || found.is_none();
        Ok(found.unwrap_or_else(|| Value::zero(self.program, &ty)))
    }

    /// The least and the greatest integer that the first conjuncts of `body` allow.
    fn range_of(&mut self, variable: Local, ty: &Type, body: &Expr, frame: &Frame) -> Flow<Option<[IBig; 2]>> {
        use BinaryOp::*;
        let is_unsigned = *ty == Type::Natural || matches!(ty, Type::Int(int) if !int.signed);
        let (mut lo, mut hi, mut pending) = (None, None, vec![body]);
        while let Some(ExprKind::Binary(op, left, right)) = pending.pop().map(|next| &next.kind) {
            let is_on_the_left = left.as_local() == Some(variable);
            let (own, other) = if is_on_the_left { (left, right) } else { (right, left) };
            match op {
                And => pending.extend([&**right, &**left]),
                Lt | Le | Gt | Ge
                    if ty.is_integer() && own.as_local() == Some(variable) && !other.mentions(variable) =>
                {
                    let (bound, gap) = (self.integer(other, frame)?, IBig::from(u8::from(matches!(op, Lt | Gt))));
                    if matches!(op, Lt | Le) == is_on_the_left {
                        hi = Some(bound - gap)
                    } else {
                        lo = Some(bound + gap)
                    }
                }
                _ => break,
            }
            if lo.is_some() && hi.is_some() {
                break;
            }
        }
        Ok(lo.or(is_unsigned.then_some(IBig::ZERO)).zip(hi).map(Into::into))
    }
}
