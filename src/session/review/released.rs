//! The hash under which the first release stored a review: postcard's bytes of the contract's IR as it was then.
//! It is frozen here, and serves only to recognise those reviews. It has none for a form that came later.

use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use serde::Serialize;

use crate::ir::{
    Arg, BinaryOp, Body, Call, Clause, Domain, Evidence, Expr, ExprKind, Function, ImplId, Instance, LocalInfo, Name,
    Origin, Program, Site, Type,
};

type Hash = [u8; 32];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Definition {
    Function(Name),
    Type(Name),
}

/// One definition's bytes, and the others that it names.
struct Encoder<'a> {
    program: &'a Program,
    /// The recursion scheme whose name is being worked out, from its body without sites.
    unnamed: Option<Name>,
    /// The release left a site unused before each of these, one for each use of a scheme.
    gaps: Vec<Site>,
    bytes: Vec<u8>,
    mentions: IndexSet<Definition>,
    /// Each counts as one more mention.
    reliances: Vec<Reliance>,
}

/// A method or a law that the release took a function's proof to rest on, though no call names it.
#[derive(Serialize)]
struct Reliance {
    site: u32,
    name: Name,
    type_args: Vec<Type>,
    optional: bool,
}

pub fn contract_hash(program: &Program, function: Name) -> Option<String> {
    let (mut found, mut graph) = (IndexSet::from([Definition::Function(function)]), DiGraph::<Hash, ()>::new());
    let mut edges = Vec::new();
    while let Some(&definition) = found.get_index(graph.node_count()) {
        let mut encoder = Encoder::new(program);
        match definition {
            Definition::Function(name) => encoder.function(program.get(name)?)?,
            Definition::Type(name) => encoder.data(name),
        }
        let own: Hash = blake3::hash(&encoder.bytes).into();
        let is_marked = matches!(definition, Definition::Function(name) if may_overflow(program, name));
        let from = graph.add_node(if is_marked { hash(&own) } else { own });
        let relied_on = encoder.reliances.iter().map(|reliance| Definition::Function(reliance.name));
        edges.extend(
            encoder.mentions.into_iter().chain(relied_on).map(|to| (from, NodeIndex::new(found.insert_full(to).0))),
        );
    }
    graph.extend_with_edges(edges);
    // A component comes after all that it reaches, while its own members are still zero.
    let mut sealed = vec![Hash::default(); graph.node_count()];
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let reached = component.iter().flat_map(|member| graph.neighbors(*member)).map(|node| sealed[node.index()]);
        let mut parts: Vec<Hash> = component.iter().map(|member| graph[*member]).chain(reached).collect();
        parts.sort_unstable();
        let shared = hash(&parts);
        for member in &component {
            sealed[member.index()] = if component.len() == 1 { shared } else { hash(&(graph[*member], shared)) };
        }
    }
    Some(blake3::Hash::from_bytes(sealed[0]).to_string())
}

fn hash(content: &impl Serialize) -> Hash {
    blake3::hash(&bytes(content)).into()
}

fn bytes(content: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(content).expect("a vector takes any plain data")
}

/// Whether one of the user's implementations of a trait's method has arithmetic or a call of code.
fn may_overflow(program: &Program, method: Name) -> bool {
    use BinaryOp::{Add, Div, Mul, Rem, Sub};
    let is_risky = |node: &Expr| match &node.kind {
        ExprKind::Binary(Add | Sub | Mul | Div | Rem, ..) | ExprKind::Negate(_) => matches!(node.ty, Type::Int(_)),
        ExprKind::Call(call) => !program.get(call.callee).is_some_and(|callee| callee.is_spec()),
        _ => false,
    };
    let own = program.impls().filter_map(|each| program.get(each.method(method)?));
    own.filter(|function| function.origin == Origin::User)
        .any(|function| function.code().is_some_and(|body| body.descendants().any(is_risky)))
}

/// A call of a trait's method named the `impl`'s, where that is known.
fn target(program: &Program, call: &Call) -> Instance {
    let Call { callee, type_args, evidence, .. } = call;
    let written = || Instance { name: *callee, type_args: type_args.to_vec(), evidence: evidence.to_vec() };
    program.resolve(*callee, type_args, evidence).unwrap_or_else(written)
}

fn is_scheme(function: &Function) -> bool {
    function.origin == Origin::Generated && function.name.module.starts_with("scheme ")
}

/// How many of a scheme's arguments are not captured.
fn own_arguments(scheme: Name) -> usize {
    if scheme.item == "fold" { 2 } else { 1 }
}

