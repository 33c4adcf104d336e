//! The parts of a map that code reads or changes by their key, and a `&mut` that is used where it is made.

use super::Lowerer;
use super::blocks::Wanted;
use super::calls::require_arguments;
use super::chains::Link;
use super::loans::Loan;

use crate::check::failure::Outcome;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Prim, Type};
use crate::syntax::ast::{self, ExprKind as Written, PatternKind, StatementKind};

/// `map.entry(key)`, and the closures of the `and_modify`s after it, if `written` is that with a default.
pub fn entry_of(written: &ast::Expr) -> Option<(Link<'_>, Vec<&ast::Expr>)> {
    let last = Link::of(written)?;
    if !matches!((last.method.name.as_str(), last.args.len()), ("or_insert" | "or_insert_with", 1) | ("or_default", 0))
    {
        return None;
    }
    let (mut link, mut changes) = (Link::of(last.receiver)?, Vec::new());
    while let ("and_modify", [change]) = (link.method.name.as_str(), link.args) {
        changes.insert(0, change);
        link = Link::of(link.receiver)?;
    }
    (link.method.name == "entry").then_some((link, changes))
}

/// The operand that `written` reads or changes a part of.
macro_rules! base_of {
    ($kind:expr) => {
        match $kind {
            Written::Unary { op: ast::UnaryOp::Deref, operand: base }
            | Written::Field { base, .. }
            | Written::TupleField { base, .. }
            | Written::Index { base, .. }
            | Written::Slice { base, .. } => Some(base),
            _ => None,
        }
    };
}

