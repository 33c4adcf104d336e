//! Who rests on whom: a proof holds only given the contracts that it calls, transitively.

use rustc_hash::FxHashMap;

use crate::ir::{Name, Program};
use crate::threads;

/// For each function, those that depend on it directly.
pub struct Callers(FxHashMap<Name, Vec<Name>>);

impl Callers {
    pub fn of(program: &Program) -> Callers {
        let mut callers = FxHashMap::<Name, Vec<Name>>::default();
        let functions: Vec<_> = program.functions().collect();
        let dependencies = threads::each_small(&functions, |function| program.dependencies(function));
        for (function, callees) in functions.iter().zip(dependencies) {
            for callee in callees {
                callers.entry(callee).or_default().push(function.name);
            }
        }
        Callers(callers)
    }

    /// For each function, the first `limit` of `supports` that it reaches or is, as indexes into them.
    /// The limit keeps the time linear: the callers of a function that is full are full too.
    pub fn spread(&self, supports: &[Name], limit: usize) -> FxHashMap<Name, Vec<usize>> {
        let mut reached = FxHashMap::<Name, Vec<usize>>::default();
        for (index, support) in supports.iter().enumerate() {
            let mut pending = vec![*support];
            while let Some(function) = pending.pop() {
                let found = reached.entry(function).or_default();
                if found.len() < limit && found.last() != Some(&index) {
                    found.push(index);
                    pending.extend(self.0.get(&function).into_iter().flatten());
                }
            }
        }
        reached
    }
}
