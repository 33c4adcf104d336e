//! Words the goals of effects with states.

use super::Wording;
use crate::ir::{DataType, ExprKind, Move, Site, Type};

impl<'a> Wording<'a> {
    /// The effect that the node at `site` moves, and how.
    pub(super) fn transition(&self, site: Site) -> Option<(&'a DataType, &'a Move)> {
        let node = self.function.body.expr()?.descendants().find(|node| node.site == site)?;
        let (ExprKind::Transition(_, step), Type::Data(effect, _)) = (&node.kind, &node.ty) else { return None };
        Some((self.program.data(*effect), step))
    }

    /// `Open or Ajar`.
    fn needed_states(effect: &DataType, step: &Move) -> String {
        let names = step.steps().into_iter().map(|(from, _)| effect.variants[from as usize].name.as_str());
        names.collect::<Vec<_>>().join(" or ")
    }

    pub(super) fn state_goal(&self, site: Site) -> String {
        let Some((effect, step)) = self.transition(site) else { return self.source(site) };
        let needed = Self::needed_states(effect, step);
        match step {
            Move::Leave(_) => format!("{} is left {needed}", effect.name),
            _ => format!("{} needs {} to be {needed}", self.source(site), effect.name),
        }
    }

    pub(super) fn mend_state(&self, site: Site) -> String {
        let Some((effect, step)) = self.transition(site) else { return String::new() };
        let (name, needed) = (effect.name, Self::needed_states(effect, step));
        match step {
            Move::Leave(_) => format!("bring `{name}` to {needed} on every way out, or correct the `effect_post`"),
            _ => {
                format!("bring `{name}` to {needed} on every way here, or ask callers for it with `effect_pre`")
            }
        }
    }

    /// For an open goal; `after_call` when a callee left the state unknown.
    pub(super) fn prove_state(&self, site: Site, after_call: Option<Site>) -> String {
        let Some((effect, step)) = self.transition(site) else { return String::new() };
        let (name, needed) = (effect.name, Self::needed_states(effect, step));
        match after_call {
            Some(call) => format!("{} leaves `{name}` unknown: give the callee an `effect_post`", self.source(call)),
            None => format!("say where `{name}` is: a loop's invariant can name it, as in `{name} is {needed}`"),
        }
    }
}
