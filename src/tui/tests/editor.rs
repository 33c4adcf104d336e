//! The source as an editor.

use super::*;
use crate::session::report::Status;
use crate::tui::buffer::Buffer as Text;

const TWO: &str = "\
fn double(x: u8) -> u16
  req true
  ens result == 2 * x
  fx pure
{ x as u16 * 2 }

fn same(x: u8) -> u8 req true ens result == x fx pure { x }
";

impl Workspace {
    pub(super) fn editing(source: &str, width: u16, height: u16) -> Workspace {
        let mut workspace = Workspace::open(source, width, height);
        workspace.alt('e');
        workspace
    }

    pub(super) fn control(&mut self, letter: char) {
        self.press(KeyCode::Char(letter), KeyModifiers::CONTROL);
    }

    pub(super) fn alt(&mut self, letter: char) {
        self.press(KeyCode::Char(letter), KeyModifiers::ALT);
    }

    /// Selects the next match, so that typing replaces it.
    pub(super) fn find(&mut self, text: &str) {
        self.control('f');
        self.keys(&format!("{text}\x1b"));
    }

    fn text(&self) -> String {
        let text = self.app.board.source.buffer().unwrap().text.to_string();
        assert_eq!(text, *self.session.latest().documents[0].text);
        text
    }

    fn status(&self, item: &str) -> Status {
        self.session.latest().report.item(item).unwrap().status
    }

    fn source_rows(&self) -> u16 {
        self.app.arrangement.area_of(panes::Pane::Source).unwrap().height - 2
    }
}

#[test]
fn a_key_changes_the_verdict_and_undoing_it_brings_that_back() {
    let mut workspace = Workspace::editing(TWO, 80, 24);
    workspace.find("* 2");
    workspace.keys("*3");
    assert_eq!(workspace.status("double"), Status::Refuted);
    workspace.snapshot("editing_80x24");
    workspace.control('z');
    assert_eq!((workspace.text(), workspace.status("double")), (TWO.into(), Status::Proved));
    assert!(!workspace.screen().contains("unsaved"));
    workspace.control('y');
    assert_eq!(workspace.text(), TWO.replace("* 2", "*3"));
}

#[test]
fn half_typed_text_leaves_the_other_verdicts_standing() {
    let mut workspace = Workspace::editing(TWO, 100, 30);
    workspace.press(KeyCode::End, KeyModifiers::CONTROL);
    (0..2).for_each(|_| workspace.press(KeyCode::Up, KeyModifiers::NONE));
    for key in
        "\nfn new(s: &[u8]) -> u8\nreq s.len() > 0\nens result == s[0]\nfx pure\n{\nif true { s[0] } else { 0 }\n}"
            .chars()
    {
        workspace.keys(&key.to_string());
        assert_eq!(
            [workspace.status("double"), workspace.status("same")],
            [Status::Proved; 2],
            "{}",
            workspace.screen()
        );
    }
    let indented = "\n  req s.len() > 0\n  ens result == s[0]\n  fx pure\n{\n  if true { s[0] } else { 0 }\n}\nfn same";
    assert!(workspace.text().contains(indented), "{}", workspace.text());
    assert_eq!(workspace.status("new"), Status::Proved);
}

#[test]
fn an_open_brace_leaves_the_other_members_of_a_block_standing() {
    let source = "struct S { n: u8 }\nimpl S {\n  spec fn low(&self) -> bool { self.n < 9 }\n  HERE\n}\n";
    let mut workspace = Workspace::editing(source, 100, 30);
    workspace.find("HERE");
    let typed = "spec fn top(&self) -> u8 {\nif self.low() { 9 } else {\nself.n\n}\n}";
    for key in typed.chars() {
        workspace.keys(&key.to_string());
        assert_eq!(workspace.status("S::low"), Status::Proved, "{}", workspace.screen());
    }
    let indented = "spec fn top(&self) -> u8 {\n    if self.low() { 9 } else {\n      self.n\n    }\n  }";
    assert_eq!(workspace.text(), source.replace("HERE", indented));
}

#[test]
fn names_are_completed_and_followed_and_the_text_is_formatted() {
    let mut workspace = Workspace::editing(&format!("{TWO}atom doubt() body:    same(1);\n"), 100, 30);
    workspace.find("same(1");
    workspace.keys("d\t");
    assert!(workspace.screen().contains("│▌double "), "{}", workspace.screen());
    workspace.keys("oubl\t(1");
    assert!(workspace.text().contains("double(1);"));
    (0..4).for_each(|_| workspace.press(KeyCode::Left, KeyModifiers::NONE));
    workspace.control('g');
    assert_eq!(workspace.app.board.source.buffer().unwrap().cursor(), (0, 3));
    workspace.control('o');
    assert_eq!(workspace.app.board.source.line(), 8);
    let before = workspace.text();
    workspace.control('t');
    assert_eq!(workspace.text(), crate::session::format("a.th", &before).unwrap());
    workspace.control('z');
    assert_eq!(workspace.text(), before);
}

#[test]
fn the_prompt_and_the_editor_change_one_text() {
    let mut workspace = Workspace::editing(TWO, 100, 30);
    workspace.keys("// mine\n\x1batom same(x: u8) -> u8 ensures: result == x; body: x + 0;\n");
    assert!(workspace.text().starts_with("// mine\nfn double") && workspace.text().ends_with("x + 0;\n"));
    workspace.keys(":undo\n");
    assert_eq!(workspace.text(), format!("// mine\n{TWO}"));
    workspace.keys(":undo\n");
    assert_eq!(workspace.text(), TWO);
}

