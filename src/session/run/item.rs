//! One subject as an item of the report, before what it rests on is taken into account.

use super::findings::milliseconds;
use super::{Climbed, Run, Subject, goals};
use crate::diagnostic::Sources;
use crate::ir::{Body, Expr, ExprKind, Function, Slag, Spelling};
use crate::ladder::Standing;
use crate::report::wording::Wording;
use crate::report::{Diagnostic, Severity};
use crate::session::places::place;
use crate::session::report::{EffectUse, Effects, Inferred, Item, ItemKind, ItemTimings, Level, Status, Trust};
use crate::session::{Overflow, acceptance};
use crate::{check, trust};

pub fn trust(function: &Function) -> Option<Trust> {
    match &function.body {
        Body::Slag(slag, _) => {
            let Slag { reason, owner, review } = slag.clone();
            Some(Trust::Slag { reason, owner, review })
        }
        Body::Boundary { .. } if !crate::ladder::is_trusted(function) => None,
        Body::Boundary { path } => Some(Trust::Boundary { path: path.clone() }),
        Body::Code(_) | Body::Abstract | Body::Broken => None,
    }
}

/// Each `assume` in the body.
pub fn assumptions(sources: &Sources, function: &Function) -> Vec<String> {
    let each = function.code().into_iter().flat_map(Expr::descendants).filter_map(|expr| match &expr.kind {
        ExprKind::Assume(fact) => Some(sources.snippet(function.span(fact.site))),
        _ => None,
    });
    each.map(|fact| format!("assume {}", fact.split_whitespace().collect::<Vec<_>>().join(" "))).collect()
}

fn pointer_width(function: &Function) -> Option<String> {
    let has_sizes = || function.nodes().any(|node| node.ty == crate::ir::Type::U64);
    (function.is_rust() && has_sizes()).then(|| "`usize` has 64 bits".into())
}

impl Subject<'_> {
    /// What the ladder alone gives it.
    pub(super) fn standing(&self) -> (Status, Option<Level>) {
        let (Some((function, _)), Some(climbed)) = (self.function, &self.climbed) else { return (Status::Error, None) };
        let body = match function.body {
            Body::Code(_) => trust::Body::Code,
            Body::Slag(..) => trust::Body::Slag,
            Body::Boundary { .. } => trust::Body::Boundary,
            Body::Abstract | Body::Broken => trust::Body::Missing,
        };
        let (status, level) = trust::claim(body, climbed.standing);
        (status.into(), level.map(Level::from))
    }
}

