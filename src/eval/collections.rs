//! Operations on sequences, strings and maps.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::machine::{Flow, Frame, Machine, Stop};
use super::{Evidence, Inconclusive, Sequence, Value};
use crate::ir::{Expr, GoalKind, Prim, Site};

/// How many elements are copied in the time that one node takes.
pub(crate) const COPIES_PER_FUEL: usize = 4;

/// An operation's operands; the missing ones are unit.
pub(crate) type Operands = [Value; 3];

pub(crate) fn position_below(index: &Value, limit: usize) -> Option<usize> {
    usize::try_from(index.as_int()?).ok().filter(|index| *index < limit)
}

pub(crate) fn range_within(lo: &Value, hi: &Value, length: usize) -> Option<Range<usize>> {
    let hi = position_below(hi, length + 1)?;
    Some(position_below(lo, hi + 1)?..hi)
}

impl Machine<'_> {
    #[inline(never)]
    pub(crate) fn prim(&mut self, expr: &Expr, prim: Prim, operands: &[Expr], frame: &Frame) -> Flow<Value> {
        if prim == Prim::Sequence {
            return Ok(Value::sequence(self.each(operands, frame)?));
        }
        let operands = self.operands(0, operands, frame)?;
        self.apply(expr, prim, operands, frame)
    }

    /// Evaluates operands into the positions from `first` on.
    pub(crate) fn operands(&mut self, first: usize, operands: &[Expr], frame: &Frame) -> Flow<Operands> {
        let mut values = [Value::UNIT, Value::UNIT, Value::UNIT];
        for (value, operand) in values[first..].iter_mut().zip(operands) {
            *value = self.eval(operand, frame)?;
        }
        Ok(values)
    }

    #[inline(never)]
    pub(crate) fn apply(&mut self, expr: &Expr, prim: Prim, operands: Operands, frame: &Frame) -> Flow<Value> {
        let [subject, a, b] = operands;
        let length = subject.parts().len();
        let outside = |machine: &mut Self, indexes: &[&Value]| {
            // A change in place has already taken its operand out of the variable.
            let reads =
                matches!(prim, Prim::Index | Prim::Last | Prim::Slice | Prim::Update | Prim::Entry).then_some(expr);
            machine.out_of_bounds(expr.site, length, indexes, reads, frame)
        };
        match prim {
            Prim::Sequence => Err(self.ill_typed()),
            Prim::Float(op) => super::floats::apply(op, &[subject, a]).ok_or_else(|| self.ill_typed()),
            Prim::Len => Ok(Value::int(if let Value::Map(entries) = &subject { entries.len() } else { length })),
            Prim::Index | Prim::Element => {
                let at = position_below(&a, length).ok_or_else(|| outside(self, &[&a]))?;
                Ok(subject.parts()[at].clone())
            }
            Prim::Last => subject.parts().last().cloned().ok_or_else(|| outside(self, &[])),
            Prim::Slice | Prim::Window => {
                let range = range_within(&a, &b, length).ok_or_else(|| outside(self, &[&a, &b]))?;
                Ok(Value::Seq(self.sequence(subject)?.window(range)))
            }
            Prim::Concat => self.splice(subject, length..length, a.parts()),
            Prim::Push => self.splice(subject, length..length, &[a]),
            Prim::DropLast => {
                let shorter = length.checked_sub(1).ok_or_else(|| outside(self, &[]))?;
                Ok(Value::Seq(self.sequence(subject)?.window(0..shorter)))
            }
            Prim::Insert => {
                let at = position_below(&a, length + 1).ok_or_else(|| outside(self, &[&a]))?;
                self.splice(subject, at..at, &[b])
            }
            Prim::Remove => {
                let at = position_below(&a, length).ok_or_else(|| outside(self, &[&a]))?;
                self.splice(subject, at..at + 1, &[])
            }
            Prim::Swap => {
                let both = position_below(&a, length).zip(position_below(&b, length));
                let (i, j) = both.ok_or_else(|| outside(self, &[&a, &b]))?;
                let mut sequence = self.sequence(subject)?;
                self.charge(sequence.cost_of_change() / COPIES_PER_FUEL)?;
                sequence.elements_mut().swap(i, j);
                Ok(Value::Seq(sequence))
            }
            Prim::Contains => self.contains(subject.parts(), &a).map(Value::Bool),
            Prim::Permutation => {
                Ok(Value::Bool(length == a.parts().len() && self.in_order(&subject)? == self.in_order(&a)?))
            }
            Prim::EmptyMap => Ok(Value::map(Vec::new())),
            Prim::HasKey => Ok(Value::Bool(self.entries(subject, &a)?.contains_key(&a))),
            Prim::Lookup => self.entries(subject, &a)?.get(&a).cloned().ok_or_else(|| self.ill_typed()),
            Prim::InsertKey => self.set_key(subject, a, Some(b)),
            Prim::RemoveKey => self.set_key(subject, a, None),
            Prim::Size => self.size(&subject).map(Value::int),
            Prim::Update => {
                let at = position_below(&a, length).ok_or_else(|| outside(self, &[&a]))?;
                self.splice(subject, at..at + 1, &[b])
            }
            Prim::Entry => self.entries(subject, &a)?.get(&a).cloned().ok_or_else(|| outside(self, &[])),
            Prim::Keys if let Value::Map(entries) = &subject => {
                self.charge(entries.len())?;
                Ok(Value::sequence(entries.keys().cloned().collect()))
            }
            Prim::Keys => subject.parts().first().cloned().ok_or_else(|| self.ill_typed()),
            Prim::ToMultiset => {
                Ok(Value::data(0, vec![Value::sequence(self.in_order(&subject)?.into_iter().cloned().collect())]))
            }
            Prim::Multiplicity => {
                let elements = subject.parts().first().map_or(&[][..], Value::parts);
                self.weigh(&a)?;
                self.note_search(&a, elements.iter())?;
                Ok(Value::int(elements.partition_point(|it| *it <= a) - elements.partition_point(|it| *it < a)))
            }
            Prim::Apply => self.call_closure(&subject, a),
        }
    }

    #[cold]
    pub(crate) fn out_of_bounds(
        &mut self,
        site: Site,
        length: usize,
        indexes: &[&Value],
        reads: Option<&Expr>,
        frame: &Frame,
    ) -> Stop {
        let indexes = indexes.iter().filter_map(|index| index.as_int().cloned()).collect();
        self.raise(GoalKind::Bounds, site, Evidence::Bounds { length, indexes }, reads, frame)
    }

    pub(crate) fn sequence(&mut self, value: Value) -> Flow<Sequence> {
        if let Value::Seq(sequence) = value { Ok(sequence) } else { Err(self.ill_typed()) }
    }

    fn splice(&mut self, subject: Value, range: Range<usize>, elements: &[Value]) -> Flow<Value> {
        let mut sequence = self.sequence(subject)?;
        let moved = (sequence.len() - range.end) / 8;
        self.charge((sequence.cost_of_change() + elements.len() + moved) / COPIES_PER_FUEL)?;
        if sequence.len() + elements.len() > Sequence::MAX_LENGTH {
            return Err(self.halt(Inconclusive::Memory));
        }
        sequence.splice(range, elements.iter().cloned());
        Ok(Value::Seq(sequence))
    }

    fn contains(&mut self, elements: &[Value], wanted: &Value) -> Flow<bool> {
        self.note_search(wanted, elements.iter())?;
        for element in elements {
            if self.nested(|machine| machine.equal(element, wanted))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn in_order<'v>(&mut self, sequence: &'v Value) -> Flow<Vec<&'v Value>> {
        let weight = self.weigh(sequence)?;
        self.charge(weight * weight.ilog2() as usize / COPIES_PER_FUEL)?;
        let mut elements: Vec<&Value> = sequence.parts().iter().collect();
        elements.sort_unstable();
        Ok(elements)
    }

    /// The entries of a map, having charged for finding `key` among them.
    fn entries(&mut self, map: Value, key: &Value) -> Flow<Arc<BTreeMap<Value, Value>>> {
        let Value::Map(entries) = map else { return Err(self.ill_typed()) };
        self.weigh(key)?;
        self.note_search(key, entries.keys())?;
        Ok(entries)
    }

    fn set_key(&mut self, map: Value, key: Value, value: Option<Value>) -> Flow<Value> {
        let mut entries = self.entries(map, &key)?;
        if Arc::strong_count(&entries) > 1 {
            self.charge(entries.len())?;
        }
        match value {
            Some(_) if entries.len() >= Sequence::MAX_LENGTH / 4 => return Err(self.halt(Inconclusive::Memory)),
            Some(value) => Arc::make_mut(&mut entries).insert(key, value),
            None => Arc::make_mut(&mut entries).remove(&key),
        };
        Ok(Value::Map(entries))
    }

    fn size(&mut self, value: &Value) -> Flow<u64> {
        let mut add = |sum: u64, part| Ok(sum + self.nested(|machine| machine.size(part))?);
        match value {
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => Ok(0),
            Value::Data(_, fields) => fields.iter().try_fold(1, &mut add),
            Value::Seq(elements) => elements.iter().try_fold(elements.len() as u64, &mut add),
            Value::Map(entries) => entries.values().try_fold(entries.len() as u64, &mut add),
        }
    }
}
