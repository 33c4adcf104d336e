//! A question's texts as one lemma. Each is parsed alone, so none can reach into another, and an error is placed
//! in the text that has it.

use std::sync::Arc;

use ustr::Ustr;

use super::{Answer, usage};
use crate::diagnostic::{self, Sources};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Program};
use crate::report::wording::Wording;
use crate::session::places;
use crate::session::project::Project;
use crate::session::report::Diagnostic;
use crate::syntax::{ast, parse_expression, parse_file};

/// Unknowns, and conditions on them, written as in a contract.
#[derive(Clone, Debug, Default)]
pub struct Premises {
    /// Names, with their types.
    pub variables: Vec<(String, String)>,
    pub assume: Vec<String>,
}

pub struct Question<'a> {
    project: &'a Project,
    module: Ustr,
    sources: Sources,
    lemma: ast::Function,
}

pub struct Checked {
    pub program: Arc<Program>,
    pub function: Arc<Function>,
    sources: Sources,
}

impl<'a> Question<'a> {
    pub fn new(project: &'a Project, module: &str, generics: &str, premises: &Premises) -> Answer<Question<'a>> {
        let mut sources = project.sources.clone();
        let generics = if generics.is_empty() { String::new() } else { format!("<{generics}>") };
        let mut lemma = header(&mut sources, &format!("proof fn question{generics}() {{}}")).ok_or_else(Vec::new)?;
        for (name, ty) in &premises.variables {
            let declared = header(&mut sources, &format!("proof fn question({name}: {ty}) {{}}"));
            let Some([only]) = declared.as_ref().map(|it| &it.params[..]) else {
                let error = usage(format!("`{name}: {ty}` does not declare a variable"));
                return Err(vec![error.with_help("give a name and a type, as in \"xs\": \"&[u32]\"")]);
            };
            lemma.params.push(only.clone());
        }
        let mut question = Question { project, module: module.into(), sources, lemma };
        for (number, text) in (1..).zip(&premises.assume) {
            let expr = question.parse(&format!("<assume {number}>"), text)?;
            question.lemma.contract.requires.push(ast::Clause { span: expr.span, expr });
        }
        Ok(question)
    }

    pub fn claiming(mut self, claim: &str) -> Answer<Self> {
        let expr = self.parse("<claim>", claim)?;
        self.lemma.contract.ensures.push(ast::Clause { span: expr.span, expr });
        Ok(self)
    }

    /// Has an expression of any type checked, by comparing it with a variable or else with itself.
    pub fn typing(mut self, name: &str, variable: Option<&str>, text: &str) -> Answer<Self> {
        let right = self.parse(name, text)?;
        let span = right.span;
        let named =
            |name: &str| ast::Expr { kind: ast::ExprKind::Path(ast::Ident { name: name.into(), span }.into()), span };
        let left = variable.map_or(right.clone(), named);
        let kind = ast::ExprKind::Binary { op: ast::BinaryOp::Eq, left: left.into(), right: right.into() };
        self.lemma.contract.ensures.push(ast::Clause { span, expr: ast::Expr { kind, span } });
        Ok(self)
    }

    fn parse(&mut self, name: &str, text: &str) -> Answer<ast::Expr> {
        parse_expression(self.sources.add(name, text), text).map_err(|said| self.describe(&said))
    }

    pub fn check(mut self) -> Answer<Checked> {
        let asked = self.sources.files().skip(self.project.sources.files().count());
        let words: String = asked.map(|file| format!("{}\n", self.sources.text(file))).collect();
        let whole = self.project.checked_for(&mut self.sources, &words);
        let checked = whole.lemma(self.module, &self.lemma).map_err(|said| self.describe(&said))?;
        Ok(Checked { program: checked.program, function: checked.function, sources: self.sources })
    }

    fn describe(&self, said: &[diagnostic::Diagnostic]) -> Vec<Diagnostic> {
        let each = said.iter().map(|said| places::diagnostic(&self.sources, said));
        each.map(|said| match said.code {
            "name" if said.help.is_none() => said.with_help("declare each unknown in `variables`, with its type"),
            _ => said,
        })
        .collect()
    }
}

/// None unless the text is one whole function without clauses.
fn header(sources: &mut Sources, text: &str) -> Option<ast::Function> {
    let (file, errors) = parse_file(sources.add("<variables>", text), text);
    match <[ast::Item; 1]>::try_from(file.items) {
        Ok([ast::Item { kind: ast::ItemKind::Function(function), .. }]) if errors.is_empty() => {
            (function.contract == ast::Contract::default()).then_some(function)
        }
        _ => None,
    }
}

impl Checked {
    pub fn wording(&self) -> Wording<'_> {
        Wording::new(&self.program, &self.function, &self.sources)
    }

    /// What `typing` was given, in order.
    pub fn typed(&self) -> Answer<Vec<&Expr>> {
        let each = self.function.ensures.iter().map(|clause| match &clause.expr.kind {
            ExprKind::Binary(BinaryOp::Eq, _, right) => Ok(&**right),
            _ => Err(vec![usage("values of this type cannot be compared, so they cannot be asked about".into())]),
        });
        each.collect()
    }
}
