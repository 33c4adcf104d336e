//! Makes a value smaller for as long as it stays interesting. It knows no types: the test rejects what is ill-shaped.

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::eval::Value;

/// What a test makes of a smaller value.
pub enum Trial {
    /// Still interesting, in this form, which may differ from the one tried.
    Kept(Value),
    Lost,
    /// The test's budget is spent.
    Stop,
}

/// Shrinks `start`, a tuple, until no smaller neighbour is kept. Earlier fields are made small first.
pub fn shrink(start: Value, test: &mut dyn FnMut(&Value) -> Trial) -> Value {
    let mut shrinker = Shrinker { rank: rank(&start), best: start, test, stopped: false };
    while !shrinker.stopped && (shrinker.pass(&mut Vec::new()) || shrinker.move_pairs()) {}
    shrinker.best
}

/// Orders values by simplicity: fewer parts, then smaller numbers, earliest first.
pub(super) fn rank(value: &Value) -> (usize, Vec<(UBig, bool)>) {
    let leaves: Vec<(UBig, bool)> = (value.descendants())
        .map(|node| match node {
            Value::Bool(value) => (UBig::from(*value), false),
            Value::Int(value) => (value.unsigned_abs(), *value < IBig::ZERO),
            Value::Float(value) => super::floats::rank(*value),
            Value::Data(variant, _) => (UBig::from(*variant), false),
            Value::Seq(_) | Value::Map(_) => (UBig::from(children(node).len()), false),
        })
        .collect();
    (leaves.len(), leaves)
}

/// A map's children are its keys and values in turn.
fn children(value: &Value) -> Vec<Value> {
    match value {
        Value::Map(entries) => entries.iter().flat_map(|(key, value)| [key.clone(), value.clone()]).collect(),
        _ => value.parts().to_vec(),
    }
}

fn with_children(value: &Value, children: Vec<Value>) -> Value {
    match value {
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.clone(),
        Value::Seq(_) => Value::sequence(children),
        Value::Map(_) => Value::map(children.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()),
        Value::Data(variant, _) => Value::data(*variant, children),
    }
}

fn part(value: &Value, path: &[usize]) -> Option<Value> {
    path.iter().try_fold(value.clone(), |value, &at| match value {
        Value::Map(_) => children(&value).into_iter().nth(at),
        _ => value.parts().get(at).cloned(),
    })
}

fn replaced(value: &Value, path: &[usize], new: Value) -> Value {
    let Some((&at, rest)) = path.split_first() else { return new };
    let mut parts = children(value);
    if let Some(part) = parts.get_mut(at) {
        *part = replaced(part, rest, new);
    }
    with_children(value, parts)
}

/// Deeper parts are reached once their ancestors have been replaced by subtrees.
const MAX_DEPTH: usize = 40;
const MAX_PAIRED: usize = 10;
const MAX_VARIANTS: u32 = 16;

struct Shrinker<'t> {
    best: Value,
    rank: (usize, Vec<(UBig, bool)>),
    test: &'t mut dyn FnMut(&Value) -> Trial,
    stopped: bool,
}

