//! For which arguments the code that contracts may call is proved, and whether it has a value on all of them. Code is
//! proved only of the runs that return, and a run may stop first: at a trapped overflow, or when memory is full.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;

use super::{
    BinaryOp, Body, Evidence, Expr, ExprKind, Function, FunctionKind, ImplId, Name, Need, Node, Origin, Prim, Program,
    Trait, Type,
};
use crate::threads::with_stack;

/// Which values count as a type's, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Breadth {
    /// Those that code can hold: they have their ranges and invariants, and fit in memory.
    Held,
    /// Those, and collections of any number of them.
    AnyCount,
    /// Like `Held`, but each collection has any length.
    AnyLength,
    /// All that have the type's shape, with no negative for an unsigned parameter.
    AnyShape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Totality {
    pub takes: Breadth,
    /// Of its variables and its result. Unless that is `Held`, its proof does not assume that memory suffices.
    pub makes: Breadth,
    /// It may lengthen a collection, whatever the methods of its bounds do.
    pub grows: bool,
    /// If the methods of its bounds always return.
    pub itself: Stops,
    /// With any impl that the program has.
    pub at_worst: Stops,
}

/// Why a run may stop before it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stops {
    pub exhausts: bool,
    pub overflows: bool,
}

impl Totality {
    /// Of a function that no contract can reach.
    pub const PARTIAL: Totality = Totality::held(true);
    pub const TOTAL: Totality = Totality::held(false);

    const fn held(may_stop: bool) -> Totality {
        let stops = Stops { exhausts: may_stop, overflows: may_stop };
        Totality { takes: Breadth::Held, makes: Breadth::Held, grows: may_stop, itself: stops, at_worst: stops }
    }
}

impl Prim {
    /// Whether its result is an element or a key's value, and so no sequence of its own making.
    pub fn gives_a_held_part(self) -> bool {
        matches!(self, Prim::Index | Prim::Element | Prim::Last | Prim::Lookup)
    }

    /// Whether its result may be longer than its operands.
    pub fn grows(self) -> bool {
        matches!(self, Prim::Concat | Prim::Push | Prim::Insert | Prim::InsertKey)
    }
}

/// What the running part of one body does by itself.
#[derive(Default)]
struct Conduct {
    grows: bool,
    reads_length: bool,
    overflows: bool,
    /// Of a trait's method, its implementations.
    callees: Vec<Name>,
}

type Conducts = IndexMap<Name, Conduct, FxBuildHasher>;

