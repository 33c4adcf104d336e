//! The function being written: how each of its variables is held, and the control flow that code and contracts share.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use super::liveness::LastReads;
use super::ownership::References;
use super::text::{self, braces, group};
use crate::ir::{BinaryOp, Clause, Ending, Expr, ExprKind, Function, GoalKind, Local, Loop, Site, Type};
use crate::report::wording::Wording;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Code,
    /// A contract or ghost code: a fault stops the program.
    Clause,
    /// A spec function's body: a fault makes the call undefined.
    Definition,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    Owned,
    Shared,
    Lent,
    LentSlice,
    /// As a `bool`, an `Int` or a `Value`.
    Spec,
}

pub struct Frame<'e, 'a> {
    pub emitter: &'e mut Emitter<'a>,
    pub function: &'e Function,
    pub mode: Mode,
    pub variables: FxHashMap<Local, (String, Held)>,
    /// Copies of parameters as they were on entry.
    pub olds: FxHashMap<Local, String>,
    /// Parts of a contract that are worked out elsewhere: what stands for each, by its address.
    pub stand_ins: FxHashMap<*const Expr, String>,
    /// Calls that a quantifier makes once, each with the variable that keeps its result.
    pub remembered: FxHashMap<*const Expr, String>,
    pub references: References,
    pub last_reads: LastReads,
    /// The variable that holds the function's measure on entry.
    pub measure: Option<String>,
    /// A variable outlives changes to those that it was made from.
    pub is_ghost: bool,
    pub is_annotated: bool,
    pub is_trusted: bool,
    /// A task may run it.
    pub can_be_stopped: bool,
    taken: FxHashSet<String>,
    /// For each enclosing loop, its `break` and its `continue`.
    loops: Vec<[String; 2]>,
}

/// Whether it never gives a value, so that Rust cannot tell its type.
fn diverges(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue => true,
        ExprKind::Loop(_) => !expr.ty.is_unit(),
        ExprKind::Block(statements) => {
            !expr.ty.is_unit() && statements.last().is_none_or(|last| last.ty.is_unit() || diverges(last))
        }
        ExprKind::If(_, then, otherwise) => diverges(then) && diverges(otherwise),
        _ => false,
    }
}

impl<'e, 'a> Frame<'e, 'a> {
    pub fn new(emitter: &'e mut Emitter<'a>, function: &'e Function) -> Self {
        Frame {
            is_annotated: emitter.is_annotated(function),
            is_trusted: emitter.is_trusted(function),
            can_be_stopped: emitter.run_by_tasks.contains(&function.name),
            emitter,
            function,
            mode: Mode::Code,
            variables: Default::default(),
            olds: Default::default(),
            stand_ins: Default::default(),
            remembered: Default::default(),
            references: Default::default(),
            last_reads: Default::default(),
            measure: None,
            is_ghost: false,
            taken: Default::default(),
            loops: Vec::new(),
        }
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        self.emitter.names.variable(wanted, &mut self.taken)
    }

