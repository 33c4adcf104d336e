//! `let x;`, which gets its value later. The IR has no variable without a value, so this one starts with a blank that
//! no way through the code can read; or, if its type has none, it is the content of an `Option`.

use super::nodes::{NONE, SOME, option_of};
use super::{Access, Lowerer, flow};
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Local, Place, Prim, Type};
use crate::syntax::ast;

const MAX_BLANK_DEPTH: usize = 3;

fn assigns(node: &Expr, local: Local) -> bool {
    matches!(&node.kind, ExprKind::Assign(place, _) if place.root == local && place.steps.is_empty())
}

fn changes(node: &Expr, local: Local) -> bool {
    node.places().iter().any(|place| place.root == local)
}

impl Lowerer<'_> {
    pub(super) fn declare_deferred(
        &mut self,
        (name, is_mutable): (ast::Ident, bool),
        written: Option<&ast::Type>,
        span: Span,
    ) -> Outcome<Expr> {
        self.require_statements(span, "a `let` without a value")?;
        let ty = match written {
            Some(written) => self.read_type(written)?,
            None => self.unknown(name.span, 0)?,
        };
        let placeholder = self.node(ExprKind::Arbitrary, ty, span);
        let (refinement, (local, bound)) =
            (self.refinement(written), self.bind(Some(name.name), placeholder, Access::Assignable, span));
        self.refined.extend((self.in_code() && !refinement.is_empty()).then_some((local, refinement)));
        self.deferred.push((local, is_mutable || self.in_atom()));
        Ok(bound)
    }

    /// `scope` starts with the `Let` of `local`.
    pub(super) fn close_deferred(&mut self, local: Local, scope: &mut [Expr]) -> Outcome<()> {
        let Some((_, is_mutable)) = self.deferred.iter().find(|(own, _)| *own == local) else { return Ok(()) };
        let (bound, scope) = scope.split_first_mut().expect("the `Let` is there");
        self.require_assigned(local, *is_mutable, scope)?;
        let (ty, span) = (self.locals[local.index()].ty.clone(), self.span(bound));
        if let Some(blank) = self.blank(&ty, MAX_BLANK_DEPTH, span) {
            bound.kind = ExprKind::Let(local, blank.into());
            return Ok(());
        }
        if self.refined.iter().any(|(refined, _)| *refined == local) {
            return self.lacks(span, "a `let` of this refinement type without a value", "give it its value here");
        }
        let optional = option_of(ty);
        let none = self.node(ExprKind::Construct(NONE, Vec::new()), optional.clone(), span);
        let (root, holder) = self.bind(None, none, Access::Assignable, span);
        *bound = holder;
        for statement in scope.iter_mut() {
            statement.rewrite(&mut |node| {
                if let (true, ExprKind::Assign(place, value)) = (assigns(node, local), &mut node.kind) {
                    let (span, content) = (self.span(value), std::mem::replace(&mut **value, Expr::exact(0)));
                    **value = self.node(ExprKind::Construct(SOME, vec![content]), optional.clone(), span);
                    // A mutant without it would read what is not there.
                    (*place, node.written) = (Place { root, steps: Vec::new() }, false);
                }
            });
        }
        let whole = self.read(root, span);
        let content = self.field(whole, SOME, 0, span);
        self.substitute(local, &content, scope);
        Ok(())
    }

    fn require_assigned(&self, local: Local, is_mutable: bool, scope: &[Expr]) -> Outcome<()> {
        let name = self.locals[local.index()].name.unwrap_or_default();
        let is_hole = |node: &Expr| matches!(node.kind, ExprKind::Hole { .. });
        flow::follow(scope, true, &self.relayed, &mut |node, may_lack| {
            let sets = assigns(node, local) || is_hole(node) && changes(node, local);
            if may_lack && !sets && (node.as_local() == Some(local) || changes(node, local)) {
                let help = "assign it on every way to here, or give it a value at its `let`";
                return advise(Code::Name, self.span(node), format!("`{name}` may have no value yet"), help);
            }
            Ok(may_lack && !sets)
        })?;
        flow::follow(scope, false, &self.relayed, &mut |node, may_have| {
            let is_changed = !is_mutable && !is_hole(node) && changes(node, local);
            if is_changed && may_have {
                let message = format!("`{name}` cannot be changed, and may have its value already");
                return advise(Code::Ownership, self.span(node), message, format!("bind it with `let mut {name}`"));
            }
            Ok(may_have || is_changed)
        })
    }

    /// A value that any code may make, and that has no goal.
    fn blank(&mut self, ty: &Type, depth: usize, span: Span) -> Option<Expr> {
        let kind = match ty {
            Type::Bool => ExprKind::Bool(false),
            Type::Int(_) | Type::Exact | Type::Natural => ExprKind::Int(0.into()),
            Type::Float => self.float(0.0, span).kind,
            Type::Str => ExprKind::Text([].into()),
            Type::Seq(_) => ExprKind::Prim(Prim::Sequence, Vec::new()),
            _ if ty.is_unit() => ExprKind::Block(Vec::new()),
            Type::Tuple(_) | Type::Data(..) if depth > 0 && self.is_free(ty) => {
                let fields =
                    self.environment.fields(ty, 0).into_iter().map(|field| self.blank(&field, depth - 1, span));
                ExprKind::Construct(0, fields.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(self.node(kind, ty.clone(), span))
    }

    /// Whether any fields make a value of a tuple or a data type.
    fn is_free(&self, ty: &Type) -> bool {
        let Type::Data(name, _) = ty else { return true };
        let data = self.environment.get_data(*name).filter(|_| ty.task_result().is_none() && !name.is_function_value());
        data.is_some_and(|data| data.invariants.is_empty() && !data.sealed && !data.unique && !data.variants.is_empty())
    }
}
