//! Congruence closure that can be undone and can explain itself. Constructors are distinct and injective.
//! Truth values are two constructors, and an equation is an application, so disequalities need no rule of their own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses::{Cause, Conflict, Lit};
use crate::vc::term::{Op, Sort, Symbol, Term, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    fn is_truth_value(self) -> bool {
        self <= Self::FALSE
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// Congruent to nothing else: a sum, a witness or the name of a formula.
    Leaf,
    Equal,
    Apply(Symbol),
    Construct(Sort, u32),
    /// Of a sort, a variant and a position.
    Field(Sort, u32, u32),
    /// The first argument if the literal holds, else the second.
    Choice(Lit),
    Product,
    Quotient,
    Remainder,
    PowerOfTwo,
    BitAnd,
    BitOr,
    BitXor,
}

impl Head {
    /// That of the term's node, if the node's arguments are the term's.
    pub fn of(terms: &Terms, term: Term) -> Option<Self> {
        let source = terms.node(term);
        match source.op {
            Op::Apply(symbol) => Some(Self::Apply(symbol)),
            Op::Construct(variant) => Some(Self::Construct(source.sort, variant)),
            Op::Field { variant, field } => Some(Self::Field(terms.sort(source.args[0]), variant, field)),
            Op::Mul if terms.as_int(source.args[0]).is_none() => Some(Self::Product),
            Op::Div => Some(Self::Quotient),
            Op::Mod => Some(Self::Remainder),
            _ => None,
        }
    }
}

/// Why the two ends of an edge of the proof forest are equal.
#[derive(Clone, Copy)]
enum Why {
    Given(Cause),
    /// Their arguments are equal; `crossed` pairs the sides of two equations the other way round.
    Congruent {
        crossed: bool,
    },
}

pub struct Entry {
    pub head: Head,
    pub args: Box<[Node]>,
    pub sort: Sort,
    /// For a truth-valued node, the literal that says it is true.
    pub lit: Option<Lit>,
    /// How many quantifier instances in a row it took to make the node.
    pub generation: u32,
    root: Node,
    /// The members of a class form a ring.
    next: Node,
    parents: Vec<Node>,
    proof: Option<(Node, Why)>,
    /// Of the class; kept at its root, as is `constructor`.
    size: u32,
    constructor: Option<Node>,
}

type Signature = (Head, Box<[Node]>);

enum Change {
    Union { absorbed: Node, edge: (Node, Node), constructor: Option<Node> },
    Signature(Signature),
}

/// A consequence that another part of the solver must hear of.
pub enum News {
    Implied(Lit, Cause),
    EqualIntegers(Node, Node),
}

#[derive(Default)]
pub struct Graph {
    pub news: Vec<News>,
    /// Given to new nodes.
    pub generation: u32,
    pub steps: u64,
    entries: Vec<Entry>,
    /// A key that names a former root is never looked up, and is right again once the union is undone.
    signatures: FxHashMap<Signature, Node>,
    changes: Vec<Change>,
    pending: Vec<(Node, Node, Why)>,
}

impl std::ops::Index<Node> for Graph {
    type Output = Entry;

    fn index(&self, node: Node) -> &Entry {
        &self.entries[node.index()]
    }
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self::default();
        graph.add(Head::Construct(Sort::Bool, 1), &[], Sort::Bool);
        graph.add(Head::Construct(Sort::Bool, 0), &[], Sort::Bool);
        graph.set_literal(Node::TRUE, Lit::TRUE);
        graph.set_literal(Node::FALSE, Lit::FALSE);
        graph
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn root(&self, node: Node) -> Node {
        self[node].root
    }

    /// Whether the nodes are built by the same constructor, if it is known of both.
    pub fn same_variant(&self, left: Node, right: Node) -> Option<bool> {
        let variant = |node: Node| self[self.root(node)].constructor.map(|built| self[built].head);
        Some(variant(left)? == variant(right)?)
    }

    pub fn set_literal(&mut self, node: Node, lit: Lit) {
        self.entries[node.index()].lit = Some(lit);
    }

    fn signature(&self, head: Head, args: &[Node]) -> Signature {
        let mut roots: Box<[Node]> = args.iter().map(|arg| self.root(*arg)).collect();
        if head == Head::Equal {
            roots.sort_unstable();
        }
        (head, roots)
    }

    /// A node equal to the application, and whether it is new. Only a leaf may be added once a decision is made.
    pub fn add(&mut self, head: Head, args: &[Node], sort: Sort) -> (Node, bool) {
        let node = Node(self.entries.len() as u32);
        if head != Head::Leaf {
            let known = *self.signatures.entry(self.signature(head, args)).or_insert(node);
            if known != node {
                return (known, false);
            }
        }
        for arg in args {
            self.entries[arg.index()].parents.push(node);
        }
        self.entries.push(Entry {
            head,
            args: args.into(),
            sort,
            lit: None,
            generation: self.generation,
            root: node,
            next: node,
            parents: Vec::new(),
            proof: None,
            size: 1,
            constructor: matches!(head, Head::Construct(..)).then_some(node),
        });
        (node, true)
    }

    /// Takes in `lit`, which says that `node` is true or that it is false.
    pub fn assert(&mut self, node: Node, lit: Lit) -> Result<(), Conflict> {
        let why = Why::Given(Cause::Lit(lit));
        self.news.clear();
        self.pending.clear();
        if self[node].head == Head::Equal && lit.is_positive() {
            self.pending.push((self[node].args[0], self[node].args[1], why));
        }
        self.pending.push((node, if lit.is_positive() { Node::TRUE } else { Node::FALSE }, why));
        while let Some((left, right, why)) = self.pending.pop() {
            if self.root(left) != self.root(right) {
                self.union(left, right, why)?;
            }
        }
        Ok(())
    }

    fn union(&mut self, left: Node, right: Node, why: Why) -> Result<(), Conflict> {
        let weight = |node: Node| (self.root(node).is_truth_value(), self[self.root(node)].size);
        let (from, to) = if weight(left) <= weight(right) { (left, right) } else { (right, left) };
        let (absorbed, root) = (self.root(from), self.root(to));
        let members = self.members(absorbed);
        self.link(from, to, why);
        for member in &members {
            self.entries[member.index()].root = root;
        }
        self.splice(absorbed, root);
        let (brought, constructor) = (self[absorbed].constructor, self[root].constructor);
        self.entries[root.index()].size += self[absorbed].size;
        self.entries[root.index()].constructor = constructor.or(brought);
        self.changes.push(Change::Union { absorbed, edge: (from, to), constructor });
        if let (Some(first), Some(second)) = (brought, constructor) {
            self.unify_constructors(first, second)?;
        }
        // An equation that is a literal reaches arithmetic through its clauses.
        if self[from].sort == Sort::Int && !matches!(why, Why::Given(Cause::Lit(_))) {
            self.news.push(News::EqualIntegers(from, to));
        }
        for member in members {
            self.steps += 2 + 3 * self[member].parents.len() as u64;
            if let Some(lit) = self[member].lit.filter(|_| root.is_truth_value()) {
                self.news.push(News::Implied(lit.signed(root == Node::TRUE), Cause::Equal(member, root)));
            }
            for position in 0..self[member].parents.len() {
                self.revisit(self[member].parents[position]);
            }
        }
        Ok(())
    }

    fn unify_constructors(&mut self, first: Node, second: Node) -> Result<(), Conflict> {
        let cause = Cause::Equal(first, second);
        if self[first].head != self[second].head {
            return Err(vec![cause]);
        }
        let fields = self.entries[first.index()].args.iter().zip(&self.entries[second.index()].args);
        self.pending.extend(fields.map(|(left, right)| (*left, *right, Why::Given(cause))));
        Ok(())
    }

    /// Looks at an application again after one of its arguments has changed class.
    fn revisit(&mut self, parent: Node) {
        let Entry { head, ref args, .. } = self[parent];
        if head == Head::Equal && self.root(args[0]) == self.root(args[1]) {
            return self.pending.push((parent, Node::TRUE, Why::Given(Cause::Equal(args[0], args[1]))));
        }
        let signature = self.signature(head, args);
        if let Some(&twin) = self.signatures.get(&signature) {
            let crossed = self.root(args[0]) != self.root(self[twin].args[0]);
            self.pending.push((parent, twin, Why::Congruent { crossed }));
        } else {
            self.signatures.insert(signature.clone(), parent);
            self.changes.push(Change::Signature(signature));
        }
    }

    fn members(&self, start: Node) -> Vec<Node> {
        std::iter::successors(Some(start), |node| Some(self[*node].next).filter(|next| *next != start)).collect()
    }

    /// Joins two rings, or parts them again.
    fn splice(&mut self, left: Node, right: Node) {
        let after_left = self[left].next;
        self.entries[left.index()].next = std::mem::replace(&mut self.entries[right.index()].next, after_left);
    }

    /// Makes `from` the root of its proof tree, and hangs it under `to`.
    fn link(&mut self, from: Node, to: Node, why: Why) {
        let (mut node, mut edge) = (from, (to, why));
        while let Some((above, why)) = self.entries[node.index()].proof.replace(edge) {
            (node, edge) = (above, (node, why));
        }
    }

    pub fn mark(&self) -> usize {
        self.changes.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for change in self.changes.split_off(mark).into_iter().rev() {
            match change {
                Change::Signature(signature) => drop(self.signatures.remove(&signature)),
                Change::Union { absorbed, edge: (from, to), constructor } => {
                    let root = self.root(absorbed);
                    self.splice(absorbed, root);
                    for member in self.members(absorbed) {
                        self.entries[member.index()].root = absorbed;
                    }
                    self.entries[root.index()].size -= self[absorbed].size;
                    self.entries[root.index()].constructor = constructor;
                    let lower = if self[from].proof.is_some_and(|(above, _)| above == to) { from } else { to };
                    self.entries[lower.index()].proof = None;
                }
            }
        }
    }

    fn path_to_top(&self, start: Node) -> Vec<Node> {
        std::iter::successors(Some(start), |node| self[*node].proof.map(|(above, _)| above)).collect()
    }

    /// The literals that the causes come down to.
    pub fn explain(&mut self, mut causes: Vec<Cause>) -> Vec<Lit> {
        let mut literals = Vec::with_capacity(causes.len());
        let mut explained = FxHashSet::default();
        while let Some(cause) = causes.pop() {
            self.steps += 1;
            match cause {
                Cause::Lit(lit) => literals.push(lit),
                Cause::Equal(left, right) if left == right => {}
                Cause::Equal(left, right) => {
                    debug_assert_eq!(self.root(left), self.root(right));
                    let (mut left, mut right) = (self.path_to_top(left), self.path_to_top(right));
                    while left.pop_if(|top| right.last() == Some(top)).is_some() {
                        right.pop();
                    }
                    for node in left.into_iter().chain(right).filter(|node| explained.insert(*node)) {
                        self.explain_edge(node, &mut causes);
                    }
                }
            }
        }
        literals
    }

    fn explain_edge(&self, node: Node, causes: &mut Vec<Cause>) {
        match self[node].proof.expect("equal nodes share a proof tree") {
            (_, Why::Given(cause)) => causes.push(cause),
            (above, Why::Congruent { crossed }) => {
                let others = &self[above].args;
                let pair =
                    |(position, arg): (usize, &Node)| Cause::Equal(*arg, others[position ^ usize::from(crossed)]);
                causes.extend(self[node].args.iter().enumerate().map(pair));
            }
        }
    }
}
