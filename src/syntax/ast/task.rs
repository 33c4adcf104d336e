//! Concurrency: tasks, their groups, and resources.

use super::{Block, Expr, Ident, Path};

#[derive(Clone, Debug, PartialEq)]
pub enum Concurrent {
    /// `task { … }` or `async { … }`, with its block.
    Task(Expr),
    /// `task_group:all { … }` or `:any`.
    Group {
        is_any: bool,
        tasks: Vec<Expr>,
        /// A `let` names it, and an `await` or a `cancel` of that name follows.
        runs_on: bool,
    },
    /// `await e` or `e.await`.
    Await(Expr),
    Cancel(Ident),
    Acquire {
        resource: Path,
        body: Block,
    },
}

/// `resource db priority: 1 mode: exclusive;`
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub name: Ident,
    pub priority: i64,
    pub is_shared: bool,
}
