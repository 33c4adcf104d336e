//! The variables in scope at a place. The IR keeps no span for a variable's name, so that is looked for in its binder.

use std::ops::Range;

use super::{Cursor, Symbol, SymbolKind, is_in_name};
use crate::check;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Local};
use crate::syntax::ast;

impl Cursor<'_> {
    /// The function's variables in scope here, with where each is named, the innermost first.
    pub(super) fn locals(&self) -> Vec<(Local, ast::Ident)> {
        let (Some(function), Some(ast::ItemKind::Function(written))) =
            (self.function(), self.enclosing().map(|item| &item.kind))
        else {
            return Vec::new();
        };
        let mut found: Vec<(Local, ast::Ident)> =
            function.params.iter().zip(&written.params).map(|(param, written)| (param.local, written.name)).collect();
        for node in self.nodes().into_iter().rev() {
            let bound = match &node.kind {
                ExprKind::Quantify { variable, .. } | ExprKind::Count { element: variable, .. } => {
                    vec![(*variable, node, node)]
                }
                ExprKind::Block(statements) => {
                    statements.iter().filter_map(|statement| binding(statement, node)).collect()
                }
                _ => Vec::new(),
            };
            found.extend(bound.into_iter().filter_map(|(local, binder, scope)| {
                let spans = [binder, scope].map(|node| function.span(node.site));
                let name = self.naming(function.local(local).name?, spans)?;
                // A `let` does not see its own variable.
                let is_its_value = matches!(&binder.kind, ExprKind::Let(_, value) if {
                    let value = function.span(value.site);
                    value.start > name.span.start && value.range().contains(&self.word.start)
                });
                (name.span.start as usize <= self.word.start && !is_its_value).then_some((local, name))
            }));
        }
        found.reverse();
        found
    }

    /// The first mention of a name in its binder, or else the last one before its scope.
    fn naming(&self, name: ustr::Ustr, [binder, scope]: [Span; 2]) -> Option<ast::Ident> {
        let item = self.enclosing()?.span;
        let mentions = || words(self.text, item.range()).filter(|word| self.text[word.clone()] == *name);
        let inside = mentions().find(|word| binder.range().contains(&word.start));
        let word =
            inside.or_else(|| mentions().filter(|word| word.start <= binder.start.max(scope.start) as usize).last())?;
        Some(Cursor { word, ..*self }.ident())
    }

    pub(super) fn variables(&self) -> Vec<Symbol> {
        let (navigator, mut found) = (self.navigator, Vec::new());
        if let Some(function) = self.function() {
            found.extend(self.locals().into_iter().map(|(local, name)| {
                let ty = check::type_name(&function.local(local).ty, &function.type_params, function.spelling);
                Symbol {
                    declaration: format!("{}: {ty}", name.name),
                    ..navigator.symbol(name, SymbolKind::Variable, name.span)
                }
            }));
        }
        if let Some(ast::ItemKind::Function(written)) = self.enclosing().map(|item| &item.kind) {
            for param in &written.params {
                let symbol = navigator.symbol(param.name, SymbolKind::Variable, param.span);
                found.retain(|known| known.home != symbol.home);
                found.push(symbol);
            }
        }
        found.splice(0..0, self.unchecked_variables());
        found
    }

    /// In a body that has an error, the names after `let`, `mut` and `for`.
    fn unchecked_variables(&self) -> Vec<Symbol> {
        let Some(item) = self.enclosing().filter(|_| self.function().is_none_or(|function| function.code().is_none()))
        else {
            return Vec::new();
        };
        let words: Vec<Range<usize>> = words(self.text, item.span.start as usize..self.word.end).collect();
        let binds = |pair: &&[Range<usize>]| {
            let between = &self.text[pair[0].start..pair[1].start];
            matches!(between.trim_end(), "let" | "mut" | "for") && &self.text[pair[1].clone()] != "mut"
        };
        let names = words.windows(2).rev().filter(binds).map(|pair| Cursor { word: pair[1].clone(), ..*self }.ident());
        names.map(|name| self.navigator.symbol(name, SymbolKind::Variable, name.span)).collect()
    }
}

/// The variable that a statement of `block` binds.
fn binding<'e>(statement: &'e Expr, block: &'e Expr) -> Option<(Local, &'e Expr, &'e Expr)> {
    match &statement.kind {
        ExprKind::Let(local, _) => Some((*local, statement, block)),
        ExprKind::Ghost(inner) => binding(inner, block),
        _ => None,
    }
}

fn words(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = within.start;
    std::iter::from_fn(move || {
        let start = next + text.get(next..within.end)?.find(is_in_name)?;
        next = within.end - text[start..within.end].trim_start_matches(is_in_name).len();
        Some(start..next)
    })
}
