//! Damaged input for each reader. `FORGE_SEEDS=0..20000` tries more; an input that fails is left in `target/tmp`.

mod damage;
mod messages;
mod sources;
mod transcripts;

use std::fs;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;

use crate::generated::seeds;

/// Goes on past a failure, so that one long run finds them all.
fn fuzz<T: AsRef<[u8]>>(name: &str, usual: Range<u64>, make: impl Fn(&mut Rng) -> T, mut test: impl FnMut(&T)) {
    let mut failed = Vec::new();
    for seed in seeds(usual) {
        let input = make(&mut Rng::with_seed(seed));
        // Written first, since a stack overflow or a hang leaves no later chance.
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{seed}-{name}"));
        fs::write(&kept, &input).unwrap();
        match catch_unwind(AssertUnwindSafe(|| test(&input))) {
            Ok(()) => fs::remove_file(kept).unwrap(),
            Err(_) => failed.push(kept),
        }
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

/// The texts of the project's files with this ending.
fn samples(folders: &[&str], ending: &str) -> Vec<String> {
    let walk = |folder| walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).sort_by_file_name();
    let files = folders.iter().flat_map(walk).map(|entry| entry.unwrap().into_path());
    let wanted = files.filter(|path| path.extension().is_some_and(|own| own == ending));
    wanted.map(|path| fs::read_to_string(path).unwrap()).collect()
}
