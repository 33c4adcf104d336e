//! Operators on integers: on Rust's own in code, checked unless they are proved, and on exact ones in contracts.

use super::frame::{Frame, Mode};
use super::text::group;
use crate::ir::{BinaryOp, Expr, ExprKind, GoalKind, IntType, Origin, Type};

impl Frame<'_, '_> {
    fn checks_overflow(&self) -> bool {
        !self.is_trusted
            || self.emitter.order.traps_overflow
                && (self.function.origin == Origin::User || self.function.name.is_function_value())
    }

    pub fn negate(&mut self, expr: &Expr, operand: &Expr) -> String {
        match expr.ty {
            Type::Int(int) if self.mode == Mode::Code && self.checks_overflow() => {
                format!(
                    "{}.sub(0{}, {})",
                    self.check(GoalKind::Overflow, expr.site),
                    int.by_width(),
                    self.operand(operand)
                )
            }
            Type::Int(_) if self.mode == Mode::Code => format!("-{}", self.tight(operand)),
            _ => {
                let negated = format!("-{}", group(self.exact(operand)));
                self.fitted(negated, expr)
            }
        }
    }

    pub fn cast(&mut self, operand: &Expr, to: IntType) -> String {
        let is_word = |expr: &Expr| matches!(expr.ty, Type::Int(_));
        let to = to.by_width();
        match &operand.kind {
            _ if to.is_char() && self.mode != Mode::Code => format!("Int::of({}.letter())", self.tight(operand)),
            _ if to.is_char() && operand.ty != Type::U8 => format!("{}.letter()", group(self.exact(operand))),
            _ if self.mode != Mode::Code => format!("{}.wrap({}, {})", self.tight(operand), to.min(), to.max()),
            _ if is_word(operand) => format!("{} as {to}", self.tight(operand)),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right)
                if is_word(left) && is_word(right) =>
            {
                format!("({} as {to}).wrapping_{}({} as {to})", self.tight(left), method(*op), self.tight(right))
            }
            _ => format!("{}.low_bits() as {to}", self.tight(operand)),
        }
    }

    /// An integer as an `Int`.
    pub fn exact(&mut self, expr: &Expr) -> String {
        let value = self.operand(expr);
        if self.mode == Mode::Code && matches!(expr.ty, Type::Int(_)) { format!("Int::of({value})") } else { value }
    }

    pub fn arithmetic(&mut self, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr) -> String {
        use BinaryOp::*;
        let is_word = |expr: &Expr| matches!(expr.ty, Type::Int(_) | Type::Bool);
        let (Type::Int(int), true) = (&left.ty, self.mode == Mode::Code && is_word(right) && is_word(expr)) else {
            return self.exact_arithmetic(expr, op, left, right);
        };
        let (a, b, site) = (self.operand(left), self.operand(right), expr.site);
        match op {
            Add | Sub | Mul if self.checks_overflow() => {
                format!("{}.{}({a}, {b})", self.check(GoalKind::Overflow, site), method(op))
            }
            Div | Rem if !self.is_trusted || int.signed && self.checks_overflow() => {
                let [division, overflow] = [GoalKind::Division, GoalKind::Overflow].map(|kind| self.check(kind, site));
                format!("{division}.{}(&{overflow}, {a}, {b})", method(op))
            }
            Shl | Shr if !self.is_trusted => {
                format!("{} {} {}.count({b}, {})", group(a), op.symbol(), self.check(GoalKind::Shift, site), int.bits)
            }
            Add | Sub | Mul | Div | Rem | BitAnd | BitOr | BitXor | Shl | Shr | Eq | Ne | Lt | Le | Gt | Ge | And
            | Or | Implies => {
                format!("{} {} {}", group(a), op.symbol(), group(b))
            }
        }
    }

    fn exact_arithmetic(&mut self, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr) -> String {
        use BinaryOp::*;
        let (a, b) = (self.exact(left), self.exact(right));
        let width = if let Type::Int(int) = expr.ty { Some(int) } else { None };
        let exact = match op {
            Eq | Ne | Lt | Le | Gt | Ge if self.emitter.hunts => {
                return format!("rt::hunt::compare({a}, {b}).is_{}()", method(op));
            }
            Add | Sub | Mul | BitAnd | BitOr | BitXor | Eq | Ne | Lt | Le | Gt | Ge | And | Or | Implies => {
                format!("{} {} {}", group(a), op.symbol(), group(b))
            }
            Div => self.defined(format!("rt::quotient({a}, {b})"), GoalKind::Division, expr.site),
            Rem => self.defined(format!("rt::remainder({a}, {b})"), GoalKind::Division, expr.site),
            Shl | Shr => {
                let limit = width.map_or(BinaryOp::MAX_EXACT_SHIFT + 1, |int| int.bits);
                let count = self.defined(format!("rt::shift_count({b}, {limit})"), GoalKind::Shift, expr.site);
                let wrapped = width.map(|int| format!(".wrap({}, {})", int.min(), int.max())).unwrap_or_default();
                format!("{}.shift_{}({count}){wrapped}", group(a), if op == Shl { "left" } else { "right" })
            }
        };
        self.fitted(exact, expr)
    }

    /// An exact result as a value of the node's type.
    fn fitted(&mut self, exact: String, expr: &Expr) -> String {
        let Type::Int(int) = expr.ty else { return exact };
        let fitted =
            self.defined(format!("rt::within({exact}, {}, {})", int.min(), int.max()), GoalKind::Overflow, expr.site);
        if self.mode == Mode::Code { format!("{fitted}.low_bits() as {}", int.by_width()) } else { fitted }
    }
}

/// What Rust calls the operator.
fn method(op: BinaryOp) -> String {
    format!("{op:?}").to_lowercase()
}
