//! The bounds that a type's structure decides. A call meets its callee's, and those of each method that it hands over.

use super::contents::{Channels, Contents, contents};
use super::needs::Subject;
use super::{Checked, Items};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Function, Marker, MarkerBound, Name, Site, Type};

/// The marker bounds that a body needs of its own type parameters.
#[derive(Default)]
pub struct Wanted(pub Vec<MarkerBound>);

impl Wanted {
    pub fn add(&mut self, param: u16, marker: Marker, site: Site) {
        if !self.0.iter().any(|bound| bound.param == param && bound.marker == marker) {
            self.0.push(MarkerBound { param, marker, inferred_at: Some(site) });
        }
    }

    /// Asks `marker` of the type parameters in `ty`, and gives the first data type in it that does not have it.
    pub fn of_type(&mut self, subject: &Subject, ty: &Type, marker: Marker, site: Site) -> Option<Name> {
        let held = held_for(subject.items, ty, marker);
        held.params.iter().for_each(|param| self.add(*param, marker, site));
        first_without(&held, marker)
    }
}

/// The first data type in `ty` that does not have the marker.
pub fn lacking(items: &dyn Items, ty: &Type, marker: Marker) -> Option<Name> {
    first_without(&held_for(items, ty, marker), marker)
}

fn held_for<'a>(items: &'a dyn Items, ty: &Type, marker: Marker) -> Contents<'a> {
    contents(items, ty, if marker == Marker::Copy { Channels::Skipped } else { Channels::Entered })
}

fn first_without(held: &Contents, marker: Marker) -> Option<Name> {
    let lacking = held.data.iter().find(|data| match marker {
        Marker::Copy => data.unique,
        Marker::Inspect => data.name.is_mark() || data.name.is_ghost(),
        Marker::TokenFree => data.token.is_some(),
    });
    lacking.map(|data| data.name)
}

pub fn check_calls(subject: &Subject, wanted: &mut Wanted) -> Checked {
    for (site, call, callee) in subject.calls() {
        for (owner, types) in [(callee, &call.type_args[..])].into_iter().chain(subject.given(call)) {
            for bound in &owner.summary.markers {
                // What a handed method asks of its own type parameters is asked of whoever calls it.
                let Some(ty) = types.get(usize::from(bound.param)) else { continue };
                if let Some(lacking) = wanted.of_type(subject, ty, bound.marker, site) {
                    return Err(unmet(subject.function, site, owner, bound, lacking).into());
                }
            }
        }
    }
    Ok(())
}

fn unmet(caller: &Function, site: Site, owner: &Function, bound: &MarkerBound, lacking: Name) -> Diagnostic {
    let (name, span) = (owner.name, caller.span(site));
    let (code, message, help) = match bound.marker {
        Marker::Copy if name == Name::prelude("repeated") => {
            (Code::Ownership, "this makes copies of a value that moves".into(), "make each element by itself".into())
        }
        Marker::Copy => (
            Code::Ownership,
            format!("`{name}` may copy its generic values, so it cannot be given ones that move"),
            format!("write it for `{lacking}`"),
        ),
        Marker::Inspect => (
            Code::Type,
            format!("`{name}` may look inside its generic values, so it cannot be given `{lacking}` ones"),
            format!("give it a parameter of type `{lacking}<…>`"),
        ),
        Marker::TokenFree => (
            Code::Type,
            format!("through `{name}`, a boundary could make an `{lacking}`"),
            "take the plain value from it, and test it and `establish` it in code".into(),
        ),
    };
    let written = format!("`{}: {}`", owner.type_params[usize::from(bound.param)], bound.marker.name());
    let (place, label) = match bound.inferred_at {
        Some(cause) => (cause, format!("this adds {written} to its signature")),
        None => (Function::NAME_SITE, format!("its signature has {written}")),
    };
    Diagnostic::error(code, span, message).with_label(owner.span(place), label).with_help(help)
}
