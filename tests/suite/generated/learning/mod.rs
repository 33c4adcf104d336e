//! Runs a draft of a function, in which each slot only mentions its probes, and fills the slots from what was seen.

mod claims;
mod guards;

use super::clauses::{Kind, Slot, marker};
use super::{MODULE, checked};
use fastrand::Rng;
use forge::eval::{Outcome, Runner, Settings, Value};
use forge::ir::{BinaryOp, Expr, ExprKind, Function, Name, Program};
use forge::search::{self, Generator, Search};

use self::claims::Table;

/// A probe's number in the draft is `TAG * (slot + 1) + position`.
const TAG: usize = 1_000_000;
const SAMPLES: usize = 32;
const WHOLE_DOMAIN: usize = 256;
const SETTINGS: Settings = Settings { fuel: 20_000, annotations: false, trap_overflow: false };

fn replace_slots(function: &str, slots: &[Slot], mut text: impl FnMut(usize, &Slot) -> String) -> String {
    let each = slots.iter().enumerate();
    each.fold(function.to_owned(), |function, (number, slot)| function.replace(&marker(number), &text(number, slot)))
}

/// No run evaluates a probe. An assertion becomes a loop, since a loop's head can be observed.
pub fn draft(function: &str, slots: &[Slot]) -> String {
    replace_slots(function, slots, |number, slot| {
        let tagged = slot.probes.iter().zip(TAG * (number + 1)..);
        let each: Vec<_> = tagged.map(|(probe, tag)| format!("(0 <= {tag} || ({0}) == ({0}))", probe.text)).collect();
        match slot.kind {
            Kind::Assertion => {
                format!("while false {} {{ }};", Kind::Invariant.spell(slot.in_atom, &each.join(" && ")))
            }
            kind => kind.spell(slot.in_atom, &each.join(" && ")),
        }
    })
}

pub fn filled(function: &str, slots: &[Slot], clauses: Vec<Vec<String>>) -> String {
    replace_slots(function, slots, |number, slot| match &clauses[number][..] {
        [] if slot.kind == Kind::Invariant => String::new(),
        [] => slot.kind.spell(slot.in_atom, "true"),
        claims => slot.kind.spell(slot.in_atom, &claims.join(" &&\n      ")),
    })
}

/// The slot's number, and the probe.
fn probe(node: &Expr) -> Option<(usize, &Expr)> {
    let ExprKind::Binary(BinaryOp::Or, tag, mention) = &node.kind else { return None };
    let ExprKind::Binary(BinaryOp::Le, _, tag) = &tag.kind else { return None };
    let slot = (usize::try_from(tag.as_int()?).ok()? / TAG).checked_sub(1).filter(|slot| *slot < 1000)?;
    Some((slot, mention.descendants().nth(1)?))
}

struct Draft<'a> {
    program: &'a Program,
    function: &'a Function,
    runner: Runner<'a>,
    /// By slot.
    probes: Vec<Vec<&'a Expr>>,
}

