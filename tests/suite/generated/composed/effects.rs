//! A forest of declared effects, with parents, inclusions and conditions, and subjects that perform one of them at the
//! end of a route. The rows along the way are the effect, something that covers it, or now and then a wrong one.

use std::collections::BTreeSet;

use super::routes::Cargo;
use super::shapes::Shape;
use super::{Promise, Writer, rare};

#[derive(Clone)]
pub struct Effect {
    name: String,
    parent: Option<usize>,
    includes: Option<usize>,
    /// Its `where` is that the first argument is at least this.
    least: Option<i64>,
}

/// An effect that a row allows, and the least first argument that its `where` and its ancestors' allow.
#[derive(Clone)]
pub struct Permission {
    pub effect: String,
    pub least: i64,
}

impl Writer {
    pub(super) fn performers(&mut self, count: usize) {
        for position in 0..self.random.usize(2..6) {
            self.declare_effect(position);
        }
        (0..count).for_each(|_| self.performer());
    }

    fn declare_effect(&mut self, position: usize) {
        let mut earlier = |odds| (position > 0 && self.one_in(odds)).then(|| self.random.usize(..position));
        let (parent, includes) = (earlier(2), earlier(4));
        let includes = includes.filter(|included| !parent.is_some_and(|parent| self.covers(*included, parent)));
        let (name, least) = (self.fresh("Act"), self.random.bool().then(|| self.random.i64(1..4)));
        let mut text = format!("effect {name}");
        text.extend(least.map(|least| format!("(level: i64) where level >= {least}")));
        text.extend(parent.map(|parent| format!(" parent: {}", self.effects[parent].name)));
        text.extend(includes.map(|included| format!(" includes: [{}]", self.effects[included].name)));
        self.declare(&[&name], text + ";");
        self.effects.push(Effect { name, parent, includes, least });
    }

    fn performer(&mut self) {
        let (target, level) = (self.random.usize(..self.effects.len()), self.random.i64(0..6));
        let (effect, least) = (self.effects[target].name.clone(), self.least(target));
        let sink_requires = self.effects[target].least.or(self.random.bool().then_some(least));
        self.cargo = Cargo {
            ty: "i64".into(),
            sink: format!("perform {effect}.act($); 0"),
            sink_row: vec![effect],
            sink_requires: sink_requires.map(|least| format!("$ >= {least}")),
            has_contracts: true,
            ..Cargo::default()
        };
        let (name, row) = self.subject("day: i64", Vec::new(), |writer| {
            let depth = writer.random.usize(..3);
            let delivered = writer.deliver("level", &Shape::Cargo, depth);
            format!("let level: i64 = if {} {{ {level} }} else {{ 5 }}; {delivered}", rare("day"))
        });
        let named = |prefix: &str| -> Vec<usize> {
            (0..self.effects.len()).filter(|at| row.contains(&format!("{prefix}{}", self.effects[*at].name))).collect()
        };
        let (granted, denied) = (named(""), named("!"));
        let is_allowed = |at: &usize| granted.iter().any(|by| self.covers(*by, *at)) && !denied.contains(at);
        let permission = |at: usize| Permission { effect: self.effects[at].name.clone(), least: self.least(at) };
        let permissions = (0..self.effects.len()).filter(is_allowed).map(permission).collect();
        self.promise(name, Promise::Performs(permissions));
    }

    fn least(&self, at: usize) -> i64 {
        let Effect { parent, least, .. } = self.effects[at];
        least.unwrap_or(0).max(parent.map_or(0, |parent| self.least(parent)))
    }

    fn covers(&self, wide: usize, narrow: usize) -> bool {
        let (mut covered, mut next) = (vec![wide], 0);
        while let Some(&at) = covered.get(next) {
            let is_below =
                |other: &usize| self.effects[*other].parent == Some(at) || self.effects[at].includes == Some(*other);
            let new: Vec<usize> = (0..self.effects.len()).filter(is_below).filter(|at| !covered.contains(at)).collect();
            covered.extend(new);
            next += 1;
        }
        covered.contains(&narrow)
    }

    /// What a row says for `effect`.
    pub(super) fn cover_of(&mut self, effect: String) -> String {
        let Some(at) = self.effects.iter().position(|each| each.name == effect) else { return effect };
        let is_careless = self.one_in(8);
        let choices: Vec<usize> = (0..self.effects.len()).filter(|by| is_careless || self.covers(*by, at)).collect();
        let chosen = self.pick(&choices);
        self.effects[chosen].name.clone()
    }

    pub(super) fn some_effect(&mut self) -> Option<String> {
        self.random.choice(&self.effects).map(|effect| effect.name.clone())
    }

    pub(super) fn denial(&mut self, row: &BTreeSet<String>) -> Option<String> {
        self.some_effect().filter(|effect| !row.contains(effect) && self.one_in(3)).map(|effect| format!("!{effect}"))
    }
}
