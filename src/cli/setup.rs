//! From options and the manifest to a host, settings and paths. An option outranks the manifest.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arguments::Verify;
use super::output::{Failure, file_failure, usage};
use crate::host::manifest::Manifest;
use crate::host::{self, Folder, Watching};
use crate::session::report::Diagnostic;
use crate::session::{Batch, Configuration, Settings};

pub struct Setup {
    pub batch: Batch,
    /// The manifest's folder, or else the current one.
    pub root: PathBuf,
    pub has_manifest: bool,
}

impl Setup {
    pub fn new(options: &Verify, watching: Watching) -> Result<Setup, Failure> {
        let here = std::env::current_dir().map_err(|error| file_failure("read", Path::new("."), &error))?;
        let Configuration { settings, manifest } = configuration(options, options.paths.first().unwrap_or(&here))?;
        let root = manifest.as_ref().and_then(|(file, _)| file.parent()).unwrap_or(&here).to_owned();
        let paths = if options.paths.is_empty() { vec![way_up(&here, &root)] } else { options.paths.clone() };
        let cache = cache_folder(options).map(|folder| cache_limit().map(|limit| Folder::new(folder, limit)));
        let mut host = host::host(root.clone(), watching, cache.transpose()?).map_err(|error| {
            Diagnostic::error(Diagnostic::INTERNAL, format!("forge cannot find its own program: {error}"))
        })?;
        let options = options.clone();
        host.configure = Some(Arc::new(move |path| configuration(&options, path.unwrap_or(&here))));
        Ok(Setup { batch: Batch { host, settings, paths }, root, has_manifest: manifest.is_some() })
    }

    /// For a command that verifies nothing.
    pub fn of_paths(paths: Vec<PathBuf>) -> Result<Setup, Failure> {
        Setup::new(&Verify { paths, no_cache: true, ..Verify::default() }, Watching::Never)
    }
}

fn configuration(options: &Verify, path: &Path) -> Result<Configuration, Failure> {
    let file = Manifest::find(path);
    let found = file.as_deref().and_then(Path::parent).map_or(Ok(None), Manifest::in_folder);
    let found = found.map_err(|message| Diagnostic::error(Diagnostic::FILE, message))?;
    let (defaults, text) = found.map(|manifest| (manifest.verify, manifest.text)).unwrap_or_default();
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
    Ok(Configuration { settings, manifest: file.map(|file| (file, text)) })
}

fn cache_limit() -> Result<u64, Failure> {
    let Some(given) = std::env::var_os("FORGE_CACHE_LIMIT").filter(|given| !given.is_empty()) else {
        return Ok(Folder::USUAL_LIMIT);
    };
    let megabytes = given.to_str().and_then(|digits| digits.parse::<u32>().ok()).filter(|count| *count > 0);
    let refusal = || usage(format!("FORGE_CACHE_LIMIT is `{}`, and must be a number of megabytes", given.display()));
    megabytes.map(|count| u64::from(count) * 1_000_000).ok_or_else(refusal)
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
