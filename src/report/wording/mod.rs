//! Words a verdict from the source as it is now: what each goal claims, what went wrong, and the next move.

mod battery;
mod explanation;
mod formulas;
mod functions;
mod machine;
mod protocols;
mod suggestion;

use indexmap::IndexMap;

use crate::diagnostic::{Sources, Span};
use crate::eval::{Counterexample, Value, literal};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, GoalKind, Local, Obligation, Param, Prim, Program, Site, Type};
use crate::ladder::Subject;

/// Longer source is cut in a goal's text.
const MAX_QUOTE: usize = 160;

/// A name or an expression, and its value as a literal.
pub type Named = (String, String);

#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub sources: &'a Sources,
}

impl<'a> Wording<'a> {
    pub fn new(program: &'a Program, function: &'a Function, sources: &'a Sources) -> Self {
        Wording { program, function, sources }
    }

    pub fn quote(&self, span: Span) -> String {
        one_line(self.sources.snippet(span))
    }

    pub fn source(&self, site: Site) -> String {
        self.quote(self.function.span(site))
    }

    /// For a compound assignment, the sum that it stores.
    fn operation(&self, node: &Expr) -> String {
        let text = self.source(node.site);
        match &node.kind {
            ExprKind::Binary(op, left, _) => {
                let is_bracketed = self.function.span(node.site).start < self.function.span(left.site).start;
                let inside = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).filter(|_| is_bracketed);
                inside.unwrap_or(&text).trim_end_matches(';').replacen(&format!("{}=", op.symbol()), op.symbol(), 1)
            }
            _ => text,
        }
    }

    fn operands(&self, site: Site) -> Option<(&'a Expr, BinaryOp, &'a Expr, &'a Expr)> {
        let node = self.function.find(site)?;
        let ExprKind::Binary(op, left, right) = &node.kind else { return None };
        Some((node, *op, left, right))
    }

    fn is_loop(&self, site: Site) -> bool {
        self.function.loops().any(|(node, _)| node.site == site)
    }

    fn is_call(&self, site: Site) -> bool {
        self.function.find(site).is_some_and(|node| matches!(node.kind, ExprKind::Call(_)))
    }

    /// Whether the assertion at `site` is that of `unreachable!` or its kin.
    fn is_dead_end(&self, site: Site) -> bool {
        self.function
            .find(site)
            .and_then(Expr::as_call)
            .is_some_and(|call| call.callee == crate::ir::Name::prelude("not_reached"))
    }

    /// What a refinement's goal is about.
    fn refined(&self, site: Site) -> String {
        let mut own = self.function.ensures.iter().filter(|clause| clause.site == site);
        let is_result = own.any(|clause| clause.expr.mentions(self.function.result));
        if is_result { "the result".into() } else { self.source(site).trim_end_matches(';').into() }
    }

    /// A callee's precondition. A parameter of a named refinement type is followed by its condition.
    fn requirement(&self, (callee, call): (crate::ir::Name, Site), clause: u16) -> String {
        let Some(function) = self.program.get(callee) else { return String::new() };
        let Some(site) = function.requires.get(usize::from(clause)).map(|clause| clause.site) else {
            return String::new();
        };
        let text = self.quote(function.span(site));
        if let Some(call) = self.function.find(call).and_then(Expr::as_call).filter(|_| callee.is_internal()) {
            // The names of its parameters would mean nothing to the reader.
            let argument = |word: &str| {
                function.locals.iter().zip(call.values()).find(|(param, _)| param.name.is_some_and(|name| name == word))
            };
            let words =
                text.split(' ').map(|word| argument(word).map_or(word.into(), |(_, value)| self.source(value.site)));
            return words.collect::<Vec<String>>().join(" ");
        }
        match function.obligation(GoalKind::Assertion, site).kind {
            GoalKind::Refinement { condition } if !text.contains(" where ") => {
                format!("{text} ({})", self.quote(function.span(condition)))
            }
            _ => text,
        }
    }

    /// What must hold: `a + b fits u32`.
    pub fn text(&self, obligation: Obligation) -> String {
        let (site, source) = (obligation.site, self.source(obligation.site));
        let related = || self.related(obligation).map(|(span, _)| self.quote(span)).unwrap_or_default();
        match obligation.kind {
            GoalKind::Assertion if self.is_dead_end(site) => format!("{source} is not reached"),
            GoalKind::Postcondition | GoalKind::Assertion | GoalKind::Assumption | GoalKind::Law => source,
            GoalKind::Refinement { .. } => format!("{} keeps {}", self.refined(site), related()),
            GoalKind::Subsumption if self.hands_impls(site) => {
                format!("{source} is proved for an `impl` whose methods may overflow or run out of memory")
            }
            GoalKind::Subsumption => {
                self.subsumption(site).unwrap_or_else(|| format!("{source} follows from the trait's contract"))
            }
            GoalKind::Termination if self.function.passed_with(site).is_some() => {
                format!("every call of {source} ends")
            }
            GoalKind::Precondition { callee, clause } => {
                format!("{source} needs {}", self.requirement((callee, site), clause))
            }
            GoalKind::Overflow => match self.function.find(site) {
                Some(node @ Expr { ty: Type::Int(int), .. }) => format!("{} fits {int}", self.operation(node)),
                _ => format!("{source} does not overflow"),
            },
            GoalKind::Division => match self.operands(site) {
                Some((.., divisor)) => format!("{} is not zero", self.source(divisor.site)),
                None => format!("{source} does not divide by zero"),
            },
            GoalKind::Shift => match self.operands(site) {
                Some((node, .., count)) => {
                    format!("{} is a shift below {}", self.source(count.site), shift_limit(node))
                }
                None => format!("{source} does not shift too far"),
            },
            GoalKind::Bounds => match self.function.find(site).map(|node| &node.kind) {
                Some(ExprKind::Prim(Prim::Last, _) | ExprKind::Mutate(_, Prim::DropLast, _)) => {
                    format!("{source} has an element")
                }
                _ => format!("{source} is in bounds"),
            },
            GoalKind::InvariantEntry => format!("{source} holds on entry"),
            GoalKind::InvariantKept => format!("{source} is kept"),
            GoalKind::Termination if self.is_loop(site) => "the loop ends".into(),
            GoalKind::Termination if self.function.find(site).is_some() => format!("the recursion in {source} ends"),
            GoalKind::Termination => format!("{source} falls on every turn"),
            GoalKind::TypeInvariant { invariant } if is_claim(invariant) => format!("{source} needs {}", related()),
            GoalKind::TypeInvariant { .. } => format!("{source} keeps {}", related()),
            GoalKind::Conforms
                if site == Function::NAME_SITE && self.function.kind == crate::ir::FunctionKind::Lemma =>
            {
                "the result is a value of its type".into()
            }
            GoalKind::Conforms => format!("{source} is a value of its type"),
            GoalKind::EffectState => self.state_goal(site),
            GoalKind::Hole => format!("{source} is filled"),
        }
    }

    /// The clause elsewhere that a goal comes from, with a label for it.
    pub fn related(&self, obligation: Obligation) -> Option<(Span, String)> {
        match obligation.kind {
            GoalKind::Precondition { callee, clause } => {
                let callee = self.program.get(callee)?;
                let span = callee.span(callee.requires.get(usize::from(clause))?.site);
                (!callee.name.is_internal()).then(|| (span, format!("`{}` requires this", callee.name)))
            }
            GoalKind::Refinement { condition } => Some((self.function.span(condition), "the type's condition".into())),
            GoalKind::TypeInvariant { invariant } => {
                let label = match self.machine() {
                    Some(_) => "the machine's invariant",
                    None if is_claim(invariant) => "the prop's claim",
                    None => "the type's invariant",
                };
                Some((self.program.get(invariant)?.span(Function::NAME_SITE), label.into()))
            }
            _ => None,
        }
    }

    fn name(&self, local: Local) -> Option<String> {
        let name = self.function.local(local).name.map(|name| name.to_string());
        name.or_else(|| (local == self.function.result).then(|| "result".into()))
    }

    fn shown(&self, local: Local, value: &Value) -> String {
        let mut forwards =
            self.function.ties.parameters.iter().filter_map(|name| self.program.function(*name).ties.forward.as_ref());
        if forwards.any(|forward| self.function.local(local).ty == Type::Param(forward.slot)) {
            return "a function".into();
        }
        literal(
            self.program,
            value,
            &self.function.local(local).ty.substitute(&self.program.example(self.function).type_args),
        )
    }

    fn named(&self, local: Local, value: &Value) -> Option<Named> {
        Some((self.name(local)?, self.shown(local, value)))
    }

    pub fn inputs(&self, inputs: &[Value]) -> Vec<Named> {
        let name = |(param, value): (&Param, &Value)| {
            let literal = self.shown(param.local, value);
            (self.name(param.local).unwrap_or_else(|| format!("_{}", param.local.0)), literal)
        };
        self.function.params.iter().zip(inputs).map(name).collect()
    }

    /// To paste at the prompt: `mid(1, 4294967295)`.
    pub fn call(&self, inputs: &[Value]) -> String {
        if let Some(machine) = self.machine() {
            return machine.call_text(inputs);
        }
        self.call_with(&self.inputs(inputs))
    }

    /// What boundaries were taken to return, and the variables where it failed that are not just the inputs.
    pub fn values(&self, counterexample: &Counterexample) -> Vec<Named> {
        let mut answers: IndexMap<String, Vec<String>> = IndexMap::new();
        for choice in counterexample.choices().iter().filter(|choice| !choice.ty.is_unit()) {
            answers.entry(format!("{}()", choice.callee)).or_default().push(literal(
                self.program,
                &choice.value,
                &choice.ty,
            ));
        }
        let mut values: Vec<Named> = answers.into_iter().flat_map(|(call, given)| answered(&call, &given)).collect();
        let is_input = |local: &Local, value: &Value| counterexample.inputs().get(local.index()) == Some(value);
        let locals = counterexample.fault().locals.iter().filter(|(local, value)| !is_input(local, value));
        values.extend(locals.filter_map(|(local, value)| self.named(*local, value)));
        values
    }

    /// An open goal's state. A variable that several loops change is told apart by the loop's number.
    pub fn state(&self, state: &[(Subject, Value)]) -> Vec<Named> {
        if let Some(machine) = self.machine() {
            return machine.allowed_state(state);
        }
        let mut named: Vec<Named> = Vec::new();
        for (subject, value) in state {
            let entry = match *subject {
                Subject::Input(local) => self.named(local, value).map(|(name, literal)| {
                    let is_lent = self.function.params.get(local.index()).is_some_and(|it| it.passing.is_mutable());
                    (if is_lent && self.function.changes(local) { format!("old({name})") } else { name }, literal)
                }),
                Subject::Trial(site, position) => self.trial(site, position, value),
                Subject::Loop(number, local) => self.named(local, value).map(|(name, literal)| {
                    let is_taken = named.iter().any(|(other, _)| *other == name);
                    (if is_taken { format!("{name} in loop#{number}") } else { name }, literal)
                }),
                Subject::Call(site) if let Some((effect, _)) = self.transition(site) => {
                    let state = literal(self.program, value, &Type::Data(effect.name, [].into()));
                    Some((format!("{} after {}", effect.name, self.source(site)), state))
                }
                Subject::Call(site) => {
                    self.function.find(site).map(|call| (self.source(site), literal(self.program, value, &call.ty)))
                }
            };
            named.extend(entry.filter(|(name, _)| named.iter().all(|(other, _)| other != name)));
        }
        named
    }
}

