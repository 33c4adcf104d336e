//! How text looks on a terminal, for line mode and the full screen alike: themes, syntax
//! highlighting, and the replacement of what a terminal must not or cannot show.

mod highlight;
mod printable;
mod row;
mod theme;

pub use highlight::{Highlighter, Token};
pub use printable::{ascii, shown};
pub use row::{Row, TAB};
pub use theme::{Colours, Look, Role};
