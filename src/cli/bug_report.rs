//! `forge bug-report` packs a verification into one file, and `forge replay` runs it again and compares.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use similar::TextDiff;

use super::arguments::Verify;
use super::conclude;
use super::destination::{Force, is_standard_output};
use super::output::{Failure, file_failure, print, print_json, with_progress};
use super::setup::Setup;
use crate::host::{self, BugReport, Recorder, Watching};
use crate::session::certificate::Tools;
use crate::session::report::SCHEMA;
use crate::session::{Batch, Host, render, terminal_safe};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    verify: Verify,
    /// The archive to write
    #[arg(long, short, value_name = "FILE", default_value = "forge-bug-report.tar.gz")]
    out: PathBuf,
    #[command(flatten)]
    force: Force,
}

pub fn pack(Options { verify, out, force }: Options) -> Result<u8, Failure> {
    let (json, mut batch) = (verify.json, Setup::new(&Verify { no_cache: true, ..verify }, Watching::Never)?.batch);
    let queries = tempfile::tempdir().map_err(|error| file_failure("write to", &std::env::temp_dir(), &error))?;
    let recorder = Arc::new(Recorder::over(batch.host.files));
    batch.host.files = recorder.clone();
    batch.settings.query_folder = Some(queries.path().into());
    let loaded = batch.contracts().0;
    if loaded.report.exit_status() == 2 && recorder.recording().texts.values().all(Result::is_err) {
        return conclude(&loaded, json);
    }
    let write = |outcome| {
        let (options, paths, files) = (batch.settings.clone(), batch.paths.clone(), recorder.recording().clone());
        let (version, tools, platform) = (BugReport::VERSION, Tools::present(), format!("{ARCH} {OS}"));
        let report = BugReport { version, tools, platform, options, paths, files, outcome };
        let (archive, count) = report.pack(queries.path()).map_err(|error| file_failure("write", &out, &error))?;
        force.write(&out, &archive, &|old| BugReport::read(old).is_ok()).map(|()| count)
    };
    // If the fault is a hang or a crash, this first version is what is left.
    if !is_standard_output(&out) {
        write(None)?;
    }
    let report = with_progress(|progress| batch.check(progress)).report;
    let queries = write(Some(json!(report)))?;
    if is_standard_output(&out) {
        return Ok(0);
    }
    let recording = recorder.recording();
    let sources: Vec<&str> = recording.texts.iter().filter(|(_, text)| text.is_ok()).map(|(name, _)| &**name).collect();
    if json {
        print_json(
            &json!({"schema": SCHEMA, "ok": true, "file": out.display().to_string(), "sources": sources, "queries": queries}),
        )?;
    } else {
        let listed: String = sources.iter().map(|name| format!("  {name}\n")).collect();
        let said = format!("wrote {}, with {queries} solver queries and the whole text of:\n{listed}", out.display());
        print(&(render::summary(&report) + &terminal_safe(&said)))?;
    }
    Ok(0)
}

pub fn replay(path: &Path) -> Result<u8, Failure> {
    let BugReport { tools, platform, options, paths, files, outcome, .. } =
        std::fs::File::open(path).and_then(BugReport::read).map_err(|error| file_failure("replay", path, &error))?;
    let real = host::host(".".into(), Watching::Never, None)
        .map_err(|error| file_failure("find", "forge".as_ref(), &error))?;
    let host = Host { files: Arc::new(Recorder::replaying(files)), builder: None, ..real };
    let update = with_progress(|progress| Batch { host, settings: options, paths }.check(progress));
    print(&(render::update(&update) + &render::summary(&update.report)))?;
    let mut said = String::new();
    if tools != Tools::present() {
        said +=
            &format!("recorded by forge {} (build {}) with Z3 {} on {platform}\n", tools.forge, tools.build, tools.z3);
    }
    let (then, now) = (outcome.as_ref().map(verdicts), verdicts(&json!(update.report)));
    said += &match &then {
        None => "the recorded run never ended, and this one did\n".into(),
        Some(then) if *then == now => "the same as was recorded\n".into(),
        Some(then) => {
            TextDiff::from_lines(then, &now).unified_diff().context_radius(0).header("recorded", "replayed").to_string()
        }
    };
    print(&terminal_safe(&said))?;
    Ok(u8::from(then != Some(now)))
}

/// What a report decides, at a line for each message, item and goal; not how long that took, nor which engine did it.
fn verdicts(report: &Value) -> String {
    fn each<'a>(parent: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
        parent[list].as_array().into_iter().flatten()
    }
    let line = |of: &Value, fields: &[&str]| {
        let values = fields.iter().filter_map(|field| of.pointer(field)).filter(|value| !value.is_null());
        Vec::from_iter(values.map(|value| value.as_str().map_or(value.to_string(), String::from))).join(" ") + "\n"
    };
    let messages = each(report, "diagnostics").map(|said| line(said, &["/file", "/line", "/severity", "/message"]));
    let items = each(report, "items").flat_map(|item| {
        let goals = each(item, "goals").map(|goal| line(goal, &["/address", "/status", "/counterexample/call"]));
        [line(item, &["/file", "/name", "/status", "/level", "/warning", "/battery/killed"])].into_iter().chain(goals)
    });
    messages.chain(items).collect()
}
