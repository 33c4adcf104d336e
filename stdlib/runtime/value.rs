//! Values as contracts see them: a type gives only their shape. One that comes from code is a view of the
//! variable, so that looking at a part of it costs no more than that part.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::native::{MapView, View};
use super::{Int, Undefined, hunt, stack};

#[derive(Clone)]
pub enum Value<'a> {
    Bool(bool),
    Int(Int),
    Float(super::Float),
    /// A slice, a `Vec` or a string.
    Seq(Parts<'a>),
    Map(Entries<'a>),
    /// A variant and its fields. A tuple or a struct is variant 0.
    Data(u32, Parts<'a>),
}

#[derive(Clone)]
pub struct Parts<'a> {
    source: Source<'a>,
    start: usize,
    length: usize,
}

#[derive(Clone)]
enum Source<'a> {
    Viewed(&'a dyn View),
    Made(Rc<Vec<Value<'a>>>),
}

#[derive(Clone)]
pub enum Entries<'a> {
    Viewed(&'a dyn MapView),
    Made(Rc<BTreeMap<Value<'a>, Value<'a>>>),
}

impl<'a> Parts<'a> {
    #[inline]
    pub fn of(whole: &'a dyn View, length: usize) -> Parts<'a> {
        Parts { source: Source::Viewed(whole), start: 0, length }
    }

    fn made(parts: Vec<Value<'a>>) -> Parts<'a> {
        Parts { length: parts.len(), source: Source::Made(Rc::new(parts)), start: 0 }
    }
}

type Defined<T> = Result<T, Undefined>;

#[inline]
fn below(index: &Int, limit: usize) -> Option<usize> {
    usize::try_from(index.small()?).ok().filter(|index| *index < limit)
}

impl<'a> Value<'a> {
    pub fn sequence(elements: Vec<Value<'a>>) -> Value<'a> {
        Value::Seq(Parts::made(elements))
    }

    pub fn data(variant: u32, fields: Vec<Value<'a>>) -> Value<'a> {
        Value::Data(variant, Parts::made(fields))
    }

    pub fn map(entries: Vec<(Value<'a>, Value<'a>)>) -> Value<'a> {
        let mut map = BTreeMap::new();
        map.extend(entries);
        Value::Map(Entries::Made(Rc::new(map)))
    }

    #[inline]
    pub fn bool(self) -> bool {
        matches!(self, Value::Bool(true))
    }

    #[inline]
    pub fn int(self) -> Int {
        if let Value::Int(value) = self { value } else { unreachable!("the checker typed it as an integer") }
    }

    #[inline]
    pub fn float(self) -> f64 {
        if let Value::Float(value) = self { value.0 } else { unreachable!("the checker typed it as a float") }
    }

    #[inline]
    pub fn is(&self, variant: u32) -> bool {
        matches!(self, Value::Data(actual, _) if *actual == variant)
    }

    /// How many elements, fields or entries it has.
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => 0,
            Value::Seq(parts) | Value::Data(_, parts) => parts.length,
            Value::Map(Entries::Viewed(map)) => map.count(),
            Value::Map(Entries::Made(map)) => map.len(),
        }
    }

    #[inline]
    pub fn length(&self) -> Int {
        Int::of(self.count() as u64)
    }

    /// An element or a field that is known to be there.
    #[inline]
    pub fn part(&self, at: usize) -> Value<'a> {
        let (Value::Seq(parts) | Value::Data(_, parts)) = self else { unreachable!("the checker gave it parts") };
        match &parts.source {
            Source::Viewed(whole) => whole.part(parts.start + at),
            Source::Made(all) => all[parts.start + at].clone(),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Value<'a>> + use<'a, '_> {
        (0..self.count()).map(|at| self.part(at))
    }

    /// In the order of their keys.
    pub fn entries(&self) -> Vec<(Value<'a>, Value<'a>)> {
        match self {
            Value::Map(Entries::Viewed(map)) => map.entries(),
            Value::Map(Entries::Made(map)) => map.iter().map(|(key, value)| (key.clone(), value.clone())).collect(),
            _ => Vec::new(),
        }
    }

    /// A copy that no longer looks at any variable.
    pub fn detach(&self) -> Value<'static> {
        let parts = || self.parts().map(|part| part.detach()).collect();
        match self {
            Value::Bool(value) => Value::Bool(*value),
            Value::Int(value) => Value::Int(value.clone()),
            Value::Float(value) => Value::Float(*value),
            Value::Seq(_) => Value::sequence(parts()),
            Value::Map(_) => Value::map(self.entries().iter().map(|(k, v)| (k.detach(), v.detach())).collect()),
            Value::Data(variant, _) => Value::data(*variant, stack::deeper(parts)),
        }
    }

    #[cold]
    fn outside(&self, indexes: &[&Int]) -> Undefined {
        Undefined::bounds(self.count(), indexes)
    }

    #[inline]
    pub fn position(&self, index: Int) -> Defined<usize> {
        below(&index, self.count()).ok_or_else(|| self.outside(&[&index]))
    }

    #[inline]
    pub fn at(&self, index: Int) -> Defined<Value<'a>> {
        self.position(index).map(|at| self.part(at))
    }

    pub fn last(&self) -> Defined<Value<'a>> {
        self.count().checked_sub(1).map(|at| self.part(at)).ok_or_else(|| self.outside(&[]))
    }

    pub fn slice(&self, lo: Int, hi: Int) -> Defined<Value<'a>> {
        match (self, below(&hi, self.count() + 1).and_then(|end| Some((below(&lo, end + 1)?, end)))) {
            (Value::Seq(parts), Some((lo, hi))) => {
                Ok(Value::Seq(Parts { source: parts.source.clone(), start: parts.start + lo, length: hi - lo }))
            }
            _ => Err(self.outside(&[&lo, &hi])),
        }
    }

    pub fn drop_last(&self) -> Defined<Value<'a>> {
        self.last().and_then(|_| self.slice(Int::of(0), self.length() - Int::of(1)))
    }

    /// Changes the parts in place if nothing else holds them.
    fn changed(mut self, change: impl FnOnce(&mut Vec<Value<'a>>)) -> Value<'a> {
        let own = match &mut self {
            Value::Seq(Parts { source: Source::Made(all), start: 0, length }) if *length == all.len() => {
                Rc::get_mut(all).map(std::mem::take)
            }
            _ => None,
        };
        let mut parts = own.unwrap_or_else(|| self.parts().collect());
        change(&mut parts);
        if let Value::Data(variant, _) = self { Value::data(variant, parts) } else { Value::sequence(parts) }
    }

    pub fn with_part(self, at: usize, part: Value<'a>) -> Value<'a> {
        self.changed(|parts| parts[at] = part)
    }

    pub fn concat(self, other: Value<'a>) -> Value<'a> {
        self.changed(|elements| elements.extend(other.parts()))
    }

    pub fn push(self, element: Value<'a>) -> Value<'a> {
        self.changed(|elements| elements.push(element))
    }

    pub fn insert(self, index: Int, element: Value<'a>) -> Defined<Value<'a>> {
        let at = below(&index, self.count() + 1).ok_or_else(|| self.outside(&[&index]))?;
        Ok(self.changed(|elements| elements.insert(at, element)))
    }

    pub fn remove(self, index: Int) -> Defined<Value<'a>> {
        let at = self.position(index)?;
        Ok(self.changed(|elements| drop(elements.remove(at))))
    }

    pub fn swap(self, i: Int, j: Int) -> Defined<Value<'a>> {
        let both = below(&i, self.count()).zip(below(&j, self.count()));
        let (i, j) = both.ok_or_else(|| self.outside(&[&i, &j]))?;
        Ok(self.changed(|elements| elements.swap(i, j)))
    }

    pub fn update(self, index: Int, element: Value<'a>) -> Defined<Value<'a>> {
        let at = self.position(index)?;
        Ok(self.with_part(at, element))
    }

    /// A multiset holds its elements in order.
    pub fn to_multiset(&self) -> Value<'a> {
        Value::data(0, vec![self.clone().changed(|elements| elements.sort_unstable())])
    }

    pub fn multiplicity(&self, wanted: Value<'a>) -> Int {
        let elements = self.part(0);
        hunt::note_search(&wanted, || elements.parts().collect());
        Int::of(elements.parts().filter(|element| *element == wanted).count() as u64)
    }

    /// Of a map; of a multiset, its elements.
    pub fn keys(&self) -> Value<'a> {
        match self {
            Value::Map(_) => Value::sequence(self.entries().into_iter().map(|(key, _)| key).collect()),
            _ => self.part(0),
        }
    }

    pub fn entry(&self, key: Value<'a>) -> Defined<Value<'a>> {
        self.lookup(key).ok_or_else(|| self.outside(&[]))
    }

    pub fn contains(&self, wanted: Value<'a>) -> bool {
        hunt::note_search(&wanted, || self.parts().collect());
        self.parts().any(|element| element == wanted)
    }

    pub fn is_sorted(&self) -> bool {
        self.parts().is_sorted()
    }

    pub fn is_permutation_of(&self, other: Value<'a>) -> bool {
        let tally = |value: &Value<'a>| {
            let mut elements: Vec<Value> = value.parts().collect();
            elements.sort_unstable();
            elements
        };
        self.count() == other.count() && tally(self) == tally(&other)
    }

    pub fn lookup(&self, key: Value<'a>) -> Option<Value<'a>> {
        hunt::note_search(&key, || self.entries().into_iter().map(|(key, _)| key).collect());
        match self {
            Value::Map(Entries::Viewed(map)) => map.lookup(&key),
            Value::Map(Entries::Made(map)) => map.get(&key).cloned(),
            _ => None,
        }
    }

    pub fn insert_key(self, key: Value<'a>, value: Value<'a>) -> Value<'a> {
        self.with_key(key, Some(value))
    }

    pub fn remove_key(self, key: Value<'a>) -> Value<'a> {
        self.with_key(key, None)
    }

    fn with_key(self, key: Value<'a>, value: Option<Value<'a>>) -> Value<'a> {
        match self {
            Value::Map(Entries::Made(mut map)) => {
                match value {
                    Some(value) => Rc::make_mut(&mut map).insert(key, value),
                    None => Rc::make_mut(&mut map).remove(&key),
                };
                Value::Map(Entries::Made(map))
            }
            viewed => Value::map(viewed.entries()).with_key(key, value),
        }
    }

    /// What stands for it in a measure.
    pub fn size(&self) -> Int {
        let add = |sum: Int, part: Value| sum + part.size();
        match self {
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => Int::of(0),
            Value::Seq(_) => self.parts().fold(self.length(), add),
            Value::Map(_) => self.entries().into_iter().map(|(_, value)| value).fold(self.length(), add),
            Value::Data(..) => stack::deeper(|| self.parts().fold(Int::of(1), add)),
        }
    }
}

impl Ord for Value<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let parts = || self.parts().cmp(other.parts());
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Float(a), Value::Float(b)) => a.cmp(b),
            (Value::Data(a, _), Value::Data(b, _)) => a.cmp(b).then_with(|| stack::deeper(parts)),
            (Value::Map(_), _) => self.entries().cmp(&other.entries()),
            _ => parts(),
        }
    }
}

impl PartialOrd for Value<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.count() == other.count() && self.cmp(other).is_eq()
    }
}

impl Eq for Value<'_> {}
