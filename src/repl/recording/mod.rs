//! Transcripts as files: `--record` writes one, and `forge replay` runs it again, compares and presents it.

mod format;
mod overlay;
mod present;
mod recorder;
mod replay;

pub use format::Script;
pub use present::present;
pub use recorder::Recorder;
pub use replay::Replay;
