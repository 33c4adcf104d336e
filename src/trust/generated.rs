// Written by forge. Change the verified source rather than this.
#![allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic, unconditional_recursion)]

use rt::{Int, Value};
use std::collections::BTreeMap;

/// A field of an enum whose variant is known.
macro_rules! field {
    ($of:expr, $variant:path, $name:tt) => {
        match $of { $variant { $name: field, .. } => field, _ => unreachable!() }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Proved,
    Refuted,
    Open,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Proved,
    Bounded(u32),
    Runtime,
    Refuted,
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Body {
    Code,
    Slag,
    Boundary,
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Proved,
    Bounded,
    Runtime,
    Trusted,
    Refuted,
    Open,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    L0,
    L1,
    L2,
    L3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Read { is_input: bool, opens_files: bool },
    Write { opens_files: bool },
    Net,
    Time,
    Rand,
    Term,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permit {
    Sockets,
    ReadInput,
    ReadFiles,
    WriteFiles,
    UpdateFiles,
    Clock,
    Random,
    Terminal,
}

pub use rt::Rejected;

// floor_percent, battery.th:5:4
pub fn floor_percent() -> Result<u64, rt::Rejected> {
    let result = floor_percent_body();
    Ok(result)
}

// meets_floor, battery.th:12:4
pub fn meets_floor(mut killed: u32, mut others: u32) -> Result<bool, rt::Rejected> {
    let result = meets_floor_body(killed, others);
    Ok(result)
}

// covered_by, effects.th:13:4
pub fn covered_by(below: &[Vec<u64>], row: &[u64]) -> Result<Vec<u64>, rt::Rejected> {
    // req forall_in(row, |effect| effect < below.len())
    if !({
        let mut found = false;
        for held in rt::between(Int::of(0), rt::view(&row).length()) {
            if !(CHECK_1.defined(rt::view(&row).at(held.clone())).int() < rt::view(&below).length()) {
                found = true;
                break;
            }
        }
        !found
    }) {
        return Err(CHECK_2.reject("covered_by", &[("below", rt::view(&below), &TYPE_VEC_VEC_U64), ("row", rt::view(&row), &TYPE_VEC_U64)]));
    }
    // req forall_in(below, |parts| forall_in(parts, |part| part < below.len()))
    if !({
        let mut found_2 = false;
        for held_2 in rt::between(Int::of(0), rt::view(&below).length()) {
            if !({
                let mut found_3 = false;
                for held_3 in rt::between(Int::of(0), CHECK_3.defined(rt::view(&below).at(held_2.clone())).length()) {
                    if !(CHECK_4.defined(CHECK_4.defined(rt::view(&below).at(held_2.clone())).at(held_3.clone())).int() < rt::view(&below).length()) {
                        found_3 = true;
                        break;
                    }
                }
                !found_3
            }) {
                found_2 = true;
                break;
            }
        }
        !found_2
    }) {
        return Err(CHECK_5.reject("covered_by", &[("below", rt::view(&below), &TYPE_VEC_VEC_U64), ("row", rt::view(&row), &TYPE_VEC_U64)]));
    }
    let result = covered_by_body(below, row);
    Ok(result)
}

// standing, levels.th:17:4
pub fn standing(goals: &[Outcome], mut bound: Option<u32>, mut is_disturbed: bool) -> Result<Standing, rt::Rejected> {
    let result = standing_body(goals, bound, is_disturbed);
    Ok(result)
}

// claim, levels.th:57:4
pub fn claim(mut body: Body, mut standing_2: Standing) -> Result<(Status, Option<Level>), rt::Rejected> {
    let result = claim_body(body, standing_2);
    Ok(result)
}

// weakest, levels.th:88:4
pub fn weakest(parts: &[Option<Level>]) -> Result<Option<Level>, rt::Rejected> {
    let result = weakest_body(parts);
    Ok(result)
}

// grants, sandbox.th:41:4
pub fn grants(row: &[Need], mut permit: Permit) -> Result<bool, rt::Rejected> {
    let result = grants_body(row, permit);
    Ok(result)
}

// floor_percent, battery.th:5:4
fn floor_percent_body() -> u64 {
    60u64
}

// meets_floor, battery.th:12:4
fn meets_floor_body(mut killed: u32, mut others: u32) -> bool {
    (killed > 0u32) && ((100u64 * (killed as u64)) >= (60u64 * ((killed as u64) + (others as u64))))
}

// covered_by, effects.th:13:4
fn covered_by_body(below: &[Vec<u64>], row: &[u64]) -> Vec<u64> {
    let mut found: Vec<u64> = <Vec<u64>>::new();
    let mut is_found: Vec<bool> = repeated_bool(false, below.len() as u64);
    let mut held: u64 = 0u64;
    let mut held_2: u64 = row.len() as u64;
    let mut at: u64 = held;
    'loop_1: while at < held_2 {
        if !is_found[row[at as usize] as usize] {
            let new = true;
            let index = row[at as usize];
            is_found[index as usize] = new;
            found.push(row[at as usize]);
        }
        at += 1;
    }
    let mut next: u64 = 0u64;
    'loop_2: while next < (found.len() as u64) {
        let mut above: u64 = found[next as usize];
        let mut held_3: u64 = 0u64;
        let mut held_4: u64 = below[above as usize].len() as u64;
        let mut at_2: u64 = held_3;
        'loop_3: while at_2 < held_4 {
            let mut part: u64 = below[above as usize][at_2 as usize];
            if !is_found[part as usize] {
                is_found[part as usize] = true;
                found.push(part);
            }
            at_2 += 1;
        }
        next = next + 1u64;
    }
    found
}

