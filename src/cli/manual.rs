//! `forge completions`, `forge man` and `forge skill`: what is made from the command line's grammar.

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::Arguments;
use super::destination::{Force, is_standard_output};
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
    #[command(flatten)]
    force: Force,
}

const AFTERWORD: &str = "\
Without a command, forge opens the workspace, as `forge repl` does. `forge skill` prints a summary of the language.

The exit status is 0 if all holds; 1 for a fault, an open goal or a source error; 2 for bad usage or a file that \
cannot be read; and 3 for forge's own failure.

FORGE_CACHE_DIR names the folder of the cache, FORGE_CACHE_LIMIT gives its size in megabytes, and NO_COLOR turns colour off.";

pub fn completions(Completions { shell }: Completions) -> Result<u8, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "forge", &mut script);
    print_verbatim(&String::from_utf8_lossy(&script)).map(|_| 0)
}

pub fn man(Man { out, force }: Man) -> Result<u8, Failure> {
    let mut command = Arguments::command().after_help(AFTERWORD).disable_help_subcommand(true);
    command.build();
    let page = |command: &clap::Command| {
        let (manual, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
        manual.render(&mut text).expect("a vector takes any bytes");
        (manual.get_filename(), text)
    };
    let Some(folder) = out.filter(|out| !is_standard_output(out)) else {
        return print_verbatim(&String::from_utf8_lossy(&page(&command).1)).map(|_| 0);
    };
    fs::create_dir_all(&folder).map_err(|error| file_failure("write to", &folder, &error))?;
    let commands = command.get_subcommands().filter(|command| !command.is_hide_set());
    for (name, text) in commands.chain([&command]).map(page) {
        force.write_stamped(&folder.join(name), &text, session::Stamp::Comment(r#".\""#))?;
    }
    Ok(0)
}

pub fn skill() -> Result<u8, Failure> {
    let grammar = Arguments::command();
    let shown = grammar.get_subcommands().filter(|command| !command.is_hide_set());
    let summary =
        |command: &clap::Command| (command.get_name().into(), command.get_about().unwrap_or_default().to_string());
    print_verbatim(&session::skill(&Vec::from_iter(shown.map(summary)))).map(|_| 0)
}
