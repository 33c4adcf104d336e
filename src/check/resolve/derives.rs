//! `#[derive(…)]`. Every type is compared, copied and printed by content already, so most of them add nothing.

use std::sync::Arc;

use crate::check::failure::{Outcome, advise, choices};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Derived;
use crate::syntax::ast::{self, Ident, Item, ItemKind};

const KNOWN: [&str; 11] =
    ["Clone", "Copy", "Debug", "PartialEq", "Eq", "Hash", "Default", "PartialOrd", "Ord", "Structural", "StructuralEq"];

fn named(attributes: &[ast::Attribute]) -> impl Iterator<Item = Ident> {
    let lists = attributes.iter().filter(|attribute| attribute.name.name == "derive");
    lists.flat_map(|list| &list.args).filter_map(|arg| arg.key)
}

pub fn derived(attributes: &[ast::Attribute], is_rust: bool) -> Outcome<Derived> {
    if let Some(Ident { name, span }) = named(attributes).find(|it| !KNOWN.contains(&it.name.as_str())) {
        return match is_rust {
            true => Err(Diagnostic::unsupported(span, format!("`derive({name})`")).into()),
            false => advise(Code::Name, span, format!("`{name}` cannot be derived"), choices(&name, &KNOWN[..9])),
        };
    }
    let has = |wanted: &str| named(attributes).any(|it| it.name == wanted);
    // In Rust, the one of the two that is not derived may be written, and say something else.
    let order = if is_rust { has("PartialOrd") && has("Ord") } else { has("PartialOrd") || has("Ord") };
    Ok(Derived { order, default: has("Default") })
}

/// The file with an `impl Ord` after each type that derives it.
pub fn with_impls(file: Arc<ast::File>) -> Arc<ast::File> {
    if file.is_rust || file.module_items().iter().all(|(_, item)| order_of(item).is_none()) {
        return file;
    }
    let mut file = Arc::unwrap_or_clone(file);
    add_impls(&mut file.items);
    file.into()
}

fn add_impls(items: &mut Vec<Item>) {
    for mut item in std::mem::take(items) {
        if let ItemKind::Group(group) = &mut item.kind {
            add_impls(&mut group.members);
        }
        let order = order_of(&item);
        items.extend([item].into_iter().chain(order));
    }
}

/// `impl<T: Ord> Ord for Name<T> { fn leq(a: Self, b: Self) -> bool { a <= b } }`, all of it where `Ord` is written.
fn order_of(item: &Item) -> Option<Item> {
    let of @ Ident { span, .. } = named(&item.attributes).find(|it| it.name == "Ord")?;
    let (name, mut generics) = match &item.kind {
        ItemKind::Struct(record) => (record.name, record.generics.clone()),
        ItemKind::Enum(choice) => (choice.name, choice.generics.clone()),
        _ => return None,
    };
    let word = |name: &str| Ident { name: name.into(), span };
    let ty = |path| ast::Type { kind: ast::TypeKind::Named(path), span };
    let item = |kind| Item { docs: None, attributes: Vec::new(), kind, span };
    let args = generics.iter().map(|generic| ty(generic.name.into())).collect();
    let target = ty(ast::Path { args, ..name.into() });
    for generic in generics.iter_mut().filter(|it| it.bounds.iter().all(|bound| bound.last().name != "Ord")) {
        generic.bounds.push(of.into());
    }
    let names = ["a", "b"].map(word);
    let [left, right] = names.map(|name| ast::Expr { kind: ast::ExprKind::Path(name.into()), span }.into());
    let body = ast::Expr { kind: ast::ExprKind::Binary { op: ast::BinaryOp::Le, left, right }, span };
    let params = names.map(|name| ast::Param { mode: ast::ParamMode::Plain, name, ty: Some(target.clone()), span });
    let leq = ast::Function {
        kind: ast::FunctionKind::Atom,
        params: params.into(),
        ..ast::Function::of_constant(word("leq"), ty(word("bool").into()), Some(body))
    };
    Some(item(ItemKind::Group(ast::Group {
        kind: ast::GroupKind::Impl { generics, of: Some(of.into()), target },
        title: word(&format!("impl Ord for {}", name.name)),
        inside: span,
        members: vec![item(ItemKind::Function(leq))],
        predicates: Vec::new(),
    })))
}
