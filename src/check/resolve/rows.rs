//! `effect` items, and what a row allows: an effect covers its children and what it includes, less what `!C` denies.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use ustr::Ustr;

use super::environment::Environment;
use super::names::{Definition, Meaning, Namespace};
use crate::check::failure::{Failure, Outcome, advise, choices, distinct, fail};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{DataType, Effect, EffectKind, Name, Variant, VariantShape};
use crate::syntax::ast;
use crate::trust;

pub type EffectSet = IndexSet<Effect, FxBuildHasher>;

/// Which effect covers which, in one module.
#[derive(Debug, Default)]
pub struct Coverage {
    /// Those that are above or below another, numbered by their positions.
    related: EffectSet,
    /// By those numbers: each effect's children, and what it includes.
    below: Vec<Vec<u64>>,
}

impl FromIterator<(Effect, Effect)> for Coverage {
    fn from_iter<I: IntoIterator<Item = (Effect, Effect)>>(relations: I) -> Coverage {
        let mut coverage = Coverage::default();
        relations.into_iter().for_each(|(above, below)| coverage.relate(above, below));
        coverage
    }
}

impl Coverage {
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
    /// All that a function with this row may do.
    pub allowed: Vec<Effect>,
    /// Those written with `!`, and the declared ones that they cover.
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
                let own = self.seen(module).flat_map(|seen| &seen.scope.items);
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
        // What a denied effect includes of the built-in ones may be there for another reason.
        let below = self.covered_by(&row.denied).into_iter().skip(row.denied.len());
        row.denied.extend(below.filter(|effect| effect.as_declared().is_some()));
        row.allowed = self.covered_by(&row.effects).into_iter().filter(|effect| !row.denied.contains(effect)).collect();
        if let Some((effect, span)) = entries.into_iter().find(|(effect, _)| !row.allowed.contains(effect)) {
            return advise(Code::Effect, span, format!("this row both has and denies `{effect}`"), "remove one");
        }
        let included = row.allowed.iter().copied().filter(|effect| effect.as_declared().is_none());
        let included: Vec<Effect> = included.filter(|effect| !row.effects.contains(effect)).collect();
        row.effects.extend(included);
        Ok(row)
    }

    /// The effects, and all that they cover.
    pub fn covered_by(&self, effects: &[Effect]) -> EffectSet {
        let Coverage { related, below } = &self.coverage;
        let row: Vec<u64> = effects.iter().filter_map(|effect| Some(related.get_index_of(effect)? as u64)).collect();
        // Its cost grows with the whole table, which most rows have no part in.
        let covered = if row.is_empty() { row } else { trust::covered_by(below, &row) };
        effects.iter().copied().chain(covered.into_iter().map(|number| related[number as usize])).collect()
    }

    /// The declared effects that cover one of the `denied`, or are a part of one.
    pub fn conflicting(&self, denied: &[Effect]) -> Vec<Effect> {
        let mut parts = self.covered_by(denied);
        parts.retain(|part| denied.contains(part) || part.as_declared().is_some());
        let conflicts = |effect: &Effect| self.covered_by(&[*effect]).iter().any(|part| parts.contains(part));
        self.coverage.related.iter().copied().filter(|effect| !denied.is_empty() && conflicts(effect)).collect()
    }

    pub fn effect_item(&self, name: Name) -> Option<&ast::EffectItem> {
        self.find(name, |module| &module.effects).map(|item| &**item)
    }

    /// A declared effect, and then its parents at any remove.
    pub fn effect_lineage(&self, name: Name) -> Outcome<Vec<(Name, &ast::EffectItem)>> {
        let (mut names, mut found) = (IndexSet::<Name>::from([name]), Vec::new());
        while let Some(&next) = names.get_index(found.len()) {
            let item = self.effect_item(next).expect("an effect that can be named is declared");
            for parent in &item.parents {
                names.extend(self.effect(next.module, parent, &mut Vec::new())?.as_declared());
            }
            found.push((next, item));
        }
        Ok(found)
    }

    /// The declaration of an effect that has states. They are the variants of a data type of the same name.
    pub fn protocol(&self, effect: Effect) -> Option<(Name, &ast::EffectItem)> {
        let name = effect.as_declared().filter(|name| self.get_data(*name).is_some())?;
        Some((name, self.effect_item(name)?))
    }

    fn relate(&mut self, above: Effect, below: Effect) {
        self.coverage.relate(above, below);
        self.own.relations.push((above, below));
    }

    pub fn declare_effect(
        &mut self,
        name: Name,
        written: &ast::EffectItem,
        mentions: &mut Vec<(Name, Span)>,
    ) -> Outcome<()> {
        if EffectKind::ALL.iter().any(|kind| name.item == kind.keyword()) || name.item == "pure" {
            return advise(Code::Effect, written.name.span, format!("`{name}` is built in"), "choose another name");
        }
        let states = states(name, written)?;
        let own = Effect::declared(name);
        // A program's own `Chan` still covers what `send` and `recv` need.
        let shadowed = Some(Name::prelude("Chan")).filter(|channels| channels.item == name.item && *channels != name);
        shadowed.into_iter().for_each(|channels| self.relate(own, Effect::declared(channels)));
        let parents = written.parents.iter().map(|parent| (parent, true));
        for (other, is_parent) in parents.chain(written.includes.iter().map(|included| (included, false))) {
            let effect = self.effect(name.module, other, mentions)?;
            if other.denied || is_parent && effect.as_declared().is_none() {
                let help = "name a declared effect; a built-in one can be included";
                return advise(Code::Effect, other.span, format!("`{name}` cannot be related to this"), help);
            }
            let (above, below) = if is_parent { (effect, own) } else { (own, effect) };
            if self.covered_by(&[below]).contains(&above) {
                return fail(Code::Effect, other.span, format!("`{name}` would cover itself, through `{effect}`"));
            }
            self.relate(above, below);
        }
        self.own.data.extend(states.map(|data| (name, Arc::new(data))));
        self.own.effects.insert(name, Arc::new(written.clone()));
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
    Ok(Some(DataType::choice(name, variants)))
}

/// None for a name that is not built in.
fn built_in_effect(written: &ast::Effect) -> Outcome<Option<Effect>> {
    let name = written.name.name;
    let Some(kind) = EffectKind::ALL.into_iter().find(|kind| name == kind.keyword() && written.module.is_none()) else {
        return Ok(None);
    };
    let target = written.arg.as_ref().map(|arg| match arg {
        ast::EffectArg::Name(target) => target.name,
        ast::EffectArg::Quoted(target) => format!("{:?}", target.text).into(),
        ast::EffectArg::Described(_) => Ustr::default(),
    });
    match (matches!(kind, EffectKind::Read | EffectKind::Write | EffectKind::Net), target) {
        (true, None) => {
            let help = format!("give a name or a quoted place, as in `{name}(db)`");
            advise(Code::Effect, written.span, format!("`{name}` must say what it acts on"), help)
        }
        (false, Some(_)) => fail(Code::Effect, written.span, format!("`{name}` takes no argument")),
        _ => Ok(Some(Effect { kind, target })),
    }
}
