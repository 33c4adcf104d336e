//! Writes queries as Horn clauses over linear arithmetic. A term that is anything else becomes a variable of its
//! clause, which loses facts and adds none.

use std::fmt::Write;

use indexmap::IndexMap;

use super::protocol::{Problem, Theory};
use super::script::application;
use crate::threads::with_stack;
use crate::vc::term::{Op, Query, Sort, Symbol, Term, Terms};

pub fn relation_name(position: usize) -> String {
    format!("p{position}")
}

pub fn encode(relations: &[Symbol], rules: &[Query]) -> Problem {
    let mut script = String::new();
    for (position, relation) in relations.iter().enumerate() {
        let params = rules.iter().take(1).flat_map(|rule| &rule.terms.symbol(*relation).params);
        let sorts: Vec<&str> = params.map(|sort| sort_name(*sort)).collect();
        let _ = writeln!(script, "(declare-fun {} ({}) Bool)", relation_name(position), sorts.join(" "));
    }
    for rule in rules {
        let mut clause = Clause { terms: rule.terms, relations, named: IndexMap::new() };
        let mut body: Vec<String> = rule.hypotheses.iter().map(|fact| clause.term(*fact)).collect();
        let mut head = clause.term(rule.claim);
        if clause.relation(rule.claim).is_none() {
            body.push(format!("(not {})", std::mem::replace(&mut head, "false".into())));
        }
        let _ = writeln!(script, "(assert {})", clause.close(&format!("(=> (and true {}) {head})", body.join(" "))));
    }
    Problem {
        theory: Theory::Horn(relations.len()),
        script,
        observations: String::new(),
        observed: Vec::new(),
        shapes: Vec::new(),
    }
}

fn sort_name(sort: Sort) -> &'static str {
    if sort == Sort::Bool { "Bool" } else { "Int" }
}

struct Clause<'a> {
    terms: &'a Terms,
    relations: &'a [Symbol],
    /// Each term after its parts, with its text unless it is a variable.
    named: IndexMap<Term, Option<String>>,
}

impl Clause<'_> {
    fn relation(&self, term: Term) -> Option<usize> {
        self.relations.iter().position(|relation| self.terms.node(term).op == Op::Apply(*relation))
    }

    fn term(&mut self, term: Term) -> String {
        if let Some(value) = self.terms.as_int(term) {
            return if *value < 0.into() { format!("(- {})", -value) } else { value.to_string() };
        }
        if !self.named.contains_key(&term) {
            let text = self.head(term).map(|head| {
                let args = self.terms.node(term).args.iter();
                application(&head, &with_stack(|| args.map(|arg| self.term(*arg)).collect::<Vec<_>>()))
            });
            self.named.insert(term, text);
        }
        format!("t{}", term.0)
    }

    fn head(&self, term: Term) -> Option<String> {
        let node = self.terms.node(term);
        let is_constant =
            |position: usize| self.terms.as_int(node.args[position]).is_some_and(|value| !value.is_zero());
        let head = match node.op {
            Op::Bool(value) => return Some(value.to_string()),
            Op::Apply(_) => return self.relation(term).map(relation_name),
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Ite => "ite",
            Op::Eq => "=",
            Op::Le => "<=",
            Op::Add => "+",
            Op::Mul if is_constant(0) => "*",
            Op::Div if is_constant(1) => "div",
            Op::Mod if is_constant(1) => "mod",
            Op::Int(_) | Op::Mul | Op::Div | Op::Mod | Op::BitAnd | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr => {
                return None;
            }
            Op::Construct(_) | Op::Is(_) | Op::Field { .. } | Op::Bound(_) | Op::Forall { .. } => return None,
        };
        Some(head.into())
    }

    fn close(&self, formula: &str) -> String {
        let (mut variables, mut bindings, mut depth) = (String::from("(unused Bool)"), String::new(), 0);
        for (term, text) in &self.named {
            let _ = match text {
                Some(text) => write!(bindings, "(let ((t{} {text})) ", term.0),
                None => write!(variables, " (t{} {})", term.0, sort_name(self.terms.sort(*term))),
            };
            depth += usize::from(text.is_some());
        }
        format!("(forall ({variables}) {bindings}{formula}{})", ")".repeat(depth))
    }
}
