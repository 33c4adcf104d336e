//! A live session that has followed a sequence of edits, against a check that has seen only the last text.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use forge::session::report::{Item, Status};
use forge::session::{Batch, BatteryMode, Command, Host, Session, Settings};

use super::Tally;
use super::subjects::{BUDGET, Specimen};
use crate::generated;
use crate::sandbox::FORGE;

const FILE: &str = "edited.th";
const EDITS: u64 = 6;

/// The last two leave an error.
const SLIPS: [(&str, &str); 12] = [
    (" <= ", " < "),
    (" < ", " <= "),
    (" >= ", " > "),
    (" == ", " != "),
    (" + ", " - "),
    (" / ", " * "),
    (" 0", " 1"),
    (" 1", " 2"),
    (".max(", ".min("),
    (" && ", " || "),
    ("v1", "v0"),
    ("{", ""),
];

/// Anywhere: in a body, a clause, a spec function, a type's invariant or an `impl`.
fn slipped(text: &str, random: &mut Rng) -> String {
    let mut slips = std::iter::repeat_with(|| {
        let (from, to) = SLIPS[random.usize(..SLIPS.len())];
        let (at, _) = random.choice(text.match_indices(from).collect::<Vec<_>>())?;
        Some([&text[..at], to, &text[at + from.len()..]].concat())
    });
    slips.find_map(|slip| slip).unwrap()
}

pub fn warm_and_cold(specimen: &Specimen, tally: &mut Tally) -> Result<(), String> {
    tally.add("programs edited", true);
    let (battery, overflow) = (Some(BatteryMode::Off), specimen.overflow);
    let settings = Settings { battery, overflow, budget: BUDGET, bound: 2, jobs: 1, ..Settings::default() };
    let (host, paths) = (Host::in_memory(&[(FILE, &specimen.text)], FORGE), vec![PathBuf::from(FILE)]);
    let (session, mut random) = (Session::start(host.clone(), settings.clone()), Rng::with_seed(specimen.seed));
    session.send(Command::Load(paths.clone()));
    session.wait().for_each(drop);
    let (cold, mut history) = (Batch { host, settings, paths }, vec![specimen.text.clone()]);
    for edit in 1..=EDITS {
        let (last, before) = (history.last().unwrap(), session.latest().report);
        let text = match random.u8(..8) {
            0 => format!("// Moved down.\n{last}"),
            1 | 2 => random.choice(&history).unwrap().clone(),
            3 | 4 => generated::learned(specimen.seed, edit).text,
            _ => slipped(last, &mut random),
        };
        cold.host.files.write(Path::new(FILE), &text).unwrap();
        history.push(text);
        session.send(Command::Refresh);
        session.wait().for_each(drop);
        let (warm, cold) = (session.latest().report, cold.check(&|_| {}).report);
        let differs = |what: String| Err(format!("{what}\nafter these texts:\n{}", history.join("\n-----\n")));
        if (warm.items.len(), &warm.diagnostics) != (cold.items.len(), &cold.diagnostics) {
            return differs(format!("warm {warm:#?}\ncold {cold:#?}"));
        }
        for (warm, cold) in warm.items.iter().zip(&cold.items) {
            tally.add("verdicts compared", true);
            tally.add("verdicts from the cache", warm.cached);
            tally.add(
                "verdicts changed by an edit",
                before.item(&warm.name).is_some_and(|old| old.status != warm.status),
            );
            // A session keeps an earlier counterexample that still fails, even if a search from nothing misses it.
            if warm.status == Status::Refuted && [Status::Open, Status::Bounded, Status::Runtime].contains(&cold.status)
            {
                tally.add("verdicts refuted only when warm", true);
            } else if (Item { cached: false, ..Item::clone(warm) }) != **cold {
                return differs(format!("warm {warm:#?}\ncold {cold:#?}"));
            }
        }
    }
    Ok(())
}
