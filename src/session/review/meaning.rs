//! What a contract says, as source text so that no change to forge's IR forgets a review: its own words, the items that
//! those name in its file and in the files that this imports, and the items that the checker chose for it, such as the
//! method behind an operator. In doubt, an item counts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::diagnostic::Span;
use crate::ir::{Dependency, Need, Node, Part};
use crate::session::project::Project;
use crate::syntax::ast::{self, Body, FunctionKind, GroupKind, ItemKind, ParamMode, PropBasis};
use crate::syntax::words;

/// An item of the user's, or a member of one.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub module: Ustr,
    pub item: &'a ast::Item,
    block: Option<&'a ast::Item>,
    /// Of its whole file.
    text: &'a str,
}

pub struct Meaning {
    pub text: String,
    pub definitions: Vec<String>,
    pub hash: String,
    /// It says something that the first release's hash left out.
    pub has_later_parts: bool,
}

pub struct Dictionary<'a> {
    project: &'a Project,
    pub all: Vec<Written<'a>>,
    /// Indexes into `all`.
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// The index of each function and type. A trait stands for its methods.
    by_node: FxHashMap<Node, usize>,
    /// For each index, what the checker made of that item.
    nodes: FxHashMap<usize, Vec<Node>>,
}

impl<'a> Dictionary<'a> {
    pub fn of(project: &'a Project) -> Dictionary<'a> {
        let (mut all, mut by_name) = (Vec::new(), FxHashMap::<&str, Vec<usize>>::default());
        for module in project.checked.modules.iter().filter(|module| !module.is_library) {
            let (text, id) = (project.sources.text(module.source.file), module.source.id);
            for (_, item) in module.syntax.module_items().into_iter().filter(|(_, item)| item.as_module().is_none()) {
                let members = item.members().iter().map(|member| (member, Some(item)));
                let own = [(item, None)].into_iter().chain(members);
                all.extend(own.map(|(item, block)| Written { module: id, item, block, text }));
            }
        }
        for (index, written) in all.iter().enumerate() {
            written.names().for_each(|name| by_name.entry(name.name.as_str()).or_default().push(index));
        }
        let mut dictionary =
            Dictionary { project, all, by_name, by_node: FxHashMap::default(), nodes: FxHashMap::default() };
        dictionary.index_nodes();
        dictionary
    }

    fn index_nodes(&mut self) {
        let (checked, mut by_span, mut outer) = (&self.project.checked, FxHashMap::default(), BTreeMap::new());
        let mut block = 0;
        for (index, written) in self.all.iter().enumerate() {
            if written.block.is_none() {
                block = index;
            }
            let is_block = !written.item.members().is_empty() && !is_trait(written.item);
            if let Some(name) = written.item.name().filter(|_| !is_block) {
                by_span.insert(name.span, if written.block.is_some_and(is_trait) { block } else { index });
            }
            if written.block.is_none() && written.function().is_none() && !is_block {
                outer.insert(written.item.span, index);
            }
        }
        for item in &checked.items {
            let Some(&index) = by_span.get(&item.name_span) else { continue };
            let node = if item.kind.is_function() { Node::Function(item.name) } else { Node::Type(item.name) };
            self.by_node.insert(node, index);
            self.nodes.entry(index).or_default().push(node);
        }
        // Any other item has the functions that were made of its text: laws, invariants and conditions.
        for function in checked.program.functions() {
            let Some(&span) = function.spans.first() else { continue };
            let before = outer.range(..=Span { end: u32::MAX, ..span }).next_back();
            if let Some((_, index)) = before.filter(|(whole, _)| whole.file == span.file && span.end <= whole.end) {
                self.nodes.entry(*index).or_default().push(Node::Function(function.name));
            }
        }
    }

    /// The items that the checker made this one's contract or definition depend on.
    fn chosen_for(&self, index: usize, is_mentioned: bool) -> Vec<usize> {
        let program = &self.project.checked.program;
        let own = self.nodes.get(&index).map_or(&[][..], Vec::as_slice);
        let is_law = |node: Node| node.as_function().and_then(|name| program.get(name)).is_some_and(|it| it.is_law());
        let follows = |from: Node, each: &Dependency| {
            let is_seen = match own.contains(&from) {
                true if each.part == Part::Body => self.all[index].hidden(is_mentioned).is_none(),
                true => each.part != Part::Run,
                // Another of the user's items gets its own turn.
                false => !self.by_node.contains_key(&from) && program.shows(from, each),
            };
            is_seen && each.part != Part::Measure && each.need != Need::Law && !is_law(each.on)
        };
        let reached = program.graph().reach(own.iter().copied(), follows);
        reached.iter().filter_map(|node| self.by_node.get(node).copied()).collect()
    }

    /// `subject` indexes `all`.
    pub fn meaning(&self, subject: usize, inferred_bounds: BTreeSet<String>) -> Meaning {
        let own = self.all[subject];
        let visible = self.project.imported_by(own.module);
        let (mut found, mut said) = (IndexSet::from([subject]), Vec::new());
        while let Some(&index) = found.get_index(said.len()) {
            let written = self.all[index];
            let words = written.words(index != subject);
            let name = written.item.name().map(|name| written.text[name.span.range()].as_ptr());
            // A trait's laws hold of every implementation, and so depend on none.
            let is_own_name = |word: &str| {
                name == Some(word.as_ptr()) || is_trait(written.item) && written.names().any(|own| own.name == word)
            };
            for (at, word) in words.iter().enumerate().filter(|(_, word)| !is_own_name(word)) {
                let is_called = words.get(at + 1).is_some_and(|next| ["(", "::"].contains(next))
                    || words[..at].ends_with(&["atom_ref", "("]);
                let is_meant = |other: &&usize| match &self.all[**other].item.kind {
                    _ if !visible.contains(&self.all[**other].module) => false,
                    ItemKind::Import(_) => self.all[**other].module == written.module,
                    ItemKind::Function(function) if function.kind != FunctionKind::Spec => is_called,
                    ItemKind::Function(_) => is_called || !written.has_parameter(word),
                    _ => true,
                };
                found.extend(self.by_name.get(word).into_iter().flatten().filter(is_meant));
            }
            found.extend(self.chosen_for(index, index != subject));
            said.push((written.module.as_str(), words));
        }
        said[1..].sort();
        said[0].1.extend(inferred_bounds.iter().map(String::as_str));
        let bounds = inferred_bounds.iter().map(|bound| format!("{bound}, inferred from the body"));
        let others = found.iter().skip(1).map(|&index| self.all[index]);
        Meaning {
            text: own.shown(false),
            definitions: IndexSet::<String>::from_iter(bounds.chain(others.map(|other| other.shown(true))))
                .into_iter()
                .collect(),
            hash: crate::ladder::key::Digest::of(&said).to_string(),
            has_later_parts: found.iter().any(|&index| self.all[index].has_later_parts()),
        }
    }
}

impl<'a> Written<'a> {
    /// Those by which a contract can mention it. A trait also goes by its methods', since its laws speak of them.
    fn names(self) -> impl Iterator<Item = ast::Ident> {
        let more: Vec<ast::Ident> = match &self.item.kind {
            ItemKind::Enum(choice) => choice.variants.iter().map(|variant| variant.name).collect(),
            ItemKind::Import(import) => import.alias.into_iter().collect(),
            _ if is_trait(self.item) => self.item.members().iter().filter_map(ast::Item::name).collect(),
            _ => Vec::new(),
        };
        self.item.name().filter(|_| !self.block.is_some_and(is_trait)).into_iter().chain(more)
    }

