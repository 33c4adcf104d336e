//! Type aliases, and the conditions that `where` puts on a written type. The IR has only the type underneath:
//! the conditions become clauses and invariants.

use std::sync::Arc;

use ustr::Ustr;

use super::environment::Environment;
use super::names::{Definition, Meaning, Namespace};
use crate::ir::Type;
use crate::syntax::ast;

/// The conditions on a type, and on the types written inside it.
#[derive(Clone, Debug, Default)]
pub struct Refinement {
    pub conditions: Vec<Condition>,
    /// In the order of `Type::arguments`.
    pub arguments: Vec<Refinement>,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub claim: Arc<ast::Expr>,
    /// The module of the alias that has it, where it sees no variable but its own.
    pub alias_module: Option<Ustr>,
}

impl Refinement {
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.arguments.iter().all(Refinement::is_empty)
    }

    /// What the arguments of a data type ask of a field that is declared as `ty`.
    pub fn of_field(&self, ty: &Type) -> Refinement {
        match ty {
            Type::Param(position) => self.arguments.get(usize::from(*position)).cloned().unwrap_or_default(),
            _ => Refinement {
                conditions: Vec::new(),
                arguments: ty.arguments().into_iter().map(|inner| self.of_field(inner)).collect(),
            },
        }
    }
}

impl Environment {
    /// Of a type that has been read without an error.
    pub fn refinement(&self, module: Ustr, type_params: &[Ustr], written: &ast::Type) -> Refinement {
        let params: Vec<_> = type_params.iter().map(|name| (*name, Refinement::default())).collect();
        self.refinement_with(module, false, &params, written)
    }

    fn refinement_with(
        &self,
        module: Ustr,
        in_alias: bool,
        params: &[(Ustr, Refinement)],
        ty: &ast::Type,
    ) -> Refinement {
        let inner = |ty: &ast::Type| self.refinement_with(module, in_alias, params, ty);
        let around =
            |types: &[ast::Type]| Refinement { conditions: Vec::new(), arguments: types.iter().map(inner).collect() };
        match &ty.kind {
            ast::TypeKind::Where { base, condition } => {
                let mut refinement = inner(base);
                let claim = Arc::new((**condition).clone());
                refinement.conditions.push(Condition { claim, alias_module: in_alias.then_some(module) });
                refinement
            }
            ast::TypeKind::Ref { inner: referent, .. } => inner(referent),
            ast::TypeKind::Slice(element) | ast::TypeKind::Array { element, .. } => {
                around(std::slice::from_ref(element))
            }
            ast::TypeKind::Tuple(parts) => around(parts),
            ast::TypeKind::Function { .. }
            | ast::TypeKind::Impl(_)
            | ast::TypeKind::Binding { .. }
            | ast::TypeKind::As { .. }
            | ast::TypeKind::Infer => Refinement::default(),
            ast::TypeKind::Named(path) => {
                if let Some((_, given)) =
                    path.as_ident().and_then(|only| params.iter().find(|(name, _)| *name == only.name))
                {
                    return given.clone();
                }
                match self.resolve(module, &path.segments, Namespace::Types) {
                    Ok(Some(Meaning::Item(name, Definition::Alias))) => {
                        let alias = self.alias(name);
                        let names = alias.generics.iter().map(|generic| generic.name.name);
                        let given: Vec<_> = names.zip(path.args.iter().map(inner)).collect();
                        self.refinement_with(name.module, true, &given, &alias.ty)
                    }
                    Ok(None) if path.last().name == "Box" => path.args.first().map(inner).unwrap_or_default(),
                    _ => around(&path.args),
                }
            }
        }
    }
}
