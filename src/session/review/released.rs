//! The hash under which the first release stored a review: postcard's bytes of the contract's IR as it was then.
//! It is frozen here, and serves only to recognise those reviews. It has none for a form that came later.

use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use serde::Serialize;

use crate::ir::{Arg, Body, Clause, Domain, Expr, ExprKind, Function, LocalInfo, Name, Origin, Program, Site, Type};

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
        let from = graph.add_node(blake3::hash(&encoder.bytes).into());
        edges.extend(encoder.mentions.into_iter().map(|to| (from, NodeIndex::new(found.insert_full(to).0))));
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
        Encoder { program, unnamed: None, gaps: Vec::new(), bytes: Vec::new(), mentions: IndexSet::new() }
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

    /// All of a spec function, and of any other what its callers see.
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
        if !function.is_spec() {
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
        // No effects, none used, the body's variant, and then six empty tables about traits and function values.
        self.put([0u8; 3]).expr(body)?.put([0u8; 6]);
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
                self.mentions.insert(Definition::Function(call.callee));
                call.type_args.iter().for_each(|ty| _ = self.mention(ty));
                self.put((18u8, self.name(call.callee)?, &call.type_args)).arguments(&call.args)?
            }
            ExprKind::Return(value) => self.put(24u8).expr(value)?,
            ExprKind::Quantify { quantifier, variable, domain, body } => {
                self.put((29u8, quantifier, variable));
                match domain {
                    Domain::Range(lo, hi) => self.put(0u8).expr(lo)?.expr(hi)?.expr(body)?,
                    Domain::Type => self.put(1u8).expr(body)?,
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
