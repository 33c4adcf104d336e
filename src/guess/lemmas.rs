//! What is often true of a recursive spec function, though no amount of unfolding shows it: its bounds, how it splits
//! at the end that it does not recurse on, that it grows with its input, and which elements it ignores.

use dashu_int::IBig;
use ustr::ustr;

use crate::formula::{element, forall, node};
use crate::ir::{
    Arg, BinaryOp::*, Body, Clause, Expr, ExprKind, Function, FunctionKind, Local, LocalInfo, Name, Param, Passing,
    Prim, Program, Type,
};
use crate::vc::{Lemma, LemmaUse};

/// Lemmas of which the first that holds makes the others needless.
type Alternatives = Vec<Lemma>;

struct Shape<'f> {
    spec: &'f Function,
    params: Vec<Expr>,
    /// The sequences that recursion shortens, and those that it passes on whole, by position.
    shortened: Vec<usize>,
    whole: Vec<usize>,
    /// The naturals that the measure depends on.
    indexes: Vec<usize>,
}

pub fn about(program: &Program, spec: &Function) -> Vec<Alternatives> {
    let shape = Shape::of(spec);
    let mut all = Vec::new();
    if spec.result_type().is_integer() {
        all.extend(shape.bounds(program));
        all.extend(shape.growth());
    }
    all.extend(shape.splits());
    all.extend(shape.frames());
    all
}

/// What may bound a field of this type, the least first: the numbers in its invariants, and its fields' own maxima.
fn field_limits(program: &Program, ty: &Type) -> Vec<IBig> {
    let invariants = program.invariants(ty).iter().flat_map(|name| program.function(*name).expressions());
    let stated = invariants.flat_map(Expr::descendants).filter_map(Expr::as_int).cloned();
    let fields = program.variants(ty).into_iter().flatten();
    let widths = fields.filter_map(|field| if let Type::Int(int) = field { Some(int.max()) } else { None });
    let mut limits: Vec<IBig> = stated.chain(widths).filter(|limit| *limit > IBig::ONE).collect();
    limits.sort();
    limits.dedup();
    limits
}

impl<'f> Shape<'f> {
    fn of(spec: &'f Function) -> Self {
        let params: Vec<Expr> = spec.params.iter().map(|param| spec.read(param.local)).collect();
        let is_passed_on = |position: &usize| {
            spec.nodes().all(|node| match &node.kind {
                ExprKind::Call(call) if call.callee == spec.name => {
                    matches!(&call.args[*position], Arg::Value(arg) if arg.as_local() == params[*position].as_local())
                }
                _ => true,
            })
        };
        let sequences = (0..params.len()).filter(|position| params[*position].ty.element().is_some());
        let (whole, shortened) = sequences.partition(is_passed_on);
        let is_measured =
            |local: Local| spec.measure.iter().flat_map(|measure| &measure.parts).any(|part| part.mentions(local));
        let indexes =
            (0..params.len()).filter(|at| params[*at].ty.is_integer() && is_measured(spec.params[*at].local)).collect();
        Shape { spec, params, shortened, whole, indexes }
    }

    /// The function on its own parameters, but for those at some positions.
    fn call(&self, changed: &[(usize, &Expr)]) -> Expr {
        let mut args = self.params.clone();
        changed.iter().for_each(|(position, arg)| args[*position] = Expr::clone(arg));
        self.spec.called_with(args)
    }

    /// One more parameter, for a lemma that compares two calls. It takes the place of the function's result.
    fn extra(&self, ty: &Type) -> Expr {
        node(ExprKind::Local(self.spec.result), ty.clone())
    }

