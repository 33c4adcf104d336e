//! A generic function at the types and the evidence that a call gives it.

use super::{
    Bound, Call, Evidence, Expr, ExprKind, Function, Impl, ImplId, Instance, Name, Node, Origin, Program, Type,
};

/// How deep an example may nest impls for its type's arguments.
const MAX_EXAMPLE_DEPTH: u32 = 8;

impl Instance {
    /// Of a function without bounds.
    pub fn new(name: Name, type_args: &[Type]) -> Instance {
        Instance { name, type_args: type_args.to_vec(), evidence: Vec::new() }
    }

    /// This one, as it is inside an instance that has `types` and `given`.
    pub fn substitute(&self, types: &[Type], given: &[Evidence]) -> Instance {
        substituted(self.name, &self.type_args, &self.evidence, types, given)
    }
}

fn substituted(name: Name, args: &[Type], evidence: &[Evidence], types: &[Type], given: &[Evidence]) -> Instance {
    let type_args = args.iter().map(|ty| ty.substitute(types)).collect();
    Instance { name, type_args, evidence: evidence.iter().map(|each| each.substitute(types, given)).collect() }
}

impl Call {
    /// The callee, as it is called inside an instance that has `types` and `given`.
    pub fn instance(&self, types: &[Type], given: &[Evidence]) -> Instance {
        substituted(self.callee, &self.type_args, &self.evidence, types, given)
    }

    pub fn substitute(&mut self, types: &[Type], given: &[Evidence]) {
        Instance { type_args: self.type_args, evidence: self.evidence, .. } = self.instance(types, given);
    }
}

impl Expr {
    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }
}

impl ImplId {
    pub fn node(self) -> Node {
        match self {
            ImplId::Declared(name) => Node::Impl(name),
            ImplId::Closure(runner) => Node::Function(runner),
        }
    }
}

impl Function {
    /// At its own type parameters and bounds.
    pub fn generic_instance(&self) -> Instance {
        let (type_args, evidence) = (Type::parameters(self.type_params.len()), Evidence::identity(&self.bounds));
        Instance { name: self.name, type_args, evidence }
    }

    pub fn has_trait_bounds(&self) -> bool {
        self.bounds.iter().any(|bound| bound.of_trait().is_some())
    }
}

impl Program {
    /// The instance at which a generic function is run: the first type of the user's that has the bounds, and else
    /// `u8`. A bound that nothing meets stays open, as that of a function parameter does.
    pub fn example(&self, function: &Function) -> Instance {
        let mut example = function.generic_instance();
        for (param, ty) in (0..).zip(&mut example.type_args) {
            let traits = || function.bounds.iter().filter(|bound| bound.param == param).filter_map(|it| it.of_trait());
            let is_users = |its: &Impl| {
                let mut methods = its.methods.iter().filter_map(|(_, own)| self.get(*own));
                its.type_params.is_empty() && methods.any(|own| own.origin == Origin::User)
            };
            let mut offered = traits().flat_map(|of| self.impls().filter(move |its| its.of == of && is_users(its)));
            let found = offered.find(|its| traits().all(|of| self.some_impl(of, &its.target, 0).is_some()));
            *ty = found.map_or(Type::U8, |its| its.target.clone());
        }
        let found = self.some_evidence(&function.bounds, &example.type_args, 0);
        example.evidence = found.into_iter().zip(example.evidence).map(|(found, open)| found.unwrap_or(open)).collect();
        example
    }

    /// A trait's ancestors come from its impl, since its laws hold only with those.
    fn some_evidence(&self, bounds: &[Bound], types: &[Type], depth: u32) -> Vec<Option<Evidence>> {
        let of_bound = |bound: &Bound| self.some_impl(bound.of_trait()?, &types[usize::from(bound.param)], depth);
        let mut found: Vec<Option<Evidence>> = bounds.iter().map(of_bound).collect();
        for (position, bound) in bounds.iter().enumerate() {
            let Some(Evidence::Impl(ImplId::Declared(name), types, inner)) = found[position].clone() else { continue };
            let its = self.implementation(name);
            for (ancestor, evidence) in self.trait_named(its.of).ancestors.iter().zip(&its.ancestors) {
                let slot = bounds.iter().position(|other| *other == Bound::by_trait(bound.param, *ancestor));
                found[slot.expect("bounds are closed")] = Some(evidence.substitute(&types, &inner));
            }
        }
        found
    }

    fn some_impl(&self, of: Name, ty: &Type, depth: u32) -> Option<Evidence> {
        let impls = self.impls().filter(|its| its.of == of && depth < MAX_EXAMPLE_DEPTH);
        let fitting = impls.filter_map(|its| Some((its, its.target.arguments_for(ty)?)));
        let (its, types) = fitting.min_by_key(|(its, _)| matches!(its.target, Type::Param(_)))?;
        let inner = self.some_evidence(&its.bounds, &types, depth + 1).into_iter().collect::<Option<_>>()?;
        Some(Evidence::Impl(ImplId::Declared(its.name), types.into(), inner))
    }
}
