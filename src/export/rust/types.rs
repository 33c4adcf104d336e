//! The types that can be carried, and how they are declared, built and taken apart. Only those whose copies and
//! equality mean the same to all three tools as to forge are among them.

use super::text::fill;
use super::{Crate, Written};
use crate::ir::PRELUDE;
use crate::ir::{Name, Program, Type, VariantShape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It holds no sequence, so Rust copies it.
    Plain,
    /// Of plain elements.
    Sequence,
    /// A struct or a tuple with a sequence inside.
    Holder,
}

/// The error names what cannot be carried.
pub fn shape(program: &Program, ty: &Type) -> Result<Shape, &'static str> {
    within(program, ty, &mut Vec::new())
}

fn within(program: &Program, ty: &Type, around: &mut Vec<Type>) -> Result<Shape, &'static str> {
    match ty {
        Type::Int(int) if int.is_char() => Err("a `char`"),
        Type::Array(..) => Err("an array"),
        Type::Bool | Type::Int(_) | Type::Exact | Type::Natural => Ok(Shape::Plain),
        Type::Str => Ok(Shape::Sequence),
        Type::Seq(element) if within(program, element, around)? == Shape::Plain => Ok(Shape::Sequence),
        Type::Seq(_) => Err("a sequence whose elements hold sequences"),
        Type::Data(..) if around.contains(ty) => Err("a recursive type"),
        Type::Tuple(_) | Type::Data(..) => {
            around.push(ty.clone());
            let variants = program.variants(ty);
            let fields: Result<Vec<Shape>, _> =
                variants.iter().flatten().map(|ty| within(program, ty, around)).collect();
            around.pop();
            match (fields?.iter().all(|field| *field == Shape::Plain), is_enum(program, ty)) {
                (true, _) => Ok(Shape::Plain),
                (false, false) => Ok(Shape::Holder),
                (false, true) => Err("an enum that holds a sequence or a string"),
            }
        }
        Type::Map(..) => Err("a map"),
        Type::Param(_) => Err("a type parameter or a function parameter"),
        Type::Float => Err("a float"),
    }
}

pub fn is_enum(program: &Program, ty: &Type) -> bool {
    matches!(ty, Type::Data(name, _) if !program.data(*name).is_struct)
}

fn is_rusts_own(name: Name) -> bool {
    name.module == PRELUDE && matches!(name.item.as_str(), "Option" | "Result")
}

fn tuple(parts: &[String]) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

