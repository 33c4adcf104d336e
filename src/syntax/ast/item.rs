//! Items: functions in both spellings with their contracts, types, constants and imports.

use super::{Alias, Expr, Group, Ident, Law, ParamContract, Path, Type};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub items: Vec<Item>,
    pub is_rust: bool,
    /// Where each token starts that follows a `pub`, in order. With none, nothing is private.
    pub after_pub: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// The `///` lines above it, without their slashes, joined by newlines.
    pub docs: Option<String>,
    pub attributes: Vec<Attribute>,
    pub kind: ItemKind,
    /// From its first doc line or attribute to its last token.
    pub span: Span,
}

impl File {
    /// Each item, followed by its members if it is a block or a module.
    pub fn items_and_members(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.module_items().into_iter().flat_map(|(_, item)| {
            std::iter::once(item).chain(if item.as_module().is_some() { &[] } else { item.members() })
        })
    }
}

impl Item {
    /// The item, which is `function`, up to the end of its last clause.
    pub fn header(&self, function: &Function) -> Span {
        let contract = &function.contract;
        let clauses = contract.requires.iter().chain(&contract.ensures).map(|clause| clause.span);
        let last = clauses.chain(contract.effects.as_ref().map(|row| row.span)).fold(function.signature, Span::to);
        Span { end: last.end, ..self.span }
    }

    pub fn members(&self) -> &[Item] {
        if let ItemKind::Group(group) = &self.kind { &group.members } else { &[] }
    }

