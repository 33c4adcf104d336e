//! The definitions that no compared contract speaks for. A library's users may have written theirs with them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::HAS_AN_ERROR;
use super::lineage::Lineage;
use crate::check::{Declared, ItemKind};
use crate::compare::{self, Comparer, Comparison};
use crate::ir::{Function, Name, Node, Nodes, Part};
use crate::session::places;
use crate::session::project::Project;
use crate::session::report::{Change, Compared, Place, Witness};
use crate::syntax::{ast, words};

fn file<'a>(project: &'a Project, item: &Declared) -> Option<&'a ast::File> {
    project.checked.modules.iter().find(|module| module.source.file == item.span.file).map(|module| &*module.syntax)
}

fn is_marked_pub(project: &Project, item: &Declared) -> bool {
    file(project, item)
        .is_some_and(|file| file.after_pub.iter().any(|at| (item.span.start..=item.name_span.start).contains(at)))
}

fn is_shared(project: &Project, item: &Declared) -> bool {
    let mut items = file(project, item).into_iter().flat_map(ast::File::items_and_members);
    items.any(|it| matches!(&it.kind, ast::ItemKind::Resource(own) if own.name.span == item.name_span && own.is_shared))
}

fn is_inlined(item: &Declared) -> bool {
    matches!(item.kind, ItemKind::Const | ItemKind::Alias)
}

/// From its name on.
fn said<'a>(project: &'a Project, item: &Declared) -> Vec<&'a str> {
    words(project.sources.snippet(crate::diagnostic::Span { start: item.name_span.start, ..item.span }))
}

/// The constants and aliases that no other kind of item leads to. The program has no trace of them, so words decide.
fn unused_constants(project: &Project) -> Vec<&Declared> {
    let (mut unused, others): (Vec<_>, Vec<_>) = project.checked.items.iter().partition(|item| is_inlined(item));
    let users = others
        .into_iter()
        .filter(|item| !unused.is_empty() && (item.kind != ItemKind::Group || item.name.item.contains('.')));
    let mut used: FxHashSet<&str> = users.flat_map(|item| words(project.sources.snippet(item.span))).collect();
    loop {
        let reached =
            Vec::from_iter(unused.extract_if(.., |item| used.contains(project.sources.snippet(item.name_span))));
        if reached.is_empty() {
            return unused;
        }
        used.extend(reached.into_iter().flat_map(|item| said(project, item)));
    }
}

/// The changed spec functions and types that no function uses, and those marked `pub` that no contract does.
fn unspoken<'a>(project: &'a Project, comparer: &Comparer) -> Vec<&'a Declared> {
    let program = &project.checked.program;
    let node = |item: &Declared| match item.kind {
        ItemKind::Spec => program.get(item.name).map(|_| Node::Function(item.name)),
        ItemKind::Struct | ItemKind::Enum | ItemKind::Prop => {
            let data = program.get_data(item.name)?;
            let promises = data.sealed || data.unique || data.token.is_some() || !data.invariants.is_empty();
            promises.then_some(Node::Type(item.name))
        }
        _ => None,
    };
    let all = project.checked.items.iter().filter_map(|item| Some((item, node(item)?)));
    let changed = Vec::from_iter(all.filter(|(_, node)| comparer.versions.has_changed(*node)));
    if changed.is_empty() {
        return Vec::new();
    }
    let has_contract = |item: &&Declared| item.kind.is_function() && item.kind != ItemKind::Spec;
    let functions = project.checked.items.iter().filter(has_contract).map(|item| item.name);
    let members = program.traits().flat_map(|it| it.methods.iter().chain(&it.laws)).copied();
    let users: Nodes =
        functions.chain(members).filter(|name| program.get(*name).is_some()).map(Node::Function).collect();
    let used = program.graph().reach(users.iter().copied(), |_, edge| edge.part != Part::Run);
    let spoken = program.graph().reach(users.iter().copied(), |from, edge| program.shows(from, edge));
    let is_unspoken = |(item, node): &(&Declared, Node)| {
        !used.contains(node) || !spoken.contains(node) && is_marked_pub(project, item)
    };
    changed.into_iter().filter(is_unspoken).map(|(item, _)| item).collect()
}

/// Only those that fail.
pub fn compare(then: &Project, now: &Project, lineage: &Lineage, comparer: &Comparer) -> Vec<Compared> {
    let present = now.checked.items.iter().filter(|item| item.kind != ItemKind::Function);
    let heirs = present.flat_map(|item| lineage.of(item.name).map(move |earlier| (earlier, item)));
    // One that kept its name comes last, and so stays.
    let heirs: FxHashMap<Name, &Declared> =
        heirs.chain(now.checked.items.iter().map(|item| (item.name, item))).collect();
    let resources = then.checked.items.iter().filter(|item| item.kind == ItemKind::Resource);
    let all = unspoken(then, comparer).into_iter().chain(unused_constants(then)).chain(resources);
    let each = all.filter(|old| !old.has_errors).filter_map(|old| {
        let Some(new) = heirs.get(&old.name) else {
            let file = then.sources.path(old.span.file).into();
            let is_lost = is_marked_pub(then, old) && then.roots.contains(&old.name.module);
            return is_lost.then(|| Compared::new(old.name.to_string(), file, Place::default(), Change::Removed));
        };
        let (file, place) = (now.sources.path(new.span.file).into(), places::place(&now.sources, new.name_span));
        let mut item = Compared::new(new.name.to_string(), file, place, Change::Unknown);
        item.reason = Some(match old.kind {
            _ if new.has_errors => HAS_AN_ERROR.into(),
            ItemKind::Resource => {
                (!is_shared(then, old) && is_shared(now, new)).then_some("it is no longer exclusive")?.into()
            }
            _ if is_inlined(old) => (said(then, old) != said(now, new)).then_some("its definition has changed")?.into(),
            _ => by_proof(&mut item, old, new, comparer)?,
        });
        Some(item)
    });
    each.collect()
}

/// Gives the reason why it fails.
fn by_proof(item: &mut Compared, old: &Declared, new: &Declared, comparer: &Comparer) -> Option<String> {
    let (then, now) = (comparer.versions.then, comparer.versions.now);
    let probe: fn(&crate::ir::Program, Name) -> Option<Function> =
        if old.kind == ItemKind::Spec { compare::giving_its_value } else { compare::giving_any_value };
    let Some((before, after)) = probe(then, old.name).zip(probe(now, new.name)) else {
        return Some("its definition has changed".into());
    };
    let found = match comparer.compare(&[(&before, &after)]).pop()? {
        Ok(Comparison::Same | Comparison::Stronger) => return None,
        Ok(Comparison::Weaker(found)) => found,
        Ok(Comparison::Unknown(reason)) => return Some(reason),
        Err(_) => return Some("forge itself failed".into()),
    };
    let arguments = Vec::from_iter(found.inputs.iter().map(|(_, value)| value.as_str()));
    let call = format!("{}({})", item.name, arguments.join(", "));
    let Some((_, value)) = found.outputs.iter().flatten().next().cloned() else {
        return Some(format!("its types now refuse {call}"));
    };
    if old.kind == ItemKind::Spec {
        // Whether that is weaker depends on where it is used.
        return Some(format!("its meaning has changed: {call} is now {value}"));
    }
    let outputs = found.outputs.map(FromIterator::from_iter);
    let witness = Witness { inputs: Default::default(), replayed: true, call: value.clone(), outputs };
    (item.change, item.witness) = (Change::Weaker, Some(witness));
    Some(format!("it now allows the value {value}"))
}
