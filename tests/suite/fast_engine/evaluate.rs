//! Evaluates a term in a small world that a seed picks, sharing nothing with the engine.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use dashu_int::IBig;
use dashu_int::ops::{DivEuclid, RemEuclid};

use forge::vc::term::{Op, Sort, Term, Terms};

/// Every quantifier of a random formula is guarded to lie in this range.
pub const QUANTIFIED: std::ops::RangeInclusive<i32> = -1..=2;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Bool(bool),
    Int(IBig),
    Data(u32, Vec<Value>),
}

pub struct World<'a> {
    pub terms: &'a Terms,
    pub seed: u64,
    pub bound: Vec<(Term, i32)>,
}

impl World<'_> {
    pub fn holds(&mut self, formula: Term) -> bool {
        self.value(formula) == Value::Bool(true)
    }

    fn int(&mut self, term: Term) -> IBig {
        let Value::Int(value) = self.value(term) else { panic!("not an integer") };
        value
    }

    /// The result of an unknown function.
    fn unknown(&self, sort: Sort, call: impl Hash) -> Value {
        let mut random =
            fastrand::Rng::with_seed(BuildHasherDefault::<DefaultHasher>::default().hash_one((self.seed, call)));
        let reach = 1 + (self.seed % 5) as i32;
        match sort {
            Sort::Bool => Value::Bool(random.bool()),
            Sort::Declared(_) if !self.terms.variants(sort).is_empty() => (0..random.u8(0..3))
                .fold(Value::Data(0, vec![]), |tail, _| {
                    Value::Data(1, vec![Value::Int(random.i32(-1..=reach).into()), tail])
                }),
            Sort::Int | Sort::Declared(_) => Value::Int(random.i32(-reach..=reach).into()),
        }
    }

    fn value(&mut self, term: Term) -> Value {
        let node = self.terms.node(term);
        let args = &*node.args;
        match &node.op {
            Op::Bool(value) => Value::Bool(*value),
            Op::Int(value) => Value::Int(value.clone()),
            Op::Not => Value::Bool(!self.holds(args[0])),
            Op::And => Value::Bool(args.iter().all(|arg| self.holds(*arg))),
            Op::Or => Value::Bool(args.iter().any(|arg| self.holds(*arg))),
            Op::Ite => {
                let arm = if self.holds(args[0]) { 1 } else { 2 };
                self.value(args[arm])
            }
            Op::Eq => Value::Bool(self.value(args[0]) == self.value(args[1])),
            Op::Le => Value::Bool(self.int(args[0]) <= self.int(args[1])),
            Op::Add => Value::Int(args.iter().map(|arg| self.int(*arg)).sum()),
            Op::Apply(symbol) => {
                let values: Vec<Value> = args.iter().map(|arg| self.value(*arg)).collect();
                self.unknown(node.sort, (symbol, values))
            }
            Op::Construct(variant) => Value::Data(*variant, args.iter().map(|arg| self.value(*arg)).collect()),
            Op::Is(variant) => Value::Bool(matches!(self.value(args[0]), Value::Data(built, _) if built == *variant)),
            Op::Field { variant, field } => match self.value(args[0]) {
                Value::Data(built, fields) if built == *variant => fields[*field as usize].clone(),
                other => self.unknown(node.sort, (&node.op, other)),
            },
            Op::Bound(_) => Value::Int(self.bound.iter().rfind(|(variable, _)| *variable == term).unwrap().1.into()),
            Op::Forall { variables, .. } => Value::Bool(self.holds_for_all(variables, args[0])),
            op => {
                let (left, right) = (self.int(args[0]), self.int(args[1]));
                self.operation(op, left, right)
            }
        }
    }

    fn operation(&self, op: &Op, left: IBig, right: IBig) -> Value {
        let power = IBig::ONE << usize::try_from(right.clone().clamp(IBig::ZERO, 64.into())).unwrap();
        Value::Int(match op {
            Op::Div | Op::Mod if right.is_zero() => return self.unknown(Sort::Int, (op, left)),
            Op::Div => left.div_euclid(right),
            Op::Mod => left.rem_euclid(right).into(),
            Op::Mul => left * right,
            Op::BitAnd => left & right,
            Op::BitOr => left | right,
            Op::BitXor => left ^ right,
            Op::Shl => left * power,
            Op::Shr => left.div_euclid(power),
            _ => panic!("not an operation on two integers"),
        })
    }

    fn holds_for_all(&mut self, variables: &[Term], body: Term) -> bool {
        let Some((first, rest)) = variables.split_first() else { return self.holds(body) };
        QUANTIFIED.into_iter().all(|value| {
            self.bound.push((*first, value));
            let holds = self.holds_for_all(rest, body);
            self.bound.pop();
            holds
        })
    }
}