impl Conduct {
    fn note(&mut self, program: &Program, expr: &Expr) {
        match &expr.kind {
            ExprKind::Ghost(_) | ExprKind::Assert { .. } | ExprKind::Assume(_) => return,
            ExprKind::Loop(looped) => {
                return [&looped.condition, &looped.body].into_iter().for_each(|it| self.note(program, it));
            }
            ExprKind::Prim(prim, _) | ExprKind::Mutate(_, prim, _) => {
                self.grows |= prim.grows();
                self.reads_length |= *prim == Prim::Len;
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem, ..)
            | ExprKind::Negate(_) => self.overflows |= matches!(expr.ty, Type::Int(_)),
            ExprKind::Call(call) => {
                self.callees.push(call.callee);
                for (id, ..) in call.evidence.iter().flat_map(Evidence::impls) {
                    match id {
                        ImplId::Closure(runner) => self.callees.push(runner),
                        ImplId::Declared(name) => {
                            let methods = program.get_impl(name).into_iter().flat_map(|its| &its.methods);
                            let can_run = |own: &Name| program.get(*own).is_some_and(|own| own.can_run());
                            self.callees.extend(methods.map(|(_, own)| *own).filter(can_run));
                        }
                    }
                }
            }
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Text(_)
            | ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::Not(_)
            | ExprKind::Cast(..)
            | ExprKind::Binary(..)
            | ExprKind::Construct(..)
            | ExprKind::Is(..)
            | ExprKind::Field { .. }
            | ExprKind::If(..)
            | ExprKind::Block(_)
            | ExprKind::Let(..)
            | ExprKind::Assign(..)
            | ExprKind::Transition(..)
            | ExprKind::Start(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Reveal(_)
            | ExprKind::Quantify { .. }
            | ExprKind::Count { .. }
            | ExprKind::Conform(_)
            | ExprKind::Arbitrary
            | ExprKind::Hole { .. } => {}
        }
        expr.each_child(&mut |child| with_stack(|| self.note(program, child)));
    }
}

/// The functions that `is_source` accepts, and all that reach one of them by the calls that `counts` accepts.
fn spread(
    conducts: &Conducts,
    counts: impl Fn(Name, Name) -> bool,
    is_source: impl Fn(Name, &Conduct) -> bool,
) -> FxHashSet<Name> {
    let mut callers = FxHashMap::<Name, Vec<Name>>::default();
    for (name, conduct) in conducts {
        let callees = conduct.callees.iter().filter(|callee| counts(*name, **callee));
        callees.for_each(|callee| callers.entry(*callee).or_default().push(*name));
    }
    let mut pending: Vec<Name> = conducts.iter().filter(|(name, it)| is_source(**name, it)).map(|it| *it.0).collect();
    let mut found = FxHashSet::default();
    while let Some(name) = pending.pop() {
        found.insert(name);
        pending.extend(callers.remove(&name).unwrap_or_default());
    }
    found
}

impl Program {
    /// Of the functions that a contract can call or be given, of all that those call, and of laws.
    pub(super) fn find_totalities(&self) -> FxHashMap<Name, Totality> {
        let conducts = self.conducts();
        let growing = spread(&conducts, |_, _| true, |_, conduct| conduct.grows);
        let any_length = self.of_any_length(&conducts, &growing);
        let takes = |name: Name| if any_length.contains(&name) { Breadth::AnyLength } else { Breadth::Held };
        let makes = |name: Name| {
            let function = self.function(name);
            let is_library = function.kind == FunctionKind::Mathematical && function.ties.implements.is_none();
            if is_library && function.code().is_some() && growing.contains(&name) {
                Breadth::AnyLength
            } else {
                takes(name)
            }
        };
        // Generic code cannot reach an impl that nothing hands to it.
        let is_handed =
            |its: Name| self.graph().dependents(Node::Impl(its)).iter().any(|it| it.1.need == Need::Evidence);
        let ways = [false, true].map(|through_bounds| {
            let can_call = |caller: Name, callee: Name| {
                !matches!(self.function(caller).body, Body::Abstract)
                    || through_bounds && self.function(callee).within().is_none_or(is_handed)
            };
            let growing = spread(&conducts, can_call, |_, conduct| conduct.grows);
            let exhausting =
                spread(&conducts, can_call, |name, _| growing.contains(&name) && makes(name) == Breadth::Held);
            // The library is proved not to overflow.
            let overflows = |name, it: &Conduct| it.overflows && self.function(name).origin != Origin::Library;
            (growing, exhausting, spread(&conducts, can_call, overflows))
        });
        let each = conducts.keys().chain(any_length.iter().filter(|name| self.get(**name).is_some())).map(|&name| {
            let [itself, at_worst] = ways.each_ref().map(|(_, exhausting, overflowing)| Stops {
                exhausts: exhausting.contains(&name),
                overflows: overflowing.contains(&name),
            });
            (
                name,
                Totality { takes: takes(name), makes: makes(name), grows: ways[0].0.contains(&name), itself, at_worst },
            )
        });
        each.collect()
    }

