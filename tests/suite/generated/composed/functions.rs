//! A function's parts, and its two spellings.

use std::collections::BTreeSet;

use super::Writer;

#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub generics: Vec<String>,
    pub params: Vec<String>,
    pub result: String,
    pub requires: Vec<String>,
    pub ensures: Vec<String>,
    /// The clauses of `contract(f)`.
    pub of_function: Vec<String>,
    pub measure: Option<String>,
    pub consumes: Option<String>,
    pub row: BTreeSet<String>,
    /// None for a boundary, or for a method in its trait.
    pub body: Option<String>,
}

pub fn angled(generics: &[String]) -> String {
    if generics.is_empty() { String::new() } else { format!("<{}>", generics.join(", ")) }
}

pub fn listed(row: &BTreeSet<String>) -> String {
    Vec::from_iter(row.iter().cloned()).join(", ")
}

impl Function {
    fn signature(&self) -> String {
        let arrow = if self.result.is_empty() { "" } else { " -> " };
        format!("{}{}({}){arrow}{}", self.name, angled(&self.generics), self.params.join(", "), self.result)
    }

    /// With only the clauses that it has, as suits a spec function, a lemma or a method.
    pub fn bare(&self, keyword: &str) -> String {
        let mut text = format!("{keyword} {}", self.signature());
        text.extend(self.requires.iter().map(|clause| format!(" req {clause}")));
        text.extend(self.ensures.iter().map(|clause| format!(" ens {clause}")));
        text.extend((!self.row.is_empty()).then(|| format!(" fx {}", listed(&self.row))));
        text.extend(self.consumes.iter().map(|name| format!(" consume {name}")));
        text.extend(self.measure.iter().map(|measure| format!(" dec {measure}")));
        text + &self.body.as_ref().map_or(";".into(), |body| format!(" {{ {body} }}"))
    }

    pub fn as_fn(&self) -> String {
        let mut whole = self.clone();
        for clauses in [&mut whole.requires, &mut whole.ensures] {
            clauses.extend(clauses.is_empty().then(|| "true".into()));
        }
        whole.row.insert("alloc".into());
        whole.bare("fn")
    }

    fn as_atom(&self, body: &str) -> String {
        let mut text = format!("atom {}", self.signature());
        text.extend((!self.row.is_empty()).then(|| format!(" effects: [{}];", listed(&self.row))));
        text.extend(self.consumes.iter().map(|name| format!(" consume {name};")));
        text.extend(self.requires.iter().map(|clause| format!(" requires: {clause};")));
        text.extend((!self.of_function.is_empty()).then(|| format!(" contract(f): {};", self.of_function.join(", "))));
        text.extend(self.ensures.iter().map(|clause| format!(" ensures: {clause};")));
        text.extend(self.measure.iter().map(|measure| format!(" decreases: {measure};")));
        format!("{text} body: {{ {body} }};")
    }
}

impl Writer {
    pub(super) fn spelled(&mut self, function: &Function) -> String {
        match &function.body {
            Some(body) if !function.of_function.is_empty() || self.random.bool() => function.as_atom(body),
            _ => function.as_fn(),
        }
    }

    pub(super) fn define(&mut self, function: &Function) {
        let text = self.spelled(function);
        self.declare(&[&function.name], text);
    }

    /// A body with a row for it. The body around it has those effects too.
    pub(super) fn with_row(&mut self, write: impl FnOnce(&mut Self) -> String) -> (String, BTreeSet<String>) {
        let outer = std::mem::take(&mut self.row);
        let body = write(self);
        let used = std::mem::replace(&mut self.row, outer);
        let row: BTreeSet<String> = used.into_iter().map(|effect| self.cover_of(effect)).collect();
        self.row.extend(row.clone());
        (body, row)
    }

    /// Defines a function of `param` whose body gives an `i64`, and gives its name and its row.
    pub(super) fn subject(
        &mut self,
        param: &str,
        ensures: Vec<String>,
        write: impl FnOnce(&mut Self) -> String,
    ) -> (String, BTreeSet<String>) {
        let (body, mut row) = self.with_row(write);
        row.extend(self.denial(&row));
        let (name, params, result) = (self.fresh("subject"), vec![param.into()], "i64".into());
        let function = Function { name, params, result, ensures, row, body: Some(body), ..Function::default() };
        self.define(&function);
        (function.name, function.row)
    }
}
