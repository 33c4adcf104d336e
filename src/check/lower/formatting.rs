//! Format strings, as `format!` and its kin read them: the text, joined with the `to_string` of each argument.

use super::Lowerer;
use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Marks, Prim, Type};
use crate::syntax::ast::{self, ExprKind as Written};

/// Each placeholder deepens the tree.
const MAX_PLACEHOLDERS: usize = 128;

struct Placeholder {
    /// The text before it.
    before: Vec<u8>,
    /// A position or a name; empty for the next position.
    argument: String,
    /// What follows the `:`.
    format: String,
    span: Span,
}

/// The placeholders, and the text after the last.
fn placeholders(template: &[u8], span: Span) -> Outcome<(Vec<Placeholder>, Vec<u8>)> {
    let (mut found, mut text, mut at) = (Vec::new(), Vec::new(), 0);
    while at < template.len() {
        let (byte, length) = match template[at..] {
            [b'{', b'{', ..] | [b'}', b'}', ..] => (Some(template[at]), 2),
            [b'{', ..] if let Some(close) = template[at..].iter().position(|byte| *byte == b'}') => (None, close + 1),
            [b'{' | b'}', ..] => {
                return advise(
                    Code::Syntax,
                    span,
                    "a brace in this text has no partner",
                    "write `{{` or `}}` for a brace itself",
                );
            }
            _ => (Some(template[at]), 1),
        };
        text.extend(byte);
        if byte.is_none() {
            let inside = String::from_utf8_lossy(&template[at + 1..at + length - 1]);
            let (argument, format) = inside.split_once(':').unwrap_or((&inside, ""));
            // Behind an escape, a byte's place in the value is not its place in the source.
            let is_verbatim = span.range().len() == template.len() + 2;
            let start = span.start + at as u32 + 1;
            let span = if is_verbatim { Span { start, end: start + length as u32, ..span } } else { span };

            let (before, argument) = (std::mem::take(&mut text), argument.trim().into());
            found.push(Placeholder { before, argument, format: format.into(), span });
        }
        if found.len() > MAX_PLACEHOLDERS {
            return fail(Code::Limit, span, format!("a format string has at most {MAX_PLACEHOLDERS} placeholders"));
        }
        at += length;
    }
    Ok((found, text))
}

fn named(arg: &ast::Expr) -> (Option<ast::Ident>, &ast::Expr) {
    match &arg.kind {
        Written::Assign { op: None, place, value } if let Written::Path(path) = &place.kind => (path.as_ident(), value),
        _ => (None, arg),
    }
}

impl Lowerer<'_> {
    pub(super) fn text(&mut self, bytes: &[u8], span: Span) -> Expr {
        self.uses.may_allocate = true;
        self.node(ExprKind::Text(bytes.into()), Type::Str, span)
    }

    pub(super) fn formatted(&mut self, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        self.formatted_with(args, b"", span)
    }

    pub(super) fn formatted_with(&mut self, args: &[ast::Expr], ending: &[u8], span: Span) -> Outcome<Expr> {
        let ((placeholders, rest), given) = match args {
            [ast::Expr { kind: Written::Literal(ast::Literal::Str(template)), span }, given @ ..] => {
                (placeholders(template, *span)?, given)
            }
            [] if !ending.is_empty() => (Default::default(), args),
            _ => {
                return advise(
                    Code::Syntax,
                    span,
                    "this needs a string in quotes first",
                    "write it as in `(\"{}\", value)`",
                );
            }
        };
        let mut sources: Vec<(Option<ast::Ident>, ast::Expr)> =
            given.iter().map(named).map(|(name, value)| (name, value.clone())).collect();
        let (mut positions, mut next) = (Vec::new(), 0..);
        for Placeholder { argument, format, span, .. } in &placeholders {
            if !matches!(format.as_str(), "" | "?") {
                let help = "write `{}`, with a string that is padded or converted already";
                return self.lacks(*span, format!("the format `:{}`", format.escape_debug()), help);
            }
            let numbered = if argument.is_empty() { next.next() } else { argument.parse::<usize>().ok() };
            let known = sources.iter().position(|(name, _)| name.is_some_and(|name| name.name == argument.as_str()));
            positions.push(match numbered.or(known) {
                Some(position) if numbered.is_some() && position >= given.len() => {
                    return advise(Code::Type, *span, "this placeholder has no argument", "add one after the string");
                }
                Some(position) => position,
                None if argument.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') => {
                    let name = ast::Ident { name: argument.as_str().into(), span: *span };
                    sources.push((Some(name), ast::Expr { kind: Written::Path(name.into()), span: *span }));
                    sources.len() - 1
                }
                None => {
                    return advise(
                        Code::Syntax,
                        *span,
                        "only a variable can stand here",
                        "write `{}`, and the value after the string",
                    );
                }
            });
        }
        let (mut marks, mut shown, mut lets) = (Marks::default(), Vec::new(), Vec::new());
        for (position, (_, source)) in sources.iter().enumerate() {
            let mut uses = placeholders.iter().zip(&positions).filter(|(_, at)| **at == position).peekable();
            if uses.peek().is_none() {
                return advise(Code::Type, source.span, "the string has no placeholder for this", "add `{}` to it");
            }
            let debug =
                uses.find(|(placeholder, _)| placeholder.format == "?").map(|(placeholder, _)| placeholder.span);
            shown.push(self.shown(source, debug, &mut marks)?);
        }
        let is_in_order = positions.iter().copied().eq(0..shown.len());
        if !is_in_order {
            self.share(&mut shown, &mut lets);
        }
        let mut pieces = Vec::new();
        for (placeholder, position) in placeholders.iter().zip(positions) {
            pieces.extend((!placeholder.before.is_empty()).then(|| self.text(&placeholder.before, span)));
            pieces.push(if is_in_order { shown[position].clone() } else { self.again(&shown[position]) });
        }
        let rest = [&rest[..], ending].concat();
        pieces.extend((!rest.is_empty() || pieces.is_empty()).then(|| self.text(&rest, span)));
        let joined =
            pieces.into_iter().reduce(|front, back| self.prim(Prim::Concat, vec![front, back], Type::Str, span));
        let joined = self.after(lets, joined.expect("there is a piece"), span);
        Ok(self.remark(joined, marks))
    }

    /// An argument as a string. `debug` is a `{:?}` that stands for it.
    fn shown(&mut self, written: &ast::Expr, debug: Option<Span>, marks: &mut Marks) -> Outcome<Expr> {
        let (value, span) = (self.content(written, marks)?, written.span);
        let ty = self.needed_type(&value)?;
        let is_number = ty.is_integer() && ty != Type::CHAR || self.types.is_unknown(&ty);
        match (&ty, debug) {
            (Type::Bool, _) => {
                let (yes, no) = (self.text(b"true", span), self.text(b"false", span));
                Ok(self.choice(value, yes, no, span))
            }
            (_, Some(debug)) if !is_number => self.lacks(
                debug,
                format!("`{{:?}}` for {}", self.describe(&ty)),
                "write `{}`, with a string that you make of it",
            ),
            (Type::Str, _) => Ok(value),
            _ => {
                self.receiver = Some((span, value));
                let text =
                    self.declared_method(written, ast::Ident { name: "to_string".into(), span }, &[], None, span);
                self.receiver = None;
                text.and_then(|text| self.coerce(text, &Type::Str))
            }
        }
    }
}