impl Lowerer<'_> {
    /// Whether it is a call that gives one `&mut`.
    fn makes_reference(&self, written: &ast::Expr) -> bool {
        let gives_one =
            |link: Link| ["unwrap", "expect"].contains(&link.method.name.as_str()) || entry_of(written).is_some();
        Link::of(written).is_some_and(gives_one) && self.loan(written).is_some()
    }

    /// `*f() += x` as `{ let value = x; let part = f(); *part += value }`, where `f()` gives a `&mut`.
    pub(super) fn through_reference(&mut self, written: &ast::Expr, wanted: Wanted) -> Option<Outcome<Expr>> {
        let is_itself = self.makes_reference(written);
        let mut base = match &written.kind {
            _ if is_itself => written,
            Written::Assign { place: base, .. } | Written::MethodCall { receiver: base, .. } => &**base,
            kind => &**base_of!(kind)?,
        };
        while let Some(inner) = base_of!(&base.kind) {
            base = inner;
        }
        if !self.makes_reference(base) {
            return None;
        }
        if is_itself && !matches!(wanted, Wanted::Dropped) {
            return Some(self.lacks(written.span, "a `&mut` as a value", "bind it with `let`, or write `*` before it"));
        }
        let (mut rest, mut statements) = (written.clone(), Vec::new());
        let mut set_aside = |name: &str, part: &mut ast::Expr| {
            let (span, name) = (part.span, ast::Ident { name: name.into(), span: part.span });
            let value = std::mem::replace(part, ast::Expr { kind: Written::Path(name.into()), span });
            let pattern = ast::Pattern { kind: PatternKind::Binding { name, mutable: false, pattern: None }, span };
            statements
                .push(ast::Statement { kind: StatementKind::Let { ghost: false, pattern, ty: None, value }, span });
        };
        if let Written::Assign { value, .. } = &mut rest.kind
            && !matches!(value.kind, Written::Literal(_))
        {
            set_aside("the value", value);
        }
        let mut part = &mut rest;
        while part.span != base.span || !matches!(part.kind, Written::MethodCall { .. }) {
            part = match &mut part.kind {
                Written::Assign { place: base, .. } | Written::MethodCall { receiver: base, .. } => &mut **base,
                kind => &mut **base_of!(kind)?,
            };
        }
        set_aside("the part", part);
        let tail = (!is_itself).then(|| rest.into());
        Some(self.block(&ast::Block { statements, tail, span: written.span }, wanted))
    }

    fn key_of(&mut self, map: &Expr, key: &ast::Expr) -> Outcome<Expr> {
        match self.needed_type(map)? {
            Type::Map(keys, _) => self.expect(key, &keys),
            ty => self.lacks(self.span(map), format!("`entry` on {}", self.describe(&ty)), "use it on a map"),
        }
    }

    /// Whether the map has the key, and its value if so.
    fn by_key(&mut self, map: &Expr, key: &Expr, span: Span) -> [Expr; 2] {
        let values = self.types.known(&map.ty).arguments()[1].clone();
        let [tested, read] = [(); 2].map(|()| vec![self.again(map), self.again(key)]);
        [self.prim(Prim::HasKey, tested, Type::Bool, span), self.prim(Prim::Lookup, read, values, span)]
    }

    /// `map[key]` in code. The test goes with the key, so that the value is read where it lies.
    pub(super) fn value_at(&mut self, mut map: Expr, key: &ast::Expr, span: Span) -> Outcome<Expr> {
        let (mut key, mut lets) = (self.key_of(&map, key)?, Vec::new());
        self.share([&mut map, &mut key], &mut lets);
        let [is_present, value] = self.by_key(&map, &key, span);
        let tested = self.asserting("asserted", Vec::new(), vec![is_present], span)?;
        let key = self.after(vec![tested], key, span);
        let value = self.prim(Prim::Lookup, vec![map, key], value.ty, span);
        Ok(self.after(lets, value, span))
    }

    /// The subject for `map.get_mut(key)`.
    pub(super) fn lent_value(&mut self, map: Expr, key: &ast::Expr, lets: &mut Vec<Expr>, span: Span) -> Outcome<Expr> {
        let mut key = self.key_of(&map, key)?;
        self.fix(&mut key, lets);
        let [is_present, value] = self.by_key(&map, &key, span);
        Ok(self.optional(is_present, value, span))
    }

    /// The subject for `map.entry(key).or_insert(value)`, which `lets` make sure of.
    pub(super) fn lent_entry(&mut self, written: &ast::Expr, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        let (Some(last), Some((entry, changes))) = (Link::of(written), entry_of(written)) else {
            unreachable!("it has the form of an entry")
        };
        let span = written.span;
        require_arguments("entry", entry.args, 1, entry.span)?;
        let map = self.lent_place(entry.receiver, lets)?;
        let place = self.place_of(&map).expect("it reads a place");
        let mut key = self.key_of(&map, &entry.args[0])?;
        self.fix(&mut key, lets);
        let [is_present, value] = self.by_key(&map, &key, span);
        for change in changes {
            let (tested, current) = (self.again(&is_present), self.again(&value));
            let (changed, unchanged) = (self.modified(current, change)?, self.unit(span));
            lets.push(self.choice(tested, changed, unchanged, span));
        }
        let first = match (last.method.name.as_str(), last.args) {
            ("or_insert", [first]) => self.expect(first, &value.ty).map(|first| self.hold(first, lets))?,
            (_, [function]) => self.inlined(function, Vec::new(), Some(&value.ty))?,
            _ => self.default_value(&value.ty, span)?,
        };
        let inserted = self.node(ExprKind::Mutate(place, Prim::InsertKey, vec![key, first]), Type::unit(), span);
        let kept = self.unit(span);
        lets.push(self.choice(is_present, kept, inserted, span));
        Ok(value)
    }

    /// Runs a closure that is lent `part`.
    fn modified(&mut self, part: Expr, change: &ast::Expr) -> Outcome<Expr> {
        let ((params, body), first_assignable) = (super::combinators::closure(change, 1)?, self.first_assignable);
        self.scoped(|this| {
            let mut statements = Vec::new();
            this.borrows.note_subject(part.site, Loan::Strict);
            this.destructure(&params[0].pattern, part, &mut statements)?;
            statements.push(this.enclosed(this.mode, |this| {
                this.first_assignable = first_assignable;
                this.dropped(body)
            })?);
            this.close_scope(&mut statements)?;
            let unit = this.unit(change.span);
            Ok(this.after(statements, unit, change.span))
        })
    }
}
