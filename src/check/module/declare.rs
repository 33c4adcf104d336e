//! The phases that declare each kind of item, from its text alone.

use std::sync::Arc;

use super::Checker;
use super::entries::Entry;
use crate::check::failure::{Outcome, fail};
use crate::check::item::Declared;
use crate::check::resolve::data::{self, Written};
use crate::check::resolve::names::{Definition, Meaning, Namespace};
use crate::check::resolve::signature::{self, require_attributes};
use crate::check::resolve::types::TypeReader;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{DataType, Field, Name, Token, Type, Variant, VariantShape};
use crate::syntax::ast;

impl Checker<'_> {
    /// A type in an item's interface.
    pub(super) fn read_type(&mut self, entry: usize, type_params: &[ustr::Ustr], written: &ast::Type) -> Outcome<Type> {
        let (environment, mentions) = (&self.environment, &mut self.entries[entry].made.interface.mentions);
        TypeReader {
            environment,
            module: environment.own.id,
            type_params,
            owner: &Default::default(),
            mentions,
            infer: None,
        }
        .read(written)
    }

    pub(super) fn check_use(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, .. } = &self.entries[entry];
        let ast::ItemKind::Use(used) = &item.kind else { return Ok(()) };
        used.leaves.iter().try_for_each(|leaf| self.environment.check_use(declared.name.module, leaf))
    }

    pub(super) fn declare_effect(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, made, .. } = &mut self.entries[entry];
        let ast::ItemKind::Effect(written) = &item.kind else { return Ok(()) };
        require_attributes(&item.attributes, &[], "an effect")?;
        self.environment.declare_effect(declared.name, written, &mut made.interface.mentions)
    }

    pub(super) fn declare_resource(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, .. } = &self.entries[entry];
        if let ast::ItemKind::Resource(resource) = &item.kind {
            require_attributes(&item.attributes, &[], "a resource")?;
            self.environment.own.resources.insert(declared.name, resource.clone());
        }
        Ok(())
    }

    pub(super) fn declare_alias(&mut self, entry: usize) -> Outcome<()> {
        let item = self.entries[entry].item;
        let (ast::ItemKind::Alias(alias), None) = (&item.kind, self.entries[entry].member) else { return Ok(()) };
        require_attributes(&item.attributes, &[], "an alias")?;
        self.read_type(entry, &signature::type_params(&alias.generics)?, &alias.ty).map(drop)
    }

    pub(super) fn declare_type(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, made, .. } = &mut self.entries[entry];
        let Some(written) = Written::of(item) else { return Ok(()) };
        let data =
            data::declare(&self.environment, declared.name, &item.attributes, &written, &mut made.interface.mentions)?;
        if let ast::ItemKind::Enum(choice) = &item.kind {
            self.environment.own.discriminants.insert(data.name, choice.discriminants.clone());
        }
        self.environment.own.data.insert(data.name, Arc::new(data));
        Ok(())
    }

    /// A `prop` is a sealed struct named `Established<P>`: one that holds its subject and has the claim as its
    /// invariant, or an empty one that only its door makes.
    pub(super) fn declare_prop(&mut self, entry: usize) -> Outcome<()> {
        let (item, name) = (self.entries[entry].item, self.entries[entry].declared.name);
        let ast::ItemKind::Prop(prop) = &item.kind else { return Ok(()) };
        require_attributes(&item.attributes, &[], "a prop")?;
        let (token, fields) = match &prop.basis {
            ast::PropBasis::Claim { ty, .. } => {
                (Token::Claim, vec![Field { name: "value".into(), ty: self.read_type(entry, &[], ty)?, boxed: false }])
            }
            ast::PropBasis::Door(path) => (Token::Door(self.function_named(path)?), Vec::new()),
        };
        // So that its literal is the call that makes it.
        let variant =
            Variant { name: format!("establish::<{}>", prop.name.name).into(), shape: VariantShape::Tuple, fields };
        let data = DataType {
            name,
            type_params: Vec::new(),
            is_struct: true,
            sealed: true,
            unique: token != Token::Claim,
            derived: Default::default(),
            token: Some(token),
            variants: vec![variant],
            invariants: Vec::new(),
        };
        self.environment.own.data.insert(name, Arc::new(data));
        Ok(())
    }

    /// The `fn` or `atom` that a path names, at the top of a file or in an `impl`.
    pub(super) fn function_named(&self, path: &ast::Path) -> Outcome<Name> {
        let (environment, module) = (&self.environment, self.environment.own.id);
        let owner = &path.segments[..path.segments.len() - 1];
        if !owner.is_empty()
            && let Some(Meaning::Item(ty, Definition::Data { .. })) =
                environment.resolve(module, owner, Namespace::Types)?
        {
            let item = format!("{ty}::{}", path.last().name).into();
            let is_declared =
                |name: &Name| self.positions.contains_key(name) || environment.get_signature(*name).is_some();
            if let Some(member) = [module, ty.module].map(|module| Name { module, item }).into_iter().find(is_declared)
            {
                return Ok(member);
            }
        }
        match environment.resolve(module, &path.segments, Namespace::Values)? {
            Some(Meaning::Item(name, Definition::Function)) => Ok(name),
            Some(_) => fail(Code::Type, path.span, format!("`{}` is not a function", path.last().name)),
            None => Err(environment.undefined(module, path.segments[0], "function", &[])),
        }
    }

    /// Removes the types that have endlessly many instances, and then those that have no finite value.
    pub(super) fn refuse_infinite_types(&mut self) {
        self.prune();
        for name in data::irregular(&self.environment) {
            let help = "inside its own definition, give it only plain type parameters";
            self.refuse_type(name, format!("`{name}` contains itself with ever larger type arguments"), help);
        }
        self.prune();
        for name in data::with_functions_of_themselves(&self.environment) {
            let help = "there would be more such values than functions of them; hold an enum that says which to call";
            self.refuse_type(name, format!("the recursive `{name}` cannot hold a `spec_fn`"), help);
        }
        self.prune();
        for name in data::endless(&self.environment) {
            let help = "add a variant that ends the recursion, or hold the inner value in an `Option` or a `Vec`";
            self.refuse_type(name, format!("no finite value of `{name}` can be built"), help);
        }
        self.prune();
    }

    pub(super) fn refuse_type(&mut self, name: Name, message: String, help: &str) {
        let entry = self.positions[&name];
        let error = Diagnostic::error(Code::Type, self.entries[entry].declared.name_span, message).with_help(help);
        self.remove(entry, error.into());
    }

    pub(super) fn declare_value(&mut self, entry: usize) -> Outcome<()> {
        let (mut owner, environment) = (self.owner(entry)?, &mut self.environment);
        let Entry { item, declared: Declared { name, .. }, made, .. } = &mut self.entries[entry];
        match &item.kind {
            ast::ItemKind::Function(function) => {
                let mentions = &mut made.interface.mentions;
                let signature = signature::declare(environment, *name, &item.attributes, function, owner, mentions)?;
                if signature.needs_its_body() && signature.owner.role.of_trait().is_none() {
                    environment.unsettled.insert(*name, false);
                }
                environment.own.signatures.insert(*name, Arc::new(signature));
            }
            ast::ItemKind::Const(_) => {
                require_attributes(&item.attributes, &[], "a constant")?;
                if !owner.type_params.is_empty() {
                    owner.own = None;
                }
                self.owners
                    .insert(entry, crate::check::resolve::traits::Owner { own: owner.own, ..Default::default() });
                environment.unsettled.insert(*name, false);
            }
            _ => {}
        }
        Ok(())
    }
}
