//! Types as Rust: their names, their declarations, and the descriptors that the runtime reads.

use super::Emitter;
use super::functions::Form;
use super::text::{self, identifier, quoted};
use crate::build::Refusal;
use crate::eval::Value;
use crate::ir::{Function, Name, Type, VariantShape};
use crate::report::wording::Wording;

/// Rust compares no longer ones.
const MAX_TUPLE: usize = 12;

fn is_standard(name: Name) -> bool {
    name.module == crate::ir::PRELUDE && matches!(name.item.as_str(), "Option" | "Result")
}

/// A part of a name.
pub fn mangled(ty: &Type) -> String {
    let head = match ty {
        Type::Bool => "bool".into(),
        Type::Int(int) => int.by_width().to_string(),
        Type::Exact | Type::Natural | Type::Param(_) => "int".into(),
        Type::Float => "f64".into(),
        Type::Seq(_) => "Vec".into(),
        Type::Array(_, length) => format!("Array{length}"),
        Type::Str => "String".into(),
        Type::Map(..) => "Map".into(),
        Type::Tuple(_) => "Tuple".into(),
        Type::Data(name, _) => name.to_string(),
    };
    ty.arguments().into_iter().fold(head, |name, argument| format!("{name}_{}", mangled(argument)))
}

impl Emitter<'_> {
    pub(super) fn rust_type(&mut self, ty: &Type) -> String {
        if self.erases(ty) {
            return "()".into();
        }
        let mut arguments = || ty.arguments().into_iter().map(|each| self.rust_type(each)).collect::<Vec<_>>();
        match ty {
            Type::Bool => "bool".into(),
            Type::Int(int) => int.by_width().to_string(),
            Type::Exact | Type::Natural => "Int".into(),
            Type::Float => "rt::Float".into(),
            // As in the interpreter, for a type that nothing settles.
            Type::Param(_) => "u8".into(),
            Type::Seq(_) | Type::Array(..) => format!("Vec<{}>", arguments().concat()),
            Type::Str => "Vec<u8>".into(),
            Type::Map(..) => format!("BTreeMap<{}>", arguments().join(", ")),
            Type::Tuple(parts) if parts.len() <= MAX_TUPLE => text::tuple(&arguments()),
            Type::Tuple(_) => {
                let message = format!("a tuple of more than {MAX_TUPLE} parts cannot be compiled");
                self.refusal.get_or_insert(Refusal { span: None, message, help: "use a struct".into() });
                "()".into()
            }
            Type::Data(name, _) if name.is_spec_fn() => {
                let message = "code that holds a `spec_fn` cannot be compiled".into();
                self.refusal.get_or_insert(Refusal { span: None, message, help: "keep it in a ghost".into() });
                "()".into()
            }

            Type::Data(name, _) if is_standard(*name) => format!("{name}<{}>", arguments().join(", ")),
            Type::Data(name, _) => self.type_names.get(ty).cloned().unwrap_or_else(|| self.declare(*name, ty)),
        }
    }

    /// What a reference to it points at: for a sequence, a slice.
    pub(super) fn pointee(&mut self, ty: &Type) -> String {
        match ty.element() {
            Some(element) => format!("[{}]", self.rust_type(element)),
            None => self.rust_type(ty),
        }
    }

    /// Whether it holds a unique type, which a library's user must have no way to copy.
    pub(super) fn only_moves(&self, ty: &Type) -> bool {
        let mut names = Default::default();
        self.is_library && {
            self.program.collect_types(ty, &mut names);
            names.iter().any(|name| self.program.data(*name).unique)
        }
    }

    pub(super) fn is_copy(&mut self, ty: &Type) -> bool {
        match ty {
            _ if self.erases(ty) => true,
            Type::Bool | Type::Int(_) | Type::Float => true,
            Type::Exact
            | Type::Natural
            | Type::Seq(_)
            | Type::Array(..)
            | Type::Str
            | Type::Map(..)
            | Type::Param(_) => false,
            Type::Tuple(_) | Type::Data(..) => self.copied.get(ty).copied().unwrap_or_else(|| {
                // If it meets itself on the way, it needs a box.
                self.copied.insert(ty.clone(), false);
                let is_copy =
                    !self.only_moves(ty) && self.program.variants(ty).iter().flatten().all(|field| self.is_copy(field));
                self.copied.insert(ty.clone(), is_copy);
                is_copy
            }),
        }
    }

    /// A field is boxed when it holds its own type, whatever the source says.
    pub(super) fn is_boxed(&self, ty: &Type, variant: u32, field: u32) -> bool {
        if !matches!(ty, Type::Data(name, _) if !is_standard(*name)) {
            return false;
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![self.program.variants(ty)[variant as usize][field as usize].clone()];
        while let Some(next) = pending.pop() {
            if seen.insert(next.clone()) {
                pending.extend(self.program.variants(&next).into_iter().flatten());
            }
        }
        seen.contains(ty)
    }

    /// `Tree::Node`, `Some` or `Point`. None for a tuple.
    pub(super) fn variant_path(&mut self, ty: &Type, variant: u32) -> Option<String> {
        let Type::Data(name, _) = ty else { return None };
        let data = self.program.data(*name);
        let variant = identifier(&data.variants[variant as usize].name);
        Some(match data.is_struct {
            _ if is_standard(*name) => variant,
            true => self.rust_type(ty),
            false => format!("{}::{variant}", self.rust_type(ty)),
        })
    }

    pub(super) fn field_name(&self, ty: &Type, variant: u32, field: u32) -> String {
        let Type::Data(name, _) = ty else { return field.to_string() };
        let variant = &self.program.data(*name).variants[variant as usize];
        match variant.shape {
            VariantShape::Record => identifier(&variant.fields[field as usize].name),
            VariantShape::Unit | VariantShape::Tuple => field.to_string(),
        }
    }

    /// What follows a variant's name, with one text for each field.
    fn shaped(&self, ty: &Type, variant: u32, lead: &str, fields: Vec<String>) -> String {
        let Type::Data(name, _) = ty else { return text::tuple(&fields) };
        let named = |(at, text)| format!("{lead}{}: {text}", self.field_name(ty, variant, at));
        match self.program.data(*name).variants[variant as usize].shape {
            VariantShape::Unit => String::new(),
            VariantShape::Tuple => {
                format!("({})", fields.iter().map(|text| format!("{lead}{text}")).collect::<Vec<_>>().join(", "))
            }
            VariantShape::Record => format!(" {{ {} }}", (0..).zip(fields).map(named).collect::<Vec<_>>().join(", ")),
        }
    }

    pub(super) fn construct(&mut self, ty: &Type, variant: u32, fields: Vec<String>) -> String {
        let boxed = |(at, text)| if self.is_boxed(ty, variant, at) { format!("Box::new({text})") } else { text };
        let fields = self.shaped(ty, variant, "", (0..).zip(fields).map(boxed).collect());
        let path = self.variant_path(ty, variant).unwrap_or_default();
        match ty {
            // Rust could not always infer the types that the variant does not hold.
            Type::Data(name, _) if is_standard(*name) && path != "Some" => {
                format!("{path}::{}{fields}", self.rust_type(ty).trim_start_matches(name.item.as_str()))
            }
            _ => path + &fields,
        }
    }

    /// Spelled out in full, so that it is finite.
    fn blank(&mut self, ty: &Type, zero: &Value) -> String {
        if self.erases(ty) {
            return "()".into();
        }
        let Value::Data(variant, fields) = zero else { return "rt::Native::blank()".into() };
        let types = self.program.variants(ty).swap_remove(*variant as usize);
        let fields = types.iter().zip(fields.iter()).map(|(ty, zero)| self.blank(ty, zero)).collect();
        self.construct(ty, *variant, fields)
    }

    fn declare(&mut self, name: Name, ty: &Type) -> String {
        let rust = self.names.item(&mangled(ty));
        self.type_names.insert(ty.clone(), rust.clone());
        let data = self.program.data(name);
        // Nothing outside a library may make a sealed value.
        let lead = if !data.is_struct {
            ""
        } else if data.sealed {
            "pub(crate) "
        } else {
            "pub "
        };
        let closed = if data.sealed { "#[non_exhaustive] " } else { "" };
        let (mut variants, mut views, mut parts, mut owns) =
            (String::new(), String::new(), String::new(), String::new());
        for (variant, types) in (0..).zip(self.program.variants(ty)) {
            let path = self.variant_path(ty, variant).unwrap_or_default();
            let mut fields = Vec::new();
            for (at, field) in (0..).zip(&types) {
                let field = self.rust_type(field);
                fields.push(if self.is_boxed(ty, variant, at) { format!("Box<{field}>") } else { field });
                parts += &format!(
                    "({path} {{ {}: part, .. }}, {at}) => rt::view(part),\n",
                    self.field_name(ty, variant, at)
                );
            }
            let fields = self.shaped(ty, variant, lead, fields);
            variants += &match data.is_struct {
                true => format!("{closed}pub struct {rust}{fields}{}\n", if fields.ends_with('}') { "" } else { ";" }),
                false => format!("{closed}{}{fields},\n", identifier(&data.variants[variant as usize].name)),
            };
            views +=
                &format!("{path} {{ .. }} => Value::Data({variant}, rt::value::Parts::of(self, {})),\n", types.len());
            let own = (0..types.len()).map(|at| format!("rt::Native::own(&value.part({at}))?")).collect();
            owns += &format!("Value::Data({variant}, _) => Some({path}{}),\n", self.shaped(ty, variant, "", own));
        }
        let (copy, duplicate) = match self.is_copy(ty) {
            true => ("Clone, Copy, ", "*self"),
            false if self.only_moves(ty) => ("", "Self::own(&rt::view(self)).unwrap()"),
            false => ("Clone, ", "self.clone()"),
        };
        let debug = if name.is_secret() { "" } else { "Debug, " };
        if name.is_secret() {
            self.tables += &format!(
                "impl std::fmt::Debug for {rust} {{\n\
                 fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{\nf.write_str(\"Secret(..)\")\n}}\n}}\n\n"
            );
        }
        let declared = if data.is_struct { variants } else { format!("pub enum {rust} {{\n{variants}}}\n") };
        self.declarations += &format!("#[derive({copy}{debug}PartialEq, Eq, PartialOrd, Ord)]\n{declared}\n");
        let blank = self.blank(ty, &Value::zero(self.program, ty));
        self.tables += &format!(
            "impl rt::View for {rust} {{\nfn view(&self) -> Value<'_> {{\nmatch self {{\n{views}}}\n}}\n\n\
             fn part(&self, at: usize) -> Value<'_> {{\nmatch (self, at) {{\n{parts}_ => unreachable!(),\n}}\n}}\n}}\n\n\
             impl rt::Native for {rust} {{\nfn own(value: &Value) -> Option<Self> {{\nmatch value {{\n{owns}_ => None,\n}}\n}}\n\n\
             fn blank() -> Self {{\n{blank}\n}}\n\nfn duplicate(&self) -> Self {{\n{duplicate}\n}}\n}}\n\n"
        );
        self.tables += &super::foreign::conversions(name, &rust);
        rust
    }

    /// A `&'static rt::Type`.
    pub(super) fn descriptor(&mut self, ty: &Type) -> String {
        self.inspect(ty);
        if let Some(known) = self.descriptors.get(ty) {
            return format!("&{known}");
        }
        let name = self.names.item(&format!("TYPE_{}", mangled(ty).to_uppercase()));
        self.descriptors.insert(ty.clone(), name.clone());
        let mut arguments =
            || ty.arguments().into_iter().map(|each| self.descriptor(each)).collect::<Vec<_>>().join(", ");
        let described = match ty {
            Type::Bool => "Bool".into(),
            Type::Int(int) if int.is_char() => "Char".into(),
            Type::Array(_, length) => format!("Array({}, {length})", arguments()),
            Type::Int(int) => format!("Int({}, {})", int.min(), int.max()),
            Type::Param(_) => "Int(0, 255)".into(),
            Type::Float => "Float".into(),
            Type::Exact => "Exact".into(),
            Type::Natural => "Natural".into(),
            Type::Seq(_) => format!("Seq({})", arguments()),
            Type::Str => "Str".into(),
            Type::Map(..) => format!("Map({})", arguments()),
            Type::Tuple(_) => format!("Tuple(&[{}])", arguments()),
            Type::Data(name, arguments) => self.describe_data(*name, arguments),
        };
        self.tables += &format!("static {name}: rt::Type = rt::Type::{described};\n\n");
        format!("&{name}")
    }

    fn describe_data(&mut self, name: Name, arguments: &[Type]) -> String {
        let (data, mut variants, mut invariants) = (self.program.data(name), Vec::new(), Vec::new());
        for variant in &data.variants {
            let fields = variant.fields.iter().map(|field| {
                let ty = self.descriptor(&field.ty.substitute(arguments));
                format!("rt::Field {{ name: {}, ty: {ty}, boxed: {} }}", quoted(&field.name), field.boxed)
            });
            let (name, shape, fields) = (quoted(&variant.name), variant.shape, fields.collect::<Vec<_>>().join(", "));
            variants.push(format!("rt::Variant {{ name: {name}, shape: rt::Shape::{shape:?}, fields: &[{fields}] }}"));
        }
        for &invariant in &data.invariants {
            let (function, holds) =
                (self.program.function(invariant), self.name(&super::Instance::new(invariant, arguments), Form::BODY));
            let text = quoted(&Wording::new(self.program, function, self.sources).source(Function::NAME_SITE));
            let place = quoted(&self.place(function.span(Function::NAME_SITE)));
            invariants.push(format!("rt::Invariant {{ text: {text}, place: {place}, holds: {holds} }}"));
        }
        let is_secret = name.is_secret();
        let (name, sealed, variants, invariants) = (
            quoted(if name.is_set() { "set!" } else { &name.item }),
            data.sealed,
            variants.join(", "),
            invariants.join(", "),
        );
        format!(
            "Data(rt::DataType {{\nname: {name},\nsealed: {sealed},\nis_secret: {is_secret},\nvariants: &[{variants}],\ninvariants: &[{invariants}],\n}})"
        )
    }
}
