//! What an edit leaves alone is not worked out again, and nothing that it touches is left as it was.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge::session::report::{Item, Report};
use forge::session::{Batch, Command, Host, Session, Settings};

use crate::sandbox::FORGE;
use crate::transcripts::transcript;

const LIBRARY: &str = "type Small = u8 where v < 50;
struct Range { lo: u8, hi: u8 } inv lo <= hi
trait Join { fn join(a: Self, b: Self) -> Self; law commutes: join(a, b) == join(b, a); }
fn half(x: u8) -> u8  req x > 1 ens result == x / 2 fx pure { x / 2 }
";
const USER: &str = "import \"library\";
impl Join for bool { fn join(a: bool, b: bool) -> bool { a } }
fn alone(x: u8) -> u8 req true ens result == x fx pure { x }
fn quarter(x: u8) -> u8  req x > 1 ens result == x / 4 fx pure { half(half(x)) }
fn range(x: u8) -> Range req true ens result.lo == x fx pure { Range { lo: x, hi: 9 } }
fn small(x: u8) -> Small req x < 9 ens result == x fx pure { x }
fn last(x: u8) -> u8 req x > 9 ens result > 0 fx pure { half(x) }
";

struct Watched {
    session: Session,
    cold: Batch,
}

impl Watched {
    fn start() -> Watched {
        let host = Host::in_memory(&[("library.th", LIBRARY), ("user.th", USER)], FORGE);
        let (settings, paths) = (Settings::default(), vec![PathBuf::from("library.th"), PathBuf::from("user.th")]);
        let session = Session::start(host.clone(), settings.clone());
        session.send(Command::Load(paths.clone()));
        session.wait().for_each(drop);
        Watched { session, cold: Batch { host, settings, paths } }
    }

    fn save(&self, file: &str, from: &str, to: &str) -> Arc<Report> {
        let (files, path) = (&self.cold.host.files, Path::new(file));
        let text = files.read(path).unwrap();
        assert!(text.contains(from), "{from}");
        files.write(path, &text.replacen(from, to, 1)).unwrap();
        self.session.send(Command::Refresh);
        self.session.wait().for_each(drop);
        self.session.latest().report
    }
}

#[test]
fn items_that_an_edit_leaves_alone_are_shared_with_the_report_before() {
    let watched = Watched::start();
    let before = watched.save("user.th", "{ half(x) }", "{ half(x + 0) }");
    let after = watched.save("user.th", "half(half(x))", "half(half(x)) + 0");
    let changed = before.items.iter().zip(&after.items).filter(|(old, new)| !Arc::ptr_eq(old, new));
    assert_eq!(Vec::from_iter(changed.map(|(_, new)| &*new.name)), ["quarter", "last"]);
}

#[test]
fn a_report_follows_all_the_text_that_it_quotes_or_points_at() {
    let watched = Watched::start();
    let saves = [
        ("user.th", "{ x }", "{ x  }"),
        // These move no byte.
        ("library.th", "u8  req", "u8\n req"),
        ("user.th", "u8  req", "u8\n req"),
        ("library.th", "x > 1 ens", "x >1  ens"),
        ("library.th", "lo <= hi", "lo<=  hi"),
        ("library.th", "v < 50", "v<  50"),
        ("library.th", "a, b) == join", "a,b)  == join"),
        ("library.th", "type", "\ntype"),
        ("user.th", "fn alone", "/* é */ fn alone"),
        ("library.th", "{ x / 2 }", "{ x / 3 }"),
        ("library.th", "{ x / 3 }", "{ x / }"),
        ("library.th", "{ x / }", "{ x / 2 }"),
        ("library.th", "fn half", "fn half(x: u8) -> u8 req x > 1 ens result == x / 2 fx pure { x / 2 }\nfn other"),
    ];
    for (file, from, to) in saves {
        let (warm, cold) = (watched.save(file, from, to), watched.cold.check(&|_| {}).report);
        let items =
            |report: &Report| Vec::from_iter(report.items.iter().map(|it| Item { cached: false, ..Item::clone(it) }));
        assert_eq!((items(&warm), &warm.diagnostics), (items(&cold), &cold.diagnostics), "after `{to}`");
    }
}

#[test]
fn definitions_that_arrive_together_are_answered_as_if_one_by_one() {
    let entries = [
        "fn one() -> u8 req true ens result == 1 fx pure { 1 }",
        "fn wrong(x: u8) -> u8 req true ens result > x fx pure { x + one() }",
        "fn weak(x: u8) -> u8 req x < 9 ens result < 200 fx pure { wrong(x) / 2 }",
        "fn early(x: u8) -> u8 req true ens result == x fx pure { late(x) }",
        "fn mistyped() -> u8 req true ens true fx pure { true }",
        "fn late(x: u8) -> u8 req true ens result == x fx pure { x }",
        "fn red() -> bool req true ens result fx pure { Red == Red }",
        "enum Light { Red, Green }",
        "const TWO: u8 = 2;",
        "fn two() -> u8 req true ens result == TWO fx pure { one() + one() }",
        "fn one() -> u8 req true ens result == 2 fx pure { 2 }",
        "fn cut() -> u8 req true ens true fx pure { 1 + }",
        "atom three() ensures: result == 3; body: 3;",
        "atom four() ensures: result == 4; body: three() + 1;",
        ":undo",
        ":show",
    ];
    let apart = transcript(&[], entries.join("\n0\n")).replace("forge> 0\n0\n", "");
    assert_eq!(transcript(&[], entries.join("\n")), apart);
}
