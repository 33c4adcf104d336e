//! Which parameters and variables are references. Values behave as values, so one may be a reference only while
//! nothing changes what it points into; and it had better not be one if its value is kept.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use super::instance::body;
use crate::ir::{Arg, Body, Ending, Expr, ExprKind, Function, Local, Name, Passing, Prim, Type};

type Locals = FxHashSet<Local>;

/// The variables that are changed here or below.
pub fn changed(expr: &Expr) -> Locals {
    let counters = expr.descendants().filter_map(|node| match &node.kind {
        ExprKind::Loop(looped) if let Ending::Counter(counter) = &looped.ending => Some(counter.index),
        _ => None,
    });
    expr.descendants().flat_map(Expr::places).map(|place| place.root).chain(counters).collect()
}

/// The variable, if the expression is one or a field of one.
pub fn root_of_path(expr: &Expr) -> Option<Local> {
    match &expr.kind {
        ExprKind::Field { of, .. } => root_of_path(of),
        _ => expr.as_local(),
    }
}

/// Whether the primitive only looks at its operand at this position.
pub fn only_reads(prim: Prim, position: usize) -> bool {
    use Prim::*;
    match prim {
        Len | Index | Element | Last | Slice | Window | Contains | Permutation | HasKey | Lookup | Size | Float(_) => {
            true
        }
        Entry | Keys | ToMultiset | Multiplicity | Apply => true,
        Concat | RemoveKey => position == 1,
        Sequence | Push | DropLast | Insert | Remove | Swap | EmptyMap | InsertKey | Update => false,
    }
}

/// For each variable that is a shared reference, the variables that own what it points into.
#[derive(Default)]
pub struct References(FxHashMap<Local, Vec<Local>>);

impl References {
    pub fn contains(&self, local: Local) -> bool {
        self.0.contains_key(&local)
    }

    pub fn owners(&self, local: Local) -> Vec<Local> {
        self.0.get(&local).cloned().unwrap_or_else(|| vec![local])
    }

    /// The owners of all that the expression reads.
    pub fn touched<'e>(&'e self, expr: &'e Expr) -> impl Iterator<Item = Local> + 'e {
        expr.descendants().filter_map(Expr::as_local).flat_map(|local| self.owners(local))
    }

    /// The owners of its value, if that is part of variables that outlast the expression.
    pub fn lenders(&self, expr: &Expr) -> Option<Vec<Local>> {
        let owners = match &expr.kind {
            ExprKind::Text(_) => Vec::new(),
            ExprKind::Local(local) => self.owners(*local),
            ExprKind::Field { of, .. } => self.lenders(of)?,
            ExprKind::Prim(
                Prim::Index | Prim::Element | Prim::Last | Prim::Slice | Prim::Window | Prim::Lookup,
                operands,
            ) => self.lenders(&operands[0])?,
            ExprKind::If(_, then, otherwise) => [self.lenders(then)?, self.lenders(otherwise)?].concat(),
            ExprKind::Block(statements) => {
                let is_inner = |owner: &Local| {
                    statements.iter().any(|each| matches!(each.kind, ExprKind::Let(local, _) if local == *owner))
                };
                self.lenders(statements.last()?).filter(|owners| !owners.iter().any(is_inner))?
            }
            _ => return None,
        };
        let changed = changed(expr);
        owners.iter().all(|owner| !changed.contains(owner)).then_some(owners)
    }
}

