//! Where new clauses and statements go in a function's text, so that the comments, the indentation and the line
//! endings around them stay as they are.

mod lists;

use std::ops::Range;

use crate::diagnostic::Span;
use crate::syntax::{ast, comments};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn over(span: Span, text: impl Into<String>) -> Splice {
        Splice { range: span.range(), text: text.into() }
    }

    pub fn at(place: usize, text: impl Into<String>) -> Splice {
        Splice { range: place..place, text: text.into() }
    }
}

/// The splices must not overlap. Those at one place keep their order.
pub fn spliced(text: &str, splices: &[Splice]) -> String {
    let mut ordered: Vec<&Splice> = splices.iter().collect();
    ordered.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let (mut whole, mut done) = (String::new(), 0);
    for splice in ordered {
        whole.extend([&text[done..splice.range.start.max(done)], &splice.text]);
        done = splice.range.end.max(done);
    }
    whole + &text[done..]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Requires,
    Ensures,
    Invariant,
    /// In Verus, one that need not hold at a `break`.
    InvariantExceptBreak,
    Measure,
}

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    /// Of the whole file.
    pub text: &'a str,
    pub function: &'a ast::Function,
    pub is_rust: bool,
}

impl<'a> Layout<'a> {
    pub fn is_atom(&self) -> bool {
        self.function.kind == ast::FunctionKind::Atom
    }

    pub fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// In the function's spelling, without an atom's `;`.
    pub fn clause(&self, section: Section, expression: &str) -> String {
        let first = self.function.contract.requires.first();
        let is_long = first.is_some_and(|clause| self.text[clause.span.range()].starts_with("requires"));
        let [short, long, atom] = match section {
            Section::Requires => ["req", "requires", "requires:"],
            Section::Ensures => ["ens", "ensures", "ensures:"],
            Section::Invariant | Section::InvariantExceptBreak => ["inv", "keeps", "invariant:"],
            Section::Measure => ["dec", "measures", "decreases:"],
        };
        let keyword = match section {
            Section::InvariantExceptBreak if self.is_rust => "invariant_except_break",
            _ if self.is_rust => atom.trim_end_matches(':'),
            _ if self.is_atom() => atom,
            _ if is_long => long,
            _ => short,
        };
        format!("{keyword} {expression}")
    }

    /// The lines of a new lemma's contract, which is never an atom's.
    pub fn clauses(&self, section: Section, expressions: impl Iterator<Item = String>) -> Vec<String> {
        if !self.is_rust {
            let keyword = if section == Section::Requires { "req" } else { "ens" };
            return expressions.map(|expression| format!("{keyword} {expression}")).collect();
        }
        let mut lines: Vec<String> = expressions.map(|expression| format!("{}{expression},", self.step())).collect();
        lines.splice(0..0, (!lines.is_empty()).then(|| self.clause(section, "").trim_end().into()));
        lines
    }

    /// Puts a whole clause in the place of another of its kind.
    pub fn replace(&self, old: Span, clause: &str) -> Splice {
        let without_keyword = clause.split_once(' ').filter(|_| self.is_rust).map(|(_, expression)| expression);
        Splice::over(old, without_keyword.unwrap_or(clause))
    }

    /// A lemma's call, as a statement of the body.
    pub fn proof_step(&self, call: &str) -> String {
        let needs_block = self.is_rust && self.function.kind == ast::FunctionKind::Exec;
        if needs_block { format!("proof {{ {call}; }}") } else { format!("{call};") }
    }

    fn line_start(&self, place: usize) -> usize {
        self.text[..place]
            .rfind('\n')
            .map_or(self.text.len() - self.text.trim_start_matches('\u{feff}').len(), |at| at + 1)
    }

    /// Before the line ending.
    fn line_end(&self, place: usize) -> usize {
        place + self.text[place..].lines().next().map_or(0, str::len)
    }

    pub fn margin(&self, place: usize) -> &'a str {
        let line = &self.text[self.line_start(place)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn starts_line(&self, place: usize) -> bool {
        self.text[self.line_start(place)..place].trim().is_empty()
    }

    /// Whether nothing but a comment follows on the line.
    fn ends_line(&self, place: usize) -> bool {
        let rest = self.text[place..self.line_end(place)].trim_start();
        rest.is_empty() || rest.starts_with("//")
    }

    fn past_separator(&self, span: Span) -> usize {
        span.end as usize
            + usize::from(self.text[span.end as usize..].starts_with(if self.is_rust { ',' } else { ';' }))
    }

    /// One level of indentation, as the function's first indented line has it.
    pub fn step(&self) -> &'a str {
        let start = self.function.signature.start as usize;
        let own = self.margin(start);
        let margins = self.text[start..].match_indices('\n').take(8).map(|(at, _)| self.margin(start + at + 1));
        margins.filter_map(|margin| margin.strip_prefix(own)).find(|step| !step.is_empty()).unwrap_or(if self.is_rust {
            "    "
        } else {
            "  "
        })
    }