impl Run<'_> {
    pub(super) fn unverified(&self, subject: &Subject) -> Item {
        let (sources, declared) = (&self.project.sources, subject.declared);
        Item {
            name: declared.name.to_string(),
            file: sources.path(declared.span.file).into(),
            place: place(sources, declared.name_span),
            status: if declared.is_unsupported { Status::Unsupported } else { Status::Error },
            level: None,
            cached: false,
            goals: Vec::new(),
            effects: self
                .project
                .checked
                .program
                .get(declared.name)
                .map(|each| effects(sources, each))
                .unwrap_or_default(),
            battery: Default::default(),
            rests_on: Default::default(),
            assumes: Vec::new(),
            kind: match (declared.kind, declared.spelling) {
                (check::ItemKind::Spec, _) => ItemKind::Spec,
                (check::ItemKind::Machine, _) => ItemKind::Machine,
                (check::ItemKind::Lemma, _) => ItemKind::Lemma,
                (_, Spelling::Mumei) => ItemKind::Atom,
                (_, Spelling::Thermite | Spelling::Rust) => ItemKind::Function,
            },
            extent: place(sources, declared.span),
            fails: !subject.is_pending && !declared.is_external,
            is_pending: subject.is_pending,
            is_blocked: declared.is_blocked,
            accepted: self.project.accepted(declared).into(),
            warning: None,
            bound: None,
            trust: None,
            waits_for: declared.waits_for.iter().map(|name| name.to_string()).collect(),
            inferred: Vec::new(),
            timings: None,
        }
    }

    /// Adds `diverge` to the row of Rust code that is not proved to end. Gives a warning if a run of it was seen not to.
    pub(super) fn note_divergence(&self, subject: &Subject, item: &mut Item) -> Option<Diagnostic> {
        let (sources, (function, _)) = (&self.project.sources, subject.function?);
        let endless = subject.climbed.as_ref()?.verdict.endless.as_ref();
        let span = function.span(endless.map_or(Function::NAME_SITE, |(site, _)| *site));
        for row in [&mut item.effects.declared, &mut item.effects.used] {
            row.push("diverge".into());
        }
        item.effects.uses.push(EffectUse { effect: "diverge".into(), place: place(sources, span), from: None });
        let call = Wording::new(&self.project.checked.program, function, sources).failing_call(endless?.1.as_ref()?);
        let warning = Diagnostic::new(Severity::Warning, "termination", format!("`{call}` never ends"));
        let warning = warning.with_help("rule that input out with a `requires`, or mend the code");
        Some(Diagnostic { item: Some(item.name.clone()), ..crate::session::places::at(sources, span, warning) })
    }

    /// Mutants that run a failing callee die of its faults or survive by them, so they show no weakness.
    pub(super) fn item(&self, subject: &Subject, rests_on_a_failure: bool) -> Item {
        let unverified = self.unverified(subject);
        let (Some((function, _)), Some(climbed), None) = (subject.function, &subject.climbed, &subject.failure) else {
            return unverified;
        };
        let (sources, verdict) = (&self.project.sources, &climbed.verdict);
        let (mut battery, fault) = match subject.battery.describe(self.project, function) {
            (_, Some(Status::Weak)) if rests_on_a_failure => Default::default(),
            (found, None) if rests_on_a_failure && found.killed < found.scored() => Default::default(),
            found => found,
        };
        let fault = acceptance::complaint(&unverified.accepted, &mut battery, fault);
        let gates = subject.battery.gates(self.settings, function);
        let (status, level) = fault.filter(|_| gates).map_or(subject.standing(), |fault| (fault, None));
        let traps = self.settings.overflow == Overflow::Trap && function.code().is_some() && !function.is_spec();
        let trapping = traps.then(|| "an overflow stops the program".to_owned());
        let line = |site| sources.line(function.span(site));
        Item {
            status,
            level,
            cached: climbed.cached,
            goals: goals::describe(
                self.project,
                function,
                subject.declared.name_span,
                climbed,
                self.settings.timings && !climbed.cached,
            ),
            battery,
            assumes: trapping
                .into_iter()
                .chain(pointer_width(function))
                .chain(assumptions(sources, function))
                .collect(),
            fails: status != Status::Trusted && level < Some(acceptance::bar(&unverified.accepted, self.settings)),
            warning: fault.filter(|_| !gates),
            bound: if let Standing::Bounded(bound) = verdict.standing() { Some(bound) } else { None },
            trust: trust(function),
            inferred: verdict
                .inferred
                .iter()
                .map(|fact| Inferred { line: line(fact.site), text: fact.text.clone() })
                .collect(),
            timings: self.settings.timings.then(|| timings(subject, climbed)),
            ..unverified
        }
    }
}

fn timings(subject: &Subject, climbed: &Climbed) -> ItemTimings {
    let cost = if climbed.cached { Default::default() } else { climbed.verdict.cost };
    let [goals_ms, runs_ms, fast_ms, solver_ms, battery_ms] =
        [cost.goals, cost.runs, cost.fast, cost.solver, subject.battery.time()].map(milliseconds);
    ItemTimings { goals_ms, runs_ms, fast_ms, solver_ms, battery_ms }
}

fn effects(sources: &Sources, function: &Function) -> Effects {
    let uses = function.used_effects.iter().map(|used| EffectUse {
        effect: used.effect.to_string(),
        place: place(sources, function.span(used.site)),
        from: used.from.map(|callee| callee.to_string()),
    });
    Effects {
        declared: function.effects.iter().map(ToString::to_string).collect(),
        used: function.used_effects.iter().map(|used| used.effect.to_string()).collect(),
        uses: uses.collect(),
        enforcement: Vec::new(),
    }
}
