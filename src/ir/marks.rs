//! The marks `Tainted` and `Secret`, which are structs of the prelude around one value.

use std::ops::{BitOr, Sub};

use super::{Name, PRELUDE, Type};

/// Each mark with its door, in the order in which they wrap a value that has both.
const MARKS: [(&str, &str); 2] = [("Tainted", "parameterize"), ("Secret", "declassify")];

/// A set of marks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    pub const ALL: Marks = Marks((1 << MARKS.len()) - 1);

    /// Empty unless `name` is a mark.
    pub fn named(name: Name) -> Marks {
        let position = MARKS.iter().position(|(mark, _)| name.item == *mark && name.module == PRELUDE);
        Marks(position.map_or(0, |position| 1 << position))
    }

    /// The outermost mark of a type.
    pub fn on(ty: &Type) -> Marks {
        if let Type::Data(name, _) = ty { Marks::named(*name) } else { Marks::default() }
    }

    pub fn names(self) -> impl Iterator<Item = Name> {
        (0..MARKS.len()).filter(move |at| self.0 >> at & 1 == 1).map(|at| Name::prelude(MARKS[at].0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl BitOr for Marks {
    type Output = Marks;

    fn bitor(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }
}

impl Sub for Marks {
    type Output = Marks;

    fn sub(self, other: Marks) -> Marks {
        Marks(self.0 & !other.0)
    }
}

impl Name {
    pub fn is_mark(self) -> bool {
        !Marks::named(self).is_empty()
    }

    pub fn is_secret(self) -> bool {
        self.module == PRELUDE && self.item == "Secret"
    }

    /// Of a mark: the boundary that takes it off.
    pub fn door(self) -> Option<&'static str> {
        MARKS.iter().find(|(mark, _)| self.item == *mark && self.module == PRELUDE).map(|(_, door)| *door)
    }
}
