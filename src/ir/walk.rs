//! A node's children, defined once for reading and for rewriting.

use super::{Arg, Domain, Ending, Expr, ExprKind, Name, Place, Step, Type};

macro_rules! children {
    ($visit:ident, $visit_place:ident $(, $mutable:tt)?) => {
        impl Place {
            pub fn $visit_place<'a>(&'a $($mutable)? self, visit: &mut dyn FnMut(&'a $($mutable)? Expr)) {
                for step in & $($mutable)? self.steps {
                    match step {
                        Step::Field(_) | Step::Payload(..) => {}
                        Step::Index(_, index) | Step::Key(_, index) => visit(index),
                        Step::Range(_, lo, hi) => {
                            visit(lo);
                            visit(hi);
                        }
                    }
                }
            }
        }

        impl Expr {
            /// Visits each direct child, clauses and measures included.
            pub fn $visit<'a>(&'a $($mutable)? self, visit: &mut dyn FnMut(&'a $($mutable)? Expr)) {
                match & $($mutable)? self.kind {
                    ExprKind::Bool(_)
                    | ExprKind::Int(_)
                    | ExprKind::Text(_)
                    | ExprKind::Local(_)
                    | ExprKind::Old(_)
                    | ExprKind::Break
                    | ExprKind::Continue
                    | ExprKind::Reveal(_)
                    | ExprKind::Transition(..)
                    | ExprKind::Arbitrary
                    | ExprKind::Hole { .. } => {}
                    ExprKind::Not(child)
                    | ExprKind::Negate(child)
                    | ExprKind::Cast(child, _)
                    | ExprKind::Is(child, _)
                    | ExprKind::Field { of: child, .. }
                    | ExprKind::Let(_, child)
                    | ExprKind::Return(child)
                    | ExprKind::Start(child)
                    | ExprKind::Assume(child)
                    | ExprKind::Ghost(child)
                    | ExprKind::Conform(child) => visit(child),
                    ExprKind::Binary(_, first, second)
                    | ExprKind::Count { sequence: first, predicate: second, .. } => {
                        visit(first);
                        visit(second);
                    }
                    ExprKind::Prim(_, children) | ExprKind::Construct(_, children) | ExprKind::Block(children) => {
                        children.into_iter().for_each(visit)
                    }
                    ExprKind::If(condition, then, otherwise) => {
                        visit(condition);
                        visit(then);
                        visit(otherwise);
                    }
                    ExprKind::Assign(place, value) => {
                        visit(value);
                        place.$visit_place(visit);
                    }
                    ExprKind::Mutate(place, _, operands) => {
                        operands.into_iter().for_each(&mut *visit);
                        place.$visit_place(visit);
                    }
                    ExprKind::Call(call) => {
                        for arg in & $($mutable)? call.args {
                            match arg {
                                Arg::Value(value) => visit(value),
                                Arg::Place(place) => place.$visit_place(visit),
                            }
                        }
                    }
                    ExprKind::Loop(looped) => {
                        for clause in & $($mutable)? looped.invariants {
                            visit(& $($mutable)? clause.expr);
                        }
                        if let Ending::Measure(measure) = & $($mutable)? looped.ending {
                            (& $($mutable)? measure.parts).into_iter().for_each(&mut *visit);
                        }
                        visit(& $($mutable)? looped.condition);
                        visit(& $($mutable)? looped.body);
                    }
                    ExprKind::Assert { clauses, by } => {
                        if let Some(by) = by {
                            visit(by);
                        }
                        for clause in clauses {
                            visit(& $($mutable)? clause.expr);
                        }
                    }
                    ExprKind::Quantify { domain, body, .. } => {
                        if let Domain::Range(lo, hi) = domain {
                            visit(lo);
                            visit(hi);
                        }
                        visit(body);
                    }
                }
            }
        }
    };
}

children!(each_child, each_index);
children!(each_child_mut, each_index_mut, mut);

impl Expr {
    /// This node and all below it, parents first.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = Vec::with_capacity(16);
        pending.push(self);
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            let first_child = pending.len();
            next.each_child(&mut |child| pending.push(child));
            pending[first_child..].reverse();
            Some(next)
        })
    }

    /// Changes this node and all below it, children first.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        self.each_child_mut(&mut |child| child.rewrite(change));
        change(self);
    }

    /// Whether a child of this node is code if the node is, rather than in spec mode.
    pub fn runs(&self, child: &Expr) -> bool {
        match &self.kind {
            ExprKind::Assert { .. }
            | ExprKind::Assume(_)
            | ExprKind::Ghost(_)
            | ExprKind::Quantify { .. }
            | ExprKind::Count { .. } => false,
            ExprKind::Construct(..) => !self.makes_ghost(),
            ExprKind::Loop(looped) => std::ptr::eq(child, &looped.condition) || std::ptr::eq(child, &looped.body),
            _ => true,
        }
    }

    /// The places that this node itself changes.
    pub fn places(&self) -> Vec<&Place> {
        match &self.kind {
            ExprKind::Assign(place, _) | ExprKind::Mutate(place, ..) | ExprKind::Transition(place, _) => vec![place],
            ExprKind::Hole { changes, .. } => changes.iter().collect(),
            ExprKind::Call(call) => call
                .args
                .iter()
                .filter_map(|arg| match arg {
                    Arg::Place(place) => Some(place),
                    Arg::Value(_) => None,
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The types that this node itself names. A type argument need not be that of any value.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        let arguments = if let ExprKind::Call(call) = &self.kind { &call.type_args[..] } else { &[] };
        [&self.ty].into_iter().chain(arguments)
    }

    pub fn ranges_over_a_type(&self) -> bool {
        self.descendants().any(|node| node.searched_variable().is_some())
    }

    /// Every function called here or below.
    pub fn callees(&self) -> impl Iterator<Item = Name> {
        self.descendants().filter_map(|expr| match &expr.kind {
            ExprKind::Call(call) => Some(call.callee),
            _ => None,
        })
    }
}
