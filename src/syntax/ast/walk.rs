//! The code inside an expression. Loop clauses, claims and patterns are not code.

use super::{Block, Concurrent, Condition, Domain, Expr, ExprKind, LoopKind, StatementKind};

impl Expr {
    /// Itself and all the code in it, each before its parts.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.children().into_iter().rev())))
    }

    fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Path(_) | Hole(_) | Continue(_) => Vec::new(),
            Labeled { body: only, .. } | Try(only) | Let { value: only, .. } => vec![only],
            Range(range) => range.lo.as_deref().into_iter().chain(range.hi.as_deref()).collect(),
            Macro { args, .. } => args.iter().collect(),
            Tuple(parts) | Array(parts) | Call { args: parts, .. } => parts.iter().collect(),
            Unary { operand: only, .. }
            | Cast { value: only, .. }
            | Is { value: only, .. }
            | Field { base: only, .. }
            | TupleField { base: only, .. }
            | Old(only)
            | Closure { body: only, .. }
            | Quantifier { domain: Domain::Type(_), body: only, .. } => vec![only],
            Repeat { value: left, count: right }
            | Binary { left, right, .. }
            | Power { base: left, exponent: right }
            | Assign { place: left, value: right, .. }
            | Index { base: left, index: right } => vec![left, right],
            Quantifier { domain: Domain::Range { lo, hi }, body, .. } => vec![lo, hi, body],
            Struct { fields, base, .. } => fields.iter().map(|field| &field.value).chain(base.as_deref()).collect(),
            Chain { first, rest } => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            Instantiated { call, .. } => vec![call],
            MethodCall { receiver, args, .. } => [&**receiver].into_iter().chain(args).collect(),
            Slice { base, range } => {
                [&**base].into_iter().chain(range.lo.as_deref()).chain(range.hi.as_deref()).collect()
            }
            Block(block) | Proof(block) => block.code(),
            If { condition, then, otherwise } => {
                [condition.code()].into_iter().chain(then.code()).chain(otherwise.as_deref()).collect()
            }
            Match { scrutinee, arms } => {
                let arms = arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body]));
                [&**scrutinee].into_iter().chain(arms).collect()
            }
            Loop(looped) => {
                let head = match &looped.kind {
                    LoopKind::Forever => Vec::new(),
                    LoopKind::While(condition) => vec![condition.code()],
                    LoopKind::For { lo, hi, .. } => vec![lo, hi],
                    LoopKind::ForEach { sequence, .. } => vec![sequence],
                };
                [head, looped.body.code()].concat()
            }
            Perform(perform) => perform.args.iter().collect(),
            Concurrent(concurrent) => concurrent.code(),
            Return(value) | Break { value, .. } => value.as_deref().into_iter().collect(),
        }
    }
}

impl Block {
    fn code(&self) -> Vec<&Expr> {
        let statements = self.statements.iter().flat_map(|statement| match &statement.kind {
            StatementKind::Let { value, .. } | StatementKind::Expr(value) => vec![value],
            StatementKind::LetElse { value, otherwise, .. } => [value].into_iter().chain(otherwise.code()).collect(),
            StatementKind::Assert { by, .. } => by.iter().flat_map(Block::code).collect(),
            StatementKind::Step(step) => step.block().into_iter().flat_map(Block::code).collect(),
            StatementKind::Declare { .. } | StatementKind::Assume(_) | StatementKind::Reveal(_) => Vec::new(),
        });
        statements.chain(self.tail.as_deref()).collect()
    }
}

impl Condition {
    fn code(&self) -> &Expr {
        let (Condition::Bool(value) | Condition::Let { value, .. }) = self;
        value
    }
}

impl Concurrent {
    fn code(&self) -> Vec<&Expr> {
        match self {
            Concurrent::Task(only) | Concurrent::Await(only) => vec![only],
            Concurrent::Group { tasks, .. } => tasks.iter().collect(),
            Concurrent::Cancel(_) => Vec::new(),
            Concurrent::Acquire { body, .. } => body.code(),
        }
    }
}