impl Encoder<'_> {
    fn site(&self, site: Site) -> u32 {
        if self.unnamed.is_some() { 0 } else { site.0 + self.gaps.iter().filter(|gap| **gap <= site).count() as u32 }
    }
    fn new(program: &Program) -> Encoder<'_> {
        Encoder {
            program,
            unnamed: None,
            gaps: Vec::new(),
            bytes: Vec::new(),
            mentions: IndexSet::new(),
            reliances: Vec::new(),
        }
    }

    fn put(&mut self, content: impl Serialize) -> &mut Self {
        self.bytes.extend(bytes(&content));
        self
    }

    /// The function that stands for a `fold` or its kin is named after its content.
    fn name(&self, name: Name) -> Option<Name> {
        let function = self.program.get(name)?;
        if !is_scheme(function) {
            return Some(name);
        }
        let mut content = Encoder { unnamed: Some(name), ..Encoder::new(self.program) };
        content.locals(function.locals.iter().collect());
        let hash = blake3::hash(&content.expr(function.code()?)?.bytes).to_hex();
        Some(Name { module: format!("scheme {}", &hash[..32]).into(), ..name })
    }

    fn mention(&mut self, ty: &Type) -> &mut Self {
        if let Type::Data(name, _) = ty {
            self.mentions.insert(Definition::Type(*name));
        }
        ty.arguments().into_iter().fold(self, Encoder::mention)
    }

    fn data(&mut self, name: Name) {
        let data = self.program.data(name);
        self.put((name, &data.type_params, data.is_struct, data.sealed, data.variants.len()));
        for variant in &data.variants {
            self.put((variant.name, variant.shape, variant.fields.len()));
            variant
                .fields
                .iter()
                .for_each(|field| _ = self.put((field.name, &field.ty, field.boxed)).mention(&field.ty));
        }
        self.put(&data.invariants).mentions.extend(data.invariants.iter().copied().map(Definition::Function));
    }

    fn rely(&mut self, names: impl IntoIterator<Item = Name>, type_args: &[Type], optional: bool, site: Site) {
        let site = self.site(site);
        let reliance = |name| Reliance { site, name, type_args: type_args.to_vec(), optional };
        self.reliances.extend(names.into_iter().map(reliance));
    }

    /// None if a bound left no trace in the hash.
    fn rely_on_bounds(&mut self, function: &Function) -> Option<()> {
        for bound in function.bounds.iter().filter(|_| function.ties.forward.is_none()) {
            let Some(name) = bound.of_trait() else { continue };
            let declared = self.program.get_trait(name)?;
            let members = [&declared.methods[..], &declared.laws].concat();
            if members.contains(&function.name) {
                break;
            } else if members.is_empty() || !function.shows_body() && function.contract().next().is_none() {
                return None;
            }
            self.rely(members, &bound.types, true, Function::NAME_SITE);
        }
        Some(())
    }

    fn rely_on_impls(&mut self, function: &Function, expr: &Expr) -> Option<()> {
        let mut children = Vec::new();
        expr.each_child(&mut |child| children.push(child));
        children.into_iter().try_for_each(|child| self.rely_on_impls(function, child))?;
        let ExprKind::Call(call) = &expr.kind else { return Some(()) };
        let (program, called) = (self.program, target(self.program, call));
        let callee = program.get(called.name)?;
        let others =
            callee.within().filter(|its| Some(*its) != function.within()).and_then(|its| program.get_impl(its));
        if let Some(its) = others.filter(|its| !its.laws.contains(&function.name)) {
            self.rely(its.laws.clone(), &called.type_args, true, expr.site);
        }
        for (id, types, _) in called.evidence.iter().flat_map(Evidence::impls) {
            let ImplId::Declared(name) = id else { return None };
            let handed = program.get_impl(name)?;
            self.rely(handed.methods.iter().map(|(_, own)| *own), types, false, expr.site);
            self.rely(handed.laws.clone(), types, callee.is_spec(), expr.site);
        }
        Some(())
    }

    /// All of a function that shows its body, and of any other what its callers see.
    fn function(&mut self, function: &Function) -> Option<()> {
        let gaps = function.expressions().flat_map(Expr::descendants).filter_map(|expr| {
            let ExprKind::Call(call) = &expr.kind else { return None };
            let first_captured = match call.args.get(own_arguments(call.callee)) {
                Some(Arg::Value(captured)) => captured,
                Some(Arg::Place(_)) | None => expr,
            };
            (is_scheme(self.program.get(call.callee)?) && !is_scheme(function)).then_some(first_captured.site)
        });
        self.gaps = gaps.collect();
        let params: Vec<_> = function.params.iter().map(|param| (param.local, param.passing)).collect();
        self.put((
            self.name(function.name)?,
            function.kind,
            function.origin,
            function.spelling,
            &function.type_params,
            params,
        ));
        self.rely_on_bounds(function)?;
        self.rely(function.ties.parameters.clone(), &[], false, Function::NAME_SITE);
        function.contract().try_for_each(|root| self.rely_on_impls(function, root))?;
        if !function.shows_body() {
            let bound = function.contract().flat_map(Expr::descendants).filter_map(|expr| match expr.kind {
                ExprKind::Let(local, ..)
                | ExprKind::Quantify { variable: local, .. }
                | ExprKind::Count { element: local, .. } => Some(function.local(local)),
                _ => None,
            });
            self.locals(function.locals[..=function.result.index()].iter().chain(bound).collect());
            self.clauses(&function.requires)?.clauses(&function.ensures)?.put(&function.effects);
            return Some(());
        }
        self.put(function.result).locals(function.locals.iter().collect());
        let site = function.measure.as_ref().map(|measure| self.site(measure.site));
        self.clauses(&function.requires)?.clauses(&function.ensures)?.put(site);
        if let Some(measure) = &function.measure {
            self.list(&measure.parts)?;
        }
        let Body::Code(body) = &function.body else { return None };
        self.rely_on_impls(function, body)?;
        self.reliances.retain(|reliance| !(reliance.optional && function.is_spec()));
        let implements = function.ties.implements.as_ref().map(|it| (it.method, &it.target));
        let ties = bytes(&(&function.ties.goal_kinds, &self.reliances, implements, &function.ties.parameters));
        self.put((&function.effects, &function.used_effects, 0u8)).expr(body)?.bytes.extend(ties);
        // It is no parameter's contract, and passes no closure.
        self.put([0u8; 2]);
        Some(())
    }

    fn locals(&mut self, locals: Vec<&LocalInfo>) {
        self.put(locals.len());
        locals.into_iter().for_each(|local| _ = self.put((local.name, &local.ty, local.ghost)).mention(&local.ty));
    }

    fn clauses(&mut self, clauses: &[Clause]) -> Option<&mut Self> {
        clauses.iter().try_fold(self.put(clauses.len()), |encoder, clause| {
            encoder.put((encoder.site(clause.site), clause.number, clause.part, clause.inferred)).expr(&clause.expr)
        })
    }

    fn arguments(&mut self, arguments: &[Arg]) -> Option<&mut Self> {
        arguments.iter().try_fold(self.put(arguments.len()), |encoder, argument| match argument {
            Arg::Value(value) => encoder.put(0u8).expr(value),
            Arg::Place(_) => None,
        })
    }

    fn list(&mut self, parts: &[Expr]) -> Option<&mut Self> {
        parts.iter().try_fold(self.put(parts.len()), Encoder::expr)
    }

    fn expr(&mut self, expr: &Expr) -> Option<&mut Self> {
        match &expr.kind {
            ExprKind::Bool(truth) => self.put((0u8, truth)),
            ExprKind::Int(number) => self.put((1u8, number)),
            ExprKind::Text(text) => self.put((2u8, text)),
            ExprKind::Local(local) => self.put((3u8, local)),
            ExprKind::Old(local) => self.put((4u8, local)),
            ExprKind::Not(operand) => self.put(5u8).expr(operand)?,
            ExprKind::Negate(operand) => self.put(6u8).expr(operand)?,
            ExprKind::Cast(operand, to) => self.put(7u8).expr(operand)?.put(to),
            ExprKind::Binary(op, left, right) => self.put((8u8, op)).expr(left)?.expr(right)?,
            ExprKind::Prim(prim, operands) => self.put((9u8, prim)).list(operands)?,
            ExprKind::Construct(variant, fields) => self.put((10u8, variant)).list(fields)?,
            ExprKind::Is(of, variant) => self.put(11u8).expr(of)?.put(variant),
            ExprKind::Field { of, variant, field } => self.put(12u8).expr(of)?.put((variant, field)),
            ExprKind::If(test, then, otherwise) => self.put(13u8).expr(test)?.expr(then)?.expr(otherwise)?,
            ExprKind::Block(parts) => self.put(14u8).list(parts)?,
            ExprKind::Let(local, value) => self.put((15u8, local)).expr(value)?,
            ExprKind::Assign(place, value) => self.put((16u8, place)).expr(value)?,
            ExprKind::Call(call) if self.unnamed == Some(call.callee) => {
                // What it captures, and its type arguments, were added after it was named.
                let own = call.args.get(..own_arguments(call.callee))?;
                self.put((18u8, "", call.callee.item, 0u8)).arguments(own)?
            }
            ExprKind::Call(call) => {
                let Instance { name, type_args, .. } = target(self.program, call);
                self.mentions.insert(Definition::Function(name));
                type_args.iter().for_each(|ty| _ = self.mention(ty));
                self.put((18u8, self.name(name)?, type_args)).arguments(&call.args)?
            }
            ExprKind::Return(value) => self.put(24u8).expr(value)?,
            ExprKind::Assert { clauses, by: None } => self.put(25u8).clauses(clauses)?.put(0u8),
            ExprKind::Quantify { quantifier, variable, domain, body } => {
                self.put((29u8, quantifier, variable));
                match domain {
                    Domain::Range(lo, hi) => self.put(0u8).expr(lo)?.expr(hi)?.expr(body)?,
                    Domain::Type => self.put(1u8).expr(body)?,
                    Domain::Wider(_) => return None,
                }
            }
            ExprKind::Count { sequence, element, predicate } => {
                self.put(30u8).expr(sequence)?.put(element).expr(predicate)?
            }
            ExprKind::Conform(operand) => self.put(31u8).expr(operand)?,
            _ => return None,
        };
        Some(self.put((&expr.ty, self.site(expr.site), expr.written)).mention(&expr.ty))
    }
}
