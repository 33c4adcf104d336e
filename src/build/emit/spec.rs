//! What each expression of a contract is in Rust: a `bool`, an exact `Int`, or for any other type a `Value`.

use dashu_int::IBig;

use super::closures::CALL_CLOSURE;
use super::frame::{Frame, Held, Mode};
use super::text::{self, borrow, group, quoted};
use crate::build::secrets::keeps_marks;
use crate::eval::Value;
use crate::ir::{BinaryOp, Expr, ExprKind, GoalKind, Local, Place, Prim, Quantifier, Site, Step, Type};

pub fn kind(ty: &Type, lifetime: &str) -> String {
    match ty {
        Type::Bool => "bool".into(),
        _ if ty.is_integer() => "Int".into(),
        _ => format!("Value<{lifetime}>"),
    }
}

/// As a `Value`.
pub fn lifted(text: String, ty: &Type) -> String {
    match ty {
        Type::Bool => format!("Value::Bool({text})"),
        _ if ty.is_integer() => format!("Value::Int({text})"),
        _ => text,
    }
}

/// From a `Value`.
pub fn lowered(value: String, ty: &Type) -> String {
    match ty {
        Type::Bool => format!("{}.bool()", group(value)),
        _ if ty.is_integer() => format!("{}.int()", group(value)),
        _ => value,
    }
}

pub fn integer(value: &IBig) -> String {
    match (i32::try_from(value), i128::try_from(value)) {
        (Ok(_), _) => format!("Int::of({value})"),
        (_, Ok(_)) => format!("Int::of({value}i128)"),
        _ => format!("Int::parse(\"{value}\")"),
    }
}

