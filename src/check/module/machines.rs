//! Lowers a `machine` to the function that performs any one of its runs; `ir::Machine` describes that function.

use std::sync::Arc;

use super::Checker;
use crate::check::failure::{Outcome, advise, distinct};
use crate::check::lower;
use crate::check::resolve::signature;
use crate::check::resolve::types::type_name;
use crate::diagnostic::{Code, Span};
use crate::ir::{
    Arg, BinaryOp, Body, Call, Counter, DataType, Ending, Expr, ExprKind, Field, Function, FunctionKind, Local,
    LocalInfo, Loop, Name, Origin, Param, Passing, Place, Prim, Site, Type, Variant, VariantShape,
};
use crate::syntax::ast;

/// An `init` or a `transition`.
struct Move {
    callee: Arc<Function>,
    /// Of its name in the machine.
    span: Span,
    /// A spec function of its parameters that is its `req`, if it has one.
    guard: Option<Arc<Function>>,
    /// The types of its parameters, but for the state.
    arguments: Vec<Type>,
}

impl Checker<'_> {
    /// It comes after every function is final, since nothing can name a machine.
    pub(super) fn lower_machine(&mut self, entry: usize) -> Outcome<()> {
        let (item, name) = (self.entries[entry].item, self.entries[entry].declared.name);
        let ast::ItemKind::Machine(written) = &item.kind else { return Ok(()) };
        signature::require_attributes(&item.attributes, &[], "a machine")?;
        // A step's guard is its `req`, wherever that is written.
        let steps = written.inits.iter().chain(&written.transitions).filter_map(|path| self.function_named(path).ok());
        let files: Vec<_> =
            steps.filter_map(|step| Some(self.environment.imported_function(step)?.spans[0].file)).collect();
        self.files_read.extend(files);
        let (state, environment) = (self.read_type(entry, &[], &written.state)?, &self.environment);
        if written.inits.is_empty() {
            let help = "name a function that returns the first state: `init new;`";
            return advise(Code::Contract, written.name.span, format!("`{name}` has no `init`"), help);
        }
        let moves = |paths: &[ast::Path], is_transition| -> Outcome<Vec<Move>> {
            distinct(paths.iter().map(|path| path.last()), if is_transition { "transition" } else { "init" })?;
            paths.iter().map(|path| self.checked_move(name, path, &state, is_transition)).collect()
        };
        let (inits, transitions) = (moves(&written.inits, false)?, moves(&written.transitions, true)?);
        let claims: Vec<&ast::Expr> = written.invariants.iter().map(|clause| &clause.expr).collect();
        let (invariants, mut uses) =
            lower::claims_about(environment, name, ("self".into(), &state, &written.state), &claims)?;

        let part = |suffix: &str| Name { item: format!("{name}.{suffix}").into(), ..name };
        let wrapper = DataType {
            is_struct: true,
            invariants,
            ..DataType::choice(name, vec![variant(name, std::slice::from_ref(&state))])
        };
        let listed = |moves: &[Move]| moves.iter().map(|each| variant(each.callee.name, &each.arguments)).collect();
        // An enum needs a variant, so a machine without transitions takes no steps of the other type.
        let steps = if transitions.is_empty() { &inits } else { &transitions };
        let types =
            [wrapper, DataType::choice(part("init"), listed(&inits)), DataType::choice(part("step"), listed(steps))];
        uses.generated.extend(inits.iter().chain(&transitions).filter_map(|each| each.guard.clone()));

        let function = lower::blank(environment, name, written.name.span, FunctionKind::Machine);
        let writer = Writer { function, span: written.name.span, state };
        let function =
            writer.run([part("init"), part("step")].map(|name| Type::Data(name, [].into())), &inits, &transitions);
        uses.mentions.iter().try_for_each(|(name, span)| environment.require(*name, *span))?;
        self.environment.own.data.extend(types.map(|data| (data.name, Arc::new(data))));
        let made = &mut self.entries[entry].made;
        (made.function, made.interface) = (Some(Arc::new(Function { origin: self.origin, ..function })), uses);
        Ok(())
    }

    fn checked_move(&self, machine: Name, path: &ast::Path, state: &Type, is_transition: bool) -> Outcome<Move> {
        let name = self.function_named(path)?;
        self.environment.require(name, path.span)?;
        let refuse = |why: &str, help: String| advise(Code::Type, path.span, format!("`{name}` {why}"), help);
        let spelled = type_name(state, &[], crate::ir::Spelling::Thermite);
        let shape = format!(
            "give it the form `fn {name}({}…) -> {spelled}`",
            if is_transition { format!("state: {spelled}, ") } else { String::new() }
        );
        let own = self.positions.get(&name).and_then(|entry| self.entries[*entry].made.function.as_ref());
        let callee = own.or_else(|| self.environment.imported_function(name)).cloned();
        let Some(callee) = callee.filter(|callee| callee.kind == FunctionKind::Code) else {
            return refuse("is not a `fn` or an `atom`", shape);
        };
        let mut arguments: Vec<Type> =
            callee.locals[..callee.params.len()].iter().map(|local| local.ty.clone()).collect();
        if matches!(callee.body, Body::Slag(..) | Body::Boundary { .. }) {
            return refuse(
                "is taken on trust, and a machine's steps must be proved",
                "give it a body that forge proves".into(),
            );
        } else if !callee.type_params.is_empty() || callee.outputs().count() > 1 {
            return refuse("is generic or has a `&mut` parameter, so it cannot be a step", shape);
        } else if !self.environment.signature(name).protocols.is_empty() {
            return refuse(
                "has an effect with states, which a machine does not follow",
                "keep that state in the machine's own".into(),
            );
        } else if callee.result_type() != state {
            return refuse("does not return the machine's state", shape);
        } else if is_transition && (arguments.is_empty() || arguments.remove(0) != *state) {
            return refuse("does not take the machine's state first", shape);
        }
        let guard_name = Name {
            item: format!("{machine}.{}.{name}", if is_transition { "step" } else { "init" }).into(),
            ..machine
        };
        let guard =
            callee.requires.iter().map(|clause| clause.expr.clone()).reduce(|all, next| all.with(BinaryOp::And, &next));
        let guard = guard.map(|holds| {
            let kind = FunctionKind::Spec { opaque: false };
            let mut guard = Function {
                origin: Origin::Generated,
                params: callee.params.iter().map(|param| Param { passing: Passing::Value, ..*param }).collect(),
                result: callee.result,
                locals: callee.locals.clone(),
                body: Body::Code(holds),
                spans: callee.spans.clone(),
                ..lower::blank(&self.environment, guard_name, path.span, kind)
            };
            guard.locals[callee.result.index()].ty = Type::Bool;
            Arc::new(guard)
        });
        Ok(Move { callee, span: path.span, guard, arguments })
    }
}