// standing, levels.th:17:4
fn standing_body(goals: &[Outcome], mut bound: Option<u32>, mut is_disturbed: bool) -> Standing {
    let mut is_open: bool = false;
    let mut ran_out: bool = false;
    let mut held: u64 = 0u64;
    let mut held_2: u64 = goals.len() as u64;
    let mut at: u64 = held;
    'loop_1: while at < held_2 {
        let mut held_3: Outcome = goals[at as usize];
        if matches!(held_3, Outcome::Refuted { .. }) {
            return Standing::Refuted;
        } else if matches!(held_3, Outcome::Open { .. }) {
            is_open = true;
        } else if matches!(held_3, Outcome::Unknown { .. }) {
            ran_out = true;
        }
        at += 1;
    }
    if is_open || (ran_out && is_disturbed) {
        Standing::Open
    } else if !ran_out {
        Standing::Proved
    } else {
        if matches!(bound, Some { .. }) {
            let mut reached: u32 = *field!(&bound, Some, 0);
            Standing::Bounded(reached)
        } else {
            Standing::Runtime
        }
    }
}

// claim, levels.th:57:4
fn claim_body(mut body: Body, mut standing_2: Standing) -> (Status, Option<Level>) {
    let mut held: (Body, Standing) = (body, standing_2);
    if matches!(held.1, Standing::Refuted { .. }) {
        (Status::Refuted, None::<Level>)
    } else if matches!(held.1, Standing::Open { .. }) {
        (Status::Open, None::<Level>)
    } else if matches!(held.0, Body::Missing { .. }) {
        (Status::Error, None::<Level>)
    } else if matches!(held.0, Body::Slag { .. }) {
        (Status::Trusted, Some(Level::L0))
    } else if matches!(held.0, Body::Boundary { .. }) {
        (Status::Trusted, Some(Level::L1))
    } else if matches!(held.0, Body::Code { .. }) && matches!(held.1, Standing::Proved { .. }) {
        (Status::Proved, Some(Level::L3))
    } else if matches!(held.0, Body::Code { .. }) && matches!(held.1, Standing::Bounded { .. }) {
        (Status::Bounded, Some(Level::L2))
    } else {
        (Status::Runtime, Some(Level::L1))
    }
}

