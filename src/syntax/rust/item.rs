//! Items, and the blocks that hold them. One that cannot be read keeps its name, so that it is still counted.

use dashu_int::IBig;
use rustc_hash::FxHashSet;
use verus_syn::parse::{Parse, ParseStream};
use verus_syn::{self as syn, ImplItem, TraitItem};

use super::attributes::{Attributes, flag};
use super::constants::written_constant;
use super::expression::binary;
use super::lexer::{Kind, Token};
use super::outline::{Holder, Piece};
use super::{Read, Reader};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{self, Body, Broken, FunctionKind, GroupKind, Ident, Item, ItemKeyword, ItemKind, MAX_DEPTH};

/// One level of nesting takes several tokens.
const MAX_TOKEN_DEPTH: usize = 8 * MAX_DEPTH;
const STACK_FOR_A_TOKEN: usize = 64 << 10;

/// Where an item stands.
#[derive(Clone, Copy)]
pub struct Place {
    pub holder: Holder,
    /// Outside `verus!`, or marked so: Verus verifies nothing there.
    pub is_external: bool,
}

impl Place {
    pub const FILE: Place = Place { holder: Holder::Module, is_external: true };
}

/// An item's attributes, and what it is. Some declare nothing that forge needs.
pub type Content = (Attributes, Option<ItemKind>);

