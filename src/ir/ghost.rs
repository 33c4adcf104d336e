//! `Ghost<T>`, the library's struct that carries a spec value through code. Its content is made and read only in spec
//! mode, and is valid for its type but for the length of its collections.

use super::{Expr, ExprKind, Function, Name, Program, Type};

impl Name {
    pub fn is_ghost(self) -> bool {
        self.item == "Ghost" && self.module == "std/ghost"
    }
}

impl Type {
    /// The `T` of a `Ghost<T>`.
    pub fn ghost_content(&self) -> Option<&Type> {
        match self {
            Type::Data(name, arguments) if name.is_ghost() => arguments.first(),
            _ => None,
        }
    }
}

impl Expr {
    pub fn makes_ghost(&self) -> bool {
        matches!(self.kind, ExprKind::Construct(..)) && self.ty.ghost_content().is_some()
    }

    pub fn opens_ghost(&self) -> bool {
        matches!(&self.kind, ExprKind::Field { of, .. } if of.ty.ghost_content().is_some())
    }
}

impl Function {
    /// If so, its ghost statements may bear on the values that it gives back.
    pub fn makes_ghosts(&self) -> bool {
        self.body.expr().is_some_and(|body| body.descendants().any(Expr::makes_ghost))
    }
}

impl Program {
    pub fn holds_ghost(&self, ty: &Type) -> bool {
        let mut names = Default::default();
        self.collect_types(ty, &mut names);
        names.iter().any(|name| name.is_ghost())
    }
}
