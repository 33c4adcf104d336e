//! Local type inference. A pass that meets an unknown type only solves for it, and is then run again with the answer,
//! so the pass whose result is kept sees nothing but whole types.

use rustc_hash::FxHashMap;

use super::{Lowerer, Mode};
use crate::check::failure::{Outcome, advise, fail};
use crate::check::signature::MAX_TYPE_PARAMS;
use crate::check::types::{TypeReader, is_written_with, map_arguments, type_name};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, ExprKind, IntType, Type};
use crate::syntax::ast;

const MAX_PASSES: usize = 6;
const MAX_TYPE_PARTS: usize = 1_000;

/// An unknown is a `Type::Param` past those that an item can declare.
#[derive(Default)]
pub struct Unknowns {
    open: Vec<Unknown>,
    solved: FxHashMap<(Span, usize), Type>,
}

struct Unknown {
    /// The expression that it belongs to, and which of that expression's unknowns it is.
    origin: (Span, usize),
    /// For an integer, what it is if nothing says.
    default: Option<IntType>,
    answer: Option<Type>,
}

fn position(ty: &Type) -> Option<usize> {
    if let Type::Param(index) = ty { usize::from(*index).checked_sub(MAX_TYPE_PARAMS) } else { None }
}

impl Lowerer<'_> {
    /// Runs `lower` until a pass meets no unknown type.
    pub(super) fn settled<T>(&mut self, span: Span, lower: impl Fn(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (extent, depth, counts) = (self.extent(), self.scope.len(), (self.loop_count, self.assert_count));
        let earlier = std::mem::take(&mut self.uses);
        for _ in 0..MAX_PASSES {
            let lowered = lower(self).inspect_err(|_| self.unknowns.open.clear())?;
            if self.is_final() {
                self.precede_uses(earlier);
                return Ok(lowered);
            }
            for index in 0..self.unknowns.open.len() {
                let answer = self.defaulted(&Type::Param((MAX_TYPE_PARAMS + index) as u16));
                self.unknowns.solved.insert(self.unknowns.open[index].origin, answer);
            }
            self.unknowns.open.clear();
            self.truncate(extent);
            self.scope.truncate(depth);
            (self.loop_count, self.assert_count, self.uses) = (counts.0, counts.1, Default::default());
        }
        advise(Code::Type, span, "the types here cannot be worked out", "write the type of each `let`")
    }

    fn precede_uses(&mut self, earlier: super::Uses) {
        let later = std::mem::replace(&mut self.uses, earlier);
        let uses = &mut self.uses;
        uses.calls.extend(&later.calls);
        uses.performed.extend(&later.performed);
        uses.holds.extend(&later.holds);
        uses.handed.extend(&later.handed);
        uses.allocation = uses.allocation.or(later.allocation);
        uses.divergence = uses.divergence.or(later.divergence);
        uses.may_allocate |= later.may_allocate;
        uses.merge_generics(&later);
        uses.merge(later);
    }

    /// Whether this pass has met no unknown so far.
    pub(super) fn is_final(&self) -> bool {
        self.unknowns.open.is_empty()
    }

    /// Lowers a part that is erased from code. It waits for the pass in which the code's types are known,
    /// so that a proof never decides the type of a variable.
    pub(super) fn erased<T>(
        &mut self,
        mode: Mode,
        span: Span,
        lower: impl Fn(&mut Self) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        match self.mode {
            Mode::Code if !self.is_final() => Ok(None),
            Mode::Code => self.enclosed(mode, |this| this.settled(span, lower)).map(Some),
            Mode::Proof | Mode::Definition | Mode::Clause => self.enclosed(mode, lower).map(Some),
        }
    }

    fn open(&mut self, origin: (Span, usize), default: Option<IntType>) -> Outcome<Type> {
        if let Some(answer) = self.unknowns.solved.get(&origin) {
            return Ok(answer.clone());
        }
        let Ok(index) = u16::try_from(MAX_TYPE_PARAMS + self.unknowns.open.len()) else {
            return advise(Code::Limit, origin.0, "this item has too many types to infer", "split it into functions");
        };
        self.unknowns.open.push(Unknown { origin, default, answer: None });
        Ok(Type::Param(index))
    }

    pub(super) fn unknown(&mut self, span: Span, slot: usize) -> Outcome<Type> {
        self.open((span, slot), None)
    }

    pub(super) fn unknown_integer(&mut self, span: Span, default: IntType) -> Outcome<Type> {
        self.open((span, 0), Some(default))
    }

    /// The unknown at the end of a chain of them, or `ty` itself.
    fn representative(&self, ty: &Type) -> Type {
        let mut ty = ty;
        while let Some(next @ Type::Param(_)) = position(ty).and_then(|index| self.unknowns.open[index].answer.as_ref())
        {
            ty = next;
        }
        ty.clone()
    }

    /// `ty`, with all that is known so far.
    pub(super) fn known(&self, ty: &Type) -> Type {
        if self.is_final() {
            return ty.clone();
        }
        let ty = self.representative(ty);
        match position(&ty).and_then(|index| self.unknowns.open[index].answer.as_ref()) {
            Some(answer) => self.known(answer),
            None => map_arguments(&ty, |part| self.known(part)),
        }
    }

    fn defaulted(&self, ty: &Type) -> Type {
        let ty = self.known(ty);
        match position(&ty) {
            Some(index) => Type::Int(self.unknowns.open[index].default.unwrap_or(IntType::I64)),
            None => map_arguments(&ty, |part| self.defaulted(part)),
        }
    }

    pub(super) fn is_unknown(&self, ty: &Type) -> bool {
        position(&self.known(ty)).is_some()
    }

    /// Whether nothing is known of `ty`, not even that it is an integer.
    pub(super) fn is_wholly_unknown(&self, ty: &Type) -> bool {
        position(&self.known(ty)).is_some_and(|index| self.unknowns.open[index].default.is_none())
    }

    /// Whether `ty` is an integer; an unknown becomes one.
    pub(super) fn make_integer(&mut self, ty: &Type) -> bool {
        let ty = self.known(ty);
        match position(&ty) {
            Some(index) => {
                self.unknowns.open[index].default.get_or_insert(IntType::I64);
                true
            }
            None => ty.is_integer(),
        }
    }

    /// Makes two types the same, if they can be. Outside code, all integers are alike.
    pub(super) fn unify(&mut self, a: &Type, b: &Type) -> bool {
        let (a, b) = (self.representative(a), self.representative(b));
        if a == b {
            return true;
        }
        for (unknown, other) in [(&a, &b), (&b, &a)] {
            if let Some(index) = position(unknown).filter(|index| self.unknowns.open[*index].answer.is_none()) {
                return self.answer(index, unknown, other);
            }
        }
        for (solved, other) in [(&a, &b), (&b, &a)] {
            if let Some(index) = position(solved) {
                let answer = self.known(solved);
                // A generic function should be the same instance whichever argument names its type.
                if let (Type::Exact, machine @ Type::Int(_), false) = (&answer, self.known(other), self.in_code()) {
                    self.unknowns.open[index].answer = Some(machine);
                }
                return self.unify(&answer, other);
            }
        }
        if a.is_integer() && b.is_integer() {
            return !self.in_code();
        }
        a.has_head_of(&b) && a.arguments().into_iter().zip(b.arguments()).all(|(a, b)| self.unify(a, b))
    }

    fn answer(&mut self, index: usize, unknown: &Type, other: &Type) -> bool {
        let other = self.known(other);
        if !is_small(&other) || is_written_with(&other, &|part| part == unknown) {
            return false;
        }
        if let Some(default) = self.unknowns.open[index].default {
            if !(self.make_integer(&other) || other == Type::Float && self.in_atom()) {
                return false;
            }
            if let Some(other) = position(&other).filter(|_| default != IntType::I64) {
                self.unknowns.open[other].default = Some(default);
            }
        }
        self.unknowns.open[index].answer = Some(if other == Type::Natural { Type::Exact } else { other });
        true
    }

    /// `expr`, as a value of the type that its context wants.
    pub(super) fn coerce(&mut self, expr: Expr, want: &Type) -> Outcome<Expr> {
        if expr.ty == *want {
            return Ok(expr);
        }
        let (span, want) = (self.span(&expr), self.known(want));
        let expr = self.with_marks_of(expr, &want)?;
        if want == Type::Float && self.promotes(&expr) {
            return Ok(self.cast_to_float(expr, span));
        }
        if self.at_prompt && self.in_code() && expr.ty == Type::Exact && matches!(want, Type::Int(_)) {
            return Ok(self.node(ExprKind::Conform(expr.into()), want, span));
        }
        if self.unify(&expr.ty, &want) { Ok(expr) } else { Err(self.mismatch(span, &want, &expr.ty).into()) }
    }

    pub(super) fn mismatch(&self, span: Span, want: &Type, found: &Type) -> Diagnostic {
        let (want, found) = (self.known(want), self.known(found));
        let message = format!("expected {}, found {}", self.describe(&want), self.describe(&found));
        let mut error = Diagnostic::error(Code::Type, span, message);
        error.help = match (&want, &found) {
            _ if let Some(help) = namesakes(&want, &found) => Some(help),
            (Type::Int(to), Type::Int(_) | Type::Float) => Some(format!("convert it with `as {to}`")),
            (Type::Float, found) if found.is_integer() => Some("convert it with `as f64`".into()),
            (Type::Bool, found) if found.is_integer() => Some("compare it, as in `… != 0`".into()),
            (Type::Data(name, _), _) if let Some(door) = self.environment.doors.get(name) => {
                Some(format!("get the token from `{}`", door.name))
            }
            (Type::Data(name, _), _) if let Some(prop) = crate::check::prop_of(*name) => {
                Some(format!("prove it of a value with `establish::<{prop}>(…)`"))
            }
            (_, Type::Data(name, _))
                if crate::check::prop_of(*name).is_some() && !self.environment.doors.contains_key(name) =>
            {
                Some("what a token is about is its `.value`".into())
            }
            (Type::Data(name, _), _) if name.is_function_value() => {
                Some("each function value has a type of its own: choose between the calls instead".into())
            }
            (Type::Data(name, _), _) if self.environment.data[name].sealed => {
                Some(format!("`{name}` is sealed: get one from a `#[boundary]` that returns it"))
            }
            _ => super::marks::door_advice(&found),
        };
        error
    }

    pub(super) fn describe(&self, ty: &Type) -> String {
        match self.known(ty) {
            Type::Exact | Type::Natural => "an integer".into(),
            ty if self.is_unknown(&ty) && !self.is_wholly_unknown(&ty) => "an integer".into(),
            ty if ty.is_unit() => "no value".into(),
            ty => format!("`{}`", type_name(&ty, &self.type_params, self.spelling)),
        }
    }

    /// The type of `expr`, where what follows depends on it.
    pub(super) fn needed_type(&self, expr: &Expr) -> Outcome<Type> {
        if self.is_wholly_unknown(&expr.ty) {
            return advise(Code::Type, self.span(expr), "the type of this is not known yet", "write it at its `let`");
        }
        Ok(self.known(&expr.ty))
    }

    pub(super) fn read_type(&mut self, written: &ast::Type) -> Outcome<Type> {
        let (environment, module, type_params) = (self.environment, self.module, self.type_params.clone());
        let (mut mentions, own) = (Vec::new(), self.owner.own.clone());
        let mut infer = |span| self.unknown(span, 0);
        let infer = Some(&mut infer as _);
        let ty = TypeReader { environment, module, type_params: &type_params, own, mentions: &mut mentions, infer }
            .read(written)?;
        self.uses.mentions.extend(mentions);
        Ok(ty)
    }

    /// One type for each of an item's `count` type parameters: those written on `path`, or else unknowns.
    pub(super) fn type_arguments(&mut self, path: &ast::Path, count: usize) -> Outcome<Vec<Type>> {
        match path.args.len() {
            0 => (1..=count).map(|slot| self.unknown(path.span, slot)).collect(),
            given if given == count => path.args.iter().map(|written| self.read_type(written)).collect(),
            given => {
                let takes = crate::check::failure::counted(count, "type argument");
                fail(Code::Type, path.span, format!("`{}` takes {takes}, but has {given}", path.last().name))
            }
        }
    }

    pub(super) fn require_small(&self, expr: &Expr) -> Outcome<()> {
        if is_small(&self.known(&expr.ty)) {
            return Ok(());
        }
        fail(Code::Limit, self.span(expr), format!("the type of this has more than {MAX_TYPE_PARTS} parts"))
    }
}

/// Tuples of tuples double in size with each `let`.
pub fn is_small(ty: &Type) -> bool {
    let mut pending = vec![ty];
    let mut parts = std::iter::from_fn(|| pending.pop().inspect(|part| pending.extend(part.arguments())));
    parts.nth(MAX_TYPE_PARTS).is_none()
}

/// Tells apart two modules' types of one name, which a message spells alike.
pub(super) fn namesakes(first: &Type, second: &Type) -> Option<String> {
    match (first, second) {
        (Type::Data(one, _), Type::Data(other, _)) if one.item == other.item && one.module != other.module => {
            Some(format!("the first `{one}` is from `{}`, and the second from `{}`", one.module, other.module))
        }
        _ => first.arguments().into_iter().zip(second.arguments()).find_map(|(one, other)| namesakes(one, other)),
    }
}
