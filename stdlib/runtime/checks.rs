//! Checks at run time, and what each says when it fails. A failure stops a program, and panics in a library.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use super::{Int, Type, Value, Whole};

/// What must hold, in the source's words, and where.
pub struct Check {
    pub text: &'static str,
    pub place: &'static str,
    /// The program has a `Secret`, which any value that it computes may tell of.
    pub hides_values: bool,
}

/// A name or an expression of the source, with its value.
pub type Shown<'a> = (&'static str, Value<'a>, &'static Type);

/// Arguments that an entry point does not accept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejected {
    pub message: String,
    /// An argument is no value of its type, rather than one that the `req` rules out.
    pub is_invalid: bool,
}

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Rejected {}

/// Why an operation has no value.
pub struct Undefined(Box<Reason>);

enum Reason {
    Bounds(usize, Vec<Int>),
    Exact(Int),
    Said(String),
}

impl Undefined {
    #[cold]
    pub fn bounds(length: usize, indexes: &[&Int]) -> Undefined {
        Undefined(Box::new(Reason::Bounds(length, indexes.iter().map(|index| (*index).clone()).collect())))
    }

    #[cold]
    pub fn because(reason: &str) -> Undefined {
        Undefined(Box::new(Reason::Said(reason.into())))
    }
}

pub static ON_STOP: OnceLock<fn(&str) -> !> = OnceLock::new();

#[cold]
pub fn stop(message: &str) -> ! {
    match ON_STOP.get() {
        Some(end) => end(message),
        None => panic!("{message}"),
    }
}

#[inline]
pub fn limit_length(length: usize) {
    if length as u64 > i64::MAX as u64 {
        stop("stopped: a sequence would be longer than i64::MAX");
    }
}

fn listed(values: &[Shown]) -> String {
    values.iter().map(|(name, value, ty)| format!("\n  {name} is {}", ty.brief(value))).collect()
}

fn numbers(values: &[Int]) -> String {
    let each: Vec<String> = values.iter().map(Int::to_string).collect();
    if let [only] = &each[..] { only.clone() } else { format!("({})", each.join(", ")) }
}

impl Check {
    #[cold]
    fn stop(&self, detail: &str) -> ! {
        stop(&format!("a check failed: {}\n --> {}{detail}", self.text, self.place))
    }

    #[cold]
    pub fn fail(&self, values: &[Shown]) -> ! {
        self.stop(&listed(values))
    }

    /// For a `req`, at the call that breaks it.
    #[cold]
    pub fn fail_at(&self, call: &Check, values: &[Shown]) -> ! {
        let (clause, values) = (self.text, listed(values));
        stop(&format!(
            "a check failed: {} needs {clause}\n --> {}\n  required at {}{values}",
            call.text, call.place, self.place
        ))
    }

    /// For the `req` of an entry point.
    #[cold]
    pub fn reject(&self, function: &str, arguments: &[Shown]) -> Rejected {
        let literals: Vec<String> = arguments.iter().map(|(_, value, ty)| ty.brief(value)).collect();
        let call = format!("{function}({})", literals.join(", "));
        let message = format!("{call} breaks the precondition `{}`\n --> {}", self.text, self.place);
        Rejected { message, is_invalid: false }
    }

    #[cold]
    #[inline(never)]
    pub fn undefined(&self, Undefined(reason): Undefined) -> ! {
        self.stop(&match *reason {
            _ if self.hides_values => String::new(),
            Reason::Bounds(_, indexes) if indexes.is_empty() => "\n  there is nothing there".into(),
            Reason::Bounds(length, indexes) => {
                format!("\n  it is at {}, and the length is {length}", numbers(&indexes))
            }
            Reason::Exact(value) => format!("\n  it is {value}"),
            Reason::Said(reason) => format!("\n  {reason}"),
        })
    }

    #[inline]
    pub fn defined<T>(&self, outcome: Result<T, Undefined>) -> T {
        outcome.unwrap_or_else(|reason| self.undefined(reason))
    }

