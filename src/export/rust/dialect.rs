//! What differs between the Rust verifiers: how each spells the forms of a contract, and frames a function.
//! The forms are templates for `text::fill`.

pub struct Dialect {
    pub name: &'static str,
    /// Puts the items in a file. The number is how long a sequence a bounded checker tries.
    pub file: fn(&str, u32) -> String,
    pub function: fn(&Routine) -> String,
    pub definition: fn(&Definition) -> String,
    pub looping: fn(&Looping) -> String,
    /// It proves for all inputs, so it needs the invariants and measures that forge infers.
    pub is_deductive: bool,
    /// Above a type that is copied, and above one that is not.
    pub derives: [&'static str; 2],
    pub code: Code,
    pub logic: Logic,
}

pub struct Code {
    /// From a `Vec` to a slice, and back.
    pub borrow: &'static str,
    pub own: &'static str,
    /// Adds the elements of a `Vec` to another.
    pub append: &'static str,
    pub leave: &'static str,
    pub unreachable: &'static str,
    pub assert: &'static str,
    /// Of a name, a type and a value; and how the name is then read.
    pub ghost_let: &'static str,
    pub ghost: &'static str,
}

pub struct Logic {
    /// The type of exact integers, and the suffix of their literals.
    pub integer: &'static str,
    pub suffix: &'static str,
    /// From a machine integer to an exact one.
    pub widen: &'static str,
    /// A `&mut` parameter in a `req`, in an `ens`, and under `old`, where `#1` is the copy made on entry.
    pub before: &'static str,
    pub after: &'static str,
    pub old: &'static str,
    pub implies: &'static str,
    /// Rounding towards zero.
    pub quotient: &'static str,
    pub remainder: &'static str,
    /// Never negative.
    pub modulo: &'static str,
    /// For all, and for some: of a variable, two bounds, a body and a trigger.
    pub over_range: [&'static str; 2],
    /// Likewise, of a variable, a type, a body and a trigger.
    pub over_type: Option<[&'static str; 2]>,
    /// Where a quantifier must have a trigger: how a term is made one, and a term that is true of any variable.
    pub triggers: Option<[&'static str; 2]>,
    /// The type of a struct that holds a sequence, and how a contract takes one from code.
    pub holder_type: &'static str,
    pub holder: &'static str,
    pub sequence_type: &'static str,
    /// From a `Vec` or a slice to a sequence.
    pub view: &'static str,
    /// Of the element type.
    pub empty: &'static str,
    pub len: &'static str,
    pub index: &'static str,
    pub slice: &'static str,
    pub concat: &'static str,
    pub push: &'static str,
    pub same_contents: &'static str,
    pub permutation: &'static str,
    /// Of a sequence, a variable, its type and a condition.
    pub count: Option<&'static str>,
}

/// A function of code, in parts.
pub struct Routine {
    pub name: String,
    pub params: Vec<Parameter>,
    /// Its name and type, unless it is `()`.
    pub result: Option<(String, String)>,
    /// Any value of that type.
    pub any_result: String,
    pub requires: Vec<String>,
    pub ensures: Vec<String>,
    pub measure: Vec<String>,
    pub may_diverge: bool,
    /// Its statements, without braces; none if it is taken on trust.
    pub body: Option<String>,
    /// The name of its harness, if it is one of those that were asked for.
    pub harness: Option<String>,
    pub bound: u32,
}

pub struct Parameter {
    pub name: String,
    pub ty: String,
    /// For a `&mut` one, the name of the copy that is made on entry.
    pub old: Option<String>,
    /// `&`, `&mut ` or nothing.
    pub lent: &'static str,
    /// Any value that it may be or refer to.
    pub any: String,
}

/// A spec function, in parts.
pub struct Definition {
    pub name: String,
    pub params: String,
    pub result: String,
    pub measure: Vec<String>,
    pub body: String,
}

pub struct Looping {
    /// None if it is always true.
    pub condition: Option<String>,
    pub invariants: Vec<String>,
    pub measure: Vec<String>,
    /// Its statements, without braces.
    pub body: String,
}

impl Routine {
    pub fn head(&self) -> String {
        let params: Vec<String> = self.params.iter().map(|param| format!("{}: {}", param.name, param.ty)).collect();
        format!("pub fn {}({})", self.name, params.join(", "))
    }

    pub fn signature(&self) -> String {
        self.head() + &self.result.as_ref().map(|(_, ty)| format!(" -> {ty}")).unwrap_or_default()
    }

    /// Each `&mut` parameter, with the name of its copy.
    pub fn changed(&self) -> impl Iterator<Item = (&Parameter, &String)> {
        self.params.iter().filter_map(|param| Some((param, param.old.as_ref()?)))
    }
}

impl Looping {
    pub fn head(&self) -> String {
        self.condition.as_ref().map_or("loop".into(), |condition| format!("while {condition}"))
    }
}
