//! An SMT-LIB script in the making. Sorts and symbols are declared and numbered as they are first used,
//! so the text depends on the query alone, and not on what else its `Terms` hold.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::floats::{self, Rounding};
use super::protocol::{Problem, Shape, Theory};
use crate::vc::term::{Node, Op, Sort, SortInfo, Symbol, Term, Terms};

/// Longer text is given a name, which keeps the script linear in the number of distinct terms.
const LONGEST_REPEATED: usize = 48;

pub struct Script<'a> {
    terms: &'a Terms,
    /// The sort that stands for `Sort::Int`.
    integer: String,
    text: String,
    sorts: IndexSet<Sort, FxBuildHasher>,
    symbols: IndexSet<Symbol, FxBuildHasher>,
    names: usize,
    pub rounding: Rounding,
    /// Whether it has floats, and whether it has an operation on them that has lemmas.
    pub has_floats: bool,
    pub rounds: bool,
}

/// `(head arg ...)`, or the bare head.
pub fn application(head: &str, args: &[String]) -> String {
    if args.is_empty() { head.to_owned() } else { format!("({head} {})", args.join(" ")) }
}

/// The variant that a constructor's name stands for.
pub fn variant_of(constructor: &str) -> Option<u32> {
    constructor.strip_prefix('S')?.split_once('.')?.1.parse().ok()
}

impl<'a> Script<'a> {
    pub fn new(terms: &'a Terms, integer: String) -> Self {
        Self {
            terms,
            integer,
            text: String::new(),
            sorts: IndexSet::default(),
            symbols: IndexSet::default(),
            names: 0,
            rounding: Rounding::Exact,
            has_floats: false,
            rounds: false,
        }
    }

    pub fn line(&mut self, command: &str) {
        self.text.push_str(command);
        self.text.push('\n');
    }

    pub fn assert(&mut self, formula: &str) {
        self.line(&format!("(assert {formula})"));
    }

    fn name(&mut self, prefix: char) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// A new unconstrained constant.
    pub fn fresh(&mut self, sort: &str) -> String {
        let name = self.name('k');
        self.line(&format!("(declare-const {name} {sort})"));
        name
    }

    /// Defines `body` as a macro of `params`, each a name and a sort, and applies it to those same names.
    pub fn define(&mut self, params: &[(String, String)], sort: &str, body: &str) -> String {
        let name = self.name('t');
        self.line(&format!("(define-fun {name} ({}) {sort} {body})", binders(params)));
        application(&name, &params.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>())
    }

    /// Short text that means the same as the closed term `body`.
    pub fn abbreviate(&mut self, sort: &str, body: String) -> String {
        if body.len() > LONGEST_REPEATED { self.define(&[], sort, &body) } else { body }
    }

    pub fn sort(&mut self, sort: Sort) -> String {
        match sort {
            Sort::Bool => "Bool".to_owned(),
            Sort::Int => self.integer.clone(),
            Sort::Declared(_) if matches!(self.terms.sort_info(sort), Some(SortInfo::Float)) => {
                self.has_floats = true;
                floats::SORT.to_owned()
            }
            Sort::Declared(_) => {
                let number = self.sorts.get_index_of(&sort).unwrap_or_else(|| self.declare_sort(sort));
                format!("S{number}")
            }
        }
    }

    /// Declares, with `sort`, every new sort in its fields: data types that refer to each other need one command.
    fn declare_sort(&mut self, sort: Sort) -> usize {
        let terms = self.terms;
        let (first, _) = self.sorts.insert_full(sort);
        let (mut heads, mut bodies) = (Vec::new(), Vec::new());
        let mut number = first;
        while let Some(&next) = self.sorts.get_index(number) {
            let variants = terms.variants(next);
            self.sorts.extend(
                variants
                    .iter()
                    .flatten()
                    .filter(|field| !matches!(terms.sort_info(**field), None | Some(SortInfo::Float))),
            );
            if variants.is_empty() {
                self.line(&format!("(declare-sort S{number} 0)"));
            } else {
                heads.push(format!("(S{number} 0)"));
                bodies.push(self.constructors(number, variants));
            }
            number += 1;
        }
        if !heads.is_empty() {
            self.line(&format!("(declare-datatypes ({}) ({}))", heads.join(" "), bodies.join(" ")));
        }
        first
    }

