//! The states in which a function finds and leaves each effect that has states.

use super::environment::Environment;
use super::rows::state_number;
use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Effect, Name};
use crate::syntax::ast;

/// Where a function finds an effect with states, and where it leaves it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Protocol {
    pub effect: Name,
    pub before: u32,
    /// With its position in the function's `effect_post`.
    pub after: Option<(u32, usize)>,
}

impl Protocol {
    /// The state that the function starts in, unless that is the effect's initial one.
    pub fn later_start(&self, environment: &Environment) -> Option<ustr::Ustr> {
        let item = environment.effect_item(self.effect)?;
        Some(item.states[self.before as usize].name)
            .filter(|state| *state != item.initial.map_or(*state, |first| first.name))
    }
}

/// One for each effect with states among the `allowed`.
pub fn protocols(
    environment: &Environment,
    module: ustr::Ustr,
    allowed: &[Effect],
    contract: &ast::Contract,
    mentions: &mut Vec<(Name, Span)>,
) -> Outcome<Vec<Protocol>> {
    let mut protocols = Vec::new();
    for (effect, item) in allowed.iter().filter_map(|effect| environment.protocol(*effect)) {
        let before = item.initial.map_or(Ok(0), |initial| state_number(item, initial))?;
        protocols.push(Protocol { effect, before, after: None });
    }
    for (states, is_after) in [(&contract.states_before, false), (&contract.states_after, true)] {
        let mut seen = Vec::new();
        for (position, written) in states.iter().enumerate() {
            let effect = environment.declared_effect(module, &written.effect.segments)?;
            mentions.push((effect, written.span));
            let item = environment.effect_item(effect).expect("an effect that can be named is declared");
            let state = state_number(item, written.state)?;
            let Some(protocol) = protocols.iter_mut().find(|protocol| protocol.effect == effect) else {
                let message = format!("this function does not have the effect `{effect}`");
                return advise(Code::Effect, written.span, message, "add it to the function's effects");
            };
            if seen.contains(&effect) {
                return fail(Code::Effect, written.span, format!("the state of `{effect}` is given twice"));
            }
            seen.push(effect);
            if is_after { protocol.after = Some((state, position)) } else { protocol.before = state }
        }
    }
    Ok(protocols)
}
