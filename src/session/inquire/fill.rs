//! `:fill`: code for a hole, the user's or found by search. It goes in as text, with the brackets that it needs, and
//! is judged by checking and proving the source that results.

use std::ops::Range;

use super::address::{self, FoundHole, sound};
use super::{Answered, Inquirer, cancelled, usage};
use crate::inquiry::{Judgement, NotFound, Synthesizer, is_tight, without_holes};
use crate::ir::{Expr, ExprKind, Function, GoalKind};
use crate::ladder::{self, GoalVerdict, Outcome};
use crate::session::project::Project;
use crate::session::report::{Diagnostic, Filled};
use crate::session::workspace::Workspace;
use crate::session::{Document, Overflow, Reply, evaluate, places};
use crate::syntax::{comments, words};

/// The edit that fills a hole: `filled.code` for `range` of `filled.file`.
pub struct Filling {
    pub filled: Filled,
    pub range: Range<usize>,
}

/// Code as it stands in the source, and the project that has it.
struct Placed {
    text: String,
    range: Range<usize>,
    project: Project,
}

struct Filler<'a> {
    inquirer: &'a Inquirer<'a>,
    workspace: &'a Workspace,
    hole: FoundHole<'a>,
}

impl Inquirer<'_> {
    pub fn fill(&self, workspace: &Workspace, hole: &str, code: Option<&str>) -> Answered<Filling> {
        let filler = Filler { inquirer: self, workspace, hole: address::hole(self.project, hole)? };
        let placed = match code {
            Some(code) => filler.place(code.trim())?,
            None => filler.place(&filler.search()?)?,
        };
        let (FoundHole { function, node, name, .. }, sources) = (filler.hole, &self.project.sources);
        let span = function.span(node.site);
        let filled = Filled {
            item: function.name.to_string(),
            hole: name,
            file: sources.path(span.file).into(),
            place: places::place(sources, crate::diagnostic::Span { end: placed.range.end as u32, ..span }),
            code: placed.text,
            found: code.is_none(),
        };
        Ok(Filling { filled, range: placed.range })
    }
}

