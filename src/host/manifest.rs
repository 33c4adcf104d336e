//! `forge.toml`: it marks a project's root, and names its sources and its options.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::disk::resolve;
use crate::build::Bindings;
use crate::session::{Settings, reason};

pub const FILE_NAME: &str = "forge.toml";
pub const VERSION: i64 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub version: i64,
    pub name: String,
    /// Files and folders; by default, the manifest's own folder.
    #[serde(default)]
    sources: Vec<PathBuf>,
    #[serde(default)]
    pub verify: Settings,
    #[serde(default)]
    pub build: Bindings,
    #[serde(skip)]
    pub text: String,
}

impl Manifest {
    pub fn in_folder(folder: &Path) -> Result<Option<Manifest>, String> {
        let path = folder.join(FILE_NAME);
        let text = match std::fs::File::open(&path).and_then(super::read_text) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            text => text.map_err(|error| reason(&error)),
        };
        let manifest = text.and_then(|text| Manifest::parse(&text));
        manifest.map(Some).map_err(|cause| format!("`{}` is not a manifest: {}", path.display(), cause.trim_end()))
    }

    pub(super) fn parse(text: &str) -> Result<Manifest, String> {
        // The version comes first, since a later one may have keys that this one lacks.
        let table: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
        if table.get("version").and_then(toml::Value::as_integer) != Some(VERSION) {
            return Err(format!("this forge reads those that say `version = {VERSION}`"));
        }
        let manifest: Manifest = toml::from_str(text).map_err(|error| error.to_string())?;
        manifest.verify.validate().and(manifest.build.validate()).map(|()| Manifest { text: text.into(), ..manifest })
    }

    /// The file of the nearest one at or above `path`.
    pub fn find(path: &Path) -> Option<PathBuf> {
        resolve(path).ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.exists())
    }

    /// Where a folder's sources are: what its manifest names, or else all of it.
    pub fn sources_of(folder: &Path) -> Result<Vec<PathBuf>, String> {
        Ok(Manifest::starts(Manifest::in_folder(folder)?, folder))
    }

    pub(super) fn starts(manifest: Option<Manifest>, folder: &Path) -> Vec<PathBuf> {
        let named = manifest.map(|manifest| manifest.sources).unwrap_or_default();
        if named.is_empty() { vec![folder.into()] } else { named.iter().map(|path| folder.join(path)).collect() }
    }
}
