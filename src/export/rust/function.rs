//! One function: the names of its variables, and its signature, contract and body put together for the dialect.

use rustc_hash::FxHashMap;

use super::dialect::{Definition, Dialect, Parameter, Routine};
use super::text::{Names, fill};
use super::types::{Shape, shape};
use super::{Crate, Refusal, Written};
use crate::ir::{BinaryOp, Body, Call, Clause, Expr, ExprKind, Function, Local, Measure, Passing, Type};

pub struct Text {
    pub text: String,
    /// Positions in the crate's functions.
    pub callees: Vec<usize>,
}

/// Which of a parameter's values its name means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Entry,
    Body,
    Exit,
}

pub struct Writer<'w, 'a> {
    pub whole: &'w mut Crate<'a>,
    pub dialect: &'static Dialect,
    pub function: &'w Function,
    pub moment: Moment,
    /// The variables that a contract binds, each with how it is read and the type that it has there.
    pub bound: FxHashMap<Local, (String, Type)>,
    /// For each loop around, the statement that ends a turn.
    pub steps: Vec<String>,
    /// By local: in the body, and of a parameter on entry.
    pub names: Vec<String>,
    pub first_names: Vec<String>,
    pub scope: Names,
    type_arguments: Vec<Type>,
    callees: Vec<usize>,
}

pub fn write(whole: &mut Crate, function: &Function, position: usize, is_root: bool) -> Written<Text> {
    let ((_, type_arguments), name) = whole.functions.get_index(position).expect("it has been mentioned");
    let (name, type_arguments) = (name.clone(), type_arguments.clone());
    // Named before the variables, which must not hide them.
    for node in function.expressions().flat_map(Expr::descendants) {
        if let ExprKind::Call(call) = &node.kind
            && is_finite(whole, function, &type_arguments, call)
        {
            whole.mention((call.callee, call.type_args.clone()));
        }
    }
    let harness = is_root.then(|| whole.names.fresh(&format!("check_{name}")));
    let mut scope = whole.names.clone();
    let names: Vec<String> = (function.locals.iter().enumerate())
        .map(|(at, local)| match local.name {
            _ if at == function.result.index() => "result".into(),
            name => scope.fresh(&name.map_or("t".into(), |name| name.to_lowercase())),
        })
        .collect();
    let mut writer = Writer {
        dialect: whole.dialect,
        whole,
        function,
        moment: Moment::Entry,
        bound: FxHashMap::default(),
        steps: Vec::new(),
        first_names: names.clone(),
        names,
        scope,
        type_arguments,
        callees: Vec::new(),
    };
    let text = if function.is_spec() { writer.definition(name) } else { writer.routine(name, harness) };
    let place = Some((function.name, function.span(Function::NAME_SITE)));
    let text = text.map_err(|refusal| Refusal { place: refusal.place.or(place), ..refusal })?;
    Ok(Text { text, callees: writer.callees })
}

/// Recursion at other types could need instances without end.
fn is_finite(whole: &Crate, caller: &Function, own: &[Type], call: &Call) -> bool {
    call.type_args.is_empty() || call.type_args == own || !whole.program.cycle(caller.name).contains(&call.callee)
}

impl Writer<'_, '_> {
    pub fn shape(&self, ty: &Type) -> Written<Shape> {
        Ok(shape(self.whole.program, ty)?)
    }

    /// Gives a refusal that has no place yet that of `expr`.
    pub fn at<T>(&self, expr: &Expr, written: Written<T>) -> Written<T> {
        let place = Some((self.function.name, self.function.span(expr.site)));
        written.map_err(|refusal| Refusal { place: refusal.place.or(place), ..refusal })
    }

    pub fn callee(&mut self, call: &Call) -> Written<String> {
        if !is_finite(self.whole, self.function, &self.type_arguments, call) {
            return Err("recursion at another type".into());
        }
        let position = self.whole.mention((call.callee, call.type_args.clone()));
        self.callees.push(position);
        Ok(self.whole.functions[position].clone())
    }

    pub fn passing(&self, local: Local) -> Option<Passing> {
        self.function.params.get(local.index()).map(|param| param.passing)
    }

    pub fn is_changed(&self, local: Local) -> bool {
        let nodes = self.function.code().into_iter().flat_map(Expr::descendants);
        nodes.flat_map(Expr::places).any(|place| place.root == local)
    }

