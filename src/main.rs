//! The `forge` binary, which is also its own solver worker.

/// Checking a project is mostly making and walking small nodes, which this allocator keeps close together.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    forge::cli::main()
}
