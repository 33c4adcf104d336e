//! Looks for loop invariants and measures under which a function proves, in rounds that each reach further.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Patience;
use super::draft::{Author, Draft, Entry};
use super::houdini::{Chosen, Houdini, Strength};
use crate::formula::{self, size};
use crate::guess::fitted::{self, Guess, Predicates, Reach};
use crate::guess::head::Head;
use crate::guess::measures::{falls, measures};
use crate::guess::routine;
use crate::ir::{Ending, Expr, ExprKind, GoalKind, Obligation, Site, Type};
use crate::ladder::Workbench;

const MOST_MEASURES: usize = 10;
/// In Z3's steps, of which its Horn engine takes about a million a second.
const HORN_EFFORTS: [u64; 2] = [200_000, 2_000_000];

/// What a search went through, for when it finds nothing.
#[derive(Default)]
pub struct Statistics {
    pub guesses: usize,
    pub inductive: usize,
    pub asked_horn: bool,
    /// The goals that were still unproved.
    pub open: Vec<Obligation>,
}

pub struct Search<'a, 'b> {
    pub bench: &'b mut Workbench<'a>,
    pub heads: &'b [Head<'b>],
    pub draft: Draft,
    pub stats: Statistics,
    /// The function's own goals that are proved, each with what that took.
    pub proved: FxHashMap<Obligation, Strength>,
    /// What it last took, or would have, to prove each guess.
    pub kept_with: FxHashMap<Site, Strength>,
    /// The guesses that hold without any of repair's.
    pub routine: Chosen,
    predicates: Predicates,
    /// Guesses that a real state contradicts.
    refuted: FxHashSet<Site>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(bench: &'b mut Workbench<'a>, heads: &'b [Head<'b>], draft: Draft) -> Self {
        let (stats, proved, kept_with, routine, predicates, refuted) = Default::default();
        Search { bench, heads, draft, stats, proved, kept_with, routine, predicates, refuted }
    }

    /// Whether every goal is proved under the draft's living guesses.
    pub(super) fn run(&mut self, patience: Patience) -> bool {
        self.refute_by_running();
        self.keep_inductive(Strength::Glance);
        self.routine = self.draft.alive.clone();
        let cancel = self.bench.context().cancel;
        let rounds: [&dyn Fn(&mut Self) -> bool; 5] = [
            &|search| search.guess(Reach::Near),
            &|search| search.ask_horn(HORN_EFFORTS[0]),
            &|search| search.guess(Reach::Far),
            &|search| search.sift(Strength::Full),
            &|search| search.ask_horn(HORN_EFFORTS[1]),
        ];
        let rounds = if patience == Patience::Brief { &rounds[..2] } else { &rounds };
        rounds.iter().take_while(|_| !cancel.is_cancelled()).any(|round| round(self))
    }

    fn head(&self, number: u16) -> &'b Head<'b> {
        self.heads.iter().find(|head| head.looped.number == number).expect("each loop has a head")
    }

    fn refute_by_running(&mut self) {
        let is_false = |head: &Head, formula: &Expr| {
            let can_run = formula
                .descendants()
                .filter_map(Expr::as_local)
                .all(|local| local.index() < head.reader.function.locals.len());
            can_run
                && head
                    .states
                    .iter()
                    .any(|state| head.value(formula, &state.locals, state) == Some(crate::eval::Value::Bool(false)))
        };
        let entries = self.draft.entries.iter();
        self.refuted = entries
            .filter(|(_, entry)| !self.head(entry.loop_number).looped.is_of_a_chain())
            .filter(|(_, entry)| is_false(self.head(entry.loop_number), &entry.guess.formula))
            .map(|(site, _)| *site)
            .collect();
    }

    fn guess(&mut self, reach: Reach) -> bool {
        let mut made: Vec<(&Head, Vec<Guess>)> = Vec::new();
        for head in self.heads.iter().take_while(|_| !self.bench.context().cancel.is_cancelled()) {
            let encloses = |outer: &Head| outer.looped.body.descendants().any(|node| node.site == head.site);
            let mut inherited: Vec<Guess> =
                made.iter().filter(|(outer, _)| encloses(outer)).flat_map(|(_, guesses)| guesses.clone()).collect();
            for entry in self.draft.entries.values().filter(|entry| entry.author == Author::User) {
                let near = fitted::neighbours(&head.reader.plain(&entry.guess.formula));
                inherited.extend(near.into_iter().map(|formula| Guess { formula, cost: 0 }));
            }
            made.push((head, fitted::guesses(head, reach, &mut self.predicates, &inherited)));
        }
        for (head, guesses) in made {
            guesses.into_iter().for_each(|guess| _ = self.draft.add(head.looped.number, guess));
        }
        self.sift(Strength::Glance)
    }

    /// Adds the other guesses that hold together to the living.
    fn keep_inductive(&mut self, strength: Strength) -> Houdini {
        let strength_for = |entry: &Entry| match entry.author {
            Author::User => Strength::Full,
            Author::Ladder => Strength::Glance,
            Author::Repair if formula::has_quantifier(&entry.guess.formula) && strength == Strength::Full => {
                Strength::Narrowed
            }
            // Few claims about a spec function survive the runs, and those that do are worth the effort.
            Author::Repair if entry.guess.formula.callees().next().is_some() => Strength::Full,
            Author::Repair => strength,
        };
        let doubtful = self
            .draft
            .entries
            .iter()
            .filter(|(site, _)| !self.draft.alive.contains(site) && !self.refuted.contains(site));
        let tried: FxHashMap<Site, Strength> = doubtful.map(|(site, entry)| (*site, strength_for(entry))).collect();
        self.draft.alive.extend(tried.keys());
        let houdini = Houdini::new(self.bench, &self.draft.function(&self.draft.alive));
        houdini.sift(self.bench, &mut self.draft.alive, &tried);
        self.kept_with.extend(tried);
        houdini
    }

    /// Whether the guesses that hold together prove everything.
    fn sift(&mut self, strength: Strength) -> bool {
        let houdini = self.keep_inductive(strength);
        let own = |site: &&Site| self.draft.entries[*site].author == Author::Repair;
        (self.stats.guesses, self.stats.inductive) =
            (self.draft.entries.keys().filter(own).count(), self.draft.alive.iter().filter(own).count());

        let mut goals: Vec<Obligation> = houdini
            .conditions
            .iter()
            .filter(|condition| condition.owner.is_none())
            .map(|condition| condition.obligation)
            .collect();
        goals.dedup();
        self.stats.open = goals.into_iter().filter(|goal| !self.prove(&houdini, *goal)).collect();
        for head in self.heads {
            let site = match &head.looped.ending {
                Ending::Measure(measure) => measure.site,
                Ending::Counter(_) | Ending::Unstated | Ending::Diverges => head.site,
            };
            let goal = Obligation { kind: GoalKind::Termination, site };
            if self.stats.open.contains(&goal) && self.find_measure(head) {
                self.stats.open.retain(|open| *open != goal);
            }
        }
        self.stats.open.is_empty()
    }

    fn prove(&mut self, houdini: &Houdini, goal: Obligation) -> bool {
        if self.proved.contains_key(&goal) {
            return true;
        }
        let mut holds = |strength: &Strength| {
            let mut conditions = houdini.conditions.iter().filter(|condition| condition.obligation == goal);
            conditions.all(|condition| houdini.holds(self.bench, condition, &self.draft.alive, *strength))
        };
        [Strength::Glance, Strength::Full, Strength::Narrowed]
            .into_iter()
            .find(&mut holds)
            .inspect(|strength| _ = self.proved.insert(goal, *strength))
            .is_some()
    }

    /// The ladder's own guesses need not be written, but it gives up on one sooner.
    fn candidate_measures(head: &Head) -> Vec<(Vec<Expr>, Author)> {
        let routine = routine::measures(head.reader.function, head.site).into_iter();
        let routine = routine.filter(|part| falls(head, part)).map(|part| (vec![part], Author::Ladder));
        routine.chain(measures(head).into_iter().take(MOST_MEASURES).map(|parts| (parts, Author::Repair))).collect()
    }

    fn find_measure(&mut self, head: &Head) -> bool {
        let goal = Obligation { kind: GoalKind::Termination, site: head.site };
        for (parts, author) in Self::candidate_measures(head) {
            self.draft.measures.insert(head.looped.number, (parts, author));
            let houdini = Houdini::new(self.bench, &self.draft.function(&self.draft.alive));
            if self.prove(&houdini, goal) {
                if self.proved[&goal] != Strength::Glance {
                    self.draft.measures.entry(head.looped.number).and_modify(|measure| measure.1 = Author::Repair);
                }
                return true;
            }
        }
        self.draft.measures.remove(&head.looped.number);
        false
    }

    fn ask_horn(&mut self, rlimit: u64) -> bool {
        let is_unmeasured = |head: &&Head| {
            matches!(head.looped.ending, Ending::Unstated)
                && self.stats.open.contains(&Obligation { kind: GoalKind::Termination, site: head.site })
        };
        let hoped: Vec<(u16, _)> = (self.heads.iter().filter(is_unmeasured))
            .filter_map(|head| Some((head.looped.number, Self::candidate_measures(head).into_iter().next()?)))
            .collect();
        let known = self.draft.measures.clone();
        self.draft.measures.extend(hoped);
        let parameters: Vec<Vec<Expr>> = self.heads.iter().map(horn_parameters).collect();
        let relation = |(head, parts): (&Head, &Vec<Expr>)| {
            self.draft.add(
                head.looped.number,
                Guess { formula: formula::node(ExprKind::Construct(0, parts.clone()), Type::unit()), cost: 0 },
            )
        };
        let unknowns: Vec<Site> = self.heads.iter().zip(&parameters).filter_map(relation).collect();
        let with_unknowns: Chosen = self.draft.alive.iter().chain(&unknowns).copied().collect();
        let mut houdini = Houdini::new(self.bench, &self.draft.function(&with_unknowns));
        self.draft.entries.retain(|site, _| !unknowns.contains(site));
        self.draft.measures = known;
        self.stats.asked_horn = true;

        let open = self.stats.open.clone();
        let is_about_ranges = open.iter().any(|goal| goal.kind == GoalKind::Overflow);
        // What is known already mostly spares it work, but can also lead it astray.
        let (all, none) = (self.draft.alive.clone(), Chosen::default());
        for (given, keeps_ranges) in [(&all, is_about_ranges), (&none, is_about_ranges), (&all, !is_about_ranges)] {
            let Some(meanings) = houdini.solve(self.bench, given, &unknowns, &open, keeps_ranges, rlimit) else {
                continue;
            };
            for ((head, meaning), parameters) in self.heads.iter().zip(&meanings).zip(&parameters) {
                for formula in
                    fitted::horn::invariants(meaning, parameters).into_iter().filter(|formula| head.can_write(formula))
                {
                    self.draft.add(head.looped.number, Guess { cost: size(&formula) + 6, formula });
                }
            }
            if self.sift(Strength::Glance) {
                return true;
            }
        }
        false
    }
}

fn horn_parameters(head: &Head) -> Vec<Expr> {
    let flags = head.variables().into_iter().filter(|variable| variable.ty == Type::Bool);
    head.numbers().into_iter().chain(flags).collect()
}
