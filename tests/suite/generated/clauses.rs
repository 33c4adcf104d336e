//! The places where clauses go. One is filled with a guess at once, or left as a slot with probes: expressions whose
//! values on real runs decide what it will say.

use super::Writer;
use super::types::{Type, Variable};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Requires,
    Ensures,
    Invariant,
    Assertion,
}

pub struct Slot {
    pub kind: Kind,
    pub in_atom: bool,
    pub probes: Vec<Probe>,
}

pub struct Probe {
    pub text: String,
    /// Of a whole variable, unless its values have no literals.
    pub variable: Option<Type>,
    /// It is known on entry.
    pub is_given: bool,
}

impl Kind {
    pub fn spell(self, in_atom: bool, claim: &str) -> String {
        match (self, in_atom) {
            (Kind::Requires, false) => format!("  req {claim}\n"),
            (Kind::Requires, true) => format!("  requires: {claim};\n"),
            (Kind::Ensures, false) => format!("  ens {claim}\n"),
            (Kind::Ensures, true) => format!("  ensures: {claim};\n"),
            (Kind::Invariant, false) => format!("  inv {claim}\n"),
            (Kind::Invariant, true) => format!("  invariant: {claim}\n"),
            // Each form says the same, so the claim's length may as well choose.
            (Kind::Assertion, _) => match claim.len() % 8 {
                0 => format!("assert {claim} by (nonlinear_arith);"),
                1 => format!("assert {claim} by (bit_vector) req true {{}};"),
                2 => format!("assert forall(once, 0, 2, once > 0 ==> ({claim})) by {{ assert 0 < once < 2; }};"),
                3 => format!("proof {{ assert ({claim}) <==> true; }};"),
                _ => format!("assert {claim};"),
            },
        }
    }
}

/// Stands for a slot in a function's text.
pub fn marker(slot: usize) -> String {
    format!("«{slot}»")
}

impl Writer {
    pub fn clause(&mut self, kind: Kind) -> String {
        self.scoped(|writer| {
            let fixed = |name: String, ty: &Type| Variable { name, ty: ty.clone(), is_mutable: false, is_lent: false };
            let lent = writer.body.scope.iter().filter(|variable| variable.is_lent && kind != Kind::Requires);
            let olds: Vec<Variable> = lent.map(|lent| fixed(format!("old({})", lent.name), &lent.ty)).collect();
            writer.body.scope.extend(olds);
            if let Some(result) = writer.body.result.as_ref().filter(|_| kind == Kind::Ensures) {
                // Twice, so that it is chosen more often.
                writer.body.scope.extend(vec![fixed("result".into(), result); 2]);
            }
            if writer.learns() { writer.slot(kind) } else { kind.spell(writer.body.is_atom, &writer.guess(kind)) }
        })
    }

    fn guess(&mut self, kind: Kind) -> String {
        match kind {
            Kind::Requires => self.precondition(),
            _ if self.body.is_annotated => self.likely_fact(),
            _ => format!("{0} ==> {0}", self.fact(0)),
        }
    }

    fn slot(&mut self, kind: Kind) -> String {
        let variables = self.body.scope.iter().map(|each| Probe {
            text: each.place(),
            variable: Some(each.ty.clone()).filter(|ty| *ty == ty.at(&Type::U8)),
            is_given: !each.is_lent && each.name != "result",
        });
        let mut probes: Vec<Probe> = variables.collect();
        let mut others = vec![self.term(0), self.term(0), self.term(1), self.fact(1)];
        if kind != Kind::Requires {
            others.extend([self.term(2), self.fact(1)]);
        }
        for text in others {
            let varies = self.body.scope.iter().any(|variable| text.contains(&variable.name));
            if varies && probes.iter().all(|probe| probe.text != text) {
                probes.push(Probe { text, variable: None, is_given: false });
            }
        }
        probes.dedup_by(|one, other| one.text == other.text);
        let slots = self.slots.as_mut().unwrap();
        slots.push(Slot { kind, in_atom: self.body.is_atom, probes });
        marker(slots.len() - 1)
    }
}
