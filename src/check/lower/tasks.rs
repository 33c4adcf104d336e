//! Tasks, groups and `acquire`. A task has a name only as a variable, and reading that waits for it; so no task
//! outlives the function that starts it.

use super::blocks::Wanted;
use super::nodes::as_written;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, fail};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Arg, Expr, ExprKind, Intrinsic, Local, Prim, Type};
use crate::syntax::ast::{self, Concurrent};
use crate::threads::with_stack;

fn form(written: &ast::Expr) -> Option<&Concurrent> {
    if let ast::ExprKind::Concurrent(form) = &written.kind { Some(form) } else { None }
}

/// What runs beside the code after it, when a `let` names it or it stands alone.
pub fn pending(written: &ast::Expr) -> Option<&ast::Expr> {
    match form(written)? {
        Concurrent::Task(body) => Some(body),
        Concurrent::Group { runs_on: true, .. } => Some(written),
        _ => None,
    }
}

/// Any copy of a channel can send, and a copy need not have the written type.
pub fn refined_channel<T>(span: Span) -> Outcome<T> {
    advise(Code::Type, span, "a channel cannot take a refinement type", "send a struct whose field has that type")
}

impl Lowerer<'_> {
    pub(super) fn concurrent(&mut self, form: &Concurrent, wanted: Wanted, span: Span) -> Outcome<Expr> {
        if !self.in_code() {
            return fail(Code::Contract, span, "only code can have tasks and resources");
        }
        let want = if let Wanted::Value(want) = wanted { want } else { None };
        match form {
            Concurrent::Task(body) if matches!(wanted, Wanted::Dropped) => self.unnamed(body, wanted, span),
            // Its value is needed at once, so it has no need of a thread.
            Concurrent::Task(body) => self.isolated(body, wanted),
            Concurrent::Group { is_any: true, tasks, .. } => self.any(tasks, wanted, span),
            Concurrent::Group { tasks, .. } => self.all(tasks, want, span),
            Concurrent::Await(value) => {
                self.refuse_wait(span)?;
                self.expr(value, want)
            }
            Concurrent::Cancel(name) => {
                let local = self.lookup(name.name).ok_or_else(|| self.undefined(*name, "task", &[]))?;
                if self.locals[local.index()].ty.task_result().is_none() {
                    let help = format!("name one, as in `let {} = task {{ … }};`", name.name);
                    return advise(Code::Type, name.span, format!("`{}` is not a task or a group", name.name), help);
                }
                let task = self.read(local, span);
                self.intrinsic(Intrinsic::Cancel, vec![task], span)
            }
            Concurrent::Acquire { resource, body } => self.acquire(resource, body, wanted, span),
        }
    }

    /// A call whose type argument, if it has one, is the result of the task or tasks that it is given.
    fn intrinsic(&mut self, intrinsic: Intrinsic, args: Vec<Expr>, span: Span) -> Outcome<Expr> {
        let result = args.first().and_then(|first| first.ty.element().unwrap_or(&first.ty).task_result());
        self.call_intrinsic(intrinsic, result.cloned().into_iter().collect(), args, span)
    }

    fn call_intrinsic(&mut self, which: Intrinsic, types: Vec<Type>, args: Vec<Expr>, span: Span) -> Outcome<Expr> {
        let signature = self.signature(which.name(), span)?;
        self.complete_call(signature, types, args.into_iter().map(Arg::Value).collect(), span)
    }

    pub(super) fn channel(&mut self, path: &ast::Path, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        super::calls::require_arguments("chan", args, 0, span)?;
        if !self.in_code() {
            return fail(Code::Contract, span, "only code can make a channel");
        }
        if !self.refinement(path.args.first()).is_empty() {
            return refined_channel(span);
        }
        let element = self.type_arguments(path, 1)?;
        self.call_intrinsic(Intrinsic::Channel, element, Vec::new(), span)
    }

    fn start(&mut self, body: &ast::Expr, wanted: Wanted, span: Span) -> Outcome<Expr> {
        self.isolated(body, wanted).map(|body| self.started(body, span))
    }

    pub(super) fn started(&mut self, body: Expr, span: Span) -> Expr {
        let ty = Type::task(self.types.known(&body.ty));
        self.uses.mentions.extend(if let Type::Data(name, _) = &ty { Some((*name, span)) } else { None });
        self.node(ExprKind::Start(body.into()), ty, span)
    }

    /// A task that its function waits for before it returns.
    pub(super) fn unnamed(&mut self, body: &ast::Expr, wanted: Wanted, span: Span) -> Outcome<Expr> {
        let task = self.start(body, wanted, span)?;
        self.intrinsic(Intrinsic::Keep, vec![task], span)
    }

    /// A task's body, which cannot jump out, and has its own copy of each outer variable that it changes.
    pub(super) fn isolated(&mut self, written: &ast::Expr, wanted: Wanted) -> Outcome<Expr> {
        let (outer, span) = (self.locals.len(), written.span);
        let jumps = (self.returns.take(), std::mem::take(&mut self.in_loop));
        let body = self.wanted(written, wanted);
        (self.returns, self.in_loop) = jumps;
        let (mut body, mut lets) = (body?, Vec::new());
        body.rewrite(&mut |node| {
            if let ExprKind::Hole { changes, .. } = &mut node.kind {
                changes.retain(|place| place.root.index() >= outer);
            }
        });
        let changes = body.descendants().filter(|node| !matches!(node.kind, ExprKind::Transition(..)));
        let changed: indexmap::IndexMap<Local, Span> = changes
            .flat_map(|node| node.places().into_iter().map(move |place| (place.root, node)))
            .filter(|(root, _)| root.index() < outer)
            .map(|(root, node)| (root, self.span(node)))
            .collect();
        for (local, at) in changed {
            let (info, usage) = (self.locals[local.index()].clone(), self.usages[local.index()]);
            if info.ghost || usage.access != Access::Assignable {
                let message = format!("a task cannot change `{}`, which it shares", info.name.unwrap_or_default());
                return advise(Code::Ownership, at, message, "have the task give the new value, or `send` it");
            }
            let first = self.read(local, span);
            let (copy, bound) = self.scoped(|this| this.bind(info.name, first, Access::Assignable, span));
            body.rewrite(&mut |node| rename(node, local, copy));
            let refinement = self.refined.iter().find(|(refined, _)| *refined == local).map(|(_, its)| its.clone());
            self.refined.extend(refinement.map(|refinement| (copy, refinement)));
            lets.push(bound);
        }
        Ok(self.after(lets, body, span))
    }

    /// The value of the task that a variable names.
    pub(super) fn joined_task(&mut self, local: Local, ident: ast::Ident) -> Outcome<Expr> {
        if !self.in_code() {
            let message = format!("`{}` may still be running, so a contract cannot read it", ident.name);
            return advise(
                Code::Contract,
                ident.span,
                message,
                format!("write `let value = await {};` first", ident.name),
            );
        }
        if self.in_closure && local.index() < self.first_assignable {
            let help = format!("write `let value = await {};` before the closure", ident.name);
            return advise(Code::Ownership, ident.span, "a closure cannot capture a task", help);
        }
        self.refuse_wait(ident.span)?;
        let task = self.read(local, ident.span);
        self.intrinsic(Intrinsic::Join, vec![task], ident.span)
    }

    fn refuse_wait(&self, span: Span) -> Outcome<()> {
        let Some((resource, head)) = self.holding else { return Ok(()) };
        let error = Diagnostic::error(Code::Ownership, span, format!("this waits while it holds `{resource}`"));
        let help = "wait before or after the `acquire`: what it waits for may need the resource";
        Err(error.with_label(head, "acquired here").with_help(help).into())
    }

    fn start_member(&mut self, member: &ast::Expr, wanted: Wanted) -> Outcome<Expr> {
        self.start(if let Some(Concurrent::Task(body)) = form(member) { body } else { member }, wanted, member.span)
    }

    /// The tuple of the tasks' values; or, of one task, its value.
    fn all(&mut self, members: &[ast::Expr], want: Option<&Type>, span: Span) -> Outcome<Expr> {
        let wants: Vec<Option<&Type>> = match want {
            _ if members.len() == 1 => vec![want],
            Some(Type::Tuple(parts)) if parts.len() == members.len() => parts.iter().map(Some).collect(),
            _ => vec![None; members.len()],
        };
        let (mut parts, mut values) = (Vec::new(), Vec::new());
        for (member, want) in members.iter().zip(wants) {
            let task = self.start_member(member, Wanted::Value(want))?;
            let task = self.hold(task, &mut parts);
            values.push(self.intrinsic(Intrinsic::Join, vec![task], member.span)?);
        }
        let ty = Type::Tuple(values.iter().map(|value| value.ty.clone()).collect());
        let value =
            if values.len() == 1 { values.remove(0) } else { self.node(ExprKind::Construct(0, values), ty, span) };
        let ty = value.ty.clone();
        parts.push(value);
        self.ending_tasks(&mut parts, span)?;
        Ok(self.node(ExprKind::Block(parts), ty, span))
    }

    fn any(&mut self, members: &[ast::Expr], wanted: Wanted, span: Span) -> Outcome<Expr> {
        let (mut parts, mut tasks) = (Vec::new(), Vec::<Expr>::new());
        for member in members {
            let agreed = tasks.first().and_then(|first| first.ty.task_result()).cloned();
            let wanted =
                if let Wanted::Value(want) = wanted { Wanted::Value(agreed.as_ref().or(want)) } else { wanted };
            let task = self.start_member(member, wanted)?;
            tasks.push(self.hold(task, &mut parts));
        }
        let Some(last) = tasks.last() else {
            return advise(Code::Type, span, "this group has no task that could finish first", "add a `task { … }`");
        };
        let (ty, listed) = (Type::Seq(last.ty.clone().into()), tasks.iter().map(|task| self.again(task)).collect());
        let listed = self.prim(Prim::Sequence, listed, ty, span);
        let first = self.intrinsic(Intrinsic::First, vec![listed], span)?;
        let first = self.hold(first, &mut parts);
        let mut chain = None;
        for (position, task) in tasks.into_iter().enumerate().rev() {
            let value = self.intrinsic(Intrinsic::Join, vec![task], span)?;
            chain = Some(match chain {
                None => value,
                Some(later) => {
                    let (first, position) = (self.again(&first), self.number(position, &Type::U64, span));
                    let is_first = self.test(crate::ir::BinaryOp::Eq, first, position, span);
                    self.choice(is_first, value, later, span)
                }
            });
        }
        let value = chain.expect("there is a task");
        let ty = value.ty.clone();
        parts.push(value);
        self.ending_tasks(&mut parts, span)?;
        Ok(self.node(ExprKind::Block(parts), ty, span))
    }

    /// Has a block stop, on each way out of it, the tasks that its statements name.
    pub(super) fn ending_tasks(&mut self, parts: &mut Vec<Expr>, span: Span) -> Outcome<()> {
        let named = |(position, part): (usize, &Expr)| match &part.kind {
            ExprKind::Let(local, value) if matches!(value.kind, ExprKind::Start(_)) => Some((position, *local)),
            _ => None,
        };
        let mut endings = Vec::new();
        for (position, local) in parts.iter().enumerate().filter_map(named).collect::<Vec<_>>() {
            let task = self.read(local, span);
            let ending = self.intrinsic(Intrinsic::Forget, vec![task], span)?;
            parts[position + 1..].iter_mut().for_each(|part| self.before_jumps(part, &ending, false));
            endings.push(ending);
        }
        if !endings.is_empty() {
            self.then(parts, endings, span);
        }
        Ok(())
    }

    /// Adds statements to a block, which keeps its value.
    fn then(&mut self, parts: &mut Vec<Expr>, more: Vec<Expr>, span: Span) {
        if parts.last().is_some_and(super::blocks::jumps) {
            return;
        }
        let value = parts.pop_if(|last| !self.types.known(&last.ty).is_unit()).map(|last| self.hold(last, parts));
        parts.extend(more);
        parts.push(value.unwrap_or_else(|| self.unit(span)));
    }

    /// Puts `ending` before each jump that leaves `expr`.
    fn before_jumps(&mut self, expr: &mut Expr, ending: &Expr, in_loop: bool) {
        let is_loop = matches!(expr.kind, ExprKind::Loop(_));
        with_stack(|| expr.each_child_mut(&mut |child| self.before_jumps(child, ending, in_loop || is_loop)));
        let span = self.span(expr);
        let leaving = match &mut expr.kind {
            ExprKind::Return(value) => {
                let mut parts = vec![std::mem::replace(&mut **value, Expr::exact(0))];
                let (ending, result) = (self.copied(ending, None), parts[0].ty.clone());
                self.then(&mut parts, vec![ending], span);
                **value = self.node(ExprKind::Block(parts), result, span);
                return;
            }
            ExprKind::Break | ExprKind::Continue if !in_loop => std::mem::replace(expr, Expr::exact(0)),
            _ => return,
        };
        let ending = self.copied(ending, None);
        *expr = self.after(vec![ending], leaving, span);
    }

    fn acquire(&mut self, path: &ast::Path, body: &ast::Block, wanted: Wanted, span: Span) -> Outcome<Expr> {
        let (resource, declared) = self.environment.resource(self.module, path)?;
        self.uses.mentions.push((resource.name, path.span));
        let (head, key) = (Span { end: path.span.end, ..span }, resource.key());
        let own = self.environment.get_signature(self.name).filter(|own| own.lists_resources);
        if own.is_some_and(|own| !own.summary.resources.contains(&resource)) {
            let message = format!("`{}` does not list `{}`", self.name, resource.name);
            return advise(Code::Ownership, head, message, "add it to the `resources`");
        }
        self.resources.extend((!self.resources.contains(&resource)).then_some(resource));
        let args = vec![
            self.node(ExprKind::Text(key.as_bytes().into()), Type::Str, span),
            self.truth(declared.is_shared, span),
        ];
        let acquired = self.call_intrinsic(Intrinsic::Acquire, Vec::new(), args, head)?;
        let outer = self.holding.replace((resource.name, head));
        let body = self.block(body, wanted);
        self.holding = outer;

        let (mut body, release) = (body?, self.call_intrinsic(Intrinsic::Release, Vec::new(), Vec::new(), head)?);
        self.before_jumps(&mut body, &release, false);
        let (ty, mut parts) = (body.ty.clone(), vec![acquired, body]);
        self.then(&mut parts, vec![release], span);
        Ok(as_written(self.node(ExprKind::Block(parts), ty, span)))
    }

    /// An effect's state is one thing, so only one thread may move it.
    pub(super) fn refuse_shared_states(&self, body: &Expr) -> Outcome<()> {
        for task in body.descendants().filter(|node| matches!(node.kind, ExprKind::Start(_))) {
            if let Some(step) = task.descendants().find(|node| matches!(node.kind, ExprKind::Transition(..))) {
                let message = format!("a task cannot use {}, since it has states", self.describe(&step.ty));
                let error = Diagnostic::error(Code::Effect, self.span(step), message);
                let help = "use it before or after the task, or `await` the task where it starts";
                return Err(error.with_label(self.span(task), "in this task").with_help(help).into());
            }
        }
        Ok(())
    }
}

fn rename(node: &mut Expr, from: Local, to: Local) {
    let locals: Vec<&mut Local> = match &mut node.kind {
        ExprKind::Local(local) => vec![local],
        ExprKind::Assign(place, _) | ExprKind::Mutate(place, ..) => vec![&mut place.root],
        ExprKind::Call(call) => {
            let places =
                call.args.iter_mut().filter_map(|arg| if let Arg::Place(place) = arg { Some(place) } else { None });
            places.map(|place| &mut place.root).collect()
        }
        ExprKind::Loop(looped) => looped.scope.iter_mut().collect(),
        ExprKind::Hole { scope, .. } => scope.iter_mut().collect(),
        _ => Vec::new(),
    };
    locals.into_iter().filter(|local| **local == from).for_each(|local| *local = to);
}
