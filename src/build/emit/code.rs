//! What each expression of code is in Rust, as a value that its user owns.

use super::frame::{Frame, Held};
use super::ownership::{changed, root_of_path};
use super::text::{self, borrow, group};
use crate::ir::{BinaryOp, Expr, ExprKind, Local, Prim, Type};

impl Frame<'_, '_> {
    pub fn code(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(value) => match expr.ty {
                Type::Int(int) if int.is_char() => format!("'\\u{{{value:x}}}'"),
                Type::Int(int) => format!("{value}{}", int.by_width()),
                _ => super::spec::integer(value),
            },
            ExprKind::Text(bytes) => format!("{}.to_vec()", text::bytes(bytes)),
            ExprKind::Local(_) | ExprKind::Field { .. } => self.moved_or_copied(expr),
            ExprKind::Not(operand) => format!("!{}", self.tight(operand)),
            ExprKind::Negate(operand) => self.negate(expr, operand),
            ExprKind::Cast(operand, to) => self.cast(operand, *to),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right) => {
                self.connective(*op, left, right)
            }
            ExprKind::Binary(op, left, right) if left.ty.is_integer() => self.arithmetic(expr, *op, left, right),
            ExprKind::Binary(op, left, right) => {
                let [left, right] = [left, right].map(|side| {
                    let place = self.place_among(side, expr);
                    if side.ty.element().is_some() { format!("{}[..]", text::dot(place)) } else { group(place) }
                });
                format!("{left} {} {right}", op.symbol())
            }
            ExprKind::Prim(prim, operands) => self.prim(expr, *prim, operands),
            ExprKind::Construct(..) if self.emitter.erases(&expr.ty) => "()".into(),
            ExprKind::Construct(..) if expr.makes_ghost() => {
                let value = self.in_contract(|frame| frame.conformed(expr, &expr.ty, expr.site));
                self.native(value, &expr.ty)
            }
            ExprKind::Construct(variant, fields) => {
                let fields = fields.iter().map(|field| self.operand(field)).collect();
                let (value, mut lets) = (self.emitter.construct(&expr.ty, *variant, fields), String::new());
                if !self.is_annotated || self.emitter.program.invariants(&expr.ty).is_empty() {
                    return value;
                }
                let made = self.bind("made", value, &mut lets);
                text::braces(&(lets + &self.invariants(&made, &expr.ty, expr.site)), &made)
            }
            ExprKind::Is(of, variant) => {
                let place = self.place(of);
                self.emitter
                    .variant_path(&of.ty, *variant)
                    .map_or("true".into(), |path| format!("matches!({place}, {path} {{ .. }})"))
            }
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::Transition(place, step) => self.transition(expr, place, step),
            ExprKind::Start(body) => self.start(expr, body),
            ExprKind::If(..)
            | ExprKind::Block(_)
            | ExprKind::Let(..)
            | ExprKind::Assign(..)
            | ExprKind::Mutate(..)
            | ExprKind::Loop(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Assert { .. }
            | ExprKind::Assume(_)
            | ExprKind::Ghost(_)
            | ExprKind::Reveal(_) => self.compound(expr),
            ExprKind::Conform(operand)
                if self.is_trusted && operand.ty == expr.ty.without_length() && operand.ty != expr.ty =>
            {
                self.operand(operand)
            }
            ExprKind::Old(_) | ExprKind::Quantify { .. } | ExprKind::Count { .. } | ExprKind::Conform(_) => {
                let value = self.in_contract(|frame| frame.lifted(expr));
                self.native(value, &expr.ty)
            }
            ExprKind::Arbitrary | ExprKind::Hole { .. } => self.refuse(expr, "a hole", "fill it"),
        }
    }

    /// Of a `Value` that is known to be valid.
    pub fn native(&mut self, value: String, ty: &Type) -> String {
        format!("<{} as rt::Native>::own(&{}).unwrap()", self.emitter.rust_type(ty), group(value))
    }

    /// The value of a place, which stays as it is.
    pub fn copy_of(&mut self, place: String, ty: &Type) -> String {
        match ty.element() {
            _ if self.emitter.is_copy(ty) => place,
            Some(_) if self.emitter.only_moves(ty) => format!("rt::native::duplicates({})", borrow("&", place)),
            None if self.emitter.only_moves(ty) => format!("rt::Native::duplicate({})", borrow("&", place)),
            Some(_) => format!("{}.to_vec()", text::dot(place)),
            None => format!("{}.clone()", group(place)),
        }
    }

    fn moved_or_copied(&mut self, expr: &Expr) -> String {
        let held = root_of_path(expr).map(|root| self.variables[&root].1);
        let is_last = self.last_reads.contains(expr);
        let mut whole = expr;
        while let ExprKind::Field { of, .. } = &whole.kind {
            whole = of;
        }
        let may_take = match held {
            _ if self.emitter.is_copy(&expr.ty) => false,
            Some(Held::Owned) if is_last && expr.as_local().is_some() => return self.place(expr),
            Some(Held::Owned | Held::Lent) => is_last,
            Some(Held::Shared | Held::LentSlice | Held::Spec) => false,
            None => matches!(whole.kind, ExprKind::Call(_) | ExprKind::Construct(..)),
        };
        if may_take {
            return format!("rt::take({})", borrow("&mut ", self.path(expr, "&mut ")));
        }
        let place = self.place(expr);
        self.copy_of(place, &expr.ty)
    }

    /// A Rust place that holds the expression's value, if need be a temporary one. For a sequence it may be a slice.
    pub fn place(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Text(bytes) => format!("*{}.as_slice()", text::bytes(bytes)),
            ExprKind::Local(_) | ExprKind::Field { .. } => self.path(expr, "&"),
            ExprKind::Prim(
                prim @ (Prim::Index | Prim::Element | Prim::Last | Prim::Slice | Prim::Window | Prim::Lookup),
                operands,
            ) => self.part(expr, *prim, operands),
            ExprKind::If(..) | ExprKind::Block(_)
                if !self.emitter.is_copy(&expr.ty) && self.references.lenders(expr).is_some() =>
            {
                format!("*({{\n{}}})", self.lent_body(expr))
            }
            _ => self.operand(expr),
        }
    }

    /// What goes between braces to give a reference to the expression's value.
    fn lent_body(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::If(condition, then, otherwise) => {
                self.choice(condition, [then, otherwise], Self::lent_body) + "\n"
            }
            ExprKind::Block(statements) if let Some((last, earlier)) = statements.split_last() => {
                earlier.iter().map(|each| self.statement(each)).collect::<String>() + &self.lent_body(last)
            }
            _ if expr.ty.element().is_some() => format!("&{}[..]\n", text::dot(self.place(expr))),
            _ => borrow("&", self.place(expr)) + "\n",
        }
    }

    /// Whether evaluating `whole` changes something that its operand looks at.
    pub fn is_disturbed(&self, operand: &Expr, whole: &Expr) -> bool {
        let changed = changed(whole);
        !changed.is_empty() && self.references.touched(operand).any(|owner| changed.contains(&owner))
    }

    /// A place for an operand of `whole` that lasts until `whole` is done.
    pub fn place_among(&mut self, operand: &Expr, whole: &Expr) -> String {
        if self.is_disturbed(operand, whole) {
            format!("({{ {} }})", self.operand(operand))
        } else {
            self.place(operand)
        }
    }

    pub fn variable(&self, local: Local) -> String {
        match &self.variables[&local] {
            (name, Held::Owned | Held::Spec) => name.clone(),
            (name, Held::Shared | Held::Lent | Held::LentSlice) => format!("*{name}"),
        }
    }

    /// `how` it will be borrowed decides how the field of an enum is reached.
    fn path(&mut self, expr: &Expr, how: &str) -> String {
        match &expr.kind {
            ExprKind::Local(local) => self.variable(*local),
            ExprKind::Field { of, variant, field } => {
                let whole = self.path(of, how);
                self.field(whole, &of.ty, (*variant, *field), how)
            }
            _ => self.place(expr),
        }
    }

    pub fn field(&mut self, whole: String, ty: &Type, (variant, field): (u32, u32), how: &str) -> String {
        let name = self.emitter.field_name(ty, variant, field);
        let unbox = if self.emitter.is_boxed(ty, variant, field) { "*" } else { "" };
        let is_enum = matches!(ty, Type::Data(data, _) if !self.emitter.program.data(*data).is_struct);
        match self.emitter.variant_path(ty, variant).filter(|_| is_enum) {
            Some(path) => format!("{unbox}*field!({}, {path}, {name})", borrow(how, whole)),
            None => format!("{unbox}{}.{name}", text::dot(whole)),
        }
    }

    pub fn bind_variable(&mut self, local: Local, value: &Expr) -> String {
        let ty = &self.function.local(local).ty;
        if self.references.contains(local) {
            let (value, ty) = (borrow("&", self.place(value)), self.emitter.pointee(ty));
            return format!("let {}: &{ty} = {value};\n", self.declare(local, Held::Shared));
        }
        let (value, ty) = (self.value(value), self.emitter.rust_type(ty));
        format!("let mut {}: {ty} = {value};\n", self.declare(local, Held::Owned))
    }
}
