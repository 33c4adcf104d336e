//! Writes a query over mathematical integers. This is exact, but for the bit operators:
//! they are uninterpreted functions of which Z3 knows only some lemmas.

use dashu_int::IBig;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::bit_lemmas;
use super::floats::Rounding;
use super::protocol::{Problem, Theory};
use super::script::{Script, application, binders};
use crate::threads::with_stack;
use crate::vc::term::{Op, Query, Term, Terms};

/// Z3 expands a macro with parameters at each use, so open terms are named less readily than closed ones.
const LONGEST_REPEATED_OPEN: usize = 400;

const MOST_QUOTIENTS: usize = 8;

pub struct Encoded {
    pub problem: Problem,
    pub has_bit_operators: bool,
    /// It has quantifiers, and multiplies or divides unknowns.
    pub is_mixed: bool,
    /// It has an operation on floats that `Rounding::ByLemmas` leaves unknown.
    pub rounds: bool,
    /// It has a quantifier that no term can trigger.
    pub needs_witnesses: bool,
}

pub fn encode(query: Query, observe: &[Term]) -> Encoded {
    encode_with(query, observe, Rounding::Exact)
}

pub fn encode_with(query: Query, observe: &[Term], rounding: Rounding) -> Encoded {
    let mut printer = Printer {
        terms: query.terms,
        claim: query.claim,
        script: Script::new(query.terms, "Int".to_owned()),
        printed: FxHashMap::default(),
        patterns: FxHashMap::default(),
        variables: IndexSet::new(),
        scope: Vec::new(),
        bitwise: false,
        shifts: false,
        divisions: IndexSet::new(),
        products: Vec::new(),
        is_nonlinear: false,
        needs_witnesses: false,
    };
    printer.script.rounding = rounding;
    for fact in query.axioms().iter().chain(query.hypotheses) {
        let fact = printer.term(*fact);
        printer.script.assert(&fact);
    }
    let claim = printer.term(query.claim);
    printer.script.assert(&format!("(not {claim})"));
    printer.offer_quotients();
    let (script, has_bit_operators) = (printer.script.take(), printer.bitwise || printer.shifts);
    let (rounds, theory) =
        (printer.script.rounds, if printer.script.has_floats { Theory::Floats } else { Theory::Integers });
    let observed: Vec<_> = observe.iter().map(|term| (*term, printer.term(*term))).collect();
    let needs_witnesses = printer.needs_witnesses && theory == Theory::Integers;
    let is_mixed = printer.is_nonlinear && !printer.variables.is_empty() && theory == Theory::Integers;
    Encoded {
        problem: printer.script.finish(theory, script, &observed),
        has_bit_operators,
        is_mixed,
        rounds,
        needs_witnesses,
    }
}

fn numeral(value: &IBig) -> String {
    if *value < IBig::ZERO { format!("(- {})", -value) } else { value.to_string() }
}

struct Printer<'a> {
    terms: &'a Terms,
    claim: Term,
    script: Script<'a>,
    printed: FxHashMap<Term, String>,
    patterns: FxHashMap<Term, Option<String>>,
    /// `Bound` numbers, by first use.
    variables: IndexSet<u32>,
    /// The variables of the enclosing quantifiers, outermost first.
    scope: Vec<Term>,
    /// Whether the lemmas of these operators have been written.
    bitwise: bool,
    shifts: bool,
    /// The closed operands of each `Div` or `Mod`, and both ways round of each `Mul`, unless the second is a constant.
    divisions: IndexSet<(Term, Term)>,
    products: Vec<(Term, Term)>,
    is_nonlinear: bool,
    needs_witnesses: bool,
}

