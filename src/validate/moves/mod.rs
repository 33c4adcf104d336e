//! Ownership: a consumed variable is dead, and so are its copies; a value of a `#[unique]` type moves and never copies.
//! A value of a type parameter moves too, unless the parameter has the bound `Copy`.

mod flow;
mod state;

use super::markers::Wanted;
use super::needs::Subject;
use super::{Checked, contents};
use crate::ir::{Function, Local, Marker, Site};

/// Gives the parameters that the body consumes.
pub fn check(subject: &Subject, wanted: &mut Wanted) -> Checked<Vec<Local>> {
    let Subject { items, function, .. } = *subject;
    let Some(body) = function.body.expr() else { return Ok(Vec::new()) };
    let consumes = subject.calls().any(|(_, _, callee)| !callee.summary.consumed.is_empty());
    let mut types = function.locals.iter().map(|local| &local.ty).chain(subject.code.iter().map(|node| &node.ty));
    let has_owners = consumes || types.any(|ty| contents::moves(items, ty, &[]));
    let consumed = if has_owners { flow::follow(items, function, body, &[])? } else { Vec::new() };
    let first_copy = |moving: &[u16]| -> Option<Site> {
        match flow::follow(items, function, body, moving) {
            // A function value can be called again, so it must keep what it captured.
            Ok(given) => {
                (function.name.is_function_value() && given.contains(&Local(0))).then_some(Function::NAME_SITE)
            }
            Err(invalid) => {
                let site = function.spans.iter().position(|span| *span == invalid.error.span);
                Some(site.map_or(Function::NAME_SITE, |site| Site(site as u32)))
            }
        }
    };
    let mut moving: Vec<u16> = (0..function.type_params.len() as u16).collect();
    moving.retain(|param| !function.summary.has(*param, Marker::Copy));
    // What is left at the end has been followed with all of it moving at once.
    while let Some(site) = Some(&moving).filter(|moving| !moving.is_empty()).and_then(|moving| first_copy(moving)) {
        let culprit = moving.iter().enumerate().find_map(|(at, param)| Some((at, first_copy(&[*param])?)));
        let (at, site) = culprit.unwrap_or((0, site));
        wanted.add(moving.remove(at), Marker::Copy, site);
    }
    Ok(consumed)
}