impl Emitter<'_> {
    /// For each parameter, whether it is passed by shared reference unless its type is `Copy`.
    pub(super) fn borrowed(&mut self, name: Name) -> Rc<[bool]> {
        if let Some(known) = self.borrowed.get(&name) {
            return known.clone();
        }
        let function = self.program.function(name);
        // Within its own recursion, the guess is that it only looks. A wrong guess costs a copy.
        self.borrowed.insert(name, function.params.iter().map(|param| !param.passing.is_mutable()).collect());
        let (kept, changed) = body(function).map(|body| (self.kept(body), changed(body))).unwrap_or_default();
        let borrowed = function.params.iter().map(|param| match param.passing {
            Passing::Mut | Passing::MutSlice => false,
            _ if changed.contains(&param.local) => false,
            Passing::Ref => true,
            Passing::Value if matches!(function.body, Body::Boundary { .. }) => {
                function.local(param.local).ty.element() == Some(&Type::U8)
            }
            Passing::Value => !kept.contains(&param.local),
        });
        let borrowed: Rc<[bool]> = borrowed.collect();
        self.borrowed.insert(name, borrowed.clone());
        borrowed
    }

    /// The variables whose value, or a field of it, goes on to live somewhere else.
    fn kept(&mut self, body: &Expr) -> Locals {
        let mut kept = changed(body);
        self.note_kept(body, true, &mut kept);
        kept
    }

    /// Later statements come first, since a `let` keeps its value only if its variable is kept.
    fn note_kept(&mut self, expr: &Expr, is_kept: bool, kept: &mut Locals) {
        let is_kept = is_kept && !self.is_copy(&expr.ty);
        let mut children = Vec::new();
        expr.each_child(&mut |child| children.push(child));
        let borrowed: Vec<bool> = match &expr.kind {
            ExprKind::Local(local) if is_kept => return kept.extend([*local]),
            ExprKind::Call(call) => {
                let borrowed = self.borrowed(call.callee);
                let each = call.args.iter().zip(borrowed.iter()).flat_map(|(arg, is_borrowed)| {
                    let mut count = 0;
                    match arg {
                        Arg::Value(_) => count = 1,
                        Arg::Place(place) => place.each_index(&mut |_| count += 1),
                    }
                    std::iter::repeat_n(*is_borrowed, count)
                });
                each.collect()
            }
            ExprKind::Ghost(_) | ExprKind::Assert { .. } | ExprKind::Assume(_) => return,
            _ => Vec::new(),
        };
        for (position, child) in children.iter().enumerate().rev() {
            let keeps = match &expr.kind {
                ExprKind::Field { .. } | ExprKind::If(..) => is_kept,
                ExprKind::Block(_) => is_kept && position + 1 == children.len(),
                ExprKind::Let(local, _) => kept.contains(local),
                ExprKind::Prim(prim, _) => !only_reads(*prim, position),
                ExprKind::Mutate(_, prim, _) => !only_reads(*prim, position + 1),
                ExprKind::Call(_) => !borrowed[position],
                ExprKind::Construct(..) | ExprKind::Assign(..) | ExprKind::Return(_) => true,
                _ => false,
            };
            self.note_kept(child, keeps, kept);
        }
    }

    pub(super) fn references(&mut self, function: &Function) -> References {
        let mut references = References::default();
        for (param, is_borrowed) in function.params.iter().zip(self.borrowed(function.name).iter()) {
            if *is_borrowed && !self.is_copy(&function.local(param.local).ty) {
                references.0.insert(param.local, Vec::new());
            }
        }
        if let Some(body) = body(function) {
            let facts = (self.kept(body), changed(body));
            self.find_references(body, &facts, &mut references);
        }
        references
    }

    fn find_references(&mut self, expr: &Expr, facts: &(Locals, Locals), references: &mut References) {
        let (kept, ever_changed) = facts;
        let ExprKind::Block(statements) = &expr.kind else {
            if !matches!(expr.kind, ExprKind::Ghost(_) | ExprKind::Assert { .. }) {
                expr.each_child(&mut |child| self.find_references(child, facts, references));
            }
            return;
        };
        for (position, statement) in statements.iter().enumerate() {
            self.find_references(statement, facts, references);
            let ExprKind::Let(local, value) = &statement.kind else { continue };
            let could_move = kept.contains(local) && root_of_path(value).is_some_and(|root| !references.contains(root));
            if could_move || ever_changed.contains(local) || self.is_copy(&value.ty) {
                continue;
            }
            let Some(owners) = references.lenders(value) else { continue };
            let rest = &statements[position + 1..];
            let lasts = rest.iter().rposition(|later| later.mentions(*local)).map_or(0, |last| last + 1);
            if !rest[..lasts].iter().flat_map(changed).any(|root| owners.contains(&root)) {
                references.0.insert(*local, owners);
            }
        }
    }
}
