//! Each axiom, on random values, with the interpreter as the meaning of its symbols.

use std::mem::discriminant;

use dashu_int::IBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hidden, Role, Theory};
use crate::check::{ModuleSource, NoImports, check};
use crate::diagnostic::Sources;
use crate::eval::machine::{Flow, Frame, Machine};
use crate::eval::oracle::Proposer;
use crate::eval::{Runner, Settings, Value, is_valid};
use crate::ir::{
    BinaryOp, Breadth, Expr, ExprKind, Float, FloatOp, Function, Local, Place, Prim, Program, Step, Type, View,
};
use crate::vc::symbolic::Reading;
use crate::vc::term::{Ieee, Op, Sort, SortInfo, Symbol, Term};
use crate::vc::{Knowledge, Lemma, LemmaUse, Setting};

const SAMPLES: usize = 600;

/// Every index, key and witness that the random values can need.
const SMALL: std::ops::Range<i32> = -2..10;

const FLOATS: [f64; 12] =
    [0.0, -0.0, 0.5, -0.5, 1.0, -1.5, 7.0, 9007199254740994.0, 1e30, -1e30, f64::INFINITY, f64::NAN];

/// `uses` brings in the symbols that a contract can name; the test adds the rest. `picked` has one witness,
/// since the interpreter and the model need not choose alike.
const SOURCE: &str = r#"
enum Tree { Leaf, Node(Box<Tree>, u8, Vec<u8>) }
struct Bag { items: Vec<u8>, n: u8 }
spec fn total(s: Vec<i64>) -> i64 dec s.len() { if s.len() == 0 { 0 } else { s[0] + total(s[1..]) } }
spec fn picked(k: int) -> int { choose(i: int, k <= i && i <= k) }
proof fn summed(s: Vec<i64>) ens total(s) == total(s) {}
proof fn uses(s: Vec<i64>, t: Vec<i64>, m: Map<i64, i64>, w: Map<String, i64>, b: Bag, tree: Tree, x: f64, k: i64)
  ens permutation_of(s, t) && count_where(s, |e| e > k) == total(s) && s != [1, 2] && w.contains_key("a")
  ens (x as i64) as f64 < 7.0 && (k as f64) < x
  ens s.to_multiset().to_seq() == m.keys() && s.to_multiset() == t.to_multiset()
  ens choose(i: int, i > k) == choose(i: int, i >= k) && picked(k) == 0
{}
"#;

struct Model<'t, 'a> {
    theory: &'t Theory<'a>,
    program: &'a Program,
    runner: Runner<'a>,
    random: fastrand::Rng,
    /// The value that is being tried for an axiom's witness.
    witness: Value,
}

struct NoBoundaries;

impl Proposer for NoBoundaries {
    fn propose(&self, _: &mut Machine, _: u64, _: u64, _: &Frame) -> Flow<()> {
        panic!("no axiom calls a boundary")
    }
}

fn node(kind: ExprKind) -> Expr {
    Expr::new(kind, Type::Exact, Function::NAME_SITE)
}

fn operands(count: usize) -> Vec<Expr> {
    (0..count as u32).map(|local| node(ExprKind::Local(Local(local)))).collect()
}

/// The predicate on `SMALL` that gives these results.
fn table(results: Vec<Value>) -> Value {
    let arguments = SMALL.map(|argument| Value::data(0, vec![Value::int(argument)]));
    Value::data(0, vec![Value::map(arguments.zip(results).collect()), Value::Bool(false)])
}

fn small(value: &Value) -> i32 {
    i32::try_from(value.as_int().unwrap()).unwrap()
}

impl Model<'_, '_> {
    /// None outside the operation's domain.
    fn run(&self, kind: ExprKind, args: &[Value]) -> Option<Value> {
        self.runner.evaluate(&node(kind), args, &vec![Value::UNIT; self.theory.subject.params.len()])
    }

    fn prim(&self, prim: Prim, args: &[Value]) -> Option<Value> {
        self.run(ExprKind::Prim(prim, operands(args.len())), args)
    }

    fn binary(&self, op: BinaryOp, args: &[Value]) -> Option<Value> {
        let [left, right] = operands(2).try_into().unwrap();
        self.run(ExprKind::Binary(op, left.into(), right.into()), args)
    }

