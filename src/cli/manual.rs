//! `forge completions`, `forge man` and `forge skill`: what is made from the command line's grammar.

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::Arguments;
use super::output::{Failure, file_failure, print_verbatim};
use crate::session;

#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

#[derive(clap::Args)]
pub struct Man {
    /// Write forge.1, and a page for each command, into this folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

const AFTERWORD: &str = "\
Without a command, forge opens the workspace, as `forge repl` does. `forge skill` prints a summary of the language.

The exit status is 0 if all holds; 1 for a fault, an open goal or a source error; 2 for bad usage or a file that \
cannot be read; and 3 for forge's own failure.

FORGE_CACHE_DIR names the folder of the cache, and NO_COLOR turns colour off.";

pub fn completions(Completions { shell }: Completions) -> Result<u8, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "forge", &mut script);
    print_verbatim(&String::from_utf8_lossy(&script)).map(|_| 0)
}

pub fn man(Man { out }: Man) -> Result<u8, Failure> {
    let command = Arguments::command().after_help(AFTERWORD).disable_help_subcommand(true);
    let Some(folder) = out else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page).expect("a vector takes any bytes");
        return print_verbatim(&String::from_utf8_lossy(&page)).map(|_| 0);
    };
    let written = fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(command, &folder));
    written.map(|()| 0).map_err(|error| file_failure("write to", &folder, &error))
}

pub fn skill() -> Result<u8, Failure> {
    let grammar = Arguments::command();
    let shown = grammar.get_subcommands().filter(|command| !command.is_hide_set());
    let summary =
        |command: &clap::Command| (command.get_name().into(), command.get_about().unwrap_or_default().to_string());
    print_verbatim(&session::skill(&Vec::from_iter(shown.map(summary)))).map(|_| 0)
}
