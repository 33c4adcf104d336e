//! One half of "this version is at least as strong as that", as a lemma over a call's inputs and outputs.

use rustc_hash::FxHashMap;

use super::validity::{Validity, blank, node};
use super::versions::{Pair, Side, local_of};
use crate::ir::{
    BinaryOp, Body, Clause, Expr, ExprKind, Function, FunctionKind, Local, LocalInfo, Name, Origin, Passing, Site, Type,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    /// About the inputs: their types and the `req`.
    Accepts,
    /// About the outputs: their types and the `ens`.
    Promises,
}

pub struct Question {
    pub half: Half,
    pub lemma: Function,
    /// How many of the lemma's parameters are the call's inputs. The rest are its outputs.
    pub inputs: usize,
    /// By the lemma's site, the clause of a contract that it comes from.
    origins: Vec<Option<Site>>,
    first_claim: Site,
}

/// A formula in the lemma's variables, and the clause that it comes from.
type Statement = (Expr, Option<Site>);

impl Question {
    /// None if the side that is to be `stronger` has all that is asked of it word for word.
    pub fn new(pair: &Pair, half: Half, stronger: Side, validity: &mut Validity) -> Option<Question> {
        let (then, now, weaker) = (pair.function(Side::Then), pair.function(Side::Now), stronger.other());
        let outputs = now.outputs().filter(|_| half == Half::Promises);
        let variables = now.params.iter().map(|param| param.local).chain(outputs).map(|local| LocalInfo {
            name: now.local(local).name,
            ty: wider(&then.local(local).ty, &now.local(local).ty),
            ghost: false,
        });
        let name = Name { module: "\0comparison".into(), ..now.name };
        let mut lemma = blank(now, name, FunctionKind::Lemma, variables.collect(), Type::unit());
        (lemma.origin, lemma.bounds) = (Origin::User, now.bounds.clone());
        lemma.ties.parameters.clone_from(&now.ties.parameters);

        let mut writer = Writer { pair, validity, lemma };
        let mut premises = writer.statements(weaker, Half::Accepts, false);
        let mut claims = writer.statements(stronger, Half::Accepts, true);
        if half == Half::Promises {
            premises.append(&mut claims);
            premises.extend(writer.slices_keep_their_lengths());
            premises.extend(writer.statements(stronger, Half::Promises, false));
            claims = writer.statements(weaker, Half::Promises, true);
        }
        if claims.is_empty() {
            return None;
        }
        let (inputs, origins) = (now.params.len(), vec![None]);
        let mut question = Question { half, lemma: writer.lemma, inputs, origins, first_claim: Function::NAME_SITE };
        question.lemma.requires = question.clauses(premises);
        question.first_claim = Site(question.origins.len() as u32);
        question.lemma.ensures = question.clauses(claims);
        let site = question.site(None);
        question.lemma.body = Body::Code(Expr::new(ExprKind::Block(Vec::new()), Type::unit(), site));
        Some(question)
    }

    /// A body is proved to keep its contract well defined, so the goals that a premise raises are premises too.
    pub fn is_premise(&self, site: Site) -> bool {
        Function::NAME_SITE < site && site < self.first_claim
    }

    /// The lemma for callers, who are given what an `ens` says but not that it is well defined.
    pub fn for_callers(&self) -> Function {
        Function { name: self.lemma.name.only_read(), ..self.lemma.clone() }
    }

    pub fn clause_at(&self, site: Site) -> Option<Site> {
        self.origins[site.0 as usize]
    }

    fn site(&mut self, origin: Option<Site>) -> Site {
        self.origins.push(origin);
        self.lemma.add_site(Function::NAME_SITE)
    }

    fn clauses(&mut self, statements: Vec<Statement>) -> Vec<Clause> {
        let clause = |(index, (mut expr, origin)): (usize, Statement)| {
            expr.rewrite(&mut |node| node.site = self.site(origin));
            let number = u16::try_from(index + 1).unwrap_or(u16::MAX);
            Clause { site: self.site(origin), number, part: None, inferred: false, expr }
        };
        statements.into_iter().enumerate().map(clause).collect()
    }
}

/// A type that has the values of both. Only integer types can differ.
fn wider(then: &Type, now: &Type) -> Type {
    match (then, now) {
        (Type::Int(a), Type::Int(b)) if a.includes(*b) => then.clone(),
        (Type::Int(a), Type::Int(b)) if !b.includes(*a) => Type::Exact,
        _ => now.clone(),
    }
}

struct Writer<'w, 'p, 'v> {
    pair: &'w Pair<'p>,
    validity: &'w mut Validity<'v>,
    lemma: Function,
}

impl Writer<'_, '_, '_> {
    /// The lemma's parameter for each of the function's inputs, or for each of its outputs.
    fn variables(&self, half: Half) -> Vec<(Local, Local)> {
        let function = self.pair.function(Side::Now);
        match half {
            Half::Accepts => function.params.iter().map(|param| (param.local, param.local)).collect(),
            Half::Promises => function.outputs().zip((function.params.len() as u32..).map(Local)).collect(),
        }
    }

    /// What one side says of the inputs or of the outputs; with `only_own`, less the clauses that the other has too.
    fn statements(&mut self, side: Side, half: Half, only_own: bool) -> Vec<Statement> {
        let pair = self.pair;
        let (function, other) = (pair.function(side), pair.function(side.other()));
        let [clauses, others] =
            [function, other].map(|it| if half == Half::Accepts { &it.requires } else { &it.ensures });
        let (variables, mut found) = (self.variables(half), Vec::new());
        for (local, variable) in &variables {
            let value = self.lemma.read(*variable);
            found.extend(
                self.validity.of(side, &mut self.lemma, &value, &function.local(*local).ty).map(|it| (it, None)),
            );
        }
        for clause in clauses.iter().filter(|it| !(only_own && pair.versions.is_among((function, it), other, others))) {
            let mut renamed: FxHashMap<Local, Local> =
                self.variables(Half::Accepts).into_iter().chain(variables.iter().copied()).collect();
            let mut expr = clause.expr.clone();
            expr.rewrite(&mut |node| {
                pair.versions.rename(side, node);
                if let ExprKind::Old(input) = node.kind {
                    node.kind = ExprKind::Local(input);
                } else if let Some(local) = local_of(node) {
                    let info = function.local(*local);
                    *local = *renamed.entry(*local).or_insert_with(|| self.lemma.add_local(info.clone()));
                }
            });
            found.push((expr, Some(clause.site)));
        }
        found
    }

    fn slices_keep_their_lengths(&self) -> Vec<Statement> {
        let params = &self.pair.function(Side::Now).params;
        let is_slice = |local: Local| params.get(local.index()).is_some_and(|it| it.passing == Passing::MutSlice);
        let slices = self.variables(Half::Promises).into_iter().filter(|(input, _)| is_slice(*input));
        let kept = slices.map(|(input, output)| {
            let [before, after] = [input, output].map(|local| self.lemma.read(local).length().into());
            (node(ExprKind::Binary(BinaryOp::Eq, before, after), Type::Bool), None)
        });
        kept.collect()
    }
}