// weakest, levels.th:88:4
fn weakest_body(parts: &[Option<Level>]) -> Option<Level> {
    if (parts.len() as u64) == 0u64 {
        return None::<Level>;
    }
    let mut lowest: Option<Level> = parts[0u64 as usize];
    let mut held: u64 = 1u64;
    let mut held_2: u64 = parts.len() as u64;
    let mut at: u64 = held;
    'loop_1: while at < held_2 {
        let mut held_3: (Option<Level>, Option<Level>) = (parts[at as usize], lowest);
        if (matches!(held_3.0, None { .. }) || ((matches!(held_3.0, Some { .. }) && matches!(*field!(&held_3.0, Some, 0), Level::L0 { .. })) && matches!(held_3.1, Some { .. }))) || (((matches!(held_3.0, Some { .. }) && matches!(*field!(&held_3.0, Some, 0), Level::L1 { .. })) && (matches!(held_3.1, Some { .. }) && matches!(*field!(&held_3.1, Some, 0), Level::L2 { .. }))) || (matches!(held_3.1, Some { .. }) && matches!(*field!(&held_3.1, Some, 0), Level::L3 { .. }))) {
            lowest = parts[at as usize];
        }
        at += 1;
    }
    lowest
}

// grants, sandbox.th:41:4
fn grants_body(row: &[Need], mut permit: Permit) -> bool {
    let mut reads: bool = false;
    let mut writes: bool = false;
    let mut held: u64 = 0u64;
    let mut held_2: u64 = row.len() as u64;
    let mut at: u64 = held;
    'loop_1: while at < held_2 {
        let mut held_3: (Need, Permit) = (row[at as usize], permit);
        if (((matches!(held_3.0, Need::Read { .. }) && ((*field!(&held_3.0, Need::Read, is_input)) == true)) && matches!(held_3.1, Permit::ReadInput { .. })) || ((((matches!(held_3.0, Need::Read { .. }) && ((*field!(&held_3.0, Need::Read, opens_files)) == true)) || matches!(held_3.0, Need::Net { .. })) && matches!(held_3.1, Permit::ReadFiles { .. })) || ((matches!(held_3.0, Need::Write { .. }) && ((*field!(&held_3.0, Need::Write, opens_files)) == true)) && matches!(held_3.1, Permit::WriteFiles { .. })))) || (((matches!(held_3.0, Need::Net { .. }) && matches!(held_3.1, Permit::Sockets { .. })) || (matches!(held_3.0, Need::Time { .. }) && matches!(held_3.1, Permit::Clock { .. }))) || ((matches!(held_3.0, Need::Rand { .. }) && matches!(held_3.1, Permit::Random { .. })) || (matches!(held_3.0, Need::Term { .. }) && matches!(held_3.1, Permit::Terminal { .. })))) {
            return true;
        } else if matches!(held_3.0, Need::Read { .. }) && ((*field!(&held_3.0, Need::Read, opens_files)) == true) {
            reads = true;
        } else if matches!(held_3.0, Need::Write { .. }) && ((*field!(&held_3.0, Need::Write, opens_files)) == true) {
            writes = true;
        }
        at += 1;
    }
    (matches!(permit, Permit::UpdateFiles { .. }) && reads) && writes
}

// repeated, std/prelude.th:357:4
fn repeated_bool(mut value: bool, mut count: u64) -> Vec<bool> {
    let mut all: Vec<bool> = <Vec<bool>>::new();
    let mut held: u64 = 0u64;
    let mut held_2: u64 = count;
    let mut i: u64 = held;
    'loop_1: while i < held_2 {
        all.push(value);
        i += 1;
    }
    all
}