    fn conducts(&self) -> Conducts {
        let is_root = |it: &Function| {
            it.kind == FunctionKind::Mathematical
                || it.name.is_function_value()
                || it.within().is_some() && it.can_run() && it.is_silent()
        };
        let mut pending: Vec<Name> = self.functions().filter(|it| is_root(it)).map(|it| it.name).collect();
        let mut conducts = Conducts::default();
        while let Some(name) = pending.pop() {
            if !conducts.contains_key(&name) {
                let mut conduct = Conduct { callees: self.implementations(name).to_vec(), ..Conduct::default() };
                let function = self.function(name);
                match &function.body {
                    Body::Code(body) | Body::Slag(_, body) => conduct.note(self, body),
                    Body::Boundary { .. } if name.is_built_in() => {}
                    // What cannot be read may do the worst.
                    Body::Boundary { .. } => {
                        conduct.grows =
                            function.outputs().any(|output| self.may_hold_collections(&function.local(output).ty));
                        (conduct.reads_length, conduct.overflows) = (true, true);
                    }
                    // Whatever reaches a body with an error has no level.
                    Body::Abstract | Body::Broken => {}
                }
                conduct.callees.retain(|callee| self.get(*callee).is_some_and(|callee| !callee.is_spec()));
                pending.extend(&conduct.callees);
                conducts.insert(name, conduct);
            }
        }
        conducts
    }

    /// The methods and laws that are proved for collections of any length, so that a method can join or push and still
    /// have a value everywhere. This only chooses what to prove: `vc` raises a goal wherever one of them needs more.
    fn of_any_length(&self, conducts: &Conducts, growing: &FxHashSet<Name>) -> FxHashSet<Name> {
        let is_pure = |name: &&Name| self.get(**name).is_some_and(|it| it.kind == FunctionKind::Mathematical);
        let grows = |it: &Trait| it.methods.iter().filter(is_pure).any(|method| growing.contains(method));
        let seeds: Vec<&Trait> = self.traits().map(|it| &**it).filter(|it| grows(it)).collect();
        let extends = |one: &Trait, other: &Trait| one.ancestors.iter().any(|it| it.of_trait() == Some(other.name));
        let is_kin =
            |it: &Trait| seeds.iter().any(|seed| seed.name == it.name || extends(seed, it) || extends(it, seed));
        let mut family: Vec<&Trait> = self.traits().map(|it| &**it).filter(|it| is_kin(it)).collect();
        let methods = |it: &Trait| -> Vec<Name> {
            let declared = it.methods.iter().filter(is_pure);
            declared.flat_map(|method| [method].into_iter().chain(self.implementations(*method))).copied().collect()
        };
        loop {
            let (mut found, before) =
                (family.iter().flat_map(|it| methods(it)).collect::<FxHashSet<_>>(), family.len());
            let takes_any = |callee: &Name| found.contains(callee) || !self.takes_collections(self.function(*callee));
            let ignores_length = |name: &Name| {
                let function = self.function(*name);
                let is_defined = matches!(function.body, Body::Code(_) | Body::Abstract);
                let conduct = conducts.get(name).filter(|it| !it.reads_length && it.callees.iter().all(takes_any));
                is_defined && conduct.is_some() || !self.takes_collections(function) && !growing.contains(name)
            };
            family.retain(|it| methods(it).iter().all(ignores_length));
            if family.len() == before {
                found.extend(family.iter().flat_map(|it| &it.laws));
                let impls = self.impls().filter(|its| family.iter().any(|it| it.name == its.of));
                found.extend(impls.flat_map(|its| &its.laws));
                return found;
            }
        }
    }

    pub fn takes_collections(&self, function: &Function) -> bool {
        function.params.iter().any(|param| self.may_hold_collections(&function.local(param.local).ty))
    }

    pub(super) fn may_hold_collections(&self, ty: &Type) -> bool {
        fn has(ty: &Type, params_count: bool) -> bool {
            matches!(ty, Type::Seq(_) | Type::Array(..) | Type::Str | Type::Map(..))
                || params_count && matches!(ty, Type::Param(_))
                || ty.arguments().into_iter().any(|part| has(part, params_count))
        }
        let mut types = IndexSet::default();
        self.collect_types(ty, &mut types);
        let mut fields = types.iter().flat_map(|name| &self.data(*name).variants).flat_map(|variant| &variant.fields);
        has(ty, true) || fields.any(|field| has(&field.ty, false))
    }
}