impl Printer<'_> {
    fn term(&mut self, term: Term) -> String {
        if let Some(text) = self.printed.get(&term) {
            return text.clone();
        }
        let node = self.terms.node(term);
        let text = with_stack(|| match &node.op {
            Op::Forall { variables, triggers } => self.quantifier(variables, triggers, node.args[0]),
            _ => {
                let args: Vec<String> = node.args.iter().map(|arg| self.term(*arg)).collect();
                application(&self.head(term), &args)
            }
        });
        let text = self.abbreviate(term, text);
        self.printed.insert(term, text.clone());
        self.note_nonlinear(term);
        text
    }

    fn note_nonlinear(&mut self, term: Term) {
        let node = self.terms.node(term);
        let &[left, right] = &node.args[..] else { return };
        let factor = if node.op == Op::Mul { left } else { right };
        self.is_nonlinear |= matches!(node.op, Op::Mul | Op::Div | Op::Mod) && self.terms.as_int(factor).is_none();
        if !self.terms.is_ground(term) || self.terms.as_int(right).is_some() {
            return;
        }
        if matches!(node.op, Op::Div | Op::Mod) {
            self.divisions.insert((left, right));
        } else if node.op == Op::Mul && self.terms.as_int(left).is_none() {
            self.products.extend([(left, right), (right, left)]);
        }
    }

    /// Z3 does not find by itself that `a == q * b + r` with `0 <= r < b` makes `r` the remainder.
    fn offer_quotients(&mut self) {
        let mut offers = Vec::new();
        for &(dividend, divisor) in &self.divisions {
            let multiples = self.products.iter().filter(|(_, factor)| *factor == divisor);
            offers.extend(
                multiples.map(|(quotient, _)| [dividend, divisor, *quotient]).take(MOST_QUOTIENTS - offers.len()),
            );
        }
        for offer in offers {
            let [a, b, q] = offer.map(|term| self.term(term));
            let r = format!("(- {a} (* {q} {b}))");
            self.script.assert(&format!(
                "(=> (and (<= 0 {r}) (< {r} {b})) (and (= (div {a} {b}) {q}) (= (mod {a} {b}) {r})))"
            ));
        }
    }

    fn head(&mut self, term: Term) -> String {
        let node = self.terms.node(term);
        match &node.op {
            Op::Int(value) => numeral(value),
            Op::Bound(number) => format!("x{}", self.variables.insert_full(*number).0),
            Op::Le => "<=".to_owned(),
            Op::Add => "+".to_owned(),
            Op::Mul => "*".to_owned(),
            Op::Div => "div".to_owned(),
            Op::Mod => "mod".to_owned(),
            Op::BitAnd => self.bitwise("bit.and"),
            Op::BitOr => self.bitwise("bit.or"),
            Op::BitXor => self.bitwise("bit.xor"),
            Op::Shl => self.shift("bit.shl"),
            Op::Shr => self.shift("bit.shr"),
            Op::Forall { .. } => "forall".to_owned(),
            Op::Bool(_) | Op::Not | Op::And | Op::Or | Op::Ite | Op::Eq => self.shared_head(term),
            Op::Apply(_) | Op::Construct(_) | Op::Is(_) | Op::Field { .. } => self.shared_head(term),
        }
    }

    fn shared_head(&mut self, term: Term) -> String {
        self.script.shared_head(self.terms.node(term)).expect("the operator is not arithmetic")
    }

    fn bitwise(&mut self, name: &str) -> String {
        if !std::mem::replace(&mut self.bitwise, true) {
            self.script.line(&bit_lemmas::bitwise());
        }
        name.to_owned()
    }

    fn shift(&mut self, name: &str) -> String {
        if !std::mem::replace(&mut self.shifts, true) {
            self.script.line(&bit_lemmas::shifts());
        }
        name.to_owned()
    }

    fn abbreviate(&mut self, term: Term, text: String) -> String {
        let terms = self.terms;
        let sort = self.script.sort(terms.sort(term));
        if terms.is_ground(term) {
            return self.script.abbreviate(&sort, text);
        }
        if text.len() <= LONGEST_REPEATED_OPEN {
            return text;
        }
        let binder = |number: &u32| self.scope.iter().rfind(|variable| terms.bound_number(**variable) == Some(*number));
        let free: Vec<Term> = terms.free_variables(term).iter().filter_map(binder).copied().collect();
        let params = self.params(&free);
        self.script.define(&params, &sort, &text)
    }

    fn params(&mut self, variables: &[Term]) -> Vec<(String, String)> {
        variables.iter().map(|variable| (self.head(*variable), self.script.sort(self.terms.sort(*variable)))).collect()
    }

    fn quantifier(&mut self, variables: &[Term], triggers: &[Box<[Term]>], body: Term) -> String {
        self.needs_witnesses |= triggers.is_empty() && !self.is_denied(body);
        let params = binders(&self.params(variables));
        self.scope.extend(variables);
        let body = self.term(body);
        // Z3 matches arithmetic only as it is written, and then often without end.
        let terms = self.terms;
        let is_exact = |trigger: &[Term]| trigger.iter().all(|part| terms.is_pattern(*part, variables));
        let has_exact = triggers.iter().any(|trigger| is_exact(trigger));

        let usable = triggers.iter().filter(|trigger| is_exact(trigger) || !has_exact);
        let patterns: String = usable.filter_map(|trigger| self.trigger(trigger)).collect();
        self.scope.truncate(self.scope.len() - variables.len());
        if patterns.is_empty() {
            format!("(forall ({params}) {body})")
        } else {
            format!("(forall ({params}) (! {body}{patterns}))")
        }
    }

    /// Whether it is the body of the claim, which gets one witness and needs no instance.
    fn is_denied(&self, body: Term) -> bool {
        let claim = self.terms.node(self.claim);
        matches!(claim.op, Op::Forall { .. }) && claim.args[0] == body
    }

    fn trigger(&mut self, parts: &[Term]) -> Option<String> {
        let terms = self.terms;
        let open = parts.iter().filter(|part| !terms.is_ground(**part));
        let parts: Vec<String> = open.map(|part| self.pattern(*part)).collect::<Option<_>>()?;
        Some(format!(" :pattern ({})", parts.join(" ")))
    }

    /// Z3 drops a pattern with logic anywhere in it, and misses one whose arithmetic it rewrites elsewhere.
    /// A closed part like that becomes a constant; logic on an outer quantifier's variable gives `None`.
    fn pattern(&mut self, term: Term) -> Option<String> {
        if let Some(text) = self.patterns.get(&term) {
            return text.clone();
        }
        let node = self.terms.node(term);
        let text = match &node.op {
            Op::Bound(_) | Op::Bool(_) => Some(self.term(term)),
            Op::Int(value) if *value >= IBig::ZERO => Some(self.term(term)),
            Op::Apply(_) | Op::Construct(_) | Op::Field { .. } => self.pattern_application(term),
            _ if self.terms.is_ground(term) => Some(self.constant_for(term)),
            Op::Not | Op::And | Op::Or | Op::Ite | Op::Eq | Op::Le | Op::Is(_) | Op::Forall { .. } => None,
            Op::Int(_) | Op::Add | Op::Mul | Op::Div | Op::Mod => self.pattern_application(term),
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr => self.pattern_application(term),
        };
        self.patterns.insert(term, text.clone());
        text
    }

    fn pattern_application(&mut self, term: Term) -> Option<String> {
        let args = self.terms.node(term).args.iter();
        let args: Vec<String> = with_stack(|| args.map(|arg| self.pattern(*arg)).collect::<Option<_>>())?;
        let text = application(&self.head(term), &args);
        Some(self.abbreviate(term, text))
    }

    fn constant_for(&mut self, term: Term) -> String {
        let value = self.term(term);
        let sort = self.script.sort(self.terms.sort(term));
        let name = self.script.fresh(&sort);
        self.script.assert(&format!("(= {name} {value})"));
        name
    }
}
