//! What a report says of a machine besides its goals: the states and the transitions that it has no use for.

use crate::diagnostic::Sources;
use crate::ir::{Function, Machine};
use crate::ladder::{Survey, Unused};
use crate::session::places;
use crate::session::report::{Diagnostic, Severity};

pub fn unused(sources: &Sources, machine: &Machine, survey: &Survey) -> Vec<Diagnostic> {
    let (function, switches) = (machine.function, machine.switches());
    let each = survey.unused.iter().map(|&(unused, is_certain)| {
        let (site, certain, doubtful) = match unused {
            Unused::State(at, position) => {
                let state = switches[at].text(position);
                (
                    Function::NAME_SITE,
                    format!("the state `{state}` is unreachable"),
                    format!("reaches the state `{state}`"),
                )
            }
            Unused::Move(index) => {
                let (each, kind) =
                    (machine.moves[index], if machine.moves[index].is_init { "init" } else { "transition" });
                let name = each.callee.name;
                (each.site, format!("the {kind} `{name}` is dead: no run meets its guard"), format!("takes `{name}`"))
            }
        };
        let said = match is_certain {
            true => Diagnostic::new(Severity::Warning, Diagnostic::MACHINE, certain)
                .with_help("add the transition that is missing, or remove what is not used"),
            false => Diagnostic::new(Severity::Note, Diagnostic::MACHINE, format!("no run that was tried {doubtful}"))
                .with_help("it may take a long run; if none does, an `inv` that says why lets forge prove it"),
        };
        Diagnostic { item: Some(function.name.to_string()), ..places::at(sources, function.span(site), said) }
    });
    each.collect()
}
