//! The command line's grammar. Its comments are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand};

use super::destination::Force;
use crate::session::repairs::RepairKind;
use crate::session::report::Level;
use crate::session::{BatteryMode, Checks, Emit, Engine, Fallback, Overflow, Shard};

/// A terminal workspace for writing proved programs.
#[derive(Parser)]
#[command(name = "forge", version)]
#[command(after_help = "Without a command, forge opens the workspace, as `forge repl` does.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Use line mode instead of the full screen
    #[arg(long)]
    pub plain: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the workspace: define items, see them verified, and evaluate expressions
    Repl(Repl),
    /// Verify again whenever a file is saved
    Watch(Live),
    /// Verify once
    Check(Check),
    /// Offer verified edits: invariants, small patches and contract changes
    Repair(Repair),
    /// Run a function in the interpreter
    Run(Run),
    /// Make a sandboxed native program, or Rust, of what is verified
    Build(Build),
    /// Show the goals that are left, or explain one
    Goal(Goal),
    /// Put code in a hole, or search for some, and verify again
    Fill(Fill),
    /// Check a value against its type, and turn JSON into a literal or back
    Value(super::value::Options),
    /// List what is taken on trust, and write or re-check a certificate
    Audit(Audit),
    /// Prove each contract the same, stronger or weaker than at a git revision
    Diff(super::diff::Options),
    /// Show contracts without their bodies, and record a verdict on each
    Review(Review),
    /// Lay source files out in the one style
    Fmt(super::fmt::Options),
    /// Take a course in the workspace, from a first contract to a sandboxed program
    Learn(Learn),
    /// Run a transcript or a bug report again, and show any difference
    Replay(Replay),
    /// Write goals, or code and contracts, for another tool
    Export(super::export::Options),
    /// Write HTML documentation, with contracts and levels
    Doc(super::doc::Options),
    /// Print the language and the work loop, for a coding agent
    Skill,
    /// Try Z3, rustc and the sandbox on this machine
    Doctor(super::doctor::Options),
    /// Pack sources, options, versions and solver queries into an archive that `forge replay` runs again
    BugReport(super::bug_report::Options),
    /// Print a shell's completion script
    Completions(super::manual::Completions),
    /// Print the manual page
    Man(super::manual::Man),
    /// Serve the workspace and the prover as JSON-RPC 2.0, one message a line
    Serve(Serve),
    /// Serve the same as Model Context Protocol tools, on standard streams
    Mcp(Verify),
    /// Be a language server, on standard streams
    Lsp {
        #[command(flatten)]
        verify: Verify,
        /// Some editors add this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Start a project
    New {
        /// The folder to make
        path: PathBuf,
    },
}

/// Lists a plain enum's names in `--help` and in errors.
macro_rules! one_of {
    ($name:ty) => {
        PossibleValuesParser::new(<$name>::ALL.map(<$name>::as_str)).try_map(|text| text.parse::<$name>())
    };
}

#[derive(Args, Clone, Default)]
pub struct Verify {
    /// Files or folders [default: the current project]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    pub no_cache: bool,
    /// Keep the cache here [default: $FORGE_CACHE_DIR, or the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
    /// How many items to verify at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// What a vacuous or weak contract does [default: gate for a fn, warn for an atom]
    #[arg(long, value_name = "MODE", value_parser = one_of!(BatteryMode))]
    pub battery: Option<BatteryMode>,
    /// Prove that nothing overflows, or stop the program when something does [default: prove]
    #[arg(long, value_name = "MODE", value_parser = one_of!(Overflow))]
    pub overflow: Option<Overflow>,
    /// Fail if an item reaches only a lower level, and does not `#[accept]` that [default: L3]
    #[arg(long, value_name = "LEVEL", value_parser = PossibleValuesParser::new(["L1", "L2", "L3"]).try_map(|text| text.parse::<Level>()))]
    pub require: Option<Level>,
    /// The solver's budget for one item's hard goals [default: 2]
    #[arg(long, value_name = "SECONDS")]
    pub budget: Option<f64>,
    /// How far L2 unrolls loops, recursion and collections [default: 4]
    #[arg(long, value_name = "N")]
    pub bound: Option<u32>,
    /// Who proves goals; auto is the fast engine and then Z3 [default: auto]
    #[arg(long, value_parser = one_of!(Engine))]
    pub engine: Option<Engine>,
    /// Ask Z3 only when the fast engine gives up for one of these reasons [default: all]
    #[arg(long, value_name = "REASONS", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Fallback::ALL.map(Fallback::name)).try_map(|text| text.parse::<Fallback>()))]
    pub fallback_on: Option<Vec<Fallback>>,
    /// Show who closed each goal, and where the time went
    #[arg(long)]
    pub timings: bool,
}