/// Source text on one line, without comments.
pub fn one_line(source: &str) -> String {
    let code =
        source.lines().map(|line| if line.contains('"') { line } else { line.split("//").next().unwrap_or(line) });
    let text = code.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    cut_short(&text, MAX_QUOTE)
}

fn cut_short(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or(text.into(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// Whether an invariant is that of a prop's token.
fn is_claim(invariant: crate::ir::Name) -> bool {
    let owner = invariant.item.rsplit_once('.').map_or("", |(owner, _)| owner);
    crate::check::prop_of(crate::ir::Name { item: owner.into(), ..invariant }).is_some()
}

fn shift_limit(node: &Expr) -> u8 {
    if let Type::Int(int) = node.ty { int.bits } else { BinaryOp::MAX_EXACT_SHIFT + 1 }
}

/// One boundary's answers in order: each by itself if they are few, else together with repeats counted.
fn answered(call: &str, given: &[String]) -> Vec<Named> {
    const FEW: usize = 6;
    if given.len() <= FEW {
        let name = |turn| if turn == 1 { call.to_owned() } else { format!("{call} #{turn}") };
        return (1..).map(name).zip(given.iter().cloned()).collect();
    }
    let counted =
        |same: &[String]| if same.len() == 1 { same[0].clone() } else { format!("{} ({} times)", same[0], same.len()) };
    let runs: Vec<String> = given.chunk_by(|a, b| a == b).map(counted).collect();
    vec![(format!("{call} #1 to #{}", given.len()), runs.join(", "))]
}