fn variant(name: Name, types: &[Type]) -> Variant {
    let field = |(at, ty): (usize, &Type)| Field { name: at.to_string().into(), ty: ty.clone(), boxed: false };
    let shape = if types.is_empty() { VariantShape::Unit } else { VariantShape::Tuple };
    Variant { name: name.item, shape, fields: types.iter().enumerate().map(field).collect() }
}

struct Writer {
    function: Function,
    /// Of the nodes that are being written.
    span: Span,
    state: Type,
}

impl Writer {
    fn run(mut self, [init_type, step_type]: [Type; 2], inits: &[Move], transitions: &[Move]) -> Function {
        let init = self.local(Some("init"), init_type);
        let steps = self.local(Some("steps"), Type::Seq(step_type.clone().into()));
        self.function.params = [init, steps].map(|local| Param { local, passing: Passing::Value }).into();
        self.function.result = self.local(None, Type::unit());
        let held = self.local(None, Type::Data(self.function.name, [].into()));
        let [start, end, index] = [(); 3].map(|()| self.local(None, Type::U64));
        let step = self.local(None, step_type.clone());

        let nothing = self.block(Vec::new());
        let stop = self.node(ExprKind::Return(nothing.into()), self.function.local(held).ty.clone());
        let first = self.choose(init, inits, None, stop);
        let skip = self.block(Vec::new());
        let next = self.choose(step, transitions, Some(held), skip);

        let (zero, list) = (self.node(ExprKind::Int(0.into()), Type::U64), self.read(steps));
        let (count, from) = (self.node(ExprKind::Prim(Prim::Len, vec![list]), Type::U64), self.read(start));
        let mut body: Vec<Expr> = [(held, first), (start, zero), (end, count), (index, from)]
            .map(|(local, value)| self.bind(local, value))
            .into();
        let [left, right, list, at] = [index, end, steps, index].map(|local| self.read(local));
        let condition = self.node(ExprKind::Binary(BinaryOp::Lt, left.into(), right.into()), Type::Bool);
        let element = self.node(ExprKind::Prim(Prim::Element, vec![list, at]), step_type);
        let turn = vec![self.bind(step, element), next];
        // With nothing in scope nothing is inferred, so the machine's invariant has to carry itself.
        let (ending, turn) = (Ending::Counter(Counter { index, start, end }), self.block(turn));
        let looped = Loop { number: 1, invariants: Vec::new(), ending, condition, body: turn, scope: Vec::new() };
        body.push(self.node(ExprKind::Loop(looped.into()), Type::unit()));
        self.function.body = Body::Code(self.block(body));
        self.function
    }

