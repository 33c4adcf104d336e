//! A report's levels and statuses as those of `trust`, which decides them.

use super::{Level, Status};
use crate::trust;

impl Level {
    /// None if a part has no level, or there is no part.
    pub fn weakest(parts: impl IntoIterator<Item = Option<Level>>) -> Option<Level> {
        let parts: Vec<_> = parts.into_iter().map(|part| part.map(trust::Level::from)).collect();
        trust::weakest(&parts).map(Level::from)
    }
}

/// Each variant becomes the one of the same name.
macro_rules! namesakes {
    ($from:ty => $to:ty: $($variant:ident)*) => {
        impl From<$from> for $to {
            fn from(value: $from) -> $to {
                match value {
                    $(<$from>::$variant => <$to>::$variant,)*
                }
            }
        }
    };
}

namesakes!(Level => trust::Level: L0 L1 L2 L3);
namesakes!(trust::Level => Level: L0 L1 L2 L3);
namesakes!(trust::Status => Status: Proved Bounded Runtime Trusted Refuted Open Error);
