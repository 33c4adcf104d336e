//! The ways to write a bound. Each reader brings them to one form here, in which a closure is a parameter of a function
//! type, `impl Trait` is a type parameter, and `where` holds only what cannot stand at a type parameter.

use super::{Attribute, Body, Contract, Expr, Function, FunctionKind, Generic, Group, GroupKind};
use super::{Block, ExprKind, Pattern, PatternKind, Statement, StatementKind};
use super::{Ident, Item, ItemKind, ParamMode, Path, Type, TypeKind};

/// `T::Item: Ord`, after `where`.
#[derive(Clone, Debug, PartialEq)]
pub struct Predicate {
    pub ty: Type,
    pub bounds: Vec<Path>,
}

/// Gives the type parameters their own predicates, and the others back.
pub fn merge_predicates(generics: &mut [Generic], mut predicates: Vec<Predicate>) -> Vec<Predicate> {
    predicates.retain_mut(|predicate| {
        let own = generics.iter_mut().find(|generic| predicate.ty.is_named(generic.name));
        own.map(|generic| generic.bounds.append(&mut predicate.bounds)).is_none() && !predicate.bounds.is_empty()
    });
    predicates
}

/// The function type that one of the bounds is: `Fn(A) -> R` is the path `Fn` with that one argument.
fn function_among(bounds: &[Path]) -> Option<&Type> {
    bounds
        .iter()
        .flat_map(|bound| &bound.args)
        .find(|arg| matches!(arg.kind, TypeKind::Function { .. }))
        .filter(|_| bounds.iter().any(|bound| ["Fn", "FnMut", "FnOnce"].contains(&bound.last().name.as_str())))
}

impl Type {
    fn is_named(&self, name: Ident) -> bool {
        matches!(&self.kind, TypeKind::Named(path) if path.as_ident().is_some_and(|only| only.name == name.name))
    }

    /// Puts a new type parameter for each `impl Trait`.
    fn name_impls(&mut self, generics: &mut Vec<Generic>) {
        match &mut self.kind {
            TypeKind::Impl(bounds) => {
                bounds.iter_mut().flat_map(|bound| &mut bound.args).for_each(|arg| arg.name_impls(generics));
                let text = format!("impl {}", bounds.first().map_or("", |first| first.last().name.as_str()));
                let earlier = generics.iter().filter(|generic| generic.name.name.starts_with(&text)).count();
                let text = if earlier == 0 { text } else { format!("{text} ({})", earlier + 1) };
                let name = Ident { name: text.into(), span: self.span };
                generics.push(Generic { name, bounds: std::mem::take(bounds) });
                self.kind = TypeKind::Named(name.into());
            }
            TypeKind::Named(Path { args: parts, .. }) | TypeKind::Tuple(parts) => {
                parts.iter_mut().for_each(|part| part.name_impls(generics));
            }
            TypeKind::Ref { inner, .. }
            | TypeKind::Slice(inner)
            | TypeKind::Array { element: inner, .. }
            | TypeKind::Binding { ty: inner, .. } => {
                inner.name_impls(generics);
            }
            _ => {}
        }
    }
}

impl Expr {
    /// `{ let value: ty = self; value }`, for the body of a closure whose result has a written type.
    pub fn of_type(self, ty: Option<Type>) -> Expr {
        let Some(name) = ty.as_ref().map(|ty| Ident { name: "the value".into(), span: ty.span }) else { return self };
        let pattern = Pattern { kind: PatternKind::Binding { name, mutable: false, pattern: None }, span: name.span };
        let (span, tail) = (name.span.to(self.span), Expr { kind: ExprKind::Path(name.into()), span: name.span });
        let statements = vec![Statement { kind: StatementKind::Let { ghost: false, pattern, ty, value: self }, span }];
        Expr { kind: ExprKind::Block(Block { statements, tail: Some(tail.into()), span }), span }
    }
}

impl Generic {
    /// Whether it was written as `impl Trait`, so that no call gives it an argument.
    pub fn is_anonymous(&self) -> bool {
        self.name.name.starts_with("impl ")
    }
}

impl Function {
    /// Takes in its `where` clause, and gives each of its bounds the one form.
    pub fn settle_bounds(&mut self, predicates: Vec<Predicate>) {
        self.params.iter_mut().flat_map(|param| &mut param.ty).for_each(|ty| ty.name_impls(&mut self.generics));
        self.contract.predicates = merge_predicates(&mut self.generics, predicates);
        self.generics.retain(|generic| {
            let Some(function) = function_among(&generic.bounds) else { return true };
            let mut is_unused = true;
            for param in &mut self.params {
                let Some(ty) = &mut param.ty else { continue };
                if ty.is_named(generic.name)
                    || matches!(&ty.kind, TypeKind::Ref { inner, .. } if inner.is_named(generic.name))
                {
                    (ty.kind, param.mode, is_unused) = (function.kind.clone(), ParamMode::Plain, false);
                }
            }
            is_unused
        });
    }

    /// The function without parameters that a trait's constant is. Its item needs `Attribute::constant`.
    pub fn of_constant(name: Ident, ty: Type, value: Option<Expr>) -> Function {
        Function {
            kind: FunctionKind::Exec,
            trusted: None,
            name,
            generics: Vec::new(),
            params: Vec::new(),
            signature: name.span.to(ty.span),
            result: Some(ty),
            result_name: None,
            contract: Contract::default(),
            body: value.map_or(Body::Absent, Body::Expr),
        }
    }
}

impl Attribute {
    /// No source can write it, since the word is reserved.
    pub const CONSTANT: &str = "const";

    pub fn constant(name: Ident) -> Attribute {
        Attribute { name: Ident { name: Attribute::CONSTANT.into(), ..name }, args: Vec::new(), span: name.span }
    }
}

impl Group {
    /// The constants of a trait and of its impls become methods, since their values depend on the impl.
    pub fn settle_constants(&mut self) {
        let is_of_a_trait = matches!(self.kind, GroupKind::Trait { .. } | GroupKind::Impl { of: Some(_), .. });
        for Item { kind, attributes, .. } in self.members.iter_mut().filter(|_| is_of_a_trait) {
            if let ItemKind::Const(constant) = kind {
                attributes.push(Attribute::constant(constant.name));
                let (ty, value) = (constant.ty.clone(), constant.value.clone());
                *kind = ItemKind::Function(Function::of_constant(constant.name, ty, Some(value)));
            }
        }
    }
}

impl Path {
    const QUALIFIER: &str = "<…>";

    /// `<ty as of>` or `<ty>`. The caller adds the segments and the type arguments that follow it.
    pub fn qualified(ty: Type, of: Option<Path>, span: crate::diagnostic::Span) -> Path {
        let qualifier = Type { kind: TypeKind::As { ty: ty.into(), of }, span };
        Path { segments: vec![Ident { name: Path::QUALIFIER.into(), span }], args: vec![qualifier], span }
    }

    /// The type and the trait of a path that starts with `<`.
    pub fn qualifier(&self) -> Option<(&Type, Option<&Path>)> {
        match &self.args.first()?.kind {
            TypeKind::As { ty, of } => Some((ty, of.as_ref())),
            _ => None,
        }
    }

    /// The type arguments, without a qualifier.
    pub fn own_args(&self) -> &[Type] {
        &self.args[usize::from(self.qualifier().is_some())..]
    }
}