static CHECK_1: rt::Check = rt::Check { text: "effect is in bounds", place: "effects.th:14:31", hides_values: false };
static CHECK_2: rt::Check = rt::Check { text: "forall_in(row, |effect| effect < below.len())", place: "effects.th:14:7", hides_values: false };
static CHECK_3: rt::Check = rt::Check { text: "parts is in bounds", place: "effects.th:15:42", hides_values: false };
static CHECK_4: rt::Check = rt::Check { text: "part is in bounds", place: "effects.th:15:56", hides_values: false };
static CHECK_5: rt::Check = rt::Check { text: "forall_in(below, |parts| forall_in(parts, |part| part < below.len()))", place: "effects.th:15:7", hides_values: false };

static TYPE_U64: rt::Type = rt::Type::Int(0, 18446744073709551615);

static TYPE_VEC_U64: rt::Type = rt::Type::Seq(&TYPE_U64);

static TYPE_VEC_VEC_U64: rt::Type = rt::Type::Seq(&TYPE_VEC_U64);

impl rt::View for Outcome {
    fn view(&self) -> Value<'_> {
        match self {
            Outcome::Proved { .. } => Value::Data(0, rt::value::Parts::of(self, 0)),
            Outcome::Refuted { .. } => Value::Data(1, rt::value::Parts::of(self, 0)),
            Outcome::Open { .. } => Value::Data(2, rt::value::Parts::of(self, 0)),
            Outcome::Unknown { .. } => Value::Data(3, rt::value::Parts::of(self, 0)),
        }
    }

    fn part(&self, at: usize) -> Value<'_> {
        match (self, at) {
            _ => unreachable!(),
        }
    }
}

impl rt::Native for Outcome {
    fn own(value: &Value) -> Option<Self> {
        match value {
            Value::Data(0, _) => Some(Outcome::Proved),
            Value::Data(1, _) => Some(Outcome::Refuted),
            Value::Data(2, _) => Some(Outcome::Open),
            Value::Data(3, _) => Some(Outcome::Unknown),
            _ => None,
        }
    }

    fn blank() -> Self {
        Outcome::Proved
    }

    fn duplicate(&self) -> Self {
        *self
    }
}

impl rt::Convert<Outcome> for Outcome {
    fn convert(self, _: &rt::Check) -> Outcome {
        self
    }
}

impl rt::View for Standing {
    fn view(&self) -> Value<'_> {
        match self {
            Standing::Proved { .. } => Value::Data(0, rt::value::Parts::of(self, 0)),
            Standing::Bounded { .. } => Value::Data(1, rt::value::Parts::of(self, 1)),
            Standing::Runtime { .. } => Value::Data(2, rt::value::Parts::of(self, 0)),
            Standing::Refuted { .. } => Value::Data(3, rt::value::Parts::of(self, 0)),
            Standing::Open { .. } => Value::Data(4, rt::value::Parts::of(self, 0)),
        }
    }

    fn part(&self, at: usize) -> Value<'_> {
        match (self, at) {
            (Standing::Bounded { 0: part, .. }, 0) => rt::view(part),
            _ => unreachable!(),
        }
    }
}

impl rt::Native for Standing {
    fn own(value: &Value) -> Option<Self> {
        match value {
            Value::Data(0, _) => Some(Standing::Proved),
            Value::Data(1, _) => Some(Standing::Bounded(rt::Native::own(&value.part(0))?)),
            Value::Data(2, _) => Some(Standing::Runtime),
            Value::Data(3, _) => Some(Standing::Refuted),
            Value::Data(4, _) => Some(Standing::Open),
            _ => None,
        }
    }

    fn blank() -> Self {
        Standing::Proved
    }

    fn duplicate(&self) -> Self {
        *self
    }
}

impl rt::Convert<Standing> for Standing {
    fn convert(self, _: &rt::Check) -> Standing {
        self
    }
}

impl rt::View for Body {
    fn view(&self) -> Value<'_> {
        match self {
            Body::Code { .. } => Value::Data(0, rt::value::Parts::of(self, 0)),
            Body::Slag { .. } => Value::Data(1, rt::value::Parts::of(self, 0)),
            Body::Boundary { .. } => Value::Data(2, rt::value::Parts::of(self, 0)),
            Body::Missing { .. } => Value::Data(3, rt::value::Parts::of(self, 0)),
        }
    }

    fn part(&self, at: usize) -> Value<'_> {
        match (self, at) {
            _ => unreachable!(),
        }
    }
}

