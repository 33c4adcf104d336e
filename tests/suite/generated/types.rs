//! The types of generated programs, and the places of each type that the variables in scope hold.

use std::fmt;

use super::Writer;

const INTEGERS: [&str; 13] = ["u8", "u8", "u16", "u32", "u64", "u64", "u128", "i8", "i16", "i32", "i32", "i64", "i128"];

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    Int(&'static str),
    Float,
    Text,
    Vec(Box<Type>),
    Option(Box<Type>),
    Pair(Box<Type>, Box<Type>),
    /// With `u8` keys.
    Map(Box<Type>),
    Bag,
    Range,
    Shape,
    List,
    /// The function's own type parameter.
    Generic,
}

impl Type {
    pub const U8: Type = Type::Int("u8");
    pub const I8: Type = Type::Int("i8");
    pub const U64: Type = Type::Int("u64");
    pub const I16: Type = Type::Int("i16");
    pub const I32: Type = Type::Int("i32");

    pub fn vec(&self) -> Type {
        Type::Vec(self.clone().into())
    }

    /// With `argument` for the type parameter.
    pub fn at(&self, argument: &Type) -> Type {
        match self {
            Type::Generic => argument.clone(),
            Type::Vec(element) => element.at(argument).vec(),
            _ => self.clone(),
        }
    }

    pub fn fields(&self) -> Vec<(&'static str, Type)> {
        match self {
            Type::Pair(first, second) => vec![("0", *first.clone()), ("1", *second.clone())],
            Type::Bag => vec![("items", Type::I32.vec()), ("count", Type::U8), ("name", Type::Text)],
            Type::Range => vec![("lo", Type::U8), ("hi", Type::U8)],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Bool => write!(f, "bool"),
            Type::Int(name) => write!(f, "{name}"),
            Type::Float => write!(f, "f64"),
            Type::Generic => write!(f, "T"),
            Type::Text => write!(f, "String"),
            Type::Vec(element) => write!(f, "Vec<{element}>"),
            Type::Option(content) => write!(f, "Option<{content}>"),
            Type::Pair(first, second) => write!(f, "({first}, {second})"),
            Type::Map(value) => write!(f, "Map<u8, {value}>"),
            Type::Bag => write!(f, "Bag"),
            Type::Range => write!(f, "Range"),
            Type::Shape => write!(f, "Shape"),
            Type::List => write!(f, "List"),
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_mutable: bool,
    /// A `&mut` parameter, which has an `old` value.
    pub is_lent: bool,
}

impl Variable {
    /// What reads or assigns it.
    pub fn place(&self) -> String {
        if self.is_lent { format!("(*{})", self.name) } else { self.name.clone() }
    }
}

/// A variable, or a field of one.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub root: String,
    pub is_mutable: bool,
}

impl Writer {
    pub fn integer_type(&mut self) -> Type {
        Type::Int(self.pick(&INTEGERS))
    }

    /// Few enough differ that rustc has few instances to compile.
    pub fn any_type(&mut self) -> Type {
        if let Some(ty) = self.random.choice(&self.palette) {
            return ty.clone();
        }
        let parts = [Type::U8, Type::U8, Type::I32, Type::I32, Type::Text, Type::U8.vec(), Type::Range];
        let part = Box::new(self.pick(&parts));
        match self.random.usize(..18) {
            0 => Type::Bool,
            1 => Type::Text,
            2..=5 => Type::Vec(part),
            6 => Type::Option(part),
            7 => Type::Pair(part, Type::I32.vec().into()),
            8 => Type::Map(self.pick(&[Type::I32, Type::Text]).into()),
            9..=11 => self.pick(&[Type::Bag, Type::Bag, Type::Range, Type::Shape, Type::List]),
            12 => Type::Float,
            _ => self.integer_type(),
        }
    }

    /// The type as it is written, now and then as a refinement of itself.
    pub fn refined(&mut self, ty: &Type) -> String {
        match ty {
            _ if !self.one_in(5) || !self.is_daring() => ty.to_string(),
            Type::Int("u8") => "Capped".into(),
            Type::Int("i8") => "Floored".into(),
            Type::Vec(element) if **element == Type::U8 => "Vec<Capped>".into(),
            _ => ty.to_string(),
        }
    }

    /// Mostly one that something in scope has.
    pub fn familiar_type(&mut self) -> Type {
        let place = self.place(|_| true).filter(|_| !self.one_in(4));
        place.map_or_else(|| self.any_type(), |place| place.ty)
    }

    pub fn place(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut places: Vec<Place> = (self.body.scope.iter())
            .map(|each| Place {
                text: each.place(),
                ty: each.ty.clone(),
                root: each.name.clone(),
                is_mutable: each.is_mutable,
            })
            .collect();
        let mut next = 0;
        while let Some(whole) = places.get(next).cloned() {
            let field = |(name, ty)| Place { text: format!("{}.{name}", whole.text), ty, ..whole.clone() };
            places.extend(whole.ty.fields().into_iter().map(field));
            next += 1;
        }
        places.retain(suits);
        self.random.choice(places)
    }

    pub fn place_of(&mut self, ty: &Type) -> Option<String> {
        self.place(|place| place.ty == *ty).map(|place| place.text)
    }

    /// With the type of its elements.
    pub fn vector(&mut self, suits: impl Fn(&Type) -> bool) -> Option<(String, Type)> {
        match self.place(|place| matches!(&place.ty, Type::Vec(element) if suits(element)))? {
            Place { text, ty: Type::Vec(element), .. } => Some((text, *element)),
            _ => None,
        }
    }
}
