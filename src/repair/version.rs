//! One function in one version of its project's source. An edit gives another version, checked from its text.

use std::borrow::Cow;
use std::ops::Range;

use super::layout::{Layout, Splice, spliced};
use super::{Offer, RepairKind, Setting, Subject};
use crate::check::{Checked, Declared};
use crate::diagnostic::Sources;
use crate::ir::{Expr, Function, Name, Program, Site};
use crate::ladder::{self, Context, Standing, Verdict};
use crate::report::wording::Wording;
use crate::syntax::ast;

#[derive(Clone)]
pub struct Version<'a> {
    pub setting: &'a Setting<'a>,
    pub sources: Cow<'a, Sources>,
    pub checked: Cow<'a, Checked>,
    pub declared: Declared,
    /// Where the item stood before any edit, and how much text came after it.
    origin: (Range<usize>, usize),
}

impl<'a> Version<'a> {
    /// None unless at least the function's contract is free of errors.
    pub fn of(setting: &'a Setting<'a>, subject: &Subject<'a>) -> Option<Version<'a>> {
        let span = subject.declared.span;
        let origin = (span.range(), subject.sources.text(span.file).len() - span.end as usize);
        let (sources, checked) = (Cow::Borrowed(subject.sources), Cow::Borrowed(subject.checked));
        Version { setting, sources, checked, declared: subject.declared.clone(), origin }.if_whole()
    }

    /// The splices must lie within the item, or at its start.
    pub fn edited(&self, splices: &[Splice]) -> Option<Version<'a>> {
        let splices: Vec<Splice> = splices.iter().map(|splice| self.layout().keeping_comments(splice)).collect();
        let (sources, checked) = (self.setting.recheck)(self.declared.span.file, &spliced(self.text(), &splices));
        let declared = checked.items.iter().find(|item| item.name == self.declared.name)?.clone();
        Version {
            setting: self.setting,
            sources: Cow::Owned(sources),
            checked: Cow::Owned(checked),
            declared,
            origin: self.origin.clone(),
        }
        .if_whole()
    }

    fn if_whole(self) -> Option<Self> {
        (self.program().get(self.declared.name).is_some() && self.find_syntax().is_some()).then_some(self)
    }

    fn find_syntax(&self) -> Option<&ast::Function> {
        let module = self.checked.modules.iter().find(|module| module.source.file == self.declared.span.file)?;
        module.syntax.items_and_members().find_map(|item| match &item.kind {
            ast::ItemKind::Function(function) if function.name.span == self.declared.name_span => Some(function),
            _ => None,
        })
    }

    pub fn syntax(&self) -> &ast::Function {
        self.find_syntax().expect("a version is whole")
    }

    pub fn program(&self) -> &Program {
        &self.checked.program
    }

    pub fn function(&self) -> &Function {
        self.program().function(self.declared.name)
    }

    /// Of the whole file.
    pub fn text(&self) -> &str {
        self.sources.text(self.declared.span.file)
    }

    pub fn source(&self, site: Site) -> &str {
        self.sources.snippet(self.function().span(site))
    }

    pub fn layout(&self) -> Layout<'_> {
        Layout { text: self.text(), function: self.syntax(), is_rust: self.function().is_rust() }
    }

    /// `function` is this one, or a variant with more locals.
    pub fn wording<'s>(&'s self, function: &'s Function) -> Wording<'s> {
        Wording::new(self.program(), function, &self.sources)
    }

    pub fn context(&self) -> Context<'_> {
        Context::new(self.program(), self.setting.options, self.setting.solvers, self.setting.cancel)
    }

    pub fn is_cancelled(&self) -> bool {
        self.setting.cancel.is_cancelled()
    }

    /// None if it has a source error, or on a cancel.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict_of(self.declared.name)
    }

    pub fn verdict_of(&self, name: Name) -> Option<Verdict> {
        let is_sound = self.checked.items.iter().any(|item| item.name == name && !item.has_errors);
        ladder::climb(&self.context(), self.program().get(name).filter(|_| is_sound)?, &[])
    }

    pub fn proves(&self) -> bool {
        self.verdict().is_some_and(|verdict| verdict.standing() == Standing::Proved)
    }

    /// The user's other functions that call this one.
    pub fn callers(&self) -> impl Iterator<Item = &Declared> {
        let calls = |function: &Function| {
            function.expressions().flat_map(Expr::callees).any(|callee| callee == self.declared.name)
        };
        let others = self.checked.items.iter().filter(|item| item.name != self.declared.name);
        others.filter(move |item| self.program().get(item.name).is_some_and(|function| calls(function)))
    }

    /// The edits that led to this version, which the caller has verified. The session adds the number and the diff.
    pub fn offer(&self, kind: RepairKind, summary: String) -> Offer {
        let (range, after) = self.origin.clone();
        let replacement = self.text()[range.start..self.text().len() - after].to_owned();
        let (number, diff, breaks) = Default::default();
        Offer { number, kind, summary, diff, breaks, budget: None, applied: false, range, replacement }
    }
}
