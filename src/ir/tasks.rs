//! Concurrency. Only starting a task is a node; the rest are boundaries of the library that forge itself performs.

use indexmap::IndexSet;

use super::{Expr, ExprKind, Local, Name, Type};

/// The module that every other one sees.
pub const PRELUDE: &str = "std/prelude";

/// The library's module for what only the checker may call.
pub const TASKS: &str = "std/tasks";

/// The variants of `Task<T>`: the number of a real task, or the value of one that has ended.
pub const RUNNING: u32 = 0;
pub const FINISHED: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Intrinsic {
    Join,
    First,
    Cancel,
    Forget,
    Keep,
    Channel,
    Send,
    Receive,
    Acquire,
    Release,
}

impl Intrinsic {
    const ALL: [Intrinsic; 10] = {
        use Intrinsic::*;
        [Join, First, Cancel, Forget, Keep, Channel, Send, Receive, Acquire, Release]
    };

    fn home(self) -> (&'static str, &'static str) {
        match self {
            Intrinsic::Join => (TASKS, "join"),
            Intrinsic::First => (TASKS, "first_to_finish"),
            Intrinsic::Cancel => (TASKS, "cancel"),
            Intrinsic::Forget => (TASKS, "forget"),
            Intrinsic::Keep => (TASKS, "keep"),
            Intrinsic::Channel => (TASKS, "channel"),
            Intrinsic::Send => (PRELUDE, "send"),
            Intrinsic::Receive => (PRELUDE, "recv"),
            Intrinsic::Acquire => (TASKS, "acquire"),
            Intrinsic::Release => (TASKS, "release"),
        }
    }

    pub fn name(self) -> Name {
        Name { module: self.home().0.into(), item: self.home().1.into() }
    }

    pub fn of(name: Name) -> Option<Intrinsic> {
        Intrinsic::ALL.into_iter().find(|each| each.home() == (name.module.as_str(), name.item.as_str()))
    }
}

impl Name {
    pub fn prelude(item: &str) -> Name {
        Name { module: PRELUDE.into(), item: item.into() }
    }

    /// Whether it is a function of the prelude that stands behind a form of the language, so that no program names it.
    pub fn is_internal(self) -> bool {
        let item = self.item.as_str();
        let is_listed = ["repeated", "unwrap_ok", "to_byte", "exact_power", "digits_within", "asserted", "not_reached"]
            .contains(&item);
        self.module == PRELUDE && (is_listed || item.starts_with("string_") || item.ends_with("_to_string"))
    }

    /// The `String` of Rust files, a struct around its characters.
    pub fn text() -> Name {
        Name { module: "std/rust/strings".into(), item: "String".into() }
    }

    /// Of a boundary: whether forge itself performs it.
    pub fn is_built_in(self) -> bool {
        self.module == PRELUDE || self.module == TASKS
    }
}

impl Type {
    pub fn task(result: Type) -> Type {
        Type::Data(Name { module: TASKS.into(), item: "Task".into() }, [result].into())
    }

    /// The `T` of a `Task<T>`.
    pub fn task_result(&self) -> Option<&Type> {
        match self {
            Type::Data(name, arguments) if name.module == TASKS => arguments.first(),
            _ => None,
        }
    }
}

impl Expr {
    /// The variables that it reads and does not bind.
    pub fn captures(&self) -> IndexSet<Local> {
        let (mut read, mut bound) = (IndexSet::new(), IndexSet::new());
        for node in self.descendants() {
            read.extend(node.places().iter().map(|place| place.root));
            match &node.kind {
                ExprKind::Local(local) => drop(read.insert(*local)),
                ExprKind::Let(local, _)
                | ExprKind::Quantify { variable: local, .. }
                | ExprKind::Count { element: local, .. } => drop(bound.insert(*local)),
                _ => {}
            }
        }
        &read - &bound
    }

    pub fn starts_tasks(&self) -> bool {
        self.descendants().any(|node| matches!(node.kind, ExprKind::Start(_)))
    }
}
