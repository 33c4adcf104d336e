//! The data in which a value may be put, to any depth, and the ways to get it out again.

use super::Writer;

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Tuple,
    Struct,
    Enum,
    Option,
    Vec,
    Map,
    Box,
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    Cargo,
    /// The `T` of a generic function.
    Param,
    In(Holder, Box<Shape>),
}

impl Shape {
    pub fn inside(&self, holder: Holder) -> Shape {
        Shape::In(holder, Box::new(self.clone()))
    }

    pub fn is_generic(&self) -> bool {
        match self {
            Shape::Cargo => false,
            Shape::Param => true,
            Shape::In(_, inner) => inner.is_generic(),
        }
    }
}

impl Writer {
    pub(super) fn holder(&mut self) -> Holder {
        let all = ["tuple", "struct", "enum", "option", "vec", "vec", "map", "box"];
        match self.choose(if self.cargo.is_renewed_by_copies { &all[..2] } else { &all }) {
            "tuple" => Holder::Tuple,
            "struct" => self.crate_holder(),
            "enum" => {
                self.declare(&["Side", "Near", "Far"], "enum Side<T> { Near(T), Far(T) }".into());
                Holder::Enum
            }
            "option" => Holder::Option,
            "vec" => Holder::Vec,
            "map" => Holder::Map,
            _ => Holder::Box,
        }
    }

    pub(super) fn crate_holder(&mut self) -> Holder {
        self.declare(&["Crate"], "struct Crate<T> { held: T, tag: u8 }".into());
        Holder::Struct
    }

    pub(super) fn type_of(&self, shape: &Shape) -> String {
        let (holder, inner) = match shape {
            Shape::Cargo => return self.cargo.ty.clone(),
            Shape::Param => return "T".into(),
            Shape::In(holder, inner) => (holder, self.type_of(inner)),
        };
        match holder {
            Holder::Tuple => format!("({inner}, u8)"),
            Holder::Struct => format!("Crate<{inner}>"),
            Holder::Enum => format!("Side<{inner}>"),
            Holder::Option => format!("Option<{inner}>"),
            Holder::Vec => format!("Vec<{inner}>"),
            Holder::Map => format!("Map<u8, {inner}>"),
            Holder::Box => format!("Box<{inner}>"),
        }
    }

    /// `shape`, with `T` in place of some part of it.
    pub(super) fn abstracted(&mut self, shape: &Shape) -> Shape {
        match shape {
            Shape::In(Holder::Vec, _) if self.cargo.is_indexed => Shape::Param.inside(Holder::Vec),
            Shape::In(holder, inner) if self.random.bool() => self.abstracted(inner).inside(*holder),
            _ => Shape::Param,
        }
    }

    pub(super) fn packed(&mut self, value: &str, holder: Holder) -> String {
        match holder {
            Holder::Tuple => format!("({value}, 1u8)"),
            Holder::Struct => format!("(Crate {{ held: {value}, tag: 1 }})"),
            Holder::Enum => format!("{}({value})", self.pick(&["Near", "Far"])),
            Holder::Option => format!("Some({value})"),
            Holder::Vec if self.one_in(3) => {
                let list = self.fresh("list");
                format!("({{ let mut {list} = Vec::new(); {list}.push({value}); {list} }})")
            }
            Holder::Vec => format!("[{value}]"),
            Holder::Map if self.random.bool() => {
                let map = self.fresh("map");
                format!("({{ let mut {map} = Map::new(); {map}.insert(1u8, {value}); {map} }})")
            }
            Holder::Map => format!("Map::from([(1u8, {value})])"),
            Holder::Box => format!("Box::new({value})"),
        }
    }

    pub(super) fn unpacked(&mut self, value: &str, holder: Holder) -> String {
        let name = self.fresh("x");
        let forms: &[&str] = match holder {
            Holder::Tuple => &["$.0", "({ let (@, _) = $; @ })"],
            Holder::Struct => &[
                "$.held",
                "({ let @ = $; (Crate { tag: 2, ..@ }).held })",
                "(match $ { Crate { held: @, tag: _ } => @ })",
            ],
            Holder::Enum => &["(match $ { Near(@) => @, Far(@) => @ })", "(match $ { Near(@) | Far(@) => @ })"],
            Holder::Option => {
                &["$.unwrap()", "({ let @ = $; if let Some(inner) = @ { inner } else { None.unwrap() } })"]
            }
            Holder::Vec => &[
                "({ let mut @ = $; @.pop_last() })",
                "({ let mut @ = $; @.pop().unwrap() })",
                "({ let mut @ = $; @.remove(0) })",
                "$[0]",
                "$.last()",
                "$.get(0)",
                "$.to_vec()[0]",
                "$.clone()[0]",
                "({ let mut @ = $; @.swap(0, 0); @.pop_last() })",
                "({ let @ = $; match @ { [first, ..] => first, [] => None.unwrap() } })",
            ],
            Holder::Map => &["$.get(1).unwrap()"],
            Holder::Box => &["(*$)"],
        };
        self.pick(forms).replace('@', &name).replace('$', value)
    }
}
