//! What an editor asks about a place in a document: what is named there, and what could be written there.
//! It reads the checked program where there is one, and the syntax alone in an item that has errors.

mod variables;

use std::ops::Range;

use super::{Document, named};
use crate::check::{Checked, Module};
use crate::diagnostic::{Sources, Span};
use crate::ir::{Expr, Function, Name, Type};
use crate::syntax::ast;

named! {
    SymbolKind {
        Function = "function",
        Type = "type",
        Variant = "variant",
        Field = "field",
        Constant = "constant",
        Variable = "variable",
        Module = "module",
        Keyword = "keyword",
    }
}

/// Something that a name can mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// As written: a function with its contract and without its body.
    pub declaration: String,
    pub documentation: Option<String>,
    /// The document that defines it, and the bytes of its name there. The library is in no document.
    pub home: Option<(String, Range<usize>)>,
}

/// A checked project, for an editor's questions.
pub struct Navigator<'a> {
    pub sources: &'a Sources,
    pub checked: &'a Checked,
    pub documents: &'a [Document],
}

/// A place in one module.
struct Cursor<'a> {
    navigator: &'a Navigator<'a>,
    module: &'a Module,
    text: &'a str,
    /// The name around the place, which may be empty.
    word: Range<usize>,
}

impl Navigator<'_> {
    /// What the name at a byte of a document means, with the bytes of that name.
    pub fn symbol_at(&self, document: &str, offset: usize) -> Option<(Symbol, Range<usize>)> {
        let cursor = self.cursor(document, offset)?;
        Some((cursor.import().or_else(|| cursor.symbol())?, cursor.word))
    }

    /// What could stand in place of the name that ends at a byte of a document.
    pub fn candidates(&self, document: &str, offset: usize) -> Vec<Symbol> {
        let Some(cursor) = self.cursor(document, offset) else { return Vec::new() };
        let typed = cursor.text.get(cursor.word.start..offset).unwrap_or_default();
        let mut found = cursor.qualifier().map_or_else(|| cursor.in_scope(), |(owner, _)| owner.members());
        match cursor.qualifier() {
            Some((owner, is_dotted)) => {
                let is_known = !found.is_empty();
                found.extend(owner.library_members(is_dotted, !is_known && !typed.is_empty()));
            }
            None => {
                let library =
                    crate::check::parts::INDEX.named().filter(|piece| piece.owner.is_empty() && !typed.is_empty());
                found.extend(library.filter(|piece| piece.name.starts_with(typed)).map(library_symbol));
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|symbol| symbol.name.starts_with(typed) && seen.insert(symbol.name.clone()));
        found
    }

    fn cursor(&self, document: &str, offset: usize) -> Option<Cursor<'_>> {
        let sources = self.sources;
        let module = self.checked.modules.iter().find(|module| sources.path(module.source.file) == document)?;
        let text = sources.text(module.source.file);
        let (before, after) = text.split_at_checked(offset)?;
        let word = before.trim_end_matches(is_in_name).len()..text.len() - after.trim_start_matches(is_in_name).len();
        Some(Cursor { navigator: self, module, text, word })
    }

    fn module(&self, id: ustr::Ustr) -> Option<&Module> {
        self.checked.modules.iter().find(|module| module.source.id == id)
    }

    fn written(&self, name: Name) -> Option<&ast::Item> {
        let declared = self.checked.items.iter().find(|item| item.name == name);
        let function = self.checked.program.get(name).map(|function| function.span(Function::NAME_SITE));
        let span = declared.map(|it| it.name_span).or(function);
        let is_meant = |own: ast::Ident| span.map_or(own.name == name.item, |span| span == own.span);
        self.module(name.module)?.syntax.items_and_members().find(|item| item.name().is_some_and(is_meant))
    }

    fn symbol(&self, name: ast::Ident, kind: SymbolKind, declaration: Span) -> Symbol {
        let sources = self.sources;
        let file = sources.path(name.span.file);
        let code = sources.snippet(declaration).lines().filter(|line| !line.trim_start().starts_with("///"));
        Symbol {
            name: name.name.to_string(),
            kind,
            declaration: code.collect::<Vec<_>>().join("\n"),
            documentation: None,
            home: self.documents.iter().any(|document| document.name == file).then(|| (file.into(), name.span.range())),
        }
    }

    fn item(&self, item: &ast::Item) -> Option<Symbol> {
        let (kind, declaration) = match &item.kind {
            ast::ItemKind::Function(function) if function.kind == ast::FunctionKind::Spec => {
                (SymbolKind::Function, item.span)
            }
            ast::ItemKind::Function(function) => (SymbolKind::Function, item.header(function)),
            ast::ItemKind::Broken(_) => (SymbolKind::Function, item.name()?.span),
            ast::ItemKind::Law(_) => (SymbolKind::Function, item.span),
            ast::ItemKind::Const(_) => (SymbolKind::Constant, item.span),
            _ if let Some((name, module)) = item.as_module() => {
                let symbol = self.symbol(name, SymbolKind::Module, module.title.span);
                return Some(Symbol { documentation: item.docs.clone(), ..symbol });
            }
            _ => (SymbolKind::Type, item.span),
        };
        let symbol = self.symbol(item.name()?, kind, declaration);
        let declaration = symbol.declaration + &self.checked.unwritten_bounds(item);
        Some(Symbol { documentation: item.docs.clone(), declaration, ..symbol })
    }

    /// A struct's fields, or an enum's variants.
    fn parts(&self, item: &ast::Item) -> Vec<Symbol> {
        match &item.kind {
            ast::ItemKind::Struct(record) => {
                record.fields.iter().map(|field| self.symbol(field.name, SymbolKind::Field, field.span)).collect()
            }
            ast::ItemKind::Enum(choice) => choice
                .variants
                .iter()
                .map(|variant| self.symbol(variant.name, SymbolKind::Variant, variant.span))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Its items, and the variants of its enums.
    fn contents(&self, module: &Module) -> Vec<Symbol> {
        let items = &module.syntax.items;
        let variants = items.iter().flat_map(|item| self.parts(item)).filter(|part| part.kind == SymbolKind::Variant);
        let named = items.iter().flat_map(|item| match &item.kind {
            ast::ItemKind::Group(ast::Group { kind: ast::GroupKind::Impl { .. }, .. }) | ast::ItemKind::Use(_) => &[],
            ast::ItemKind::Group(ast::Group { kind: ast::GroupKind::Extern { .. }, members, .. }) => &members[..],
            _ => std::slice::from_ref(item),
        });
        named.filter_map(|item| self.item(item)).chain(variants).collect()
    }
}

impl<'a> Cursor<'a> {
    fn name(&self) -> &'a str {
        &self.text[self.word.clone()]
    }

    fn ident(&self) -> ast::Ident {
        let span = Span { file: self.module.source.file, start: self.word.start as u32, end: self.word.end as u32 };
        ast::Ident { name: self.name().into(), span }
    }

    /// The name before a `.` or a `::` that comes before this one, and whether it is a `.`.
    fn qualifier(&self) -> Option<(Cursor<'a>, bool)> {
        let before = &self.text[..self.word.start];
        let dotted = before.strip_suffix('.').filter(|rest| !rest.ends_with('.'));
        let rest = dotted.or(before.strip_suffix("::"))?;
        Some((Cursor { word: rest.trim_end_matches(is_in_name).len()..rest.len(), ..*self }, dotted.is_some()))
    }

    fn enclosing(&self) -> Option<&'a ast::Item> {
        self.module.syntax.items_and_members().rfind(|item| item.span.start as usize <= self.word.start)
    }

    fn function(&self) -> Option<&'a Function> {
        let (checked, written) = (self.navigator.checked, self.enclosing()?.name()?.span);
        checked
            .program
            .get(checked.items.iter().find(|item| item.name_span == written)?.name)
            .map(|function| &**function)
    }

    fn import(&self) -> Option<Symbol> {
        let item = self.enclosing().filter(|item| self.word.end <= item.span.end as usize)?;
        let ast::ItemKind::Import(import) = &item.kind else { return None };
        let stem = import.path.text.rsplit('/').next()?.split('.').next()?;
        self.alias(import.alias.map_or(stem, |alias| alias.name.as_str()))
    }

    fn aliased(&self, alias: &str) -> Option<&'a Module> {
        self.navigator.module(self.navigator.checked.aliased(self.module.source.id, alias.into())?)
    }

    fn alias(&self, alias: &str) -> Option<Symbol> {
        let source = self.aliased(alias)?.source;
        let start = Span { file: source.file, start: 0, end: 0 };
        let symbol = self.navigator.symbol(ast::Ident { name: alias.into(), span: start }, SymbolKind::Module, start);
        Some(Symbol { declaration: format!("import {:?}", source.id.as_str()), ..symbol })
    }

    fn meant_item(&self) -> Option<&'a ast::Item> {
        let owners = std::iter::successors(self.qualifier(), |(owner, _)| owner.qualifier());
        let owners = owners.take_while(|(owner, is_dotted)| !is_dotted || self.aliased(owner.name()).is_some());
        let mut path: Vec<ast::Ident> =
            [self.ident()].into_iter().chain(owners.map(|(owner, _)| owner.ident())).collect();
        path.reverse();
        self.navigator.written(self.navigator.checked.meaning(self.module.source.id, &path)?)
    }

    fn symbol(&self) -> Option<Symbol> {
        let is_meant = |symbol: &Symbol| symbol.name == self.name();
        if let Some((owner, _)) = self.qualifier() {
            let item =
                || self.navigator.item(self.meant_item().filter(|_| self.text[..self.word.start].ends_with("::"))?);
            return item()
                .filter(is_meant)
                .or_else(|| owner.members().into_iter().find(is_meant))
                .or_else(|| self.callee());
        }
        if let Some(item) = self.enclosing().filter(|item| item.name() == Some(self.ident())) {
            return self.navigator.item(item);
        }
        let is_called = self.text[self.word.end..].starts_with('(');
        let local = self.variables().into_iter().find(is_meant);
        let item = self
            .meant_item()
            .and_then(|item| self.navigator.item(item).into_iter().chain(self.navigator.parts(item)).find(is_meant));
        if is_called { item.or(local) } else { local.or(item) }
            .or_else(|| self.alias(self.name()))
            .or_else(|| self.callee().filter(|_| is_called))
    }

    /// The checked nodes that hold the name, innermost first.
    fn nodes(&self) -> Vec<&'a Expr> {
        let Some(function) = self.function() else { return Vec::new() };
        let holds = |node: &&Expr| {
            let span = function.span(node.site);
            span.start as usize <= self.word.start && self.word.end <= span.end as usize
        };
        let mut nodes: Vec<&Expr> = function.expressions().flat_map(Expr::descendants).filter(holds).collect();
        nodes.sort_by_key(|node| function.span(node.site).range().len());
        nodes
    }

    /// What a method stands for.
    fn callee(&self) -> Option<Symbol> {
        let mut callees = self.nodes().into_iter().flat_map(Expr::callees);
        self.navigator.item(self.navigator.written(callees.find(|callee| callee.item.ends_with(self.name()))?)?)
    }

    /// What may follow this name and a `.` or a `::`.
    fn members(&self) -> Vec<Symbol> {
        let navigator = self.navigator;
        if let Some(module) = self.aliased(self.name()) {
            return navigator.contents(module);
        }
        let mut inner = self.module.syntax.items_and_members().filter_map(ast::Item::as_module);
        if let Some((_, module)) =
            inner.find(|(name, _)| name.name == self.name() && self.text[self.word.end..].starts_with("::"))
        {
            let is_named = |symbol: &Symbol| symbol.name.chars().all(is_in_name);
            return module.members.iter().filter_map(|item| navigator.item(item)).filter(is_named).collect();
        }
        let (owner, is_value) = match self.value_type() {
            Some(Type::Data(name, _)) => (navigator.written(name), true),
            Some(_) => return Vec::new(),
            None => (self.meant_item(), false),
        };
        let Some((owner, name)) = owner.and_then(|owner| Some((owner, owner.name()?.name))) else { return Vec::new() };
        let parts = navigator.parts(owner).into_iter().filter(|part| !is_value || part.kind == SymbolKind::Field);
        let prefix = format!("{name}::");
        let methods = navigator
            .checked
            .items
            .iter()
            .filter(|item| item.name.item.starts_with(&prefix) || item.name.item.contains(&format!("::{prefix}")));
        let methods = methods.filter_map(|item| navigator.written(item.name));
        let methods = methods.filter(|item| matches!(item.kind, ast::ItemKind::Function(_)));
        parts.chain(methods.filter_map(|item| navigator.item(item))).collect()
    }

    /// The methods that the language has for this value or type. If its type is not known, and with `guesses`, the names of all.
    fn library_members(&self, is_value: bool, guesses: bool) -> Vec<Symbol> {
        let library = || crate::check::parts::INDEX.named().filter(|piece| !piece.owner.is_empty());
        let method = |name: &str, declaration: String| Symbol {
            name: name.into(),
            kind: SymbolKind::Function,
            declaration,
            documentation: None,
            home: None,
        };
        let owned_by = |owner: &str| Vec::from_iter(library().filter(|piece| piece.owner == owner).map(library_symbol));
        let ty = match self.value_type().filter(|_| is_value) {
            Some(ty) => ty,
            None if !guesses => return Vec::new(),
            None if is_value => return library().map(|piece| method(piece.name, String::new())).collect(),
            None => return owned_by(self.name()),
        };
        let owners = match &ty {
            Type::Seq(_) | Type::Array(..) => "Vec Seq".into(),
            Type::Str => "String".into(),
            Type::Map(..) => "Map".into(),
            Type::Int(int) => format!("{int} int"),
            Type::Exact | Type::Natural => "int".into(),
            Type::Bool => "bool".into(),
            Type::Float => "f64".into(),
            Type::Data(name, _) if self.navigator.module(name.module).is_none_or(|home| home.is_library) => {
                name.to_string()
            }
            Type::Data(..) | Type::Tuple(_) | Type::Param(_) => String::new(),
        };
        let built_in = crate::check::Receiver::of(&ty).methods().iter();
        let built_in = built_in.map(|(name, count)| method(name, format!("fn {name}(self{})", ", _".repeat(*count))));
        built_in.chain(owners.split(' ').flat_map(owned_by)).collect()
    }

    /// Of the variable or the field that this name is.
    fn value_type(&self) -> Option<Type> {
        let function = self.function()?;
        let Some((owner, true)) = self.qualifier() else {
            let local = self.locals().into_iter().find(|(_, name)| name.name == self.name());
            let result = (self.name() == "result").then_some(function.result);
            return Some(function.local(local.map(|(local, _)| local).or(result)?).ty.clone());
        };
        let Type::Data(name, arguments) = owner.value_type()? else { return None };
        let fields = &self.navigator.checked.program.data(name).variants.first()?.fields;
        Some(fields.iter().find(|field| field.name == self.name())?.ty.substitute(&arguments))
    }

    fn in_scope(&self) -> Vec<Symbol> {
        let navigator = self.navigator;
        let modules =
            navigator.checked.seen_from(self.module.source.id).into_iter().filter_map(|id| navigator.module(id));
        let keywords = KEYWORDS.split(' ').chain(SHORT_KEYWORDS.split(' ')).map(|word| Symbol {
            name: word.into(),
            kind: SymbolKind::Keyword,
            declaration: String::new(),
            documentation: None,
            home: None,
        });
        self.variables()
            .into_iter()
            .chain(modules.flat_map(|module| navigator.contents(module)))
            .chain(keywords)
            .collect()
    }
}

/// An item of the library that the program may not have loaded.
fn library_symbol(piece: &crate::check::parts::Piece) -> Symbol {
    let lines = || piece.text().lines().map(str::trim);
    let docs: Vec<&str> = lines().filter_map(|line| line.strip_prefix("/// ")).collect();
    let declaration = lines().find(|line| !line.starts_with(['/', '#'])).unwrap_or_default();
    Symbol {
        name: piece.name.into(),
        kind: if piece.name.starts_with(char::is_uppercase) { SymbolKind::Type } else { SymbolKind::Function },
        declaration: declaration.trim_end_matches([' ', '{']).into(),
        documentation: (!docs.is_empty()).then(|| docs.join("\n")),
        home: None,
    }
}

pub const KEYWORDS: &str = "assert assume atom body break const continue decreases effects else ensures enum exists \
    exists_in false forall forall_in ghost import invariant match proof pure requires result return spec struct true \
    while";

/// Too short to be worth completing at the prompt.
const SHORT_KEYWORDS: &str = "dec ens fn for fx if inv let mut old req";

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
