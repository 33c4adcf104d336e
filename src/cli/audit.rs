//! `forge audit`: prints the trust manifest, writes a certificate, or checks one against the sources.

use std::io::{self, BufRead};
use std::path::Path;

use serde_json::json;

use super::arguments::{Audit, Verify};
use super::conclude;
use super::destination::is_standard_output;
use super::output::{self, Failure, file_failure, print, print_json, with_progress};
use super::setup::Setup;
use crate::host::Watching;
use crate::session::certificate::{Certificate, Source};
use crate::session::report::Diagnostic;
use crate::session::{Settings, render, terminal_safe};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn audit(Audit { options, item, out, force, verify }: Audit) -> Result<u8, Failure> {
    if let Some(file) = verify {
        return recheck(&file, &Verify { no_cache: true, ..options });
    }
    let batch = Setup::new(&options, Watching::Never)?.batch;
    let (update, certificate) = with_progress(|progress| batch.certify(item.as_deref(), progress));
    let Some(certificate) = certificate else { return conclude(&update, options.json) };
    if let Some(out) = &out {
        force.write(out, &output::json(&certificate, true), &Certificate::is_in)?;
    }
    if out.as_deref().is_some_and(is_standard_output) {
        return Ok(u8::from(!certificate.manifest.ok));
    } else if options.json {
        print_json(&certificate)?;
    } else {
        let errors: Vec<_> = update.report.diagnostics.iter().filter(|said| said.is_error()).cloned().collect();
        let errors = (!errors.is_empty()).then(|| render::diagnostics(&errors, &update.documents) + "\n");
        let summary = item.is_none().then(|| "\n".to_owned() + &render::summary(&update.report));
        print(
            &[errors, Some(render::manifest(&certificate.manifest)), summary].map(Option::unwrap_or_default).concat(),
        )?;
    }
    Ok(u8::from(!certificate.manifest.ok))
}

fn recheck(file: &Path, options: &Verify) -> Result<u8, Failure> {
    let claimed = read(file)?;
    let Setup { mut batch, root, has_manifest } = Setup::new(options, Watching::Never)?;
    if options.paths.is_empty() {
        batch.paths =
            claimed.paths.iter().map(|path| if has_manifest { root.join(path) } else { path.into() }).collect();
    }
    batch.settings = Settings { jobs: batch.settings.jobs, ..claimed.options.clone() };
    let (update, found) = with_progress(|progress| batch.recheck(&claimed, progress));
    let Some((found, mut differences)) = found else { return conclude(&update, options.json) };
    if let Some(artifact) = &claimed.artifact {
        let read = |name: &str| std::fs::read(file.with_file_name(name));
        let is_same = read(&artifact.file).is_ok_and(|built| blake3::hash(&built).to_string() == artifact.hash);
        let has_changed =
            |then: &&Source| !read(&then.file).is_ok_and(|now| Source::of(then.file.clone(), &now) == **then);
        let companions = artifact.companions.iter().filter(has_changed).map(|then| &then.file);
        let changed = (!is_same).then_some(&artifact.file).into_iter().chain(companions);
        differences.extend(changed.map(|name| format!("`{name}` is missing, or is not the file that was built")));
    }
    let ok = differences.is_empty() && found.manifest.ok;
    if options.json {
        let matches = differences.is_empty();
        print_json(&json!({"schema": Certificate::SCHEMA, "ok": ok, "matches": matches, "differences": differences}))?;
    } else {
        let verdict = match (differences.is_empty(), found.manifest.level) {
            (false, _) => "does not match the sources:".into(),
            (true, _) if !ok => "matches the sources, and records that they fail".into(),
            (true, Some(level)) => format!("matches the sources, which hold at {level}, {}", found.manifest.scope),
            (true, None) => "matches the sources, in which nothing is proved".into(),
        };
        let list: String = differences.iter().map(|difference| format!("  {difference}\n")).collect();
        print(&terminal_safe(&format!("{} {verdict}\n{list}", file.display())))?;
    }
    Ok(u8::from(!ok))
}

fn read(file: &Path) -> Result<Certificate, Failure> {
    let mut opened = io::BufReader::new(std::fs::File::open(file).map_err(|error| file_failure("read", file, &error))?);
    if opened.fill_buf().is_ok_and(|start| start.starts_with(BYTE_ORDER_MARK)) {
        opened.consume(BYTE_ORDER_MARK.len());
    }
    let parse = || {
        let json: serde_json::Value = serde_json::from_reader(opened).map_err(|error| error.to_string())?;
        if json["schema"] != Certificate::SCHEMA {
            return Err(format!("this forge reads those with `\"schema\": {}`", Certificate::SCHEMA));
        }
        let certificate: Certificate = serde_json::from_value(json).map_err(|error| error.to_string())?;
        certificate.options.validate().map(|()| certificate)
    };
    let refuse =
        |cause| Diagnostic::error(Diagnostic::FILE, format!("`{}` is not a certificate: {cause}", file.display()));
    Ok(parse().map_err(refuse)?)
}