    /// For a measure: the first part that differs has fallen, from a value that was not negative.
    pub fn falls(&self, before: &[Int], after: &[Int]) {
        let change = before.iter().zip(after).find(|(before, after)| before != after);
        if !change.is_some_and(|(before, after)| after < before && !before.is_negative()) {
            let detail = format!("\n  the measure goes from {} to {}", numbers(before), numbers(after));
            self.stop(if self.hides_values { "" } else { &detail });
        }
    }

    #[cold]
    #[inline(never)]
    fn outside(&self, length: usize, indexes: &[i128]) -> ! {
        self.undefined(Undefined(Box::new(Reason::Bounds(length, indexes.iter().copied().map(Int::of).collect()))))
    }

    #[inline]
    pub fn index(&self, length: usize, index: impl Into<i128>) -> usize {
        let index = index.into();
        if 0 <= index && index < length as i128 { index as usize } else { self.outside(length, &[index]) }
    }

    #[inline]
    pub fn range(&self, length: usize, lo: impl Into<i128>, hi: impl Into<i128>) -> Range<usize> {
        let (lo, hi) = (lo.into(), hi.into());
        if 0 <= lo && lo <= hi && hi <= length as i128 {
            lo as usize..hi as usize
        } else {
            self.outside(length, &[lo, hi])
        }
    }

    #[inline]
    pub fn at<'a, T>(&self, all: &'a [T], index: impl Into<i128>) -> &'a T {
        &all[self.index(all.len(), index)]
    }

    #[inline]
    pub fn at_mut<'a, T>(&self, all: &'a mut [T], index: impl Into<i128>) -> &'a mut T {
        &mut all[self.index(all.len(), index)]
    }

    #[inline]
    pub fn slice<'a, T>(&self, all: &'a [T], lo: impl Into<i128>, hi: impl Into<i128>) -> &'a [T] {
        &all[self.range(all.len(), lo, hi)]
    }

    #[inline]
    pub fn slice_mut<'a, T>(&self, all: &'a mut [T], lo: impl Into<i128>, hi: impl Into<i128>) -> &'a mut [T] {
        let range = self.range(all.len(), lo, hi);
        &mut all[range]
    }

    #[inline]
    pub fn present<T>(&self, last: Option<T>) -> T {
        last.unwrap_or_else(|| self.outside(0, &[]))
    }

    #[inline]
    pub fn insert<T>(&self, all: &mut Vec<T>, index: impl Into<i128>, element: T) {
        match index.into() {
            index if 0 <= index && index <= all.len() as i128 => all.insert(index as usize, element),
            index => self.outside(all.len(), &[index]),
        }
    }

    #[inline]
    pub fn remove<T>(&self, all: &mut Vec<T>, index: impl Into<i128>) {
        all.remove(self.index(all.len(), index));
    }

    #[inline]
    pub fn swap<T>(&self, all: &mut [T], i: impl Into<i128>, j: impl Into<i128>) {
        let (i, j, within) = (i.into(), j.into(), 0..all.len() as i128);
        if within.contains(&i) && within.contains(&j) {
            all.swap(i as usize, j as usize)
        } else {
            self.outside(all.len(), &[i, j])
        }
    }

    #[cold]
    #[inline(never)]
    fn overflows<T: Word>(&self, a: T, b: T, exact: fn(Int, Int) -> Int) -> ! {
        self.undefined(Undefined(Box::new(Reason::Exact(exact(Int::of(a), Int::of(b))))))
    }

    #[inline]
    pub fn add<T: Word>(&self, a: T, b: T) -> T {
        a.sum(b).unwrap_or_else(|| self.overflows(a, b, |a, b| a + b))
    }

    #[inline]
    pub fn sub<T: Word>(&self, a: T, b: T) -> T {
        a.difference(b).unwrap_or_else(|| self.overflows(a, b, |a, b| a - b))
    }

    #[inline]
    pub fn mul<T: Word>(&self, a: T, b: T) -> T {
        a.product(b).unwrap_or_else(|| self.overflows(a, b, |a, b| a * b))
    }

    /// Gives back the operands of a division, unless the divisor is zero or the quotient overflows.
    #[inline]
    fn divisible<T: Word>(&self, overflow: &Check, a: T, b: T) -> (T, T) {
        match b.exact() {
            Int::Small(0) => self.undefined(Undefined::because(BY_ZERO)),
            Int::Small(-1) if a == T::LEAST => overflow.overflows(a, b, |a, _| -a),
            _ => (a, b),
        }
    }

    #[inline]
    pub fn div<T: Word>(&self, overflow: &Check, a: T, b: T) -> T {
        let (a, b) = self.divisible(overflow, a, b);
        a / b
    }

    #[inline]
    pub fn rem<T: Word>(&self, overflow: &Check, a: T, b: T) -> T {
        let (a, b) = self.divisible(overflow, a, b);
        a % b
    }

    #[inline]
    pub fn count(&self, count: impl Whole, limit: u32) -> u32 {
        self.defined(shift_count(Int::of(count), limit))
    }
}

