//! What may be assumed of the recursive spec functions that a proof mentions: that they end, and their lemmas.
//! Each is worked out once for a run, and depends only on the spec functions that it can reach.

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
    ending: Memo<Option<Arc<Function>>>,
    lemmas: Memo<Vec<Arc<Lemma>>>,
    /// By the first member of the lemma's cycle.
    general: Memo<Option<Breadth>>,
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
    let view = View::of(program, function);
    let specs = view.assumed().filter(|each| each.is_spec()).map(|spec| spec.name);
    specs.filter(|name| !program.cycle(*name).is_empty() && !view.is_in_cycle(*name)).collect()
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
        if knowledge.general.contains_key(&name) {
            continue;
        }
        engines.has_read_callees = true;
        let members =
            Some(program.cycle(name)).filter(|cycle| !cycle.is_empty()).unwrap_or(std::slice::from_ref(&name));
        let holds = |engines: &mut Engines, breadth: Breadth| {
            members.iter().map(|member| program.function(*member)).all(|lemma| {
                let general = members.iter().map(|member| (*member, breadth)).collect();
                let known = Knowledge { general, ..definitions(engines, lemma) };
                lemma.code().is_some() && Proof::knowing(engines, lemma, known, Vec::new()).is_complete()
            })
        };
        let has_lengths = |member: &Name| program.takes_collections(program.function(*member));
        // Code in the cycle is proved only for the values that it can hold.
        let broadest = context.library.general.get(engines, members[0], |engines| {
            let tried = [Some(Breadth::AnyShape), members.iter().any(has_lengths).then_some(Breadth::AnyLength)];
            tried.into_iter().flatten().find(|breadth| members.iter().all(is_lemma) && holds(engines, *breadth))
        });
        if let Some(breadth) = broadest {
            knowledge.general.extend(members.iter().map(|member| (*member, breadth)));
            let text = match breadth {
                Breadth::AnyShape => format!("`{name}` holds past the ranges of its parameters' types"),
                Breadth::AnyLength | Breadth::Held => format!("`{name}` holds for collections of any length"),
            };
            inferred.push(Inferred { site: Function::NAME_SITE, text });
        }
    }
}
