//! Seeded values of a type's shape, leaning to small numbers, boundaries and the function's own constants.
//! They are in range, but may break an invariant.

use std::cell::OnceCell;

use dashu_int::IBig;
use fastrand::Rng;

use super::constants::Constants;
use crate::eval::Value;
use crate::eval::machine::Machine;
use crate::eval::valid::{field_type, in_range};
use crate::ir::{Function, IntType, Program, Type};

/// How the integers of one input relate; many faults and preconditions need them all to be alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Distribution {
    Small,
    Mixed,
    Extreme,
    /// Each is at least the one before, which makes sorted sequences and search trees.
    Rising,
}

pub(super) struct Random<'a> {
    program: &'a Program,
    function: &'a Function,
    constants: &'a OnceCell<Constants>,
    pub rng: Rng,
    distribution: Distribution,
    /// Small integers go up to about this.
    scale: i128,
    recent: [i128; 4],
}

const MAX_CONSTANT_LENGTH: usize = 70;

impl<'a> Random<'a> {
    /// For one input of about this size, to the function that `machine` tests.
    pub fn new<'m: 'a>(
        machine: &Machine<'m>,
        constants: &'a OnceCell<Constants>,
        seed: u64,
        size: usize,
    ) -> Random<'a> {
        let mut rng = Rng::with_seed(seed);
        let distribution = match rng.u8(..10) {
            0..3 => Distribution::Small,
            3..7 => Distribution::Mixed,
            7 => Distribution::Extreme,
            _ => Distribution::Rising,
        };
        let (program, function) = (machine.program, machine.subject);
        Random { program, function, constants, rng, distribution, scale: size as i128 + 2, recent: [0; 4] }
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    /// The same on every word size, unlike `Rng::usize`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.rng.u32(..limit.max(1) as u32) as usize
    }

    fn constants(&self) -> &'a Constants {
        self.constants.get_or_init(|| Constants::of(self.program, self.function))
    }

    fn near_constant(&mut self) -> Option<i128> {
        let integers = &self.constants().integers;
        let constant = i128::try_from(integers.get(self.below(integers.len()))?).ok()?;
        constant.checked_add([0, 0, -1, 1][self.below(4)])
    }

    pub fn value(&mut self, ty: &Type, size: usize) -> Value {
        match ty {
            Type::Bool => Value::Bool(self.rng.bool()),
            Type::Int(ty) if ty.is_char() => Value::int(u32::from(self.letter())),
            Type::Int(ty) => self.integer(*ty),
            Type::Float => {
                let constants = &self.constants().floats;
                Value::Float(super::floats::random(
                    &mut self.rng,
                    constants,
                    self.distribution == Distribution::Extreme,
                ))
            }
            Type::Param(_) => self.integer(IntType::U8),
            Type::Exact => self.integer(IntType::I64),
            Type::Natural => self.integer(IntType::U64),
            Type::Str => Value::text(&self.text(size)),
            Type::Seq(element) if **element == Type::U8 && self.one_in(3) => Value::text(&self.text(size)),
            Type::Seq(element) => {
                let length = self.length(size);
                Value::sequence(self.elements(element, length, size))
            }
            Type::Array(element, length) => {
                let varied = self.elements(element, MAX_CONSTANT_LENGTH.min(*length as usize), size);
                Value::sequence(varied.iter().cycle().take(*length as usize).cloned().collect())
            }
            Type::Map(key, value) => {
                let (length, size) = (self.below(size + 1), inner_size(size));
                Value::map((0..length).map(|_| (self.value(key, size), self.value(value, size))).collect())
            }
            Type::Tuple(_) | Type::Data(..) => self.data(ty, size),
        }
    }

    fn letter(&mut self) -> char {
        const EDGES: [char; 12] = [
            '\0',
            '\u{7f}',
            '\u{80}',
            'é',
            '\u{ff}',
            '\u{7ff}',
            '\u{800}',
            '\u{d7ff}',
            '\u{e000}',
            '\u{ffff}',
            '\u{10000}',
            char::MAX,
        ];
        match self.below(8) {
            0 => EDGES[self.below(EDGES.len())],
            1 | 2 => self.near_constant().and_then(|code| char::from_u32(code.try_into().ok()?)).unwrap_or('a'),
            3 => self.rng.char(' '..='~'),
            _ => b"aabbczAZ019 "[self.below(12)].into(),
        }
    }

    fn integer(&mut self, ty: IntType) -> Value {
        // The upper half of `u128` is reached from the lower.
        let (min, max) = (i128::try_from(ty.min()).unwrap_or(i128::MIN), i128::try_from(ty.max()).unwrap_or(i128::MAX));
        let small = self.rng.i128(if ty.signed { -self.scale } else { 0 }..=self.scale);
        let choice = match self.distribution {
            Distribution::Small => self.below(7),
            Distribution::Mixed => self.below(16),
            Distribution::Extreme => 9 + self.below(5),
            Distribution::Rising => 16,
        };
        let value = match choice {
            0..5 => small,
            5 => self.recent[self.below(4)],
            6 => self.near_constant().filter(|constant| constant.unsigned_abs() < 300).unwrap_or(small),
            7 => self.recent[self.below(4)].saturating_add(self.rng.i128(-1..=1)),
            8..11 => self.near_constant().unwrap_or(max),
            11 => max - [0, 0, 0, 1][self.below(4)],
            12 => [min, min, min + 1, -1, max / 2, max / 2 + 1][self.below(6)],
            13 => (1 << self.rng.u8(..ty.bits).min(126)) - self.rng.i128(0..=1),
            14 | 15 => self.rng.i128(min..=max) >> self.rng.u8(..ty.bits),
            _ => self.recent[0].saturating_add([0, 1, 1, 1, 2, 3][self.below(6)]),
        };
        let value = if (min..=max).contains(&value) { value } else { small.clamp(min, max) };
        self.recent.rotate_right(1);
        self.recent[0] = value;
        let is_upper = ty.max() > max.into() && matches!(choice, 11 | 12 | 14) && !self.one_in(4);
        Value::int(if is_upper { IBig::from(value) + max + 1u8 } else { value.into() })
    }

    fn length(&mut self, size: usize) -> usize {
        let constant = (size > 4 && self.one_in(8)).then(|| usize::try_from(self.near_constant()?).ok()).flatten();
        constant.filter(|length| *length <= MAX_CONSTANT_LENGTH).unwrap_or_else(|| self.below(size + 1))
    }

    fn elements(&mut self, element: &Type, length: usize, size: usize) -> Vec<Value> {
        let mut elements: Vec<Value> = (0..length).map(|_| self.value(element, inner_size(size))).collect();
        match self.below(12) {
            0 | 1 => elements.sort(),
            2 => elements.sort_by(|a, b| b.cmp(a)),
            3 if length > 0 => elements = vec![elements[0].clone(); length],
            _ => {}
        }
        if self.distribution == Distribution::Rising && self.rng.bool() {
            self.recent[0] = self.rng.i128(0..=self.recent[0].max(0));
        }
        elements
    }

    fn text(&mut self, size: usize) -> Vec<u8> {
        let alphabet: &[u8] = match self.below(6) {
            0 => b"0123456789",
            1 => b"09",
            2 => b"ab",
            3 => b"ab ,\n",
            4 => b"azAZ09 \t\r\n-./\0\x7f\xff",
            _ => b"",
        };
        let (length, texts) = (self.length(size), &self.constants().texts);
        let mut text = Vec::new();
        while text.len() < length {
            if !texts.is_empty() && self.one_in(4) {
                text.extend_from_slice(&texts[self.below(texts.len())]);
            } else {
                let listed = alphabet.get(self.below(alphabet.len())).copied();
                text.push(listed.or_else(|| u8::try_from(self.near_constant()?).ok()).unwrap_or(b'a'));
            }
        }
        text
    }

    fn data(&mut self, ty: &Type, size: usize) -> Value {
        let Type::Data(name, _) = ty else { return self.variant(ty, 0, size) };
        let variants = &self.program.data(*name).variants;
        let mut variant = self.below(variants.len());
        if size > 1 && variants.get(variant).is_some_and(|variant| variant.fields.is_empty()) {
            variant = self.below(variants.len());
        }
        let nests = variants.get(variant).is_none_or(|variant| variant.fields.iter().any(|field| nests(&field.ty)));
        if size == 0 && variants.len() != 1 && nests {
            return Value::zero(self.program, ty);
        }
        self.variant(ty, variant as u32, size.saturating_sub(usize::from(variants.len() > 1)))
    }

    pub fn variant(&mut self, ty: &Type, variant: u32, size: usize) -> Value {
        let types: Vec<Type> = (0..).map_while(|field| field_type(self.program, ty, variant, field)).collect();
        let is_enum = matches!(ty, Type::Data(name, _) if !self.program.data(*name).is_struct);
        let branches = types.iter().filter(|field| nests(field)).count();
        let shared = size / if is_enum { branches.max(1) } else { branches.clamp(1, 2) };
        Value::data(variant, types.iter().map(|ty| self.value(ty, if nests(ty) { shared } else { size })).collect())
    }

    /// Changes one part of a value.
    pub fn vary(&mut self, value: &mut Value, ty: &Type, size: usize) {
        let length = value.parts().len();
        let at = self.below(length);
        match (&mut *value, ty.element()) {
            (Value::Int(old), _) if self.rng.bool() => {
                let new = match self.below(4) {
                    0 => &*old + IBig::ONE,
                    1 => &*old - IBig::ONE,
                    2 => &*old * IBig::from(2),
                    _ => &*old / IBig::from(2),
                };
                if in_range(&new, ty) {
                    *old = new;
                }
            }
            (Value::Seq(elements), Some(element)) if matches!(ty, Type::Array(..)) => {
                elements
                    .elements_mut()
                    .get_mut(at)
                    .into_iter()
                    .for_each(|part| self.vary(part, element, inner_size(size)));
            }
            (Value::Seq(elements), Some(element)) => match self.below(5) {
                0 if length > 0 => elements.splice(at..at + 1, []),
                1 if length > 0 => elements.splice(at..at, [elements[at].clone()]),
                2 | 3 if length > 0 => self.vary(&mut elements.elements_mut()[at], element, inner_size(size)),
                _ => elements.splice(length..length, [self.value(element, inner_size(size))]),
            },
            (Value::Data(variant, _), _)
                if !self.one_in(4)
                    && let Some(field) = field_type(self.program, ty, *variant, at) =>
            {
                self.vary(&mut value.parts_mut()[at], &field, size);
            }
            _ => *value = self.value(ty, size),
        }
    }
}

fn nests(ty: &Type) -> bool {
    matches!(ty, Type::Data(..) | Type::Tuple(_)) || matches!(ty, Type::Array(element, _) if nests(element))
}

pub(super) fn inner_size(size: usize) -> usize {
    (size / 2 + size % 2 * usize::from(size > 1)).min(4)
}
