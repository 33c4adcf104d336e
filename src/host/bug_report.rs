//! A bug report: a gzipped tar of `report.json`, the sources and Z3's queries. It is read in memory and never unpacked.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::Recording;
use crate::session::Settings;
use crate::session::certificate::Tools;

const INDEX: &str = "report.json";
/// The index and the sources come first, and no more than this is read of them.
const MOST_UNPACKED: u64 = 256 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct BugReport {
    pub version: u32,
    pub tools: Tools,
    pub platform: String,
    pub options: Settings,
    pub paths: Vec<PathBuf>,
    /// In the archive, each text is the name of the entry that holds it.
    pub files: Recording,
    /// What `forge check --json` printed; none if the run never ended.
    pub outcome: Option<serde_json::Value>,
}

impl BugReport {
    pub const VERSION: u32 = 1;

    /// Gives the archive, and how many queries it packed from that folder.
    pub fn pack(&self, queries: &Path) -> io::Result<(Vec<u8>, usize)> {
        let (mut index, mut entries) = (self.clone(), Vec::new());
        for (number, (name, text)) in index.files.texts.iter_mut().enumerate() {
            let Ok(text) = text else { continue };
            let entry = format!("sources/{number}/{}", Path::new(name).file_name().unwrap_or_default().display());
            entries.push((entry.clone(), std::mem::replace(text, entry).into_bytes()));
        }
        entries.insert(0, (INDEX.into(), serde_json::to_vec_pretty(&index)?));
        let mut dumped: Vec<PathBuf> =
            fs::read_dir(queries)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        dumped.sort();
        for (number, query) in dumped.iter().enumerate() {
            entries.push((format!("queries/{number:05}.smt2"), fs::read(query)?));
        }
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (name, content) in entries {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(0o644);
            header.set_mtime(std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
            archive.append_data(&mut header, name, &content[..])?;
        }
        Ok((archive.into_inner()?.finish()?, dumped.len()))
    }

    /// Whether the file begins as a gzipped one does.
    pub fn may_be_in(path: &Path) -> bool {
        let mut magic = [0; 2];
        // Reading a pipe would use its start up.
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && magic == [0x1f, 0x8b]
    }

    pub fn read(packed: impl Read) -> io::Result<BugReport> {
        let mut archive = tar::Archive::new(GzDecoder::new(packed).take(MOST_UNPACKED));
        let mut entries = BTreeMap::new();
        for entry in archive.entries()? {
            let entry = entry?;
            let name = entry.path()?.display().to_string();
            if name.starts_with("queries/") {
                break;
            }
            entries.insert(name, io::read_to_string(entry.take(MOST_UNPACKED))?);
        }
        let mut take = |name: &str| entries.remove(name).ok_or_else(|| io::Error::other(format!("it has no `{name}`")));
        let index: serde_json::Value = serde_json::from_str(&take(INDEX)?)?;
        if index["version"] != Self::VERSION {
            return Err(io::Error::other(format!(
                "this forge reads bug reports with `\"version\": {}`",
                Self::VERSION
            )));
        }
        let mut report: BugReport = serde_json::from_value(index)?;
        report.options.validate().map_err(io::Error::other)?;
        for text in report.files.texts.values_mut().flatten() {
            *text = take(text)?;
        }
        Ok(report)
    }
}
