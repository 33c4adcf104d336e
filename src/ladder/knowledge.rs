//! What a proof may assume besides contracts: that its recursive spec functions end, their lemmas, and that lemmas and
//! generic functions hold more widely than their verdicts say. Each is worked out once for a run.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::engines::Engines;
use super::proof::Proof;
use super::{Inferred, infer};
use crate::ir::{Breadth, Expr, Function, FunctionKind, Name, Origin, Program, View};
use crate::vc::{Knowledge, Lemma};

#[derive(Default)]
pub struct Library {
    /// A function that is proved to end, with the measure that shows it.
    /// It comes with whether that proof may have read a callee's body.
    ending: Memo<(Option<Arc<Function>>, bool)>,
    lemmas: Memo<Vec<Arc<Lemma>>>,
    /// By the first member of the lemma's cycle.
    general: Memo<Option<Breadth>>,
    /// Likewise.
    cautious: Memo<bool>,
}

/// Each answer comes with whatever disturbed the solver while it was worked out.
type Slot<T> = Arc<OnceLock<(T, Option<String>)>>;

/// A function, and whether it is proved cautiously.
type Question = (Name, bool);

#[derive(Default)]
struct Memo<T>(Mutex<FxHashMap<Question, Slot<T>>>);

impl<T: Clone> Memo<T> {
    fn get(&self, engines: &mut Engines, question: Question, work: impl FnOnce(&mut Engines) -> T) -> T {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(question).or_default().clone();
        let (answer, disturbed) = slot.get_or_init(|| {
            // Whichever item asks first, the answer and that item's own budget are the same.
            let (earlier, wasted) = (engines.disturbed.take(), std::mem::take(&mut engines.wasted));
            let answer = engines.stage(work);
            engines.wasted = wasted;
            (answer, std::mem::replace(&mut engines.disturbed, earlier))
        });
        engines.disturbed = engines.disturbed.take().or_else(|| disturbed.clone());
        answer.clone()
    }
}

/// The recursive spec functions that a proof can mention, but for its own cycle.
fn recursive_specs(view: &View) -> Vec<Name> {
    let specs = view.assumed().filter(|each| each.is_spec()).map(|spec| spec.name);
    specs.filter(|name| !view.cycle(*name).is_empty() && !view.is_in_cycle(*name)).collect()
}

/// The members of a function's cycle, or else itself.
fn members(program: &Program, name: Name) -> Vec<Name> {
    Some(program.cycle(name)).filter(|cycle| !cycle.is_empty()).map_or(vec![name], <[Name]>::to_vec)
}

/// Whether a proof with this knowledge needs what it assumes of `name` to be proved cautiously.
fn needs_caution(program: &Program, knowledge: &Knowledge, name: Name) -> bool {
    knowledge.meets_partial_impls && members(program, name).iter().any(|it| program.function(*it).has_trait_bounds())
}

pub fn definitions(engines: &mut Engines, function: &Function) -> Knowledge {
    // A generic method or law that is proved for any length has no other reading of its bounds.
    let is_broad = engines.context.program.totality(function.name).takes != Breadth::Held;
    known_to(engines, function, is_broad && function.has_trait_bounds(), &[])
}

/// For one of the proofs that together show something of a whole cycle.
fn known_in_cycle(engines: &mut Engines, function: &Function, is_cautious: bool) -> Knowledge {
    let cycle = if is_cautious { members(engines.context.program, function.name) } else { Vec::new() };
    known_to(engines, function, is_cautious, &cycle)
}

/// `granted` are taken to be proved cautiously.
fn known_to(engines: &mut Engines, function: &Function, is_cautious: bool, granted: &[Name]) -> Knowledge {
    let (program, traps) = (engines.context.program, engines.context.options.trap_overflow);
    let view = View::of(program, function);
    let meets_partial_impls = is_cautious || view.assumed_impls().any(|name| !view.is_total(name, traps));
    let mut known = Knowledge { is_cautious, meets_partial_impls, ..Knowledge::default() };
    for name in recursive_specs(&view) {
        let is_cautious = needs_caution(program, &known, name);
        if program.cycle(name).iter().all(|member| ending(engines, *member, is_cautious).is_some()) {
            known.ending.insert(name);
        }
    }
    for generic in view.assumed().filter(|it| meets_partial_impls && it.has_trait_bounds()) {
        let is_wanted =
            !generic.is_spec() && generic.origin != Origin::Generated && !view.is_declared_by_trait(generic);
        if is_wanted && (granted.contains(&generic.name) || holds_cautiously(engines, generic.name)) {
            known.cautious.insert(generic.name);
        }
    }
    known
}