#[derive(Args, Default)]
pub struct Live {
    #[command(flatten)]
    pub verify: Verify,
    /// Print lines instead of using the full screen
    #[arg(long, conflicts_with = "json")]
    pub plain: bool,
    /// Look for changes four times a second, where the file system sends no events
    #[arg(long)]
    pub poll: bool,
}

#[derive(Args, Default)]
pub struct Repl {
    #[command(flatten)]
    pub live: Live,
    /// Write the entries and their answers to this file, for `forge replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
    /// Watch and join the workspace of `forge serve --socket`, which has its own files and options
    #[arg(long, value_name = "SOCKET", conflicts_with_all = ["Verify", "record"])]
    pub attach: Option<PathBuf>,
}

#[derive(Args)]
pub struct Learn {
    /// A folder of lessons in Markdown [default: the built-in course]
    pub course: Option<PathBuf>,
    /// Open this lesson [default: where you left off]
    #[arg(long, value_name = "NUMBER")]
    pub lesson: Option<String>,
    /// List the lessons, and which are passed
    #[arg(long, conflicts_with = "lesson")]
    pub list: bool,
    /// For a teacher: check that each solution passes and that no exercise does as it is given
    #[arg(long, conflicts_with_all = ["lesson", "list", "dir"])]
    pub check: bool,
    /// Keep your files and progress here [default: in the user's state folder]
    #[arg(long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// Print lines instead of using the full screen
    #[arg(long)]
    pub plain: bool,
}

