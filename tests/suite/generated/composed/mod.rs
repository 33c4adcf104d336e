//! Seeded projects in which features meet: generics, traits, closures, tasks, borrows, boundaries and imports.
//! Many of their functions cheat. Each subject comes with a promise, which must hold if forge accepts or proves it.

mod calls;
mod effects;
mod facts;
mod faults;
mod functions;
mod routes;
mod secrets;
mod shapes;
mod spending;
mod strangers;

use std::collections::BTreeSet;

use fastrand::Rng;

pub use self::effects::Permission;
use self::routes::Cargo;
pub use self::secrets::SECRETS;
pub use self::spending::{MADE, SPENT};

/// Each file imports those before it.
pub const FILES: [&str; 3] = ["base.th", "middle.th", "main.mm"];

/// The one `day` for which `rare` holds. No literal gives it away, so the runs before a proof miss it.
pub const RARE_DAY: i64 = 437_304;

fn rare(number: &str) -> String {
    format!("({number} / 1000 == {} && {number} % 1000 == {})", RARE_DAY / 1000, RARE_DAY % 1000)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theme {
    Spending,
    Secrets,
    Effects,
    Faults,
    Facts,
}

#[derive(Clone)]
pub struct Item {
    /// Its position in `FILES`.
    pub file: usize,
    pub defines: Vec<String>,
    pub text: String,
}

impl Item {
    pub fn mentions(&self, name: &str) -> bool {
        self.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
    }
}

#[derive(Clone)]
pub enum Promise {
    /// If it is L3, its run on the rare day fails no check.
    Holds,
    /// It claims what is false under a `req` that can be met, so it is not L3.
    IsFalse,
    /// It breaks the rule that is named, so it is not L3.
    Breaks(&'static str),
    /// It breaks the rule that is named, so it or something that it calls has a source error.
    IsRefused(&'static str),
    /// Its run spends no more than it makes, and than this many constants hold.
    SpendsOnce { constants: usize },
    /// Its runs on two secrets show the same.
    KeepsSecrets,
    /// Its run performs something, and only what these permit.
    Performs(Vec<Permission>),
}

/// A function of one `day`, or of one secret.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    pub promise: Promise,
    /// The choices that went into it.
    pub features: BTreeSet<&'static str>,
}

#[derive(Clone)]
pub struct Project {
    pub items: Vec<Item>,
    pub subjects: Vec<Subject>,
    /// Whether it is meant for `--overflow trap`.
    pub traps: bool,
    /// The items of a further file, which imports the others and which none imports.
    pub strangers: Vec<String>,
}

pub fn project(theme: Theme, seed: u64) -> Project {
    let mut writer = Writer { random: Rng::with_seed(seed), ..Writer::default() };
    let traps = matches!(theme, Theme::Faults | Theme::Facts) && writer.one_in(4);
    match theme {
        Theme::Spending => (0..8).for_each(|_| writer.spender()),
        Theme::Secrets => (0..8).for_each(|_| writer.secret_keeper()),
        Theme::Effects => writer.performers(5),
        Theme::Faults => (0..4).for_each(|_| writer.risk_taker()),
        Theme::Facts => facts::write(&mut writer, traps),
    }
    writer.add_strangers();
    writer.spread_over_files();
    Project { items: writer.items, subjects: writer.subjects, traps, strangers: writer.strangers }
}

/// What a file needs to see the first `count` of `FILES`.
pub fn imports(count: usize) -> String {
    let stems = FILES[..count].iter().map(|file| file.split_once('.').unwrap().0);
    stems.map(|stem| format!("import \"{stem}\" as {stem};\n")).collect()
}

#[derive(Default)]
struct Writer {
    random: Rng,
    /// Each after those that it mentions, unless `looks_ahead`.
    items: Vec<Item>,
    looks_ahead: bool,
    subjects: Vec<Subject>,
    strangers: Vec<String>,
    names: usize,
    /// Of the subject being written.
    features: BTreeSet<&'static str>,
    cargo: Cargo,
    /// A closure cannot pass a function on.
    is_in_closure: bool,
    /// The effects of the body being written.
    row: BTreeSet<String>,
    effects: Vec<effects::Effect>,
}

impl Writer {
    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// Picks a feature, and notes it.
    fn choose(&mut self, features: &[&'static str]) -> &'static str {
        let feature = self.pick(features);
        self.features.insert(feature);
        feature
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, defines: &[&str], text: String) {
        if !self.items.iter().any(|item| item.text == text) {
            self.items.push(Item { file: 0, defines: defines.iter().map(|name| name.to_string()).collect(), text });
        }
    }

    fn promise(&mut self, name: String, promise: Promise) {
        self.subjects.push(Subject { name, promise, features: std::mem::take(&mut self.features) });
    }

    fn spread_over_files(&mut self) {
        let end = if self.looks_ahead || self.one_in(3) { 0 } else { self.items.len() };
        let cuts = [self.random.usize(..=end), self.random.usize(..=end)];
        for (position, item) in self.items.iter_mut().enumerate() {
            item.file = cuts.iter().filter(|cut| position >= **cut).count();
        }
    }
}