#[test]
fn a_survivor_is_underlined_and_accepted_with_a_reason() {
    let mut workspace = Workspace::open(PROGRAM, 100, 30);
    assert!(workspace.text_in(Modifier::UNDERLINED).starts_with("99"));
    workspace.keys("\t3xany \"small\" number will do\n");
    let cap = workspace.session.latest().report.item("cap").unwrap().clone();
    assert_eq!(cap.accepted[0].reason, "any \"small\" number will do");
    let accepted = cap.battery.survivors.iter().filter(|one| crate::session::is_accepted(&cap.accepted, one));
    assert_eq!(accepted.count(), 1, "{}", workspace.text());
    workspace.keys("x");
    assert!(workspace.screen().contains("accept it because"), "{}", workspace.screen());
}

#[test]
fn no_line_of_a_refuted_function_is_marked_as_proved() {
    let lesson = include_str!("../../../docs/course/02-counterexamples.md");
    let screen = Workspace::open(lesson.split("```").nth(1).unwrap().trim_start_matches("forge"), 100, 30).screen();
    assert!(screen.contains("✗ is_leap") && !screen.contains('✓'), "{screen}");
}

#[test]
fn the_source_keeps_half_of_a_small_screen_and_earlier_output_can_be_reached() {
    let mut workspace = Workspace::open(PROGRAM, 80, 24);
    assert_eq!(workspace.screen().matches("a + b fits u32").count(), 1);
    for keys in ["600 + 54\n", ":repair\n", ":help\n", "1\n"] {
        workspace.keys(keys);
        assert!(workspace.source_rows() >= 12, "{}", workspace.screen());
    }
    (0..30).for_each(|_| workspace.press(KeyCode::PageUp, KeyModifiers::NONE));
    assert!(workspace.screen().contains("654") && workspace.source_rows() >= 12, "{}", workspace.screen());
}

#[test]
fn whatever_is_typed_or_replaced_undoing_it_all_gives_the_first_text() {
    let texts = ["", "a\n", "\u{feff}a {\r\n\tb\r\n}\r\n", "a\r\nb\nc", "e\u{301}漢 {}\n\n  x\u{301}"];
    let codes = [KeyCode::Enter, KeyCode::Backspace, KeyCode::Delete, KeyCode::Up, KeyCode::Down, KeyCode::Left];
    let codes =
        [&codes[..], &[KeyCode::Right, KeyCode::Home, KeyCode::End], &['{', '}', ' ', 'k', '漢'].map(KeyCode::Char)]
            .concat();
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let first = random.choice(texts).unwrap();
        let mut text = Text::of(&crate::session::Document { name: "a.th".into(), text: first.into(), unsaved: false });
        for _ in 0..30 {
            let modifiers = random.choice([KeyModifiers::NONE, KeyModifiers::SHIFT, KeyModifiers::CONTROL]).unwrap();
            match random.u8(..12) {
                0 => text.indent(random.bool()),
                1 => text.undo(random.bool()),
                2 => text.insert("p\r\nq"),
                3 if !first.contains('\r') => {
                    let other = text.text.replacen('\n', "\nnew\n", 1) + random.choice(["", "z", "\n"]).unwrap();
                    text.replace(other.as_str().into());
                    assert_eq!(*text.text, other);
                }
                _ => text.key(KeyEvent::new(codes[random.usize(..codes.len())], modifiers)),
            }
            assert!(text.text.is_char_boundary(text.offset()), "seed {seed}");
        }
        (0..30).for_each(|_| text.undo(false));
        assert_eq!(*text.text, *first, "seed {seed}");
    }
}

#[test]
fn undoing_goes_past_a_change_from_elsewhere_and_never_drops_it() {
    let document = crate::session::Document { name: "a.th".into(), text: "a\nb\n".into(), unsaved: false };
    let mut text = Text::of(&document);
    text.insert("mine ");
    text.go_to((1, 0), false);
    text.insert("ours ");
    text.follow("théirs\nmine a\noURs b\n".into());
    text.insert("more ");
    (0..4).for_each(|_| text.undo(false));
    assert_eq!(&*text.text, "théirs\na\noURs b\n");
    (0..4).for_each(|_| text.undo(true));
    assert_eq!(&*text.text, "théirs\nmine a\noURs more b\n");
}

#[test]
fn whatever_changes_elsewhere_undoing_and_redoing_keep_it() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text =
            Text::of(&crate::session::Document { name: "a.th".into(), text: "a\né\n".into(), unsaved: false });
        let mut theirs = 0;
        for _ in 0..40 {
            match random.u8(..6) {
                0 => text.undo(random.bool()),
                1 => text.go_to((random.usize(..6), random.usize(..4)), false),
                2 => {
                    let at = text.text.floor_char_boundary(random.usize(..=text.text.len()));
                    text.follow(format!("{}X{}", &text.text[..at], &text.text[at..]).into());
                    theirs += 1;
                }
                _ => text.insert(random.choice(["é", "è\n", "ab"]).unwrap()),
            }
            assert_eq!(text.text.matches('X').count(), theirs, "seed {seed}");
        }
    }
}
