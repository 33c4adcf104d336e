//! From options and the manifest to a host, settings and paths. An option outranks the manifest.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arguments::Verify;
use super::output::{Failure, file_failure, usage};
use crate::host::manifest::Manifest;
use crate::host::{self, Folder, Watching};
use crate::session::report::Diagnostic;
use crate::session::{Batch, Configuration, Configure, Settings};

pub struct Setup {
    pub batch: Batch,
    /// The manifest's folder, or else the current one.
    pub root: PathBuf,
    pub has_manifest: bool,
}

impl Setup {
    pub fn new(options: &Verify, watching: Watching) -> Result<Setup, Failure> {
        let here = std::env::current_dir().map_err(|error| file_failure("read", Path::new("."), &error))?;
        let finder = Finder { options: options.clone(), first_default: default_path(&here), here };
        let Configuration { settings, manifest } = finder.read(&options.paths)?;
        let root = manifest.as_ref().and_then(|(file, _)| file.parent()).unwrap_or(&finder.here).to_owned();
        let paths = if options.paths.is_empty() { vec![finder.first_default.clone()] } else { options.paths.clone() };
        let cache = cache_folder(options).map(|folder| cache_limit().map(|limit| Folder::new(folder, limit)));
        let mut host = host::host(root.clone(), watching, cache.transpose()?).map_err(|error| {
            Diagnostic::error(Diagnostic::INTERNAL, format!("forge cannot find its own program: {error}"))
        })?;
        host.configure = Some(Arc::new(finder));
        Ok(Setup { batch: Batch { host, settings, paths }, root, has_manifest: manifest.is_some() })
    }

    /// For a command that verifies nothing.
    pub fn of_paths(paths: Vec<PathBuf>) -> Result<Setup, Failure> {
        let first = Vec::from_iter(paths.first().cloned());
        let mut setup = Setup::new(&Verify { paths: first, no_cache: true, ..Verify::default() }, Watching::Never)?;
        setup.batch.paths.extend(paths.into_iter().skip(1));
        Ok(setup)
    }
}

struct Finder {
    options: Verify,
    here: PathBuf,
    first_default: PathBuf,
}

impl Configure for Finder {
    fn read(&self, paths: &[PathBuf]) -> Result<Configuration, Failure> {
        let first = paths.first().unwrap_or(&self.here);
        let found = configuration(&self.options, first)?;
        let manifest = found.manifest.as_ref().map(|(file, _)| file);
        for other in paths.iter().skip(1).filter(|path| path.exists() && Manifest::find(path).as_ref() != manifest) {
            if let Some(option) = found.settings.other_standard(&configuration(&self.options, other)?.settings) {
                let (first, other) = (first.display(), other.display());
                let error = usage(format!("`{first}` and `{other}` are not of one project, and differ in `{option}`"));
                return Err(error.with_help(format!("verify each by itself, or give `--{option}` for both")).into());
            }
        }
        Ok(found)
    }

    fn default_path(&self) -> Option<(PathBuf, PathBuf)> {
        self.options.paths.is_empty().then(|| (self.first_default.clone(), default_path(&self.here)))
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

/// The project around `here` as the user would write it from there, so that messages name files shortly.
fn default_path(here: &Path) -> PathBuf {
    let manifest = Manifest::find(here);
    match here.ancestors().position(|folder| Some(folder) == manifest.as_deref().and_then(Path::parent)) {
        Some(0) | None => ".".into(),
        Some(steps) => std::iter::repeat_n("..", steps).collect(),
    }
}