    fn lemma(
        &self,
        extra: Option<(&str, &Expr)>,
        given: &[Expr],
        claim: Expr,
        trigger: &[&Expr],
        usage: LemmaUse,
    ) -> Lemma {
        let ghost = |name: &str, ty: Type| LocalInfo { name: Some(ustr(name)), ty, ghost: true };
        let mut statement = Function {
            name: Name { item: ustr(&format!("lemma about {}", self.spec.name)), ..self.spec.name },
            kind: FunctionKind::Lemma,
            body: Body::Code(node(ExprKind::Block(Vec::new()), Type::unit())),
            ..self.spec.clone()
        };
        statement.locals.truncate(self.params.len());
        if let Some((name, extra)) = extra {
            let local = statement.add_local(ghost(name, extra.ty.clone()));
            statement.params.push(Param { local, passing: Passing::Value });
        }
        statement.result = statement.add_local(ghost("result", Type::unit()));
        statement.add_local(ghost("k", Type::Exact));

        let mut requires = Vec::new();
        for index in self.indexes.iter().map(|position| &self.params[*position]) {
            requires.extend((index.ty != Type::Natural).then(|| index.with(Ge, &Expr::exact(0))));
            requires.extend(self.whole.first().map(|sequence| index.with(Le, &self.params[*sequence].length())));
        }
        let mut clause = |expr: &Expr| Clause {
            site: statement.add_site(Function::NAME_SITE),
            number: 1,
            part: None,
            inferred: true,
            expr: expr.clone(),
        };
        let (requires, ensures) = (requires.iter().chain(given).map(&mut clause).collect(), vec![clause(&claim)]);
        (statement.requires, statement.ensures) = (requires, ensures);
        if self.spec.kind == (FunctionKind::Spec { opaque: true }) {
            statement.body = Body::Code(node(ExprKind::Reveal(crate::ir::Hint::Reveal(self.spec.name)), Type::unit()));
        }
        Lemma {
            about: self.spec.name,
            is_general: false,
            statement,
            trigger: trigger.iter().copied().cloned().collect(),
            usage,
        }
    }

    fn bounds(&self, program: &Program) -> Vec<Alternatives> {
        let value = self.call(&[]);
        let bound = |given: &[Expr], claim| self.lemma(None, given, claim, &[&value], LemmaUse::Always);
        let mut all = vec![[1, 0].map(|least| bound(&[], value.with(Ge, &Expr::exact(least)))).into()];

        let mut extents: Vec<(Vec<Expr>, Expr)> =
            self.shortened.iter().map(|at| (vec![], self.params[*at].length())).collect();
        match (&self.indexes[..], self.whole.first()) {
            ([lo, hi], _) => {
                let (lo, hi) = (&self.params[*lo], &self.params[*hi]);
                extents.push((vec![lo.with(Le, hi)], hi.with(Sub, lo)));
                all.push(vec![bound(&[lo.with(Le, hi)], value.with(Ge, lo))]);
                all.push(vec![bound(&[lo.with(Le, hi)], value.with(Le, hi))]);
            }
            ([index], Some(sequence)) => {
                let (index, len) = (&self.params[*index], self.params[*sequence].length());
                extents.extend([(vec![], index.clone()), (vec![], len.with(Sub, index)), (vec![], len)]);
            }
            _ => {}
        }
        let element = self.params.iter().find_map(|param| match param.ty.element() {
            Some(Type::Int(int)) => Some(*int),
            _ => None,
        });
        let mut upper: Vec<Lemma> =
            extents.iter().map(|(given, extent)| bound(given, value.with(Le, extent))).collect();
        if let Some(int) = element {
            let [least, most] = [int.min(), int.max()].map(Expr::exact);
            upper.push(bound(&[], value.with(Le, &most)));
            upper.extend(extents.iter().map(|(given, extent)| bound(given, value.with(Le, &extent.with(Mul, &most)))));
            if int.signed {
                all.push(
                    extents
                        .iter()
                        .map(|(given, extent)| bound(given, value.with(Ge, &extent.with(Mul, &least))))
                        .collect(),
                );
            }
        }
        for most in self.params.iter().filter_map(|param| param.ty.element()).flat_map(|ty| field_limits(program, ty)) {
            let most = Expr::exact(most);
            upper.extend(extents.iter().map(|(given, extent)| bound(given, value.with(Le, &extent.with(Mul, &most)))));
        }
        all.push(upper);
        all
    }

