//! One real run, with its values by line, for a front end to show beside the source. It performs no effects.

use super::Inquirer;
use super::trace::ending;
use crate::eval::{Outcome, Value};
use crate::inquiry::{self, Diagnosis, Given};
use crate::ir::{Function, Machine, Site};
use crate::session::report::{Counterexample, Live, LiveStep};
use crate::session::{Cancel, Reply, Snapshot};

impl Snapshot {
    /// Of a call such as `sum([1, 2])`. The error is one line for the user.
    pub fn live(&self, call: &str, cancel: &Cancel) -> Result<Live, String> {
        self.watch(cancel, |inquirer| {
            let (function, inputs) = inquirer.call(call.trim()).map_err(|failed| match *failed {
                Reply::Failed { diagnostics, .. } if !diagnostics.is_empty() => diagnostics[0].message.clone(),
                _ => format!("`{call}` cannot be run"),
            })?;
            Ok(inquirer.live(function, &inputs, &[], true))
        })
    }

    /// Of a counterexample, in which boundaries and function values give what they gave when it was found.
    pub fn replay(&self, counterexample: &Counterexample, cancel: &Cancel) -> Result<Live, String> {
        self.watch(cancel, |inquirer| {
            let (program, found) = (&self.project.checked.program, &*counterexample.found);
            let name = found.fault().function;
            let function = program.get(name).ok_or_else(|| format!("`{name}` is no longer defined"))?;
            let Some(machine) = Machine::of(program, function) else {
                let live = inquirer.live(function, found.inputs(), &found.hints(), found.runs_annotations());
                return Ok(Live { call: counterexample.call.clone(), ..live });
            };
            let trace = inquirer.trace_machine(&machine, found);
            let steps = (1..).zip(trace.steps).map(|(turn, step)| LiveStep {
                line: step.line,
                values: step.values,
                turn: Some(turn),
            });
            let steps: Vec<LiveStep> = steps.collect();
            Ok(Live {
                call: trace.call,
                file: trace.file,
                item: name.to_string(),
                inputs: trace.inputs,
                lines: std::collections::BTreeSet::from_iter(steps.iter().map(|step| step.line)).into_iter().collect(),
                steps,
                ending: trace.ending,
                ending_line: trace.ending_line,
                fails: trace.fails,
                culprit: None,
                because: trace.because,
            })
        })
    }

    fn watch(
        &self,
        cancel: &Cancel,
        run: impl FnOnce(&Inquirer) -> Result<Live, String> + Send,
    ) -> Result<Live, String> {
        let live = self.inquire("running a call", cancel, run).map_err(|failure| failure.message)?;
        if cancel.is_cancelled() { Err("cancelled".into()) } else { live }
    }
}

impl Inquirer<'_> {
    fn live(&self, function: &Function, inputs: &[Value], hints: &[(Site, Value)], annotations: bool) -> Live {
        let (wording, sources) = (self.wording(function), &self.project.sources);
        let cancel = || self.evaluator.cancel.is_cancelled();
        let given = Given { inputs, hints, settings: self.run_settings(annotations), cancel: &cancel };
        let (traced, lines) = inquiry::live(wording, given);
        let (ending, site) = ending(wording, &traced.outcome);
        let diagnosis = matches!(traced.outcome, Outcome::Fault(_)).then(|| Diagnosis::of(wording, given));
        Live {
            call: wording.call(inputs),
            file: sources.path(function.span(Function::NAME_SITE).file).into(),
            item: function.name.to_string(),
            inputs: wording.inputs(inputs).into_iter().collect(),
            steps: traced.steps,
            lines,
            ending,
            ending_line: site.map(|site| sources.line(function.span(site))),
            fails: !matches!(traced.outcome, Outcome::Returned(_)),
            culprit: diagnosis.and_then(|diagnosis| diagnosis.culprit(wording)),
            because: traced.because,
        }
    }
}
