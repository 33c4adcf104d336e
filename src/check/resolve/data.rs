//! Structs and enums: their fields, and the rules that keep recursive ones finite.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::environment::Environment;
use crate::check::failure::{Outcome, distinct};

use super::signature::{require_attributes, type_params};
use super::traits::Owner;
use super::types::{TypeReader, are_regular, is_written_with};
use crate::diagnostic::Span;
use crate::ir::{DataType, Field, Name, Type, Variant, VariantShape};
use crate::syntax::ast;
use crate::threads::with_stack;

pub enum Written<'a> {
    Struct(&'a ast::Struct),
    Enum(&'a ast::Enum),
}

/// A field of a struct or of a variant, as it is written.
#[derive(Clone, Copy)]
pub struct WrittenField<'a> {
    pub variant: u32,
    pub position: u32,
    pub ty: &'a ast::Type,
    pub span: Span,
}

impl<'a> Written<'a> {
    pub fn of(item: &'a ast::Item) -> Option<Written<'a>> {
        match &item.kind {
            ast::ItemKind::Struct(record) => Some(Written::Struct(record)),
            ast::ItemKind::Enum(choice) => Some(Written::Enum(choice)),
            _ => None,
        }
    }

    pub fn fields(&self) -> Vec<WrittenField<'a>> {
        let named =
            |fields: &'a [ast::Field]| -> Vec<_> { fields.iter().map(|field| (&field.ty, field.span)).collect() };
        let variants = match *self {
            Written::Struct(record) => vec![named(&record.fields)],
            Written::Enum(choice) => (choice.variants.iter())
                .map(|variant| match &variant.fields {
                    ast::VariantFields::Unit => Vec::new(),
                    ast::VariantFields::Tuple(types) => types.iter().map(|ty| (ty, ty.span)).collect(),
                    ast::VariantFields::Record(fields) => named(fields),
                })
                .collect(),
        };
        let each = (0..).zip(variants).flat_map(|(variant, fields)| {
            (0..).zip(fields).map(move |(position, (ty, span))| WrittenField { variant, position, ty, span })
        });
        each.collect()
    }

    pub fn invariants(&self) -> &'a [ast::Clause] {
        if let Written::Struct(record) = self { &record.invariants } else { &[] }
    }
}

/// The type, still without its invariants.
pub fn declare(
    environment: &Environment,
    name: Name,
    attributes: &[ast::Attribute],
    written: &Written,
    mentions: &mut Vec<(Name, Span)>,
) -> Outcome<DataType> {
    require_attributes(attributes, &["sealed", "unique", "derive"], "a type")?;
    let generics = match written {
        Written::Struct(record) => &record.generics,
        Written::Enum(choice) => &choice.generics,
    };
    let type_params = type_params(generics)?;
    let owner = &Owner { own: Some(own_type(name, type_params.len())), ..Owner::default() };
    let bounded = (&mut type_params.clone(), &mut owner.clone());
    environment.add_bounds(name.module, super::bounds::asked(0, generics, &[]), bounded, mentions)?;
    let mut reader =
        TypeReader { environment, module: name.module, type_params: &type_params, owner, mentions, infer: None };
    let variants = match written {
        Written::Struct(record) => {
            vec![Variant {
                name: name.item,
                shape: if record.fields.first().is_some_and(|first| first.name.name == "0") {
                    VariantShape::Tuple
                } else {
                    VariantShape::Record
                },
                fields: named_fields(&mut reader, &record.fields)?,
            }]
        }
        Written::Enum(choice) => {
            distinct(choice.variants.iter().map(|variant| variant.name), "variant")?;
            choice.variants.iter().map(|written| variant(&mut reader, written)).collect::<Outcome<_>>()?
        }
    };
    let [sealed, unique] = ["sealed", "unique"].map(|word| attributes.iter().any(|each| each.name.name == word));
    let is_struct = matches!(written, Written::Struct(_));
    let derived = super::derives::derived(attributes, environment.is_rust(name.module))?;
    Ok(DataType {
        name,
        type_params,
        is_struct,
        sealed,
        unique,
        derived,
        token: None,
        variants,
        invariants: Vec::new(),
    })
}

/// A data type as its own definition sees it.
pub fn own_type(name: Name, arity: usize) -> Type {
    Type::Data(name, (0..arity as u16).map(Type::Param).collect())
}

