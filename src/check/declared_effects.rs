//! `effect` items, and what a row allows: an effect covers its children and what it includes, less what `!C` denies.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ustr::Ustr;

use super::environment::{Definition, Environment, Meaning, Namespace, prelude};
use super::failure::{Failure, Outcome, advise, choices, distinct, fail};
use super::items::{Checker, Entry};
use super::signature::{built_in_effect, require_attributes};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{DataType, Effect, EffectKind, Name, Variant, VariantShape};
use crate::syntax::ast;
use crate::trust;

pub type EffectSet = IndexSet<Effect, FxBuildHasher>;

#[derive(Debug, Default)]
pub struct DeclaredEffects {
    pub items: FxHashMap<Name, Arc<ast::EffectItem>>,
    /// Those that are above or below another, numbered by their positions.
    related: EffectSet,
    /// By those numbers: each effect's children, and what it includes.
    below: Vec<Vec<u64>>,
}

impl DeclaredEffects {
    fn relate(&mut self, above: Effect, below: Effect) {
        let [above, below] = [above, below].map(|effect| self.related.insert_full(effect).0);
        self.below.resize(self.related.len(), Vec::new());
        self.below[above].push(below as u64);
    }
}

/// What a function says of its effects.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Those written, and then the built-in ones that they include.
    pub effects: Vec<Effect>,
    pub denied: Vec<Effect>,
}

pub fn state_number(effect: &ast::EffectItem, state: ast::Ident) -> Outcome<u32> {
    if let Some(position) = effect.states.iter().position(|known| known.name == state.name) {
        return Ok(position as u32);
    }
    let known: Vec<&str> = effect.states.iter().map(|known| known.name.as_str()).collect();
    let message = format!("`{}` has no state `{}`", effect.name.name, state.name);
    advise(Code::Effect, state.span, message, choices(&state.name, &known))
}

impl Environment {
    /// The declared effect that a path names.
    pub fn declared_effect(&self, module: Ustr, path: &[ast::Ident]) -> Outcome<Name> {
        let last = path[path.len() - 1];
        match self.resolve(module, path, Namespace::Effects)? {
            Some(Meaning::Item(name, Definition::Effect)) => Ok(name),
            _ => {
                let own = self.scopes.values().flat_map(|scope| &scope.items);
                let own = own.filter(|(_, is)| **is == Definition::Effect).map(|(name, _)| name.as_str());
                let help = self
                    .nearest(&last.name, own.chain(EffectKind::ALL.map(EffectKind::keyword)))
                    .unwrap_or_else(|| format!("declare it: `effect {};`", last.name));
                let error = Diagnostic::error(Code::Effect, last.span, format!("there is no effect `{}`", last.name));
                Err(Failure::Undefined(error.with_help(help), last.name).into())
            }
        }
    }

    /// One entry of a row, built in or declared.
    pub fn effect(&self, module: Ustr, written: &ast::Effect, mentions: &mut Vec<(Name, Span)>) -> Outcome<Effect> {
        if let Some(effect) = built_in_effect(written)? {
            return Ok(effect);
        }
        let path: Vec<ast::Ident> = written.module.into_iter().chain([written.name]).collect();
        let name = self.declared_effect(module, &path)?;
        mentions.push((name, written.span));
        Ok(Effect::declared(name))
    }

