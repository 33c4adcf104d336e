//! Reading and changing part of a variable on one path. A change rebuilds each value around the part.

use super::execute::Flow;
use super::paths::Path;
use crate::formula::unit;
use crate::ir::{Expr, ExprKind, Local, Place, Prim, Site, Step};

/// A step of a place, with its indexes evaluated.
pub enum Projection {
    /// A variant, and a field of it.
    Field(u32, u32),
    Index(Site, Expr),
    Range(Site, Expr, Expr),
    Key(Site, Expr),
}

pub struct ResolvedPlace {
    root: Local,
    /// Each value around the part, outermost first, with the turn taken in it.
    around: Vec<(Expr, Projection)>,
    pub value: Expr,
}

impl Path<'_, '_> {
    pub(super) fn turns(&mut self, place: &Place) -> Flow<Vec<Projection>> {
        let turn = |step: &Step| {
            Ok(match step {
                Step::Field(field) => Projection::Field(0, *field),
                Step::Payload(variant, field) => Projection::Field(*variant, *field),
                Step::Key(site, key) => Projection::Key(*site, self.value(key)?),
                Step::Index(site, index) => Projection::Index(*site, self.value(index)?),
                Step::Range(site, lo, hi) => Projection::Range(*site, self.value(lo)?, self.value(hi)?),
            })
        };
        place.steps.iter().map(turn).collect()
    }

    pub(super) fn walk(&mut self, root: Local, turns: Vec<Projection>) -> Flow<ResolvedPlace> {
        let mut reached =
            ResolvedPlace { root, around: Vec::new(), value: self.read(&self.scope.function.read(root))? };
        for turn in turns {
            let whole = reached.value;
            reached.value = match &turn {
                Projection::Field(variant, field) => self.fields(&whole, *variant).swap_remove(*field as usize),
                Projection::Index(site, index) => {
                    let element = whole.ty.element().unwrap_or(&whole.ty).clone();
                    self.prim(Prim::Index, vec![whole.clone(), index.clone()], element, *site)?
                }
                Projection::Key(site, key) => {
                    let value = whole.ty.arguments()[1].clone();
                    self.prim(Prim::Lookup, vec![whole.clone(), key.clone()], value, *site)?
                }
                Projection::Range(site, lo, hi) => {
                    self.prim(Prim::Slice, vec![whole.clone(), lo.clone(), hi.clone()], whole.ty.clone(), *site)?
                }
            };
            reached.around.push((whole, turn));
        }
        Ok(reached)
    }

    pub(super) fn store(&mut self, reached: ResolvedPlace, mut part: Expr, site: Site) -> Flow {
        for (whole, turn) in reached.around.into_iter().rev() {
            part = match turn {
                Projection::Field(variant, field) => {
                    let mut fields = self.fields(&whole, variant);
                    fields[field as usize] = part;
                    match self.scope.function.ties.lapses.contains(&site) {
                        true => Expr::new(ExprKind::Construct(variant, fields), whole.ty, whole.site),
                        false => self.construct(whole.ty, variant, fields, site)?,
                    }
                }
                Projection::Index(_, index) => self.unknowns.stored(&whole, &index, &part),
                Projection::Key(site, key) => {
                    self.prim(Prim::InsertKey, vec![whole.clone(), key, part], whole.ty, site)?
                }
                Projection::Range(_, lo, hi) => self.unknowns.spliced(&whole, &lo, &hi, &part),
            };
        }
        self.scope.locals[reached.root.index()] = Some(part);
        Ok(unit())
    }
}
