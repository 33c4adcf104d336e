//! Claims about the values that a slot's probes took: some that every run bore out, and some that only just fail.

use dashu_int::IBig;
use fastrand::Rng;
use forge::eval::{Value, literal};
use forge::ir::{Expr, Program};

use crate::generated::clauses::Slot;
use crate::generated::types::Type;

const ATTEMPTS: usize = 12;

pub struct Table<'a> {
    pub program: &'a Program,
    pub slot: &'a Slot,
    pub probes: &'a [&'a Expr],
    /// One for each time that a run passed the slot. A probe has no value where it faults.
    pub rows: Vec<Vec<Option<Value>>>,
}

pub struct Claim {
    pub text: String,
    /// By row.
    pub holds: Vec<bool>,
}

/// An integer expression, with its value in each row.
pub struct Number {
    pub text: String,
    pub values: Vec<IBig>,
}

impl Claim {
    pub fn negated(self) -> Claim {
        Claim { text: format!("!({})", self.text), holds: self.holds.iter().map(|holds| !holds).collect() }
    }

    fn joined(self, operator: &str, other: Claim, meaning: fn(bool, bool) -> bool) -> Claim {
        let holds = self.holds.iter().zip(other.holds).map(|(one, other)| meaning(*one, other)).collect();
        Claim { text: format!("({} {operator} {})", self.text, other.text), holds }
    }

    fn failures(&self) -> usize {
        self.holds.iter().filter(|holds| !**holds).count()
    }
}

impl Number {
    /// As tight as the chosen rows allow, and then wider by `slack`.
    pub fn bounded(&self, is_upper: bool, chosen: &[bool], slack: i8) -> Option<Claim> {
        let seen = self.values.iter().zip(chosen).filter(|(_, is_chosen)| **is_chosen).map(|(value, _)| value);
        let bound = if is_upper { seen.max()? + slack } else { seen.min()? - slack };
        let holds = self.values.iter().map(|value| if is_upper { *value <= bound } else { *value >= bound }).collect();
        let text = format!("{} {} {bound}", self.text, if is_upper { "<=" } else { ">=" });
        (text.len() < 500).then_some(Claim { text, holds })
    }
}

impl Table<'_> {
    fn column<T>(&self, probe: usize, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
        self.rows.iter().map(|row| read(row[probe].as_ref()?)).collect()
    }

    pub fn number(&self, probe: usize) -> Option<Number> {
        let values = self.column(probe, |value| value.as_int().cloned()).filter(|_| self.probes[probe].ty.is_integer());
        Some(Number { text: self.slot.probes[probe].text.clone(), values: values? })
    }

    pub fn fact(&self, probe: usize) -> Option<Claim> {
        let holds = self.column(probe, |value| if let Value::Bool(holds) = value { Some(*holds) } else { None })?;
        Some(Claim { text: self.slot.probes[probe].text.clone(), holds })
    }

    /// That the probe has the value that it has in this row.
    fn as_in(&self, row: usize, probe: usize) -> Option<Claim> {
        let (written, value) = (&self.slot.probes[probe], self.rows[row][probe].as_ref()?);
        let ty = &self.probes[probe].ty;
        let (text, literal) = (&written.text, literal(self.program, value, ty));
        let text = match &written.variable {
            // Inside a tuple, a NaN equals itself.
            Some(Type::Float) => format!("({text}, true) == ({literal}, true)"),
            None if !ty.is_integer() && !matches!(value, Value::Bool(_)) => return None,
            _ => format!("{text} == ({literal})"),
        };
        let holds = self.column(probe, |other| Some(other == value))?;
        (text.len() < 500).then_some(Claim { text, holds })
    }

    /// That the variables, or just those known on entry, are as in this row.
    pub fn state(&self, row: usize, only_given: bool) -> Option<Claim> {
        let each = self.slot.probes.iter().enumerate();
        let each = each.filter(|(_, probe)| probe.variable.is_some() && (probe.is_given || !only_given));
        each.filter_map(|(probe, _)| self.as_in(row, probe)).reduce(|all, one| all.joined("&&", one, |a, b| a && b))
    }

    fn any<T>(&self, random: &mut Rng, read: impl Fn(&Self, usize) -> Option<T>) -> Option<T> {
        (0..4).find_map(|_| read(self, random.usize(..self.probes.len())))
    }

    fn difference(&self, random: &mut Rng) -> Option<Number> {
        let (one, other) = (self.any(random, Self::number)?, self.any(random, Self::number)?);
        let values = one.values.iter().zip(&other.values).map(|(one, other)| one - other).collect();
        (one.text != other.text).then(|| Number { text: format!("{} - {}", one.text, other.text), values })
    }

    /// Of two variables of one type.
    fn equality(&self, random: &mut Rng) -> Option<Claim> {
        let (probes, first) = (&self.slot.probes, random.usize(..self.probes.len()));
        let ty = probes[first].variable.as_ref().filter(|ty| **ty != Type::Float)?;
        let alike = (0..probes.len()).filter(|other| *other != first && probes[*other].variable.as_ref() == Some(ty));
        let second = random.choice(alike.collect::<Vec<_>>())?;
        let holds = self.rows.iter().map(|row| row[first] == row[second]).collect();
        Some(Claim { text: format!("{} == {}", probes[first].text, probes[second].text), holds })
    }

    fn candidate(&self, slack: i8, random: &mut Rng) -> Option<Claim> {
        let (row, everywhere) = (random.usize(..self.rows.len()), vec![true; self.rows.len()]);
        let either_way = |claim: Claim, random: &mut Rng| if random.bool() { claim.negated() } else { claim };
        let implication = |given: Claim, then: Claim| given.joined("==>", then, |given, then| !given || then);
        match random.u8(..12) {
            0 | 1 => self.any(random, Self::number)?.bounded(random.bool(), &everywhere, slack),
            2 => self.difference(random)?.bounded(random.bool(), &everywhere, slack),
            3 | 4 => Some(either_way(self.any(random, Self::fact)?, random)),
            5 => self.equality(random),
            6 => {
                let given = either_way(self.any(random, Self::fact)?, random);
                let then = self.any(random, Self::number)?.bounded(random.bool(), &given.holds, slack)?;
                Some(implication(given, then))
            }
            7..=9 => {
                let found = |table: &Self, probe| table.as_in(row, probe).filter(|_| !self.slot.probes[probe].is_given);
                let then = self.any(random, found)?;
                Some(implication(self.state(row, true)?, if slack < 0 { then.negated() } else { then }))
            }
            _ => Some(self.state(row, false)?.negated()),
        }
    }

    pub fn truth(&self, random: &mut Rng) -> Option<String> {
        let mut candidates = (0..ATTEMPTS).filter_map(|_| self.candidate(0, random));
        candidates.find(|claim| claim.failures() == 0).map(|claim| claim.text)
    }

    /// Now and then it is a probe that is not defined in every row.
    pub fn near_miss(&self, random: &mut Rng) -> Option<String> {
        let partial = (0..self.probes.len()).find(|probe| self.column(*probe, |_| Some(())).is_none());
        if let Some(probe) = partial.filter(|_| random.u8(..3) == 0) {
            return Some(format!("({0}) == ({0})", self.slot.probes[probe].text));
        }
        let mut candidates = (0..ATTEMPTS).filter_map(|_| self.candidate(-1, random));
        candidates.find(|claim| (1..=self.rows.len().div_ceil(2)).contains(&claim.failures())).map(|claim| claim.text)
    }
}