impl Draft<'_> {
    fn row(&self, slot: usize, locals: &[Value], inputs: &[Value]) -> Vec<Option<Value>> {
        self.probes[slot].iter().map(|probe| self.runner.evaluate(probe, locals, inputs)).collect()
    }

    /// Valid ones, each with whether it faults. The first to fault is also shrunk, which brings it to the very edge.
    fn inputs(&self) -> Vec<(Vec<Value>, bool)> {
        let mut generator = Generator::new(self.program, self.function, &|| false);
        let sampled = |generator: &mut Generator| (0..SAMPLES).map(|turn| generator.fresh(1 + turn % 4)).collect();
        let all: Vec<Vec<Value>> = generator.all(WHOLE_DOMAIN).unwrap_or_else(|| sampled(&mut generator));
        let judged = all.into_iter().filter_map(|inputs| match self.runner.run(&inputs, &[]).outcome {
            Outcome::Returned(_) => Some((inputs, false)),
            Outcome::Fault(_) => Some((inputs, true)),
            _ => None,
        });
        let mut judged: Vec<_> = judged.collect();
        if let Some((inputs, _)) = judged.iter().find(|(_, faults)| *faults) {
            let mut search = Search::new(self.program, self.function, false, &|| false);
            search.try_input(inputs.clone(), &[]);
            judged.splice(..0, search.finish().iter().map(|found| (found.inputs().to_vec(), true)));
        }
        judged
    }

    /// Adds a row to a slot's table each time that the run passes it.
    fn watch(&self, inputs: &[Value], tables: &mut [Table]) {
        let run = self.runner.observe(inputs, &[], &mut |head| {
            let (_, looped) = self.function.loops().find(|(_, looped)| looped.number == head.number).unwrap();
            if let Some((slot, _)) = looped.invariants.iter().find_map(|clause| probe(&clause.expr)) {
                tables[slot].rows.push(self.row(slot, head.locals, head.inputs));
            }
        });
        let Outcome::Returned(returned) = run.outcome else { return };
        let mut locals = [inputs, &[returned.result]].concat();
        self.function.outputs().skip(1).zip(returned.changed).for_each(|(local, last)| locals[local.index()] = last);
        let slot = tables.iter().position(|table| table.slot.kind == Kind::Ensures).unwrap();
        tables[slot].rows.push(self.row(slot, &locals, inputs));
    }
}

/// The claims for each slot of the function `name`, and the inputs that they were learned from.
pub fn learn(
    text: &str,
    name: &str,
    slots: &[Slot],
    is_called: bool,
    random: &mut Rng,
) -> (Vec<Vec<String>>, Vec<Vec<Value>>) {
    let checked = checked(text);
    assert!(checked.errors.is_empty(), "the generator wrote a program that forge refuses:\n{}{text}", checked.errors);
    let program = &*checked.program;
    let function = &**program.function(Name { module: MODULE.into(), item: name.into() });
    let mut probes = vec![Vec::new(); slots.len()];
    let found = function.expressions().flat_map(Expr::descendants).filter_map(probe);
    found.for_each(|(slot, probe)| probes[slot].push(probe));
    let draft = Draft { program, function, runner: search::runner(program, function, SETTINGS, &|| false), probes };

    let table = |(slot, probes)| Table { program, slot, probes, rows: Vec::new() };
    let mut tables: Vec<Table> = slots.iter().zip(draft.probes.iter().map(Vec::as_slice)).map(table).collect();
    let (mut inputs, mut clauses) = (draft.inputs(), vec![Vec::new(); slots.len()]);
    if slots[0].kind == Kind::Requires {
        tables[0].rows = inputs.iter().map(|(inputs, _)| draft.row(0, inputs, inputs)).collect();
        let faults: Vec<bool> = inputs.iter().map(|(_, faults)| *faults).collect();
        let guards = tables[0].guards(&faults, is_called, random);
        let mut admitted = (0..inputs.len()).map(|row| guards.iter().all(|guard| guard.holds[row]));
        inputs.retain(|_| admitted.next().unwrap());
        clauses[0] = guards.into_iter().map(|guard| guard.text).collect();
    }
    inputs.iter().for_each(|(inputs, _)| draft.watch(inputs, &mut tables));

    // A miss early in a run hides what comes after it, so most are in the `ens`.
    let may_miss = !random.bool() && (!is_called || random.u8(..4) == 0) || !is_called && random.bool();
    for (table, claims) in tables.iter().zip(&mut clauses).filter(|(table, _)| !table.rows.is_empty()) {
        let (truths, misses) = match table.slot.kind {
            Kind::Requires => continue,
            Kind::Ensures => (random.usize(1..3), random.usize(1..4)),
            Kind::Invariant => (random.usize(..3), usize::from(random.u8(..4) == 0)),
            Kind::Assertion => (random.usize(..2), random.usize(..2)),
        };
        claims.extend((0..truths).filter_map(|_| table.truth(random)));
        claims.extend((0..misses).filter(|_| may_miss).filter_map(|_| table.near_miss(random)));
    }
    (clauses, inputs.into_iter().map(|(inputs, _)| inputs).collect())
}