/// As a `Value`.
pub fn constant(value: &Value) -> String {
    let parts = || value.parts().iter().map(constant).collect::<Vec<_>>().join(", ");
    match value {
        Value::Bool(value) => format!("Value::Bool({value})"),
        Value::Int(value) => format!("Value::Int({})", integer(value)),
        Value::Float(value) => format!("Value::Float(rt::Float({}))", super::floats::literal(*value)),
        Value::Seq(_) => format!("Value::sequence(vec![{}])", parts()),
        Value::Data(variant, _) => format!("Value::data({variant}, vec![{}])", parts()),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("({}, {})", constant(key), constant(value)));
            format!("Value::map(vec![{}])", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// The variables that an expression makes for itself.
pub fn bound_within(expr: &Expr) -> Vec<Local> {
    let bound = expr.descendants().filter_map(|node| match node.kind {
        ExprKind::Let(local, _)
        | ExprKind::Quantify { variable: local, .. }
        | ExprKind::Count { element: local, .. } => Some(local),
        _ => None,
    });
    bound.collect()
}

impl Frame<'_, '_> {
    pub fn spec(&mut self, expr: &Expr) -> String {
        self.emitter.inspect(&expr.ty);
        let address = std::ptr::from_ref(expr);
        if let Some(name) = self.stand_ins.get(&address) {
            return if expr.ty == Type::Bool { name.clone() } else { format!("{name}.clone()") };
        }
        match &expr.kind {
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(value) => integer(value),
            ExprKind::Text(bytes) => format!("rt::view(&const {{ {}.as_slice() }})", text::bytes(bytes)),
            ExprKind::Local(local) => self.seen(*local, false),
            ExprKind::Old(local) => self.seen(*local, true),
            ExprKind::Not(operand) => format!("!{}", self.tight(operand)),
            ExprKind::Negate(operand) => self.negate(expr, operand),
            ExprKind::Cast(operand, to) => self.cast(operand, *to),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right) => {
                self.connective(*op, left, right)
            }
            ExprKind::Binary(op, left, right) if left.ty.is_integer() => self.arithmetic(expr, *op, left, right),
            ExprKind::Binary(_, left, _) if self.emitter.holds_functions(&left.ty) => {
                self.refuse(expr, "a comparison of functions", "compare what they give")
            }
            ExprKind::Binary(op, left, right) => {
                format!("{} {} {}", self.receiver(left), op.symbol(), self.receiver(right))
            }
            ExprKind::Prim(prim, operands) => {
                let subject = match (prim, operands.first()) {
                    (Prim::Sequence, _) | (_, None) => return self.apply(expr, *prim, String::new(), operands),
                    (Prim::Size, Some(subject)) => group(self.lifted(subject)),
                    (_, Some(subject)) if super::ownership::only_reads(*prim, 0) => self.receiver(subject),
                    (_, Some(subject)) => self.tight(subject),
                };
                self.apply(expr, *prim, subject, &operands[1..])
            }
            ExprKind::Construct(variant, fields) => format!("Value::data({variant}, {})", self.listed(fields)),
            ExprKind::Is(of, variant) => format!("{}.is({variant})", self.receiver(of)),
            ExprKind::Field { of, field, variant: _ } => {
                lowered(format!("{}.part({field})", self.receiver(of)), &expr.ty)
            }
            ExprKind::Call(call) => {
                let called = self.call_in_contract(expr, call);
                match self.remembered.get(&address) {
                    Some(once) => text::braces(
                        &format!("if {once}.is_none() {{\n{once} = Some({called});\n}}\n"),
                        &format!("{once}.clone().unwrap()"),
                    ),
                    None => called,
                }
            }
            ExprKind::Transition(..) | ExprKind::Start(_) => self.refuse(expr, "an effect in a contract", "remove it"),
            ExprKind::If(..)
            | ExprKind::Block(_)
            | ExprKind::Let(..)
            | ExprKind::Assign(..)
            | ExprKind::Mutate(..)
            | ExprKind::Loop(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Assert { .. }
            | ExprKind::Assume(_)
            | ExprKind::Ghost(_)
            | ExprKind::Reveal(_) => self.compound(expr),
            ExprKind::Quantify { quantifier: Quantifier::Closure, variable, body, .. } => {
                self.closure(expr, *variable, body)
            }
            ExprKind::Quantify { quantifier: Quantifier::Choose, .. } => {
                self.refuse(expr, "a check that rests on `choose`", "say it with `exists`, or compute the witness")
            }
            ExprKind::Quantify { quantifier, variable, domain, body } => {
                self.remembering(expr, body, |frame| frame.quantify(expr, *quantifier, *variable, domain, body))
            }
            ExprKind::Count { sequence, element, predicate } => {
                self.remembering(expr, predicate, |frame| frame.count(sequence, *element, predicate))
            }
            ExprKind::Conform(operand) => self.conformed(operand, &expr.ty, expr.site),
            ExprKind::Arbitrary | ExprKind::Hole { .. } => self.refuse(expr, "a hole", "fill it"),
        }
    }

    pub fn conformed(&mut self, operand: &Expr, ty: &Type, site: Site) -> String {
        let valid = format!("rt::valid({}, {})", self.lifted(operand), self.emitter.descriptor(ty));
        lowered(self.defined(valid, GoalKind::Conforms, site), ty)
    }

    pub fn lifted(&mut self, expr: &Expr) -> String {
        lifted(self.operand(expr), &expr.ty)
    }

    fn listed(&mut self, parts: &[Expr]) -> String {
        format!("vec![{}]", parts.iter().map(|part| self.lifted(part)).collect::<Vec<_>>().join(", "))
    }

    /// What a method can be called on, or a comparison made with, without a copy.
    fn receiver(&mut self, expr: &Expr) -> String {
        self.emitter.inspect(&expr.ty);
        match expr.as_local().map(|local| &self.variables[&local]) {
            Some((name, Held::Spec)) => name.clone(),
            _ => self.tight(expr),
        }
    }

    /// A variable, now or on entry.
    fn seen(&self, local: Local, is_old: bool) -> String {
        let ((name, held), ty) = (&self.variables[&local], &self.function.local(local).ty);
        let name = self.olds.get(&local).filter(|_| is_old).unwrap_or(name);
        match (held, ty) {
            (Held::Spec | Held::Owned, Type::Bool) => name.clone(),
            (Held::Spec, _) => format!("{name}.clone()"),
            (Held::Owned, Type::Int(_)) => format!("Int::of({name})"),
            (Held::Owned | Held::Shared | Held::Lent | Held::LentSlice, _) => lowered(format!("rt::view(&{name})"), ty),
        }
    }

    /// The value of an operation that gives a `Result`.
    pub fn defined(&mut self, outcome: String, kind: GoalKind, site: Site) -> String {
        match self.mode {
            Mode::Definition => format!("{outcome}?"),
            Mode::Code | Mode::Clause => format!("{}.defined({outcome})", self.check(kind, site)),
        }
    }

    fn apply(&mut self, expr: &Expr, prim: Prim, subject: String, others: &[Expr]) -> String {
        // For each operand, whether it is an index rather than a `Value`.
        let mut method = |name: &str, indexes: &[bool]| {
            let each = others
                .iter()
                .zip(indexes)
                .map(|(other, is_index)| if *is_index { self.value(other) } else { self.lifted(other) });
            format!("{subject}.{name}({})", each.collect::<Vec<_>>().join(", "))
        };
        let partial = match prim {
            Prim::Sequence => return format!("Value::sequence({})", self.listed(others)),
            Prim::EmptyMap => return "Value::map(Vec::new())".into(),
            Prim::Float(_) => return self.value(expr),
            Prim::Len => return method("length", &[]),
            Prim::Size => return method("size", &[]),
            Prim::Concat => return method("concat", &[false]),
            Prim::Push => return method("push", &[false]),
            Prim::Contains => return method("contains", &[false]),
            Prim::Permutation => return method("is_permutation_of", &[false]),
            Prim::HasKey => return method("lookup", &[false]) + ".is_some()",
            Prim::Lookup => return lowered(method("lookup", &[false]) + ".unwrap()", &expr.ty),
            Prim::InsertKey => return method("insert_key", &[false, false]),
            Prim::RemoveKey => return method("remove_key", &[false]),
            Prim::Keys => return method("keys", &[]),
            Prim::ToMultiset => return method("to_multiset", &[]),
            Prim::Multiplicity => return method("multiplicity", &[false]),
            Prim::Apply => {
                let call = format!("{CALL_CLOSURE}(&{subject}, {})", self.lifted(&others[0]));
                self.emitter.closures.get_or_insert_default();
                return lowered(call, &expr.ty);
            }
            Prim::Update => method("update", &[true, false]),
            Prim::Entry => method("entry", &[false]),
            Prim::Index | Prim::Element => method("at", &[true]),
            Prim::Last => method("last", &[]),
            Prim::Slice | Prim::Window => method("slice", &[true, true]),
            Prim::DropLast => method("drop_last", &[]),
            Prim::Insert => method("insert", &[true, false]),
            Prim::Remove => method("remove", &[true]),
            Prim::Swap => method("swap", &[true, true]),
        };
        lowered(self.defined(partial, GoalKind::Bounds, expr.site), &expr.ty)
    }

    fn lasting(&self, value: String, ty: &Type) -> String {
        if self.is_ghost && *ty != Type::Bool && !ty.is_integer() {
            format!("{}.detach()", group(value))
        } else {
            value
        }
    }

    pub fn bind_spec_variable(&mut self, local: Local, value: &Expr) -> String {
        let (text, mutable) = (self.operand(value), if self.is_ghost { "mut " } else { "" });
        format!("let {mutable}{} = {};\n", self.declare(local, Held::Spec), self.lasting(text, &value.ty))
    }

    /// Makes the variable anew around its changed part.
    pub fn change_ghost(&mut self, expr: &Expr, place: &Place, prim: Option<Prim>, operands: &[Expr]) -> String {
        let (root, ty, mut lets) = (self.variable(place.root), &self.function.local(place.root).ty, String::new());
        for operand in operands {
            let value = self.operand(operand);
            let name = self.bind("operand", value, &mut lets);
            self.stand_ins.insert(operand, name);
        }
        let (mut part, mut around) = (lifted(format!("{root}.clone()"), ty), Vec::new());
        for step in &place.steps {
            let whole = self.bind("whole", part, &mut lets);
            let at = match step {
                Step::Field(field) | Step::Payload(_, field) => field.to_string(),
                Step::Index(site, index) => {
                    let at = format!("{whole}.position({})", self.value(index));
                    let at = self.defined(at, GoalKind::Bounds, *site);
                    self.bind("index", at, &mut lets)
                }
                Step::Key(..) => return self.refuse(expr, "a change inside a ghost map", "use `insert`"),
                Step::Range(..) => return self.refuse(expr, "a change to a range of a ghost", "change its elements"),
            };
            part = format!("{whole}.part({at})");
            around.push((whole, at));
        }
        let new = match prim {
            Some(prim) => self.apply(expr, prim, part, operands),
            None => self.lifted(&operands[0]),
        };
        let new = around.iter().rev().fold(new, |new, (whole, at)| format!("{whole}.clone().with_part({at}, {new})"));
        operands.iter().for_each(|operand| _ = self.stand_ins.remove(&std::ptr::from_ref(operand)));
        format!("{lets}{root} = {};\n", self.lasting(lowered(new, ty), ty))
    }

    /// The variables that an expression reads, as a list of `rt::Shown`.
    pub fn variables_of(&mut self, expr: &Expr, only_named: bool) -> Vec<String> {
        let (own, mut shown, mut pending) = (bound_within(expr), Vec::new(), vec![expr]);
        while let Some(node) = pending.pop() {
            let is_hidden = only_named && self.emitter.hides_values;
            let label = match node.kind {
                ExprKind::Local(local) | ExprKind::Old(local) if is_hidden && !keeps_marks(self.function, local) => {
                    None
                }
                _ if is_hidden && self.stand_ins.contains_key(&std::ptr::from_ref(node)) => None,
                _ if self.stand_ins.contains_key(&std::ptr::from_ref(node)) => Some(self.wording().source(node.site)),
                ExprKind::Local(local) | ExprKind::Old(local) if own.contains(&local) => None,
                ExprKind::Local(local) => self.source_name(local).map(String::from).or((!only_named).then(String::new)),
                ExprKind::Old(local) => self.source_name(local).map(|name| format!("old({name})")),
                _ => {
                    let first = pending.len();
                    node.each_child(&mut |child| pending.push(child));
                    pending[first..].reverse();
                    None
                }
            };
            let entry = label.map(|label| self.labelled(&label, node));
            shown.extend(entry.filter(|entry| !shown.contains(entry)));
        }
        shown
    }

    fn labelled(&mut self, label: &str, expr: &Expr) -> String {
        format!(
            "({}, {}, {})",
            quoted(label),
            self.in_contract(|frame| frame.lifted(expr)),
            self.emitter.descriptor(&expr.ty)
        )
    }

    /// What a false clause shows: its variables, and for a comparison the sides that are computed.
    pub fn shown(&mut self, clause: &Expr) -> String {
        use BinaryOp::*;
        let mut shown = self.variables_of(clause, true);
        if let ExprKind::Binary(Eq | Ne | Lt | Le | Gt | Ge, left, right) = &clause.kind
            && !self.emitter.hides_values
        {
            let is_plain = |side: &Expr| {
                matches!(side.kind, ExprKind::Local(_) | ExprKind::Old(_) | ExprKind::Int(_) | ExprKind::Text(_))
            };
            for side in [left, right].into_iter().filter(|side| side.written && !is_plain(side)) {
                let entry = self.labelled(&self.wording().source(side.site), side);
                shown.extend(Some(entry).filter(|entry| !shown.contains(entry)));
            }
        }
        format!("&[{}]", shown.join(", "))
    }

    /// A parameter, as an `rt::Shown`.
    pub fn parameter_shown(&mut self, local: Local) -> String {
        self.labelled(self.source_name(local).unwrap_or("_"), &self.function.read(local))
    }

    pub fn view(&self, local: Local) -> String {
        format!("rt::view({})", borrow("&", self.variables[&local].0.clone()))
    }
}
