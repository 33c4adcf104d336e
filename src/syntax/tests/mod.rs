//! Small programs, and what the parser makes of them.

mod expressions;
mod formatting;
mod items;
mod prompt;
mod recovery;

use super::ast::*;
use super::parse_file;
use crate::diagnostic::{Diagnostic, FileId};

fn parse(text: &str) -> (File, Vec<Diagnostic>) {
    parse_file(FileId(0), text)
}

fn items(text: &str) -> Vec<Item> {
    let (file, errors) = parse(text);
    assert_eq!(errors, [], "{text}");
    file.items
}

fn function(text: &str) -> Function {
    match items(text).remove(0).kind {
        ItemKind::Function(function) => function,
        other => panic!("not a function: {other:?}"),
    }
}

fn body(text: &str) -> Expr {
    match function(text).body {
        Body::Expr(body) => body,
        other => panic!("no body: {other:?}"),
    }
}

fn block(text: &str) -> Block {
    match body(text).kind {
        ExprKind::Block(block) => block,
        other => panic!("not a block: {other:?}"),
    }
}
