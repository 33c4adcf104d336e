//! Formulas for tests, in prefix notation. A name's first letter gives its sort: `p` and `q` are truth values,
//! `s` and `t` sequences, `l` and `m` lists of integers, and the rest integers.

use dashu_int::IBig;
use rustc_hash::FxHashMap;

use forge::vc::term::{Op, Sort, SortInfo, Symbol, Term, Terms};

const SEQUENCE: Sort = Sort::Declared(0);
const LIST: Sort = Sort::Declared(1);

pub struct Reader {
    pub terms: Terms,
    symbols: FxHashMap<String, Symbol>,
    variables: Vec<(String, Term)>,
}

type Tokens<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

fn sort_of(name: &str) -> Sort {
    match name {
        "len" => Sort::Int,
        _ if name.starts_with(['p', 'q']) => Sort::Bool,
        _ if name.starts_with(['s', 't']) => SEQUENCE,
        _ if name.starts_with(['l', 'm']) => LIST,
        _ => Sort::Int,
    }
}

impl Reader {
    pub fn new() -> Self {
        let mut terms = Terms::default();
        terms.declare_sort(SortInfo::Opaque);
        terms.declare_sort(SortInfo::Data(vec![vec![], vec![Sort::Int, LIST]]));
        Self { terms, symbols: FxHashMap::default(), variables: Vec::new() }
    }

    pub fn read(&mut self, text: &str) -> Term {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        self.term(&mut spaced.split_whitespace().peekable())
    }

    fn term(&mut self, tokens: &mut Tokens) -> Term {
        match tokens.next().unwrap() {
            "(" => match tokens.next().unwrap() {
                "forall" => self.forall(tokens),
                head => {
                    let args = self.rest(tokens);
                    self.build(head, &args)
                }
            },
            word if let Ok(value) = word.parse::<IBig>() => self.terms.int(value),
            word if let Some((_, variable)) = self.variables.iter().rfind(|(name, _)| name == word) => *variable,
            word => self.build(word, &[]),
        }
    }

    fn rest(&mut self, tokens: &mut Tokens) -> Vec<Term> {
        std::iter::from_fn(|| tokens.next_if_eq(&")").is_none().then(|| self.term(tokens))).collect()
    }

    /// `(forall (names) trigger-parts body)`.
    fn forall(&mut self, tokens: &mut Tokens) -> Term {
        let outer = self.variables.len();
        for name in tokens.by_ref().skip(1).take_while(|token| *token != ")") {
            let variable = self.terms.bound(self.variables.len() as u32, sort_of(name));
            self.variables.push((name.into(), variable));
        }
        let mut parts = self.rest(tokens);
        let body = parts.pop().unwrap();
        let variables: Vec<Term> = self.variables.drain(outer..).map(|(_, variable)| variable).collect();
        self.terms.forall(&variables, vec![parts.into()], body)
    }

    fn build(&mut self, head: &str, args: &[Term]) -> Term {
        let terms = &mut self.terms;
        match (head, args) {
            ("not", &[a]) => terms.not(a),
            ("and", _) => terms.and(args),
            ("or", _) => terms.or(args),
            ("=>", &[a, b]) => terms.implies(a, b),
            ("if", &[a, b, c]) => terms.ite(a, b, c),
            ("=", &[a, b]) => terms.eq(a, b),
            ("<=" | "<", _) => {
                let link = if head == "<" { Terms::lt } else { Terms::le };
                let links: Vec<Term> = args.windows(2).map(|pair| link(terms, pair[0], pair[1])).collect();
                terms.and(&links)
            }
            ("+", _) => terms.sum(args),
            ("-", &[a, b]) => terms.sub(a, b),
            ("*", &[a, b]) => terms.mul(a, b),
            ("/", &[a, b]) => terms.div(a, b),
            ("%", &[a, b]) => terms.modulo(a, b),
            ("&", &[a, b]) => terms.bitwise(Op::BitAnd, a, b),
            ("|", &[a, b]) => terms.bitwise(Op::BitOr, a, b),
            ("^", &[a, b]) => terms.bitwise(Op::BitXor, a, b),
            ("<<", &[a, b]) => terms.shift(Op::Shl, a, b),
            (">>", &[a, b]) => terms.shift(Op::Shr, a, b),
            ("nil", []) => terms.construct(LIST, 0, &[]),
            ("cons", _) => terms.construct(LIST, 1, args),
            ("nil?", &[a]) => terms.is(a, 0),
            ("cons?", &[a]) => terms.is(a, 1),
            ("head", &[a]) => terms.field(a, 1, 0),
            ("tail", &[a]) => terms.field(a, 1, 1),
            _ => {
                let params = args.iter().map(|arg| terms.sort(*arg)).collect();
                let symbol = *self.symbols.entry(head.into()).or_insert_with(|| terms.declare(params, sort_of(head)));
                terms.apply(symbol, args)
            }
        }
    }

    pub fn add_axiom(&mut self, name: &str, axiom: &str) {
        let axiom = self.read(axiom);
        self.terms.add_axiom(self.symbols[name], axiom);
    }
}