impl Reader<'_> {
    pub(super) fn items(&mut self, pieces: &[Piece], place: Place) -> Vec<Item> {
        let (mut items, outer) = (Vec::new(), self.merges_loops);
        let mut in_block = outer;
        for piece in pieces {
            let head = piece.block.as_ref().map_or(piece.tokens, |(_, open, _)| &piece.tokens[..*open]);
            let says =
                |words: &[Token]| words.iter().map(|word| word.text(self.text)).eq(["loop_isolation", "(", "false"]);
            self.merges_loops = in_block || head.windows(3).any(says);
            in_block |= self.merges_loops && self.text[piece.tokens[0].start as usize..].starts_with("#!");
            match &piece.block {
                Some((Holder::Verus, _, members)) => {
                    items.extend(self.items(members, Place { is_external: false, ..place }))
                }
                Some((holder, open, members)) => items.extend(self.holder(piece, (*holder, *open, members), place)),
                None => items.extend(self.plain(piece.tokens, place)),
            }
            if let (Some((_, open, _)), false) = (&piece.block, piece.is_closed) {
                self.diagnostics.push(Diagnostic::error(
                    Code::Syntax,
                    self.extent(&piece.tokens[*open..=*open]),
                    "this is never closed",
                ));
            }
        }
        self.merges_loops = outer;
        items
    }

    pub(super) fn extent(&self, tokens: &[Token]) -> Span {
        Span { file: self.file, start: tokens[0].start, end: tokens[tokens.len() - 1].end }
    }

    /// Runs `read` on a stack that is deep enough for these tokens.
    pub(super) fn guarded<T>(&mut self, tokens: &[Token], read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        match Piece::depth(tokens, self.text) {
            depth @ ..=MAX_TOKEN_DEPTH => {
                let needed = (depth + 8) * STACK_FOR_A_TOKEN;
                stacker::maybe_grow(needed, needed, || read(self))
            }
            _ => Err(super::too_deep(self.extent(tokens)).into()),
        }
    }

    fn plain(&mut self, tokens: &[Token], place: Place) -> Option<Item> {
        let read = self.guarded(tokens, |this| this.content(this.extent(tokens), "", place)).or_else(|error| {
            let found = self
                .without_body(tokens, place)
                .filter(|_| error.code != Code::Unsupported)
                .ok_or_else(|| error.clone())?;
            self.diagnostics.push(*error);
            Ok(found)
        });
        let read = match (read, self.inner_condition(tokens)) {
            (Ok((_, Some(_))), Some(span)) => Err(Diagnostic::unsupported(span, "a `cfg` inside an item").into()),
            (read, _) => read,
        };
        self.finish(tokens, read, place)
    }

    /// The first `cfg` that may leave out a part of an item. Rust allows one in too many places to look in each.
    fn inner_condition(&self, tokens: &[Token]) -> Option<Span> {
        let mut depth = 0usize;
        let start = tokens.iter().position(|token| {
            depth =
                (depth + usize::from(token.kind == Kind::Open)).saturating_sub(usize::from(token.kind == Kind::Close));
            depth == 0 && token.kind == Kind::Word
        })?;
        let may_fail = |next: &&[Token]| {
            let words = [0, 1, 2, 3].map(|at| next[at].text(self.text));
            words[..2] == ["cfg", "("] && !(super::attributes::SET_OPTIONS.contains(&words[2]) && words[3] == ")")
        };
        tokens[start..].windows(4).find(may_fail).map(|next| self.extent(&next[..1]))
    }

    /// A function whose fault lies in its body, with the body marked.
    fn without_body(&mut self, tokens: &[Token], place: Place) -> Option<Content> {
        let (mut depth, mut open) = (0usize, None);
        for (at, token) in tokens.iter().enumerate() {
            match (token.kind, token.text(self.text)) {
                (Kind::Open, "{") if depth == 0 => (depth, open) = (1, Some(at)),
                (Kind::Open, _) => depth += 1,
                (Kind::Close, _) => depth = depth.saturating_sub(1),
                // It would be missing from the contract.
                (_, "requires" | "ensures") if depth == 0 => open = None,
                _ => {}
            }
        }
        let (head, body) = tokens.split_at(open.filter(|open| *open > 0)?);
        let mut found = self.guarded(head, |this| this.content(this.extent(head), "{}", place)).ok()?;
        let Some(ItemKind::Function(function)) = &mut found.1 else { return None };
        function.body = Body::Broken(self.extent(body));
        Some(found)
    }

    fn finish(&mut self, tokens: &[Token], read: Read<Content>, place: Place) -> Option<Item> {
        let span = self.extent(tokens);
        let external = |is_external: bool| Vec::from_iter(is_external.then(|| flag("external", span)));
        let is_external = place.is_external || read.as_ref().is_ok_and(|(attributes, _)| attributes.is_external);
        let error = match read {
            Ok((Attributes { is_absent: true, .. }, _)) => return None,
            Ok((Attributes { is_external: true, .. }, _)) => {
                Diagnostic::error(Code::Unsupported, span, "this is external to Verus, so it is not verified")
            }
            Ok((Attributes { docs, kept, .. }, kind)) => {
                return kind.map(|kind| Item { docs, attributes: kept, kind, span });
            }
            Err(error) => *error,
        };
        let broken = self.broken(tokens);
        let is_function = matches!(broken.keyword, ItemKeyword::Function(_));
        if !is_function && broken.name.is_none() && is_external && error.code == Code::Unsupported {
            return None;
        }
        let at = broken.name.filter(|_| error.span == span).map_or(error.span, |name| name.span);
        self.diagnostics.push(Diagnostic { span: at, ..error });
        Some(Item { docs: None, attributes: external(is_external), kind: ItemKind::Broken(broken), span })
    }

    fn broken(&mut self, tokens: &[Token]) -> Broken {
        let mut depth = 0usize;
        let outermost = tokens.iter().filter(|token| {
            depth = if token.kind == Kind::Open {
                depth + 1
            } else {
                depth.saturating_sub(usize::from(token.kind == Kind::Close))
            };
            depth == 0
        });
        let words: Vec<Ident> = outermost
            .filter(|token| token.kind == Kind::Word || token.text(self.text) == "!")
            .take(12)
            .map(|token| Ident { name: token.text(self.text).into(), span: self.extent(&[*token]) })
            .collect();
        let at = |wanted: &str| words.iter().position(|word| word.name == wanted);
        let kind = match at("fn").map(|end| &words[..end]) {
            Some(before) if before.iter().any(|word| word.name == "spec") => FunctionKind::Spec,
            Some(before) if before.iter().any(|word| word.name == "proof" || word.name == "axiom") => {
                FunctionKind::Proof
            }
            _ => FunctionKind::Exec,
        };
        let kinds = [
            ("fn", ItemKeyword::Function(kind)),
            ("struct", ItemKeyword::Struct),
            ("enum", ItemKeyword::Enum),
            ("trait", ItemKeyword::Group),
            ("type", ItemKeyword::Alias),
            ("const", ItemKeyword::Const),
            ("static", ItemKeyword::Const),
        ];
        match (kinds.into_iter().find_map(|(word, keyword)| Some((at(word)?, keyword))), &words[..]) {
            // It may write functions, so it counts as one.
            (_, [name, mark, ..]) if mark.name == "!" && name.name != "macro_rules" => {
                let name = Ident { name: self.titled(format!("{}!", name.name)).into(), ..*name };
                Broken { keyword: ItemKeyword::Function(kind), name: Some(name) }
            }
            (Some((at, keyword)), _) => Broken { keyword, name: words.get(at + 1).copied() },
            (None, _) => Broken { keyword: ItemKeyword::Other, name: None },
        }
    }

    fn content(&mut self, span: Span, ending: &str, place: Place) -> Read<Content> {
        if self.text[span.range()].starts_with("#!") {
            let written = self.parsed(span, "", syn::Attribute::parse_inner)?;
            return self.attributes(&written).map(|attributes| (attributes, None));
        }
        match place.holder {
            Holder::Impl => match self.parsed(span, ending, ImplItem::parse)? {
                ImplItem::Fn(own) => {
                    self.function(&own.attrs, &own.sig, Some(&own.block).filter(|_| own.semi_token.is_none()), place)
                }
                ImplItem::Const(own) => self.constant(written_constant!(own)),
                ImplItem::Type(own) => self.declaration(&own.attrs, |this| this.member_type(&own)),
                ImplItem::BroadcastGroup(own) => self.declaration(&own.attrs, |this| this.broadcast_group(&own)),
                other => self.unsupported(&other, "this kind of member"),
            },
            Holder::Trait => match self.parsed(span, ending, TraitItem::parse)? {
                TraitItem::Fn(own) => self.function(&own.attrs, &own.sig, own.default.as_ref(), place),
                TraitItem::Const(own) => self
                    .member_constant(&own.attrs, (&own.ident, &own.ty, own.default.as_ref().map(|(_, value)| value))),
                TraitItem::Type(own) => self.declaration(&own.attrs, |this| this.declared_type(&own)),
                other => self.unsupported(&other, "this kind of member"),
            },
            Holder::Module | Holder::Verus => {
                let written = self.parsed(span, ending, syn::Item::parse)?;
                self.item(&written, place)
            }
        }
    }

    pub(super) fn item(&mut self, written: &syn::Item, place: Place) -> Read<Content> {
        match written {
            syn::Item::Fn(own) => {
                self.function(&own.attrs, &own.sig, Some(&*own.block).filter(|_| own.semi_token.is_none()), place)
            }
            syn::Item::Struct(own) if self.attributes(&own.attrs)?.has_external_body => {
                self.opaque_type(&own.attrs, &own.ident, &own.generics)
            }
            syn::Item::Enum(own) if self.attributes(&own.attrs)?.has_external_body => {
                self.opaque_type(&own.attrs, &own.ident, &own.generics)
            }
            syn::Item::Struct(own) => self.declaration(&own.attrs, |this| this.record(own)),
            syn::Item::Enum(own) => {
                let (mut attributes, kind) = self.declaration(&own.attrs, |this| this.choice(own))?;
                // Rust orders by the discriminants, and forge by position.
                let is_numbered = own.variants.iter().any(|variant| variant.discriminant.is_some());
                let orders =
                    |arg: &ast::AttributeArg| arg.key.is_some_and(|key| key.name == "PartialOrd" || key.name == "Ord");
                attributes.kept.iter_mut().for_each(|each| each.args.retain(|arg| !(is_numbered && orders(arg))));
                Ok((attributes, kind))
            }
            syn::Item::Const(own) => self.constant(written_constant!(own)),
            syn::Item::Type(own) => self.declaration(&own.attrs, |this| {
                Ok(ItemKind::Alias(ast::Alias {
                    name: this.ident(&own.ident),
                    generics: this.generics(&own.generics)?,
                    ty: this.ty(&own.ty)?,
                }))
            }),

            syn::Item::ExternCrate(own) => Ok((self.attributes(&own.attrs)?, None)),
            syn::Item::Use(own) => self.declaration(&own.attrs, |this| this.used(own)),
            syn::Item::Mod(own) => self.declaration(&own.attrs, |this| this.file_module(own)),
            syn::Item::Macro(own) => self.unsupported(&own.mac.path, "a macro that makes items"),
            syn::Item::Static(own) => self.unsupported(&own.ident, "a `static`"),
            syn::Item::Union(own) => self.unsupported(&own.ident, "a `union`"),
            syn::Item::BroadcastUse(own) => {
                let (attributes, lemmas) = (self.attributes(&own.attrs)?, self.lemmas(&own.paths)?);
                self.broadcasts.extend(lemmas.into_iter().filter(|_| !attributes.is_absent));
                Ok((attributes, None))
            }
            syn::Item::BroadcastGroup(own) => self.declaration(&own.attrs, |this| this.broadcast_group(own)),
            syn::Item::AssumeSpecification(own) => self.unsupported(&own.path, "`assume_specification`"),
            syn::Item::Global(own) => self.unsupported(own, "`global`"),
            other => self.unsupported(other, "this kind of item"),
        }
    }

    pub(super) fn declaration(
        &mut self,
        written: &[syn::Attribute],
        read: impl FnOnce(&mut Self) -> Read<ItemKind>,
    ) -> Read<Content> {
        let attributes = self.attributes(written)?;
        if attributes.has_external_body {
            return self.unsupported(&written[0], "an external body here");
        }
        let kind = (!attributes.is_absent && !attributes.is_external).then(|| read(self)).transpose()?;
        Ok((attributes, kind))
    }

    /// A type of which nothing is known but that it has a value: its values are numbered by 0 and some set of integers.
    fn opaque_type(
        &mut self,
        written: &[syn::Attribute],
        name: &syn::Ident,
        generics: &syn::Generics,
    ) -> Read<Content> {
        let mut attributes = self.attributes(written)?;
        attributes.kept.clear();
        let (name, generics) = (self.ident(name), self.generics(generics)?);
        let ident = |word: &str| Ident { name: word.into(), ..name };
        let node = |kind| ast::Expr { kind, span: name.span };
        let named = |word: &str, args| ast::Path { args, ..ident(word).into() };
        let ty = |word: &str, args| ast::Type { kind: ast::TypeKind::Named(named(word, args)), span: name.span };
        let number = || node(ast::ExprKind::Path(ident(ast::Field::HIDDEN).into()));
        let zero = node(ast::ExprKind::Literal(ast::Literal::Int { value: 0.into(), suffix: None }));
        let params = ast::Type { kind: ast::TypeKind::Tuple(vec![ty("int", Vec::new())]), span: name.span };
        let callee = named("arbitrary", vec![ty("spec_fn", vec![params, ty("bool", Vec::new())])]);
        let others = node(ast::ExprKind::Call { callee, args: Vec::new() }).into();
        let is_other =
            node(ast::ExprKind::MethodCall { receiver: others, method: ident("call"), args: vec![number()] });
        let expr = binary(ast::BinaryOp::Or, binary(ast::BinaryOp::Eq, number(), zero), is_other);
        let fields = vec![ast::Field { name: ident(ast::Field::HIDDEN), ty: ty("int", Vec::new()), span: name.span }];
        let invariants = vec![ast::Clause { expr, span: name.span }];
        Ok((attributes, Some(ItemKind::Struct(ast::Struct { name, generics, fields, invariants }))))
    }

    fn record(&mut self, written: &syn::ItemStruct) -> Read<ItemKind> {
        let (name, generics) = (self.ident(&written.ident), self.generics(&written.generics)?);

        Ok(ItemKind::Struct(ast::Struct {
            name,
            generics,
            fields: self.fields(&written.fields)?,
            invariants: Vec::new(),
        }))
    }

    fn choice(&mut self, written: &syn::ItemEnum) -> Read<ItemKind> {
        let mut variants = Vec::new();
        for variant in &written.variants {
            self.require_idle(&variant.attrs)?;
            let own = self.fields(&variant.fields)?;
            let fields = match &variant.fields {
                syn::Fields::Unit => ast::VariantFields::Unit,
                syn::Fields::Unnamed(_) => ast::VariantFields::Tuple(own.into_iter().map(|field| field.ty).collect()),
                syn::Fields::Named(_) => ast::VariantFields::Record(own),
            };
            variants.push(ast::Variant { name: self.ident(&variant.ident), fields, span: self.span(variant) });
        }
        if variants.is_empty() {
            return self.unsupported(&written.ident, "an enum without variants");
        }
        Ok(ItemKind::Enum(ast::Enum {
            name: self.ident(&written.ident),
            generics: self.generics(&written.generics)?,
            variants,
            // Where that lint is off, a number that is too large wraps.
            discriminants: discriminants(written)
                .filter(|_| !self.text.contains("overflowing_literals"))
                .unwrap_or_default(),
        }))
    }

    fn fields(&mut self, written: &syn::Fields) -> Read<Vec<ast::Field>> {
        let each = written.iter().enumerate().map(|(position, field)| {
            let is_mode = |each: &&syn::Attribute| {
                each.path().segments.last().is_some_and(|last| last.ident == "spec" || last.ident == "exec")
            };
            self.require_idle(&Vec::from_iter(field.attrs.iter().filter(|each| !is_mode(each)).cloned()))?;
            // Verus lets no code make or read a `ghost` field, so it is like any other.
            if let syn::DataMode::Tracked(_) = field.mode {
                return self.unsupported(field, "a `tracked` field");
            }
            let span = self.span(field);
            let name =
                field.ident.as_ref().map_or(Ident { name: position.to_string().into(), span }, |name| self.ident(name));
            Ok(ast::Field { name, ty: self.ty(&field.ty)?, span })
        });
        each.collect()
    }

    /// An `impl`, a `trait` or a `mod`. If its head cannot be read, its functions stand alone and are unsupported.
    fn holder(&mut self, piece: &Piece, (holder, open, members): (Holder, usize, &[Piece]), place: Place) -> Vec<Item> {
        let (head, span) = (&piece.tokens[..=open], self.extent(piece.tokens));
        let read = self.guarded(head, |this| {
            let written = this.parsed(this.extent(head), "}", |input: ParseStream| input.parse::<syn::Item>())?;
            this.head(&written)
        });
        let (attributes, mut group) = match read {
            Ok((Attributes { is_absent: true, .. }, _)) => return Vec::new(),
            Ok((attributes, Ok(group))) => (attributes, group),
            Ok((Attributes { is_external, .. }, Err(error))) => {
                return self.orphans(piece, &error, Place { is_external: is_external || place.is_external, ..place });
            }
            Err(error) => return self.orphans(piece, &error, place),
        };
        let outer = std::mem::take(&mut self.broadcasts);
        group.members = self.items(members, Place { holder, is_external: place.is_external || attributes.is_external });
        super::hints::broadcast_in(&mut group.members, &std::mem::replace(&mut self.broadcasts, outer));
        group.settle_constants();
        group.inside = Span { start: head[open].end, end: span.end - u32::from(piece.is_closed), ..span };
        let kind = ItemKind::Group(group);
        vec![Item { docs: attributes.docs, attributes: Vec::new(), kind, span }]
    }

    /// Each function and type at any depth in a block that cannot be read.
    fn orphans(&mut self, piece: &Piece, error: &Diagnostic, place: Place) -> Vec<Item> {
        let (mut items, mut pending) = (Vec::new(), vec![piece]);
        self.diagnostics.push(error.clone());
        while let Some(next) = pending.pop() {
            pending.extend(next.block.iter().flat_map(|(.., members)| members.iter().rev()));
            let mut broken = self.broken(next.tokens);
            let is_counted = matches!(broken.keyword, ItemKeyword::Function(_)) && next.block.is_none();
            if let Some(name) = broken.name.as_mut().filter(|_| is_counted || std::ptr::eq(next, piece)) {
                let span = if is_counted { self.extent(next.tokens) } else { name.span };
                if is_counted {
                    name.name = self.titled(format!("_::{}", name.name)).into();
                }
                self.diagnostics.push(Diagnostic { span: name.span, ..error.clone() });
                let attributes = Vec::from_iter(place.is_external.then(|| flag("external", span)));
                items.push(Item { docs: None, attributes, kind: ItemKind::Broken(broken), span });
            }
        }
        items
    }

    /// Items are told apart by their names, and Rust lets two blocks have one head.
    pub(super) fn titled(&mut self, title: String) -> String {
        let count = self.titles.entry(title.clone()).or_default();
        *count += 1;
        if *count == 1 { title } else { format!("({count}) {title}") }
    }

    fn head(&mut self, written: &syn::Item) -> Read<(Attributes, Read<ast::Group>)> {
        Ok(match written {
            syn::Item::Impl(own) => (self.attributes(&own.attrs)?, self.implementation(own)),
            syn::Item::Trait(own) => (self.attributes(&own.attrs)?, self.declared_trait(own)),
            syn::Item::Mod(own) => (self.attributes(&own.attrs)?, Ok(empty(self.module(own), Vec::new()))),
            other => return self.unsupported(other, "this kind of item"),
        })
    }

    fn implementation(&mut self, written: &syn::ItemImpl) -> Read<ast::Group> {
        if written.unsafety.is_some() || written.trait_.as_ref().is_some_and(|(negation, ..)| negation.is_some()) {
            return self.unsupported(&written.impl_token, "an `unsafe` or negative `impl`");
        }
        let ((generics, predicates), target) =
            (self.generics_and_predicates(&written.generics)?, self.ty(&written.self_ty)?);
        let of = written.trait_.as_ref().map(|(_, path, _)| self.path(path)).transpose()?;
        let span = self.span(&written.impl_token).to(target.span);
        let title = self.titled(self.text[span.range()].split_whitespace().collect::<Vec<_>>().join(" "));
        Ok(empty((GroupKind::Impl { generics, of, target }, Ident { name: title.into(), span }), predicates))
    }

    fn declared_trait(&mut self, written: &syn::ItemTrait) -> Read<ast::Group> {
        if written.unsafety.is_some() {
            return self.unsupported(&written.ident, "an `unsafe` trait");
        }
        let ((generics, predicates), parents) =
            (self.generics_and_predicates(&written.generics)?, self.bounds(&written.supertraits)?);
        Ok(empty((GroupKind::Trait { generics, parents }, self.ident(&written.ident)), predicates))
    }
}

