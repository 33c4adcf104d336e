//! Tasks. One may never finish, so what its body learns is known only to those who have waited for it.

use super::{Executor, Flow};
use crate::ir::{Expr, FINISHED, RUNNING, Type};

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn start(&mut self, expr: &Expr, body: &Expr) -> Flow {
        let (finishes, sort) = (self.theory.fresh(&Type::Bool), self.theory.sort(&self.instantiate(&expr.ty)));
        let number = self.theory.terms.int(0);
        let running = self.theory.terms.construct(sort, RUNNING, &[number]);
        let finished = |executor: &mut Self| {
            let value = executor.value(body)?;
            Some(executor.theory.terms.construct(sort, FINISHED, &[value]))
        };
        self.branch(finishes, finished, |_| Some(running))
    }
}
