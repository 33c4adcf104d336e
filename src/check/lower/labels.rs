//! `break` and `continue`, with labels and values. The IR's jumps reach only the innermost loop and carry nothing. So any
//! other jump sets a flag and leaves that loop, and a test after the loop takes it on from there.

use ustr::Ustr;

use super::blocks::{Wanted, breaks_out};
use super::nodes::{NONE, SOME, option_of};
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Ending, Expr, ExprKind, Local, Loop, Place, Type};
use crate::syntax::ast;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    /// `loop`.
    Forever,
    /// `while` or `for`.
    Conditional,
    /// A block with a label, which becomes a loop that never turns.
    Block,
}

/// A construct around the code at hand that a jump can leave.
pub struct Enclosing {
    label: Option<Ustr>,
    construct: Construct,
    /// A jump can go on from it to the one around it: no closure, task or proof stands between.
    is_nested: bool,
    /// Its body has begun. Until then a jump belongs to the constructs around it.
    is_entered: bool,
    /// Of its value, once that is known.
    ty: Option<Type>,
    /// Some `break` ends here.
    is_left: bool,
    flags: Vec<(Jump, Local)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Jump {
    /// A position among the enclosing constructs.
    to: usize,
    is_break: bool,
}

impl Lowerer<'_> {
    pub(super) fn labeled(
        &mut self,
        label: ast::Ident,
        body: &ast::Expr,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        match &body.kind {
            ast::ExprKind::Loop(looped) => self.looped(looped, Some(label.name), want, body.span),
            ast::ExprKind::Block(block) => {
                self.require_statements(span, "a block with a label")?;
                let number = self.next_loop(span)?;
                self.leavable((Some(label.name), Construct::Block), want, span, |this, _| {
                    this.single_turn(block, number)
                })
            }
            _ => fail(Code::Syntax, label.span, "only a loop or a block can have a label"),
        }
    }

    fn single_turn(&mut self, block: &ast::Block, number: u16) -> Outcome<Loop> {
        let (scope, to) = (self.visible(), self.enclosing.len() - 1);
        let ty = self.value_type(to, block.span)?;
        let wanted = if ty.is_unit() { Wanted::Dropped } else { Wanted::Value(Some(&ty)) };
        let value = self.inside_loop(|this| this.block(block, wanted))?;
        let body = match super::blocks::jumps(&value) {
            true => {
                let (leave, unit) = (self.node(ExprKind::Break, Type::unit(), block.span), Type::unit());
                self.node(ExprKind::Block(vec![value, leave]), unit, block.span)
            }
            false => {
                self.refuse_references_in(&value)?;
                let value = self.coerce(value, &ty)?;
                self.jumping(Jump { to, is_break: true }, Some(value), Type::unit(), block.span)
            }
        };
        let condition = self.truth(true, block.span);
        Ok(Loop { number, invariants: Vec::new(), ending: Ending::Unstated, condition, body, scope })
    }

