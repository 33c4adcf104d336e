//! The `forge` binary, which is also its own solver worker.

use std::process::ExitCode;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == forge::prove::WORKER_ARGUMENT) {
        return forge::prove::worker_main();
    }
    ExitCode::SUCCESS
}
