//! From options and the manifest to a host, settings and paths. An option outranks the manifest.

use std::path::{Path, PathBuf};

use super::arguments::Verify;
use super::output::{Failure, file_failure, usage};
use crate::host::manifest::Manifest;
use crate::host::{self, Folder, Watching};
use crate::session::report::Diagnostic;
use crate::session::{Batch, Settings};

pub struct Setup {
    pub batch: Batch,
    /// The manifest's folder, or else the current one.
    pub root: PathBuf,
    pub has_manifest: bool,
}

impl Setup {
    pub fn new(options: &Verify, watching: Watching) -> Result<Setup, Failure> {
        let here = std::env::current_dir().map_err(|error| file_failure("read", Path::new("."), &error))?;
        let found = Manifest::around(options.paths.first().unwrap_or(&here));
        let found = found.map_err(|message| Diagnostic::error(Diagnostic::FILE, message))?;
        let has_manifest = found.is_some();
        let (root, defaults) =
            found.map_or((here.clone(), Settings::default()), |(root, manifest)| (root, manifest.verify));
        let settings = Settings {
            battery: options.battery.or(defaults.battery),
            overflow: options.overflow.unwrap_or(defaults.overflow),
            require: options.require.or(defaults.require),
            budget: options.budget.unwrap_or(defaults.budget),
            bound: options.bound.unwrap_or(defaults.bound),
            engine: options.engine.unwrap_or(defaults.engine),
            fallback_on: options.fallback_on.clone().or(defaults.fallback_on),
            jobs: options.jobs.map_or(defaults.jobs, usize::from),
            shard: None,
            timings: options.timings,
            query_folder: None,
        };
        settings.validate().map_err(usage)?;
        let paths = if options.paths.is_empty() { vec![way_up(&here, &root)] } else { options.paths.clone() };
        let host = host::host(root.clone(), watching, cache_folder(options)).map_err(|error| {
            Diagnostic::error(Diagnostic::INTERNAL, format!("forge cannot find its own program: {error}"))
        })?;
        Ok(Setup { batch: Batch { host, settings, paths }, root, has_manifest })
    }

    /// For a command that verifies nothing.
    pub fn of_paths(paths: Vec<PathBuf>) -> Result<Setup, Failure> {
        Setup::new(&Verify { paths, no_cache: true, ..Verify::default() }, Watching::Never)
    }
}

pub fn cache_folder(options: &Verify) -> Option<PathBuf> {
    let chosen = std::env::var_os("FORGE_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    options.cache_dir.clone().or(chosen).or_else(Folder::usual).filter(|_| !options.no_cache)
}

/// The root as the user would write it from `here`, so that messages name files shortly.
fn way_up(here: &Path, root: &Path) -> PathBuf {
    match here.ancestors().position(|folder| folder == root) {
        Some(0) => ".".into(),
        Some(steps) => std::iter::repeat_n("..", steps).collect(),
        None => root.into(),
    }
}
