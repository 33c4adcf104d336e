//! Associated types. Each is one more parameter of its trait, so a bound or an impl already says which type it is.

use ustr::Ustr;

use super::Context;
use super::evidence::{Reason, Unmet};
use crate::check::failure::{Failure, Outcome, advise, fail};
use crate::check::resolve::environment::Environment;
use crate::check::resolve::traits::Named;
use crate::check::resolve::types::{TypeReader, type_name};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Name, Spelling, Type};
use crate::syntax::ast;

impl TypeReader<'_> {
    /// None unless the path is like `T::Item`, `Self::Item` or `<T as Trait>::Item`.
    pub fn projection(&mut self, path: &ast::Path) -> Outcome<Option<Type>> {
        let ([first, name, rest @ ..], qualifier) = (&path.segments[..], path.qualifier()) else { return Ok(None) };
        let (subject, of) = match (qualifier, self.parameter(first.name)) {
            (Some((subject, of)), _) => (self.read(subject)?, of),
            (None, Some(subject)) => (subject, None),
            (None, None) if let ("Self", Some(own)) = (first.name.as_str(), &self.owner.own) => (own.clone(), None),
            (None, None) => return Ok(None),
        };
        if let Some(argument) = path.own_args().first() {
            return self.environment.lacks(self.module, argument.span, "an associated type with type parameters");
        }
        let first = match of {
            Some(of) => self.through_trait(subject, of, *name)?,
            None => self.through_bounds(&subject, *name)?,
        };
        rest.iter().try_fold(first, |subject, name| self.through_bounds(&subject, *name)).map(Some)
    }

    fn through_bounds(&self, subject: &Type, name: ast::Ident) -> Outcome<Type> {
        let bounds = self.owner.implied.iter().chain(&self.owner.bounds).filter(|bound| bound.subject() == subject);
        let mut found = bounds.filter_map(|bound| {
            Some(&bound.types[self.environment.declared_trait(bound.of_trait()?).associated_type(&name.name)?])
        });
        let (subject, own) = (type_name(subject, self.type_params, Spelling::Thermite), name.name);
        match found.next() {
            Some(first) if found.all(|other| other == first) => Ok(first.clone()),
            Some(_) => {
                let message = format!("two of the bounds of `{subject}` have a type `{own}`");
                advise(Code::Type, name.span, message, format!("write `<{subject} as Trait>::{own}`"))
            }
            None if self.environment.is_rust(self.module) => {
                crate::check::failure::unsupported(name.span, format!("`{subject}::{own}` here"))
            }
            None => {
                let message = format!("no bound of `{subject}` has a type `{own}`");
                advise(Code::Type, name.span, message, "only a function, a trait or an `impl` has its bounds' types")
            }
        }
    }

    fn through_trait(&mut self, subject: Type, written: &ast::Path, name: ast::Ident) -> Outcome<Type> {
        let environment = self.environment;
        let Named::Trait(of) = environment.bound_named(self.module, written, self.mentions)? else {
            return fail(Code::Type, name.span, format!("`{}` has no type `{}`", written.last().name, name.name));
        };
        let declared =
            environment.find(of, |module| &module.traits.declared).ok_or(Failure::Needs(of, written.span))?;
        let Some(position) = declared.associated_type(&name.name) else {
            return fail(Code::Type, name.span, format!("`{of}` has no type `{}`", name.name));
        };
        let inputs = self.inputs(declared, subject, written)?;
        let bounds = &[&self.owner.implied[..], &self.owner.bounds].concat();
        let context = Context { environment, modules: [self.module, environment.own.id], bounds, within: None };
        match context.head(of, &inputs) {
            Ok(mut head) => Ok(head.swap_remove(position)),
            Err(unmet) => Err(environment.unmet(self.module, unmet, self.type_params, name.span).into()),
        }
    }
}

impl Environment {
    /// Words a bound that does not hold, for an item with these type parameters.
    pub fn unmet(
        &self,
        module: Ustr,
        Unmet(of, inputs, reason): Unmet,
        type_params: &[Ustr],
        span: Span,
    ) -> Diagnostic {
        let names: Vec<String> = inputs.iter().map(|ty| type_name(ty, type_params, Spelling::Thermite)).collect();
        self.unmet_by(module, (of, &names, inputs.first()), reason, (type_params, span))
    }

    /// Likewise, with the `names` of the types that choose the impl.
    pub fn unmet_by(
        &self,
        module: Ustr,
        (of, names, subject): (Name, &[String], Option<&Type>),
        reason: Reason,
        (type_params, span): (&[Ustr], Span),
    ) -> Diagnostic {
        let Some((name, others)) = names.split_first() else {
            let message = format!("finding out whether this type implements `{of}` does not end");
            return Diagnostic::error(Code::Limit, span, message);
        };
        let bound = if others.is_empty() { of.to_string() } else { format!("{of}<{}>", others.join(", ")) };
        let (message, help) = match reason {
            // What rustc accepts has an impl, which is then one that forge lacks.
            _ if self.is_rust(module) => return Diagnostic::unsupported(span, format!("`{bound}` for `{name}`")),
            Reason::NoImpl | Reason::Endless if matches!(subject, Some(Type::Param(_))) => {
                (format!("`{name}` need not implement `{bound}`"), format!("declare it as `{name}: {bound}`"))
            }
            Reason::NoImpl | Reason::Endless => (
                format!("`{name}` does not implement `{bound}`"),
                format!("write `impl {bound} for {name} {{ … }}`, or import the file that has it"),
            ),
            Reason::Ambiguous([first, second]) => (
                format!("both \"{}\" and \"{}\" implement `{bound}` for `{name}`", first.module, second.module),
                "keep one of the two, and import it where the other was".into(),
            ),
            Reason::Incoherent => (
                format!("`{name}` would need two impls of `{bound}`"),
                format!("write its impls where all of them see the same one of `{bound}`"),
            ),
            Reason::Differs(at, types) => {
                let [found, wanted] = (*types).map(|ty| type_name(&ty, type_params, Spelling::Thermite));
                let member = self.declared_trait(of).type_params[at].replacen("Self", name, 1);
                (format!("`{member}` is `{found}`, but `{wanted}` is needed"), format!("see the bound on `{bound}`"))
            }
        };
        Diagnostic::error(Code::Type, span, message).with_help(help)
    }
}
