//! Forge's own failures, as messages.

use super::report::Diagnostic;
use crate::threads::{contain, deep};

/// Does `work` on a deep stack and waits for it.
pub fn on_deep_stack<T: Send>(doing: &str, work: impl FnOnce() -> T + Send) -> Result<T, Box<Diagnostic>> {
    let done = std::thread::scope(|scope| match deep().spawn_scoped(scope, || contain(work)) {
        Ok(thread) => thread.join().unwrap_or_else(|_| Err("its thread was lost".into())),
        Err(error) => Err(format!("no thread could be started: {error}")),
    });
    done.map_err(|cause| failure(doing, &cause).into())
}

pub fn failure(doing: &str, cause: &str) -> Diagnostic {
    Diagnostic::error(Diagnostic::INTERNAL, format!("forge failed while {doing}: {cause}"))
        .with_help("this is a fault in forge, not in your program; please report it with the source")
}