    /// With no depth, the fixed value that is read outside a collection.
    fn any(&mut self, sort: Sort, depth: usize) -> Value {
        let length = if depth == 0 { 0 } else { self.random.usize(..4) };
        let inner = depth.saturating_sub(1).max(usize::from(depth > 0 && length > 0));
        match self.theory.terms.sort_info(sort).cloned() {
            _ if let Some(Hidden::Multiset(element)) = self.theory.hidden.get(&sort) => {
                let elements = Value::sequence((0..length).map(|_| self.any(*element, inner)).collect());
                self.prim(Prim::ToMultiset, &[elements]).unwrap()
            }
            _ if let Some(Hidden::Function { result, .. }) = self.theory.hidden.get(&sort) => {
                table(SMALL.map(|_| self.any(*result, depth)).collect())
            }
            None if sort == Sort::Bool => Value::Bool(length > 1),
            None | Some(SortInfo::Opaque) => Value::int(if depth == 0 { 0 } else { self.random.i32(-1..4) }),
            Some(SortInfo::Float) => Value::Float(Float::new(FLOATS[self.random.usize(..FLOATS.len())])),
            Some(SortInfo::Seq { element, .. }) => {
                Value::sequence((0..length).map(|_| self.any(element, inner)).collect())
            }
            Some(SortInfo::Map { key, value, .. }) => {
                Value::map((0..length).map(|_| (self.any(key, inner), self.any(value, inner))).collect())
            }
            Some(SortInfo::Data(variants)) => {
                let variant = length % variants.len();
                let fields = variants[variant].iter().map(|field| self.any(*field, depth.saturating_sub(1)));
                Value::data(variant as u32, fields.collect())
            }
        }
    }

    fn apply(&mut self, symbol: Symbol, args: &[Value]) -> Value {
        let (theory, result) = (self.theory, self.theory.terms.symbol(symbol).result);
        let Some(role) = theory.roles.get(&symbol) else {
            let literal = theory.literals.iter().find(|(_, term)| theory.terms.node(**term).op == Op::Apply(symbol));
            return match (literal, theory.terms.sort_info(result)) {
                (None, _) => self.witness.clone(),
                (Some(_), Some(SortInfo::Map { .. })) => Value::map(Vec::new()),
                (Some(((_, parts), _)), _) => {
                    Value::sequence(parts.iter().map(|part| self.value(*part, &mut Default::default())).collect())
                }
            };
        };
        let is_map = matches!(args.first(), Some(Value::Map(_)));
        let inside = match role {
            Role::Len if let Value::Data(_, multiset) = &args[0] => self.prim(Prim::Len, multiset),
            Role::Len => self.prim(Prim::Len, args),
            Role::At => self.prim(Prim::Index, args),
            Role::Update => {
                let [whole, index, element] = operands(3).try_into().unwrap();
                let place = Place { root: Local(0), steps: vec![Step::Index(Function::NAME_SITE, index)] };
                let changed = ExprKind::Block(vec![node(ExprKind::Assign(place, element.into())), whole]);
                self.run(changed, args).or(Some(args[0].clone()))
            }
            Role::Push => self.prim(Prim::Push, args),
            Role::Slice => self.prim(Prim::Slice, args).or_else(|| {
                let at = |index| self.prim(Prim::Index, &[args[0].clone(), Value::int(index)]).unwrap_or(Value::int(0));
                Some(Value::sequence((small(&args[1])..small(&args[2])).map(at).collect()))
            }),
            Role::Concat => self.prim(Prim::Concat, args),
            Role::Insert if is_map => self.prim(Prim::InsertKey, args),
            Role::Insert => {
                self.prim(Prim::Insert, args).or_else(|| self.prim(Prim::Push, &[args[0].clone(), args[2].clone()]))
            }
            Role::Remove => self.prim(if is_map { Prim::RemoveKey } else { Prim::Remove }, args),
            Role::Has => self.prim(Prim::HasKey, args),
            Role::Get => (self.prim(Prim::HasKey, args) == Some(Value::Bool(true)))
                .then(|| self.prim(Prim::Lookup, args).unwrap()),
            Role::Same => self.binary(BinaryOp::Eq, args),
            Role::Size => self.prim(Prim::Size, args),
            Role::ToMultiset => self.prim(Prim::ToMultiset, args),
            Role::Multiplicity => self.prim(Prim::Multiplicity, args),
            Role::Keys => self.prim(Prim::Keys, args),
            Role::Position => {
                let keys = self.prim(Prim::Keys, &args[..1]).unwrap();
                keys.parts().iter().position(|key| *key == args[1]).map(Value::int)
            }
            Role::Call => self.prim(Prim::Apply, &[args[0].clone(), Value::data(0, args[1..].to_vec())]),
            Role::Closure(_, [_, value]) => {
                let results = SMALL.map(Value::int).map(|argument| {
                    let values = [&argument].into_iter().chain(args).cloned();
                    self.value(*value, &mut (super::counting::TEMPLATE_ELEMENT..).zip(values).collect())
                });
                Some(table(results.collect()))
            }
            Role::Choice(..) => SMALL.map(Value::int).find(|each| {
                self.prim(Prim::Apply, &[args[0].clone(), Value::data(0, vec![each.clone()])])
                    == Some(Value::Bool(true))
            }),
            Role::Permutation => self.prim(Prim::Permutation, args),
            Role::Ieee(Ieee::Constant(value)) => Some(Value::Float(*value)),
            Role::Ieee(Ieee::AtMost) => self.binary(BinaryOp::Le, args),
            Role::Ieee(Ieee::Equal) => self.prim(Prim::Float(FloatOp::Equal), args),
            Role::Nearest => self.prim(Prim::Float(FloatOp::FromInteger), args),
            Role::Truncated => self.prim(Prim::Float(FloatOp::ToInteger(super::floats::WIDEST)), args),
            Role::Count(predicate) => {
                let Value::Seq(elements) = &args[0] else { panic!("only a sequence is counted") };
                let accepted = elements.iter().filter(|element| {
                    let values = [*element].into_iter().chain(&args[1..]).cloned();
                    self.holds(*predicate, &mut (super::counting::TEMPLATE_ELEMENT..).zip(values).collect())
                });
                Some(Value::int(accepted.count()))
            }
            Role::Valid(ty, _) => Some(Value::Bool(is_valid(self.program, &args[0], ty))),
            Role::Function(instance, _) => {
                self.run(self.program.function(instance.name).called_with(operands(args.len())).kind, args)
            }
            Role::Clipped | Role::Ieee(_) | Role::Returns(_) | Role::Applied(_) => {
                panic!("no axiom speaks of {role:?}")
            }
        };
        inside.unwrap_or_else(|| self.any(result, 0))
    }

