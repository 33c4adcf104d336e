//! Whether patterns cover a type, and if not, a value that none matches.

use dashu_int::IBig;

use super::Lowerer;
use super::patterns::Pattern;
use crate::check::failure::{Outcome, advise};
use crate::check::resolve::environment::Environment;
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, IntType, Type, VariantShape};
use crate::threads::with_stack;

/// The question is NP-hard, so the rows looked at are counted.
const MAX_STEPS: usize = 5_000_000;

const ANY: &Pattern = &Pattern::Any;

/// The patterns that one arm still has to match, the next one last.
type Row<'p> = Vec<&'p Pattern>;

/// A class of values that every pattern takes or leaves as one.
enum Case {
    Bool(bool),
    /// Named by one of its integers.
    Integer(IBig),
    Variant(u32),
    /// Sequences of this length; the longest case stands for all longer ones too.
    Length(usize),
    /// Whatever only a wildcard matches.
    Other,
}

struct Exhausted;

struct Search<'a> {
    environment: &'a Environment,
    /// A contract's integers may lie outside their type's range.
    has_ranges: bool,
    steps: usize,
}

impl Lowerer<'_> {
    /// A value of `subject`'s type that none of `patterns` matches, written as a pattern.
    pub(super) fn missing(&self, patterns: &[Pattern], subject: &Expr, span: Span) -> Outcome<Option<String>> {
        if !self.types.is_final() {
            return Ok(None);
        }
        let width = self.width(subject);
        let ty = width.map_or_else(|| subject.ty.clone(), Type::Int);
        let mut search =
            Search { environment: self.environment, has_ranges: self.in_code() || width.is_some(), steps: 0 };
        match search.missing(patterns.iter().map(|pattern| vec![pattern]).collect(), vec![ty]) {
            Ok(found) => Ok(found.and_then(|mut values| values.pop())),
            Err(Exhausted) => advise(
                Code::Limit,
                span,
                "these patterns are too many to tell whether they cover every value",
                "end with the arm `_ => …`",
            ),
        }
    }
}

/// Splits the row at an `|` in its next pattern, and looks through names.
fn expand<'p>(mut row: Row<'p>, rows: &mut Vec<Row<'p>>) {
    match row.pop().expect("a row has a pattern for each type") {
        Pattern::Bind { inner, .. } => expand([row, vec![inner]].concat(), rows),
        Pattern::Or(choices) => choices.iter().for_each(|choice| expand([&row[..], &[choice]].concat(), rows)),
        pattern => rows.push([row, vec![pattern]].concat()),
    }
}

/// The patterns for the `count` parts of a value in `case`, if `pattern` can match one.
fn inside<'p>(pattern: &'p Pattern, case: &Case, count: usize) -> Option<Vec<&'p Pattern>> {
    match (pattern, case) {
        (Pattern::Any, _) => Some(vec![ANY; count]),
        (Pattern::Bool(own), Case::Bool(value)) => (own == value).then(Vec::new),
        (Pattern::Range(lo, hi), Case::Integer(value)) => {
            (lo.as_ref().is_none_or(|lo| lo <= value) && hi.as_ref().is_none_or(|hi| value <= hi)).then(Vec::new)
        }
        (Pattern::Variant(own, fields), Case::Variant(variant)) => (own == variant).then(|| fields.iter().collect()),
        (Pattern::Sequence { before, rest, after }, Case::Length(length)) => {
            let middle =
                length.checked_sub(before.len() + after.len()).filter(|middle| *middle == 0 || rest.is_some())?;
            Some(before.iter().chain(std::iter::repeat_n(ANY, middle)).chain(after).collect())
        }
        _ => None,
    }
}