    /// Lowers a part of the latest loop from which a jump leaves that loop.
    pub(super) fn inside_loop<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.enclosing.last_mut().into_iter().for_each(|latest| latest.is_entered = true);
        let outer = std::mem::replace(&mut self.in_loop, true);
        let lowered = lower(self);
        self.in_loop = outer;
        lowered
    }

    /// The loop that `lower` makes, after the statements that it adds, with the jumps that pass through it.
    pub(super) fn leavable(
        &mut self,
        (label, construct): (Option<Ustr>, Construct),
        want: Option<&Type>,
        span: Span,
        lower: impl FnOnce(&mut Self, &mut Vec<Expr>) -> Outcome<Loop>,
    ) -> Outcome<Expr> {
        let (ty, is_nested, is_left) = (want.cloned(), self.in_loop, construct == Construct::Conditional);
        self.enclosing.push(Enclosing {
            label,
            construct,
            is_nested,
            is_entered: false,
            ty,
            is_left,
            flags: Vec::new(),
        });
        let mut parts = Vec::new();
        let looped = self.scoped(|this| lower(this, &mut parts));
        let Enclosing { is_left, mut flags, .. } = self.enclosing.pop().expect("it was pushed above");
        let (looped, own) = (looped?, self.enclosing.len());
        for (_, flag) in &flags {
            let ty = self.locals[flag.index()].ty.clone();
            let unset = if ty == Type::Bool { ExprKind::Bool(false) } else { ExprKind::Construct(NONE, Vec::new()) };
            let unset = self.node(unset, ty, span);
            parts.push(self.node(ExprKind::Let(*flag, unset.into()), Type::unit(), span));
        }
        let is_endless = super::loops::is_forever(&looped) && !breaks_out(&looped.body);
        let ty = if is_endless { self.wanted_or_unknown(want, span)? } else { Type::unit() };
        let node = ExprKind::Loop(looped.into());
        let mut last = Expr { written: construct != Construct::Block, ..self.node(node, ty, span) };
        // The way out that is left when no other was taken needs no test.
        let certain = match flags.iter().position(|(jump, _)| jump.to == own) {
            Some(position) => Some(flags.remove(position)),
            None => flags.pop_if(|_| !is_left),
        };
        for (jump, flag) in flags {
            self.relayed.push(flag);
            let (mut is_set, value) = (self.read(flag, span), self.carried(flag, span));
            if value.is_some() {
                is_set = self.node(ExprKind::Is(is_set.into(), SOME), Type::Bool, span);
            }
            let (onward, stays) = (self.jumping(jump, value, Type::unit(), span), self.unit(span));
            parts.push(std::mem::replace(&mut last, self.choice(is_set, onward, stays, span)));
        }
        if let Some((jump, flag)) = certain {
            let end = match self.carried(flag, span) {
                Some(value) if jump.to == own => value,
                value => self.wanted_or_unknown(want, span).map(|ty| self.jumping(jump, value, ty, span))?,
            };
            parts.push(std::mem::replace(&mut last, end));
        } else if !is_left && !is_endless {
            // A block that only returns, or goes on for ever.
            let ty = self.wanted_or_unknown(want, span)?;
            parts.push(std::mem::replace(&mut last, self.not_reached(ty, span)?));
        }
        Ok(self.after(parts, last, span))
    }

    /// The value in a flag that is set, if its jump has one.
    fn carried(&mut self, flag: Local, span: Span) -> Option<Expr> {
        let whole = self.read(flag, span);
        (whole.ty != Type::Bool).then(|| self.field(whole, SOME, 0, span))
    }

    fn value_type(&mut self, to: usize, span: Span) -> Outcome<Type> {
        let ty = match self.enclosing[to].ty.clone() {
            Some(ty) => ty,
            None => self.unknown(span, 1)?,
        };
        self.enclosing[to].ty = Some(ty.clone());
        Ok(self.types.known(&ty))
    }

    pub(super) fn jump(
        &mut self,
        (is_break, label): (bool, Option<ast::Ident>),
        value: Option<&ast::Expr>,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let word = if is_break { "break" } else { "continue" };
        let to = self.destination(word, label, span)?;
        let value = match (self.enclosing[to].construct, value) {
            (Construct::Block, _) if !is_break || label.is_none() => {
                let help = "leave a block with `break 'label`, and name the label of a loop around it";
                return advise(Code::Syntax, span, format!("this `{word}` would end at a block, not at a loop"), help);
            }
            (Construct::Conditional, Some(value)) => {
                let help = "write a `loop`, or assign the value to a variable and then `break;`";
                return advise(Code::Type, value.span, "a `while` or a `for` gives no value", help);
            }
            (_, Some(value)) => Some(self.value_type(to, span).and_then(|ty| self.expect(value, &ty))?),
            (Construct::Forever | Construct::Block, None) if is_break => {
                let ty = self.enclosing[to].ty.get_or_insert_with(Type::unit).clone();
                if !self.unify(&ty, &Type::unit()) {
                    let message = format!("this `break` must give {}, but gives no value", self.describe(&ty));
                    return advise(Code::Type, span, message, "write the value after it");
                }
                None
            }
            (_, None) => None,
        };
        value.iter().try_for_each(|value| self.refuse_references_in(value))?;
        let ty = self.wanted_or_unknown(want, span)?;
        Ok(super::nodes::as_written(self.jumping(Jump { to, is_break }, value, ty, span)))
    }

    fn destination(&self, word: &str, label: Option<ast::Ident>, span: Span) -> Outcome<usize> {
        let mut is_open = self.in_loop;
        for (position, around) in self.enclosing.iter().enumerate().rev().filter(|(_, around)| around.is_entered) {
            match label {
                Some(label) if around.label != Some(label.name) => is_open &= around.is_nested,
                _ if is_open => return Ok(position),
                Some(label) => {
                    let message = format!(
                        "`{word}` cannot reach `{}` from a closure, a task, a proof or a condition",
                        label.name
                    );
                    return advise(Code::Syntax, span, message, "give a value, and test that outside");
                }
                None => break,
            }
        }
        match label {
            Some(label) => {
                fail(Code::Name, label.span, format!("no loop or block around this has the label `{}`", label.name))
            }
            None => fail(Code::Syntax, span, format!("`{word}` must be in a loop's body")),
        }
    }

    /// Leaves the innermost loop, on the way to where the jump ends.
    fn jumping(&mut self, jump: Jump, mut value: Option<Expr>, ty: Type, span: Span) -> Expr {
        let innermost = self.enclosing.iter().rposition(|around| around.is_entered).expect("a jump is in a loop");
        self.enclosing[jump.to].is_left |= jump.is_break;
        let mut parts = Vec::from_iter(value.take_if(|value| self.types.known(&value.ty).is_unit()));
        if jump.to != innermost || value.is_some() {
            let set = match value {
                Some(value) => {
                    let held = self.enclosing[jump.to].ty.clone().unwrap_or_else(|| value.ty.clone());
                    let ty = option_of(self.computed(&held));
                    self.node(ExprKind::Construct(SOME, vec![value]), ty, span)
                }
                None => self.truth(true, span),
            };
            let known = self.enclosing[innermost].flags.iter().find(|(known, _)| *known == jump).map(|(_, flag)| *flag);
            let root = known.unwrap_or_else(|| self.declare(None, (set.ty.clone(), None), Access::Assignable));
            self.enclosing[innermost].flags.extend(known.is_none().then_some((jump, root)));
            parts.push(self.node(ExprKind::Assign(Place { root, steps: Vec::new() }, set.into()), Type::unit(), span));
        }
        let kind = if jump.is_break || jump.to != innermost { ExprKind::Break } else { ExprKind::Continue };
        let leave = self.node(kind, ty, span);
        self.after(parts, leave, span)
    }
}
