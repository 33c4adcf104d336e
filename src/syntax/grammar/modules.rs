//! `use`, and `mod name;`.

use chumsky::prelude::*;

use super::input::{Input, Look, Parsed};
use super::terminal::{mistake, name, token};
use crate::syntax::ast::{Ident, Import, Text, Use, UseLeaf};
use crate::syntax::token::Kind;

pub fn file_module(input: &mut Input) -> Parsed<Import> {
    input.skip();
    let name = input.parse(name().then_ignore(token(Kind::Semicolon)))?;
    Ok(Import { path: Text { text: name.name.to_string(), span: name.span }, alias: Some(name), is_module: true })
}

pub fn use_item(input: &mut Input) -> Parsed<Use> {
    let (start, mut leaves) = (input.take().span, Vec::new());
    input.accept(Kind::PathSeparator);
    tree(input, &mut Vec::new(), &mut leaves)?;
    let span = input.since(start);
    let text: String = crate::syntax::words(input.source(span))[1..].iter().map(|word| spaced(word)).collect();
    input.expect(Kind::Semicolon)?;
    Ok(Use { title: Ident { name: format!("use {text}").into(), span }, leaves })
}

fn spaced(word: &str) -> &str {
    match word {
        "as" => " as ",
        "," => ", ",
        _ => word,
    }
}

/// Reads what follows the segments of `path`, and leaves `path` as it was.
fn tree(input: &mut Input, path: &mut Vec<Ident>, leaves: &mut Vec<UseLeaf>) -> Parsed<()> {
    if input.kind() == Kind::Star && !path.is_empty() {
        input.skip();
        leaves.push(UseLeaf { path: path.clone(), name: None });
        return Ok(());
    }
    if input.accept(Kind::OpenBrace) {
        while input.kind() != Kind::CloseBrace {
            input.nested(|input| tree(input, path, leaves))?;
            if input.expect(Kind::Comma).is_err() {
                break;
            }
        }
        return input.expect(Kind::CloseBrace).map(drop);
    }
    let (segment, depth) = (input.parse(name())?, path.len());
    if input.accept(Kind::PathSeparator) {
        path.push(segment);
        input.nested(|input| tree(input, path, leaves))?;
    } else {
        path.extend((segment.name != "self").then_some(segment));
        let Some(&last) = path.last() else {
            return mistake(input, segment.span, "`self` alone names nothing to use", "write `self::name`");
        };
        let name = match input.accept(Kind::As) {
            true if input.kind() == Kind::Underscore => Ident { name: "_".into(), span: input.take().span },
            true => input.parse(name())?,
            false => last,
        };
        leaves.push(UseLeaf { path: path.clone(), name: Some(name) });
    }
    path.truncate(depth);
    Ok(())
}
