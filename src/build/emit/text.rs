//! Rust as text: names that cannot clash, literals that keep the user's text as text, brackets and indentation.

use rustc_hash::FxHashSet;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// Those that `r#` cannot save, and those that emitted code uses for something else.
const RESERVED: &str = "_ self Self super crate main rt std core forge_runtime drop Int Value Rejected BTreeMap Box \
    Vec String Option Some None Result Ok Err Clone Copy Debug Eq Ord PartialEq PartialOrd bool str u8 u16 u32 u64 \
    usize i8 i16 i32 i64 i128 u128 isize char";

/// A field's or a variant's name, or the stem of any other. Different names stay different.
pub fn identifier(name: &str) -> String {
    let spelled = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => c.to_string(),
        _ if c.is_ascii() => "_".into(),
        _ => format!("u{:x}", u32::from(c)),
    };
    let name: String = name.chars().map(spelled).collect();
    match name.trim_end_matches('_') {
        "" | "self" | "Self" | "super" | "crate" => name + "_",
        _ if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
        _ => name,
    }
}

pub struct Names {
    items: FxHashSet<String>,
    /// Of every function so far, since a variable would hide a later item of its name.
    variables: FxHashSet<String>,
}

impl Names {
    pub fn new<'a>(foreign: impl Iterator<Item = &'a String>) -> Names {
        let items = RESERVED.split(' ').map(String::from).chain(foreign.map(|name| identifier(name))).collect();
        Names { items, variables: FxHashSet::default() }
    }

    pub fn item(&mut self, wanted: &str) -> String {
        let name = first_free(wanted, |name| self.items.contains(name) || self.variables.contains(name));
        self.items.insert(name.clone());
        name
    }

    pub fn variable(&mut self, wanted: &str, siblings: &mut FxHashSet<String>) -> String {
        let name = first_free(wanted, |name| self.items.contains(name) || siblings.contains(name));
        self.variables.insert(name.clone());
        siblings.insert(name.clone());
        name
    }
}

fn first_free(wanted: &str, is_taken: impl Fn(&String) -> bool) -> String {
    let numbered = (2..).map(|number| identifier(&format!("{wanted}_{number}")));
    std::iter::once(identifier(wanted)).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// A `&str` literal for a message. What a terminal would obey is spelled out in it.
pub fn quoted(text: &str) -> String {
    format!("{:?}", crate::diagnostic::terminal_safe(text))
}

pub fn bytes(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.escape_ascii())
}

pub fn comment(text: &str) -> String {
    let plain = |c: char| if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() { c } else { '?' };
    format!("// {}\n", text.chars().map(plain).collect::<String>())
}

/// Whether a method call or an operator can follow it without brackets.
fn is_tight(expression: &str) -> bool {
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    // A comment, which may hold anything, has a line to itself.
    let has_statements = expression.contains('\n');
    for (at, byte) in expression.bytes().enumerate() {
        match byte {
            _ if in_string => (in_string, escaped) = (escaped || byte != b'"', !escaped && byte == b'\\'),
            b'"' => in_string = true,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            b' ' if depth == 0 => return false,
            b'&' | b'*' | b'-' | b'!' | b'{' if at == 0 => return false,
            _ => {}
        }
    }
    !has_statements
}

pub fn group(expression: String) -> String {
    if is_tight(&expression) { expression } else { format!("({expression})") }
}

/// A place before a `.` or a `[`, which look through references and boxes by themselves.
pub fn dot(place: String) -> String {
    match place.trim_start_matches('*') {
        inner if is_tight(inner) => inner.into(),
        _ => group(place),
    }
}

/// `&place` or `&mut place`.
pub fn borrow(how: &str, place: String) -> String {
    if is_tight(place.trim_start_matches('*')) { format!("{how}{place}") } else { format!("{how}({place})") }
}

/// Each statement ends its own line.
pub fn braces(statements: &str, value: &str) -> String {
    match (statements, value) {
        ("", "") => "{}".into(),
        (_, "") => format!("{{\n{statements}}}"),
        _ => format!("{{\n{statements}{value}\n}}"),
    }
}

/// `value`, after `statements` if there are any.
pub fn after(statements: &str, value: String) -> String {
    if statements.is_empty() { value } else { braces(statements, &value) }
}

pub fn tuple(parts: &[String]) -> String {
    if let [only] = parts { format!("({only},)") } else { format!("({})", parts.join(", ")) }
}

/// Emitted lines open a block only at their end, and close one only at their start.
pub fn indented(text: &str) -> String {
    let (mut depth, mut result) = (0usize, String::new());
    for line in text.lines() {
        depth = depth.saturating_sub(line.starts_with('}').into());
        result.extend([&"    ".repeat(if line.is_empty() { 0 } else { depth }), line, "\n"]);
        depth += usize::from(line.ends_with('{') && !line.starts_with("//"));
    }
    result
}
