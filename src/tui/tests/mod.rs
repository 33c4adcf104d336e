//! The panes on a test terminal, over a real session with its files in memory.

mod cursor;
mod editor;

use crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::repl::look::Colours;
use crate::session::{Command, Engine, Event, Host, Settings, Update};

const PROGRAM: &str = "\
fn cap(n: u32) -> u32
  req true
  ens result <= 9
  fx pure
{ if n > 9 { 9 } else { n } }

fn mid(a: u32, b: u32) -> u32
  req a <= b
  ens a <= result && result <= b
  fx pure
{ (a + b) / 2 }

fn single(n: u32) -> Vec<u32>
  req true
  ens result.len() == 1 && result[0] == n
  fx alloc
{ let mut v: Vec<u32> = Vec::new(); v.push(n); v }
";

struct Workspace {
    session: Session,
    app: App,
    terminal: Terminal<TestBackend>,
}

impl Workspace {
    fn open(source: &str, width: u16, height: u16) -> Workspace {
        let host = Host::in_memory(&[("a.th", source)], "no solver is started");
        let session = Session::start(host, Settings { engine: Engine::Fast, ..Settings::default() });
        session.send(Command::Load(vec!["a.th".into()]));
        let desk = Desk::new(session.handle(), Look::new(Colours::True, None));
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        Highlighter::load();
        let mut workspace = Workspace { session, app: App::new(desk, Mode::Repl), terminal };
        workspace.settle();
        workspace
    }

    fn settle(&mut self) {
        self.app.send_draft();
        let timeless = |update| Update { elapsed: Duration::ZERO, ..update };
        for event in self.session.wait() {
            self.app.event(match event {
                Event::Verdict(update) => Event::Verdict(timeless(update)),
                Event::Settled(update) => Event::Settled(timeless(update)),
                other => other,
            });
        }
        self.app.event(Event::Idle(u64::MAX));
        self.draw();
        self.app.inquire();
        let requests = std::mem::take(&mut self.app.requests);
        let sequels: Vec<_> = requests
            .into_iter()
            .filter_map(|it| if let Request::Aside(work) = it { Some(work()) } else { None })
            .collect();
        if !sequels.is_empty() {
            sequels.into_iter().for_each(|sequel| sequel(&mut self.app));
            self.settle();
        }
    }

    /// A change that does not come from the prompt, as a saved file's does not.
    fn edit(&mut self, item: &str) {
        self.session.submit(item);
        self.settle();
    }

    fn press(&mut self, code: KeyCode, modifiers: KeyModifiers) {
        self.app.input(event::Event::Key(KeyEvent::new(code, modifiers)));
        self.settle();
    }

    fn keys(&mut self, keys: &str) {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                '↑' => KeyCode::Up,
                _ => KeyCode::Char(key),
            };
            self.press(code, KeyModifiers::NONE);
        }
    }

    fn click(&mut self, text: &str) {
        let screen = self.screen();
        let (row, before) =
            (0..).zip(screen.lines()).find_map(|(row, line)| Some((row, line.split_once(text)?.0))).unwrap();
        let (kind, modifiers) = (MouseEventKind::Down(MouseButton::Left), KeyModifiers::NONE);
        self.app.input(event::Event::Mouse(MouseEvent { kind, column: before.width() as u16, row, modifiers }));
        self.settle();
    }

    fn draw(&mut self) -> Buffer {
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap().buffer.clone()
    }

    fn screen(&mut self) -> String {
        let buffer = self.draw();
        let line = |cells: &[Cell]| {
            let covered = |index: usize| index > 0 && cells[index - 1].symbol().width() > 1;
            (0..cells.len()).filter(|&index| !covered(index)).map(|index| cells[index].symbol()).collect::<String>()
                + "\n"
        };
        buffer.content.chunks(buffer.area.width.into()).map(line).collect()
    }

    /// The text of the cells that have a modifier.
    fn text_in(&mut self, modifier: Modifier) -> String {
        self.draw().content.iter().filter(|cell| cell.modifier.contains(modifier)).map(Cell::symbol).collect()
    }

    fn selection(&self) -> String {
        self.app.board.selected().unwrap().rows[0].text().trim().to_owned()
    }

    fn snapshot(&mut self, name: &str) {
        let screen = self.screen();
        insta::with_settings!({ snapshot_path => "../../../snapshots", prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(format!("panes_{name}"), screen);
        });
    }
}

#[test]
fn the_lists_stand_side_by_side_or_as_tabs() {
    for (width, height) in [(140, 36), (100, 30), (80, 30), (60, 20)] {
        Workspace::open(PROGRAM, width, height).snapshot(&format!("{width}x{height}"));
    }
}

#[test]
fn the_overlay_lists_the_keys() {
    let mut workspace = Workspace::open(PROGRAM, 104, 26);
    workspace.keys("?");
    workspace.snapshot("keys");
}

#[test]
fn a_list_zooms_unfolds_and_filters() {
    let mut workspace = Workspace::open(PROGRAM, 60, 12);
    workspace.keys("\tz/cap\nl");
    workspace.snapshot("zoomed");
}