const BY_ZERO: &str = "it divides by zero";

pub fn quotient(a: Int, b: Int) -> Result<Int, Undefined> {
    a.divide(&b).map(|(quotient, _)| quotient).ok_or_else(|| Undefined::because(BY_ZERO))
}

pub fn remainder(a: Int, b: Int) -> Result<Int, Undefined> {
    a.divide(&b).map(|(_, remainder)| remainder).ok_or_else(|| Undefined::because(BY_ZERO))
}

#[inline]
pub fn within(value: Int, min: i128, max: u128) -> Result<Int, Undefined> {
    if value.is_within(min, max) { Ok(value) } else { Err(Undefined(Box::new(Reason::Exact(value)))) }
}

#[inline]
pub fn shift_count(count: Int, limit: u32) -> Result<u32, Undefined> {
    within(count, 0, u128::from(limit) - 1).map(|count| count.small().unwrap_or(0) as u32)
}

/// For a value that comes into code from a contract or from outside.
pub fn valid<'a>(value: Value<'a>, ty: &Type) -> Result<Value<'a>, Undefined> {
    ty.flaw(&value).map_or(Ok(value), |flaw| Err(Undefined::because(&flaw)))
}

#[inline]
pub fn natural(value: &Int) -> Result<(), Undefined> {
    if value.is_negative() { Err(Undefined::because("it is negative")) } else { Ok(()) }
}

/// For an argument of an entry point.
pub fn admit(position: usize, parameter: &str, value: Value, ty: &Type, is_secret: bool) -> Result<(), Rejected> {
    let detail = |flaw| if is_secret { String::new() } else { format!("\n  {flaw}") };
    let describe = |flaw| format!("argument {position} is not a valid `{parameter}`{}", detail(flaw));
    ty.flaw(&value).map_or(Ok(()), |flaw| Err(Rejected { message: describe(flaw), is_invalid: true }))
}

/// One of code's integer types.
pub trait Word: Whole + Eq + std::ops::Div<Output = Self> + std::ops::Rem<Output = Self> {
    const LEAST: Self;

    fn sum(self, other: Self) -> Option<Self>;
    fn difference(self, other: Self) -> Option<Self>;
    fn product(self, other: Self) -> Option<Self>;
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Word for $ty {
            const LEAST: $ty = <$ty>::MIN;

            #[inline]
            fn sum(self, other: $ty) -> Option<$ty> {
                self.checked_add(other)
            }

            #[inline]
            fn difference(self, other: $ty) -> Option<$ty> {
                self.checked_sub(other)
            }

            #[inline]
            fn product(self, other: $ty) -> Option<$ty> {
                self.checked_mul(other)
            }
        }
    )*};
}

words!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);
