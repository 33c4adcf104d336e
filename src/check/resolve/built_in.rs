//! The types, functions and methods that no module declares.

use crate::ir::{IntType, Marker, Name, Naming, Type};

/// What the language calls a type that Rust has under another name.
pub fn own_name(name: &str) -> &str {
    match name {
        "HashMap" | "BTreeMap" => "Map",
        "VecDeque" => "Vec",
        _ => name,
    }
}

pub const TYPES: &[&str] = &[
    "bool", "char", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f64",
    "String", "Vec", "Map", "Box",
];

/// Each with how many arguments it takes.
#[rustfmt::skip]
pub const COMBINATORS: [(&str, usize); 13] = [
    ("len", 1), ("forall_in", 2), ("exists_in", 2), ("count_where", 2), ("forall_below", 3), ("forall_from", 3),
    ("sorted", 1), ("permutation_of", 2), ("disjoint", 2), ("fold", 3), ("map", 2), ("for_all", 2), ("exists", 2),
];

/// The other words that look like a call.
pub const FORMS: [&str; 3] = ["establish", "atom_ref", "call"];

pub fn is_type(name: &str) -> bool {
    TYPES.contains(&name) || ["Str", "str", "Established", "Effect"].contains(&name) || Marker::named(name).is_some()
}

pub fn integer_named(name: &str) -> Option<IntType> {
    if name == "char" {
        return Some(IntType::CHAR);
    }
    let bits = match name.strip_prefix(['u', 'i'])? {
        "8" => 8,
        "16" => 16,
        "32" => 32,
        "64" | "size" => 64,
        "128" => 128,
        _ => return None,
    };
    Some(IntType::new(name.starts_with('i'), bits))
}

/// The same, but in Rust a 64-bit type keeps the name that it is written with.
pub fn integer_as_written(name: &str, is_rust: bool) -> Option<IntType> {
    let naming = if name.ends_with("size") { Naming::Size } else { Naming::Width };
    integer_named(name).map(|int| if is_rust && int.bits == 64 { IntType { naming, ..int } } else { int })
}

/// What has methods. Each method is listed with how many arguments it takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Sequence,
    Text,
    Map,
    Optional,
    Outcome,
    Integer,
    Float,
    Other,
}

impl Receiver {
    pub fn of(ty: &Type) -> Receiver {
        match ty {
            Type::Seq(_) | Type::Array(..) => Receiver::Sequence,
            Type::Str => Receiver::Text,
            Type::Float => Receiver::Float,
            Type::Map(..) => Receiver::Map,
            Type::Data(name, _) if *name == Name::prelude("Option") => Receiver::Optional,
            Type::Data(name, _) if *name == Name::prelude("Result") => Receiver::Outcome,
            Type::Int(_) | Type::Exact | Type::Natural => Receiver::Integer,
            Type::Bool | Type::Tuple(_) | Type::Data(..) | Type::Param(_) => Receiver::Other,
        }
    }

    #[rustfmt::skip]
    pub fn methods(self) -> &'static [(&'static str, usize)] {
        match self {
            Receiver::Sequence => &[
                ("len", 0), ("is_empty", 0), ("get", 1), ("last", 0), ("contains", 1), ("concat", 1), ("to_vec", 0),
                ("as_slice", 0), ("push", 1), ("pop_last", 0), ("pop", 0), ("insert", 2), ("remove", 1), ("swap", 2),
                ("clear", 0),
            ],
            Receiver::Text => &[
                ("len", 0), ("is_empty", 0), ("byte_at", 1), ("slice", 2), ("concat", 1), ("push_byte", 1),
                ("contains", 1), ("starts_with", 1), ("ends_with", 1), ("find", 1), ("split", 1), ("trim", 0),
                ("to_string", 0), ("as_str", 0), ("as_bytes", 0),
            ],
            Receiver::Map => &[
                ("len", 0), ("is_empty", 0), ("contains_key", 1), ("get", 1), ("insert", 2), ("remove", 1), ("clear", 0),
            ],
            Receiver::Optional => &[("is_some", 0), ("is_none", 0), ("unwrap", 0), ("unwrap_or", 1)],
            Receiver::Outcome => &[("is_ok", 0), ("is_err", 0), ("unwrap", 0), ("unwrap_or", 1)],
            Receiver::Integer => &[
                ("to_string", 0), ("min", 1), ("max", 1), ("abs", 0), ("wrapping_add", 1), ("wrapping_sub", 1),
                ("wrapping_mul", 1),
            ],
            Receiver::Float => &[
                ("abs", 0), ("sqrt", 0), ("floor", 0), ("ceil", 0), ("min", 1), ("max", 1),
                ("is_nan", 0), ("is_finite", 0), ("is_infinite", 0),
            ],
            Receiver::Other => &[],
        }
    }
}