#[derive(Args)]
pub struct Replay {
    /// Transcripts, Markdown files with `transcript` code blocks, or a bug report
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Write the new answers into the file
    #[arg(long)]
    pub update: bool,
    /// Present it: show each entry with its notes, and run it on Enter
    #[arg(long)]
    pub step: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    pub no_cache: bool,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub verify: Verify,
    /// Verify only the Kth of N disjoint parts of the items
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// What to print
    #[arg(long, value_enum, default_value = "text", conflicts_with = "json")]
    pub format: Format,
    /// Also write the JSON report to this file; with `-`, print it instead of the text
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// The same as --json
    Json,
    /// A SARIF 2.1.0 log, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// For a command that has one path, and then arguments of its own.
#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.long("also").num_args(1).help("Another file or folder to load")))]
pub struct VerifyOne {
    #[command(flatten)]
    verify: Verify,
}

impl VerifyOne {
    pub fn with(self, path: Option<PathBuf>) -> Verify {
        Verify { paths: path.into_iter().chain(self.verify.paths).collect(), ..self.verify }
    }
}

#[derive(Args)]
pub struct Goal {
    /// A file or a folder [default: the current project]
    pub path: Option<PathBuf>,
    /// A goal such as 'f.ens#1', a hole such as '?0', or a function [default: every unproved goal]
    pub address: Option<String>,
    /// Say whether this holds there; the address may also be 'f.loop#1' or 'f:LINE'
    #[arg(long, value_name = "FACT", requires = "address", allow_hyphen_values = true, group = "question")]
    pub ask: Option<String>,
    /// List the facts that the goal's proof used
    #[arg(long, requires = "address", group = "question")]
    pub why: bool,
    /// Step through the counterexample; the address may also be a call
    #[arg(long, group = "question")]
    pub trace: bool,
    #[command(flatten)]
    pub options: VerifyOne,
}

#[derive(Args)]
pub struct Fill {
    /// A file or a folder
    pub path: PathBuf,
    /// The hole, as '?0', 0, 'f.?0' or 'f.hole#1'
    pub hole: String,
    /// An expression or statements; put `--` before code that starts with `-` [default: search for some]
    #[arg(allow_negative_numbers = true)]
    pub code: Option<String>,
    /// Do not write the file
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub options: VerifyOne,
}

#[derive(Args)]
pub struct Repair {
    #[command(flatten)]
    pub verify: Verify,
    /// Apply each item's best edit; a weaker contract only under `--only weaker`
    #[arg(long)]
    pub write: bool,
    /// Apply the edits with these numbers
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub apply: Vec<usize>,
    /// Look only for these kinds of edit; proof adds nothing but invariants, measures and hints
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = one_of!(RepairKind))]
    pub only: Vec<RepairKind>,
    /// Repair only this item
    #[arg(long, value_name = "NAME")]
    pub item: Option<String>,
    /// How long to search for each item [default: 20]
    #[arg(long, value_name = "SECONDS")]
    pub time: Option<f64>,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub verify: Verify,
    /// Listen on this Unix socket, for several clients, instead of on standard streams
    #[arg(long, value_name = "SOCKET")]
    pub socket: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    /// A file or a folder
    pub path: PathBuf,
    /// The function to run
    #[arg(long, value_name = "F", default_value = "main")]
    pub entry: String,
    /// One literal for each parameter, such as 7, '[1, 2]' or '"text"', or @FILE to read one
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    pub arguments: Vec<String>,
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub verify: Verify,
    /// The function to start from [default: main; for a library, every function]
    #[arg(long, value_name = "F")]
    pub entry: Option<String>,
    /// What to write [default: named after the entry]
    #[arg(long, short, value_name = "BIN")]
    pub out: Option<PathBuf>,
    /// What to make [default: bin]
    #[arg(long, value_name = "KIND", value_parser = one_of!(Emit))]
    pub emit: Option<Emit>,
    /// What is checked at run time: only what is not proved; every req and ens too; or inv, dec and assert as well
    #[arg(long, value_name = "MODE", default_value = "contracts")]
    #[arg(value_parser = PossibleValuesParser::new(["boundary", "contracts", "all"]).try_map(|text| serde_json::from_value::<Checks>(text.into())))]
    pub checks: Checks,
    /// Build for this target of rustc's, such as x86_64-unknown-linux-musl
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Args)]
pub struct Audit {
    #[command(flatten)]
    pub options: Verify,
    /// Only this item and what it calls
    #[arg(long, value_name = "NAME")]
    pub item: Option<String>,
    /// Write the certificate to this file; with `-`, print it instead of the text
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
    /// Prove the sources again under this certificate's options, without the cache, and compare
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["item", "out", "battery", "overflow", "require", "budget", "bound", "engine", "fallback_on"])]
    pub verify: Option<PathBuf>,
}

#[derive(Args)]
pub struct Review {
    /// Files or folders [default: the current project]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Record that this function's contract says what is meant; NAME or FILE:NAME
    #[arg(long, value_name = "NAME")]
    pub accept: Vec<String>,
    /// Record that it does not
    #[arg(long, value_name = "NAME")]
    pub reject: Vec<String>,
    /// Keep these words with the verdicts that --accept and --reject record
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub note: String,
    /// Give each unreviewed contract, as JSON, to this shell command: status 0 accepts it, and 1 rejects it
    #[arg(long, value_name = "COMMAND")]
    pub command: Option<String>,
    /// Fail unless every contract is accepted
    #[arg(long)]
    pub require_all: bool,
}
