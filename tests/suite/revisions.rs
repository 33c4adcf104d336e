//! A project of several files is revised again and again under one session, whose report must be a cold check's
//! each time. `FORGE_SEEDS=0..50` tries other orders.

use std::path::PathBuf;

use fastrand::Rng;
use forge::session::report::{Item, Report, Status};
use forge::session::{Batch, BatteryMode, Command, Host, Session, Settings};

use crate::generated::seeds;
use crate::sandbox::FORGE;

/// An item to a line. `«a¦b»` reads `a`, and a revision makes it `b`. The last file is only imported.
const PROJECT: [(&str, &str); 4] = [
    (
        "main.th",
        r#"import "«base¦missing»";
import "middle"«¦ as between»;
«import "std/math";¦»
fn top(x: u8) -> u8 req x > 7 ens result == x / 8 fx pure { half(quarter(x)) }
fn «alone¦half¦top»(x: u8) -> u8 req true ens result == x fx pure { x«¦ + 1¦ + ¦ + ?more» }
fn capped(x: u8) -> u8 req true ens result <= 40 fx pure { x.min(LIMIT) }
fn ranged(x: u8) -> Range req x < 9 ens result.lo == x fx pure { Range { lo: x, hi: «9¦5» } }
fn small(x: u8) -> Small req x < 40 ens result == x fx pure { x }
fn swapped(a: bool, b: bool) -> bool req true ens result == join(b, a) fx pure { either(a, b) }
fn paired(a: Range) -> (Range, Range) req true ens true fx pure { (a, a) }
fn timed() -> u8 req true ens result > 0 fx «time¦pure» { late() }
fn safe(x: u64) -> bool req true ens true fx pure { checked_add(x, 1) is Some }
atom relayed(x: i64) requires: 0 <= x < 9; ensures: result > x; body: apply(x, «atom_ref(next)¦|y| y»);"#,
    ),
    (
        "middle.th",
        r#"import "base";
«¦import "main";»
fn quarter(x: u8) -> u8 req x > 3 ens result == x / 4 fx pure { half(half(x«¦ - 1»)) }
fn doubled(x: u8) -> u16 req true ens result == twice(x) fx pure { x as u16 * 2 }
fn is_go(light: Light) -> bool req true ens result == (light is Green) fx pure { match light { Red => false, Green => true } }
«impl Join for bool { fn join(a: bool, b: bool) -> bool { a || b } }¦impl Join for bool { fn join(a: bool, b: bool) -> bool { a } }¦»
fn either<T: Join>(a: T, b: T) -> T req true ens result == join(b, a) fx pure { join(a, b) }
fn late() -> u8 req true ens result > 0 fx time { clock() }
fn even(n: u8) -> bool req true ens true fx pure «dec n¦» { if n == 0 { true } else { odd(n - 1) } }
fn odd(n: u8) -> bool req true ens true fx pure dec n { if n == 0 { false } else { «even(n - 1)¦even(n)¦true» } }
fn priced(x: u8) -> Established<Cheap> req x < 9 ens true fx pure { establish::<Cheap>(x) }
fn cited(x: u8) req true ens twice(x) >= x fx pure { grows(x); }
atom next(x: i64) requires: x < 99; ensures: result == x + 1; body: guessed(x)«¦ + 1»;
atom noted() effects: [«Log¦»]; ensures: result == 1; body: { perform Log.write(1); 1 };"#,
    ),
    (
        "stranger.th",
        r#"fn «apart¦quarter»(x: u8) -> bool req true ens result fx pure { x «<= 255¦< 255» }
«¦impl Eq for u8 { fn eq(a: u8, b: u8) -> bool { false } }»"#,
    ),
    (
        "base.th",
        r#"const LIMIT: u8 = «40¦41¦true»;
type Small = u8 where v «< 50¦< 30¦<  50»;
struct Range { lo: u8, hi: u8«¦, tags: Vec<u8>» } inv lo «<=¦>¦  <=» hi
enum Light { Red, Green«¦, Amber» }
trait Join { fn join(a: Self, b: Self) -> Self; «law commutes: join(a, b) == join(b, a);¦law commutes: join(a,b) == join(b,a);¦» }
prop Cheap(n: u8) = n < «10¦5»;
effect «Log¦Note»;
«¦#[opaque] »spec fn twice(x: u8) -> u16 { x «* 2¦* 3¦+ x» }
proof fn grows(x: u8) ens twice(x) «>=¦>» x { }
«¦#[slag(reason = "r", owner = "o", review = "v")] »fn half(x: «u8¦u16») -> u8 req x «> 1¦> 9¦ > 1» ens result «==¦<=» x / 2 fx pure { «x / 2¦x / 3¦x >> 1¦x /¦true» }
#[boundary("os::clock")] fn clock() -> u8 req true ens result «> 0¦>= 0» fx «time¦rand»;
atom guessed(x: i64) requires: x < 99; ensures: result == x + 1; body: «x + 1¦x > 1»;
atom apply(x: i64, f: atom_ref(i64) -> i64) requires: 0 <= x < 9; contract(f): requires: 0 <= x < «9¦200», ensures: result > x; ensures: result > x; body: call(f, x);"#,
    ),
];