fn holds_cautiously(engines: &mut Engines, name: Name) -> bool {
    let (context, program) = (engines.context, engines.context.program);
    let members = members(program, name);
    engines.has_read_callees = true;
    context.library.cautious.get(engines, (members[0], true), |engines| {
        // A closure is proved by its passer, and a body that is not there is trusted or an error.
        let proved = members.iter().map(|it| program.function(*it)).filter(|it| !it.name.is_function_value());
        proved.filter(|it| it.code().is_some()).all(|function| {
            let known = known_in_cycle(engines, function, true);
            let mut proof = Proof::knowing(engines, function, known, Vec::new());
            proof.spend_budget(engines);
            proof.is_complete()
        })
    })
}

fn ending(engines: &mut Engines, name: Name, is_cautious: bool) -> Option<Arc<Function>> {
    let context = engines.context;
    let function = context.program.function(name);
    let is_vouched_for = function.origin == Origin::Library && function.measure.is_some();
    if is_vouched_for {
        return Some(function.clone());
    }
    let (found, has_read_callees) = context.library.ending.get(engines, (name, is_cautious), |engines| {
        let known = known_in_cycle(engines, function, is_cautious);
        let has_read_callees = known.meets_partial_impls;
        let mut proof = Proof::knowing(engines, function, known, Vec::new());
        proof.spend_budget(engines);
        (proof.is_complete().then(|| Arc::new(proof.function.into_owned())), has_read_callees)
    });
    engines.has_read_callees |= has_read_callees;
    found
}

pub fn add_lemmas(engines: &mut Engines, function: &Function, knowledge: &mut Knowledge, inferred: &mut Vec<Inferred>) {
    let context = engines.context;
    let mut specs = recursive_specs(&View::of(context.program, function));
    specs.retain(|name| knowledge.ending.contains(name) && context.program.cycle(*name).len() == 1);
    // The library states what is known of these.
    specs.retain(|name| !name.is_parametric() || context.program.routine_lemmas(*name).is_empty());
    for name in specs {
        let is_cautious = needs_caution(context.program, knowledge, name);
        let Some(spec) = ending(engines, name, is_cautious) else { continue };
        let lemmas = context.library.lemmas.get(engines, (name, is_cautious), |engines| {
            let mut known = known_in_cycle(engines, &spec, is_cautious);
            add_lemmas(engines, &spec, &mut known, &mut Vec::new());
            known.ending.insert(name);
            infer::lemmas(engines, &spec, known)
        });
        inferred.extend(lemmas.iter().map(|lemma| infer::describe_lemma(context.program, lemma)));
        lemmas.into_iter().for_each(|lemma| knowledge.learn(lemma));
    }
}

/// Finds out which of the `proof fn`s that `function` calls hold for more values than code can hold.
pub fn add_general(
    engines: &mut Engines,
    function: &Function,
    knowledge: &mut Knowledge,
    inferred: &mut Vec<Inferred>,
) {
    let (context, program) = (engines.context, engines.context.program);
    let is_lemma = |name: &Name| program.function(*name).kind == FunctionKind::Lemma;
    let called: indexmap::IndexSet<Name> = function.expressions().flat_map(Expr::callees).filter(is_lemma).collect();
    for name in called {
        if knowledge.general.contains_key(&name) || name.is_parametric() {
            continue;
        }
        engines.has_read_callees = true;
        let (members, is_cautious) = (members(program, name), needs_caution(program, knowledge, name));
        let holds = |engines: &mut Engines, breadth: Breadth| {
            members.iter().map(|member| program.function(*member)).all(|lemma| {
                let general = members.iter().map(|member| (*member, breadth)).collect();
                let known = Knowledge { general, ..known_in_cycle(engines, lemma, is_cautious) };
                lemma.code().is_some() && Proof::knowing(engines, lemma, known, Vec::new()).is_complete()
            })
        };
        let has_lengths = |member: &Name| program.takes_collections(program.function(*member));
        // Code in the cycle is proved only for the values that it can hold.
        let broadest = context.library.general.get(engines, (members[0], is_cautious), |engines| {
            let tried = [Some(Breadth::AnyShape), members.iter().any(has_lengths).then_some(Breadth::AnyLength)];
            tried.into_iter().flatten().find(|breadth| members.iter().all(is_lemma) && holds(engines, *breadth))
        });
        if let Some(breadth) = broadest {
            knowledge.general.extend(members.iter().map(|member| (*member, breadth)));
            let text = match breadth {
                Breadth::AnyShape => format!("`{name}` holds past the ranges of its parameters' types"),
                Breadth::AnyLength | Breadth::AnyCount | Breadth::Held => {
                    format!("`{name}` holds for collections of any length")
                }
            };
            inferred.push(Inferred { site: Function::NAME_SITE, text });
        }
    }
}
