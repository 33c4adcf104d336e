//! Key bindings, as data. The `?` overlay and the key line are made from this table.

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyEvent, KeyModifiers};

use super::panes::Pane;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Help,
    Interrupt,
    Suspend,
    Redraw,
    Quit,
    NextPane,
    PreviousPane,
    Focus(Pane),
    Back,
    Command,
    Move(Motion),
    Open,
    Fold(bool),
    NextFailure(isize),
    NextFile(isize),
    Zoom,
    Filter,
    Copy,
    Apply,
    Repair,
    Edit,
    Verify,
    Enter,
    NewLine,
    Complete,
    Older,
    Newer,
    SearchHistory,
    EndOfInput,
    ScrollOutput(isize),
    Accept,
    PinCall,
    Turn(isize),
    StartEditing,
    Editor(EditorAction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditorAction {
    Save,
    /// Or with `true`, redo.
    Undo(bool),
    Copy {
        cuts: bool,
    },
    Paste,
    Find,
    /// Completes a word, or indents.
    Tab,
    Outdent,
    Definition,
    /// To where the cursor was before its last jump.
    Return,
    Format,
    Page(isize),
    Leave,
    /// A command of the course.
    Tutor(&'static str),
    SwapLesson,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    Pages(isize),
    First,
    Last,
}

impl Motion {
    /// Where it leads from a position; the caller keeps that within its text.
    pub fn apply(self, from: usize, page: usize) -> usize {
        match self {
            Motion::Rows(rows) => from.saturating_add_signed(rows),
            Motion::Pages(pages) => from.saturating_add_signed(pages * page.max(1) as isize),
            Motion::First => 0,
            Motion::Last => usize::MAX / 2,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    Panes,
    Prompt,
    Editor,
}

type Key = (KeyModifiers, KeyCode);

/// A row of the overlay: keys that belong together, and what each does.
pub struct Binding {
    pub scope: Scope,
    pub label: &'static str,
    pub meaning: &'static str,
    keys: &'static [(Key, Action)],
}

const fn key(code: KeyCode) -> Key {
    (KeyModifiers::NONE, code)
}

const fn letter(letter: char) -> Key {
    key(Char(letter))
}

const fn ctrl(letter: char) -> Key {
    (KeyModifiers::CONTROL, Char(letter))
}

const fn alt(letter: char) -> Key {
    (KeyModifiers::ALT, Char(letter))
}

macro_rules! bindings {
    ($($scope:ident $label:literal $meaning:literal { $($($key:expr),+ => $action:expr);+ })*) => {
        &[$(Binding { scope: Scope::$scope, label: $label, meaning: $meaning, keys: &[$($(($key, $action)),+),+] }),*]
    };
}

pub const BINDINGS: &[Binding] = {
    use Action::*;
    use Motion::*;
    bindings! {
        Panes "↑ ↓ k j" "select, or scroll" {
            key(Up), letter('k') => Move(Rows(-1)); key(Down), letter('j') => Move(Rows(1))
        }
        Panes "pgup pgdn" "a page at a time" { key(PageUp) => Move(Pages(-1)); key(PageDown) => Move(Pages(1)) }
        Panes "g G" "first, last" { key(Home), letter('g') => Move(First); key(End), letter('G') => Move(Last) }
        Panes "enter" "unfold, explain, edit the source" { key(KeyCode::Enter), letter(' ') => Open }
        Panes "← → h l" "fold, unfold" {
            key(Left), letter('h') => Fold(true); key(Right), letter('l') => Fold(false)
        }
        Panes "n N" "next, previous failure" { letter('n') => NextFailure(1); letter('N') => NextFailure(-1) }
        Panes "[ ]" "previous, next file" { letter('[') => NextFile(-1); letter(']') => NextFile(1) }
        Panes "1 2 3 4 5" "go to a list, or the state" {
            letter('5') => Focus(Pane::State);
            letter('1') => Focus(Pane::Goals); letter('2') => Focus(Pane::Counterexamples);
            letter('3') => Focus(Pane::Survivors); letter('4') => Focus(Pane::Effects)
        }
        Panes "s o" "go to the source, the output" { letter('s') => Focus(Pane::Source); letter('o') => Focus(Pane::Output) }
        Panes "i :" "go to the prompt" { letter('i') => Focus(Pane::Prompt); letter(':') => Command }
        Panes "z" "zoom the pane" { letter('z') => Zoom }
        Panes "/" "filter the lists" { letter('/') => Filter }
        Panes "r" "look for a repair" { letter('r') => Repair }
        Panes "a" "apply it, or a survivor's clause" { letter('a') => Apply }
        Panes "p" "pin a call, to see its values" { letter('p') => PinCall }
        Panes ", ." "previous, next turn of a loop" { letter(',') => Turn(-1); letter('.') => Turn(1) }
        Panes "x" "accept a survivor, with a reason" { letter('x') => Accept }
        Panes "e" "edit in $EDITOR" { letter('e') => Edit }
        Panes "v" "verify again" { letter('v') => Verify }
        Panes "y" "copy the pane as text" { letter('y') => Copy }
        Panes "q" "quit" { letter('q'), ctrl('q') => Quit }
        Prompt "enter" "submit, or go on to a new line" { key(KeyCode::Enter), ctrl('j') => Action::Enter }
        Prompt "alt-enter" "a new line" { (KeyModifiers::ALT, KeyCode::Enter) => NewLine }
        Prompt "tab" "complete; if empty, next pane" { key(Tab) => Complete }
        Prompt "↑ ↓" "history" { key(Up), ctrl('p') => Older; key(Down), ctrl('n') => Newer }
        Prompt "ctrl-r" "search the history" { ctrl('r') => SearchHistory }
        Prompt "pgup pgdn" "scroll the output, or the lesson" { key(PageUp) => ScrollOutput(-1); key(PageDown) => ScrollOutput(1) }
        Prompt "alt-r alt-a" "look for a repair, apply it" { alt('r') => Repair; alt('a') => Apply }
        Prompt "ctrl-d" "if empty, quit" { ctrl('d') => EndOfInput; ctrl('q') => Quit }
        Editor "esc" "go to the prompt" { key(Esc) => Editor(EditorAction::Leave) }
        Editor "ctrl-s" "save" { ctrl('s') => Editor(EditorAction::Save) }
        Editor "ctrl-z ctrl-y" "undo, redo" {
            ctrl('z') => Editor(EditorAction::Undo(false)); ctrl('y'), ctrl('r') => Editor(EditorAction::Undo(true))
        }
        Editor "ctrl-c -x -v" "copy, cut, paste; shift selects" {
            ctrl('c') => Editor(EditorAction::Copy { cuts: false });
            ctrl('x') => Editor(EditorAction::Copy { cuts: true }); ctrl('v') => Editor(EditorAction::Paste)
        }
        Editor "ctrl-f" "find" { ctrl('f') => Editor(EditorAction::Find) }
        Editor "tab shift-tab" "complete or indent, outdent" {
            key(Tab) => Editor(EditorAction::Tab); key(BackTab) => Editor(EditorAction::Outdent)
        }
        Editor "ctrl-g ctrl-o" "go to the definition, and back" {
            ctrl('g'), key(F(12)) => Editor(EditorAction::Definition); ctrl('o') => Editor(EditorAction::Return)
        }
        Editor "ctrl-t" "format" { ctrl('t') => Editor(EditorAction::Format) }
        Editor "pgup pgdn" "a page, or the lesson's" {
            key(PageUp) => Editor(EditorAction::Page(-1)); key(PageDown) => Editor(EditorAction::Page(1))
        }
        Editor "alt-n alt-N" "next, previous failure" { alt('n') => NextFailure(1); alt('N') => NextFailure(-1) }
        Editor "alt-r alt-a" "look for a repair, apply it" { alt('r') => Repair; alt('a') => Apply }
        Editor "alt-1 … alt-5" "go to a list, or the state" {
            alt('1') => Focus(Pane::Goals); alt('2') => Focus(Pane::Counterexamples);
            alt('3') => Focus(Pane::Survivors); alt('4') => Focus(Pane::Effects); alt('5') => Focus(Pane::State)
        }
        Editor "ctrl-p" "pin a call, to see its values" { ctrl('p') => PinCall }
        Editor "alt-z" "zoom" { alt('z') => Zoom }
        Editor "alt-h ctrl-n" "course: a hint, the next lesson" {
            alt('h') => Editor(EditorAction::Tutor(":hint")); ctrl('n') => Editor(EditorAction::Tutor(":next"))
        }
        Editor "alt-l" "course: the lesson, or the lists" { alt('l') => Editor(EditorAction::SwapLesson) }
        Editor "ctrl-q" "quit" { ctrl('q') => Quit }
        Anywhere "alt-, alt-." "previous, next turn of a loop" { alt(',') => Turn(-1); alt('.') => Turn(1) }
        Anywhere "alt-e f2" "edit the source" { alt('e'), key(F(2)) => StartEditing }
        Anywhere "tab shift-tab" "next, previous pane" { key(Tab) => NextPane; key(BackTab) => PreviousPane }
        Anywhere "esc" "close, unzoom, unfilter" { key(Esc) => Back }
        Anywhere "ctrl-c" "cancel the work or the input" { ctrl('c') => Interrupt }
        Anywhere "ctrl-z" "suspend" { ctrl('z') => Suspend }
        Anywhere "ctrl-l" "redraw" { ctrl('l') => Redraw }
        Anywhere "? f1" "these keys" { letter('?'), key(F(1)) => Help }
    }
};

/// What a key does in a scope. Shift is already in the key's code.
pub fn action(scope: Scope, event: KeyEvent) -> Option<Action> {
    let pressed = (event.modifiers - KeyModifiers::SHIFT, event.code);
    let in_scope = BINDINGS.iter().filter(|binding| [scope, Scope::Anywhere].contains(&binding.scope));
    in_scope.flat_map(|binding| binding.keys).find(|(key, _)| *key == pressed).map(|&(_, action)| action)
}

pub const EDITOR_HINTS: &[&str] =
    &["esc prompt", "ctrl-s save", "alt-n failure", "ctrl-p run", "ctrl-f find", "ctrl-z undo"];
pub const LESSON_HINTS: &[&str] = &["alt-h hint", "ctrl-n next", "esc prompt", "alt-l lists"];

/// The key line for a pane, the most useful key first.
pub fn hints(pane: Pane) -> &'static [&'static str] {
    match pane {
        Pane::Prompt => &["alt-e edit", "tab panes", ":help", "ctrl-r history"],
        Pane::State => &["alt-e edit", "tab pane", "z zoom", "q quit"],
        Pane::Source => &["enter edit", "tab pane", "n failure", "[ ] file", "e $EDITOR", "z zoom", "q quit"],
        Pane::Goals | Pane::Counterexamples => {
            &["tab pane", "r repair", "enter open", "n failure", "/ filter", "z zoom", "q quit"]
        }
        Pane::Survivors => &["a apply", "x accept", "tab pane", "/ filter", "z zoom", "q quit"],
        Pane::Effects => &["tab pane", "/ filter", "z zoom", "q quit"],
        Pane::Lesson => &["alt-e edit", "tab pane", "z zoom", "q quit"],
        Pane::Output => &["tab pane", "z zoom", "y copy", "esc close", "q quit"],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_in_one_scope() {
        let mut seen = std::collections::HashSet::new();
        for binding in BINDINGS {
            for (key, _) in binding.keys {
                assert!(seen.insert((binding.scope as u8, key)), "{key:?}");
            }
        }
    }
}
