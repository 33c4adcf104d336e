//! The types that only specs have: functions, sets and multisets. Each is a struct of the library. The fields of a
//! function or a multiset are only how it runs: no expression reads them, and the prover does not know of them.

use super::{Breadth, Domain, Expr, ExprKind, Function, FunctionKind, Local, Name, PRELUDE, Quantifier, Type};

const SEQUENCES: &str = "std/seq";
const SETS: &str = "std/set";
const MULTISETS: &str = "std/multiset";
const VSTD: &str = "std/rust/vstd";

/// In a `req`, its argument is what must be mentioned for the lemma to be known without a call.
const TRIGGER: &str = "on_mention";

impl Name {
    pub fn set() -> Name {
        Name { module: SETS.into(), item: "Set".into() }
    }

    pub fn multiset() -> Name {
        Name { module: MULTISETS.into(), item: "Multiset".into() }
    }

    pub fn is_set(self) -> bool {
        self.item == "Set" && self.module == SETS
    }

    pub fn is_multiset(self) -> bool {
        self.item == "Multiset" && self.module == MULTISETS
    }

    pub fn is_spec_fn(self) -> bool {
        self.item == "spec_fn" && self.module == PRELUDE
    }

    pub fn hides_its_fields(self) -> bool {
        self.is_spec_fn() || self.is_multiset()
    }

    /// Whether it is in a module whose items never ask which values of a type parameter are valid. Its lemmas are proved
    /// for every value of the right shape, and its spec functions mean the same at all types of one shape.
    pub fn is_parametric(self) -> bool {
        [SEQUENCES, SETS, MULTISETS, VSTD].contains(&self.module.as_str())
    }
}

impl Type {
    pub fn spec_fn(params: &[Type], result: Type) -> Type {
        Type::Data(Name::prelude("spec_fn"), [Type::Tuple(params.into()), result].into())
    }

    /// The tuple of the parameters, and the result.
    pub fn as_spec_fn(&self) -> Option<(&Type, &Type)> {
        match self {
            Type::Data(name, args) if name.is_spec_fn() => Some((&args[0], &args[1])),
            _ => None,
        }
    }

    pub fn multiset_element(&self) -> Option<&Type> {
        match self {
            Type::Data(name, args) if name.is_multiset() => args.first(),
            _ => None,
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Type::Data(name, _) if name.is_set())
    }

    pub fn hides_its_fields(&self) -> bool {
        matches!(self, Type::Data(name, _) if name.hides_its_fields())
    }
}

impl Quantifier {
    pub fn gives_a_truth(self) -> bool {
        matches!(self, Quantifier::Forall | Quantifier::Exists)
    }
}

impl Expr {
    /// Of a quantifier or a `choose` over a whole type: its variable.
    pub fn searched_variable(&self) -> Option<Local> {
        match self.kind {
            ExprKind::Quantify { quantifier: Quantifier::Closure, .. } => None,
            ExprKind::Quantify { variable, domain: Domain::Type | Domain::Wider(_), .. } => Some(variable),
            _ => None,
        }
    }
}

impl Function {
    /// The values that the parameter at `position` takes, however the function is proved.
    pub fn least_breadth(&self, position: usize) -> Breadth {
        self.ties.breadths.get(position).copied().unwrap_or(Breadth::Held)
    }

    /// Of a library lemma that needs no call: each set of terms whose mention brings it in.
    pub fn triggers(&self) -> impl Iterator<Item = &[Expr]> {
        let is_routine = self.kind == FunctionKind::Lemma && self.name.is_parametric() && self.bounds.is_empty();
        let clauses = if is_routine { &self.requires[..] } else { &[] };
        let marks =
            clauses.iter().filter_map(|clause| clause.expr.as_call()).filter(|call| call.callee.item == TRIGGER);
        marks.flat_map(|call| call.values()).map(|terms| match &terms.kind {
            ExprKind::Construct(_, several) => &several[..],
            _ => std::slice::from_ref(terms),
        })
    }

    /// The calls in its first trigger, outermost first.
    pub fn triggering_calls(&self) -> impl Iterator<Item = &super::Call> {
        self.triggers().take(1).flatten().flat_map(Expr::descendants).filter_map(Expr::as_call)
    }
}