    pub fn row<'w>(
        &self,
        module: Ustr,
        written: impl IntoIterator<Item = &'w ast::Effect>,
        mentions: &mut Vec<(Name, Span)>,
    ) -> Outcome<Row> {
        let mut row = Row::default();
        let mut entries = Vec::new();
        for entry in written {
            let effect = self.effect(module, entry, mentions)?;
            let list = if entry.denied { &mut row.denied } else { &mut row.effects };
            list.extend((!list.contains(&effect)).then_some(effect));
            entries.extend((!entry.denied).then_some((effect, entry.span)));
        }
        let allowed = self.allowed(&row.effects, &row.denied);
        if let Some((effect, span)) = entries.into_iter().find(|(effect, _)| !allowed.contains(effect)) {
            return advise(Code::Effect, span, format!("this row both has and denies `{effect}`"), "remove one");
        }
        let included = allowed.into_iter().filter(|effect| effect.as_declared().is_none());
        let included: Vec<Effect> = included.filter(|effect| !row.effects.contains(effect)).collect();
        row.effects.extend(included);
        Ok(row)
    }

    /// The effects, and all that they cover.
    pub fn covered_by(&self, effects: &[Effect]) -> EffectSet {
        let DeclaredEffects { related, below, .. } = &self.effects;
        let row: Vec<u64> = effects.iter().filter_map(|effect| Some(related.get_index_of(effect)? as u64)).collect();
        // Its cost grows with the whole table, which most rows have no part in.
        let covered = if row.is_empty() { row } else { trust::covered_by(below, &row) };
        effects.iter().copied().chain(covered.into_iter().map(|number| related[number as usize])).collect()
    }

    /// All that a function with this row may do.
    pub fn allowed(&self, effects: &[Effect], denied: &[Effect]) -> EffectSet {
        let mut allowed = self.covered_by(effects);
        // What a denied effect includes of the built-in ones may be there for another reason.
        let refused = self.covered_by(denied);
        allowed
            .retain(|effect| !(denied.contains(effect) || effect.as_declared().is_some() && refused.contains(effect)));
        allowed
    }

    /// The declaration of an effect that has states. They are the variants of a data type of the same name.
    pub fn protocol(&self, effect: Effect) -> Option<(Name, &ast::EffectItem)> {
        let name = effect.as_declared().filter(|name| self.data.contains_key(name))?;
        Some((name, self.effects.items.get(&name)?))
    }
}

impl Checker<'_> {
    pub(super) fn declare_effect(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, interface, .. } = &mut self.entries[entry];
        let ast::ItemKind::Effect(written) = &item.kind else { return Ok(()) };
        require_attributes(&item.attributes, &[], "an effect")?;
        let (name, environment) = (declared.name, &mut self.environment);
        if EffectKind::ALL.iter().any(|kind| name.item == kind.keyword()) || name.item == "pure" {
            return advise(Code::Effect, written.name.span, format!("`{name}` is built in"), "choose another name");
        }
        let states = states(name, written)?;
        let own = Effect::declared(name);
        // A program's own `Chan` still covers what `send` and `recv` need.
        let shadowed = Some(prelude("Chan")).filter(|channels| channels.item == name.item && *channels != name);
        shadowed.into_iter().for_each(|channels| environment.effects.relate(own, Effect::declared(channels)));
        let parents = written.parents.iter().map(|parent| (parent, true));
        for (other, is_parent) in parents.chain(written.includes.iter().map(|included| (included, false))) {
            let effect = environment.effect(name.module, other, &mut interface.mentions)?;
            if other.denied || is_parent && effect.as_declared().is_none() {
                let help = "name a declared effect; a built-in one can be included";
                return advise(Code::Effect, other.span, format!("`{name}` cannot be related to this"), help);
            }
            let (above, below) = if is_parent { (effect, own) } else { (own, effect) };
            if environment.covered_by(&[below]).contains(&above) {
                return fail(Code::Effect, other.span, format!("`{name}` would cover itself, through `{effect}`"));
            }
            environment.effects.relate(above, below);
        }
        environment.data.extend(states.map(|data| (name, Arc::new(data))));
        environment.effects.items.insert(name, Arc::new(written.clone()));
        Ok(())
    }
}

/// The type of an effect's states, if it has any.
fn states(name: Name, written: &ast::EffectItem) -> Outcome<Option<DataType>> {
    distinct(written.states.iter().copied(), "state")?;
    let mut steps = rustc_hash::FxHashSet::default();
    for ast::Transition { operation, from, to } in &written.transitions {
        state_number(written, *to)?;
        for state in from {
            if !steps.insert((operation.name, state_number(written, *state)?)) {
                let message = format!("`{}` has two transitions from `{}`", operation.name, state.name);
                return advise(Code::Effect, state.span, message, "give each outcome an operation of its own");
            }
        }
    }
    match written.initial {
        Some(initial) => state_number(written, initial)?,
        None if written.states.is_empty() => return Ok(None),
        None => {
            let help = format!("add `initial: {};`", written.states[0].name);
            return advise(Code::Effect, written.name.span, format!("`{name}` has no initial state"), help);
        }
    };
    let variant = |state: &ast::Ident| Variant { name: state.name, shape: VariantShape::Unit, fields: Vec::new() };
    let variants = written.states.iter().map(variant).collect();
    Ok(Some(DataType {
        name,
        type_params: Vec::new(),
        is_struct: false,
        sealed: false,
        unique: false,
        variants,
        invariants: Vec::new(),
    }))
}
