//! `forge doctor`: tries each thing that forge needs of the machine, by proving, building and running a small program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;
use serde_json::json;

use super::arguments::Verify;
use super::output::{Failure, file_failure, print, print_json};
use super::setup::{Setup, cache_folder};
use crate::host::Watching;
use crate::session::certificate::Tools;
use crate::session::report::{Diagnostic, SCHEMA};
use crate::session::{Batch, BatteryMode, Build, Engine, reason, terminal_safe};

#[derive(clap::Args)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const PROGRAM: &str = "fn double(x: u8) -> u8 req x < 128 ens result == 2 * x fx pure { x + x }\n";

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    ok: bool,
    /// Verification cannot do without it.
    required: bool,
    detail: String,
}

fn finding(name: &'static str, outcome: Result<String, String>) -> Finding {
    Finding { name, ok: outcome.is_ok(), required: name == "z3", detail: outcome.unwrap_or_else(|why| why) }
}

pub fn doctor(options: Options) -> Result<u8, Failure> {
    let folder = tempfile::tempdir().map_err(|error| file_failure("write to", &std::env::temp_dir(), &error))?;
    let source = folder.path().join("doctor.th");
    // The manifest keeps any project around the current folder out of it.
    let written = fs::write(&source, PROGRAM)
        .and_then(|()| fs::write(folder.path().join("forge.toml"), "version = 1\nname = \"doctor\"\n"));
    written.map_err(|error| file_failure("write", &source, &error))?;
    let (engine, battery) = (Some(Engine::Z3), Some(BatteryMode::Off));
    let verify = Verify { paths: vec![source], no_cache: true, engine, battery, ..Verify::default() };
    let mut batch = Setup::new(&verify, Watching::Never)?.batch;
    let z3 = finding("z3", prove(&batch));
    batch.settings.engine = Engine::Fast;
    let binary = folder.path().join("double");
    let compiler = build(&batch, &binary);
    let sandbox =
        compiler.as_ref().map_err(|_| "not tried, since nothing could be built".into()).and_then(|_| run(&binary));
    let landlock = match batch.host.builder.iter().any(|builder| builder.has_landlock()) {
        true => Ok("a built program opens only the paths in its effect row".into()),
        false => Err("this kernel lacks it, so a built program that is confined to paths does not start".into()),
    };
    let optional = [
        ("rustc", compiler),
        ("sandbox", sandbox),
        ("landlock", landlock),
        ("cache", cache(cache_folder(&Verify::default()))),
    ];
    let findings: Vec<Finding> =
        [z3].into_iter().chain(optional.map(|(name, outcome)| finding(name, outcome))).collect();
    let (ok, tools) = (findings.iter().all(|each| each.ok || !each.required), Tools::present());
    if options.json {
        print_json(&json!({"schema": SCHEMA, "ok": ok, "tools": tools, "checks": findings}))?;
    } else {
        let line = |each: &Finding| {
            let mark = if each.ok {
                '✓'
            } else if each.required {
                '✗'
            } else {
                '~'
            };
            format!("{mark} {:9}{}\n", each.name, terminal_safe(&each.detail))
        };
        print(&format!(
            "forge {} (build {})\n{}",
            tools.forge,
            tools.build,
            String::from_iter(findings.iter().map(line))
        ))?;
    }
    Ok(u8::from(!ok))
}

fn first_error(said: &[Diagnostic]) -> String {
    let error = said.iter().find(|said| said.is_error());
    let words = error.into_iter().flat_map(|error| [Some(error.message.as_str()), error.help.as_deref()]).flatten();
    Some(Vec::from_iter(words).join("; "))
        .filter(|text| !text.is_empty())
        .unwrap_or("a true goal was not proved".into())
}

fn prove(batch: &Batch) -> Result<String, String> {
    let report = batch.check(&|_| {}).report;
    match report.ok && report.stats.solver_queries > 0 {
        true => Ok(format!("{}; it proved a function", Tools::present().z3)),
        false => Err(first_error(&report.diagnostics)),
    }
}

fn build(batch: &Batch, binary: &Path) -> Result<String, String> {
    let wanted = Build {
        entry: Some("double".into()),
        out: Some(binary.into()),
        tools_folder: Some(".".into()),
        ..Build::default()
    };
    let built = batch
        .build(&wanted, &|_| {})
        .1
        .map_err(|said| format!("only `forge build` needs it: {}", first_error(&said)))?;
    let compiler = built.certificate.artifact.and_then(|artifact| artifact.compiler).unwrap_or_default();
    Ok(format!("{}; it built a program", compiler.trim_start_matches("rustc ")))
}

fn run(binary: &Path) -> Result<String, String> {
    let ran = Command::new(binary)
        .arg("21")
        .output()
        .map_err(|error| format!("a built program cannot start: {}", reason(&error)))?;
    match ran.stdout == b"42\n" {
        true => Ok("that program ran under its seccomp filter".into()),
        false => {
            Err(format!("a built program ended with {}: {}", ran.status, String::from_utf8_lossy(&ran.stderr).trim()))
        }
    }
}

fn cache(folder: Option<PathBuf>) -> Result<String, String> {
    let folder = folder.ok_or("there is no folder for it; set FORGE_CACHE_DIR")?;
    let tried = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    let unwritable = |error| format!("cannot write to `{}`: {}; set FORGE_CACHE_DIR", folder.display(), reason(&error));
    tried.map(|_| folder.display().to_string()).map_err(unwritable)
}
