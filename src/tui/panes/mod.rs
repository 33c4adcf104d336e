//! The panes, one to a file. Four of them are lists, which share `list` and differ in their entries.

pub mod counterexamples;
pub mod effects;
pub mod goals;
pub mod help;
pub mod lesson;
pub mod list;
pub mod listing;
pub mod menu;
pub mod output;
pub mod prompt;
pub mod run;
pub mod source;
pub mod state;
pub mod survivors;
pub mod verdicts;

/// In the order that Tab visits them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pane {
    Goals,
    Counterexamples,
    Survivors,
    Effects,
    Source,
    State,
    Lesson,
    Output,
    Prompt,
}

impl Pane {
    pub const LISTS: [Pane; 4] = [Pane::Goals, Pane::Counterexamples, Pane::Survivors, Pane::Effects];

    pub fn title(self) -> &'static str {
        match self {
            Pane::Goals => "Goals",
            Pane::Counterexamples => "Counterexamples",
            Pane::Survivors => "Survivors",
            Pane::Effects => "Effects",
            Pane::Source => "Source",
            Pane::State => "State",
            Pane::Lesson => "Lesson",
            Pane::Output => "Output",
            Pane::Prompt => "Prompt",
        }
    }

    pub fn is_list(self) -> bool {
        Pane::LISTS.contains(&self)
    }
}
