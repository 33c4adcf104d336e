//! `establish`, and the claims of a `prop` or a `machine` as the invariants of a struct around their subject.

use std::sync::Arc;

use ustr::Ustr;

use super::calls::require_arguments;
use super::clauses::conjuncts;
use super::{Access, Lowerer, Mode, Uses};
use crate::check::failure::{Outcome, advise};
use crate::check::resolve::environment::Environment;
use crate::diagnostic::{Code, Span};
use crate::ir::{Body, Expr, ExprKind, Function, FunctionKind, Name, Origin, Param, Passing, Token, Type};
use crate::syntax::ast;

/// A spec function for each conjunct, and one for the conditions of the `written` type. Each takes a `wrapper`, whose
/// one field the claims know as `subject`.
pub fn claims_about(
    environment: &Environment,
    wrapper: Name,
    (subject, held, written): (Ustr, &Type, &ast::Type),
    claims: &[&ast::Expr],
) -> Outcome<(Vec<Name>, Uses)> {
    let (mut names, mut uses) = (Vec::new(), Uses::default());
    let refinement = environment.refinement(wrapper.module, &[], written);
    let of_type = (!refinement.is_empty()).then_some(None);
    for (number, conjunct) in (1..).zip(claims.iter().flat_map(|claim| conjuncts(claim)).map(Some).chain(of_type)) {
        let span = conjunct.map_or(written.span, |conjunct| conjunct.span);
        let mut lowerer = Lowerer::new(environment, wrapper.module, span);
        (lowerer.mode, lowerer.parameters) = (Mode::Clause, 1);
        let whole = lowerer.declare(None, (Type::Data(wrapper, [].into()), None), Access::Fixed);
        let result = lowerer.declare_result(&Type::Bool);
        let of = lowerer.read(whole, span).into();
        let part = lowerer.node(ExprKind::Field { of, variant: 0, field: 0 }, held.clone(), span);
        let (local, bound) = lowerer.bind(Some(subject), part, Access::Fixed, span);
        lowerer.subject = (subject == "self").then_some(local);
        let claim = lowerer.settled(span, |this| match conjunct {
            Some(conjunct) => this.expect(conjunct, &Type::Bool),
            None => {
                let value = this.read(local, span);
                let claims = this.claims(&refinement, &value, None)?;
                Ok(this.all_of(claims).map_or_else(|| this.truth(true, span), |(claim, _)| claim))
            }
        })?;
        let body = Body::Code(lowerer.node(ExprKind::Block(vec![bound, claim]), Type::Bool, span));
        uses.merge(std::mem::take(&mut lowerer.uses));
        let name = Name { module: wrapper.module, item: format!("{wrapper}.inv#{number}").into() };
        let function = lowerer.finish(name, FunctionKind::Spec { opaque: false }, result, body);
        let params = vec![Param { local: whole, passing: Passing::Value }];
        uses.generated.push(Arc::new(Function { origin: Origin::Generated, params, ..function }));
        names.push(name);
    }
    Ok((names, uses))
}

/// A function with nothing in it, for the checker to write.
pub fn blank(environment: &Environment, name: Name, span: Span, kind: FunctionKind) -> Function {
    Lowerer::new(environment, name.module, span).finish(name, kind, crate::ir::Local(0), Body::Broken)
}

impl Lowerer<'_> {
    /// `establish::<P>(value)`, or in its door `establish::<P>()`.
    pub(super) fn establish(&mut self, path: &ast::Path, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let token = self.environment.token(self.module, path)?;
        self.uses.mentions.push((token, path.span));
        // The validator answers for code.
        if let Some(Token::Door(door)) = self.environment.data(token).token.filter(|_| !self.in_code()) {
            return advise(
                Code::Type,
                span,
                format!("only `{door}` can make an `{token}`"),
                "take the token as a parameter",
            );
        }
        let ty = Type::Data(token, [].into());
        let held = self.environment.fields(&ty, 0);
        require_arguments("establish", args, held.len(), span)?;
        let fields = args.iter().zip(&held).map(|(arg, ty)| self.expect(arg, ty)).collect::<Outcome<_>>()?;
        Ok(self.node(ExprKind::Construct(0, fields), ty, span))
    }
}