fn discriminants(written: &syn::ItemEnum) -> Option<Vec<IBig>> {
    fn number(written: &syn::Expr) -> Option<IBig> {
        match written {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(own), .. }) => {
                own.base10_parse::<u128>().ok().map(IBig::from)
            }
            syn::Expr::Unary(own) if matches!(own.op, syn::UnOp::Neg(_)) => number(&own.expr).map(|value| -value),
            _ => None,
        }
    }
    // A cast is as deep as the enum is long.
    let mut next = IBig::ZERO;
    let each = written.variants.iter().map(|variant| {
        let own = variant.discriminant.as_ref().map_or(Some(next.clone()), |(_, value)| number(value))?;
        next = &own + 1;
        (variant.fields.is_empty() && written.variants.len() <= MAX_DEPTH).then_some(own)
    });
    each.collect()
}

/// A block whose members are still to be read.
fn empty((kind, title): (GroupKind, Ident), predicates: Vec<ast::Predicate>) -> ast::Group {
    ast::Group { kind, title, inside: title.span, members: Vec::new(), predicates }
}

/// Whether a `use` brings in only the library's names, each as it is called there, and hides none of those `defined`.
pub fn is_of_library(tree: &syn::UseTree, defined: &FxHashSet<&str>) -> bool {
    /// The spec functions that a `*` may bring in. A lemma that is mistaken for another proves nothing false.
    const FUNCTIONS: [&str; 10] = ["min", "max", "abs", "clip", "add", "sub", "div", "pow", "pow2", "log"];
    fn renames(tree: &syn::UseTree, defined: &FxHashSet<&str>) -> bool {
        match tree {
            syn::UseTree::Path(path) => renames(&path.tree, defined),
            syn::UseTree::Group(group) => group.items.iter().any(|inner| renames(inner, defined)),
            syn::UseTree::Rename(_) => true,
            syn::UseTree::Name(own) => defined.contains(own.ident.to_string().as_str()),
            syn::UseTree::Glob(_) => FUNCTIONS.iter().any(|name| defined.contains(name)),
        }
    }
    let roots = ["vstd", "std", "core", "alloc", "builtin", "builtin_macros", "verus_builtin", "verus_builtin_macros"];
    matches!(tree, syn::UseTree::Path(path) if roots.iter().any(|root| path.ident == root)) && !renames(tree, defined)
}
