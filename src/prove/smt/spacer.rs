//! Reads the meanings that Z3's Horn engine gives to relations. Runs in the worker.

use dashu_int::IBig;
use serde::{Deserialize, Serialize};
use z3::ast::{Ast, Bool, Dynamic, Int};
use z3::{DeclKind, Model, SortKind};

use super::horn::relation_name;
use super::model::integer;

/// Shared parts are written out, so a formula could grow without end.
const MOST_NODES: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Formula {
    Bool(bool),
    Int(IBig),
    /// The relation's parameter at this position.
    Parameter(usize),
    Apply(Operator, Vec<Formula>),
    Unreadable,
}

/// As in SMT-LIB: `Div` and `Mod` are Euclidean, and `Sub` of one operand negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Not,
    And,
    Or,
    Ite,
    Eq,
    Le,
    Lt,
    Ge,
    Gt,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
}

pub fn meanings(model: &Model, relations: usize) -> Vec<Formula> {
    let meaning = |position: usize| {
        let relation = model.iter().find(|function| function.name() == relation_name(position))?;
        let parameter = |at: usize| match relation.domain(at) {
            Some(SortKind::Bool) => Dynamic::from(Bool::new_const(at as u32)),
            _ => Dynamic::from(Int::new_const(at as u32)),
        };
        let parameters: Vec<Dynamic> = (0..relation.arity()).map(parameter).collect();
        let applied = relation.apply(&parameters.iter().map(|parameter| parameter as &dyn Ast).collect::<Vec<_>>());
        Some(read(&model.eval(&applied, false)?, &parameters, &mut 0))
    };
    (0..relations).map(|position| meaning(position).unwrap_or(Formula::Unreadable)).collect()
}

fn read(term: &Dynamic, parameters: &[Dynamic], nodes: &mut usize) -> Formula {
    *nodes += 1;
    if let Some(position) = parameters.iter().position(|parameter| parameter == term) {
        return Formula::Parameter(position);
    }
    let Some(declaration) = term.safe_decl().ok().filter(|_| *nodes <= MOST_NODES) else { return Formula::Unreadable };
    let operator = match declaration.kind() {
        DeclKind::True => return Formula::Bool(true),
        DeclKind::False => return Formula::Bool(false),
        DeclKind::Anum => return integer(term).map_or(Formula::Unreadable, Formula::Int),
        DeclKind::Not => Operator::Not,
        DeclKind::And => Operator::And,
        DeclKind::Or => Operator::Or,
        DeclKind::Ite => Operator::Ite,
        DeclKind::Eq | DeclKind::Iff => Operator::Eq,
        DeclKind::Le => Operator::Le,
        DeclKind::Lt => Operator::Lt,
        DeclKind::Ge => Operator::Ge,
        DeclKind::Gt => Operator::Gt,
        DeclKind::Add => Operator::Add,
        DeclKind::Sub | DeclKind::Uminus => Operator::Sub,
        DeclKind::Mul => Operator::Mul,
        DeclKind::Idiv => Operator::Div,
        DeclKind::Mod => Operator::Mod,
        _ => return Formula::Unreadable,
    };
    Formula::Apply(operator, term.children().iter().map(|child| read(child, parameters, nodes)).collect())
}