/// So that most of the project stays sound, while revisions still meet.
const REVISIONS_AT_ONCE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    /// A line's choice by its number, and which reading to take.
    Choose(usize, usize),
    Remove,
    PushDown,
    Indent,
    MoveTo(usize),
}

/// A file, one of its lines, and what becomes of that.
type Revision = (usize, usize, Change);

fn choices(line: &str) -> impl Iterator<Item = &str> {
    line.split(['«', '»']).skip(1).step_by(2)
}

fn texts(revisions: &[Revision]) -> [String; PROJECT.len()] {
    let mut texts: [String; PROJECT.len()] = Default::default();
    for (file, (_, lines)) in PROJECT.iter().enumerate() {
        for (number, line) in lines.lines().enumerate() {
            let has = |change| revisions.contains(&(file, number, change));
            let read = line.split(['«', '»']).enumerate().map(|(part, text)| {
                let mut readings = text.split('¦').enumerate();
                let chosen =
                    readings.clone().find(|(reading, _)| part % 2 == 1 && has(Change::Choose(part / 2, *reading)));
                chosen.or(readings.next()).unwrap().1
            });
            let above = if has(Change::PushDown) { "// é\n" } else { "" };
            let before = if has(Change::Indent) { " " } else { "" };
            if !has(Change::Remove) {
                let home = (0..PROJECT.len()).find(|&other| has(Change::MoveTo(other))).unwrap_or(file);
                texts[home] += &format!("{above}{before}{}\n", String::from_iter(read));
            }
        }
    }
    texts
}

/// Every other reading of every choice, and some lines removed or moved, in a random order.
fn revisions(random: &mut Rng) -> Vec<Revision> {
    let mut all = Vec::new();
    for (file, (_, lines)) in PROJECT.iter().enumerate() {
        for (number, line) in lines.lines().enumerate() {
            for (choice, readings) in choices(line).enumerate() {
                all.extend((1..readings.split('¦').count()).map(|it| (file, number, Change::Choose(choice, it))));
            }
            let layouts =
                [Change::Remove, Change::PushDown, Change::Indent, Change::MoveTo(random.usize(..PROJECT.len()))];
            all.extend(layouts.get(random.usize(..2 * layouts.len())).map(|change| (file, number, *change)));
        }
    }
    random.shuffle(&mut all);
    all
}

fn uncached(item: &Item) -> Item {
    Item { cached: false, ..item.clone() }
}

fn compare(warm: &Report, cold: &Report, context: &str) {
    assert_eq!(warm.diagnostics, cold.diagnostics, "{context}");
    for (warm, cold) in warm.items.iter().zip(&cold.items) {
        assert_eq!(uncached(warm), uncached(cold), "{context}");
    }
    let summary = |report: &Report| (report.items.len(), report.ok, report.level, report.scope);
    assert_eq!(summary(warm), summary(cold), "{context}");
}

#[test]
fn a_revised_project_gets_the_report_of_a_cold_check() {
    for seed in seeds(0..1) {
        let (host, paths) =
            (Host::in_memory(&[], FORGE), Vec::from_iter(PROJECT[..3].iter().map(|(path, _)| PathBuf::from(path))));
        let settings = Settings { battery: Some(BatteryMode::Off), jobs: 1, ..Settings::default() };
        let session = Session::start(host.clone(), settings.clone());
        let write = |revisions: &[Revision]| {
            for ((path, _), text) in PROJECT.iter().zip(texts(revisions)) {
                host.files.write(&PathBuf::from(path), &text).unwrap();
            }
        };
        write(&[]);
        session.send(Command::Load(paths.clone()));
        session.wait().for_each(drop);
        let first = session.latest().report;
        assert!(first.ok && first.diagnostics.is_empty(), "{:#?}", (&first.diagnostics, first.tally()));

        let (cold, mut random) = (Batch { host: host.clone(), settings, paths }, Rng::with_seed(seed));
        let (all, mut reused, mut statuses) = (revisions(&mut random), 0, Vec::new());
        for present in all.windows(REVISIONS_AT_ONCE).chain([&[][..]]) {
            if random.u8(..4) == 0 {
                // The next save cuts this one's run short.
                write(&[all[random.usize(..all.len())]]);
                session.send(Command::Refresh);
                session.snapshot();
            }
            write(present);
            session.send(Command::Refresh);
            session.wait().for_each(drop);
            let warm = session.latest().report;
            compare(&warm, &cold.check(&|_| {}).report, &format!("seed {seed}, with {present:?}"));
            reused += warm.stats.cached_items as usize;
            statuses.extend(warm.items.iter().map(|item| item.status));
        }
        assert!(reused * 2 > statuses.len());
        assert!([Status::Refuted, Status::Open, Status::Error].iter().all(|status| statuses.contains(status)));
    }
}