    /// That less input gives no more: what shows that a running total stays below the final one.
    fn growth(&self) -> Vec<Alternatives> {
        let (value, part) = (self.call(&[]), self.extra(&Type::Natural));
        let at_most = |limit: &Expr, smaller: Expr| {
            let (given, claim) = ([part.with(Le, limit)], smaller.with(Le, &value));
            vec![self.lemma(Some(("part", &part)), &given, claim, &[&value, &smaller], LemmaUse::Always)]
        };
        let prefixes = self.shortened.iter().map(|at| {
            let sequence = &self.params[*at];
            at_most(&sequence.length(), self.call(&[(*at, &sequence.slice(&Expr::exact(0), &part))]))
        });
        let counts = self.indexes.last().map(|at| at_most(&self.params[*at], self.call(&[(*at, &part)])));

        // The same of one more step, which a loop's body takes before any goal names it.
        let with_next = |limit: &Expr, done: Expr, next: Expr| {
            let (given, claim) = ([part.with(Lt, limit)], next.with(Le, &value));
            vec![self.lemma(Some(("part", &part)), &given, claim, &[&value, &done], LemmaUse::Once)]
        };
        let next_elements = self.shortened.iter().map(|at| {
            let sequence = &self.params[*at];
            let between = |lo: &Expr, hi: &Expr| self.call(&[(*at, &sequence.slice(lo, hi))]);
            let done = between(&Expr::exact(0), &part);
            with_next(&sequence.length(), done.clone(), done.with(Add, &between(&part, &part.plus(1))))
        });
        let next_count = (self.indexes.last())
            .map(|at| with_next(&self.params[*at], self.call(&[(*at, &part)]), self.call(&[(*at, &part.plus(1))])));
        prefixes.chain(counts).chain(next_elements).chain(next_count).collect()
    }

    /// The ways in which the values for two parts may make the value for the whole. For integers, adding is first.
    fn combinations(&self, front: &Expr, back: &Expr) -> Vec<Expr> {
        match self.spec.result_type() {
            Type::Bool => vec![front.with(And, back), front.with(Or, back)],
            ty if ty.is_integer() => {
                let rises = front.with(Le, back);
                vec![front.with(Add, back), rises.choose(back, front), rises.choose(front, back), front.with(Mul, back)]
            }
            _ => Vec::new(),
        }
    }

    fn splits(&self) -> Vec<Alternatives> {
        let value = self.call(&[]);
        let split = |extra, given: &[Expr], whole: &Expr, front: Expr, back: Expr| -> Alternatives {
            let joined = self.combinations(&front, &back).into_iter();
            joined.map(|joined| self.lemma(extra, given, whole.with(Eq, &joined), &[whole], LemmaUse::Once)).collect()
        };
        let mut all = Vec::new();
        let is_cut_in_front = |at: usize| {
            self.spec.nodes().any(|node| match &node.kind {
                ExprKind::Prim(Prim::Slice | Prim::Window, operands) if operands[0].ty == self.params[at].ty => {
                    operands[1].as_int().is_none_or(|lo| !lo.is_zero())
                }
                _ => false,
            })
        };
        if let [at] = self.shortened[..] {
            let (sequence, zero) = (&self.params[at], Expr::exact(0));
            let (len, on) = (sequence.length(), |part: &Expr| self.call(&[(at, part)]));
            let cut = if is_cut_in_front(at) { len.plus(-1) } else { Expr::exact(1) };
            let (front, back) = (on(&sequence.slice(&zero, &cut)), on(&sequence.slice(&cut, &len)));
            let mut ways = split(None, &[len.with(Gt, &zero)], &value, front, back);
            if self.spec.result_type().is_integer() && self.indexes.is_empty() {
                ways[0].usage = LemmaUse::Sum(at);
                // Where it holds of any elements at all, a proof need not show each changed sequence to be valid.
                let name = Name { item: ustr(&format!("sum of {}", self.spec.name)), ..self.spec.name };
                let statement = Function { name, ..ways[0].statement.clone() };
                ways.insert(0, Lemma { statement, is_general: true, trigger: ways[0].trigger.clone(), ..ways[0] });
            }
            all.push(ways);
        }
        if let [lo, hi] = self.indexes[..] {
            let (given, last) = ([self.params[lo].with(Lt, &self.params[hi])], self.params[hi].plus(-1));
            all.push(split(None, &given, &value, self.call(&[(hi, &last)]), self.call(&[(lo, &last)])));
        }
        all
    }

    /// That the elements from the last index on do not matter.
    fn frames(&self) -> Vec<Alternatives> {
        let (Some(at), Some(end)) = (self.whole.first(), self.indexes.last()) else { return Vec::new() };
        let (sequence, end) = (&self.params[*at], &self.params[*end]);
        let (other, index) =
            (self.extra(&sequence.ty), node(ExprKind::Local(Local(self.spec.result.0 + 2)), Type::Exact));
        let agree = element(sequence, &index).with(Eq, &element(&other, &index));
        let given = [end.with(Le, &other.length()), forall(&index, &Expr::exact(0), end, &agree)];
        let (value, same) = (self.call(&[]), self.call(&[(*at, &other)]));
        let claim = value.with(Eq, &same);
        vec![vec![self.lemma(Some(("other", &other)), &given, claim, &[&value, &same], LemmaUse::Always)]]
    }
}