    /// Makes the move that `chosen` names if its guard holds, and else does `otherwise`.
    fn choose(&mut self, chosen: Local, moves: &[Move], held: Option<Local>, otherwise: Expr) -> Expr {
        let whole = self.span;
        let chain = moves.iter().enumerate().rfold(otherwise, |otherwise, (variant, each)| {
            self.span = each.span;
            let subject = self.read(chosen).into();
            let mut test = self.node(ExprKind::Is(subject, variant as u32), Type::Bool);
            if let Some(guard) = &each.guard {
                let holds = self.call(guard, each, (chosen, variant as u32), held).into();
                test = self.node(ExprKind::Binary(BinaryOp::And, test.into(), holds), Type::Bool);
            }
            let after = self.call(&each.callee, each, (chosen, variant as u32), held);
            let mut then = self.node(ExprKind::Construct(0, vec![after]), Type::Data(self.function.name, [].into()));
            if let Some(root) = held {
                then = self.node(ExprKind::Assign(Place { root, steps: Vec::new() }, then.into()), Type::unit());
            }
            let ty = then.ty.clone();
            self.node(ExprKind::If(test.into(), then.into(), otherwise.into()), ty)
        });
        self.span = whole;
        chain
    }

    fn call(&mut self, callee: &Function, each: &Move, (chosen, variant): (Local, u32), held: Option<Local>) -> Expr {
        let state = held.map(|held| (held, 0, 0, self.state.clone()));
        let parts =
            state.into_iter().chain((0..).zip(&each.arguments).map(|(field, ty)| (chosen, variant, field, ty.clone())));
        let args = parts.map(|(local, variant, field, ty)| {
            let of = self.read(local).into();
            Arg::Value(self.node(ExprKind::Field { of, variant, field }, ty))
        });
        let call = Call { callee: callee.name, type_args: Vec::new(), evidence: Vec::new(), args: args.collect() };
        self.node(ExprKind::Call(call.into()), callee.result_type().clone())
    }

    fn local(&mut self, name: Option<&str>, ty: Type) -> Local {
        self.function.add_local(LocalInfo { name: name.map(Into::into), ty, ghost: false })
    }

    fn node(&mut self, kind: ExprKind, ty: Type) -> Expr {
        self.function.spans.push(self.span);
        Expr::new(kind, ty, Site(self.function.spans.len() as u32 - 1))
    }

    fn read(&mut self, local: Local) -> Expr {
        self.node(ExprKind::Local(local), self.function.local(local).ty.clone())
    }

    fn bind(&mut self, local: Local, value: Expr) -> Expr {
        self.node(ExprKind::Let(local, value.into()), Type::unit())
    }

    fn block(&mut self, statements: Vec<Expr>) -> Expr {
        self.node(ExprKind::Block(statements), Type::unit())
    }
}