impl rt::Native for Body {
    fn own(value: &Value) -> Option<Self> {
        match value {
            Value::Data(0, _) => Some(Body::Code),
            Value::Data(1, _) => Some(Body::Slag),
            Value::Data(2, _) => Some(Body::Boundary),
            Value::Data(3, _) => Some(Body::Missing),
            _ => None,
        }
    }

    fn blank() -> Self {
        Body::Code
    }

    fn duplicate(&self) -> Self {
        *self
    }
}

impl rt::Convert<Body> for Body {
    fn convert(self, _: &rt::Check) -> Body {
        self
    }
}

impl rt::View for Status {
    fn view(&self) -> Value<'_> {
        match self {
            Status::Proved { .. } => Value::Data(0, rt::value::Parts::of(self, 0)),
            Status::Bounded { .. } => Value::Data(1, rt::value::Parts::of(self, 0)),
            Status::Runtime { .. } => Value::Data(2, rt::value::Parts::of(self, 0)),
            Status::Trusted { .. } => Value::Data(3, rt::value::Parts::of(self, 0)),
            Status::Refuted { .. } => Value::Data(4, rt::value::Parts::of(self, 0)),
            Status::Open { .. } => Value::Data(5, rt::value::Parts::of(self, 0)),
            Status::Error { .. } => Value::Data(6, rt::value::Parts::of(self, 0)),
        }
    }

    fn part(&self, at: usize) -> Value<'_> {
        match (self, at) {
            _ => unreachable!(),
        }
    }
}

impl rt::Native for Status {
    fn own(value: &Value) -> Option<Self> {
        match value {
            Value::Data(0, _) => Some(Status::Proved),
            Value::Data(1, _) => Some(Status::Bounded),
            Value::Data(2, _) => Some(Status::Runtime),
            Value::Data(3, _) => Some(Status::Trusted),
            Value::Data(4, _) => Some(Status::Refuted),
            Value::Data(5, _) => Some(Status::Open),
            Value::Data(6, _) => Some(Status::Error),
            _ => None,
        }
    }

    fn blank() -> Self {
        Status::Proved
    }

    fn duplicate(&self) -> Self {
        *self
    }
}

impl rt::Convert<Status> for Status {
    fn convert(self, _: &rt::Check) -> Status {
        self
    }
}

impl rt::View for Level {
    fn view(&self) -> Value<'_> {
        match self {
            Level::L0 { .. } => Value::Data(0, rt::value::Parts::of(self, 0)),
            Level::L1 { .. } => Value::Data(1, rt::value::Parts::of(self, 0)),
            Level::L2 { .. } => Value::Data(2, rt::value::Parts::of(self, 0)),
            Level::L3 { .. } => Value::Data(3, rt::value::Parts::of(self, 0)),
        }
    }

    fn part(&self, at: usize) -> Value<'_> {
        match (self, at) {
            _ => unreachable!(),
        }
    }
}

impl rt::Native for Level {
    fn own(value: &Value) -> Option<Self> {
        match value {
            Value::Data(0, _) => Some(Level::L0),
            Value::Data(1, _) => Some(Level::L1),
            Value::Data(2, _) => Some(Level::L2),
            Value::Data(3, _) => Some(Level::L3),
            _ => None,
        }
    }

    fn blank() -> Self {
        Level::L0
    }

    fn duplicate(&self) -> Self {
        *self
    }
}

impl rt::Convert<Level> for Level {
    fn convert(self, _: &rt::Check) -> Level {
        self
    }
}