    fn holds(&mut self, term: Term, bound: &mut FxHashMap<u32, Value>) -> bool {
        self.value(term, bound) == Value::Bool(true)
    }

    fn value(&mut self, term: Term, bound: &mut FxHashMap<u32, Value>) -> Value {
        let terms = &self.theory.terms;
        let node = terms.node(term);
        match &node.op {
            Op::And => return Value::Bool(node.args.iter().all(|part| self.holds(*part, bound))),
            Op::Or => return Value::Bool(node.args.iter().any(|part| self.holds(*part, bound))),
            Op::Forall { variables, .. } => {
                let [variable] = variables[..] else { panic!("an inner quantifier has one variable") };
                return Value::Bool(SMALL.into_iter().all(|index| {
                    let mut inner = bound.clone();
                    inner.insert(terms.bound_number(variable).unwrap(), Value::int(index));
                    self.holds(node.args[0], &mut inner)
                }));
            }
            _ => {}
        }
        let args: Vec<Value> = node.args.iter().map(|arg| self.value(*arg, bound)).collect();
        let int = |position: usize| args[position].as_int().unwrap();
        let is = |variant: &u32| matches!(args[0], Value::Data(built, _) if built == *variant);
        match &node.op {
            Op::Bool(value) => Value::Bool(*value),
            Op::Int(value) => Value::Int(value.clone()),
            Op::Bound(number) => bound[number].clone(),
            Op::Not => Value::Bool(args[0] == Value::Bool(false)),
            Op::Ite => args[if args[0] == Value::Bool(true) { 1 } else { 2 }].clone(),
            Op::Eq => Value::Bool(args[0] == args[1]),
            Op::Le => Value::Bool(int(0) <= int(1)),
            Op::Add => Value::Int((0..args.len()).map(int).sum()),
            Op::Mul => Value::Int(int(0) * int(1)),
            Op::Apply(symbol) => self.apply(*symbol, &args),
            Op::Construct(variant) => Value::data(*variant, args),
            Op::Is(variant) => Value::Bool(is(variant)),
            Op::Field { variant, field } if is(variant) => args[0].parts()[*field as usize].clone(),
            Op::Field { .. } => self.any(node.sort, 0),
            other => panic!("no axiom has {other:?}"),
        }
    }