impl Search<'_> {
    /// One value for each of `types`, in the same order, that no row matches.
    fn missing(&mut self, rows: Vec<Row>, mut types: Vec<Type>) -> Result<Option<Vec<String>>, Exhausted> {
        if rows.iter().any(|row| row.iter().all(|pattern| matches!(pattern, Pattern::Any))) {
            return Ok(None);
        }
        let Some(ty) = types.pop() else { return Ok(Some(Vec::new())) };
        let mut expanded = Vec::new();
        rows.into_iter().for_each(|row| expand(row, &mut expanded));
        let heads: Vec<&Pattern> = expanded.iter_mut().filter_map(Vec::pop).collect();
        for case in self.cases(&ty, &heads) {
            self.steps = Some(self.steps + heads.len() + 1).filter(|steps| *steps < MAX_STEPS).ok_or(Exhausted)?;
            let parts = match case {
                Case::Variant(variant) => self.environment.fields(&ty, variant),
                Case::Length(length) => ty.element().into_iter().cycle().take(length).cloned().collect(),
                Case::Bool(_) | Case::Integer(_) | Case::Other => Vec::new(),
            };
            let narrowed = heads.iter().zip(&expanded).filter_map(|(head, rest)| {
                Some(rest.iter().copied().chain(inside(head, &case, parts.len())?.into_iter().rev()).collect())
            });
            let all = types.iter().chain(parts.iter().rev()).cloned().collect();
            if let Some(mut values) = with_stack(|| self.missing(narrowed.collect(), all))? {
                let inner: Vec<String> = values.drain(types.len()..).rev().collect();
                values.push(self.written(&case, &ty, &inner));
                return Ok(Some(values));
            }
        }
        Ok(None)
    }

    fn cases(&self, ty: &Type, heads: &[&Pattern]) -> Vec<Case> {
        if heads.iter().all(|head| matches!(head, Pattern::Any | Pattern::Text(_))) {
            return vec![Case::Other];
        }
        match ty {
            Type::Bool => vec![Case::Bool(true), Case::Bool(false)],
            Type::Tuple(_) => vec![Case::Variant(0)],
            Type::Data(name, _) => (0..self.environment.data(*name).variants.len() as u32).map(Case::Variant).collect(),
            Type::Seq(_) | Type::Array(..) | Type::Str => {
                let sizes = heads.iter().map(|head| match head {
                    Pattern::Sequence { before, after, .. } => (before.len(), after.len()),
                    _ => (0, 0),
                });
                let (before, after) = sizes.fold((0, 0), |most, next| (most.0.max(next.0), most.1.max(next.1)));
                match ty {
                    Type::Array(_, length) => vec![Case::Length((before + after + 1).min(*length as usize))],
                    _ => (0..=before + after + 1).map(Case::Length).collect(),
                }
            }
            Type::Int(_) | Type::Exact | Type::Natural => {
                let mut edges = vec![IBig::ZERO];
                if *ty == Type::CHAR {
                    edges.extend([IntType::SURROGATES.start() - 1, IntType::SURROGATES.end() + 1].map(IBig::from));
                }
                for head in heads {
                    if let Pattern::Range(lo, hi) = head {
                        edges.extend(lo.iter().chain(hi).flat_map(|edge| [edge - 1u8, edge.clone(), edge + 1u8]));
                    }
                }
                edges.retain(|edge| !matches!(ty, Type::Int(int) if self.has_ranges && !int.contains(edge)));
                edges.sort_by_key(|edge| (*edge < IBig::ZERO, edge.clone()));
                edges.dedup();
                edges.into_iter().map(Case::Integer).collect()
            }
            Type::Float | Type::Map(..) | Type::Param(_) => vec![Case::Other],
        }
    }

    fn written(&self, case: &Case, ty: &Type, parts: &[String]) -> String {
        let list = parts.join(", ");
        match (case, ty) {
            (Case::Other, _) => "_".into(),
            (Case::Bool(value), _) => value.to_string(),
            (Case::Integer(value), Type::Int(int)) if let Some(letter) = int.char_literal(value) => letter,
            (Case::Length(length), Type::Array(_, whole)) if *length < *whole as usize => format!("[{list}, ..]"),
            (Case::Integer(value), _) => value.to_string(),
            (Case::Length(_), _) => format!("[{list}]"),
            (Case::Variant(variant), Type::Data(name, _)) => {
                let variant = &self.environment.data(*name).variants[*variant as usize];
                match variant.shape {
                    VariantShape::Unit => variant.name.to_string(),
                    VariantShape::Tuple => format!("{}({list})", variant.name),
                    VariantShape::Record => {
                        let named = variant.fields.iter().zip(parts).filter(|(_, part)| *part != "_");
                        let named: String = named.map(|(field, part)| format!("{}: {part}, ", field.name)).collect();
                        format!("{} {{ {named}.. }}", variant.name)
                    }
                }
            }
            (Case::Variant(_), _) => format!("({list})"),
        }
    }
}