    pub fn source_name(&self, local: Local) -> Option<&'static str> {
        if local == self.function.result {
            Some("result")
        } else {
            self.function.local(local).name.map(|name| name.as_str())
        }
    }

    pub fn declare(&mut self, local: Local, held: Held) -> String {
        let name = match self.variables.get(&local) {
            Some((name, _)) => name.clone(),
            None => self.fresh(self.source_name(local).filter(|name| *name != "_").unwrap_or("held")),
        };
        self.variables.insert(local, (name.clone(), held));
        name
    }

    /// Evaluates it now, among `lets`, and gives what reads it.
    pub fn bind(&mut self, wanted: &str, value: String, lets: &mut String) -> String {
        let name = self.fresh(wanted);
        *lets += &format!("let {name} = {value};\n");
        name
    }

    pub fn wording(&self) -> Wording<'_> {
        Wording::new(self.emitter.program, self.function, self.emitter.sources)
    }

    /// The static that words a goal as the verifier does.
    pub fn check(&mut self, kind: GoalKind, site: Site) -> String {
        let text = self.wording().text(self.function.obligation(kind, site));
        self.emitter.check(text, self.function.span(site))
    }

    /// The static that only quotes the source.
    pub fn quotation(&mut self, site: Site) -> String {
        self.check(GoalKind::Assertion, site)
    }

    pub fn refuse(&mut self, expr: &Expr, what: &str, help: &str) -> String {
        self.emitter.refuse(self.function.span(expr.site), format!("{what} cannot be compiled"), help)
    }

    pub fn in_contract<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mode;
        self.mode = if outer == Mode::Code { Mode::Clause } else { outer };
        let written = write(self);
        self.mode = outer;
        written
    }

    /// Its value, where Rust knows what type to expect.
    pub fn value(&mut self, expr: &Expr) -> String {
        match self.on_floats(expr) {
            Some(text) => text,
            None if self.mode == Mode::Code => self.code(expr),
            None => self.spec(expr),
        }
    }

    /// Its value, anywhere.
    pub fn operand(&mut self, expr: &Expr) -> String {
        let value = self.value(expr);
        if !diverges(expr) {
            return value;
        }
        let ty =
            if self.mode == Mode::Code { self.emitter.rust_type(&expr.ty) } else { super::spec::kind(&expr.ty, "'_") };
        format!("std::convert::identity::<{ty}>({value})")
    }

    pub fn tight(&mut self, expr: &Expr) -> String {
        group(self.operand(expr))
    }

    pub fn connective(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> String {
        let (left, right) = (self.tight(left), self.tight(right));
        if op == BinaryOp::Implies { format!("!{left} || {right}") } else { format!("{left} {} {right}", op.symbol()) }
    }

    /// An `If`, a `Block` or a statement, for its value.
    pub fn compound(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::If(condition, then, otherwise) if !expr.ty.is_unit() => {
                self.choice(condition, [then, otherwise], |frame, branch| frame.body(branch, &expr.ty))
            }
            ExprKind::Block(statements)
                if let [only] = &statements[..]
                    && !only.ty.is_unit()
                    && !expr.ty.is_unit() =>
            {
                self.value(only)
            }
            _ => braces(&self.body(expr, &expr.ty), ""),
        }
    }

    /// What goes between braces to give the expression's value as a `ty`.
    pub fn body(&mut self, expr: &Expr, ty: &Type) -> String {
        match &expr.kind {
            _ if ty.is_unit() && self.mode == Mode::Code => self.statements(expr),
            _ if ty.is_unit() => self.statements(expr) + "Value::data(0, Vec::new())\n",
            ExprKind::Block(statements) if let Some((last, earlier)) = statements.split_last() => {
                earlier.iter().map(|each| self.statement(each)).collect::<String>() + &self.body(last, ty)
            }
            ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue => self.statement(expr),
            _ if expr.ty.is_unit() || matches!(expr.kind, ExprKind::Loop(_) | ExprKind::Block(_)) => {
                self.statement(expr) + "unreachable!()\n"
            }
            _ => self.value(expr) + "\n",
        }
    }

    pub fn choice(
        &mut self,
        condition: &Expr,
        branches: [&Expr; 2],
        mut write: impl FnMut(&mut Self, &Expr) -> String,
    ) -> String {
        let condition = self.value(condition);
        let [then, otherwise] = branches.map(|branch| write(self, branch));
        let head = format!("if {condition} {}", braces(&then, ""));
        match &branches[1].kind {
            _ if otherwise.is_empty() => head,
            ExprKind::If(..) if otherwise.starts_with("if ") && otherwise.ends_with("}\n") => {
                format!("{head} else {}", otherwise.trim_end())
            }
            _ => format!("{head} else {}", braces(&otherwise, "")),
        }
    }

    /// Like `statement`, for where there are braces already.
    fn statements(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Block(statements) => statements.iter().map(|each| self.statement(each)).collect(),
            _ => self.statement(expr),
        }
    }

    /// Whole lines that evaluate it and drop its value.
    pub fn statement(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Text(_)
            | ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::Reveal(_) => String::new(),
            // No two variables have one name, so a block needs no braces of its own.
            ExprKind::Block(_) => self.statements(expr),
            ExprKind::If(condition, then, otherwise) => {
                self.choice(condition, [then, otherwise], Self::statements) + "\n"
            }
            ExprKind::Let(local, value) if self.mode == Mode::Code => self.bind_variable(*local, value),
            ExprKind::Let(local, value) => self.bind_spec_variable(*local, value),
            ExprKind::Assign(place, value) if self.mode == Mode::Code => self.assign(expr, place, value),
            ExprKind::Mutate(place, prim, operands) if self.mode == Mode::Code => {
                self.mutate(expr, place, *prim, operands)
            }
            ExprKind::Assign(place, value) => self.change_ghost(expr, place, None, std::slice::from_ref(value)),
            ExprKind::Mutate(place, prim, operands) => self.change_ghost(expr, place, Some(*prim), operands),
            ExprKind::Loop(looped) => self.looped(looped),
            ExprKind::Break => self.loops.last().map(|[leave, _]| leave.clone()).unwrap_or_default(),
            ExprKind::Continue => self.loops.last().map(|[_, go_on]| go_on.clone()).unwrap_or_default(),
            ExprKind::Return(value) if self.mode == Mode::Definition => format!("return Ok({});\n", self.value(value)),
            ExprKind::Return(value) => format!("return {};\n", self.value(value)),
            ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Ghost(_) if !self.is_annotated => String::new(),
            ExprKind::Assert { clauses, by } => {
                by.iter().map(|by| self.ghost(by)).collect::<String>()
                    + &self.clauses("assert", clauses, GoalKind::Assertion)
            }
            ExprKind::Assume(fact) => {
                let check = self.check(GoalKind::Assumption, fact.site);
                self.unless(fact, |frame| format!("{check}.fail({});\n", frame.shown(fact)))
            }
            ExprKind::Ghost(_) if self.function.is_spec() => String::new(),
            ExprKind::Ghost(statement) => self.ghost(statement),
            ExprKind::Call(_) | ExprKind::Transition(..) | ExprKind::Start(_) => format!("{};\n", self.value(expr)),
            ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Cast(..)
            | ExprKind::Binary(..)
            | ExprKind::Prim(..)
            | ExprKind::Construct(..)
            | ExprKind::Is(..)
            | ExprKind::Field { .. }
            | ExprKind::Quantify { .. }
            | ExprKind::Count { .. }
            | ExprKind::Conform(_)
            | ExprKind::Arbitrary
            | ExprKind::Hole { .. } => format!("drop({});\n", self.value(expr)),
        }
    }

    fn ghost(&mut self, statement: &Expr) -> String {
        let outer = std::mem::replace(&mut self.is_ghost, true);
        let written = self.in_contract(|frame| frame.statement(statement));
        self.is_ghost = outer;
        written
    }

    /// Runs `failure` if the fact is false.
    pub fn unless(&mut self, fact: &Expr, failure: impl FnOnce(&mut Self) -> String) -> String {
        let holds = self.in_contract(|frame| frame.value(fact));
        let fails =
            if self.emitter.hunts { format!("rt::hunt::refutes(|| {holds})") } else { format!("!{}", group(holds)) };
        format!("if {fails} {}\n", braces(&failure(self), ""))
    }

    pub fn clause(&mut self, keyword: &str, clause: &Clause, failure: impl FnOnce(&mut Self) -> String) -> String {
        if is_trivial(clause) {
            return String::new();
        }
        text::comment(&format!("{keyword} {}", self.wording().source(clause.site)))
            + &self.unless(&clause.expr, failure)
    }

    pub fn clauses(&mut self, keyword: &str, clauses: &[Clause], kind: GoalKind) -> String {
        let each = clauses.iter().map(|clause| {
            self.clause(keyword, clause, |frame| {
                format!("{}.fail({});\n", frame.check(kind, clause.site), frame.shown(&clause.expr))
            })
        });
        each.collect()
    }

    pub fn measured(&mut self, parts: &[Expr]) -> String {
        format!(
            "[{}]",
            self.in_contract(|frame| parts.iter().map(|part| frame.value(part)).collect::<Vec<_>>()).join(", ")
        )
    }

    fn looped(&mut self, looped: &Loop) -> String {
        let (label, turn) = (format!("'loop_{}", looped.number), format!("'turn_{}", looped.number));
        let counter = if let Ending::Counter(counter) = &looped.ending { Some(counter.index) } else { None };
        let skips = counter.is_some() && looped.body.descendants().any(|node| matches!(node.kind, ExprKind::Continue));
        let (before, head) = if self.is_annotated { self.annotations(looped) } else { Default::default() };
        let condition = self.value(&looped.condition);
        self.loops.push([
            format!("break {label};\n"),
            if skips { format!("break {turn};\n") } else { format!("continue {label};\n") },
        ]);
        let mut body = self.statements(&looped.body);
        self.loops.pop();
        if skips {
            body = format!("{turn}: {}\n", braces(&body, ""));
        }
        if self.can_be_stopped && self.mode == Mode::Code {
            body.insert_str(0, "rt::tasks::turn();\n");
        }
        if let Some(index) = counter {
            let (name, held) = &self.variables[&index];
            body += &match (&self.function.local(index).ty, held) {
                (Type::Int(_), Held::Owned) => format!("{name} += 1;\n"),
                _ => format!("{name} = {name} + Int::of(1);\n"),
            };
        }
        match head.is_empty() {
            true => format!("{label}: while {condition} {}\n", braces(&body, "")),
            false => format!("{before}{label}: loop {{\n{head}if !{} {{\nbreak;\n}}\n{body}}}\n", group(condition)),
        }
    }

    /// What goes before a loop, and what each turn starts with.
    fn annotations(&mut self, looped: &Loop) -> (String, String) {
        let (mut before, mut head) = (String::new(), String::new());
        if !looped.invariants.is_empty() {
            let has_turned = self.fresh("has_turned");
            before += &format!("let mut {has_turned} = false;\n");
            for clause in &looped.invariants {
                head += &self.clause("inv", clause, |frame| {
                    let [entry, kept] =
                        [GoalKind::InvariantEntry, GoalKind::InvariantKept].map(|kind| frame.check(kind, clause.site));
                    format!(
                        "(if {has_turned} {{ &{kept} }} else {{ &{entry} }}).fail({});\n",
                        frame.shown(&clause.expr)
                    )
                });
            }
            head += &format!("{has_turned} = true;\n");
        }
        if let Ending::Measure(measure) = &looped.ending {
            let (last, check) = (self.fresh("last_measure"), self.check(GoalKind::Termination, measure.site));
            let now = self.measured(&measure.parts);
            let now = self.bind("measure", now, &mut head);
            before += &format!("let mut {last}: Option<[Int; {}]> = None;\n", measure.parts.len());
            head += &format!(
                "if let Some({last}) = &{last} {{\n{check}.falls({last}, &{now});\n}}\n{last} = Some({now});\n"
            );
        }
        (before, head)
    }
}

pub fn is_trivial(clause: &Clause) -> bool {
    matches!(clause.expr.kind, ExprKind::Bool(true))
}