impl Shrinker<'_> {
    fn keeps(&mut self, candidate: Value) -> bool {
        if self.stopped || candidate == self.best {
            return false;
        }
        match (self.test)(&candidate) {
            Trial::Kept(kept) => {
                let rank = rank(&kept);
                let is_smaller = rank < self.rank;
                if is_smaller {
                    (self.best, self.rank) = (kept, rank);
                }
                is_smaller
            }
            Trial::Lost => false,
            Trial::Stop => {
                self.stopped = true;
                false
            }
        }
    }

    fn keeps_at(&mut self, path: &[usize], new: Value) -> bool {
        !self.stopped && self.keeps(replaced(&self.best, path, new))
    }

    /// Shrinks the part at `path` and then all inside it; says whether anything changed.
    fn pass(&mut self, path: &mut Vec<usize>) -> bool {
        let Some(value) = part(&self.best, path) else { return false };
        let mut changed = match &value {
            Value::Bool(_) => self.keeps_at(path, Value::Bool(false)),
            Value::Int(number) => self.lower(path, number),
            Value::Float(number) => {
                super::floats::simpler(*number).any(|simpler| self.keeps_at(path, Value::Float(simpler)))
            }
            Value::Seq(_) => self.shorten(path, 1),
            Value::Map(_) => self.shorten(path, 2),
            Value::Data(..) => !path.is_empty() && self.prune(path, &value),
        };
        for at in 0.. {
            path.push(at);
            let exists = path.len() <= MAX_DEPTH && !self.stopped && part(&self.best, path).is_some();
            changed |= exists && self.pass(path);
            path.pop();
            if !exists {
                break;
            }
        }
        changed
    }

    fn lower(&mut self, path: &[usize], number: &IBig) -> bool {
        let magnitude = IBig::from(number.unsigned_abs());
        let simple =
            [0, 1, -1, 2].map(IBig::from).into_iter().filter(|simple| simple.unsigned_abs() < number.unsigned_abs());
        if simple.into_iter().any(|simple| self.keeps_at(path, Value::Int(simple))) {
            return true;
        }
        let flipped = magnitude != *number && self.keeps_at(path, Value::Int(magnitude));
        // Halving and dropping a digit keep what stepping down loses, such as being a power of two or of ten.
        let divided = [10, 2].into_iter().any(|by| self.keeps_at(path, Value::Int(number / IBig::from(by))));
        self.slide(&[(path, true)]) || flipped || divided
    }

    /// Moves integers by the same amounts, each towards zero or away from it, in a binary search.
    fn slide(&mut self, moves: &[(&[usize], bool)]) -> bool {
        let number = |best: &Value, path| part(best, path).and_then(|value| value.as_int().cloned());
        let bits = number(&self.best, moves[0].0).map_or(0, |first| first.unsigned_abs().bit_len());
        let mut changed = false;
        for step in (0..bits).rev().map(|bit| IBig::ONE << bit) {
            let moved = moves.iter().try_fold(self.best.clone(), |value, &(path, towards_zero)| {
                let old =
                    number(&value, path).filter(|old| !towards_zero || old.unsigned_abs() >= (&step).unsigned_abs())?;
                let new = if (old < IBig::ZERO) == towards_zero { old + &step } else { old - &step };
                Some(replaced(&value, path, Value::Int(new)))
            });
            changed |= moved.is_some_and(|moved| self.keeps(moved));
            if self.stopped {
                break;
            }
        }
        changed
    }

    fn integer_paths(&self) -> Vec<Vec<usize>> {
        let (mut found, mut pending) = (Vec::new(), vec![(Vec::new(), self.best.clone())]);
        while let Some((path, value)) = pending.pop().filter(|_| found.len() < MAX_PAIRED) {
            if value.as_int().is_some_and(|number| !number.is_zero()) {
                found.push(path);
            } else if path.len() < MAX_DEPTH {
                let parts = children(&value).into_iter().enumerate().rev();
                pending.extend(parts.map(|(at, part)| ([&path[..], &[at]].concat(), part)));
            }
        }
        found
    }

    /// For integers that are tied by a difference or a sum.
    fn move_pairs(&mut self) -> bool {
        let paths = self.integer_paths();
        let together: Vec<(&[usize], bool)> = paths.iter().map(|path| (&path[..], true)).collect();
        let mut changed = paths.len() > 2 && self.slide(&together);
        for (position, first) in paths.iter().enumerate() {
            for second in &paths[position + 1..] {
                changed |= self.slide(&[(first, true), (second, true)]) | self.slide(&[(first, true), (second, false)]);
            }
        }
        changed
    }

    /// Drops runs of elements, each of `stride` children, longest runs first.
    fn shorten(&mut self, path: &[usize], stride: usize) -> bool {
        let length = |best: &Value| part(best, path).map_or(0, |value| children(&value).len() / stride);
        let (mut run, mut changed) = (length(&self.best), false);
        while run > 0 {
            let mut start = 0;
            while start + run <= length(&self.best) && !self.stopped {
                if self.drop_run(path, start * stride..(start + run) * stride) {
                    changed = true;
                } else {
                    start += run;
                }
            }
            run /= 2;
        }
        changed
    }

    /// Drops some children, and if need be lowers what may be their count, an index, or a parallel sequence.
    fn drop_run(&mut self, path: &[usize], run: std::ops::Range<usize>) -> bool {
        let without = |value: &Value| {
            let mut parts = children(value);
            parts.drain(run.clone());
            with_children(value, parts)
        };
        let Some((whole, (&own, around))) = part(&self.best, path).zip(path.split_last()) else { return false };
        let shorter = replaced(&self.best, path, without(&whole));
        if self.keeps(shorter.clone()) {
            return true;
        }
        let Some(parent @ Value::Data(..)) = part(&shorter, around) else { return false };
        let follow = |sibling: &Value| match sibling {
            Value::Int(number) if *number >= IBig::from(run.len()) => Some(Value::Int(number - IBig::from(run.len()))),
            Value::Seq(elements) if matches!(&whole, Value::Seq(own) if own.len() == elements.len()) => {
                Some(without(sibling))
            }
            _ => None,
        };
        let siblings = parent.parts().iter().enumerate().filter(|(at, _)| *at != own);
        let followers: Vec<(usize, Value)> = siblings.filter_map(|(at, value)| Some((at, follow(value)?))).collect();
        let all = (followers.len() > 1).then_some(&followers[..]);
        followers.chunks(1).chain(all).any(|moved| {
            let mut fields = parent.parts().to_vec();
            moved.iter().for_each(|(at, value)| fields[*at] = value.clone());
            self.keeps(replaced(&shorter, around, with_children(&parent, fields)))
        })
    }

    /// Replaces a data value by a variant without fields, an earlier variant, or one of its subtrees.
    fn prune(&mut self, path: &[usize], value: &Value) -> bool {
        let Value::Data(variant, fields) = value else { return false };
        let bare = (0..if fields.is_empty() { *variant } else { MAX_VARIANTS }).map(|other| Value::data(other, vec![]));
        let earlier = (0..*variant)
            .flat_map(|other| (1..=fields.len()).map(move |count| Value::data(other, fields[..count].to_vec())));
        let inner = value.descendants().skip(1).filter(|inner| matches!(inner, Value::Data(..))).take(MAX_DEPTH);
        bare.chain(inner.cloned()).chain(earlier).any(|smaller| self.keeps_at(path, smaller))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_sequence_is_not_parallel_to_a_map() {
        let pair = |key: u8| {
            let entries = [(Value::Int(key.into()), Value::Bool(false))];
            Value::data(0, vec![Value::map(entries.into_iter().collect()), Value::sequence(Vec::new())])
        };
        let has_entry = |value: &Value| !children(&value.parts()[0]).is_empty();
        let smallest =
            shrink(pair(9), &mut |value| if has_entry(value) { Trial::Kept(value.clone()) } else { Trial::Lost });
        assert_eq!(smallest, pair(0));
    }
}
