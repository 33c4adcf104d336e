//! Named unknowns with what is known of them, and the claims about them that are put to the engines.

use ustr::Ustr;

use crate::eval::literal;
use crate::formula::{as_bool, node, same, truth, unit};
use crate::ir::{self, Clause, Expr, ExprKind, Function, Local, LocalInfo, Param, Passing, Program, Site, Type};
use crate::ladder::{Prover, Witness};

const FACT_SITE: Site = Site(1);
const CLAIM_SITE: Site = Site(2);

/// The values of one function's locals, for reading its clauses.
#[derive(Clone)]
pub struct Scope<'a> {
    pub function: &'a Function,
    pub type_args: Vec<Type>,
    pub evidence: Vec<crate::ir::Evidence>,
    pub locals: Vec<Option<Expr>>,
    /// The parameters on entry.
    pub entry: Vec<Expr>,
}

impl<'a> Scope<'a> {
    pub fn new(function: &'a Function, type_args: Vec<Type>, args: Vec<Expr>) -> Self {
        let mut locals: Vec<Option<Expr>> = args.iter().cloned().map(Some).collect();
        locals.resize(function.locals.len(), None);
        Scope { function, type_args, evidence: Vec::new(), locals, entry: args }
    }

    pub fn of(function: &'a Function, instance: crate::ir::Instance, args: Vec<Expr>) -> Self {
        Scope { evidence: instance.evidence, ..Scope::new(function, instance.type_args, args) }
    }
}

#[derive(Clone)]
pub struct Unknowns<'a> {
    pub program: &'a Program,
    /// A lemma without parameters or clauses. Its locals are the unknowns and the quantifiers' variables.
    pub(super) universe: Function,
    pub free: Vec<Local>,
    pub facts: Vec<Expr>,
}

impl<'a> Unknowns<'a> {
    /// The parameters of the lemma `question` as unknowns, and a scope in which to read its clauses.
    pub fn of(program: &'a Program, question: &'a Function) -> (Self, Scope<'a>) {
        let universe = Function {
            params: Vec::new(),
            result: Local(0),
            locals: vec![question.local(question.result).clone()],
            requires: Vec::new(),
            ensures: Vec::new(),
            body: ir::Body::Code(node(ExprKind::Block(Vec::new()), Type::unit())),
            spans: vec![question.span(Function::NAME_SITE); CLAIM_SITE.0 as usize + 1],
            ..question.clone()
        };
        let mut unknowns = Unknowns { program, universe, free: Vec::new(), facts: Vec::new() };
        let declared = question.params.iter().map(|param| question.local(param.local));
        let args = declared.map(|local| unknowns.declare(local.name.unwrap_or_default(), local.ty.clone())).collect();
        (unknowns, Scope::new(question, Vec::new(), args))
    }

    /// Any valid value of the type.
    pub fn declare(&mut self, name: Ustr, ty: Type) -> Expr {
        let local = self.universe.add_local(LocalInfo { name: Some(name), ty, ghost: false });
        self.free.push(local);
        self.universe.read(local)
    }

    pub fn named(&self, name: &str) -> Option<Local> {
        self.free.iter().copied().find(|local| self.universe.local(*local).name.is_some_and(|own| own == name))
    }

    pub fn declarations(&self) -> impl Iterator<Item = &LocalInfo> {
        self.free.iter().map(|local| self.universe.local(*local))
    }

    pub fn assume(&mut self, fact: Expr) {
        if as_bool(&fact) != Some(true) && !self.facts.iter().any(|known| same(known, &fact)) {
            self.facts.push(fact);
        }
    }

