//! A function with guesses on its loops, and what is known of each guess.

use rustc_hash::FxHashMap;

use super::houdini::Chosen;
use crate::formula::fingerprint;
use crate::guess::fitted::Guess;
use crate::ir::{Clause, Ending, Expr, Function, Measure, Site};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    User,
    /// The ladder finds it by itself, so it need not be written.
    Ladder,
    Repair,
}

#[derive(Clone)]
pub struct Entry {
    pub loop_number: u16,
    pub author: Author,
    pub guess: Guess,
}

pub struct Draft {
    /// Has no invariants, and the ladder's ghost variables.
    bare: Function,
    pub entries: indexmap::IndexMap<Site, Entry>,
    /// Proved to hold together.
    pub alive: Chosen,
    /// By loop number, where it is not the user's.
    pub measures: FxHashMap<u16, (Vec<Expr>, Author)>,
}

impl Draft {
    /// `guessed` has the user's invariants and the ladder's.
    pub fn new(mut guessed: Function) -> Draft {
        let mut entries = indexmap::IndexMap::new();
        guessed.rewrite_loops(|_, looped| {
            for clause in std::mem::take(&mut looped.invariants) {
                let author = if clause.inferred { Author::Ladder } else { Author::User };
                entries.insert(
                    clause.site,
                    Entry { loop_number: looped.number, author, guess: Guess { formula: clause.expr, cost: 0 } },
                );
            }
        });
        Draft { bare: guessed, entries, alive: Chosen::default(), measures: FxHashMap::default() }
    }

    /// None if the loop has that guess already.
    pub fn add(&mut self, loop_number: u16, guess: Guess) -> Option<Site> {
        let shape = fingerprint(&guess.formula);
        if self
            .entries
            .values()
            .any(|entry| entry.loop_number == loop_number && fingerprint(&entry.guess.formula) == shape)
        {
            return None;
        }
        let site = self.bare.add_site(Function::NAME_SITE);
        self.entries.insert(site, Entry { loop_number, author: Author::Repair, guess });
        Some(site)
    }

    pub fn function(&self, chosen: &Chosen) -> Function {
        let mut function = self.bare.clone();
        function.rewrite_loops(|site, looped| {
            let own =
                self.entries.iter().filter(|(site, entry)| entry.loop_number == looped.number && chosen.contains(site));
            let clause = |(site, entry): (&Site, &Entry)| Clause {
                site: *site,
                number: 0,
                part: None,
                inferred: true,
                expr: entry.guess.formula.clone(),
            };
            looped.invariants = own.map(clause).collect();
            if let Some((parts, _)) = self.measures.get(&looped.number) {
                looped.ending = Ending::Measure(Measure { site, parts: parts.clone() });
            }
        });
        function
    }
}
