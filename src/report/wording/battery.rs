//! Puts a battery's findings into words, from the sources as they are now.

use super::Wording;
use crate::battery::{Battery, Change, Judgement, Mutation, Substitute, Suggestion, Survivor, Vacuity, Witness};
use crate::diagnostic::Span;
use crate::eval::{Performed, Value, literal};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Local, Site, Spelling};
use crate::report::places::place;
use crate::report::{self, BatteryState, Probe};

const MAX_SNIPPET: usize = 80;

impl Wording<'_> {
    pub(crate) fn battery(&self, found: &Battery, state: BatteryState) -> report::Battery {
        let wrong = found.wrong_result.iter().map(|witness| self.witness(witness));
        let wrong = wrong.map(|[call, actual, accepted]| Probe::WrongResult { call, actual, accepted });
        let clause = |one: &Suggestion| Probe::Clause { text: self.clause(one), kills: one.kills.clone() };
        let killer = |index| found.suggestions.iter().find(|suggestion| suggestion.kills.contains(&index));
        report::Battery {
            killed: found.killed,
            equivalent: found.equivalent,
            faulting: found.faulting,
            undecided: found.undecided.len() as u32,
            undecided_mutants: found.undecided.iter().map(|mutation| self.mutant(mutation)).collect(),
            survivors: (0..).zip(&found.survivors).map(|(index, one)| self.survivor(one, killer(index))).collect(),
            state,
            vacuity: found.vacuity.map(|vacuity| self.vacuity(vacuity)),
            weakness: (found.judgement() == Judgement::Weak).then(|| self.weakness(found)),
            probes: wrong.chain(found.suggestions.iter().map(clause)).collect(),
        }
    }

    fn vacuity(&self, vacuity: Vacuity) -> report::Vacuity {
        let (function, name) = (self.function, self.function.name);
        let [req, ens] = [self.keywords().requires, self.keywords().ensures].map(|word| word.trim_end_matches(':'));
        let promise = function.ensures.first().map_or(Function::NAME_SITE, |clause| clause.site);
        let say_more = format!("add an `{ens}` that only a right result meets");
        let (site, reason, suggestion) = match vacuity {
            Vacuity::GivesNothing => (
                Function::NAME_SITE,
                format!("`{name}` gives nothing back and has no effect, so its contract says nothing"),
                "return a value, or declare it as a `proof fn` if it is a lemma".into(),
            ),
            Vacuity::IgnoresResult => {
                (promise, format!("no `{ens}` of `{name}` mentions what it gives back"), say_more)
            }
            Vacuity::Tautology => (promise, format!("the `{ens}` of `{name}` holds whatever it gives back"), say_more),
            Vacuity::Unsatisfiable(site) => (
                site,
                format!("no input meets the `{req}` of `{name}`, so nothing can call it"),
                format!("loosen `{}`, or a condition before it", self.snippet(site)),
            ),
            Vacuity::EmptyType(local) => (
                Function::NAME_SITE,
                format!(
                    "no value of `{}` meets its type's invariant, so nothing can call `{name}`",
                    self.variable(local)
                ),
                "loosen the invariant".into(),
            ),
            Vacuity::NeverReturns => (
                function.loops().next().map_or(Function::NAME_SITE, |(looped, _)| looped.site),
                format!("`{name}` never returns, so any `{ens}` would be proved"),
                "give it a way to return".into(),
            ),
            Vacuity::ImpossibleCallee(site, callee) => (
                site,
                format!("no result meets the contract of `{callee}`, so anything after this call would be proved"),
                format!("correct what `{callee}` promises"),
            ),
        };
        report::Vacuity { place: place(self.sources, function.span(site)), reason, suggestion: Some(suggestion) }
    }

    /// Why a battery that is weak is so.
    fn weakness(&self, battery: &Battery) -> String {
        let (name, killed) = (self.function.name, battery.killed);
        match battery.killable() {
            0 => format!("no mutant of `{name}` gives another result, so nothing shows that its contract is strong"),
            scored => format!(
                "the contract of `{name}` kills {killed} of {scored} mutants; it needs {}%",
                crate::trust::floor_percent()
            ),
        }
    }

    fn survivor(&self, Survivor { mutation, witness }: &Survivor, killer: Option<&Suggestion>) -> report::Survivor {
        let [call, actual, other] = self.witness(witness);
        let witness =
            match witness.calls.as_ref().map(|calls| calls.each_ref().map(|call| self.performed(call.as_ref()))) {
                None => format!("{call} gives {other}, not {actual}"),
                Some([actual, other]) => format!("{call} performs {other} where the body performs {actual}"),
            };
        let report::Mutant { place, original, mutated } = self.mutant(mutation);
        report::Survivor {
            place,
            original,
            mutated,
            witness,
            suggestion: killer.map(|suggestion| self.clause(suggestion)),
        }
    }

    fn mutant(&self, mutation: &Mutation) -> report::Mutant {
        report::Mutant {
            place: place(self.sources, self.function.span(mutation.site)),
            original: self.snippet(mutation.site),
            mutated: brief(&self.mutated(mutation)),
        }
    }

    fn performed(&self, call: Option<&Performed>) -> String {
        let Some(Performed { callee, arguments }) = call else { return "nothing more".into() };
        let arguments: Vec<String> = arguments.iter().map(|(value, ty)| literal(self.program, value, ty)).collect();
        format!("{callee}({})", arguments.join(", "))
    }

    /// The whole clause, ready to paste.
    fn clause(&self, suggestion: &Suggestion) -> String {
        match self.function.spelling {
            Spelling::Thermite => format!("ens {}", suggestion.expression),
            Spelling::Rust => format!("ensures {}", suggestion.expression),
            Spelling::Mumei => format!("ensures: {};", suggestion.expression),
        }
    }

    /// The call, what the body gives, and what the contract also accepts.
    fn witness(&self, witness: &Witness) -> [String; 3] {
        let inputs = self.function.params.iter().zip(&witness.inputs);
        let inputs: Vec<String> = inputs.map(|(param, value)| self.literal(param.local, value)).collect();
        // Only the outputs that differ are worth reading.
        let outputs = self.function.outputs().zip(witness.actual.iter().zip(&witness.other));
        let (actual, other): (Vec<String>, Vec<String>) = (outputs.filter(|(_, (actual, other))| actual != other))
            .map(|(local, (actual, other))| (self.output(local, actual), self.output(local, other)))
            .unzip();
        [format!("{}({})", self.function.name, inputs.join(", ")), actual.join(" and "), other.join(" and ")]
    }

    /// The source that a mutant has in the place of the node that it changes. Empty if the change cannot be written.
    pub(crate) fn mutated(&self, mutation: &Mutation) -> String {
        let span = self.function.span(mutation.site);
        let original = self.sources.snippet(span);
        let mut children = Vec::new();
        let node = self.function.find(mutation.site);
        node.inspect(|node| node.each_child(&mut |child| children.push(child)));
        match &mutation.change {
            Change::Variable(local) => self.variable(*local).into(),
            Change::ByOne(op) => format!("{original} {} 1", op.symbol()),
            Change::DropRight => self.sources.snippet(self.function.span(children[0].site)).into(),
            Change::Operator(op) => node.and_then(|node| self.with_operator(node, *op)).unwrap_or_default(),
            Change::Integer(value) => value.to_string(),
            Change::Float(value) => value.to_string(),
            Change::Bool(value) => value.to_string(),
            Change::EmptyText => "\"\"".into(),
            Change::DropOperator => original.replacen(['!', '-'], "", 1),
            Change::DropStatement => "{ }".into(),
            Change::Swap(first, second) => {
                let span_of = |at: &u16| Some(self.function.span(children.get(usize::from(*at))?.site));
                let spans = span_of(first).zip(span_of(second));
                spans.and_then(|(first, second)| self.swapped(span, first, second)).unwrap_or_default()
            }
            Change::ReturnBefore(_) if self.function.result_type().is_unit() => format!("return; {original}"),
            Change::ReturnBefore(value) => format!("return {}; {original}", self.substitute(value)),
            Change::Body(_) if self.function.result_type().is_unit() => "{ }".into(),
            Change::Body(value) if original.starts_with('{') => format!("{{ {} }}", self.substitute(value)),
            Change::Body(value) => self.substitute(value),
        }
    }

    fn with_operator(&self, node: &Expr, new: BinaryOp) -> Option<String> {
        let ExprKind::Binary(old, left, right) = &node.kind else { return None };
        let (whole, right) = (self.function.span(node.site), self.function.span(right.site));
        let before_right = self.sources.snippet(Span { end: right.start, ..whole });
        let rest = self.sources.snippet(Span { start: right.start, ..whole });
        Some(match before_right.rsplit_once(old.symbol()) {
            // In a chain, an operator that binds more tightly would take only the nearest operand.
            Some((first, gap))
                if matches!(new, BinaryOp::And | BinaryOp::BitAnd)
                    && matches!(left.kind, ExprKind::Binary(inner, ..) if inner == *old) =>
            {
                format!("({}) {}{gap}{rest}", first.trim_end(), new.symbol())
            }
            Some((first, gap)) => format!("{first}{}{gap}{rest}", new.symbol()),
            None => format!("{} {} {}", self.snippet(left.site), new.symbol(), self.sources.snippet(right)),
        })
    }

    fn swapped(&self, whole: Span, first: Span, second: Span) -> Option<String> {
        let text = |start, end| (start <= end).then(|| self.sources.snippet(Span { start, end, ..whole }));
        let parts = [
            text(whole.start, first.start)?,
            self.sources.snippet(second),
            text(first.end, second.start)?,
            self.sources.snippet(first),
            text(second.end, whole.end)?,
        ];
        Some(parts.concat())
    }

    fn snippet(&self, site: Site) -> String {
        brief(self.sources.snippet(self.function.span(site)))
    }

    fn variable(&self, local: Local) -> &str {
        self.function.local(local).name.map_or("_", |name| name.as_str())
    }

    fn literal(&self, local: Local, value: &Value) -> String {
        let mut forwards =
            self.function.ties.parameters.iter().flat_map(|name| &self.program.function(*name).ties.forward);
        match forwards.any(|forward| forward.param == local) {
            true => self.variable(local).into(),
            false => literal(self.program, value, &self.function.local(local).ty),
        }
    }

    fn output(&self, local: Local, value: &Value) -> String {
        let text = self.literal(local, value);
        if local == self.function.result { text } else { format!("{} = {text}", self.variable(local)) }
    }

    fn substitute(&self, substitute: &Substitute) -> String {
        match substitute {
            Substitute::Constant(value) => self.literal(self.function.result, value),
            Substitute::Variable(local) => self.variable(*local).into(),
        }
    }
}

/// On one line, and cut short if it is long.
fn brief(text: &str) -> String {
    super::cut_short(&super::one_line(text), MAX_SNIPPET)
}
