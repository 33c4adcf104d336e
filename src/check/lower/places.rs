//! Indexing and slicing, the parts of variables that can be changed, and assignment.

use super::expression::is_plain_number;
use super::marks::marked;
use super::nodes::{as_written, changes_a_variable};
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, Local, Marks, Place, Prim, Step, Type};
use crate::syntax::ast::{self, ExprKind as Written};

/// What may happen to a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Replace,
    /// Its parts change, and its length stays.
    Rearrange,
}

pub struct Target {
    pub place: Place,
    pub ty: Type,
    /// Those of the values that the place lies in.
    pub marks: Marks,
}

impl Target {
    pub fn indexes(&mut self) -> Vec<&mut Expr> {
        let mut indexes = Vec::new();
        self.place.each_index_mut(&mut |index| indexes.push(index));
        indexes
    }
}

impl Lowerer<'_> {
    /// An index or a count, of any integer type.
    pub(super) fn position(&mut self, written: &ast::Expr) -> Outcome<Expr> {
        if self.in_verus_spec() {
            return self.expect(written, &Type::Exact);
        }
        let natural = if self.in_atom() { Type::Int(crate::ir::IntType::I64) } else { self.size_type() };
        let index = self.expr(written, is_plain_number(written).then_some(&natural))?;
        let index = self.plain(index, "an index")?;
        if self.types.is_unknown(&index.ty) {
            self.unify(&index.ty, &natural);
        }
        self.require_integer(&index, "an index").map(|()| index)
    }

    pub(super) fn element_type(&self, ty: &Type, span: Span) -> Outcome<Type> {
        let message = || format!("{} cannot be indexed", self.describe(ty));
        match (ty.element(), ty) {
            (Some(element), _) => Ok(element.clone()),
            (None, Type::Map(..)) => {
                advise(Code::Type, span, message(), "use `insert`, `get_mut` or `entry` to change a value")
            }
            (None, Type::Tuple(_)) => advise(Code::Type, span, message(), "write `.0`, `.1` and so on"),
            (None, _) => fail(Code::Type, span, message()),
        }
    }

    pub(super) fn index(&mut self, base: &ast::Expr, index: &ast::Expr, span: Span) -> Outcome<Expr> {
        let mut marks = Marks::default();
        let whole = self.content(base, &mut marks)?;
        if let Some(method) = self.overload("index", &[&whole.ty], span)? {
            let index = self.beside(index, None, &mut marks)?;
            return self.call_on(method, vec![whole, index], span).map(|read| self.remark(read, marks));
        }
        if let (Type::Map(key, value), false) = (self.needed_type(&whole)?, self.in_code()) {
            return self.of_map(whole, [&*key, &*value], "index", std::slice::from_ref(index), span);
        }
        if matches!(self.needed_type(&whole)?, Type::Map(..)) {
            return self.value_at(whole, index, span).map(|value| self.remark(value, marks));
        }
        let element = self.element_type(&self.needed_type(&whole)?, base.span)?;
        let index = self.position(index)?;
        // Rust reads the element after the index has run.
        let follows_rust = self.in_rust() || matches!(self.types.known(&whole.ty), Type::Array(..));
        if follows_rust && index.descendants().flat_map(Expr::places).any(|changed| whole.mentions(changed.root)) {
            return self.lacks(span, "an index that changes what it indexes", "compute the index first");
        }
        let read = as_written(self.prim(Prim::Index, vec![whole, index], element, span));
        Ok(self.remark(read, marks))
    }

    /// A range's start, and its end if it has one.
    fn bounds(&mut self, range: &ast::Range, span: Span) -> Outcome<(Expr, Option<Expr>)> {
        let lo = match &range.lo {
            Some(lo) => self.position(lo)?,
            None => self.number(0, &Type::U64, span),
        };
        let Some(hi) = &range.hi else { return Ok((lo, None)) };
        let hi = self.position(hi)?;
        if !range.inclusive {
            return Ok((lo, Some(hi)));
        }
        let (ty, hi_span) = (self.computed(&hi.ty), self.span(&hi));
        let one = self.number(1, &ty, hi_span);
        Ok((lo, Some(self.binary(BinaryOp::Add, hi, one, ty, hi_span))))
    }

    pub(super) fn slice(&mut self, base: &ast::Expr, range: &ast::Range, span: Span) -> Outcome<Expr> {
        let (mut marks, mut lets) = (Marks::default(), Vec::new());
        let mut whole = self.content(base, &mut marks)?;
        let ty = self.needed_type(&whole)?;
        self.element_type(&ty, base.span)?;
        let (mut lo, hi) = self.bounds(range, span)?;
        let hi = match hi {
            Some(hi) => hi,
            None => {
                if changes_a_variable(&lo) {
                    self.share([&mut whole, &mut lo], &mut lets);
                }
                self.share([&mut whole], &mut lets);
                let again = self.again(&whole);
                self.length(again, span)
            }
        };
        let part = as_written(self.prim(Prim::Slice, vec![whole, lo, hi], ty, span));
        let part = self.after(lets, part, span);
        Ok(self.remark(part, marks))
    }

    pub(super) fn hole(&mut self, name: ustr::Ustr, want: Option<&Type>, span: Span) -> Outcome<Expr> {
        self.require_statements(span, "a hole")?;
        let (ty, scope) = (self.wanted_or_unknown(want, span)?, self.visible());
        let may_change = |local: &&Local| {
            self.in_code()
                && local.index() >= self.first_assignable
                && !self.locals[local.index()].ghost
                && matches!(self.usages[local.index()].access, Access::Assignable | Access::Lent | Access::LentSlice)
        };
        let changed = scope.iter().filter(may_change).filter(|_| self.types.known(&ty).is_unit());
        let changes = changed.map(|&root| Place { root, steps: Vec::new() }).collect();
        Ok(self.written(ExprKind::Hole { name, scope, changes }, ty, span))
    }

    /// The variable that `written` is, or is a part of.
    pub(super) fn root_of(&self, mut written: &ast::Expr) -> Option<Local> {
        loop {
            written = match &written.kind {
                Written::Path(path) => return self.lookup(path.as_ident()?.name),
                Written::Unary { op: ast::UnaryOp::Deref, operand: base }
                | Written::Field { base, .. }
                | Written::TupleField { base, .. }
                | Written::Index { base, .. }
                | Written::Slice { base, .. } => base,
                _ => super::ghosts::viewed(written).filter(|_| self.in_verus_spec())?,
            };
        }
    }

    pub(super) fn place(&mut self, written: &ast::Expr, usage: Use) -> Outcome<Target> {
        let Some(root) = self.root_of(written) else {
            self.expr(written, None)?;
            let help = "put the value in a variable first, with `let mut`";
            return advise(Code::Ownership, written.span, "only a variable, or a part of one, can be changed", help);
        };
        self.recovery.require_known(root)?;
        self.require_changeable(root, written)?;
        let target = self.walk(written, root)?;
        self.require_plain_keys(&target.ty, written.span)?;
        let access = self.usages[root.index()].access;
        let is_slice = match target.place.steps.last() {
            Some(step) => matches!(step, Step::Range(..)),
            None => matches!(access, Access::LentSlice | Access::LentIfStored),
        };
        if is_slice && usage == Use::Replace {
            let help = "store into its elements, or take a `&mut Vec<…>`";
            return advise(Code::Ownership, written.span, "this could change the length of a lent slice", help);
        }
        if access == Access::LentIfStored && !self.stored.contains(&root) {
            self.stored.push(root);
        }
        Ok(target)
    }

    fn require_changeable(&self, root: Local, written: &ast::Expr) -> Outcome<()> {
        let (name, span) = (self.locals[root.index()].name.unwrap_or_default(), written.span);
        if root.index() < self.first_assignable {
            if self.in_rust() && self.in_closure && self.in_code() {
                return self.lacks(
                    span,
                    "a closure that changes what it captures",
                    "return the new value, or write a loop",
                );
            }
            return fail(
                Code::Contract,
                span,
                format!("`{name}` cannot be changed from inside a proof, a contract or a closure"),
            );
        }
        if self.usages[root.index()].access != Access::Fixed {
            return Ok(());
        }
        let help = match root.index() < self.parameters {
            true if !self.in_code() => format!("change a copy: `let mut {name} = {name};`"),
            true if self.in_atom() => format!("declare it `ref mut {name}`"),
            true => format!("write `mut {name}` to change a copy, or `{name}: &mut …` to change the caller's"),
            false if matches!(written.kind, Written::Unary { .. }) => {
                format!("`{name}` is a copy, not a `&mut`; take it from `&mut` and the variable, or from `.iter_mut()`")
            }
            false => format!("bind it with `let mut {name}`"),
        };
        advise(Code::Ownership, span, format!("`{name}` cannot be changed"), help)
    }

    fn walk(&mut self, written: &ast::Expr, root: Local) -> Outcome<Target> {
        if let Some(ghost) = super::ghosts::viewed(written) {
            let target = self.walk(ghost, root)?;
            return match target.ty.ghost_content() {
                Some(_) => Ok(self.enter_ghost(target)),
                None => fail(Code::Contract, written.span, "only the view of a `Ghost` can be changed"),
            };
        }
        let target = self.step_into(written, root)?;
        Ok(if self.in_rust() { target } else { self.enter_ghost(target) })
    }

    fn step_into(&mut self, written: &ast::Expr, root: Local) -> Outcome<Target> {
        let span = written.span;
        let (base, field) = match &written.kind {
            Written::Unary { operand, .. } => return self.walk(operand, root),
            Written::Field { base, name } => (base, Some(*name)),
            Written::TupleField { base, index } => (base, Some(ast::Ident { name: index.to_string().into(), span })),
            Written::Index { base, .. } | Written::Slice { base, .. } => (base, None),
            _ => {
                let (place, ty) = (Place { root, steps: Vec::new() }, self.types.known(&self.locals[root.index()].ty));
                return Ok(Target { place, ty, marks: Marks::default() });
            }
        };
        let mut target = self.walk(base, root)?;
        self.enter_marks(&mut target);
        let whole = self.types.known(&target.ty);
        let step = match (&written.kind, field) {
            (Written::Index { index, .. }, _) => {
                target.ty = self.element_type(&whole, base.span)?;
                let index = self.position(index)?;
                Step::Index(self.site(span), index)
            }
            (Written::Slice { range, .. }, _) => {
                self.element_type(&whole, base.span)?;
                let (lo, hi) = self.bounds(range, span)?;
                let hi = match hi {
                    Some(hi) => hi,
                    None if target.indexes().iter().any(|index| index.callees().next().is_some()) => {
                        return advise(Code::Ownership, span, "this range needs its end", "write it after the `..`");
                    }
                    None => {
                        let sequence = self.read_place(&target.place, span);
                        self.length(sequence, span)
                    }
                };
                target.ty = whole.without_length();
                Step::Range(self.site(span), lo, hi)
            }
            (_, name) => {
                let position = self.require_field(&whole, name.expect("the step is a field"))?;
                target.ty = self.environment.fields(&whole, 0).swap_remove(position as usize);
                Step::Field(position)
            }
        };
        target.place.steps.push(step);
        Ok(target)
    }

    /// Moves from a marked place to its content.
    pub(super) fn enter_marks(&self, target: &mut Target) {
        while let Some((mark, content)) = marked(&self.types.known(&target.ty)) {
            target.marks = target.marks | Marks::named(mark);
            target.ty = content.clone();
            target.place.steps.push(Step::Field(0));
        }
    }

    /// The value at a place whose indexes have been shared.
    pub(super) fn read_place(&mut self, place: &Place, span: Span) -> Expr {
        let mut value = self.read(place.root, span);
        for step in &place.steps {
            let ty = self.types.known(&value.ty);
            value = match step {
                Step::Field(field) => self.field(value, 0, *field, span),
                Step::Payload(variant, field) => self.field(value, *variant, *field, span),
                Step::Key(_, key) => {
                    let operands = vec![value, self.again(key)];
                    self.prim(Prim::Lookup, operands, ty.arguments()[1].clone(), span)
                }
                Step::Index(site, index) => {
                    let (index, element) = (self.again(index), ty.element().expect("it was indexed").clone());
                    self.prim(Prim::Index, vec![value, index], element, self.spans[site.0 as usize])
                }
                Step::Range(site, lo, hi) => {
                    let operands = vec![value, self.again(lo), self.again(hi)];
                    self.prim(Prim::Slice, operands, ty.without_length(), self.spans[site.0 as usize])
                }
            };
        }
        value
    }

    /// What is stored under marks may have those marks itself.
    pub(super) fn stored_value(&mut self, written: &ast::Expr, ty: &Type, under: Marks) -> Outcome<Expr> {
        if under.is_empty() {
            return self.expect(written, ty);
        }
        let wanted = under.names().fold(ty.clone(), |inner, mark| Type::Data(mark, [inner].into()));
        let value = self.expect(written, &wanted)?;
        Ok(under.names().fold(value, |value, _| self.field(value, 0, 0, written.span)))
    }

    /// Runs `change`, as a ghost statement if `place` is part of a ghost.
    pub(super) fn changing(
        &mut self,
        place: &ast::Expr,
        span: Span,
        change: impl Fn(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        self.require_statements(span, "a change to a variable")?;
        if self.in_code() && self.is_ghost_place(place) { self.ghost_statements(span, change) } else { change(self) }
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        place: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Outcome<Expr> {
        let assigned = if let Written::Tuple(places) = &place.kind { &places[..] } else { std::slice::from_ref(place) };
        let is_reference = |place: &&ast::Expr| {
            matches!(place.kind, Written::Path(_)) && self.root_of(place).is_some_and(|root| self.is_reference(root))
        };
        if let Some(reference) = assigned.iter().find(is_reference).filter(|_| op.is_none() && self.in_code()) {
            return self.lacks(
                reference.span,
                "pointing a `&mut` at something else",
                "write `*` before it to change what it points at, or keep an index",
            );
        }
        if let (Written::Tuple(places), None) = (&place.kind, op) {
            return self.assignments(places, value, span);
        }
        self.changing(place, span, |this| {
            let (mut target, mut lets) = (this.place(place, Use::Replace)?, Vec::new());
            let value = match op {
                None => this.stored_value(value, &target.ty, target.marks)?,
                Some(op) => this.updated(&mut target, op, (place.span, value), &mut lets, span)?,
            };
            this.refuse_references_in(&value)?;
            let assignment = this.written(ExprKind::Assign(target.place, value.into()), Type::unit(), span);
            Ok(this.after(lets, assignment, span))
        })
    }

    /// `(a, b) = value`, which stores its parts from left to right.
    fn assignments(&mut self, places: &[ast::Expr], written: &ast::Expr, span: Span) -> Outcome<Expr> {
        self.require_statements(span, "a change to a variable")?;
        let targets = places.iter().map(|place| self.place(place, Use::Replace)).collect::<Outcome<Vec<Target>>>()?;
        if let Some(ghost) =
            targets.iter().position(|target| self.in_code() && self.locals[target.place.root.index()].ghost)
        {
            return advise(
                Code::Contract,
                places[ghost].span,
                "a ghost cannot be assigned in a tuple",
                "assign it by itself",
            );
        }
        let (ty, mut parts) = (Type::Tuple(targets.iter().map(|target| target.ty.clone()).collect()), Vec::new());
        let whole = self.expect(written, &ty)?;
        self.refuse_references_in(&whole)?;
        let whole = self.hold(whole, &mut parts);
        for (position, target) in (0..).zip(targets) {
            let again = self.again(&whole);
            let part = self.field(again, 0, position, span);
            parts.push(self.node(ExprKind::Assign(target.place, part.into()), Type::unit(), span));
        }
        Ok(self.node(ExprKind::Block(parts), Type::unit(), span))
    }

    /// What `place op= operand` stores. As in Rust, the operand is evaluated first.
    fn updated(
        &mut self,
        target: &mut Target,
        op: BinaryOp,
        (place_span, operand): (Span, &ast::Expr),
        lets: &mut Vec<Expr>,
        span: Span,
    ) -> Outcome<Expr> {
        if self.in_rust()
            && self.in_code()
            && matches!(self.types.known(&target.ty), Type::Data(..) | Type::Param(_))
            && !self.types.is_unknown(&target.ty)
        {
            return self.lacks(
                span,
                format!("`{}=` on {}", op.symbol(), self.describe(&target.ty)),
                "write the operation out",
            );
        }
        self.enter_marks(target);
        let like = if matches!(op, BinaryOp::Shl | BinaryOp::Shr) { Type::U64 } else { target.ty.clone() };
        let mut operand = self.beside(operand, Some(&like), &mut Marks::default())?;
        let has_calls = |target: &mut Target| target.indexes().iter().any(|index| index.callees().next().is_some());
        if changes_a_variable(&operand) || has_calls(target) {
            operand = self.hold(operand, lets);
        }
        self.share(target.indexes(), lets);
        let current = self.read_place(&target.place, place_span);
        let result = self.apply(op, current, operand, span)?;
        self.coerce(result, &target.ty)
    }
}
