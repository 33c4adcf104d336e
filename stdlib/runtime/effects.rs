//! Declared effects in a built program: their states, and the trace of an operation that has a stand-in.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;

use super::{Check, Native, Type, Value, View, system};

thread_local! {
    /// Where each effect with states, by the type of its states, was last moved to.
    static LATEST: RefCell<BTreeMap<TypeId, u32>> = const { RefCell::new(BTreeMap::new()) };
}

/// Moves along whichever of the `steps`, each from and to, applies.
pub fn step<S: View + Native + Copy + 'static>(state: &mut S, steps: &[(u32, u32)], check: &Check) -> S {
    let (_, next) = steps.iter().find(|(from, _)| state.view().is(*from)).unwrap_or_else(|| check.fail(&[]));
    resume(state, Some(*next))
}

/// After a call: to the state that the callee promises, or else to where it left the effect.
pub fn resume<S: Native + Copy + 'static>(state: &mut S, promised: Option<u32>) -> S {
    LATEST.with_borrow_mut(|latest| {
        let now = latest.entry(TypeId::of::<S>()).or_default();
        *now = promised.unwrap_or(*now);
        *state = S::own(&Value::data(*now, Vec::new())).expect("a state is a variant without fields");
        *state
    })
}

/// Writes `Log.write(5)` as a line of standard error, and gives zero, false or empty text.
pub fn trace<T: Native>(operation: &str, arguments: &[(Value, &Type)]) -> T {
    let mut line = format!("{operation}(");
    for (position, (value, ty)) in arguments.iter().enumerate() {
        line += if position == 0 { "" } else { ", " };
        ty.write(value, &mut line, usize::MAX);
    }
    if let Err(error) = system::print_error((line + ")\n").as_bytes()) {
        super::stop(&format!("cannot trace `{operation}`: {error}"));
    }
    T::blank()
}
