//! Operations on sequences, strings and maps in code.

use super::frame::Frame;
use super::ownership::only_reads;
use super::text::{borrow, braces, dot, group};
use crate::ir::{Expr, GoalKind, Prim, Site, Type};

fn as_index(position: &str) -> String {
    format!("{} as usize", group(position.into()))
}

impl Frame<'_, '_> {
    pub fn prim(&mut self, expr: &Expr, prim: Prim, operands: &[Expr]) -> String {
        let mut place = |at: usize| self.place_among(&operands[at], expr);
        match prim {
            Prim::Sequence if operands.is_empty() => format!("<{}>::new()", self.emitter.rust_type(&expr.ty)),
            Prim::Sequence => {
                format!("vec![{}]", operands.iter().map(|each| self.operand(each)).collect::<Vec<_>>().join(", "))
            }
            Prim::EmptyMap => format!("<{}>::new()", self.emitter.rust_type(&expr.ty)),
            Prim::Len => format!("{}.len() as u64", dot(place(0))),
            Prim::Index | Prim::Element | Prim::Last | Prim::Slice | Prim::Window | Prim::Lookup => {
                let part = self.part(expr, prim, operands);
                self.copy_of(part, &expr.ty)
            }
            Prim::Contains => format!("rt::has({}, {})", borrow("&", place(0)), borrow("&", place(1))),
            Prim::HasKey => format!("{}.contains_key({})", dot(place(0)), self.key(&operands[1], expr)),
            Prim::Float(_) => self.value(expr),
            Prim::Keys if operands[0].ty.multiset_element().is_none() => {
                format!("{}.keys().map(rt::Native::duplicate).collect::<Vec<_>>()", dot(place(0)))
            }
            Prim::Permutation
            | Prim::Size
            | Prim::Update
            | Prim::Entry
            | Prim::Keys
            | Prim::ToMultiset
            | Prim::Multiplicity
            | Prim::Apply => {
                let value = self.in_contract(|frame| frame.lifted(expr));
                self.native(value, &expr.ty)
            }
            Prim::Concat
            | Prim::Push
            | Prim::DropLast
            | Prim::Insert
            | Prim::Remove
            | Prim::Swap
            | Prim::InsertKey
            | Prim::RemoveKey => {
                let name = self.fresh("changed");
                let mut lets = format!("let mut {name} = {};\n", self.operand(&operands[0]));
                let others = self.others(prim, &operands[1..], expr, None);
                lets += &self.change(prim, name.clone(), &others, expr.site);
                lets += &self.length_limit(prim, &name, &operands[1..]);
                braces(&lets, &name)
            }
        }
    }

    /// A map looks for a `Vec` by its slice.
    pub fn key(&mut self, key: &Expr, whole: &Expr) -> String {
        let place = self.place_among(key, whole);
        if key.ty.element().is_some() { format!("&{}[..]", dot(place)) } else { borrow("&", place) }
    }

    /// An index, as one of Rust's integers.
    pub fn position(&mut self, index: &Expr) -> String {
        match index.ty {
            Type::Int(int) if int.bits <= 64 => self.operand(index),
            _ => format!("{}.clamped()", group(self.exact(index))),
        }
    }

    /// The place of an element, a range or a key's value.
    pub fn part(&mut self, expr: &Expr, prim: Prim, operands: &[Expr]) -> String {
        let whole = self.place_among(&operands[0], expr);
        if prim == Prim::Lookup {
            return format!("{}[{}]", dot(whole), self.key(&operands[1], expr));
        }
        let positions: Vec<String> = operands[1..].iter().map(|index| self.position(index)).collect();
        let site = Some(expr.site).filter(|_| !matches!(prim, Prim::Element | Prim::Window));
        self.indexed(whole, &positions, site, "&")
    }

    /// With no position the last element, and with two a range. Without a site, desugaring guarantees the bounds.
    pub fn indexed(&mut self, whole: String, positions: &[String], site: Option<Site>, how: &str) -> String {
        let check = site.filter(|_| !self.is_trusted).map(|site| self.check(GoalKind::Bounds, site));
        let suffix = if how == "&" { "" } else { "_mut" };
        match (check, positions) {
            (None, []) => format!("*{}.last().unwrap()", dot(whole)),
            (None, [at]) => format!("{}[{}]", dot(whole), as_index(at)),
            (None, [lo, hi, ..]) => format!("{}[{}..{}]", dot(whole), as_index(lo), as_index(hi)),
            (Some(check), []) => format!("*{check}.present({}.last())", dot(whole)),
            (Some(check), [at]) => format!("*{check}.at{suffix}({}, {at})", borrow(how, whole)),
            (Some(check), [lo, hi, ..]) => format!("*{check}.slice{suffix}({}, {lo}, {hi})", borrow(how, whole)),
        }
    }

