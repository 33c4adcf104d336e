//! The passes that settle an item's types, coercions, and how a mismatch is worded.

use super::{Lowerer, Mode};
use crate::check::failure::{Outcome, advise, fail};
use crate::check::infer::unifier::Leniency;
use crate::check::resolve::names::prop_of;
use crate::check::resolve::types::{MAX_TYPE_PARTS, TypeReader, is_small, type_name};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, ExprKind, IntType, Token, Type};
use crate::syntax::ast;

const MAX_PASSES: usize = 6;

impl Lowerer<'_> {
    /// Runs `lower` until a pass meets no unknown type.
    pub(super) fn settled<T>(&mut self, span: Span, lower: impl Fn(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (extent, depth, counts) = (self.extent(), self.scope.len(), (self.loop_count, self.assert_count));
        let (mentions, generated) = (self.uses.mentions.len(), self.uses.generated.len());
        for _ in 0..MAX_PASSES {
            let lowered = lower(self).inspect_err(|_| self.types.abandon_pass())?;
            if self.types.is_final() {
                return Ok(lowered);
            }
            self.learn_all();
            self.types.end_pass(&self.usual_integer());
            self.recovery.is_guessing = self.recovery.has_failed();
            self.truncate(extent);
            self.scope.truncate(depth);
            self.uses.mentions.truncate(mentions);
            self.uses.generated.truncate(generated);
            (self.loop_count, self.assert_count) = counts;
        }
        advise(Code::Type, span, "the types here cannot be worked out", "write the type of each `let`")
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
            Mode::Code if !self.types.is_final() => Ok(None),
            Mode::Code => {
                // No earlier pass has read this part, so its errors are its own.
                let outer = std::mem::take(&mut self.recovery.is_guessing);
                let lowered = self.recovering(|this| this.enclosed(mode, |this| this.settled(span, lower)));
                self.recovery.is_guessing = outer;
                lowered
            }
            Mode::Proof | Mode::Definition | Mode::Clause => self.enclosed(mode, lower).map(Some),
        }
    }

    pub(super) fn unknown(&mut self, span: Span, slot: usize) -> Outcome<Type> {
        self.types.unknown((span, slot), None)
    }

    pub(super) fn unknown_integer(&mut self, span: Span, default: IntType) -> Outcome<Type> {
        self.types.unknown((span, 0), Some(default))
    }

    /// Makes two types the same, if they can be.
    pub(super) fn unify(&mut self, a: &Type, b: &Type) -> bool {
        self.types.unify(
            a,
            b,
            Leniency { mixes_integers: !self.in_code() && !self.in_rust(), promotes: self.in_atom() },
        )
    }

    /// `expr`, as a value of the type that its context wants.
    pub(super) fn coerce(&mut self, expr: Expr, want: &Type) -> Outcome<Expr> {
        if expr.ty == *want {
            return Ok(expr);
        }
        let (span, want) = (self.span(&expr), self.types.known(want));
        let expr = self.with_marks_of(expr, &want)?;
        let expr = self.with_length_of(expr, &want)?;
        let expr = self.as_kind_of_string(expr, &want)?;
        if want == Type::Float && self.promotes(&expr) {
            return Ok(self.cast_to_float(expr, span));
        }
        if self.in_verus_spec() && want.is_integer() && self.types.known(&expr.ty).is_integer() {
            return Ok(self.narrowed(expr, &want, span));
        }
        if self.at_prompt && self.in_code() && expr.ty == Type::Exact && matches!(want, Type::Int(_)) {
            return Ok(self.node(ExprKind::Conform(expr.into()), want, span));
        }
        if self.unify(&expr.ty, &want) { Ok(expr) } else { Err(self.mismatch(span, &want, &expr.ty).into()) }
    }

    pub(super) fn mismatch(&self, span: Span, want: &Type, found: &Type) -> Diagnostic {
        let (want, found) = (self.types.known(want), self.types.known(found));
        let message = format!("expected {}, found {}", self.describe(&want), self.describe(&found));
        let mut error = Diagnostic::error(Code::Type, span, message);
        let token = |name| self.environment.data(name).token;
        error.help = match (&want, &found) {
            _ if let Some(help) = namesakes(&want, &found) => Some(help),
            (Type::Int(to), from) if to.is_char() && *from != Type::U8 => {
                from.is_integer().then(|| "convert it with `char::from_u32(…)`".into())
            }
            (Type::Int(to), Type::Int(_) | Type::Float) => Some(format!("convert it with `as {to}`")),
            (_, found) if found.ghost_content().is_some() && self.in_code() => {
                Some("code cannot read a ghost; use it in a contract or a proof".into())
            }
            (Type::Float, found) if found.is_integer() => Some("convert it with `as f64`".into()),
            (Type::Bool, found) if found.is_integer() => Some("compare it, as in `… != 0`".into()),
            (Type::Data(name, _), _) if let Some(Token::Door(door)) = token(*name) => {
                Some(format!("get the token from `{door}`"))
            }
            (Type::Data(name, _), _) if let Some(prop) = prop_of(*name) => {
                Some(format!("prove it of a value with `establish::<{prop}>(…)`"))
            }
            (_, Type::Data(name, _)) if token(*name) == Some(Token::Claim) => {
                Some("what a token is about is its `.value`".into())
            }
            (Type::Data(name, _), _) if name.is_function_value() => {
                Some("each function value has a type of its own: choose between the calls instead".into())
            }
            (Type::Data(name, _), _) if self.environment.data(*name).sealed => {
                Some(format!("`{name}` is sealed: get one from a `#[boundary]` that returns it"))
            }
            _ => super::marks::door_advice(&found),
        };
        error
    }

    pub(super) fn describe(&self, ty: &Type) -> String {
        match self.types.known(ty) {
            Type::Exact | Type::Natural if !self.in_rust() => "an integer".into(),
            ty if self.types.is_unknown(&ty) && !self.types.is_wholly_unknown(&ty) => "an integer".into(),
            ty if ty.is_unit() => "no value".into(),
            ty => format!("`{}`", type_name(&ty, &self.type_params, self.spelling)),
        }
    }

    /// The type of `expr`, where what follows depends on it.
    pub(super) fn needed_type(&self, expr: &Expr) -> Outcome<Type> {
        if self.types.is_wholly_unknown(&expr.ty) {
            if self.recovery.has_failed() {
                return Err(crate::check::failure::Failure::Echo.into());
            }
            return advise(Code::Type, self.span(expr), "the type of this is not known yet", "write it at its `let`");
        }
        Ok(self.types.known(&expr.ty))
    }

    pub(super) fn read_type(&mut self, written: &ast::Type) -> Outcome<Type> {
        let (environment, module, type_params) = (self.environment, self.module, self.type_params.clone());
        let (mut mentions, owner) = (Vec::new(), &self.owner.clone());
        let mut infer = |span| self.unknown(span, 0);
        let infer = Some(&mut infer as _);
        let ty = TypeReader { environment, module, type_params: &type_params, owner, mentions: &mut mentions, infer }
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
        if is_small(&self.types.known(&expr.ty)) {
            return Ok(());
        }
        fail(Code::Limit, self.span(expr), format!("the type of this has more than {MAX_TYPE_PARTS} parts"))
    }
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
