//! Rust as text: templates, brackets, indentation, and names that collide with nothing.

use rustc_hash::FxHashSet;

use crate::build::identifier;

pub const LINTS: &str = "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n";

/// Words of the three tools, and the names that their files define or rely on.
const RESERVED: &str = "Box Err Int LONGEST None Ok Option Result Seq Snapshot Some Vec any_sequence assert assume bool \
    by choose considered creusot_std dead decreases ensures exists final forall ghost has i128 implies int invariant is is_permutation \
    kani main matches nat old position proof quotient recommends remainder requires result returns spec tracked usize vstd \
    via when";

/// Puts the Nth argument for each `#N`, and for each `$N` in brackets if it needs them.
pub fn fill(template: &str, arguments: &[&str]) -> String {
    let mut text = String::new();
    let mut characters = template.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|next| matches!(character, '#' | '$') && next.is_ascii_digit()) {
            Some(digit) if character == '#' => text += arguments[digit as usize - '0' as usize],
            Some(digit) => text += &tight(arguments[digit as usize - '0' as usize]),
            None => text.push(character),
        }
    }
    text
}

pub fn each(template: &str, arguments: &[String]) -> String {
    arguments.iter().map(|argument| fill(template, &[argument])).collect()
}

/// In brackets, unless an operator or a method call can follow it as it is.
pub fn tight(expression: &str) -> String {
    let mut depth = 0;
    let is_loose = expression.starts_with(['-', '!', '*', '&', '^', '{'])
        || expression.chars().any(|character| {
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
            depth == 0 && character.is_whitespace()
        });
    if is_loose { format!("({expression})") } else { expression.into() }
}

/// By its braces. No text of the user's is in it but names.
pub fn indented(items: &str) -> String {
    let mut depth = 0;
    let line = |line: &str| {
        let own = depth - usize::from(line.starts_with('}'));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        if line.is_empty() { "\n".into() } else { format!("{}{line}\n", "    ".repeat(own)) }
    };
    items.lines().map(line).collect()
}

#[derive(Clone)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn new() -> Names {
        Names(RESERVED.split_whitespace().map(String::from).collect())
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut candidates = std::iter::once(wanted.to_owned()).chain(numbered).map(|name| identifier(&name));
        candidates.find(|name| !name.starts_with("r#") && self.0.insert(name.clone())).unwrap_or_default()
    }
}
