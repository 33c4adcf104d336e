//! Writes a query wholly in bit-vectors, each wide enough that its arithmetic is exact. Quantifiers are free booleans.
//!
//! Symbols and fields hold an integer as a *code* of a fixed width. One that fits in a bit less is its own code.
//! A model of ground facts needs only finitely many others, so they can take the remaining codes in order.
//! Comparing codes is therefore always right, and every model of the query gives a model of the script.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, PowerOfTwo, RemEuclid};
use rustc_hash::FxHashMap;

use super::ground::Ground;
use super::interval::{self, Interval};
use super::protocol::{Problem, Theory};
use super::script::{Script, application};
use crate::threads::with_stack;
use crate::vc::term::{Op, Query, Sort, Term, Terms};

/// The widths of a code: for queries about 64-bit integers, and for those that bound a wider one. Each is whole digits
/// of hexadecimal, in which a model is read.
const CODES: [usize; 2] = [68, 132];

/// A result that needs more than this many further bits is left unknown.
const BEYOND_A_CODE: usize = 132;

const ALWAYS: &str = "true";

pub fn encode(query: Query, observe: &[Term]) -> Problem {
    let Ground { terms, facts } = &Ground::of(query);
    let stated = interval::stated(terms, facts.iter().copied());
    let code = CODES[usize::from(stated.values().any(|range| range.width() >= CODES[0]))];
    let mut encoder = Encoder {
        terms,
        code,
        script: Script::new(terms, vector(code)),
        stated,
        printed: FxHashMap::default(),
        numbers: FxHashMap::default(),
    };
    for fact in facts.iter().filter(|fact| !matches!(terms.node(**fact).op, Op::Forall { .. })) {
        let fact = encoder.term(*fact);
        encoder.script.assert(&fact);
    }
    let script = encoder.script.take();
    let observed: Vec<_> = observe.iter().map(|term| (*term, encoder.term(*term))).collect();
    encoder.script.finish(Theory::BitVectors, script, &observed)
}

fn vector(width: usize) -> String {
    format!("(_ BitVec {width})")
}

fn literal(value: impl Into<IBig>, width: usize) -> String {
    format!("(_ bv{} {width})", value.into().rem_euclid(IBig::ONE << width))
}

fn resize(bits: &str, from: usize, to: usize) -> String {
    match to.cmp(&from) {
        std::cmp::Ordering::Less => format!("((_ extract {} 0) {bits})", to - 1),
        std::cmp::Ordering::Equal => bits.to_owned(),
        std::cmp::Ordering::Greater => format!("((_ sign_extend {}) {bits})", to - from),
    }
}

/// Whether `bits` is an integer that is its own code.
fn is_small(bits: &str, width: usize, code: usize) -> String {
    format!("(= {bits} {})", resize(&resize(bits, width, code - 1), code - 1, width))
}

/// An integer term, ready for arithmetic.
#[derive(Clone)]
struct Number {
    /// Two's complement, as wide as `range`.
    bits: String,
    range: Interval,
    /// The condition under which `bits` is the term's value and lies in `range`.
    exact: String,
    /// Whether `bits`, sign-extended, is the term's code even when it is not exact.
    is_code: bool,
}

impl Number {
    fn at(&self, width: usize) -> String {
        resize(&self.bits, self.range.width(), width)
    }
}

struct Encoder<'a> {
    terms: &'a Terms,
    /// The width of a code.
    code: usize,
    script: Script<'a>,
    stated: FxHashMap<Term, Interval>,
    printed: FxHashMap<Term, String>,
    numbers: FxHashMap<Term, Number>,
}