    pub fn name(&self) -> Option<Ident> {
        match &self.kind {
            ItemKind::Function(function) => Some(function.name),
            ItemKind::Struct(record) => Some(record.name),
            ItemKind::Enum(choice) => Some(choice.name),
            ItemKind::Const(constant) => Some(constant.name),
            ItemKind::Effect(effect) => Some(effect.name),
            ItemKind::Resource(resource) => Some(resource.name),
            ItemKind::Alias(alias) => Some(alias.name),
            ItemKind::Group(group) => Some(group.title),
            ItemKind::Law(law) => Some(law.name),
            ItemKind::Import(_) => None,
            ItemKind::Use(used) => Some(used.title),
            ItemKind::Prop(prop) => Some(prop.name),
            ItemKind::Machine(machine) => Some(machine.name),
            ItemKind::Broken(broken) => broken.name,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most items are functions, so a box would save nothing")]
pub enum ItemKind {
    Function(Function),
    Struct(Struct),
    Enum(Enum),
    Const(Const),
    Alias(Alias),
    Group(Group),
    Law(Law),
    Import(Import),
    Use(super::Use),
    Effect(super::EffectItem),
    Resource(super::Resource),
    Prop(super::Prop),
    Machine(super::Machine),
    /// Did not parse; the parser has reported why.
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Broken {
    pub keyword: ItemKeyword,
    pub name: Option<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKeyword {
    Function(FunctionKind),
    Prop,
    Machine,
    Struct,
    Enum,
    Const,
    Alias,
    /// `impl`, `trait`, `extern`, or a `mod` with a body.
    Group,
    Law,
    Import,
    Use,
    Effect,
    Resource,
    /// A construct that the language lacks, such as `static`, or text that starts no item.
    Other,
}

/// `#[sealed]`, `#[boundary("os::now")]`, `#[slag(reason = "…")]`. Any name parses.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Ident,
    pub args: Vec<AttributeArg>,
    pub span: Span,
}

/// `"text"`, `key = "text"` or a bare `key`.
#[derive(Clone, Debug, PartialEq)]
pub struct AttributeArg {
    pub key: Option<Ident>,
    pub value: Option<Text>,
    pub span: Span,
}

/// A quoted string that names or describes something, and so is text and not bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// `fn`.
    Exec,
    /// `spec fn`.
    Spec,
    /// `proof fn`.
    Proof,
    /// `atom`: the Mumei spelling.
    Atom,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub kind: FunctionKind,
    /// The word `trusted` or `unverified` before `atom`.
    pub trusted: Option<Ident>,
    pub name: Ident,
    pub generics: Vec<Generic>,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    /// In Rust, what the postconditions call the result.
    pub result_name: Option<Ident>,
    /// From the keyword to the end of the result type, or of the parameters.
    pub signature: Span,
    pub contract: Contract,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A block for a `fn`; any expression for an atom.
    Expr(Expr),
    /// A `;` in its place, or an atom without `body:`. The checker decides whether that is allowed.
    Absent,
    /// Did not parse, and the parser has reported why. The signature and the contract are whole.
    Broken(Span),
}

/// `T` or `T: Bound + Other`.
#[derive(Clone, Debug, PartialEq)]
pub struct Generic {
    pub name: Ident,
    pub bounds: Vec<Path>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub mode: ParamMode,
    pub name: Ident,
    /// Only an atom may leave it out.
    pub ty: Option<Type>,
    pub span: Span,
}

/// What stands before a parameter's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamMode {
    Plain,
    Mut,
    Ref,
    RefMut,
    Consume,
    /// Verus's `Ghost(name): Ghost<T>`, where the name is the content.
    Ghost,
}

/// The clauses as written, each list in source order. Missing and repeated ones are the checker's to judge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contract {
    /// `req`, `requires`.
    pub requires: Vec<Clause>,
    /// `ens`, `ensures`.
    pub ensures: Vec<Clause>,
    /// Verus's `default_ensures`: what a trait's default body promises, and no other.
    pub default_ensures: Vec<Clause>,
    /// `contract(f): …`.
    pub of_params: Vec<ParamContract>,
    /// `dec`, `measures`, `decreases`. The parser refuses a second one. `dec a, b` is a tuple.
    pub measure: Option<Clause>,
    /// `fx`, `!`, `effects:`. The parser refuses a second one.
    pub effects: Option<EffectRow>,
    /// `effect_pre`.
    pub states_before: Vec<super::EffectState>,
    /// `effect_post`.
    pub states_after: Vec<super::EffectState>,
    /// `consume`, as a clause or before a parameter.
    pub consumed: Vec<Ident>,
    pub resources: Option<Vec<Path>>,
    /// What its `where` says of other types than its own parameters.
    pub predicates: Vec<super::Predicate>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub expr: Expr,
    /// From the keyword to the end of the expression.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EffectRow {
    /// Empty for `pure`.
    pub effects: Vec<Effect>,
    /// From the keyword to the end of the row.
    pub span: Span,
}

/// `alloc`, `read(stdin)`, `net("example.org")`, `Log`, `!lib::Get("x")`. Any name parses.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// Written with `!`.
    pub denied: bool,
    /// The import that it comes from.
    pub module: Option<Ident>,
    pub name: Ident,
    pub arg: Option<EffectArg>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EffectArg {
    Name(Ident),
    Quoted(Text),
    /// The arguments of a declared effect, which only describe.
    Described(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: Ident,
    pub generics: Vec<Generic>,
    /// Those of a tuple struct are named `0`, `1` and so on.
    pub fields: Vec<Field>,
    pub invariants: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Ident,
    pub ty: Type,
    pub span: Span,
}

impl Field {
    /// The one field of a type with an external body. No program can name it.
    pub const HIDDEN: &str = "_";
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: Ident,
    pub generics: Vec<Generic>,
    pub variants: Vec<Variant>,
    /// What a cast gives for each variant. Empty but for a Rust enum that has no fields and only plain numbers.
    pub discriminants: Vec<dashu_int::IBig>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: Ident,
    pub fields: VariantFields,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VariantFields {
    Unit,
    Tuple(Vec<Type>),
    Record(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Const {
    pub name: Ident,
    pub ty: Type,
    pub value: Expr,
}

/// `import "lib/math" as math;`
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub path: Text,
    pub alias: Option<Ident>,
    /// Written `mod name;`, so its items are reached only through that name.
    pub is_module: bool,
}
