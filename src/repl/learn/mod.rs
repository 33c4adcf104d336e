//! `forge learn`: a course read from Markdown, the learner's progress in it, and the tutor that leads from one
//! lesson to the next at any prompt.

mod course;
mod progress;
mod tutor;
mod withhold;

pub use course::{Course, Lesson};
pub use progress::Progress;
pub use tutor::{COMMANDS, Graded, Grading, Page, Tutor};