impl Filler<'_> {
    /// Code with a source error is refused, so that the hole is not lost to a slip.
    fn place(&self, code: &str) -> Answered<Placed> {
        let (FoundHole { function, node, .. }, sources) = (&self.hole, &self.inquirer.project.sources);
        let span = function.span(node.site);
        let (before, after) =
            (&sources.text(span.file)[..span.start as usize], &sources.text(span.file)[span.end as usize..]);
        let is_expression = self.is_expression(code)?;
        let line = before.rsplit('\n').next().unwrap_or_default();
        let margin = &line[..line.len() - line.trim_start().len()];
        let line_break = format!("{}{margin}", if sources.text(span.file).contains("\r\n") { "\r\n" } else { "\n" });
        let ends_in_comment = comments(code).last().is_some_and(|last| last.starts_with("//") && code.ends_with(last));
        // A line break inside a string is part of its value.
        let mut code =
            if code.contains('"') { code.into() } else { code.lines().collect::<Vec<_>>().join(&line_break) };
        // Else the comment would swallow the rest of the line.
        if ends_in_comment {
            code += &line_break;
        }

        let holds_it = |block: &Expr| matches!(&block.kind, ExprKind::Block(parts) if block.written && parts.iter().any(|part| part.site == node.site));
        if function.code().into_iter().flat_map(Expr::descendants).any(holds_it) {
            let repeats_its_end = after.starts_with(';') && words(&code).last() == Some(&";");
            return self.try_text(code, span.start as usize..span.end as usize + usize::from(repeats_its_end));
        }
        if !is_expression {
            return self.try_text(format!("{{ {code} }}"), span.range());
        }
        let is_alone = before.trim_end().ends_with(['(', '[', ',']) && after.trim_start().starts_with([')', ']', ',']);
        let stays_whole = |placed: &Placed| {
            let whole = span.start..span.start + code.len() as u32;
            let spans = self.filled_in(&placed.project).map_or(&[][..], |function| &function.spans);
            is_alone || is_tight(&code) || spans.iter().any(|span| (span.start..span.end) == whole)
        };
        match self.try_text(code.clone(), span.range()) {
            Ok(placed) if stays_whole(&placed) => Ok(placed),
            bare => self.try_text(format!("({code})"), span.range()).map_err(|error| bare.err().unwrap_or(error)),
        }
    }

    /// Or else statements. Anything that is neither could reach outside the hole.
    fn is_expression(&self, code: &str) -> Answered<bool> {
        let parse = super::expression_parser(self.hole.function);
        let mut sources = crate::diagnostic::Sources::new();
        let Err(said) = parse(sources.add(Document::ENTRY, code), code) else { return Ok(true) };
        let block = format!("{{ {code}\n}}");
        match parse(Default::default(), &block).map(|parsed| parsed.kind) {
            Ok(crate::syntax::ast::ExprKind::Block(_)) => Ok(false),
            _ => {
                Err(evaluate::failed(&sources, said.iter().map(|said| places::diagnostic(&sources, said)).collect())
                    .into())
            }
        }
    }

    fn try_text(&self, text: String, range: Range<usize>) -> Answered<Placed> {
        let before = self.inquirer.project;
        let file = before.sources.path(self.hole.function.span(self.hole.node.site).file);
        let mut scratch = self.workspace.scratch();
        if !scratch.splice(file, range.clone(), &text, String::new()) {
            return Err(usage(
                format!("`{file}` is only imported, so it is not changed"),
                format!("`:load {file}` first"),
            ));
        }
        let project = Project::after(before, &scratch);
        let is_new = |said: &&Diagnostic| {
            said.is_error()
                && !before.diagnostics.iter().any(|old| (&old.item, &old.message) == (&said.item, &said.message))
        };
        let diagnostics: Vec<Diagnostic> = project.diagnostics.iter().filter(is_new).cloned().collect();
        if diagnostics.is_empty() {
            return Ok(Placed { text, range, project });
        }
        Err(Reply::Failed { diagnostics, documents: project.documents }.into())
    }

    fn filled_in<'p>(&self, project: &'p Project) -> Option<&'p Function> {
        sound(project, project.checked.items.iter().find(|item| item.name == self.hole.function.name)?)
    }

    /// The goals that are not proved of the runs that reach no hole. None if it is cancelled.
    fn failures(&self, project: &Project, function: &Function) -> Option<Vec<GoalVerdict>> {
        let mut goals = ladder::climb(&self.inquirer.context(project), &without_holes(function), &[])?.goals;
        goals
            .retain(|goal| goal.obligation.kind != GoalKind::Assumption && !matches!(goal.outcome, Outcome::Proved(_)));
        Some(goals)
    }

    fn judge(&self, code: &str) -> Judgement {
        let Ok(Placed { project, .. }) = self.place(code) else { return Judgement::Refused };
        let Some(failures) = self.filled_in(&project).and_then(|function| self.failures(&project, function)) else {
            return Judgement::Refused;
        };
        let refuted = failures.iter().find_map(|goal| match &goal.outcome {
            Outcome::Refuted(found) => Some(Judgement::Refuted(found.inputs().to_vec(), found.hints())),
            Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => None,
        });
        refuted.unwrap_or(if failures.is_empty() { Judgement::Closes } else { Judgement::Unproved })
    }

    fn search(&self) -> Answered<String> {
        let (Inquirer { project, settings, evaluator, .. }, FoundHole { function, node, name, .. }) =
            (self.inquirer, &self.hole);
        let wording = self.inquirer.wording(function);
        // Refuses a file that cannot be changed before any search.
        let span = function.span(node.site);
        self.try_text(project.sources.snippet(span).into(), span.range())?;
        if let Some(goal) = self.failures(project, function).ok_or_else(cancelled)?.first() {
            let (text, line) =
                (wording.text(goal.obligation), project.sources.line(function.span(goal.obligation.site)));
            let message =
                format!("no code for {name} can prove `{}`: `{text}`, at line {line}, fails without it", function.name);
            return Err(failure(message, format!("mend that first, or write the code yourself: `:fill {name} CODE`")));
        }
        let limits = (settings.budget, settings.overflow == Overflow::Trap);
        let is_cancelled = || evaluator.cancel.is_cancelled();
        let found = Synthesizer::search(wording, node, limits, &is_cancelled, &mut |code| self.judge(code));
        found.map_err(|NotFound { tried, nearest, is_blocked }| {
            let help = match nearest {
                Some(code) => {
                    format!("no run breaks `{code}`, but it is not proved; `:fill {name} {code}` shows what is missing")
                }
                None if is_blocked => "runs that reach it meet another hole too; write the code for one of them".into(),
                None => {
                    format!("write a part of it around new holes, as in `:fill {name} if TEST {{ ?a }} else {{ ?b }}`")
                }
            };
            failure(format!("none of {tried} small expressions closes {name}"), help)
        })
    }
}

fn failure(message: String, help: String) -> Box<Reply> {
    Reply::failed(Diagnostic::error(Diagnostic::SEARCH, message).with_help(help)).into()
}