    fn constructors(&mut self, number: usize, variants: &[Vec<Sort>]) -> String {
        let mut constructors = Vec::new();
        for (variant, fields) in variants.iter().enumerate() {
            let name = format!("S{number}.{variant}");
            let fields: Vec<_> =
                fields.iter().enumerate().map(|(field, sort)| (format!("{name}.{field}"), self.sort(*sort))).collect();
            constructors.push(format!("({name} {})", binders(&fields)));
        }
        format!("({})", constructors.join(" "))
    }

    fn symbol(&mut self, symbol: Symbol) -> String {
        let op = self.terms.ieee(symbol);
        let rounds = floats::LEMMAS.iter().any(|(rounded, _)| Some(*rounded) == op);
        self.rounds |= rounds;
        if let Some(op) = op.filter(|_| !rounds || self.rounding == Rounding::Exact) {
            return floats::head(op);
        }
        let (number, is_new) = self.symbols.insert_full(symbol);
        if is_new {
            let info = self.terms.symbol(symbol);
            let params: Vec<String> = info.params.iter().map(|param| self.sort(*param)).collect();
            let result = self.sort(info.result);
            self.line(&format!("(declare-fun f{number} ({}) {result})", params.join(" ")));
            op.and_then(|op| floats::lemma(op, &format!("f{number}"), "11 53")).inspect(|lemma| self.assert(lemma));
        }
        format!("f{number}")
    }

    /// The SMT-LIB name of an operator that is written the same way however integers are encoded.
    pub fn shared_head(&mut self, node: &Node) -> Option<String> {
        let mut subject = || self.sort(self.terms.sort(node.args[0]));
        Some(match node.op {
            Op::Bool(value) => value.to_string(),
            Op::Not => "not".to_owned(),
            Op::And => "and".to_owned(),
            Op::Or => "or".to_owned(),
            Op::Ite => "ite".to_owned(),
            Op::Eq => "=".to_owned(),
            Op::Is(variant) => format!("(_ is {}.{variant})", subject()),
            Op::Field { variant, field } => format!("{}.{variant}.{field}", subject()),
            Op::Construct(variant) => format!("{}.{variant}", self.sort(node.sort)),
            Op::Apply(symbol) => self.symbol(symbol),
            Op::Int(_) | Op::Le | Op::Add | Op::Mul | Op::Div | Op::Mod => return None,
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr | Op::Bound(_) | Op::Forall { .. } => return None,
        })
    }

    /// Everything written since the last call.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// `script` is what `take` gave once the query was written; `observed` has the text of each observed term.
    pub fn finish(mut self, theory: Theory, script: String, observed: &[(Term, String)]) -> Problem {
        observed.iter().for_each(|(_, text)| self.assert(&format!("(= {text} {text})")));
        let mut sorts = IndexSet::new();
        let observed = observed.iter().map(|(term, _)| sorts.insert_full(self.terms.sort(*term)).0).collect();
        let mut shapes = Vec::new();
        while let Some(&sort) = sorts.get_index(shapes.len()) {
            shapes.push(self.shape(sort, &mut sorts));
        }
        Problem { theory, script, observations: self.text, observed, shapes }
    }

    fn shape(&self, sort: Sort, sorts: &mut IndexSet<Sort>) -> Shape {
        let mut id = |sort: &Sort| sorts.insert_full(*sort).0;
        let name = |symbol: &Symbol| self.symbols.get_index_of(symbol).map(|number| format!("f{number}"));
        match self.terms.sort_info(sort) {
            None if sort == Sort::Bool => Shape::Bool,
            None => Shape::Int,
            Some(SortInfo::Opaque) => Shape::Opaque,
            Some(SortInfo::Float) => Shape::Float,
            Some(SortInfo::Seq { element, len, at }) => {
                Shape::Seq { element: id(element), len: name(len), at: name(at) }
            }
            Some(SortInfo::Map { key, value, has, get }) => {
                Shape::Map { key: id(key), value: id(value), has: name(has), get: name(get) }
            }
            Some(SortInfo::Data(variants)) => {
                Shape::Data(variants.iter().map(|fields| fields.iter().map(&mut id).collect()).collect())
            }
        }
    }
}

/// `(name sort) ...`
pub fn binders(params: &[(String, String)]) -> String {
    params.iter().map(|(name, sort)| format!("({name} {sort})")).collect::<Vec<_>>().join(" ")
}
