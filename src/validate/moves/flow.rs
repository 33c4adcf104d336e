//! Follows one body along all its ways, loops until nothing changes, and words the first use of a dead value.

use rustc_hash::FxHashMap;

use super::state::{Death, Part, Path, Root, State};

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Arg, BinaryOp, Call, Ending, Expr, ExprKind, FINISHED, Function, Intrinsic, Local, Loop, Passing, Place, Prim,
    Site, Type,
};
use crate::threads::with_stack;
use crate::validate::contents::{field_type, moves};
use crate::validate::{Checked, Invalid, Items, Promise};

struct Flow<'a> {
    items: &'a dyn Items,
    function: &'a Function,
    /// The type parameters whose values are taken to move.
    moving: &'a [u16],
    state: State,
    /// For each enclosing loop, the states of its `break`s and of its `continue`s.
    jumps: Vec<[State; 2]>,
    /// What earlier visits found at each loop's head, so that nested loops are not settled over and over.
    heads: FxHashMap<Site, State>,
    /// All that was consumed inside the enclosing task, if there is one.
    consumed_in_task: Option<Vec<(Path, Death)>>,
    consumed: Vec<Local>,
    /// By variable, the latest task that copied it.
    tasks: FxHashMap<Local, Site>,
}

/// Gives the parameters that the body consumes.
pub fn follow(items: &dyn Items, function: &Function, body: &Expr, moving: &[u16]) -> Checked<Vec<Local>> {
    let (jumps, heads, consumed_in_task, consumed, tasks) = Default::default();
    let mut flow =
        Flow { items, function, moving, state: State::start(), jumps, heads, consumed_in_task, consumed, tasks };
    for param in &function.params {
        let moves = flow.moves(&function.local(param.local).ty);
        flow.state.copy(&Path::of(Root::Argument(param.local)), &variable(param.local), moves);
    }
    flow.leave(body).map(|()| flow.consumed)
}

fn variable(local: Local) -> Path {
    Path::of(Root::Local(local))
}

fn gives_a_part(prim: Prim) -> bool {
    matches!(prim, Prim::Index | Prim::Element | Prim::Last | Prim::Slice | Prim::Window | Prim::Lookup)
}

/// The variable that an expression is, or is a part of.
fn named(expr: &Expr) -> Option<Local> {
    match &expr.kind {
        ExprKind::Field { of, .. } => named(of),
        ExprKind::Prim(prim, operands) if gives_a_part(*prim) => named(&operands[0]),
        _ => expr.as_local(),
    }
}