    /// An inferred clause only helps the proof, so one that cannot be carried is left out.
    pub fn clauses(&mut self, clauses: &[Clause]) -> Written<Vec<String>> {
        let each = clauses.iter().map(|clause| (clause.inferred, self.logic(&clause.expr, &Type::Bool)));
        each.filter(|(is_inferred, written)| written.is_ok() || !is_inferred).map(|(_, written)| written).collect()
    }

    pub fn measure(&mut self, measure: Option<&Measure>) -> Written<Vec<String>> {
        let parts = measure.filter(|_| self.dialect.is_deductive).into_iter().flat_map(|measure| &measure.parts);
        Vec::from_iter(parts).into_iter().map(|part| self.logic(part, &Type::Exact)).collect()
    }

    fn own_measure(&mut self) -> Written<Vec<String>> {
        let function = self.function;
        let is_needed = !self.whole.program.cycle(function.name).is_empty() && !function.may_diverge();
        self.measure(function.measure.as_ref().filter(|_| is_needed))
    }

    /// Given a negative for a natural, it is zero, as it is when forge runs it.
    fn definition(&mut self, name: String) -> Written<String> {
        let function = self.function;
        if let Some(clause) = function.requires.first() {
            return self.at(&clause.expr, Err("a spec function's `req`".into()));
        }
        let (mut params, mut negatives) = (Vec::new(), Vec::new());
        for param in &function.params {
            let (name, written) = (self.names[param.local.index()].clone(), &function.local(param.local).ty);
            let ty = super::logic::unbounded(written);
            params.push(format!("{name}: {}", self.logic_type(&ty)?));
            self.bound.insert(param.local, (name, ty));
            negatives.extend(
                (*written == Type::Natural).then(|| function.read(param.local).with(BinaryOp::Lt, &Expr::exact(0))),
            );
        }
        let result = super::logic::unbounded(function.result_type());
        let mut body = self.logic(function.code().ok_or("a spec function without a body")?, &result)?;
        if let Some(negative) = negatives.into_iter().reduce(|either, or| either.with(BinaryOp::Or, &or)) {
            body = fill(
                "if #0 {\n#1\n} else {\n#2\n}",
                &[&self.logic(&negative, &Type::Bool)?, &self.zero(&result)?, &body],
            );
        }
        let (result, measure) = (self.logic_type(&result)?, self.own_measure()?);
        Ok((self.dialect.definition)(&Definition { name, params: params.join(", "), result, measure, body }))
    }

    fn routine(&mut self, name: String, harness: Option<String>) -> Written<String> {
        let function = self.function;
        let (mut params, mut copies) = (Vec::new(), String::new());
        for param in &function.params {
            let (at, ty) = (param.local.index(), &function.local(param.local).ty);
            let (name, owned, shape) = (self.names[at].clone(), self.whole.type_name(ty, "i128")?, self.shape(ty)?);
            let (lent, written) = match ty.element() {
                _ if param.passing.is_mutable() => ("&mut ", owned),
                Some(element) => ("&", format!("[{}]", self.whole.type_name(element, "i128")?)),
                None => (if shape == Shape::Holder { "&" } else { "" }, owned),
            };
            if param.passing.is_mutable() {
                self.first_names[at] = self.scope.fresh(&format!("{name}_on_entry"));
            } else if self.is_changed(param.local) {
                let value = self.copy(&name, ty, true)?;
                self.names[at] = self.scope.fresh(&format!("{name}_now"));
                copies += &format!("let mut {} = {value};\n", self.names[at]);
            }
            let old = param.passing.is_mutable().then(|| self.first_names[at].clone());
            params.push(Parameter { name, ty: format!("{lent}{written}"), old, lent, any: self.whole.any(ty)? });
        }
        let (requires, measure) = (self.clauses(&function.requires)?, self.own_measure()?);
        self.moment = Moment::Exit;
        let ensures = self.clauses(&function.ensures)?;
        self.moment = Moment::Body;
        let ty = function.result_type();
        let body = match &function.body {
            Body::Code(body) => Some(copies + &self.statements(body, ty)?),
            Body::Slag(..) | Body::Boundary { .. } => None,
            _ => return Err("a function without a body".into()),
        };
        let result = Some(("result".into(), self.whole.type_name(ty, "i128")?)).filter(|_| !ty.is_unit());
        let (any_result, may_diverge, bound) = (self.whole.any(ty)?, function.may_diverge(), self.whole.bound);
        let routine =
            Routine { name, params, result, any_result, requires, ensures, measure, may_diverge, body, harness, bound };
        Ok((self.dialect.function)(&routine))
    }
}
