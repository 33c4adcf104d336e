//! The paths of a run on unknowns. Each is run from the start under a script of decisions; where the engines cannot
//! decide a condition, the other way is noted for later. Together the paths cover every input.

use rustc_hash::FxHashMap;

use super::execute::Exit;
use super::unknowns::{Scope, Unknowns};
use crate::eval::literal;
use crate::formula::as_bool;
use crate::ir::{BinaryOp, Expr, Function, GoalKind, Local, LocalInfo, Name, Obligation, Site, Type};
use crate::ladder::{Prover, Witness};

pub struct Limits {
    /// Statements, calls and loop turns on one path.
    pub depth: u32,
    /// How many undecided branches one path goes past.
    pub branches: u32,
    pub paths: usize,
}

pub struct Call<'a> {
    pub function: &'a Function,
    /// A lemma whose first parameters are those of `function`; the others are more unknowns. Its `req` are assumed.
    pub question: &'a Function,
    /// For each parameter of `function`, its value in terms of `question`, unless it stays unknown.
    pub arguments: Vec<Option<&'a Expr>>,
}

/// Why a path stops.
#[derive(Clone)]
pub enum Ending {
    Returned(String),
    /// It has just taken one side of a branch.
    Branched,
    Depth,
    Fault(Obligation),
    /// The arguments break this `req` of the function itself.
    Rejected,
    /// Why it cannot go on, in words.
    Stuck(&'static str),
}

/// All text is in the language.
pub struct PathEnd {
    pub ending: Ending,
    pub function: Name,
    pub site: Site,
    pub depth: u32,
    /// Holds for just the inputs that take this path.
    pub condition: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub unknowns: Vec<LocalInfo>,
    /// Values of the unknowns that satisfy the condition; without them, the path is only not ruled out.
    pub example: Option<Vec<(String, String)>>,
}

#[derive(Clone, Copy)]
enum Decision {
    Implied(bool),
    Chosen(bool),
}

pub struct Path<'a, 'e> {
    pub unknowns: Unknowns<'a>,
    pub scope: Scope<'a>,
    /// The fields that an unknown enum value was given when its variant became known.
    pub opened: FxHashMap<(u64, u32), Vec<Expr>>,
    /// Where each effect with states last moved to.
    pub effect_states: FxHashMap<Type, u32>,
    prover: &'e mut Prover<'a>,
    limits: &'e Limits,
    script: Vec<Decision>,
    decided: usize,
    /// The scripts of paths that are yet to run.
    pending: &'e mut Vec<Vec<Decision>>,
    finished: usize,
    depth: u32,
    branches: u32,
    /// The caller's own unknowns, which stand for new ones of the same name so that a run can be resumed.
    offered: Vec<Local>,
    invented: u32,
}

pub fn paths<'a>(prover: &mut Prover<'a>, call: &Call<'a>, limits: &Limits) -> Result<Vec<PathEnd>, String> {
    let program = prover.program();
    let (mut pending, mut ends, mut finished) = (vec![Vec::new()], Vec::new(), 0);
    while let Some(script) = pending.pop().filter(|_| !prover.is_cancelled()) {
        let (unknowns, scope) = Unknowns::of(program, call.question);
        let mut path = Path {
            offered: unknowns.free[call.arguments.len()..].to_vec(),
            unknowns,
            scope,
            opened: FxHashMap::default(),
            effect_states: FxHashMap::default(),
            prover: &mut *prover,
            limits,
            script,
            decided: 0,
            pending: &mut pending,
            finished,
            depth: 0,
            branches: 0,
            invented: 0,
        };
        let mut end = match path.run(call) {
            Ok(end) => end,
            Err(Exit::Stop(end)) => *end,
            Err(Exit::Break | Exit::Continue | Exit::Return(_)) => return Err("a jump left its function".into()),
        };
        finished += 1;
        match path.unknowns.example(path.prover) {
            Witness::Impossible => continue,
            Witness::Unknown => {}
            Witness::Found(found) => {
                let named = |(local, value): (&LocalInfo, _)| {
                    (local.name.unwrap_or_default().to_string(), literal(program, value, &local.ty))
                };
                end.example = Some(end.unknowns.iter().zip(&found).map(named).collect());
            }
        }
        ends.push(end);
    }
    Ok(ends)
}