fn variant(reader: &mut TypeReader, written: &ast::Variant) -> Outcome<Variant> {
    let (shape, fields) = match &written.fields {
        ast::VariantFields::Unit => (VariantShape::Unit, Vec::new()),
        ast::VariantFields::Tuple(types) => {
            let fields = types.iter().enumerate().map(|(position, ty)| field(reader, &position.to_string(), ty));
            (VariantShape::Tuple, fields.collect::<Outcome<_>>()?)
        }
        ast::VariantFields::Record(fields) => (VariantShape::Record, named_fields(reader, fields)?),
    };
    Ok(Variant { name: written.name.name, shape, fields })
}

fn named_fields(reader: &mut TypeReader, fields: &[ast::Field]) -> Outcome<Vec<Field>> {
    distinct(fields.iter().map(|field| field.name), "field")?;
    fields.iter().map(|written| field(reader, &written.name.name, &written.ty)).collect()
}

fn field(reader: &mut TypeReader, name: &str, written: &ast::Type) -> Outcome<Field> {
    let ty = reader.read(written)?;
    let is_box = matches!(&written.kind, ast::TypeKind::Named(path) if path.last().name == "Box");
    let boxed = is_box && !matches!(&ty, Type::Data(name, _) if name.item == "Box");
    Ok(Field { name: name.into(), ty, boxed })
}

/// The module's types that have no finite value.
pub fn endless(environment: &Environment) -> Vec<Name> {
    let mut finite = FxHashSet::default();
    let mut has_value = |data: &DataType| {
        is_finite(environment, &own_type(data.name, data.type_params.len()), &mut Vec::new(), &mut finite)
    };
    environment.own.data.values().filter(|data| !has_value(data)).map(|data| data.name).collect()
}

/// The module's types that can hold both themselves and a `spec_fn`.
pub fn with_functions_of_themselves(environment: &Environment) -> Vec<Name> {
    let holds = |name: Name, test: &dyn Fn(Name) -> bool| {
        environment.field_types(name).any(|field| environment.find_data(field, test).is_some())
    };
    let names = environment.own.data.keys().copied();
    names.filter(|name| holds(*name, &Name::is_spec_fn) && holds(*name, &|held| held == *name)).collect()
}

/// The module's types that have endlessly many instances.
pub fn irregular(environment: &Environment) -> Vec<Name> {
    let mut graph = DiGraph::<Name, ()>::new();
    let nodes: FxHashMap<Name, NodeIndex> =
        environment.own.data.keys().map(|name| (*name, graph.add_node(*name))).collect();
    for (name, node) in &nodes {
        let mut pending: Vec<&Type> = environment.field_types(*name).collect();
        while let Some(ty) = pending.pop() {
            pending.extend(ty.arguments());
            if let Type::Data(held, _) = ty
                && let Some(held) = nodes.get(held)
            {
                graph.add_edge(*node, *held, ());
            }
        }
    }
    let mut found = Vec::new();
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let members: FxHashSet<Name> = component.iter().map(|node| graph[*node]).collect();
        let grows = |ty: &Type| matches!(ty, Type::Data(name, args) if members.contains(name) && !are_regular(args));
        found.extend(
            members.iter().filter(|name| environment.field_types(**name).any(|ty| is_written_with(ty, &grows))),
        );
    }
    found
}

/// `building` holds the types whose value needs this one; a smallest value never holds its own type.
fn is_finite(environment: &Environment, ty: &Type, building: &mut Vec<Type>, finite: &mut FxHashSet<Type>) -> bool {
    let variants = match ty {
        _ if finite.contains(ty) => return true,
        _ if building.contains(ty) => return false,
        Type::Array(element, 1..) => return is_finite(environment, element, building, finite),
        Type::Tuple(_) => 1,
        Type::Data(name, _) => environment.data(*name).variants.len() as u32,
        _ => return true,
    };
    building.push(ty.clone());
    let mut variants: Vec<Vec<Type>> = (0..variants).map(|variant| environment.fields(ty, variant)).collect();
    variants.sort_by_key(|fields| fields.iter().filter(|field| matches!(field, Type::Data(..))).count());
    let found = with_stack(|| {
        variants.iter().any(|fields| fields.iter().all(|field| is_finite(environment, field, building, finite)))
    });
    building.pop();
    if found {
        finite.insert(ty.clone());
    }
    found
}