    /// Panics if it is false of some values, or if none met its premises.
    fn test(&mut self, symbol: Symbol, axiom: Term) {
        let (terms, role) = (&self.theory.terms, self.theory.roles.get(&symbol));
        let (variables, body) = match &terms.node(axiom).op {
            Op::Forall { variables, .. } => (&variables[..], terms.node(axiom).args[0]),
            _ => (&[][..], axiom),
        };
        let unless = (terms.node(body).op == Op::Or).then(|| terms.node(body).args[0]);
        let mut has_applied = unless.is_none();
        for _ in 0..SAMPLES {
            let mut chosen: Vec<(Term, Value)> = Vec::new();
            for &variable in variables {
                let alike = chosen.iter().rev().find(|(other, _)| terms.sort(*other) == terms.sort(variable));
                let value = match alike.filter(|_| self.random.u8(..4) == 0) {
                    Some((_, value)) => value.clone(),
                    None if role == Some(&Role::Nearest) => Value::Int(
                        (IBig::from(self.random.i8(-1..2)) << [0, 3, 53, 64, 2000][self.random.usize(..5)])
                            + self.random.i8(-1..2),
                    ),
                    None => self.any(terms.sort(variable), 3),
                };
                chosen.push((variable, value));
            }
            let mut bound = chosen.into_iter().map(|(it, value)| (terms.bound_number(it).unwrap(), value)).collect();
            let has_witness = SMALL.into_iter().any(|witness| {
                self.witness = Value::int(witness);
                self.holds(body, &mut bound)
            });
            assert!(has_witness, "axiom {axiom:?} of {role:?} is false of {bound:?}");
            has_applied = has_applied || unless.is_some_and(|unless| !self.holds(unless, &mut bound));
        }
        assert!(has_applied, "no values met the premises of axiom {axiom:?} of {role:?}");
    }
}

#[test]
fn each_axiom_is_true_of_the_interpreter() {
    let mut sources = Sources::new();
    let root = ModuleSource::new("axioms.th", sources.add("axioms.th", SOURCE));
    let checked = check(&mut sources, &[root], &mut NoImports);
    assert!(checked.diagnostics.is_empty(), "{:?}", checked.diagnostics);
    let program = &*checked.program;
    let named =
        |item: &str| &**program.functions().find(|it| it.name.item == item && it.name.module == "axioms.th").unwrap();
    let (uses, total, summed) = (named("uses"), named("total").name, named("summed"));

    let trigger = vec![named("total").called_with(vec![summed.read(Local(0))])];
    let sum = Lemma { about: total, statement: summed.clone(), trigger, usage: LemmaUse::Sum(0), is_general: false };
    let knowledge =
        Knowledge { ending: [total].into_iter().collect(), lemmas: vec![sum.into()], ..Knowledge::default() };
    let view = View::of(program, uses);
    let mut theory = Theory::new(&Setting { view: &view, knowledge: &knowledge, trap_overflow: false }, 2);
    let values: Vec<Term> = uses.params.iter().map(|param| theory.fresh(&uses.local(param.local).ty)).collect();
    Reading::new(uses, &uses.generic_instance(), &values).statement(&mut theory);
    let [sequence, _, map, _, bag, tree, _, key] = values[..] else { panic!("`uses` has eight parameters") };
    theory.valid_as(tree, &uses.locals[5].ty, Breadth::AnyLength);
    let (inserted, empty) = (theory.insert_key(map, key, key), theory.empty_map(theory.terms.sort(map)));
    let removed = theory.remove_key(inserted, key);
    theory.same(removed, empty);
    for value in [sequence, map, bag, tree] {
        let other = theory.terms.fresh(theory.terms.sort(value));
        theory.same(value, other);
        theory.size(value);
    }

    let runner = Runner::new(program, uses, Settings::bare(100_000), &|| false, Box::new(NoBoundaries));
    let mut model =
        Model { theory: &theory, program, runner, random: fastrand::Rng::with_seed(1), witness: Value::UNIT };
    let mut tested = FxHashSet::default();
    for (symbol, info) in (0..).map(Symbol).zip(&theory.terms.symbols) {
        info.axioms.iter().for_each(|axiom| model.test(symbol, *axiom));
        tested.extend(theory.roles.get(&symbol).filter(|_| !info.axioms.is_empty()).map(discriminant));
    }
    // All but `At`, `Get`, `Position`, `Call`, `Ieee`, `Returns` and `Applied`, which have no axioms of their own.
    assert_eq!(tested.len(), 21);
}
