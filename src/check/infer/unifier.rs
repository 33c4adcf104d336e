//! Solves for the unknown types of one item. A pass that meets one only solves for it, and is then run again with the
//! answer, so the pass whose result is kept sees nothing but whole types.

use rustc_hash::FxHashMap;

use crate::check::failure::{Outcome, advise};
use crate::check::resolve::signature::MAX_TYPE_PARAMS;
use crate::check::resolve::types::{is_small, is_written_with, map_arguments};
use crate::diagnostic::{Code, Span};
use crate::ir::{IntType, Type};

/// An unknown is a `Type::Param` past those that an item can declare.
#[derive(Default)]
pub struct Unifier {
    open: Vec<Unknown>,
    solved: FxHashMap<(Span, usize), Type>,
    /// The bounds of this pass's calls that may yet say what an unknown is.
    pub owed: Vec<crate::ir::Bound>,
}

struct Unknown {
    /// The expression that it belongs to, and which of that expression's unknowns it is.
    origin: (Span, usize),
    /// For an integer, what it is if nothing says.
    default: Option<IntType>,
    answer: Option<Type>,
}

/// Which different types pass for one.
#[derive(Clone, Copy)]
pub struct Leniency {
    /// Outside code, all integers are alike.
    pub mixes_integers: bool,
    /// In an atom, an integer literal may turn out to be a float.
    pub promotes: bool,
}

fn position(ty: &Type) -> Option<usize> {
    if let Type::Param(index) = ty { usize::from(*index).checked_sub(MAX_TYPE_PARAMS) } else { None }
}

impl Unifier {
    /// Whether this pass has met no unknown so far.
    pub fn is_final(&self) -> bool {
        self.open.is_empty()
    }

    /// Ends a pass. The next one gets its answers, or the defaults.
    pub fn end_pass(&mut self, usual: &Type) {
        for index in 0..self.open.len() {
            let answer = self.defaulted(&Type::Param((MAX_TYPE_PARAMS + index) as u16), usual);
            self.solved.insert(self.open[index].origin, answer);
        }
        self.abandon_pass();
    }

    pub fn abandon_pass(&mut self) {
        self.open.clear();
        self.owed.clear();
    }

    /// An unknown that no later pass asks for. None where there is no other yet, or too many.
    pub fn fresh(&mut self) -> Option<Type> {
        let (index, (span, _)) = (u16::try_from(MAX_TYPE_PARAMS + self.open.len()).ok()?, self.open.first()?.origin);
        self.open.push(Unknown { origin: (span, usize::MAX), default: None, answer: None });
        Some(Type::Param(index))
    }

    /// A new unknown, or the answer that an earlier pass found for it. With a `default`, it is an integer.
    pub fn unknown(&mut self, origin: (Span, usize), default: Option<IntType>) -> Outcome<Type> {
        if let Some(answer) = self.solved.get(&origin) {
            return Ok(answer.clone());
        }
        let Ok(index) = u16::try_from(MAX_TYPE_PARAMS + self.open.len()) else {
            return advise(Code::Limit, origin.0, "this item has too many types to infer", "split it into functions");
        };
        self.open.push(Unknown { origin, default, answer: None });
        Ok(Type::Param(index))
    }

    /// The unknown at the end of a chain of them, or `ty` itself.
    fn representative(&self, ty: &Type) -> Type {
        let mut ty = ty;
        while let Some(next @ Type::Param(_)) = position(ty).and_then(|index| self.open[index].answer.as_ref()) {
            ty = next;
        }
        ty.clone()
    }

    /// `ty`, with all that is known so far.
    pub fn known(&self, ty: &Type) -> Type {
        if self.is_final() {
            return ty.clone();
        }
        let ty = self.representative(ty);
        match position(&ty).and_then(|index| self.open[index].answer.as_ref()) {
            Some(answer) => self.known(answer),
            None => map_arguments(&ty, |part| self.known(part)),
        }
    }

    /// A default of `i64` stands for the `usual` one.
    pub fn defaulted(&self, ty: &Type, usual: &Type) -> Type {
        let ty = self.known(ty);
        match position(&ty) {
            Some(index) => {
                self.open[index].default.filter(|int| *int != IntType::I64).map_or_else(|| usual.clone(), Type::Int)
            }
            None => map_arguments(&ty, |part| self.defaulted(part, usual)),
        }
    }

    pub fn is_unknown(&self, ty: &Type) -> bool {
        position(&self.known(ty)).is_some()
    }

    /// Whether nothing is known of `ty`, not even that it is an integer.
    pub fn is_wholly_unknown(&self, ty: &Type) -> bool {
        position(&self.known(ty)).is_some_and(|index| self.open[index].default.is_none())
    }

    /// Whether `ty` is an integer; an unknown becomes one.
    pub fn make_integer(&mut self, ty: &Type) -> bool {
        let ty = self.known(ty);
        match position(&ty) {
            Some(index) => {
                self.open[index].default.get_or_insert(IntType::I64);
                true
            }
            None => ty.is_integer(),
        }
    }

    /// Makes two types the same, if they can be.
    pub fn unify(&mut self, a: &Type, b: &Type, leniency: Leniency) -> bool {
        let (a, b) = (self.representative(a), self.representative(b));
        if a == b {
            return true;
        }
        for (unknown, other) in [(&a, &b), (&b, &a)] {
            if let Some(index) = position(unknown).filter(|index| self.open[*index].answer.is_none()) {
                return self.answer(index, unknown, other, leniency);
            }
        }
        for (solved, other) in [(&a, &b), (&b, &a)] {
            if let Some(index) = position(solved) {
                let answer = self.known(solved);
                // A generic function should be the same instance whichever argument names its type.
                if let (Type::Exact, machine @ Type::Int(_), false) =
                    (&answer, self.known(other), !leniency.mixes_integers)
                {
                    self.open[index].answer = Some(machine);
                }
                return self.unify(&answer, other, leniency);
            }
        }
        if a.is_integer() && b.is_integer() {
            return leniency.mixes_integers;
        }
        a.has_head_of(&b) && a.arguments().into_iter().zip(b.arguments()).all(|(a, b)| self.unify(a, b, leniency))
    }

    fn answer(&mut self, index: usize, unknown: &Type, other: &Type, leniency: Leniency) -> bool {
        let other = self.known(other);
        if !is_small(&other) || is_written_with(&other, &|part| part == unknown) {
            return false;
        }
        if let Some(default) = self.open[index].default {
            if !(self.make_integer(&other) || other == Type::Float && leniency.promotes) {
                return false;
            }
            if let Some(other) = position(&other).filter(|_| default != IntType::I64) {
                self.open[other].default = Some(default);
            }
        }
        self.open[index].answer =
            Some(if other == Type::Natural && leniency.mixes_integers { Type::Exact } else { other });
        true
    }
}
