//! Between the Rust values that code holds and the values that contracts see.

use std::collections::BTreeMap;

use super::reader::{Read, Reader};
use super::value::{Entries, Parts};
use super::{Int, Type, Value, stack};

pub trait View {
    fn view(&self) -> Value<'_>;

    /// An element or a field, of a value whose view said that it has one there.
    fn part(&self, _at: usize) -> Value<'_> {
        unreachable!("it has no parts")
    }
}

pub trait MapView {
    fn count(&self) -> usize;
    fn lookup(&self, key: &Value) -> Option<Value<'_>>;
    fn entries(&self) -> Vec<(Value<'_>, Value<'_>)>;
}

pub trait Native: Sized {
    /// None if an integer in it is out of range.
    fn own(value: &Value) -> Option<Self>;

    /// What is left in a place that was moved from. Nothing ever reads it.
    fn blank() -> Self;

    /// In place of `Clone`, which a library's unique types must not have.
    fn duplicate(&self) -> Self;

    fn read(reader: &mut Reader, ty: &'static Type) -> Read<Self> {
        Ok(Self::own(&reader.value(ty)?).expect("the reader checks ranges"))
    }
}

#[inline]
pub fn view(value: &impl View) -> Value<'_> {
    value.view()
}

#[inline]
pub fn take<T: Native>(place: &mut T) -> T {
    std::mem::replace(place, T::blank())
}

/// Whether an element equals `wanted`, which for a `Vec` may be a slice.
#[inline]
pub fn has<T: PartialEq<W>, W: ?Sized>(all: &[T], wanted: &W) -> bool {
    all.iter().any(|element| element == wanted)
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl View for $ty {
            #[inline]
            fn view(&self) -> Value<'_> {
                Value::Int(Int::of(*self))
            }
        }

        impl Native for $ty {
            #[inline]
            fn own(value: &Value) -> Option<$ty> {
                let Value::Int(value) = value else { return None };
                value.is_within(<$ty>::MIN as i128, <$ty>::MAX as u128).then(|| value.low_bits() as $ty)
            }

            #[inline]
            fn blank() -> $ty {
                0
            }

            #[inline]
            fn duplicate(&self) -> $ty {
                *self
            }

            #[inline]
            fn read(reader: &mut Reader, _: &'static Type) -> Read<$ty> {
                reader.integer(<$ty>::MIN as i128, <$ty>::MAX as u128).map(|value| value.low_bits() as $ty)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);

impl View for char {
    #[inline]
    fn view(&self) -> Value<'_> {
        Value::Int(Int::of(*self))
    }
}

impl Native for char {
    fn own(value: &Value) -> Option<char> {
        char::from_u32(u32::own(value)?)
    }

    #[inline]
    fn blank() -> char {
        '\0'
    }

    #[inline]
    fn duplicate(&self) -> char {
        *self
    }
}

macro_rules! scalars {
    ($($ty:ty, $variant:ident, $blank:expr;)*) => {$(
        impl View for $ty {
            #[inline]
            fn view(&self) -> Value<'_> {
                Value::$variant(self.to_owned())
            }
        }

        impl Native for $ty {
            fn own(value: &Value) -> Option<$ty> {
                if let Value::$variant(value) = value { Some(value.to_owned()) } else { None }
            }

            #[inline]
            fn blank() -> $ty {
                $blank
            }

            #[inline]
            fn duplicate(&self) -> $ty {
                self.to_owned()
            }
        }
    )*};
}

scalars! {
    bool, Bool, false;
    Int, Int, Int::of(0);
    super::Float, Float, super::Float(0.0);
}

macro_rules! views {
    (sequences $($sequence:ty),*; pointers $($pointer:ty),*) => {
        $(impl<T: View> View for $sequence {
            #[inline]
            fn view(&self) -> Value<'_> {
                Value::Seq(Parts::of(self, self.len()))
            }

            fn part(&self, at: usize) -> Value<'_> {
                self[at].view()
            }
        })*

        $(impl<T: View> View for $pointer {
            #[inline]
            fn view(&self) -> Value<'_> {
                (**self).view()
            }
        })*
    };
}

views!(sequences Vec<T>, &[T], &mut [T]; pointers Box<T>, &T, &mut T);

impl<T: Native> Native for Box<T> {
    fn own(value: &Value) -> Option<Box<T>> {
        stack::deeper(|| T::own(value).map(Box::new))
    }

    fn blank() -> Box<T> {
        Box::new(T::blank())
    }

    fn duplicate(&self) -> Box<T> {
        stack::deeper(|| Box::new(T::duplicate(self)))
    }
}

