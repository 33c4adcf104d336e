//! Asks for a value part by part. The answers so far are replayed against the type to find the next question, and
//! each invariant is checked as soon as the fields that it reads are in.

use super::{Describer, spelled};
use crate::eval::{Value, literal, meets_invariant};
use crate::ir::{Expr, ExprKind, Local, Name, Type};

const MAX_ELEMENTS: usize = 1000;

pub struct Question {
    /// As in `order.items[0].price`.
    pub path: String,
    pub wanted: Wanted,
    /// The invariants that the answer completes.
    pub rules: Vec<String>,
}

pub enum Wanted {
    Literal(Type),
    /// One of these names; the answer is its position.
    Variant(Vec<String>),
    /// How many elements there are.
    Count,
}

pub enum Form {
    Done(Value),
    Asks(Question),
    /// The last answer cannot stand.
    Refuses(String),
}

struct Replay<'a> {
    describer: &'a Describer<'a>,
    answers: std::slice::Iter<'a, Value>,
}

impl Describer<'_> {
    pub fn form(&self, root: &str, answers: &[Value]) -> Form {
        let mut replay = Replay { describer: self, answers: answers.iter() };
        replay
            .fields(&self.holder_type(), 0, &|_| root.into())
            .map_or_else(|stop| stop, |held| Form::Done(held.parts()[0].clone()))
    }

    /// The last of a struct's fields that an invariant reads; none if it reads the value as a whole.
    fn last_field(&self, invariant: Name) -> Option<usize> {
        let nodes = || self.program.function(invariant).expressions().flat_map(Expr::descendants);
        let read = nodes().filter_map(|node| match &node.kind {
            ExprKind::Field { of, field, .. } if of.as_local() == Some(Local(0)) => Some(*field as usize),
            _ => None,
        });
        let read: Vec<usize> = read.collect();
        let mentions = nodes().filter(|node| node.as_local() == Some(Local(0))).count();
        read.iter().copied().max().filter(|_| mentions == read.len())
    }
}

fn is_simple(ty: &Type) -> bool {
    !matches!(ty, Type::Data(..)) && ty.arguments().into_iter().all(is_simple)
}

impl Replay<'_> {
    fn answer(&mut self, path: &str, wanted: Wanted) -> Result<Value, Form> {
        self.answers
            .next()
            .cloned()
            .ok_or_else(|| Form::Asks(Question { path: path.into(), wanted, rules: Vec::new() }))
    }

    fn number(&mut self, path: &str, wanted: Wanted) -> Result<usize, Form> {
        let number = self.answer(path, wanted)?.as_int().and_then(|number| usize::try_from(number).ok());
        number
            .filter(|number| *number <= MAX_ELEMENTS)
            .ok_or_else(|| Form::Refuses(format!("a form takes at most {MAX_ELEMENTS} elements")))
    }

    fn value(&mut self, ty: &Type, path: &str) -> Result<Value, Form> {
        let program = self.describer.program;
        match ty {
            _ if ty.is_unit() => Ok(Value::UNIT),
            Type::Data(name, _) => {
                let data = program.data(*name);
                let names = data.variants.iter().map(|variant| variant.name.to_string()).collect();
                let variant = if data.variants.len() == 1 { 0 } else { self.number(path, Wanted::Variant(names))? };
                self.fields(ty, variant, &|at| format!("{path}.{}", data.variants[variant].fields[at].name))
            }
            Type::Tuple(_) => self.fields(ty, 0, &|at| format!("{path}.{at}")),
            Type::Seq(element) if !is_simple(ty) => {
                let each =
                    (0..self.number(path, Wanted::Count)?).map(|at| self.value(element, &format!("{path}[{at}]")));
                each.collect::<Result<_, _>>().map(Value::sequence)
            }
            Type::Map(key, held) if !is_simple(ty) => {
                let mut entries: Vec<(Value, Value)> = Vec::new();
                for at in 0..self.number(path, Wanted::Count)? {
                    let new = self.value(key, &format!("key {} of {path}", at + 1))?;
                    let text = literal(program, &new, key);
                    if entries.iter().any(|(known, _)| *known == new) {
                        return Err(Form::Refuses(format!("the key {text} is there already")));
                    }
                    entries.push((new, self.value(held, &format!("{path}[{text}]"))?));
                }
                Ok(Value::map(entries))
            }
            _ => self.answer(path, Wanted::Literal(ty.clone())),
        }
    }

    fn fields(&mut self, ty: &Type, variant: usize, path_of: &dyn Fn(usize) -> String) -> Result<Value, Form> {
        let (describer, program) = (self.describer, self.describer.program);
        let types = program.variants(ty).swap_remove(variant);
        let mut parts: Vec<Value> = types.iter().map(|ty| Value::zero(program, ty)).collect();
        let last = types.len().saturating_sub(1);
        for at in 0..=last {
            let due = program
                .invariants(ty)
                .iter()
                .filter(|name| describer.last_field(**name).unwrap_or(last).min(last) == at);
            if let Some(field) = types.get(at) {
                parts[at] = self.value(field, &path_of(at)).map_err(|mut stop| {
                    if let Form::Asks(question) = &mut stop
                        && question.path == path_of(at)
                    {
                        question.rules.extend(due.clone().map(|name| describer.clause(*name)));
                    }
                    stop
                })?;
            }
            let so_far = Value::data(variant as u32, parts.clone());
            if let Some(broken) = due.into_iter().find(|name| !meets_invariant(program, **name, &so_far, ty)) {
                let owner = if *ty == describer.holder_type() { describer.ty() } else { ty };
                return Err(Form::Refuses(format!(
                    "that breaks `{}`, which every `{}` here must keep",
                    describer.clause(*broken),
                    spelled(owner)
                )));
            }
        }
        Ok(Value::data(variant as u32, parts))
    }
}
