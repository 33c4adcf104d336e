//! What may be assumed of the recursive spec functions that a proof mentions: that they end, and their lemmas.
//! Each is worked out once for a run, and depends only on the spec functions that it can reach.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::engines::Engines;
use super::proof::Proof;
use super::{Inferred, infer};
use crate::ir::{Expr, Function, FunctionKind, Name, Origin, Program};
use crate::vc::{Knowledge, Lemma};

#[derive(Default)]
pub struct Library {
    /// A function that is proved to end, with the measure that shows it.
    ending: Memo<Option<Arc<Function>>>,
    lemmas: Memo<Vec<Arc<Lemma>>>,
    /// By the first member of the lemma's cycle.
    general: Memo<bool>,
}

/// Each answer comes with whatever disturbed the solver while it was worked out.
type Slot<T> = Arc<OnceLock<(T, Option<String>)>>;

#[derive(Default)]
struct Memo<T>(Mutex<FxHashMap<Name, Slot<T>>>);

impl<T: Clone> Memo<T> {
    fn get(&self, engines: &mut Engines, name: Name, work: impl FnOnce(&mut Engines) -> T) -> T {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_default().clone();
        let (answer, disturbed) = slot.get_or_init(|| {
            let earlier = engines.disturbed.take();
            let answer = work(engines);
            (answer, std::mem::replace(&mut engines.disturbed, earlier))
        });
        engines.disturbed = engines.disturbed.take().or_else(|| disturbed.clone());
        answer.clone()
    }
}

/// The recursive spec functions that a proof of `function` can mention, but for its own cycle.
fn recursive_specs(program: &Program, function: &Function) -> Vec<Name> {
    // A spec function's proof assumes no invariant, and following them could lead back to it.
    let mut reached: IndexSet<Name, FxBuildHasher> =
        if function.is_spec() { program.reached_by(function) } else { program.dependencies(function) }
            .into_iter()
            .collect();
    let mut next = 0;
    while let Some(name) = reached.get_index(next) {
        let callee = program.function(*name);
        if callee.shows_body() {
            reached.extend(program.reached_by(callee));
        } else {
            let measure = callee.measure.iter().flat_map(|measure| &measure.parts);
            reached.extend(callee.contract().chain(measure).flat_map(Expr::callees));
        }
        next += 1;
    }
    let is_wanted = |name: &Name| {
        program.function(*name).is_spec()
            && !program.cycle(*name).is_empty()
            && !program.cycle(function.name).contains(name)
    };
    reached.into_iter().filter(is_wanted).collect()
}

pub fn definitions(engines: &mut Engines, function: &Function) -> Knowledge {
    let program = engines.context.program;
    let mut specs = recursive_specs(program, function);
    specs.retain(|name| program.cycle(*name).iter().all(|member| ending(engines, *member).is_some()));
    Knowledge { ending: specs.into_iter().collect(), ..Knowledge::default() }
}

fn ending(engines: &mut Engines, name: Name) -> Option<Arc<Function>> {
    let context = engines.context;
    let function = context.program.function(name);
    let is_vouched_for = function.origin == Origin::Library && function.measure.is_some();
    if is_vouched_for {
        return Some(function.clone());
    }
    context.library.ending.get(engines, name, |engines| {
        let mut proof = Proof::new(engines, function, Vec::new());
        proof.spend_budget(engines);
        proof.is_complete().then(|| Arc::new(proof.function.into_owned()))
    })
}

pub fn add_lemmas(engines: &mut Engines, function: &Function, knowledge: &mut Knowledge, inferred: &mut Vec<Inferred>) {
    let context = engines.context;
    let mut specs = recursive_specs(context.program, function);
    specs.retain(|name| knowledge.ending.contains(name));
    for name in specs {
        let Some(spec) = ending(engines, name).filter(|_| context.program.cycle(name).len() == 1) else { continue };
        let lemmas = context.library.lemmas.get(engines, name, |engines| {
            let mut known = definitions(engines, &spec);
            add_lemmas(engines, &spec, &mut known, &mut Vec::new());
            known.ending.insert(name);
            infer::lemmas(engines, &spec, known)
        });
        inferred.extend(lemmas.iter().map(|lemma| infer::describe_lemma(context.program, lemma)));
        lemmas.into_iter().for_each(|lemma| knowledge.learn(lemma));
    }
}

/// Finds out which of the `proof fn`s that `function` calls need no more of their arguments than a spec function does.
pub fn add_general(
    engines: &mut Engines,
    function: &Function,
    knowledge: &mut Knowledge,
    inferred: &mut Vec<Inferred>,
) {
    let (context, program) = (engines.context, engines.context.program);
    for name in program.reached_by(function) {
        if program.function(name).kind != FunctionKind::Lemma || knowledge.general.contains(&name) {
            continue;
        }
        engines.has_read_callees = true;
        let members =
            Some(program.cycle(name)).filter(|cycle| !cycle.is_empty()).unwrap_or(std::slice::from_ref(&name));
        let holds = context.library.general.get(engines, members[0], |engines| {
            members.iter().map(|member| program.function(*member)).all(|lemma| {
                let known = Knowledge { general: members.iter().copied().collect(), ..definitions(engines, lemma) };
                lemma.code().is_some() && Proof::knowing(engines, lemma, known, Vec::new()).is_complete()
            })
        });
        if holds {
            knowledge.general.extend(members);
            let text = format!("`{name}` holds past the ranges of its parameters' types");
            inferred.push(Inferred { site: Function::NAME_SITE, text });
        }
    }
}