impl Crate<'_> {
    /// As code has it, which is also how a part of a value is in a contract. `exact` stands for an exact integer.
    pub(super) fn type_name(&mut self, ty: &Type, exact: &str) -> Written<String> {
        shape(self.program, ty)?;
        let inner: Written<Vec<String>> = ty.arguments().into_iter().map(|part| self.type_name(part, exact)).collect();
        Ok(match ty {
            Type::Bool => "bool".into(),
            Type::Int(int) if int.bits > 64 && !self.dialect.is_deductive => {
                return Err("a 128-bit integer, since contracts compute in `i128`".into());
            }
            Type::Int(int) => int.by_width().to_string(),
            Type::Str => "Vec<u8>".into(),
            Type::Seq(_) => format!("Vec<{}>", inner?[0]),
            Type::Tuple(_) => tuple(&inner?),
            Type::Data(name, _) if is_rusts_own(*name) => format!("{name}<{}>", inner?.join(", ")),
            Type::Data(name, _) => self.declared(*name, ty)?,
            _ => exact.into(),
        })
    }

    /// Each instance of a generic type is a type of its own.
    fn declared(&mut self, name: Name, ty: &Type) -> Written<String> {
        if let Some((known, _)) = self.types.get(ty) {
            return Ok(known.clone());
        }
        let (data, mut variants) = (self.program.data(name), Vec::new());
        if ty.arguments().iter().any(|argument| mentions_exact(argument)) {
            return Err("a struct or an enum that is built from a contract's arithmetic".into());
        }
        for (variant, types) in self.program.variants(ty).iter().enumerate() {
            let types: Vec<String> = types.iter().map(|ty| self.type_name(ty, "i128")).collect::<Written<_>>()?;
            variants.push(self.fields(ty, variant, &types, if data.is_struct { "pub " } else { "" }));
        }
        let own = self.names.fresh(&name.item);
        let derives = self.dialect.derives[usize::from(shape(self.program, ty)? != Shape::Plain)];
        let text = if data.is_struct {
            format!("{derives}pub struct {own}{}\n", variants[0])
        } else {
            let each = variants.iter().enumerate().map(|(at, fields)| format!("{}{fields},\n", self.variant(name, at)));
            format!("{derives}pub enum {own} {{\n{}}}\n", String::from_iter(each))
        };
        self.types.insert(ty.clone(), (own.clone(), text));
        Ok(own)
    }

    fn variant(&self, name: Name, variant: usize) -> String {
        crate::build::identifier(&self.program.data(name).variants[variant].name)
    }

    pub(super) fn field_name(&self, ty: &Type, variant: usize, field: usize) -> String {
        match ty {
            Type::Data(name, _) => {
                let own = self.program.data(*name).variants[variant].fields[field].name;
                if own == field.to_string() { format!("field{field}") } else { super::text::Names::new().fresh(&own) }
            }
            _ => field.to_string(),
        }
    }

    /// What follows a variant's name.
    fn fields(&self, ty: &Type, variant: usize, values: &[String], lead: &str) -> String {
        let Type::Data(name, _) = ty else { return tuple(values) };
        let data = self.program.data(*name);
        match data.variants[variant].shape {
            VariantShape::Unit if !data.is_struct => String::new(),
            VariantShape::Tuple if !data.is_struct => format!("({})", values.join(", ")),
            _ => {
                let each = values.iter().enumerate();
                let each = each.map(|(at, value)| format!("{lead}{}: {value}", self.field_name(ty, variant, at)));
                format!(" {{ {} }}", Vec::from_iter(each).join(", "))
            }
        }
    }

    /// A value, or a pattern.
    pub(super) fn construct(&mut self, ty: &Type, variant: usize, values: &[String]) -> Written<String> {
        let head = match ty {
            Type::Data(name, _) if is_rusts_own(*name) => self.variant(*name, variant),
            Type::Data(name, _) if is_enum(self.program, ty) => {
                format!("{}::{}", self.type_name(ty, "")?, self.variant(*name, variant))
            }
            Type::Data(..) => self.type_name(ty, "")?,
            _ => String::new(),
        };
        Ok(head + &self.fields(ty, variant, values, ""))
    }

    /// Whether `value` is of this variant; or with a `field`, that field, and `otherwise` for another variant.
    pub(super) fn matched(
        &mut self,
        (value, ty): (&str, &Type),
        variant: usize,
        field: Option<usize>,
        otherwise: &str,
    ) -> Written<String> {
        if !is_enum(self.program, ty) {
            return Ok(field.map_or("true".into(), |at| fill("$0.#1", &[value, &self.field_name(ty, variant, at)])));
        }
        let variants = self.program.variants(ty);
        let parts = (0..variants[variant].len()).map(|at| if field == Some(at) { "part" } else { "_" }.to_owned());
        let pattern = self.construct(ty, variant, &Vec::from_iter(parts))?;
        let rest = if variants.len() > 1 { format!(", _ => {otherwise}") } else { String::new() };
        Ok(fill("match $0 { #1 => #2#3 }", &[value, &pattern, field.map_or("true", |_| "part"), &rest]))
    }

    /// For Kani: any value of the type.
    pub(super) fn any(&mut self, ty: &Type) -> Written<String> {
        if let Some(element) = ty.element() {
            return Ok(format!("any_sequence(|| {})", self.any(element)?));
        }
        let mut choices = Vec::new();
        for (variant, fields) in self.program.variants(ty).iter().enumerate() {
            let values: Vec<String> = fields.iter().map(|field| self.any(field)).collect::<Written<_>>()?;
            choices.push(self.construct(ty, variant, &values)?);
        }
        let either = |rest, choice| format!("if kani::any() {{ {choice} }} else {{ {rest} }}");
        Ok(choices
            .into_iter()
            .rev()
            .reduce(either)
            .unwrap_or(format!("kani::any::<{}>()", self.type_name(ty, "i128")?)))
    }
}

fn mentions_exact(ty: &Type) -> bool {
    matches!(ty, Type::Exact | Type::Natural) || ty.arguments().into_iter().any(mentions_exact)
}