impl Flow<'_> {
    fn moves(&self, ty: &Type) -> bool {
        moves(self.items, ty, self.moving)
    }

    /// Evaluates `expr`, and notes what `target` then shares with the variables.
    fn value(&mut self, expr: &Expr, target: Option<&Path>) -> Checked {
        with_stack(|| match &expr.kind {
            ExprKind::Local(_) | ExprKind::Field { .. } => self.read(expr, target),
            ExprKind::Prim(prim, _) if gives_a_part(*prim) && self.moves(&expr.ty) => self.read(expr, target),
            ExprKind::Prim(_, operands) if self.moves(&expr.ty) => operands.iter().try_for_each(|each| self.give(each)),
            ExprKind::Construct(..) if expr.makes_ghost() => Ok(()),
            ExprKind::Construct(variant, fields) => self.construct(*variant, fields, target),
            ExprKind::Conform(operand) => self.value(operand, target),
            ExprKind::If(condition, then, otherwise) => {
                self.value(condition, None)?;
                let skipped = self.state.clone();
                self.value(then, target)?;
                let taken = std::mem::replace(&mut self.state, skipped);
                self.value(otherwise, target).map(|()| self.state.join(taken))
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, left, right) => {
                self.value(left, None)?;
                let skipped = self.state.clone();
                self.value(right, None).map(|()| self.state.join(skipped))
            }
            ExprKind::Block(statements) => self.block(statements, target),
            ExprKind::Let(local, value) => self.bind(*local, value),
            ExprKind::Assign(place, value) => self.assign(expr, place, value),
            ExprKind::Mutate(place, _, operands) => {
                operands.iter().try_for_each(|each| self.give(each))?;
                self.indexes(place)?;
                self.change(place, expr.site)
            }
            ExprKind::Call(call) => self.call(expr, call, target),
            ExprKind::Start(body) => self.start(expr, body, target),
            ExprKind::Loop(looped) => self.looped(expr.site, looped),
            ExprKind::Break | ExprKind::Continue => {
                let (state, way) =
                    (std::mem::take(&mut self.state), usize::from(matches!(expr.kind, ExprKind::Continue)));
                self.jumps.last_mut().expect("a jump is inside a loop")[way].join(state);
                Ok(())
            }
            ExprKind::Return(result) => self.leave(result),
            // A proof may speak of any value, since it never runs.
            ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Ghost(_) => Ok(()),
            _ => {
                let mut children = Vec::new();
                expr.each_child(&mut |child| children.push(child));
                children.into_iter().try_for_each(|child| self.value(child, None))
            }
        })
    }

    /// No value ever holds twice what moves, so its parts can be told apart however it is copied or nested.
    fn construct(&mut self, variant: u32, fields: &[Expr], target: Option<&Path>) -> Checked {
        let mut held: Vec<Path> = Vec::new();
        for (position, field) in (0..).zip(fields) {
            let part = target.map(|whole| whole.joined(&[Part::Field(variant, position)]));
            if !self.moves(&field.ty) {
                self.value(field, part.as_ref())?;
                continue;
            }
            let path = self.passing(field)?;
            if self.state.is_reached
                && self.state.copies(&path).iter().any(|copy| held.iter().any(|other| copy.lies_in(other)))
            {
                return Err(self.held_twice(field.site));
            }
            held.push(path);
        }
        let moving = (0..).zip(fields).filter(|(_, field)| moves(self.items, &field.ty, self.moving));
        for (path, (position, field)) in held.iter().zip(moving.collect::<Vec<_>>()) {
            self.require_alive(path, named(field), field.site)?;
            if let Some(whole) = target {
                self.state.copy(path, &whole.joined(&[Part::Field(variant, position)]), true);
            }
            self.state.renew(path);
        }
        Ok(())
    }

    fn held_twice(&self, site: Site) -> Box<Invalid> {
        let message = "this holds twice a value that cannot be copied";
        Diagnostic::error(Code::Ownership, self.function.span(site), message).with_help("use it once").into()
    }

    /// Evaluates `expr`, and gives the path that holds its value until it is renewed.
    fn passing(&mut self, expr: &Expr) -> Checked<Path> {
        let path = Path::of(Root::Passing(expr.site));
        self.state.renew(&path);
        self.value(expr, Some(&path)).map(|()| path)
    }

    fn locate(&mut self, expr: &Expr) -> Checked<Path> {
        match &expr.kind {
            ExprKind::Local(local) => Ok(variable(*local)),
            ExprKind::Field { of, variant, field } => Ok(self.locate(of)?.joined(&[Part::Field(*variant, *field)])),
            ExprKind::Prim(prim, operands) if gives_a_part(*prim) && self.moves(&expr.ty) => {
                let mut whole = self.locate(&operands[0])?;
                // The collection is read before its indexes, which may change the variable.
                let acts = |node: &Expr| {
                    !node.places().is_empty() || matches!(node.kind, ExprKind::Call(_) | ExprKind::Let(..))
                };
                if let Some(index) = operands[1..].iter().find(|index| index.descendants().any(acts)) {
                    self.require_alive(&whole, named(expr), expr.site)?;
                    let held = Path::of(Root::Passing(index.site));
                    self.state.renew(&held);
                    self.state.copy(&std::mem::replace(&mut whole, held), &whole, true);
                }
                operands[1..].iter().try_for_each(|index| self.value(index, None))?;
                Ok(whole.joined(&[Part::Element]))
            }
            _ => self.passing(expr),
        }
    }

    fn read(&mut self, expr: &Expr, target: Option<&Path>) -> Checked {
        let path = self.locate(expr)?;
        self.require_alive(&path, named(expr), expr.site)?;
        if let Some(target) = target {
            self.state.copy(&path, target, self.moves(&expr.ty));
        }
        Ok(())
    }

    /// Evaluates `expr` for a new owner, who takes it if it moves.
    fn give(&mut self, expr: &Expr) -> Checked {
        if !self.moves(&expr.ty) {
            return self.value(expr, None);
        }
        let path = self.passing(expr)?;
        self.consume(&path, expr, true)
    }

    /// Kills the value of `expr`, which `path` holds, wherever else it is.
    fn consume(&mut self, path: &Path, expr: &Expr, is_move: bool) -> Checked {
        self.require_alive(path, named(expr), expr.site)?;
        let (span, death) = (self.function.span(expr.site), Death { site: expr.site, of: named(expr), is_move });
        if let Some(earlier) = self.state.spending(path).filter(|_| !is_move) {
            let message =
                format!("{} is a part of {}, which was {}", self.name(death.of), self.name(earlier.of), verb(earlier));
            let error = Diagnostic::error(Code::Ownership, span, message).with_help("consume the part or the whole");
            return Err(error.with_label(self.function.span(earlier.site), format!("{} here", verb(earlier))).into());
        }
        if !is_move {
            self.state.spend_parts(path, death);
        }
        for copy in self.state.copies(path) {
            match copy.root {
                _ if !self.state.is_reached => {}
                Root::Argument(param) if self.is_borrowed(param) => {
                    return Err(self.borrowed(param, expr.site, verb(death)));
                }
                Root::Argument(param) => self.consumed.extend((!self.consumed.contains(&param)).then_some(param)),
                _ if let Some(captured) = copy.captured() => {
                    let message = format!("{} is {} while a task may still use it", self.name(death.of), verb(death));
                    let error = Diagnostic::error(Code::Ownership, span, message);
                    return Err(error
                        .with_label(self.function.span(self.tasks[&captured]), "this task has it")
                        .with_help("`await` the task first")
                        .into());
                }
                _ if copy.lies_in(path) => return Err(self.held_twice(expr.site)),
                Root::Local(_) | Root::Passing(_) => {
                    self.consumed_in_task.iter_mut().for_each(|all| all.push((copy.clone(), death)));
                    self.state.kill(copy, death);
                }
            }
        }
        self.state.renew(path);
        Ok(())
    }

    fn borrowed(&self, param: Local, site: Site, verb: &str) -> Box<Invalid> {
        let message = format!("{} is borrowed, so it cannot be {verb}", self.name(Some(param)));
        let error = Diagnostic::error(Code::Ownership, self.function.span(site), message).with_help("take it by value");
        Invalid { error, against: Some(Promise::Borrow(param)) }.into()
    }

    fn is_borrowed(&self, param: Local) -> bool {
        self.function.params[param.index()].passing != Passing::Value
    }

    fn block(&mut self, statements: &[Expr], target: Option<&Path>) -> Checked {
        for (position, statement) in statements.iter().enumerate() {
            match (&statement.kind, statements.get(position + 1).map(|next| &next.kind)) {
                // `pop` and `remove` take the element out, so it is nowhere else.
                (ExprKind::Let(local, element), Some(ExprKind::Mutate(place, Prim::DropLast | Prim::Remove, _)))
                    if !element.written
                        && named(element) == Some(place.root)
                        && matches!(element.kind, ExprKind::Prim(Prim::Last | Prim::Index, _)) =>
                {
                    self.state.renew(&variable(*local));
                    self.value(element, None)?;
                }
                (_, next) => self.value(statement, target.filter(|_| next.is_none()))?,
            }
        }
        for statement in statements {
            if let ExprKind::Let(local, _) = statement.kind {
                self.state.renew(&variable(local));
            }
        }
        Ok(())
    }

    /// A `let` moves what moves, unless that is borrowed or lies in a collection: then it is another name for it.
    fn bind(&mut self, local: Local, value: &Expr) -> Checked {
        let own = variable(local);
        self.state.renew(&own);
        self.value(value, Some(&own))?;
        let only_looks =
            |copy: &Path| copy.is_element() || matches!(copy.root, Root::Argument(param) if self.is_borrowed(param));
        if self.function.local(local).name.is_some()
            && self.moves(&value.ty)
            && !self.state.copies(&own).iter().any(only_looks)
        {
            self.kill_copies(&own, Death { site: value.site, of: named(value), is_move: true });
        }
        Ok(())
    }

    fn kill_copies(&mut self, path: &Path, death: Death) {
        for copy in self.state.copies(path).into_iter().filter(|copy| !copy.lies_in(path)) {
            self.state.kill(copy, death);
        }
    }

    fn indexes(&mut self, place: &Place) -> Checked {
        let mut indexes = Vec::new();
        place.each_index(&mut |index| indexes.push(index));
        indexes.into_iter().try_for_each(|index| self.value(index, None))
    }

    /// The place's path, and the type of what that holds.
    fn path(&self, place: &Place) -> (Path, Type) {
        let (mut path, mut ty) = (variable(place.root), self.function.local(place.root).ty.clone());
        for step in &place.steps {
            let Some((variant, field)) = step.field() else { return (path.joined(&[Part::Element]), ty) };
            (path, ty) = (path.joined(&[Part::Field(variant, field)]), field_type(self.items, &ty, (variant, field)));
        }
        (path, ty)
    }

    fn assign(&mut self, expr: &Expr, place: &Place, value: &Expr) -> Checked {
        let (given, moves) = (self.passing(value)?, self.moves(&value.ty));
        self.indexes(place)?;
        if moves {
            self.consume(&given, value, true)?;
        }
        let (path, _) = self.path(place);
        if path.is_element() {
            self.change(place, expr.site)?;
        } else {
            self.state.renew(&path);
            self.require_alive(&path, Some(place.root), expr.site)?;
            self.state.copy(&given, &path, moves);
        }
        self.state.renew(&given);
        Ok(())
    }

    /// The place changes where it is, so other names for a value that moves are stale. A caller's name cannot go
    /// stale, so what is lent for reading is changed under no name.
    fn change(&mut self, place: &Place, site: Site) -> Checked {
        let (path, ty) = self.path(place);
        self.require_alive(&path, Some(place.root), site)?;
        if self.moves(&ty) {
            for copy in self.state.copies(&path) {
                if let Root::Argument(param) = copy.root
                    && self.function.params[param.index()].passing == Passing::Ref
                    && self.state.is_reached
                {
                    return Err(self.borrowed(param, site, "changed or taken apart"));
                }
            }
            self.kill_copies(&path, Death { site, of: Some(place.root), is_move: true });
        }
        Ok(())
    }

    fn call(&mut self, expr: &Expr, call: &Call, target: Option<&Path>) -> Checked {
        match (Intrinsic::of(call.callee), call.args.first()) {
            (Some(Intrinsic::Forget | Intrinsic::First), _) => return Ok(()),
            // It runs on until the function returns.
            (Some(Intrinsic::Keep), Some(Arg::Value(task))) => return self.passing(task).map(drop),
            (Some(ending @ (Intrinsic::Join | Intrinsic::Cancel)), Some(Arg::Value(task))) => {
                let path = self.locate(task)?;
                self.state.release_captures(&path);
                if let (Intrinsic::Join, Some(target), false) = (ending, target, self.moves(&task.ty)) {
                    self.state.copy(&path.joined(&[Part::Field(FINISHED, 0)]), target, false);
                }
            }
            _ => {}
        }
        let callee = self.items.function(call.callee);
        let (mut taken, mut lent) = (Vec::new(), Vec::new());
        for (param, arg) in callee.params.iter().zip(&call.args) {
            match arg {
                Arg::Place(place) => self.indexes(place)?,
                Arg::Value(value) => {
                    let is_consumed = callee.summary.consumed.contains(&param.local);
                    let is_owned = param.passing == Passing::Value;
                    let list = if is_consumed || is_owned && self.moves(&value.ty) { &mut taken } else { &mut lent };
                    list.push((self.passing(value)?, value, !is_consumed));
                }
            }
        }
        taken.into_iter().try_for_each(|(path, value, is_move)| self.consume(&path, value, is_move))?;
        expr.places().into_iter().try_for_each(|place| self.change(place, expr.site))?;
        for (path, value, _) in lent {
            if let Some(death) = self.state.death(&path) {
                let message = format!("{} is {} while this call still has it", self.name(named(value)), verb(death));
                let error = Diagnostic::error(Code::Ownership, self.function.span(death.site), message);
                let help = "finish with it first, and give it away in a later call";
                return Err(error.with_label(self.function.span(value.site), "passed here").with_help(help).into());
            }
            self.state.renew(&path);
        }
        Ok(())
    }

    /// A task takes what it captures, if that moves. One that waits for another ends when that is cancelled.
    fn start(&mut self, expr: &Expr, body: &Expr, target: Option<&Path>) -> Checked {
        let (unfinished, outer) = (self.state.clone(), self.consumed_in_task.replace(Vec::new()));
        match target.filter(|_| !self.moves(&body.ty)) {
            Some(task) => self.value(body, Some(&task.joined(&[Part::Field(FINISHED, 0)])))?,
            None => self.give(body)?,
        }
        // A task that never ends has still done all that it did on the way.
        self.state.join(unfinished);
        for (path, death) in std::mem::replace(&mut self.consumed_in_task, outer).unwrap_or_default() {
            self.consumed_in_task.iter_mut().for_each(|all| all.push((path.clone(), death)));
            self.state.kill(path, death);
        }
        for local in body.captures() {
            let (own, ty) = (variable(local), &self.function.local(local).ty);
            if self.moves(ty) && self.state.death(&own).is_none() {
                let capture = Expr { site: expr.site, ..self.function.read(local) };
                self.give(&capture)?;
            } else if let Some(target) = target.filter(|_| ty.task_result().is_some()) {
                self.state.copy(&own, target, false);
            } else if let Some(task) = target.filter(|_| !self.function.local(local).ghost) {
                self.state.copy(&own, &task.joined(&[Part::Captured(local)]), false);
                self.tasks.insert(local, expr.site);
            }
        }
        Ok(())
    }

    fn looped(&mut self, site: Site, looped: &Loop) -> Checked {
        if let Ending::Counter(counter) = &looped.ending {
            [counter.index, counter.start, counter.end]
                .into_iter()
                .for_each(|local| self.state.renew(&variable(local)));
        }
        let mut head = std::mem::take(&mut self.state);
        head.join(self.heads.remove(&site).unwrap_or_default());
        loop {
            self.state = head.clone();
            self.value(&looped.condition, None)?;
            let never_false = matches!(looped.condition.kind, ExprKind::Bool(true));
            self.jumps.push([if never_false { State::default() } else { self.state.clone() }, State::default()]);
            self.value(&looped.body, None)?;
            let [after, continued] = self.jumps.pop().expect("it was pushed above");
            self.state.join(continued);
            if let Ending::Counter(counter) = &looped.ending {
                self.state.renew(&variable(counter.index));
            }
            let mut next = head.clone();
            next.join(std::mem::replace(&mut self.state, after));
            if next == head {
                self.heads.insert(site, head);
                return Ok(());
            }
            head = next;
        }
    }

    /// The caller gets the result, and each `&mut` parameter back.
    fn leave(&mut self, result: &Expr) -> Checked {
        self.give(result)?;
        for param in self.function.params.iter().filter(|param| param.passing.is_mutable()) {
            if let Some(death) = self.state.death(&variable(param.local)) {
                let message =
                    format!("{} is {}, but the caller gets it back", self.name(Some(param.local)), verb(death));
                let error = Diagnostic::error(Code::Ownership, self.function.span(death.site), message);
                return Err(error.with_help("assign it a new value before the function returns").into());
            }
        }
        self.state = State::default();
        Ok(())
    }

    fn name(&self, local: Option<Local>) -> String {
        local.and_then(|local| self.function.local(local).name).map_or("this value".into(), |name| format!("`{name}`"))
    }

    fn require_alive(&self, path: &Path, used: Option<Local>, site: Site) -> Checked {
        let Some(death) = self.state.death(path) else { return Ok(()) };
        let (span, earlier) = (self.function.span(site), self.function.span(death.site));
        let is_task = death.of.is_some_and(|local| self.function.local(local).ty.task_result().is_some());
        let verb = if is_task && !death.is_move { "cancelled" } else { verb(death) };
        let (name, other) = (self.name(used), self.name(death.of));
        let message = match death.of {
            Some(_) if name != other && is_task => {
                format!("{name} is used after {other}, which it is tied to, was {verb}")
            }
            Some(_) if name != other => format!("{name} is the same value as {other}, which was {verb}"),
            _ => format!("{name} is used after it was {verb}"),
        };
        let turn = if earlier.start >= span.start { ", on an earlier turn of the loop" } else { "" };
        let error = Diagnostic::error(Code::Ownership, span, message).with_label(earlier, format!("{verb} here{turn}"));
        Err(error.with_help(format!("use it before it is {verb}, or give it a new value first")).into())
    }
}

fn verb(death: Death) -> &'static str {
    if death.is_move { "moved" } else { "consumed" }
}