    /// The operands of a change after its subject. Given `lets`, they are evaluated there.
    pub fn others(
        &mut self,
        prim: Prim,
        operands: &[Expr],
        whole: &Expr,
        mut lets: Option<&mut String>,
    ) -> Vec<String> {
        let each = operands.iter().zip(1..).map(|(operand, at)| {
            let is_position = matches!((prim, at), (Prim::Insert | Prim::Remove, 1) | (Prim::Swap, _));
            let text = match only_reads(prim, at) {
                true if lets.is_some() => {
                    let reference = self.argument(operand, whole, true, lets.as_deref_mut());
                    return if operand.ty.element().is_some() {
                        format!("&{}[..]", group(reference))
                    } else {
                        reference
                    };
                }
                true => self.key(operand, whole),
                false if is_position => self.position(operand),
                false => self.operand(operand),
            };
            match lets.as_deref_mut() {
                Some(lets) if !self.is_steady(operand, whole) => self.bind("operand", text, lets),
                _ => text,
            }
        });
        each.collect()
    }

    /// Proofs take it that memory runs out before a length passes `MAX_LENGTH`. Elements of no size never use it up.
    pub fn length_limit(&self, prim: Prim, subject: &str, others: &[Expr]) -> String {
        let added = match prim {
            Prim::Push | Prim::Insert => others.last().map(|element| &element.ty),
            Prim::Concat => others[0].ty.element(),
            _ => None,
        };
        let is_composite = |ty: &Type| matches!(ty, Type::Tuple(_) | Type::Data(..));
        let may_have_no_size =
            |ty: &Type| is_composite(ty) && self.emitter.program.variants(ty).iter().flatten().all(is_composite);
        match added.is_some_and(may_have_no_size) {
            true => format!("rt::limit_length({}.len());\n", dot(subject.into())),
            false => String::new(),
        }
    }

    /// The statement that applies a primitive to a place.
    pub fn change(&mut self, prim: Prim, subject: String, others: &[String], site: Site) -> String {
        let can_fail = matches!(prim, Prim::DropLast | Prim::Insert | Prim::Remove | Prim::Swap);
        let check = (can_fail && !self.is_trusted).then(|| self.check(GoalKind::Bounds, site));
        let (receiver, all) = (dot(subject.clone()), others.join(", "));
        let call = match (prim, check) {
            (Prim::DropLast, Some(check)) => format!("{check}.present({receiver}.pop())"),
            (Prim::Insert, Some(check)) => format!("{check}.insert({}, {all})", borrow("&mut ", subject)),
            (Prim::Remove, Some(check)) => format!("{check}.remove({}, {all})", borrow("&mut ", subject)),
            (Prim::Swap, Some(check)) => format!("{check}.swap({}, {all})", borrow("&mut ", subject)),
            (Prim::DropLast, None) => format!("{receiver}.pop()"),
            (Prim::Insert, None) => format!("{receiver}.insert({}, {})", as_index(&others[0]), others[1]),
            (Prim::Remove, None) => format!("{receiver}.remove({})", as_index(&all)),
            (Prim::Swap, None) => format!("{receiver}.swap({}, {})", as_index(&others[0]), as_index(&others[1])),
            (Prim::Concat, _) if self.emitter.is_library => {
                format!("rt::native::append({}, {all})", borrow("&mut ", subject))
            }
            (Prim::Concat, _) => format!("{receiver}.extend_from_slice({all})"),
            (Prim::Push, _) => format!("{receiver}.push({all})"),
            (Prim::InsertKey, _) => format!("{receiver}.insert({all})"),
            (Prim::RemoveKey, _) => format!("{receiver}.remove({all})"),
            (
                Prim::Sequence
                | Prim::Len
                | Prim::Index
                | Prim::Element
                | Prim::Last
                | Prim::Slice
                | Prim::Window
                | Prim::Contains
                | Prim::Permutation
                | Prim::EmptyMap
                | Prim::HasKey
                | Prim::Lookup
                | Prim::Size
                | Prim::Update
                | Prim::Entry
                | Prim::Keys
                | Prim::ToMultiset
                | Prim::Multiplicity
                | Prim::Apply
                | Prim::Float(_),
                _,
            ) => unreachable!("{prim:?} changes nothing"),
        };
        call + ";\n"
    }
}
