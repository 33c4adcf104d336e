//! `fold`, `map`, `for_all` and `exists` over a recursive enum. Each use becomes a spec function that recurses on the
//! value's fields, and is named by its content, so two uses that are written alike are one function.

use std::sync::Arc;

use indexmap::IndexMap;

use super::combinators::closure;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise};
use crate::ir::Marks;

use crate::check::resolve::types::is_written_with;
use crate::diagnostic::{Code, Span};
use crate::ir::{
    Arg, BinaryOp, Body, Call, Evidence, Expr, ExprKind, Function, FunctionKind, Local, LocalInfo, Measure, Name,
    Origin, Param, Passing, Prim, Site, Spelling, Type,
};
use crate::syntax::ast;

/// One use, while the body of its function is lowered among the enclosing function's locals.
struct Scheme<'w> {
    /// Until the content is known, the module is empty.
    name: Name,
    subject: Local,
    /// A fold's starting value.
    start: Option<Local>,
    result: Type,
    closure: &'w ast::Expr,
    span: Span,
}

impl Lowerer<'_> {
    pub(super) fn scheme(&mut self, name: &str, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let value = self.content(&args[0], &mut Marks::default())?;
        let ty = self.needed_type(&value)?;
        let variants = match &ty {
            Type::Data(data, _) if !self.environment.data(*data).is_struct => {
                self.environment.data(*data).variants.len() as u32
            }
            _ => {
                let help = "for a slice there are `forall_in`, `exists_in` and `count_where`, or write a recursive spec function";
                return advise(
                    Code::Type,
                    args[0].span,
                    format!("`{name}` takes a recursive enum, but this is {}", self.describe(&ty)),
                    help,
                );
            }
        };
        let start = (name == "fold").then(|| self.expr(&args[1], None)).transpose()?;
        let result = match &start {
            Some(start) => self.computed(&start.ty),
            None if name == "map" => ty.clone(),
            None => Type::Bool,
        };
        let extent = self.extent();
        let scheme = Scheme {
            name: Name { module: "".into(), item: name.into() },
            subject: self.declare(None, (ty, None), Access::Fixed),
            start: start.is_some().then(|| self.declare(None, (result.clone(), None), Access::Fixed)),
            result: result.clone(),
            closure: &args[args.len() - 1],
            span,
        };
        let mut body = self.case(&scheme, variants - 1)?;
        for variant in (0..variants - 1).rev() {
            let (subject, case) = (self.read(scheme.subject, span), self.case(&scheme, variant)?);
            let test = self.node(ExprKind::Is(subject.into(), variant), Type::Bool, span);
            body = self.choice(test, case, body, span);
        }
        let bounds = self.bounds_used(&mut body);
        let (function, captured) = self.lifted(&scheme, body, extent.locals, &bounds);
        self.truncate(extent);
        let captured: Vec<Expr> = captured.into_iter().map(|(kind, ty)| self.node(kind, ty, span)).collect();
        let mut call = function.called_with([value].into_iter().chain(start).chain(captured).collect());
        if let ExprKind::Call(call) = &mut call.kind {
            call.evidence = bounds.into_iter().map(|position| Evidence::Bound(position as u16)).collect();
        }
        self.uses.generated.push(Arc::new(function));
        Ok(self.node(call.kind, result, span))
    }

    /// The positions of the enclosing bounds that `body` needs, to which its evidence then refers in that order.
    fn bounds_used(&self, body: &mut Expr) -> Vec<usize> {
        let given = body.descendants().filter_map(Expr::as_call).flat_map(|call| &call.evidence);
        let all = given.flat_map(|evidence| evidence.impls().flat_map(|(.., inner)| inner).chain([evidence]));
        let named: Vec<&Evidence> = all.collect();
        let is_named = |position: &usize| named.contains(&&Evidence::Bound(*position as u16));
        // Evidence is closed under ancestors, so these are too.
        let used: Vec<usize> = (0..self.owner.bounds.len()).filter(is_named).collect();
        let renumbered = |position| Evidence::Bound(used.partition_point(|other| *other < position) as u16);
        let given: Vec<Evidence> = (0..self.owner.bounds.len()).map(renumbered).collect();
        body.rewrite(&mut |node| {
            if let ExprKind::Call(call) = &mut node.kind {
                call.evidence.iter_mut().for_each(|each| *each = each.substitute(&[], &given));
            }
        });
        used
    }

    fn recursion(&mut self, scheme: &Scheme, on: Expr, start: Option<Expr>) -> Expr {
        let args = [on].into_iter().chain(start).map(Arg::Value).collect();
        let call = Call { callee: scheme.name, type_args: Vec::new(), evidence: Vec::new(), args };
        self.node(ExprKind::Call(call.into()), scheme.result.clone(), scheme.span)
    }

    fn closure_on(&mut self, scheme: &Scheme, arguments: Vec<Expr>, want: &Type) -> Outcome<Expr> {
        let (params, body) = closure(scheme.closure, arguments.len())?;
        let (lets, body) = self.closure_body(params, arguments, body, Some(want))?;
        Ok(self.after(lets, body, scheme.span))
    }

    /// The function's value on one variant. A field of the enum's own type is a child, and any other is an element.
    fn case(&mut self, scheme: &Scheme, variant: u32) -> Outcome<Expr> {
        let (span, own) = (scheme.span, self.locals[scheme.subject.index()].ty.clone());
        let mut fields = Vec::new();
        for position in 0..self.environment.fields(&own, variant).len() as u32 {
            let subject = self.read(scheme.subject, span);
            fields.push(self.field(subject, variant, position, span));
        }
        if let Some(nested) =
            fields.iter().find(|field| field.ty != own && self.environment.holds_recursive_data(&field.ty))
        {
            let message = format!("`{}` cannot reach into a field of {}", scheme.name, self.describe(&nested.ty));
            return advise(Code::Type, span, message, "write a recursive spec function with `match`");
        }
        if let Some(start) = scheme.start {
            return self.folded(scheme, fields, start, &own);
        }
        let mut parts = Vec::new();
        for field in fields {
            let want = if scheme.name.item == "map" { field.ty.clone() } else { Type::Bool };
            parts.push(if field.ty == own {
                self.recursion(scheme, field, None)
            } else {
                self.closure_on(scheme, vec![field], &want)?
            });
        }
        if scheme.name.item == "map" {
            return Ok(self.node(ExprKind::Construct(variant, parts), own, span));
        }
        let op = if scheme.name.item == "exists" { BinaryOp::Or } else { BinaryOp::And };
        let all = parts.into_iter().reduce(|earlier, next| self.test(op, earlier, next, span));
        Ok(all.unwrap_or_else(|| self.truth(op == BinaryOp::And, span)))
    }

    /// A closure of two parameters meets the elements from the last to the first. One of more takes a variant's
    /// elements and then its children's folds.
    fn folded(&mut self, scheme: &Scheme, fields: Vec<Expr>, start: Local, own: &Type) -> Outcome<Expr> {
        let mut total = self.read(start, scheme.span);
        if matches!(&scheme.closure.kind, ast::ExprKind::Closure { params, .. } if params.len() > 2) {
            let (children, mut arguments): (Vec<Expr>, Vec<Expr>) =
                fields.into_iter().partition(|field| field.ty == *own);
            for child in children {
                let start = self.read(start, scheme.span);
                arguments.push(self.recursion(scheme, child, Some(start)));
            }
            return if arguments.is_empty() { Ok(total) } else { self.closure_on(scheme, arguments, &scheme.result) };
        }
        for field in fields.into_iter().rev() {
            total = match field.ty == *own {
                true => self.recursion(scheme, field, Some(total)),
                false => self.closure_on(scheme, vec![field, total], &scheme.result)?,
            };
        }
        Ok(total)
    }

    /// `body` as a function of its own, and what it reads of the locals below `first`, which become parameters too.
    fn lifted(
        &self,
        scheme: &Scheme,
        mut body: Expr,
        first: usize,
        bounds: &[usize],
    ) -> (Function, Vec<(ExprKind, Type)>) {
        let outer = |node: &Expr| match node.kind {
            ExprKind::Local(local) if local.index() < first => Some((local, false)),
            ExprKind::Old(local) => Some((local, true)),
            _ => None,
        };
        let captured: IndexMap<(Local, bool), Type> =
            body.descendants().filter_map(|node| Some((outer(node)?, node.ty.clone()))).collect();
        let own = 1 + usize::from(scheme.start.is_some());
        let (parameters, inner) = (own + captured.len(), &self.locals[first..]);
        let types = inner[..own].iter().map(|local| &local.ty).chain(captured.values()).chain([&scheme.result]);
        let types = types.chain(inner[own..].iter().map(|local| &local.ty));
        let locals: Vec<LocalInfo> =
            types.map(|ty| LocalInfo { name: None, ty: self.computed(ty), ghost: true }).collect();
        let types = || locals.iter().map(|local| &local.ty).chain(body.descendants().flat_map(Expr::types));
        let is_used =
            |position: &usize| types().any(|ty| is_written_with(ty, &|part| *part == Type::Param(*position as u16)));
        let type_params =
            self.type_params[..(0..self.type_params.len()).rfind(is_used).map_or(0, |last| last + 1)].to_vec();
        let mut function = Function {
            name: scheme.name,
            kind: FunctionKind::Spec { opaque: false },
            origin: Origin::Generated,
            spelling: Spelling::Thermite,
            type_params,
            params: (0..parameters as u32)
                .map(|index| Param { local: Local(index), passing: Passing::Value })
                .collect(),
            result: Local(parameters as u32),
            locals,
            requires: Vec::new(),
            ensures: Vec::new(),
            measure: None,
            effects: Vec::new(),
            used_effects: Vec::new(),
            body: Body::Broken,
            bounds: bounds.iter().map(|position| self.owner.bounds[*position].clone()).collect(),
            summary: Default::default(),
            ties: Default::default(),
            spans: vec![scheme.span],
        };
        let moved = |local: Local| {
            Local((local.index() - first + if local.index() < first + own { 0 } else { captured.len() + 1 }) as u32)
        };
        body.rewrite(&mut |node| match (outer(node).and_then(|key| captured.get_index_of(&key)), &mut node.kind) {
            (Some(position), _) => *node = function.read(Local((own + position) as u32)),
            (_, ExprKind::Local(local) | ExprKind::Let(local, _)) => *local = moved(*local),
            (_, ExprKind::Quantify { variable: local, .. } | ExprKind::Count { element: local, .. }) => {
                *local = moved(*local)
            }
            _ => {}
        });
        let content =
            postcard::to_stdvec(&(&function.locals, &function.bounds, content(&body))).expect("the IR serialises");
        function.name.module = format!("scheme {}", &blake3::hash(&content).to_hex()[..32]).into();
        body.rewrite(&mut |node| {
            if let ExprKind::Call(call) = &mut node.kind
                && call.callee == scheme.name
            {
                let given =
                    call.args.drain(..).filter_map(|arg| if let Arg::Value(value) = arg { Some(value) } else { None });
                *node = function.called_with(
                    given.chain((own..parameters).map(|index| function.read(Local(index as u32)))).collect(),
                );
            }
        });
        let mut size = function.read(Local(0)).prim(Prim::Size, &[], Type::Exact);
        for tree in [&mut size, &mut body] {
            tree.rewrite(&mut |node| node.site = function.add_site(Function::NAME_SITE));
        }
        function.measure = Some(Measure { site: function.add_site(Function::NAME_SITE), parts: vec![size] });
        function.body = Body::Code(body);
        let read = |((local, is_old), ty)| (if is_old { ExprKind::Old(local) } else { ExprKind::Local(local) }, ty);
        (function, captured.into_iter().map(read).collect())
    }
}

/// The same for trees that differ only in their sites.
pub fn content(tree: &Expr) -> Vec<u8> {
    let mut tree = tree.clone();
    tree.rewrite(&mut |node| node.site = Site(0));
    postcard::to_stdvec(&tree).expect("the IR serialises")
}