pub fn duplicates<T: Native>(all: &[T]) -> Vec<T> {
    all.iter().map(T::duplicate).collect()
}

#[inline]
pub fn append<T: Native>(all: &mut Vec<T>, more: &[T]) {
    all.extend(more.iter().map(T::duplicate));
}

impl<T: Native> Native for Vec<T> {
    fn own(value: &Value) -> Option<Vec<T>> {
        value.parts().map(|element| T::own(&element)).collect()
    }

    fn blank() -> Vec<T> {
        Vec::new()
    }

    fn duplicate(&self) -> Vec<T> {
        duplicates(self)
    }

    /// Straight into the vector, since an argument can be long.
    fn read(reader: &mut Reader, ty: &'static Type) -> Read<Vec<T>> {
        match ty {
            Type::Seq(element) => reader.sequence(|reader| T::read(reader, element), T::duplicate),
            Type::Array(..) => Ok(Self::own(&reader.value(ty)?).expect("the reader checks ranges")),
            _ => Ok(reader.string()?.iter().filter_map(|byte| T::own(&byte.view())).collect()),
        }
    }
}

impl<K: View + Native + Ord, V: View> View for BTreeMap<K, V> {
    fn view(&self) -> Value<'_> {
        Value::Map(Entries::Viewed(self))
    }
}

impl<K: View + Native + Ord, V: View> MapView for BTreeMap<K, V> {
    fn count(&self) -> usize {
        self.len()
    }

    fn lookup(&self, key: &Value) -> Option<Value<'_>> {
        self.get(&K::own(key)?).map(V::view)
    }

    fn entries(&self) -> Vec<(Value<'_>, Value<'_>)> {
        self.iter().map(|(key, value)| (key.view(), value.view())).collect()
    }
}

impl<K: Native + Ord, V: Native> Native for BTreeMap<K, V> {
    fn own(map: &Value) -> Option<Self> {
        let mut owned = BTreeMap::new();
        for (key, value) in map.entries() {
            owned.insert(K::own(&key)?, V::own(&value)?);
        }
        Some(owned)
    }

    fn blank() -> Self {
        BTreeMap::new()
    }

    fn duplicate(&self) -> Self {
        self.iter().map(|(key, value)| (key.duplicate(), value.duplicate())).collect()
    }
}

impl<T: View> View for Option<T> {
    fn view(&self) -> Value<'_> {
        Value::Data(self.is_some().into(), Parts::of(self, self.is_some().into()))
    }

    fn part(&self, _: usize) -> Value<'_> {
        self.as_ref().expect("only `Some` has a field").view()
    }
}

impl<T: Native> Native for Option<T> {
    fn own(value: &Value) -> Option<Self> {
        if value.is(0) { Some(None) } else { T::own(&value.part(0)).map(Some) }
    }

    fn blank() -> Self {
        None
    }

    fn duplicate(&self) -> Self {
        self.as_ref().map(T::duplicate)
    }
}

impl<T: View, E: View> View for Result<T, E> {
    fn view(&self) -> Value<'_> {
        Value::Data(self.is_err().into(), Parts::of(self, 1))
    }

    fn part(&self, _: usize) -> Value<'_> {
        self.as_ref().map_or_else(E::view, T::view)
    }
}

impl<T: Native, E: Native> Native for Result<T, E> {
    fn own(value: &Value) -> Option<Self> {
        if value.is(0) { T::own(&value.part(0)).map(Ok) } else { E::own(&value.part(0)).map(Err) }
    }

    fn blank() -> Self {
        Ok(T::blank())
    }

    fn duplicate(&self) -> Self {
        self.as_ref().map(T::duplicate).map_err(E::duplicate)
    }
}

macro_rules! tuples {
    ($(($($name:ident $at:tt)*))*) => {$(
        impl<$($name: View),*> View for ($($name,)*) {
            fn view(&self) -> Value<'_> {
                Value::Data(0, Parts::of(self, <[u8]>::len(&[$($at),*])))
            }

            fn part(&self, at: usize) -> Value<'_> {
                <[&dyn View]>::get(&[$(&self.$at),*], at).copied().expect("its view counted the parts").view()
            }
        }

        #[allow(clippy::unused_unit)]
        impl<$($name: Native),*> Native for ($($name,)*) {
            fn own(_value: &Value) -> Option<Self> {
                Some(($($name::own(&_value.part($at))?,)*))
            }

            fn blank() -> Self {
                ($($name::blank(),)*)
            }

            fn duplicate(&self) -> Self {
                ($(self.$at.duplicate(),)*)
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}
