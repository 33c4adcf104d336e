//! The checker and the validator, through the library's interface.

mod again;
mod ghosts;
mod mistakes;
mod modules;
mod ownership;
mod parts;
mod scoping;
mod traits;
mod validator;

use forge::check::{Checked, Loader, ModuleSource};
use forge::diagnostic::Sources;

/// Finds only the roots, by their names.
struct Roots(Vec<ModuleSource>);

impl Loader for Roots {
    fn load(&mut self, _: ModuleSource, path: &str, _: &mut Sources) -> Result<ModuleSource, String> {
        self.0.iter().copied().find(|root| root.id == path).ok_or_else(|| "there is no such file".into())
    }
}

/// Each file is a name and a text.
fn checked_after(earlier: &Checked, files: &[(&str, &str)]) -> Checked {
    let mut sources = Sources::new();
    let roots: Vec<_> = files.iter().map(|(name, text)| ModuleSource::new(name, sources.add(*name, *text))).collect();
    earlier.again(&mut sources, &roots, &mut Roots(roots.clone()))
}

fn checked_all(files: &[(&str, &str)]) -> Checked {
    checked_after(&Checked::default(), files)
}

fn checked(text: &str) -> Checked {
    checked_all(&[("main", text)])
}

/// Each as `item: message`.
fn errors(checked: &Checked) -> Vec<String> {
    let errors = checked.diagnostics.iter().filter(|said| said.is_error());
    errors.map(|said| format!("{}: {}", said.item.as_deref().unwrap_or_default(), said.message)).collect()
}

#[track_caller]
fn refused(checked: &Checked, item: &str, reason: &str) {
    let errors = errors(checked);
    assert!(errors.iter().any(|said| said.starts_with(&format!("{item}: ")) && said.contains(reason)), "{errors:#?}");
}

#[track_caller]
fn accepted(checked: &Checked) {
    assert_eq!(errors(checked), [""; 0]);
}