impl Encoder<'_> {
    /// A term of any sort; of an integer, its code.
    fn term(&mut self, term: Term) -> String {
        if let Some(text) = self.printed.get(&term) {
            return text.clone();
        }
        let node = self.terms.node(term);
        let text = with_stack(|| match node.op {
            Op::Forall { .. } => self.script.fresh("Bool"),
            Op::Le => self.compare("bvsle", node.args[0], node.args[1]),
            Op::Eq if self.terms.sort(node.args[0]) == Sort::Int => self.compare("=", node.args[0], node.args[1]),
            _ if node.sort == Sort::Int => self.code(term),
            _ => self.application(term),
        });
        let sort = self.script.sort(node.sort);
        let text = self.script.abbreviate(&sort, text);
        self.printed.insert(term, text.clone());
        text
    }

    fn application(&mut self, term: Term) -> String {
        let node = self.terms.node(term);
        let args: Vec<String> = node.args.iter().map(|arg| self.term(*arg)).collect();
        application(&self.script.shared_head(node).expect("the term is closed and not arithmetic"), &args)
    }

    fn code(&mut self, term: Term) -> String {
        let number = self.number(term);
        if number.is_code {
            return number.at(self.code);
        }
        if self.terms.node(term).op == Op::Ite {
            return self.application(term);
        }
        let width = number.range.width().max(self.code);
        let (small, unknown) = (is_small(&number.at(width), width, self.code), self.script.fresh(&vector(self.code)));
        format!("(ite (and {} {small}) {} {unknown})", number.exact, number.at(self.code))
    }

    fn compare(&mut self, relation: &str, left: Term, right: Term) -> String {
        let (first, second) = (self.number(left), self.number(right));
        let width = first.range.hull(&second.range).width();
        let by_value = format!("({relation} {} {})", first.at(width), second.at(width));
        if first.is_code && second.is_code || first.exact == ALWAYS && second.exact == ALWAYS {
            return by_value;
        }
        let by_code = format!("({relation} {} {})", self.term(left), self.term(right));
        format!("(ite (and {} {}) {by_value} {by_code})", first.exact, second.exact)
    }

    fn number(&mut self, term: Term) -> Number {
        if let Some(number) = self.numbers.get(&term) {
            return number.clone();
        }
        let mut number = with_stack(|| self.compute(term));
        if number.range.width() > self.code + BEYOND_A_CODE && self.terms.as_int(term).is_none() {
            let code = self.script.fresh(&vector(self.code));
            number = self.decode(term, code);
        }
        number.is_code |= number.exact == ALWAYS && number.range.width() < self.code;
        number.bits = self.script.abbreviate(&vector(number.range.width()), number.bits);
        number.exact = self.script.abbreviate("Bool", number.exact);
        self.numbers.insert(term, number.clone());
        number
    }

    fn compute(&mut self, term: Term) -> Number {
        let node = self.terms.node(term);
        let operands = if matches!(node.op, Op::Apply(_) | Op::Field { .. }) { &[] } else { &node.args[..] };
        let integers = operands.iter().filter(|arg| self.terms.sort(**arg) == Sort::Int);
        let args: Vec<Number> = integers.map(|arg| self.number(*arg)).collect();
        let range = |index: usize| &args[index].range;
        match &node.op {
            Op::Int(value) => {
                let range = Interval::point(value);
                result(&literal(value.clone(), range.width()), range.width(), range, &[])
            }
            Op::Apply(_) | Op::Field { .. } => {
                let code = self.application(term);
                self.decode(term, code)
            }
            Op::Ite => self.choose(node.args[0], &args[0], &args[1]),
            Op::Add => {
                wrapping("bvadd", args[1..].iter().fold(range(0).clone(), |sum, arg| sum.add(&arg.range)), &args)
            }
            Op::Mul => wrapping("bvmul", range(0).mul(range(1)), &args),
            Op::BitAnd => wrapping("bvand", range(0).and(range(1)), &args),
            Op::BitOr => wrapping("bvor", range(0).bitwise(range(1)), &args),
            Op::BitXor => wrapping("bvxor", range(0).bitwise(range(1)), &args),
            Op::Div => divide(&args, true),
            Op::Mod => divide(&args, false),
            Op::Shl => shift("bvshl", range(0).shl(range(1)), &args),
            Op::Shr => shift("bvashr", range(0).shr(), &args),
            Op::Bool(_) | Op::Not | Op::And | Op::Or | Op::Eq | Op::Le | Op::Construct(_) | Op::Is(_) => {
                unreachable!("the term is an integer")
            }
            Op::Bound(_) | Op::Forall { .. } => unreachable!("the term is closed"),
        }
    }

    /// The integer that `code` stands for, in as few bits as the facts allow.
    fn decode(&mut self, term: Term, code: String) -> Number {
        let code = self.script.abbreviate(&vector(self.code), code);
        let Some(range) = self.stated.get(&term).filter(|range| range.width() < self.code).cloned() else {
            return Number {
                exact: is_small(&code, self.code, self.code),
                bits: code,
                range: Interval::signed(self.code),
                is_code: true,
            };
        };
        let width = range.width();
        let bits = if range.is_natural() && width > 1 {
            format!("(concat #b0 {})", self.script.fresh(&vector(width - 1)))
        } else {
            self.script.fresh(&vector(width))
        };
        self.script.assert(&format!("(= {code} {})", resize(&bits, width, self.code)));
        Number { bits, range, exact: ALWAYS.to_owned(), is_code: true }
    }

    fn choose(&mut self, condition: Term, then: &Number, otherwise: &Number) -> Number {
        let condition = self.term(condition);
        let range = then.range.hull(&otherwise.range);
        let bits = format!("(ite {condition} {} {})", then.at(range.width()), otherwise.at(range.width()));
        let exact = if then.exact == otherwise.exact {
            then.exact.clone()
        } else {
            format!("(ite {condition} {} {})", then.exact, otherwise.exact)
        };
        Number { bits, range, exact, is_code: then.is_code && otherwise.is_code }
    }
}

