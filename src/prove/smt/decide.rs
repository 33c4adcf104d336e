//! Puts one problem to Z3, with the settings for its theory. Runs in the worker.

use std::ffi::CStr;

use z3::ast::{Ast, Dynamic};
use z3::{Context, Params, Probe, SatResult, Solver, StatisticsValue, Tactic};

use super::protocol::{Outcome, Problem, Theory};
use super::{model, spacer};
use crate::prove::Answer;
use crate::vc::term::ModelValue;

pub const MEMORY_CAP_MB: u64 = 2048;

pub const SETTINGS: &[(&str, &str)] = &[
    ("auto_config", "false"),
    ("ctrl_c", "false"),
    ("warning", "false"),
    // Quantifiers are instantiated by their triggers alone, so a false goal ends with a candidate model.
    ("smt.mbqi", "false"),
    ("smt.candidate_models", "true"),
    // Deep instances wait until the shallow ones have failed: a long chain of updates closes, a matching loop stays small.
    ("smt.qi.eager_threshold", "5"),
    ("smt.qi.lazy_threshold", "64"),
    // A map's keys are read from the entries of a function's table, so none may be folded into its default.
    ("model.compact", "false"),
    ("fp.engine", "spacer"),
    ("fp.spacer.global", "true"),
    // A relation that is inlined or sliced away comes back with quantifiers in its meaning.
    ("fp.xform.inline_eager", "false"),
    ("fp.xform.inline_linear", "false"),
    ("fp.xform.slice", "false"),
];

/// Call once, before any context exists.
pub fn configure() {
    SETTINGS.iter().for_each(|(name, value)| z3::set_global_param(name, value));
    z3::set_global_param("memory_max_size", &MEMORY_CAP_MB.to_string());
}

pub fn out_of_memory() -> String {
    format!("the solver needed more than its {MEMORY_CAP_MB} MB of memory; try splitting the proof with `assert`")
}

/// This thread's context must be unused, so that nothing seen before can sway the answer.
pub fn decide(problem: &Problem, rlimit: u32) -> Outcome {
    let solver = tactic(problem.theory).solver();
    let mut params = Params::new();
    // To Z3, zero means no limit.
    params.set_u32("rlimit", rlimit.max(1));
    if problem.theory == Theory::Linear {
        params.set_bool("arith.nl", false);
    }
    if problem.theory == Theory::Witnesses {
        params.set_bool("mbqi", true);
    }
    solver.set_params(&params);
    if let Err(message) = load(&solver, &problem.script) {
        return (Answer::Failed(message), 0);
    }
    let before = steps(&solver);
    let verdict = solver.check();
    let effort = steps(&solver).saturating_sub(before);
    let reason = solver.get_reason_unknown().unwrap_or_default();
    let answer = match verdict {
        SatResult::Unsat => Answer::Proved,
        _ if let Theory::Horn(relations) = problem.theory => {
            let model = (verdict == SatResult::Sat).then(|| solver.get_model()).flatten();
            model.map_or(Answer::Spent, |model| Answer::Solved(spacer::meanings(&model, relations)))
        }
        SatResult::Unknown if reason.contains("memory") => Answer::Failed(out_of_memory()),
        SatResult::Unknown if effort >= rlimit.into() => Answer::Spent,
        // When it gives up on quantifiers or products, the `smt` tactic leaves a candidate model but no reason.
        SatResult::Unknown if solver.get_model().is_none() && !reason.contains("incomplete") => {
            Answer::Failed(format!("the solver stopped without an answer ({reason})"))
        }
        SatResult::Sat | SatResult::Unknown => observe(&solver, problem).map_or_else(Answer::Failed, Answer::Unproved),
    };
    (answer, effort)
}

fn tactic(theory: Theory) -> Tactic {
    let core = Tactic::new("smt");
    let chain = |names: &[&str], last: Tactic| names.iter().rfold(last, |rest, name| Tactic::new(name).and_then(&rest));
    match theory {
        Theory::Integers | Theory::Linear | Theory::Witnesses => core,
        Theory::Floats => Tactic::cond(&Probe::new("is-qffp"), &Tactic::new("qffp"), &core),
        // It decides or fails by itself, but alone it would refuse the parameters that only `smt` declares.
        Theory::Horn(_) => chain(&["horn"], core),
        Theory::BitVectors => {
            let blast = chain(&["max-bv-sharing", "bit-blast"], Tactic::new("sat"));
            let search = Tactic::cond(&Probe::new("is-qfbv"), &blast, &core);
            chain(&["simplify", "propagate-values", "solve-eqs", "simplify"], search)
        }
    }
}

fn steps(solver: &Solver) -> u64 {
    match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(count)) => count.into(),
        Some(StatisticsValue::Double(count)) => count as u64,
        None => 0,
    }
}

/// `Solver::from_string` alone would swallow a parse error.
fn load(solver: &Solver, script: &str) -> Result<(), String> {
    solver.from_string(script);
    let context = Context::thread_local().get_z3_context();
    // SAFETY: the context lives as long as this thread, and the message is copied before the next call into it.
    let complaint = unsafe {
        match z3_sys::Z3_get_error_code(context) {
            z3_sys::ErrorCode::Ok => return Ok(()),
            code => CStr::from_ptr(z3_sys::Z3_get_error_msg(context, code)).to_string_lossy().into_owned(),
        }
    };
    if complaint.contains("memory") {
        return Err(out_of_memory());
    }
    let complaint = complaint.lines().next().unwrap_or_default();
    Err(format!("the solver could not read this goal, which is a bug in forge; please report it with: {complaint}"))
}

fn observe(solver: &Solver, problem: &Problem) -> Result<Option<Vec<ModelValue>>, String> {
    let Some(model) = solver.get_model() else { return Ok(None) };
    if problem.observed.is_empty() {
        return Ok(Some(Vec::new()));
    }
    load(solver, &problem.observations)?;
    let assertions = solver.get_assertions();
    let mentions = &assertions[assertions.len().saturating_sub(problem.observed.len())..];
    let observed: Vec<Dynamic> = mentions.iter().filter_map(|mention| mention.nth_child(0)).collect();
    Ok(Some(model::read(&model, problem, &observed)))
}
