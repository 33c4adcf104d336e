//! Which part of a variable a place or a read means, whatever its indexes turn out to be.

use super::Lowerer;
use crate::ir::{Expr, ExprKind, Local, Place, Prim, Step, Type};

#[derive(Clone, PartialEq)]
pub struct Route {
    pub root: Local,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    Field(u32),
    Payload(u32, u32),
    Element,
}

impl Turn {
    fn may_be(self, other: Turn) -> bool {
        match (self, other) {
            (Turn::Field(own), Turn::Field(other)) => own == other,
            (Turn::Payload(variant, own), Turn::Payload(same, other)) if variant == same => own == other,
            _ => true,
        }
    }
}

/// The operand that a read takes a part of.
pub fn whole_of(read: &Expr) -> Option<&Expr> {
    match &read.kind {
        ExprKind::Field { of, .. } => Some(of),
        ExprKind::Prim(Prim::Index | Prim::Element | Prim::Slice | Prim::Window | Prim::Lookup, operands) => {
            operands.first()
        }
        _ => None,
    }
}

impl Route {
    /// A range is no turn: it stands for its whole sequence.
    pub fn of(place: &Place) -> Route {
        let turn = |step: &Step| match step {
            Step::Field(field) => Some(Turn::Field(*field)),
            Step::Payload(variant, field) => Some(Turn::Payload(*variant, *field)),
            Step::Index(..) | Step::Key(..) => Some(Turn::Element),
            Step::Range(..) => None,
        };
        Route { root: place.root, turns: place.steps.iter().filter_map(turn).collect() }
    }

    /// What a change to `place` can replace: of a range, only the elements.
    pub fn changed_by(place: &Place) -> Route {
        let mut route = Route::of(place);
        route.turns.extend(matches!(place.steps.last(), Some(Step::Range(..))).then_some(Turn::Element));
        route
    }

    /// Whether `other` may be this very part, or lie in it.
    pub fn may_hold(&self, other: &Route) -> bool {
        self.root == other.root
            && self.turns.len() <= other.turns.len()
            && self.turns.iter().zip(&other.turns).all(|(own, other)| own.may_be(*other))
    }

    /// Whether replacing this part may leave `other` with an index out of range, or in the wrong variant.
    pub fn may_undo(&self, other: &Route) -> bool {
        self.may_hold(other) && other.turns[self.turns.len()..].iter().any(|turn| !matches!(turn, Turn::Field(_)))
    }
}

impl Lowerer<'_> {
    fn is_enum(&self, ty: &Type) -> bool {
        matches!(self.types.known(ty), Type::Data(name, _) if self.environment.get_data(name).is_some_and(|data| !data.is_struct))
    }

    /// The place that `read` reads, if it is a variable or a part of one.
    pub(super) fn place_of(&self, read: &Expr) -> Option<Place> {
        let (mut steps, mut part) = (Vec::new(), read);
        while let Some(whole) = whole_of(part) {
            steps.push(match &part.kind {
                ExprKind::Field { variant, field, .. } if self.is_enum(&whole.ty) => Step::Payload(*variant, *field),
                ExprKind::Field { field, .. } => Step::Field(*field),
                ExprKind::Prim(_, operands) if let [_, lo, hi] = &operands[..] => {
                    Step::Range(part.site, lo.clone(), hi.clone())
                }
                ExprKind::Prim(Prim::Lookup, operands) => Step::Key(part.site, operands[1].clone()),
                ExprKind::Prim(_, operands) => Step::Index(part.site, operands[1].clone()),
                _ => return None,
            });
            part = whole;
        }
        steps.reverse();
        Some(Place { root: part.as_local()?, steps })
    }
}
