//! Making values (tuples, sequences, variants, structs, empty collections) and reading their fields.

use ustr::Ustr;

use super::Lowerer;
use super::calls::require_arguments;
use super::marks::{door_advice, marked};
use super::nodes::as_written;
use crate::check::failure::{Outcome, advise, choices, distinct, fail, listed};
use crate::check::resolve::names::{Definition, Meaning, Namespace};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, ExprKind, Marks, Name, Prim, Type, VariantShape};
use crate::syntax::ast;

pub const ASSOCIATED: [&str; 9] = [
    "Box::new",
    "Vec::new",
    "Seq::empty",
    "Map::empty",
    "Map::new",
    "Map::from",
    "String::new",
    "String::from",
    "String::from_byte",
];

impl Lowerer<'_> {
    pub(super) fn tuple(&mut self, written: &[ast::Expr], want: Option<&Type>, span: Span) -> Outcome<Expr> {
        if written.is_empty() {
            return Ok(self.unit(span));
        }
        let wanted = if let Some(Type::Tuple(parts)) = want { &parts[..] } else { &[] };
        let parts = written.iter().enumerate().map(|(index, part)| self.expr(part, wanted.get(index)));
        let parts = parts.collect::<Outcome<Vec<Expr>>>()?;
        let ty = Type::Tuple(parts.iter().map(|part| self.computed(&part.ty)).collect());
        Ok(self.written(ExprKind::Construct(0, parts), ty, span))
    }

    pub(super) fn array(&mut self, written: &[ast::Expr], want: Option<&Type>, span: Span) -> Outcome<Expr> {
        let mut element = if let Some(Type::Seq(element) | Type::Array(element, _)) = want {
            Some((**element).clone())
        } else {
            None
        };
        let mut elements = Vec::new();
        for next in written {
            let next = self.expr(next, element.as_ref())?;
            element.get_or_insert_with(|| self.computed(&next.ty));
            elements.push(next);
        }
        let element = self.wanted_or_unknown(element.as_ref(), span)?;
        self.uses.may_allocate = true;
        Ok(as_written(self.prim(Prim::Sequence, elements, Type::Seq(element.into()), span)))
    }

    pub(super) fn repeat(
        &mut self,
        value: &ast::Expr,
        count: &ast::Expr,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let value = self.expr(value, want.and_then(Type::element))?;
        let mut count = self.position(count)?;
        if self.in_code()
            && let Ok(constant) = super::fold::fold(&count, &self.spans)
        {
            count = constant;
        }
        if self.in_code() && matches!(count.ty, Type::Int(int) if int.bits > 64) {
            count = self.coerce(count, &Type::U64)?;
        }
        if self.in_code() && count.ty != Type::U64 {
            count = self.converted(count, crate::ir::IntType::U64, span);
        }
        let element = want.and_then(Type::element).cloned().unwrap_or_else(|| self.computed(&value.ty));
        let (mut operands, mut lets) = (vec![value, count], Vec::new());
        let variants = |ty: &Type| {
            let count = if let Type::Data(name, _) = ty { self.environment.data(*name).variants.len() } else { 1 };
            (0..count as u32).map(|variant| self.environment.fields(ty, variant)).collect()
        };
        let fills_memory = self.in_rust() && self.in_code() && !self.types.known(&element).may_have_no_size(&variants);
        if fills_memory && operands[1].as_int().is_none() {
            self.share(&mut operands, &mut lets);
            let count = self.again(&operands[1]);
            lets.push(self.call_library(("rust/slices", "room_for"), Vec::new(), vec![count], span)?);
        }
        let made = self.call_prelude("repeated", vec![element], operands, span)?;
        Ok(self.after(lets, made, span))
    }

    /// `Vec::new()` and its kin; none if `path` is not one of them.
    pub(super) fn associated(
        &mut self,
        path: &ast::Path,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let [owner, function] = path.segments[..] else { return Ok(None) };
        match self.environment.resolve(self.module, &[owner], Namespace::Types)? {
            Some(Meaning::Item(mark, _)) if mark.is_mark() && function.name == "new" => {
                return self.marking(mark, args, want, span).map(Some);
            }
            None if !self.environment.is_alias(self.module, owner.name) => {}
            _ => return Ok(None),
        }
        let owner = ast::Ident { name: crate::check::resolve::built_in::own_name(&owner.name).into(), ..owner };
        let name = format!("{}::{}", owner.name, function.name);
        let takes = |count| require_arguments(&name, args, count, span);
        let made = match name.as_str() {
            "Box::new" => {
                takes(1)?;
                let value = self.expr(&args[0], want)?;
                self.refuse_references_in(&value)?;
                self.spans[value.site.0 as usize] = span;
                return Ok(Some(Expr { is_boxed: self.in_code(), ..value }));
            }
            "Vec::new" | "Seq::empty" => {
                let ty = takes(0).and_then(|()| self.collection(path, want, Type::Seq(Type::Bool.into())))?;
                self.prim(Prim::Sequence, Vec::new(), ty, span)
            }
            "Map::new" if self.in_rust() && args.len() == 2 => {
                let ty = self.collection(path, want, Type::Map(Type::Bool.into(), Type::Bool.into()))?;
                return self.map_on(&args[0], &args[1], &ty, span).map(Some);
            }
            "Map::new" | "Map::empty" | "Map::from" => {
                takes(usize::from(function.name == "from"))?;
                let ty = self.collection(path, want, Type::Map(Type::Bool.into(), Type::Bool.into()))?;
                self.map_of(args.first(), ty, span)?
            }
            "String::new" => takes(0).map(|()| self.node(ExprKind::Text([].into()), Type::Str, span))?,
            "String::from" => takes(1).and_then(|()| self.expect(&args[0], &Type::Str))?,
            "String::from_byte" => {
                let mut marks = Marks::default();
                let byte = takes(1).and_then(|()| self.byte(&args[0], &mut marks))?;
                let text = self.prim(Prim::Sequence, vec![byte], Type::Str, span);
                self.remark(text, marks)
            }
            _ if ["Box", "Vec", "Seq", "Map", "String"].contains(&owner.name.as_str()) => {
                let own: Vec<&str> =
                    ASSOCIATED.into_iter().filter(|known| known.starts_with(owner.name.as_str())).collect();
                return advise(Code::Name, path.span, format!("there is no function `{name}`"), choices(&name, &own));
            }
            _ => return Ok(None),
        };
        self.uses.may_allocate = true;
        Ok(Some(made))
    }

    /// The type of a new collection that is shaped `like`.
    fn collection(&mut self, path: &ast::Path, want: Option<&Type>, like: Type) -> Outcome<Type> {
        if let Some(want) = want.filter(|want| path.args.is_empty() && want.has_head_of(&like)) {
            return Ok(want.clone());
        }
        let mut args = self.type_arguments(path, like.arguments().len())?.into_iter();
        Ok(crate::check::resolve::types::map_arguments(&like, |_| args.next().expect("one for each")))
    }

    pub(super) fn map_of(&mut self, entries: Option<&ast::Expr>, ty: Type, span: Span) -> Outcome<Expr> {
        let empty = self.prim(Prim::EmptyMap, Vec::new(), ty.clone(), span);
        let Some(entries) = entries else { return Ok(empty) };
        let form = |span| {
            advise(Code::Type, span, "`Map::from` takes its entries written out", "write `Map::from([(key, value)])`")
        };
        let ast::ExprKind::Array(entries) = &entries.kind else { return form(entries.span) };
        let [key_type, value_type] = [0, 1].map(|index| ty.arguments()[index].clone());
        let (map, bound) = self.bind(None, empty, super::Access::Assignable, span);
        let (mut statements, mut nested) = (vec![bound], self.prim(Prim::EmptyMap, Vec::new(), ty.clone(), span));
        for entry in entries {
            let ast::ExprKind::Tuple(pair) = &entry.kind else { return form(entry.span) };
            let [key, value] = &pair[..] else { return form(entry.span) };
            let operands = vec![self.expect(key, &key_type)?, self.expect(value, &value_type)?];
            // Code inserts one at a time, so that a long literal does not nest.
            if self.in_code() {
                let place = crate::ir::Place { root: map, steps: Vec::new() };
                statements.push(self.node(
                    ExprKind::Mutate(place, Prim::InsertKey, operands),
                    Type::unit(),
                    entry.span,
                ));
            } else {
                nested = self.prim(Prim::InsertKey, [nested].into_iter().chain(operands).collect(), ty.clone(), span);
            }
        }
        if !self.in_code() {
            return Ok(nested);
        }
        let filled = self.read(map, span);
        Ok(self.after(statements, filled, span))
    }

    /// `Tainted(x)`.
    pub(super) fn marking(&mut self, mark: Name, args: &[ast::Expr], want: Option<&Type>, span: Span) -> Outcome<Expr> {
        require_arguments(&mark.item, args, 1, span)?;
        let content = self.expr(&args[0], want.and_then(marked).map(|(_, inner)| inner))?;
        Ok(self.mark(content, mark, span))
    }

    /// The type of a value that is being made of the data type `name`.
    fn instance(&mut self, name: Name, path: &ast::Path, want: Option<&Type>) -> Outcome<Type> {
        let data = self.environment.data(name);
        match want {
            Some(want @ Type::Data(wanted, _)) if *wanted == name && path.args.is_empty() => Ok(want.clone()),
            _ => Ok(Type::Data(name, self.type_arguments(path, data.type_params.len())?.into())),
        }
    }

    pub(super) fn is_tuple_struct(&self, name: Name) -> bool {
        let data = self.environment.data(name);
        data.is_struct && data.token.is_none() && data.variants[0].shape == VariantShape::Tuple
    }

    /// Making a tuple struct, or taking one apart, names all of its fields.
    pub(super) fn require_visible_fields(&self, name: Name, span: Span) -> Outcome<()> {
        let mut fields = self.environment.data(name).variants[0].fields.iter().filter(|_| self.is_tuple_struct(name));
        fields.try_for_each(|field| {
            self.environment.require_visible_field(self.module, name, ast::Ident { name: field.name, span })
        })
    }

    pub(super) fn is_unit_struct(&self, name: Name) -> bool {
        self.environment
            .get_data(name)
            .is_some_and(|data| data.is_struct && data.token.is_none() && data.variants[0].fields.is_empty())
    }

    /// A variant, with its arguments if it is called.
    pub(super) fn variant(
        &mut self,
        (name, variant): (Name, u32),
        path: &ast::Path,
        args: Option<&[ast::Expr]>,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let ty = self.instance(name, path, want)?;
        let declared = &self.environment.data(name).variants[variant as usize];
        if declared.shape == VariantShape::Record {
            let help = format!("write `{} {{ … }}`", declared.name);
            return advise(Code::Type, span, format!("`{}` has named fields", declared.name), help);
        }
        self.require_visible_fields(name, span)?;
        let args = args.unwrap_or_default();
        require_arguments(&declared.name, args, declared.fields.len(), span)?;
        let fields = args.iter().zip(self.environment.fields(&ty, variant)).map(|(arg, ty)| self.expect(arg, &ty));
        let fields = fields.collect::<Outcome<_>>()?;
        Ok(self.written(ExprKind::Construct(variant, fields), ty, span))
    }

    /// The struct or the variant that `path` names, with `like` saying where to look first.
    pub(super) fn shape_named(&mut self, path: &ast::Path, like: Option<&Type>) -> Outcome<(Name, u32)> {
        match self.meaning(path, like)? {
            Some(meaning) if meaning.item().hides_its_fields() => {
                fail(Code::Type, path.span, format!("a `{}` has no fields", meaning.item()))
            }
            Some(Meaning::Variant(name, variant)) => Ok((name, variant)),
            Some(Meaning::Item(name, Definition::Data { .. })) if self.environment.data(name).is_struct => {
                Ok((name, 0))
            }
            Some(meaning) => fail(Code::Type, path.span, format!("`{}` is not a struct or a variant", meaning.item())),
            None => match like {
                Some(Type::Data(name, _)) if path.segments.len() == 1 && !self.environment.data(*name).is_struct => {
                    let known: Vec<&str> =
                        self.environment.data(*name).variants.iter().map(|known| known.name.as_str()).collect();
                    let wrong = path.last().name;
                    advise(Code::Name, path.span, format!("`{name}` has no variant `{wrong}`"), choices(&wrong, &known))
                }
                _ => Err(self.undefined(path.segments[0], "struct or variant", &[])),
            },
        }
    }

    /// Like `shape_named`, for taking apart a value of `ty`.
    pub(super) fn variant_of(&mut self, path: &ast::Path, ty: &Type) -> Outcome<(Name, u32)> {
        let ty = self.types.known(ty);
        let (name, variant) = self.shape_named(path, Some(&ty))?;
        if !matches!(&ty, Type::Data(own, _) if *own == name) {
            let named =
                Type::Data(name, self.type_arguments(path, self.environment.data(name).type_params.len())?.into());
            if !self.unify(&ty, &named) {
                let message =
                    format!("`{}` belongs to `{name}`, but the value is {}", path.last().name, self.describe(&ty));
                let help = super::typing::namesakes(&named, &self.types.known(&ty));
                return Err(Diagnostic { help, ..Diagnostic::error(Code::Type, path.span, message) }.into());
            }
        }
        Ok((name, variant))
    }

    /// The position of a named field in a struct or a variant.
    pub(super) fn field_named(&self, (name, variant): (Name, u32), field: ast::Ident) -> Outcome<usize> {
        let declared = &self.environment.data(name).variants[variant as usize];
        let known: Vec<&str> = declared.fields.iter().map(|field| field.name.as_str()).collect();
        match known.iter().position(|known| field.name == *known) {
            Some(position) => self.environment.require_visible_field(self.module, name, field).map(|()| position),
            None => advise(
                Code::Name,
                field.span,
                format!("`{}` has no field `{}`", declared.name, field.name),
                choices(&field.name, &known),
            ),
        }
    }

    pub(super) fn record(
        &mut self,
        path: &ast::Path,
        written: &[ast::FieldValue],
        base: Option<&ast::Expr>,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let (name, variant) = self.shape_named(path, want)?;
        let (ty, data) = (self.instance(name, path, want)?, self.environment.data(name));
        distinct(written.iter().map(|field| field.name), "field")?;
        let (types, mut given, mut lets) = (self.environment.fields(&ty, variant), Vec::new(), Vec::new());
        for field in written {
            let position = self.field_named((name, variant), field.name)?;
            given.push((position, self.given(&field.value, &types[position])?));
        }
        let mut base = match base {
            Some(base) if !data.is_struct => {
                return fail(Code::Type, base.span, "only a struct can take its other fields from a value");
            }
            base => base.map(|base| self.expect(base, &ty)).transpose()?,
        };
        if base.is_some() || (self.in_code() && !given.is_sorted_by_key(|(position, _)| *position)) {
            self.share(given.iter_mut().map(|(_, value)| value).chain(&mut base), &mut lets);
        }
        let mut fields: Vec<Option<Expr>> = vec![None; types.len()];
        given.into_iter().for_each(|(position, value)| fields[position] = Some(value));
        let mut missing = Vec::new();
        for (position, field) in (0..).zip(&mut fields).filter(|(_, field)| field.is_none()) {
            match &base {
                Some(base) => {
                    let taken = ast::Ident { name: data.variants[0].fields[position as usize].name, span };
                    self.environment.require_visible_field(self.module, name, taken)?;
                    let whole = self.copied(base, None);
                    *field = Some(self.field(whole, 0, position, span));
                }
                None => missing.push(data.variants[variant as usize].fields[position as usize].name),
            }
        }
        if !missing.is_empty() {
            return fail(Code::Type, span, format!("this `{}` lacks {}", path.last().name, listed(&missing)));
        }
        let made = self.written(ExprKind::Construct(variant, fields.into_iter().flatten().collect()), ty, span);
        Ok(self.after(lets, made, span))
    }

    pub(super) fn field_position(&self, ty: &Type, name: Ustr) -> Option<u32> {
        match ty {
            _ if ty.hides_its_fields() => None,
            Type::Tuple(parts) => name.parse().ok().filter(|index| (*index as usize) < parts.len()),
            Type::Data(data, _) => {
                let data = Some(self.environment.data(*data)).filter(|data| data.is_struct)?;
                data.variants[0].fields.iter().position(|field| field.name == name).map(|position| position as u32)
            }
            _ => None,
        }
    }

    pub(super) fn member(&mut self, base: &ast::Expr, name: ast::Ident, span: Span) -> Outcome<Expr> {
        let mut marks = Marks::default();
        let whole = self.expr(base, None)?;
        let outer = self.needed_type(&whole)?;
        let whole = self.unmark(whole, &mut marks);
        let content = self.types.known(&whole.ty);
        if let (Some(help), "value", None) =
            (door_advice(&outer), name.name.as_str(), self.field_position(&content, name.name))
        {
            if self.in_code() {
                return advise(Code::Type, span, format!("code cannot look inside a {}", self.describe(&outer)), help);
            }
            self.spans[whole.site.0 as usize] = span;
            return Ok(whole);
        }
        let position = self.require_field(&content, name)?;
        let part = as_written(self.field(whole, 0, position, span));
        let part = self.seen_through_ghost(part);
        Ok(self.remark(part, marks))
    }

    pub(super) fn require_field(&self, ty: &Type, name: ast::Ident) -> Outcome<u32> {
        let message = || format!("{} has no field `{}`", self.describe(ty), name.name);
        match (self.field_position(ty, name.name), ty) {
            (Some(position), Type::Data(data, _)) => {
                self.environment.require_visible_field(self.module, *data, name).map(|()| position)
            }
            (Some(position), _) => Ok(position),
            _ if ty.hides_its_fields() => fail(Code::Type, name.span, message()),
            (None, Type::Data(data, _)) if self.environment.data(*data).is_struct => {
                self.field_named((*data, 0), name).map(|position| position as u32)
            }
            (None, Type::Data(..)) => advise(Code::Type, name.span, message(), "take an enum apart with `match`"),
            (None, _) if name.name == "len" => advise(Code::Type, name.span, message(), "call it: `.len()`"),
            (None, _) => fail(Code::Type, name.span, message()),
        }
    }
}