    fn function(self) -> Option<&'a ast::Function> {
        if let ItemKind::Function(function) = &self.item.kind { Some(function) } else { None }
    }

    fn has_parameter(self, word: &str) -> bool {
        self.function().is_some_and(|function| function.params.iter().any(|param| param.name.name == word))
    }

    /// The body, unless it is a definition: that of a spec function, or of a trait's method that a contract calls.
    fn hidden(self, is_mentioned: bool) -> Option<Range<usize>> {
        let implements = |block: &ast::Item| {
            matches!(&block.kind, ItemKind::Group(ast::Group { kind: GroupKind::Impl { of: Some(_), .. }, .. }))
        };
        let is_definition = is_mentioned && self.block.is_some_and(implements);
        match &self.function().filter(|function| function.kind != FunctionKind::Spec && !is_definition)?.body {
            Body::Expr(ast::Expr { span, .. }) | Body::Broken(span) => Some(span.range()),
            Body::Absent => None,
        }
    }

    /// With its block's heading. A measure is part of a proof, and so is left out.
    fn words(self, is_mentioned: bool) -> Vec<&'a str> {
        let measure = self.function().and_then(|function| function.contract.measure.as_ref());
        let left_out = [self.hidden(is_mentioned), measure.map(|measure| measure.span.range())];
        let offset = |word: &str| word.as_ptr().addr() - self.text.as_ptr().addr();
        let heading = self.block.and_then(ast::Item::name).map_or("", |title| &self.text[title.span.range()]);
        let mut all = [words(heading), words(&self.text[self.item.span.range()])].concat();
        // An atom's `;` comes and goes with its measure and its body's form.
        let is_layout = |word: &str| word == "pub" || word == ";" && left_out[0].is_some();
        all.retain(|word| !is_layout(word) && !left_out.iter().flatten().any(|range| range.contains(&offset(word))));
        all
    }

    fn shown(self, is_mentioned: bool) -> String {
        let whole = self.item.span.range();
        let Some(body) = self.hidden(is_mentioned) else { return self.text[whole].into() };
        let (before, after) = (&self.text[whole.start..body.start], &self.text[body.end..whole.end]);
        let kept = match words(before)[..] {
            [.., last, "body", ":"] | [.., last] => last.as_ptr().addr() + last.len() - before.as_ptr().addr(),
            [] => 0,
        };
        [&before[..kept], after.trim_start_matches(';').trim_end()].concat()
    }

    fn has_later_parts(self) -> bool {
        let is_covered =
            |attribute: &ast::Attribute| ["opaque", "sealed", "derive"].contains(&attribute.name.name.as_str());
        !self.item.attributes.iter().all(is_covered)
            || match &self.item.kind {
                ItemKind::Function(ast::Function { trusted, params, contract, body, .. }) => {
                    let clauses = contract.requires.iter().chain(&contract.ensures);
                    let shown_until = clauses.map(|clause| clause.span.end).max().unwrap_or(0);
                    let denies = |param: &ast::Param| {
                        let words = words(&self.text[param.span.range()]);
                        words.contains(&"with") && words.contains(&"!")
                    };
                    let mut row = contract.effects.iter().flat_map(|row| &row.effects);
                    trusted.is_some()
                        || matches!(body, Body::Absent) && !self.block.is_some_and(is_trait)
                        || params.iter().any(|param| param.mode == ParamMode::Consume || denies(param))
                        || row.any(|effect| effect.denied || matches!(effect.arg, Some(ast::EffectArg::Described(_))))
                        || contract.resources.is_some()
                        || !contract.consumed.is_empty()
                        || contract.of_params.iter().any(|clause| clause.span.end > shown_until)
                        || contract.states_before.len() + contract.states_after.len() > 0
                }
                ItemKind::Effect(effect) => effect.conditions.len() + effect.states.len() > 0,
                ItemKind::Prop(prop) => matches!(prop.basis, PropBasis::Door(_)),
                _ => self
                    .item
                    .members()
                    .iter()
                    .any(|item| Written { item, block: Some(self.item), ..self }.has_later_parts()),
            }
    }
}

fn is_trait(item: &ast::Item) -> bool {
    matches!(&item.kind, ItemKind::Group(ast::Group { kind: GroupKind::Trait { .. }, .. }))
}