impl<'a> Path<'a, '_> {
    fn run(&mut self, call: &Call<'a>) -> Result<PathEnd, Exit> {
        let mut asked = std::mem::replace(&mut self.scope, Scope::new(call.function, Vec::new(), Vec::new()));
        let mut args = asked.entry[..call.arguments.len()].to_vec();
        for (arg, given) in args.iter_mut().zip(&call.arguments) {
            if let Some(given) = given {
                let value = self.read_in(given, &mut asked)?;
                self.unknowns.assume(arg.with(BinaryOp::Eq, &value));
                *arg = value;
            }
        }
        for clause in &call.question.requires {
            let fact = self.read_in(&clause.expr, &mut asked)?;
            self.unknowns.assume(fact);
        }
        self.scope = Scope::new(call.function, Vec::new(), args);
        for clause in &call.function.requires {
            let required = self.read(&clause.expr)?;
            let opposite = self.unknowns.not(&required);
            if as_bool(&required).is_none_or(|holds| !holds) && self.unknowns.suggests(self.prover, &opposite) {
                return Err(self.stop(Ending::Rejected, clause.site));
            }
            self.unknowns.assume(required);
        }
        let result = self.finish_call()?;
        Ok(self.end(Ending::Returned(self.unknowns.show(&result)), Function::NAME_SITE))
    }

    pub fn read(&mut self, clause: &Expr) -> Result<Expr, Exit> {
        let read = self.unknowns.read(clause, &mut self.scope);
        read.map(|read| self.unknowns.tidy(read)).ok_or_else(|| self.unreadable(clause.site))
    }

    fn read_in(&mut self, clause: &Expr, scope: &mut Scope) -> Result<Expr, Exit> {
        let read = self.unknowns.read(clause, scope);
        read.map(|read| self.unknowns.tidy(read)).ok_or_else(|| self.unreadable(Function::NAME_SITE))
    }

    pub fn unreadable(&self, site: Site) -> Exit {
        self.stop(Ending::Stuck("this form cannot be run on unknowns; evaluate a call instead"), site)
    }

    pub fn step(&mut self, site: Site) -> Result<(), Exit> {
        if self.depth >= self.limits.depth || self.prover.is_cancelled() {
            return Err(self.stop(Ending::Depth, site));
        }
        self.depth += 1;
        Ok(())
    }

    pub fn branch(&mut self, condition: &Expr, site: Site) -> Result<bool, Exit> {
        match self.decide(condition, site)? {
            Decision::Chosen(_) if self.branches >= self.limits.branches => Err(self.stop(Ending::Branched, site)),
            Decision::Chosen(taken) => {
                self.branches += 1;
                Ok(taken)
            }
            Decision::Implied(taken) => Ok(taken),
        }
    }

    /// A check that may fail makes a path of its own, and does not count as a branch.
    pub fn require(&mut self, condition: &Expr, kind: GoalKind, site: Site) -> Result<(), Exit> {
        match self.decide(condition, site)? {
            Decision::Implied(true) | Decision::Chosen(true) => Ok(()),
            Decision::Implied(false) | Decision::Chosen(false) => {
                Err(self.stop(Ending::Fault(Obligation { kind, site }), site))
            }
        }
    }

    fn decide(&mut self, condition: &Expr, site: Site) -> Result<Decision, Exit> {
        if let Some(known) = as_bool(condition) {
            return Ok(Decision::Implied(known));
        }
        let opposite = self.unknowns.not(condition);
        if self.decided == self.script.len() {
            let decision = if self.unknowns.suggests(self.prover, condition) {
                Decision::Implied(true)
            } else if self.unknowns.suggests(self.prover, &opposite) {
                Decision::Implied(false)
            } else if self.finished + self.pending.len() + 1 >= self.limits.paths {
                return Err(
                    self.stop(Ending::Stuck("there are too many paths; assume this condition and run again"), site)
                );
            } else {
                self.pending.push([&self.script[..], &[Decision::Chosen(false)]].concat());
                Decision::Chosen(true)
            };
            self.script.push(decision);
        }
        let decision = self.script[self.decided];
        self.decided += 1;
        if let Decision::Chosen(taken) = decision {
            self.unknowns.assume(if taken { condition.clone() } else { opposite });
        }
        Ok(decision)
    }

    /// A new unknown, called after `origin`.
    pub fn invent(&mut self, origin: &str, ty: &Type) -> Expr {
        self.invented += 1;
        let mut name = format!("{}_{}", origin.replace(|c: char| !c.is_alphanumeric(), "_"), self.invented);
        while let Some(local) = self.unknowns.named(&name) {
            let known = self.unknowns.universe.read(local);
            if self.offered.contains(&local) && known.ty == *ty {
                return known;
            }
            name.push('_');
        }
        self.unknowns.declare(name.into(), ty.clone())
    }

    pub fn stop(&self, ending: Ending, site: Site) -> Exit {
        Exit::Stop(self.end(ending, site).into())
    }

    fn end(&self, ending: Ending, site: Site) -> PathEnd {
        let function = self.scope.function;
        let values = function.locals.iter().zip(&self.scope.locals);
        let named =
            values.filter_map(|(local, value)| Some((local.name?.to_string(), self.unknowns.show(value.as_ref()?))));
        PathEnd {
            ending,
            function: function.name,
            site,
            depth: self.depth,
            condition: self.unknowns.facts.iter().map(|fact| self.unknowns.show(fact)).collect(),
            // A later variable hides an earlier one of its name.
            variables: named.collect::<indexmap::IndexMap<_, _>>().into_iter().collect(),
            unknowns: self.unknowns.declarations().cloned().collect(),
            example: None,
        }
    }
}