impl rt::View for Need {
    fn view(&self) -> Value<'_> {
        match self {
            Need::Read { .. } => Value::Data(0, rt::value::Parts::of(self, 2)),
            Need::Write { .. } => Value::Data(1, rt::value::Parts::of(self, 1)),
            Need::Net { .. } => Value::Data(2, rt::value::Parts::of(self, 0)),
            Need::Time { .. } => Value::Data(3, rt::value::Parts::of(self, 0)),
            Need::Rand { .. } => Value::Data(4, rt::value::Parts::of(self, 0)),
            Need::Term { .. } => Value::Data(5, rt::value::Parts::of(self, 0)),
            Need::Nothing { .. } => Value::Data(6, rt::value::Parts::of(self, 0)),
        }
    }

    fn part(&self, at: usize) -> Value<'_> {
        match (self, at) {
            (Need::Read { is_input: part, .. }, 0) => rt::view(part),
            (Need::Read { opens_files: part, .. }, 1) => rt::view(part),
            (Need::Write { opens_files: part, .. }, 0) => rt::view(part),
            _ => unreachable!(),
        }
    }
}

impl rt::Native for Need {
    fn own(value: &Value) -> Option<Self> {
        match value {
            Value::Data(0, _) => Some(Need::Read { is_input: rt::Native::own(&value.part(0))?, opens_files: rt::Native::own(&value.part(1))? }),
            Value::Data(1, _) => Some(Need::Write { opens_files: rt::Native::own(&value.part(0))? }),
            Value::Data(2, _) => Some(Need::Net),
            Value::Data(3, _) => Some(Need::Time),
            Value::Data(4, _) => Some(Need::Rand),
            Value::Data(5, _) => Some(Need::Term),
            Value::Data(6, _) => Some(Need::Nothing),
            _ => None,
        }
    }

    fn blank() -> Self {
        Need::Read { is_input: rt::Native::blank(), opens_files: rt::Native::blank() }
    }

    fn duplicate(&self) -> Self {
        *self
    }
}

impl rt::Convert<Need> for Need {
    fn convert(self, _: &rt::Check) -> Need {
        self
    }
}

impl rt::View for Permit {
    fn view(&self) -> Value<'_> {
        match self {
            Permit::Sockets { .. } => Value::Data(0, rt::value::Parts::of(self, 0)),
            Permit::ReadInput { .. } => Value::Data(1, rt::value::Parts::of(self, 0)),
            Permit::ReadFiles { .. } => Value::Data(2, rt::value::Parts::of(self, 0)),
            Permit::WriteFiles { .. } => Value::Data(3, rt::value::Parts::of(self, 0)),
            Permit::UpdateFiles { .. } => Value::Data(4, rt::value::Parts::of(self, 0)),
            Permit::Clock { .. } => Value::Data(5, rt::value::Parts::of(self, 0)),
            Permit::Random { .. } => Value::Data(6, rt::value::Parts::of(self, 0)),
            Permit::Terminal { .. } => Value::Data(7, rt::value::Parts::of(self, 0)),
        }
    }

    fn part(&self, at: usize) -> Value<'_> {
        match (self, at) {
            _ => unreachable!(),
        }
    }
}

impl rt::Native for Permit {
    fn own(value: &Value) -> Option<Self> {
        match value {
            Value::Data(0, _) => Some(Permit::Sockets),
            Value::Data(1, _) => Some(Permit::ReadInput),
            Value::Data(2, _) => Some(Permit::ReadFiles),
            Value::Data(3, _) => Some(Permit::WriteFiles),
            Value::Data(4, _) => Some(Permit::UpdateFiles),
            Value::Data(5, _) => Some(Permit::Clock),
            Value::Data(6, _) => Some(Permit::Random),
            Value::Data(7, _) => Some(Permit::Terminal),
            _ => None,
        }
    }

    fn blank() -> Self {
        Permit::Sockets
    }

    fn duplicate(&self) -> Self {
        *self
    }
}

impl rt::Convert<Permit> for Permit {
    fn convert(self, _: &rt::Check) -> Permit {
        self
    }
}

use super::runtime as rt;
