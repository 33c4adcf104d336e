//! Types as data for other programs: their JSON Schema, their values as JSON, and a form that asks for one.
//! Nothing comes in without its ranges and invariants being checked.

mod bounds;
mod form;
mod json;
mod keys;
mod numbers;
mod schema;

pub use form::{Form, Wanted};

use crate::check::type_name;
use crate::diagnostic::{Sources, Span};
use crate::eval::{Value, broken_invariant, literal};
use crate::ir::{Function, Name, Program, Spelling, Type};
use crate::report::wording::one_line;

#[derive(Clone, Copy)]
pub struct Describer<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    /// A struct whose one field has the type that is described. Its invariants are that type's refinements.
    pub holder: Name,
}

impl Describer<'_> {
    pub fn ty(&self) -> &Type {
        &self.program.data(self.holder).variants[0].fields[0].ty
    }

    fn holder_type(&self) -> Type {
        Type::Data(self.holder, [].into())
    }

    /// A sealed type or a token that a value of this type can hold. No text makes one.
    pub fn sealed_part(&self) -> Option<Name> {
        self.program.sealed_within(self.ty())
    }

    /// Whether a value of the type meets the type's own refinements too.
    pub fn admit(&self, value: Value) -> Result<Value, String> {
        let held = Value::data(0, vec![value.clone()]);
        match broken_invariant(self.program, &held, &self.holder_type()) {
            Some(broken) => Err(self.breach(&value, self.ty(), broken)),
            None => Ok(value),
        }
    }

    fn breach(&self, value: &Value, ty: &Type, invariant: Name) -> String {
        format!("{} breaks `{}`", one_line(&literal(self.program, value, ty)), self.clause(invariant))
    }

    /// As written, with the conditions of the aliases that it names.
    fn clause(&self, invariant: Name) -> String {
        let function = self.program.function(invariant);
        let (own, mut conditions) = (function.span(Function::NAME_SITE), Vec::<Span>::new());

        for span in
            function.nodes().filter(|node| node.written && node.ty == Type::Bool).map(|node| function.span(node.site))
        {
            if !own.covers(span) && !conditions.iter().any(|known| known.covers(span)) {
                conditions.push(span);
            }
        }
        conditions.sort_by_key(|span| (span.file, span.start));
        let conditions: Vec<String> = conditions.iter().map(|span| one_line(self.sources.snippet(*span))).collect();
        let text = one_line(self.sources.snippet(own));
        let is_holders = self.program.data(self.holder).invariants.contains(&invariant);
        let text = text.strip_prefix("value: ").filter(|_| is_holders).unwrap_or(&text);
        if conditions.is_empty() { text.into() } else { format!("{text} ({})", conditions.join(" && ")) }
    }

    /// What an `Option` holds, if `null` can stand for its `None`.
    fn optional<'t>(&self, ty: &'t Type) -> Option<&'t Type> {
        let is_option = |name: &Name| name.module == crate::ir::PRELUDE && name.item == "Option";
        let Type::Data(name, arguments) = ty else { return None };
        let is_nullable = |held: &Type| held.is_unit() || matches!(held, Type::Data(name, _) if is_option(name));
        arguments.first().filter(|held| is_option(name) && !is_nullable(held))
    }
}

fn spelled(ty: &Type) -> String {
    type_name(ty, &[], Spelling::Thermite)
}