/// A value computed in `width` bits, which is exact if its arguments are.
fn result(bits: &str, width: usize, range: Interval, args: &[Number]) -> Number {
    let conditions: Vec<String> = args.iter().map(|arg| arg.exact.clone()).filter(|exact| exact != ALWAYS).collect();
    let exact = if conditions.is_empty() { ALWAYS.to_owned() } else { application("and", &conditions) };
    let bits = if range.is_natural() && range.width() > 1 {
        // A sign that is plainly zero spares the solver from finding that out.
        format!("(concat #b0 {})", resize(bits, width, range.width() - 1))
    } else {
        resize(bits, width, range.width())
    };
    Number { bits, range, exact, is_code: false }
}

/// An operator whose low bits depend only on the low bits of its arguments.
fn wrapping(operator: &str, range: Interval, args: &[Number]) -> Number {
    let width = range.width();
    let operands: Vec<String> = args.iter().map(|arg| arg.at(width)).collect();
    result(&application(operator, &operands), width, range, args)
}

fn shift(operator: &str, range: Interval, args: &[Number]) -> Number {
    let count_width = args[1].range.width().max(8);
    let (count, none, most) = (args[1].at(count_width), literal(0, count_width), literal(64, count_width));
    let count = format!("(ite (bvsle {count} {none}) {none} (ite (bvsle {most} {count}) {most} {count}))");
    let width = range.width().max(8);
    let count = format!("((_ zero_extend {}) ((_ extract 6 0) {count}))", width - 7);
    result(&format!("({operator} {} {count})", args[0].at(width)), width, range, args)
}

fn divide(args: &[Number], wants_quotient: bool) -> Number {
    let (dividend, divisor) = (&args[0].range, &args[1].range);
    let width = dividend.hull(divisor).width() + 2;
    let (a, b, zero) = (args[0].at(width), args[1].at(width), literal(0, width));
    let (quotient, remainder) =
        if divisor.lo == divisor.hi && divisor.lo.as_ubig().is_some_and(PowerOfTwo::is_power_of_two) {
            let (count, mask) = (literal(divisor.lo.bit_len() - 1, width), literal(&divisor.lo - 1, width));
            (format!("(bvashr {a} {count})"), format!("(bvand {a} {mask})"))
        } else if dividend.is_natural() && divisor.is_natural() {
            (format!("(bvudiv {a} {b})"), format!("(bvurem {a} {b})"))
        } else {
            let remainder = format!("(bvsmod {a} (ite (bvslt {b} {zero}) (bvneg {b}) {b}))");
            (format!("(bvsdiv (bvsub {a} {remainder}) {b})"), remainder)
        };
    let (bits, range) =
        if wants_quotient { (quotient, dividend.div(divisor)) } else { (remainder, divisor.remainders()) };
    let number = result(&bits, width, range, args);
    if divisor.has_zero() {
        Number { exact: format!("(and {} (distinct {b} {zero}))", number.exact), ..number }
    } else {
        number
    }
}