    /// A clause or a part of one, over the unknowns, with its closed parts computed.
    /// None if it has a form that is not a formula.
    pub fn read(&mut self, expr: &Expr, scope: &mut Scope) -> Option<Expr> {
        let mut copy = node(expr.kind.clone(), expr.ty.substitute(&scope.type_args));
        match &mut copy.kind {
            ExprKind::Local(local) => return scope.locals[local.index()].clone(),
            ExprKind::Old(param) => return scope.entry.get(param.index()).cloned(),
            ExprKind::Let(local, value) => {
                scope.locals[local.index()] = Some(self.read(value, scope)?);
                return Some(unit());
            }
            ExprKind::Block(parts) => return parts.iter().try_fold(unit(), |_, part| self.read(part, scope)),
            ExprKind::Conform(operand) => return self.read(operand, scope),
            ExprKind::Quantify { variable, .. } | ExprKind::Count { element: variable, .. } => {
                *variable = self.bind(*variable, scope);
            }
            ExprKind::Call(call) => call.substitute(&scope.type_args, &scope.evidence),
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Text(_)
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Cast(..)
            | ExprKind::Binary(..)
            | ExprKind::Prim(..)
            | ExprKind::Construct(..)
            | ExprKind::Is(..)
            | ExprKind::Field { .. }
            | ExprKind::If(..) => {}
            _ => return None,
        }
        let mut is_whole = true;
        copy.each_child_mut(&mut |child| match self.read(child, scope) {
            Some(read) => *child = read,
            None => is_whole = false,
        });
        is_whole.then(|| self.computed(&copy).unwrap_or(copy))
    }

    /// A quantifier's variable, under a name that hides no unknown.
    fn bind(&mut self, variable: Local, scope: &mut Scope) -> Local {
        let written = scope.function.local(variable);
        let mut name = written.name.map_or(format!("k{}", self.universe.locals.len()), |name| name.to_string());
        while self.named(&name).is_some() {
            name.push('_');
        }
        let ty = written.ty.substitute(&scope.type_args);
        let local = self.universe.add_local(LocalInfo { name: Some(name.into()), ty, ghost: true });
        scope.locals[variable.index()] = Some(self.universe.read(local));
        local
    }

    pub fn show(&self, expr: &Expr) -> String {
        match self.value(expr) {
            Some(value) => literal(self.program, &value, &expr.ty),
            None => ir::print::expression(self.program, &self.universe, expr),
        }
    }

    pub fn suggests(&self, prover: &mut Prover, claim: &Expr) -> bool {
        as_bool(claim) == Some(true) || prover.suggests(&self.lemma(claim), CLAIM_SITE)
    }

    pub fn proves(&self, prover: &mut Prover, claim: &Expr) -> bool {
        prover.proves_claim(&self.lemma(claim), CLAIM_SITE)
    }

    /// Values of the unknowns that make every fact true.
    pub fn example(&self, prover: &mut Prover) -> Witness {
        prover.against(&self.lemma(&truth(false)))
    }

    /// That the facts give `claim`, with the unknowns for parameters.
    fn lemma(&self, claim: &Expr) -> Function {
        let all = (0..self.universe.locals.len() as u32).map(Local);
        let order: Vec<Local> =
            self.free.iter().copied().chain(all.filter(|local| !self.free.contains(local))).collect();
        let mut renumbered = vec![Local(0); order.len()];
        (0..).zip(&order).for_each(|(position, local)| renumbered[local.index()] = Local(position));
        let clause = |expr: &Expr, site| {
            let mut expr = expr.clone();
            expr.rewrite(&mut |part| {
                part.site = site;
                if let ExprKind::Local(local)
                | ExprKind::Quantify { variable: local, .. }
                | ExprKind::Count { element: local, .. } = &mut part.kind
                {
                    *local = renumbered[local.index()];
                }
            });
            Clause { site, number: 1, part: None, inferred: false, expr }
        };
        let count = self.free.len() as u32;
        Function {
            params: (0..count).map(|position| Param { local: Local(position), passing: Passing::Value }).collect(),
            result: Local(count),
            locals: order.iter().map(|local| self.universe.local(*local).clone()).collect(),
            requires: self.facts.iter().map(|fact| clause(fact, FACT_SITE)).collect(),
            ensures: vec![clause(claim, CLAIM_SITE)],
            ..self.universe.clone()
        }
    }
}