#[test]
fn the_first_failure_is_selected_and_marked_in_the_source() {
    let mut workspace = Workspace::open(PROGRAM, 60, 20);
    assert!(workspace.selection().starts_with("✗ a + b fits u32"));
    assert!(workspace.text_in(Modifier::UNDERLINED).trim_end_matches(')').ends_with("a + b"));
}

#[test]
fn a_chosen_goal_stays_selected_when_others_fail_and_when_it_is_proved() {
    let mut workspace = Workspace::open("atom one(x: u8) -> u8 ensures: result == x; body: 0;", 100, 30);
    workspace.keys("\tG");
    workspace.edit("atom two(x: u8) -> u8 ensures: result != x; body: x;");
    assert!(workspace.selection().starts_with("✗ result == x"));
    workspace.edit("atom one(x: u8) -> u8 ensures: result == x; body: x;");
    assert!(workspace.selection().starts_with("✓ result == x"));
}

#[test]
fn the_last_result_stays_dimmed_until_the_next() {
    let mut workspace = Workspace::open(PROGRAM, 100, 30);
    workspace.app.event(Event::Started(workspace.session.latest().documents));
    assert!(workspace.text_in(Modifier::DIM).contains("a + b fits u32"));
    workspace.edit(":drop cap");
    assert_eq!(workspace.text_in(Modifier::DIM), "");
}

#[test]
fn the_prompt_takes_several_lines_completes_and_recalls() {
    let mut workspace = Workspace::open("", 60, 20);
    workspace.keys("atom double(x: u8) -> u16\nbody: x as u16 * 2;\ndou\t(21)\n");
    assert!(workspace.app.output.text().contains("forge> double(21)\n42"));
    workspace.press(KeyCode::Char('r'), KeyModifiers::CONTROL);
    workspace.keys("body");
    assert_eq!(workspace.app.prompt.text(), "atom double(x: u8) -> u16\nbody: x as u16 * 2;");
    workspace.keys("\x1b↑");
    assert_eq!(workspace.app.prompt.text(), "double(21)");
}

#[test]
fn clicks_choose_a_tab_and_a_line() {
    let mut workspace = Workspace::open(PROGRAM, 60, 40);
    workspace.click("Counterexamples");
    assert!(workspace.selection().starts_with("✗ mid("));
    workspace.click("fn cap");
    assert!(workspace.selection().contains("cap"));
}

#[test]
fn one_key_applies_a_survivors_clause() {
    let mut workspace = Workspace::open(PROGRAM, 100, 30);
    workspace.keys("\t3a");
    let cap = workspace.session.latest().report.item("cap").unwrap().clone();
    assert!(!cap.fails && cap.battery.survivors.is_empty(), "{}", workspace.screen());
}

#[test]
fn one_key_looks_for_a_repair_and_one_applies_it() {
    let mut workspace = Workspace::open(&PROGRAM.replace("(a + b) / 2", "a - 1"), 60, 20);
    workspace.keys("\tr");
    assert!(workspace.screen().contains("a apply"), "{}", workspace.screen());
    workspace.keys("a");
    assert!(workspace.session.latest().report.item("mid").unwrap().failures().is_empty());
}

#[test]
fn wide_characters_align_and_control_characters_are_pictures() {
    let source = format!("// \x1b[2J\u{202e}\t{}\r\natom one() body: 1;", "漢字".repeat(20));
    let mut workspace = Workspace::open(&source, 61, 20);
    workspace.app.input(event::Event::Paste("\"漢\x07".into()));
    let screen = workspace.screen();
    assert!(screen.contains("// ␛[2J") && screen.contains("forge> \"漢␇"), "{screen}");
    assert!(screen.lines().all(|line| line.width() == 61 && !line.contains(char::is_control)), "{screen}");
}

#[test]
fn without_colour_or_unicode_the_verdicts_still_show() {
    let mut workspace = Workspace::open(&format!("// é 漢\n{PROGRAM}"), 100, 30);
    workspace.app.desk.look = Look::new(Colours::None, None);
    workspace.app.desk.look.ascii = true;
    assert!(
        workspace.draw().content.iter().all(|cell| [cell.fg, cell.bg] == [Color::Reset; 2] && cell.symbol().is_ascii())
    );
    workspace.snapshot("ascii");
}

#[test]
fn no_keys_at_any_size_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let keys: Vec<char> = "\t\t\n\x1b↑jjkgGhlnN[]12345ssozia/?yx(漢".chars().collect();
    let mut workspace = Workspace::open(&format!("{PROGRAM}\nfn broken( {}", "(".repeat(10_000)), 80, 24);
    for _ in 0..40 {
        workspace.terminal.backend_mut().resize(random.u16(0..130), random.u16(0..45));
        workspace.keys(&(0..10).map(|_| keys[random.usize(..keys.len())]).collect::<String>());
    }
    workspace.terminal.backend_mut().resize(100, 30);
    workspace.keys("\x1b\x1b\x1b\x1b\x1b");
    assert!(workspace.screen().contains(" Goals"), "{}", workspace.screen());
}
