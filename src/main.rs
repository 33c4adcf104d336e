//! The `forge` binary, which is also its own solver worker.

fn main() -> std::process::ExitCode {
    forge::cli::main()
}
