//! The comparisons in an invariant that a schema can say: of a part of the value, or of its length, with a number.

use serde_json::{Value as Json, json};

use crate::ir::{BinaryOp, Domain, Expr, ExprKind, FloatOp, Local, Prim, Quantifier};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Field { variant: usize, field: usize },
    EachElement,
}

#[derive(Clone, Copy)]
enum Limit {
    Whole(i128),
    Float(f64),
}

pub struct Bound {
    path: Vec<Step>,
    is_length: bool,
    op: BinaryOp,
    limit: Limit,
}

#[derive(Default)]
struct Finder {
    /// The locals that name a part.
    aliases: Vec<(Local, Vec<Step>)>,
    /// Those that go over every index of a part.
    indexes: Vec<(Local, Vec<Step>)>,
    found: Vec<Bound>,
}

pub fn of(invariant: &Expr) -> Vec<Bound> {
    let mut finder = Finder { aliases: vec![(Local(0), Vec::new())], ..Finder::default() };
    finder.add(invariant);
    finder.found
}

pub fn number(value: i128) -> Json {
    i64::try_from(value).map_or_else(|_| json!(value.clamp(0, u64::MAX.into()) as u64), Json::from)
}

fn constant(expr: &Expr) -> Option<Limit> {
    match &expr.kind {
        ExprKind::Negate(inner) => match constant(inner)? {
            Limit::Whole(value) => value.checked_neg().map(Limit::Whole),
            Limit::Float(value) => Some(Limit::Float(-value)),
        },
        ExprKind::Prim(Prim::Float(FloatOp::Constant(value)), _) => {
            value.get().is_finite().then(|| Limit::Float(value.get()))
        }
        _ => i128::try_from(expr.as_int()?).ok().map(Limit::Whole),
    }
}

impl Finder {
    fn path(&self, expr: &Expr) -> Option<Vec<Step>> {
        let (whole, step) = match &expr.kind {
            ExprKind::Field { of, variant, field } => {
                (&**of, Step::Field { variant: *variant as usize, field: *field as usize })
            }
            ExprKind::Prim(Prim::Element, parts)
                if self.indexes.contains(&(parts[1].as_local()?, self.path(&parts[0])?)) =>
            {
                (&parts[0], Step::EachElement)
            }
            _ => return self.aliases.iter().find(|(local, _)| Some(*local) == expr.as_local()).map(|it| it.1.clone()),
        };
        Some([self.path(whole)?, vec![step]].concat())
    }

    fn add(&mut self, claim: &Expr) {
        match &claim.kind {
            ExprKind::Block(parts) if let Some((last, before)) = parts.split_last() => {
                for part in before {
                    let ExprKind::Let(local, value) = &part.kind else { return };
                    self.aliases.extend(self.path(value).map(|path| (*local, path)));
                }
                self.add(last);
            }
            ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain: Domain::Range(lo, hi), body }
                if let (Some(Limit::Whole(0)), ExprKind::Prim(Prim::Len, of)) = (constant(lo), &hi.kind) =>
            {
                self.indexes.extend(self.path(&of[0]).map(|path| (*variable, path)));
                self.add(body);
            }
            // That of a refinement type in a variant, to which the claim's path then leads.
            ExprKind::Binary(BinaryOp::Implies, guard, then)
                if !claim.written && !guard.written && matches!(guard.kind, ExprKind::Is(..)) =>
            {
                self.add(then);
            }
            ExprKind::Binary(BinaryOp::And, left, right) => [left, right].into_iter().for_each(|side| self.add(side)),
            ExprKind::Binary(op, left, right) => {
                let (subject, op, limit) = match (constant(left), constant(right), *op) {
                    (None, Some(limit), op) => (left, op, limit),
                    (Some(limit), None, BinaryOp::Lt) => (right, BinaryOp::Gt, limit),
                    (Some(limit), None, BinaryOp::Le) => (right, BinaryOp::Ge, limit),
                    (Some(limit), None, BinaryOp::Gt) => (right, BinaryOp::Lt, limit),
                    (Some(limit), None, BinaryOp::Ge) => (right, BinaryOp::Le, limit),
                    (Some(limit), None, op) => (right, op, limit),
                    _ => return,
                };
                let measured = if let ExprKind::Prim(Prim::Len, of) = &subject.kind { Some(&of[0]) } else { None };
                let path = self.path(measured.unwrap_or(subject));
                self.found.extend(path.map(|path| Bound { path, is_length: measured.is_some(), op, limit }));
            }
            _ => {}
        }
    }
}

impl Bound {
    /// Adds its keywords to the schemas of a variant's fields, unless it is about a part that they only refer to.
    pub fn restrict(&self, variant: usize, fields: &mut [Json]) {
        let Some((Step::Field { variant: own, field }, rest)) = self.path.split_first() else { return };
        let within = |schema: &'_ Json, step: &Step| match step {
            Step::EachElement => "/items".to_owned(),
            Step::Field { .. } if schema.get("anyOf").is_some() => "/anyOf/0".to_owned(),
            Step::Field { field, .. } => format!("/prefixItems/{field}"),
        };
        let schema = fields.get_mut(*field).filter(|_| *own == variant);
        let schema = rest.iter().fold(schema, |schema, step| schema.and_then(|it| it.pointer_mut(&within(it, step))));
        match (schema, self.limit) {
            (Some(schema), Limit::Whole(limit)) => self.restrict_count(schema, limit),
            (Some(schema), Limit::Float(limit)) => self.restrict_float(schema, limit),
            (None, _) => {}
        }
    }

    fn restrict_float(&self, schema: &mut Json, limit: f64) {
        let (keyword, tighter): (_, fn(f64, f64) -> f64) = match self.op {
            BinaryOp::Lt => ("exclusiveMaximum", f64::min),
            BinaryOp::Le => ("maximum", f64::min),
            BinaryOp::Gt => ("exclusiveMinimum", f64::max),
            BinaryOp::Ge => ("minimum", f64::max),
            _ => return,
        };
        schema[keyword] =
            json!(schema.get(keyword).and_then(Json::as_f64).map_or(limit, |known| tighter(known, limit)));
    }

    fn restrict_count(&self, schema: &mut Json, limit: i128) {
        let (least, most) = match self.op {
            BinaryOp::Lt => (None, Some(limit.saturating_sub(1))),
            BinaryOp::Le => (None, Some(limit)),
            BinaryOp::Gt => (Some(limit.saturating_add(1)), None),
            BinaryOp::Ge => (Some(limit), None),
            BinaryOp::Eq => (Some(limit), Some(limit)),
            _ => return,
        };
        let (low, high, least) = match (self.is_length, schema["type"].as_str()) {
            (false, Some("integer")) => ("minimum", "maximum", least),
            (true, Some("array")) => ("minItems", "maxItems", least),
            (true, Some("object")) => ("minProperties", "maxProperties", least),
            // A schema counts characters, each of which is up to four bytes.
            (true, Some("string")) => ("minLength", "maxLength", least.map(|bytes| bytes.saturating_add(3) / 4)),
            _ => return,
        };
        for (keyword, limit, tighter) in [(low, least, i128::max as fn(i128, i128) -> i128), (high, most, i128::min)] {
            let known = schema.get(keyword).and_then(|known| known.as_number()?.as_i128());
            if let Some(limit) = limit.filter(|limit| !self.is_length || *limit >= 0) {
                schema[keyword] = number(known.map_or(limit, |known| tighter(known, limit)));
            }
        }
    }
}
