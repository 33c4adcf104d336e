//! The decisions that trust rests on. They are written in forge's own language in `decisions/`, and proved by forge;
//! `generated.rs` is what `forge build` makes of them. `docs/trust.md` says how to change one.

#[rustfmt::skip]
mod generated;

#[rustfmt::skip]
#[allow(warnings, clippy::all)]
#[path = "../../stdlib/runtime/mod.rs"]
mod runtime;

pub use generated::{Body, Level, Need, Outcome, Permit, Standing, Status};

/// A built function gives an error only if its `req` is false.
macro_rules! decisions {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        pub fn $name($($parameter: $ty),*) -> $result {
            generated::$name($($parameter),*).expect("forge meets the `req` of its own decisions")
        }
    )*};
}

decisions! {
    fn covered_by(below: &[Vec<u64>], row: &[u64]) -> Vec<u64>;
    fn grants(row: &[Need], permit: Permit) -> bool;
    fn standing(goals: &[Outcome], bound: Option<u32>, is_disturbed: bool) -> Standing;
    fn claim(body: Body, standing: Standing) -> (Status, Option<Level>);
    fn weakest(parts: &[Option<Level>]) -> Option<Level>;
    fn floor_percent() -> u64;
    fn meets_floor(killed: u32, others: u32) -> bool;
}
