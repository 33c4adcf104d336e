//! A small theory around one property of numbers: types that keep it, traits and laws that state it, and methods, spec
//! functions, lemmas and higher-order functions that pass it on. All speak of the same property, so their facts meet.
//! Some claim it without reason. The subjects mention them at a number that lacks it on the rare day.

mod bodies;
mod signatures;
mod sorts;
mod subjects;
mod terms;

use self::signatures::{Callable, Declaration, Impl, Role, Trait};
use self::sorts::{Property, Sort};
use super::Writer;

/// Each with the stem of its functions' names.
const ROLES: [(Role, &str); 3] = [(Role::Code, "code"), (Role::Spec, "spec"), (Role::Lemma, "lemma")];

struct Theory<'a> {
    writer: &'a mut Writer,
    traps: bool,
    property: Property,
    /// The few concrete sorts that this theory uses.
    sorts: Vec<Sort>,
    /// Whether each function also takes a count `k`, which falls on the way round any circle of calls.
    has_fuel: bool,
    /// The kinds of function that it has besides methods. Leaving some out makes the others meet more often.
    roles: &'static [(Role, &'static str)],
    /// Whether every claim has its reason, so that only a fault of the prover can contradict them.
    is_careful: bool,
    /// Whether each contract repeats its body, where it can.
    is_explicit: bool,
    declarations: Vec<Declaration>,
    traits: Vec<Trait>,
    impls: Vec<Impl>,
    callables: Vec<Callable>,
    /// The position of the declaration being written, which mostly uses those before it.
    at: usize,
}

pub fn write(writer: &mut Writer, traps: bool) {
    let (property, has_fuel) = (Property::new(writer, traps), writer.one_in(4));
    let roles = &ROLES[writer.pick(&[0..1, 1..2, 1..3, 0..3, 0..3])];
    let (is_careful, is_explicit) = (writer.random.bool(), writer.random.bool());
    let (sorts, declarations, traits, impls, callables) = Default::default();
    let mut theory = Theory {
        writer,
        traps,
        property,
        sorts,
        has_fuel,
        roles,
        is_careful,
        is_explicit,
        declarations,
        traits,
        impls,
        callables,
        at: 0,
    };
    theory.declare_sorts();
    theory.choose_signatures();
    theory.declare_kept();
    for at in 0..theory.declarations.len() {
        theory.at = at;
        theory.write_declaration();
    }
    theory.at = theory.declarations.len();
    (0..6).for_each(|_| theory.subject());
}
