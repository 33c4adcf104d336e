//! Arguments and results of foreign functions. Rust infers which conversion a function's signature needs;
//! one that would change a value stops the program.

use std::collections::BTreeMap;

use super::os::{self, Given};
use super::{Check, Native, Undefined, Value, View};

pub trait Convert<To> {
    fn convert(self, boundary: &Check) -> To;
}

macro_rules! integers {
    ($($from:ty)*) => {$(integers!($from => u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);)*};
    ($from:ty => $($to:ty)*) => {$(
        impl Convert<$to> for $from {
            #[inline]
            fn convert(self, boundary: &Check) -> $to {
                let within = super::within(super::Int::of(self), <$to>::MIN as i128, <$to>::MAX as u128);
                boundary.defined(within.map(|_| self as $to))
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! plain {
    ($($from:ty => $to:ty, $convert:expr;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a> Convert<$to> for $from {
            #[inline]
            fn convert(self, boundary: &Check) -> $to {
                let convert: fn($from) -> Option<$to> = $convert;
                boundary.defined(convert(self).ok_or_else(|| Undefined::because("a string is not UTF-8")))
            }
        }
    )*};
}

plain! {
    () => (), Some;
    bool => bool, Some;
    char => char, Some;
    super::Float => f64, |value| Some(value.0);
    f64 => super::Float, |value| Some(super::Float(value));
    &'a [u8] => &'a [u8], Some;
    &'a [u8] => Vec<u8>, |bytes| Some(bytes.into());
    &'a [u8] => &'a str, |bytes| std::str::from_utf8(bytes).ok();
    &'a [u8] => String, |bytes| String::from_utf8(bytes.into()).ok();
    &'a str => Vec<u8>, |text| Some(text.into());
    String => Vec<u8>, |text| Some(text.into());
}

impl<A: Convert<B>, B> Convert<Vec<B>> for Vec<A> {
    fn convert(self, boundary: &Check) -> Vec<B> {
        self.into_iter().map(|element| element.convert(boundary)).collect()
    }
}

impl<T: Native> Convert<T> for Value<'_> {
    fn convert(self, boundary: &Check) -> T {
        boundary.defined(T::own(&self).ok_or_else(|| Undefined::because("it is not of the declared type")))
    }
}

/// Performs one of the `os::` boundaries. `is_optional` if its result is declared as an `Option`.
pub fn perform_os(path: &str, text: &[u8], is_optional: bool, boundary: &Check) -> Value<'static> {
    let provided = os::boundary(path).expect("the build found it");
    match (provided.perform)(text).unwrap_or_else(|why| super::stop(&why)) {
        Given::Text(text) => text.view().detach(),
        Given::Number(number) if is_optional => number.view().detach(),
        Given::Number(number) => {
            let absent = || Undefined::because("it has no value to give; declare its result as an `Option`");
            boundary.defined(number.ok_or_else(absent)).view().detach()
        }
    }
}

impl<K, V> Convert<Self> for BTreeMap<K, V> {
    fn convert(self, _: &Check) -> Self {
        self
    }
}

impl<A: Convert<B>, B> Convert<Option<B>> for Option<A> {
    fn convert(self, boundary: &Check) -> Option<B> {
        self.map(|value| value.convert(boundary))
    }
}

impl<A: Convert<B>, B, E: Convert<F>, F> Convert<Result<B, F>> for Result<A, E> {
    fn convert(self, boundary: &Check) -> Result<B, F> {
        self.map(|value| value.convert(boundary)).map_err(|error| error.convert(boundary))
    }
}

impl<A: Convert<X>, B: Convert<Y>, X, Y> Convert<(X, Y)> for (A, B) {
    fn convert(self, boundary: &Check) -> (X, Y) {
        (self.0.convert(boundary), self.1.convert(boundary))
    }
}

impl<A: Convert<X>, B: Convert<Y>, C: Convert<Z>, X, Y, Z> Convert<(X, Y, Z)> for (A, B, C) {
    fn convert(self, boundary: &Check) -> (X, Y, Z) {
        (self.0.convert(boundary), self.1.convert(boundary), self.2.convert(boundary))
    }
}
