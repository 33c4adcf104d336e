//! Quantifiers over a whole type. As in the interpreter, they try the values that occur; that settles one when the
//! type is tiny or the variable is only ever compared, and otherwise leaves a doubt. A clause in doubt fails only
//! where it guards an entry.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::{Int, Rejected, Shown, Type, Value};

const MAX_ENUMERATED: usize = 256;
const MAX_EXTRA_CANDIDATES: usize = 300;
const MAX_DEPTH: usize = 4;

thread_local! {
    static DOUBT: Cell<bool> = const { Cell::new(false) };
    /// A clause was let pass in doubt.
    static UNDECIDED: Cell<bool> = const { Cell::new(false) };
    /// For each variable that is only compared: its value, and the integers that it has met.
    static WATCHES: RefCell<Vec<(Int, Vec<Int>)>> = const { RefCell::new(Vec::new()) };
}

/// Whether the clause is false for certain.
#[inline]
pub fn refutes(clause: impl FnOnce() -> bool) -> bool {
    let before = DOUBT.replace(false);
    let holds = clause();
    if DOUBT.replace(before) {
        UNDECIDED.set(true);
        return false;
    }
    !holds
}

/// Comes before the checks of an entry's arguments.
pub fn begin_guard() {
    UNDECIDED.set(false);
}

/// Comes after them: what was proved holds only of arguments that are sure to meet them.
pub fn end_guard(entry: &str) -> Result<(), Rejected> {
    let message = || format!("a quantifier has too many values to tell whether `{entry}` may take these arguments");
    if UNDECIDED.get() { Err(Rejected { message: message(), is_invalid: false }) } else { Ok(()) }
}

pub fn compare(a: Int, b: Int) -> Ordering {
    WATCHES.with_borrow_mut(|watches| {
        for (value, met) in watches {
            met.extend(if a == *value { Some(b.clone()) } else { (b == *value).then(|| a.clone()) });
        }
    });
    a.cmp(&b)
}

pub fn note_search<'a>(wanted: &Value, others: impl FnOnce() -> Vec<Value<'a>>) {
    if let (Value::Int(wanted), false) = (wanted, WATCHES.with_borrow(Vec::is_empty)) {
        for other in others() {
            compare(wanted.clone(), other.int());
        }
    }
}

/// A search for the value that decides a quantifier: a counterexample to a `forall`, a witness to an `exists`.
pub struct Hunt<'a> {
    deciding: bool,
    ty: &'static Type,
    is_compared: bool,
    seen: BTreeSet<Value<'a>>,
    pending: Vec<Value<'a>>,
    limit: usize,
    found: bool,
    seems_found: bool,
    doubt: bool,
    doubt_before: bool,
    watches_before: usize,
}

impl<'a> Hunt<'a> {
    pub fn new(deciding: bool, zero: Value<'a>, ty: &'static Type, is_compared: bool, around: &[Shown<'a>]) -> Self {
        let everything = if is_compared { None } else { every_value(ty, 0) };
        let mut hunt = Hunt {
            deciding,
            ty,
            is_compared,
            seen: BTreeSet::new(),
            pending: Vec::new(),
            limit: 0,
            found: false,
            seems_found: false,
            doubt: !is_compared && everything.is_none(),
            doubt_before: DOUBT.get(),
            watches_before: WATCHES.with_borrow(Vec::len),
        };
        match everything {
            Some(everything) => hunt.pending = everything,
            None => hunt.gather(zero, around),
        }
        hunt.limit = hunt.seen.len() + MAX_EXTRA_CANDIDATES;
        hunt
    }

    fn gather(&mut self, zero: Value<'a>, around: &[Shown<'a>]) {
        let (wanted, is_integer) = (self.ty, matches!(zero, Value::Int(_)));
        for (_, root, ty) in around {
            let _: Result<(), ()> = ty.walk(root, &mut |value, ty| {
                if std::ptr::eq(ty, wanted) || is_integer && matches!(value, Value::Int(_)) {
                    self.add(value.clone());
                }
                Ok(())
            });
        }
        if let Type::Int(min, max) = *wanted {
            self.add(Value::Int(Int::of(min)));
            self.add(Value::Int(Int::of(max)));
        }
        if let Type::Char = wanted {
            self.add(Value::Int(Int::of(char::MAX)));
        }
        self.add(zero);
    }

    /// With every integer that it meets and both neighbours, any other value compares as one of these does.
    fn add(&mut self, value: Value<'a>) {
        let near = match value {
            Value::Int(int) => [-1, 0, 1].map(|step| Value::Int(int.clone() + Int::of(step))).to_vec(),
            other => vec![other],
        };
        self.pending.extend(near.into_iter().filter(|value| self.seen.insert(value.clone())));
    }

    pub fn candidate(&mut self) -> Option<Value<'a>> {
        while !self.found && self.seen.len() <= self.limit {
            let candidate = self.pending.pop()?;
            if self.ty.flaw(&candidate).is_none() {
                if self.is_compared {
                    WATCHES.with_borrow_mut(|watches| watches.push((candidate.clone().int(), Vec::new())));
                }
                DOUBT.set(false);
                return Some(candidate);
            }
        }
        self.doubt = true;
        None
    }

    /// What the quantifier's body gave for the last candidate.
    pub fn gave(&mut self, answer: bool) {
        self.doubt |= DOUBT.get();
        self.seems_found |= answer == self.deciding;
        self.found = answer == self.deciding && !DOUBT.get();
        let watch = WATCHES.with_borrow_mut(|watches| watches.split_off(self.watches_before));
        for met in watch.into_iter().flat_map(|(_, met)| met) {
            self.add(Value::Int(met));
        }
    }

    pub fn answer(self) -> bool {
        self.seems_found == self.deciding
    }
}

/// A spec function that turns out undefined leaves in the middle of a hunt.
impl Drop for Hunt<'_> {
    fn drop(&mut self) {
        WATCHES.with_borrow_mut(|watches| watches.truncate(self.watches_before));
        DOUBT.set(self.doubt_before || self.doubt && !self.found);
    }
}

fn every_value(ty: &Type, depth: usize) -> Option<Vec<Value<'static>>> {
    let variants: Vec<Vec<&Type>> = match ty {
        Type::Bool => return Some(vec![Value::Bool(false), Value::Bool(true)]),
        Type::Int(min, max) if *max < MAX_ENUMERATED as u128 => {
            return Some((*min..=*max as i128).map(|int| Value::Int(Int::of(int))).collect());
        }
        Type::Tuple(parts) if depth < MAX_DEPTH => vec![parts.to_vec()],
        Type::Data(data) if depth < MAX_DEPTH => {
            data.variants.iter().map(|variant| variant.fields.iter().map(|field| field.ty).collect()).collect()
        }
        _ => return None,
    };
    let mut values = Vec::new();
    for (variant, fields) in variants.iter().enumerate() {
        let mut rows = vec![Vec::new()];
        for field in fields {
            let column = every_value(field, depth + 1).filter(|column| column.len() * rows.len() <= MAX_ENUMERATED)?;
            for row in std::mem::take(&mut rows) {
                for value in &column {
                    rows.push([&row[..], std::slice::from_ref(value)].concat());
                }
            }
        }
        values.extend(rows.into_iter().map(|row| Value::data(variant as u32, row)));
    }
    (values.len() <= MAX_ENUMERATED).then_some(values)
}