    /// Adds a whole clause to the contract, or puts it in the place of one that is just `true`.
    pub fn add_to_contract(&self, section: Section, clause: &str) -> Splice {
        let contract = &self.function.contract;
        let own = if section == Section::Requires { &contract.requires } else { &contract.ensures };
        let clause = clause.trim_end_matches(';');
        if let [only] = &own[..]
            && section != Section::Measure
            && only.expr.kind == ast::ExprKind::Literal(ast::Literal::Bool(true))
        {
            return self.replace(only.span, clause);
        }
        if self.is_rust {
            let Span { start, end, .. } = self.function.signature;
            let body = match &self.function.body {
                ast::Body::Expr(ast::Expr { span, .. }) | ast::Body::Broken(span) => span.start as usize,
                ast::Body::Absent => self.text[end as usize..].find(';').map_or(end as usize, |at| end as usize + at),
            };
            let mut splices = self.add_to_lists(start as usize, end as usize..body, &[clause.into()]);
            return splices.pop().unwrap_or(Splice::at(body, ""));
        }
        // It goes last of its kind, since a clause may be well defined only given those before it.
        let mut before: Vec<Span> = own.iter().chain(&contract.requires).map(|clause| clause.span).collect();
        before.extend(contract.effects.iter().filter(|_| section == Section::Measure).map(|row| row.span));
        let last = before.into_iter().max();
        let at = self.past_separator(last.unwrap_or(self.function.signature));
        let end = if self.is_atom() { ";" } else { "" };
        if !self.ends_line(at) {
            return Splice::at(at, format!(" {clause}{end}"));
        }
        let start = last.unwrap_or(self.function.signature).start as usize;
        let step = if last.is_some() && self.starts_line(start) { "" } else { self.step() };
        Splice::at(self.line_end(at), format!("{}{}{step}{clause}{end}", self.newline(), self.margin(start)))
    }

    /// Takes a clause out, with its line if it has that to itself.
    pub fn remove(&self, clause: Span) -> Splice {
        let (start, end) = (clause.start as usize, self.past_separator(clause));
        let is_alone = self.starts_line(start) && self.text[end..self.line_end(end)].trim().is_empty();
        let gap = if is_alone {
            self.text[..self.line_start(start)].trim_end_matches(['\r', '\n']).len()
        } else {
            self.text[..start].trim_end_matches(' ').len()
        };
        let keeps_margin = !is_alone && self.starts_line(start);
        let range = if keeps_margin {
            start..self.text.len() - self.text[end..].trim_start_matches(' ').len()
        } else {
            gap..end
        };
        Splice { range, text: String::new() }
    }

    /// Adds whole clauses to a loop after its invariants, one on each line.
    pub fn add_to_loop(&self, looped: &ast::Loop, clauses: &[String]) -> Vec<Splice> {
        if clauses.is_empty() {
            return Vec::new();
        }
        if self.is_rust {
            let region = looped.head.end as usize..looped.body.span.start as usize;
            return self.add_to_lists(looped.head.start as usize, region, clauses);
        }
        let (newline, margin) = (self.newline(), self.margin(looped.head.start as usize));
        let mut written = looped.invariants.iter().chain(&looped.measure).map(|clause| clause.span.start as usize);
        let indented = written
            .find(|start| self.starts_line(*start))
            .map_or(format!("{margin}{}", self.step()), |start| self.margin(start).into());
        let lines: String = clauses.iter().map(|clause| format!("{newline}{indented}{clause}")).collect();
        let at = self.past_separator(looped.invariants.last().map_or(looped.head, |last| last.span));
        if self.ends_line(at) {
            return vec![Splice::at(self.line_end(at), lines)];
        }
        let next = self.text.len() - self.text[at..].trim_start().len();
        let next_margin = if next == looped.body.span.start as usize { margin } else { &indented };
        vec![Splice { range: at..next, text: format!("{lines}{newline}{next_margin}") }]
    }

    /// The same edit, followed by the comments that it would have wiped out.
    pub fn keeping_comments(&self, splice: &Splice) -> Splice {
        let (mut text, kept) = (splice.text.clone(), comments(&splice.text));
        let mut lost = comments(&self.text[splice.range.clone()]);
        lost.retain(|comment| !kept.contains(comment));
        let end = splice.range.end;
        for (number, comment) in (1..).zip(&lost) {
            text.extend([if text.ends_with(char::is_whitespace) { "" } else { " " }, comment]);
            if comment.starts_with("//") && (number < lost.len() || end < self.line_end(end)) {
                text.extend([self.newline(), self.margin(end)]);
            }
        }
        Splice { range: splice.range.clone(), text }
    }

    /// Puts a statement before the one that starts at `place`.
    pub fn add_statement(&self, place: usize, statement: &str) -> Splice {
        let gap =
            if self.starts_line(place) { format!("{}{}", self.newline(), self.margin(place)) } else { " ".into() };
        Splice::at(place, format!("{statement}{gap}"))
    }

    /// None unless the body is a block.
    pub fn add_first_statement(&self, statement: &str) -> Option<Splice> {
        let ast::Body::Expr(ast::Expr { kind: ast::ExprKind::Block(block), .. }) = &self.function.body else {
            return None;
        };
        let first = block.statements.first().map(|first| first.span).or(block.tail.as_ref().map(|tail| tail.span));
        Some(self.add_statement(first.map_or(block.span.end - 1, |span| span.start) as usize, statement))
    }
}
