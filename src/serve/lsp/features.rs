//! What the language server says: diagnostics, hovers, definitions, completions and formatting.

use std::ops::Range;

use lsp_server::ErrorCode;
use lsp_types::{
    CompletionItem, CompletionItemKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Documentation,
    Hover, HoverContents, Location, MarkupContent, MarkupKind, NumberOrString, TextDocumentIdentifier,
    TextDocumentPositionParams, TextEdit,
};
use serde_json::json;

use super::buffers::{self, Buffer, Lines};
use super::{Outcome, Server, imports};
use crate::session::report::{BatteryState, Item, Label, Problem, Severity, render};
use crate::session::{self, Cancel, Documents, Snapshot, Symbol, SymbolKind};

impl Server {
    pub(super) fn buffer(&self, document: &TextDocumentIdentifier) -> Outcome<&Buffer> {
        let closed =
            || (ErrorCode::InvalidParams, format!("the document `{:.200}` is not open", document.uri.as_str()));
        self.buffers.get(document.uri.as_str()).ok_or_else(closed)
    }

    pub(super) fn snapshot(&self, buffer: &Buffer) -> Outcome<Snapshot> {
        let snapshot = self.projects[buffer.project].session.snapshot();
        snapshot.ok_or((ErrorCode::InternalError, "the session has stopped".into()))
    }

    /// With the position's offset in the buffer.
    fn look_at(&self, at: &TextDocumentPositionParams) -> Outcome<(&Buffer, Snapshot, usize)> {
        let buffer = self.buffer(&at.text_document)?;
        Ok((buffer, self.snapshot(buffer)?, Lines::of(&buffer.text, self.encoding).offset(at.position)))
    }

    fn location(
        &self,
        documents: &Documents,
        file: &str,
        bytes: impl FnOnce(&Lines) -> Range<usize>,
    ) -> Option<Location> {
        let lines = Lines::of(&documents.iter().find(|document| document.name == file)?.text, self.encoding);
        let open = self.buffers.values().find(|buffer| buffer.name == file);
        let uri = open.map(|buffer| buffer.uri.clone()).or_else(|| buffers::uri(file.as_ref()))?;
        Some(Location { uri, range: lines.range(bytes(&lines)) })
    }

    /// A failure of forge's own that is about no file is shown in every one.
    pub(super) fn diagnostics(&self, buffer: &Buffer, problems: &[Problem], documents: &Documents) -> Vec<Diagnostic> {
        let lines = Lines::of(&buffer.text, self.encoding);
        let related = |label: &Label| {
            let location = self.location(documents, &label.file, |lines| lines.bytes(label.place))?;
            Some(DiagnosticRelatedInformation { location, message: label.text.clone() })
        };
        let diagnostic = |problem: &Problem| Diagnostic {
            range: lines.range(lines.bytes(problem.place)),
            severity: Some(match problem.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(NumberOrString::String(problem.kind.into())),
            source: Some("forge".into()),
            message: problem.text(),
            related_information: Some(problem.related.iter().filter_map(related).collect()),
            data: Some(json!({"address": problem.address, "counterexample": problem.counterexample})),
            ..Diagnostic::default()
        };
        let is_open = |file: &str| self.buffers.values().any(|open| open.name == file);
        let has_hidden = problems.iter().any(|problem| !problem.file.is_empty() && !is_open(&problem.file));
        let snapshot = has_hidden.then(|| self.snapshot(buffer).ok()).flatten();
        let imported = (snapshot.filter(|now| now.documents() == documents))
            .map(|now| imports::failures(&now, &buffer.name, problems, is_open));
        let own = problems.iter().filter(|problem| problem.file == buffer.name || problem.file.is_empty());
        imported.iter().flatten().chain(own).map(diagnostic).collect()
    }

    /// The symbol, and the proof state at its line. What a proof used takes the solver, so the rest runs apart.
    pub(super) fn hover(
        &self,
        at: &TextDocumentPositionParams,
    ) -> Outcome<impl FnOnce(&Cancel) -> Outcome<Option<Hover>> + use<>> {
        let (buffer, snapshot, offset) = self.look_at(at)?;
        let latest =
            Some(self.projects[buffer.project].session.latest()).filter(|it| it.documents == *snapshot.documents());
        let (symbol, name) = snapshot.navigator().symbol_at(&buffer.name, offset).unzip();
        let mut parts = Vec::new();
        if let Some(symbol) = symbol {
            let is_it = |item: &&std::sync::Arc<Item>| {
                symbol.kind == SymbolKind::Function
                    && item.name == symbol.name
                    && symbol.home.iter().any(|(file, _)| *file == item.file)
            };
            let item = latest.as_ref().and_then(|latest| latest.report.items.iter().find(is_it));
            parts.push(fenced("forge", &symbol.declaration));
            parts.extend(item.map(|item| verdict(item)).into_iter().chain(symbol.documentation));
        }
        let range = name.map(|name| Lines::of(&buffer.text, self.encoding).range(name));
        let (file, line) = (buffer.name.clone(), at.position.line.saturating_add(1));
        Ok(move |cancel: &Cancel| {
            let state = latest.and_then(|latest| {
                let whole = snapshot.state_at(&latest.report, &file, line, cancel);
                whole.or_else(|| snapshot.quick_state_at(&latest.report, &file, line))
            });
            parts
                .extend(state.map(|state| fenced("text", crate::serve::hub::plain(&render::state(&state)).trim_end())));
            let contents =
                HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value: parts.join("\n\n") });
            Ok((!parts.is_empty()).then_some(Hover { contents, range }))
        })
    }

    pub(super) fn definition(&self, at: &TextDocumentPositionParams) -> Outcome<Option<Location>> {
        let (buffer, snapshot, offset) = self.look_at(at)?;
        let home = snapshot.navigator().symbol_at(&buffer.name, offset).and_then(|(symbol, _)| symbol.home);
        Ok(home.and_then(|(file, name)| self.location(snapshot.documents(), &file, |_| name)))
    }

    pub(super) fn completion(&self, at: &TextDocumentPositionParams) -> Outcome<Vec<CompletionItem>> {
        let (buffer, snapshot, offset) = self.look_at(at)?;
        let item = |(rank, Symbol { name, kind, declaration, documentation, .. }): (usize, Symbol)| CompletionItem {
            label: name,
            kind: Some(match kind {
                SymbolKind::Function => CompletionItemKind::FUNCTION,
                SymbolKind::Field => CompletionItemKind::FIELD,
                SymbolKind::Variable => CompletionItemKind::VARIABLE,
                SymbolKind::Module => CompletionItemKind::MODULE,
                SymbolKind::Keyword => CompletionItemKind::KEYWORD,
                SymbolKind::Variant => CompletionItemKind::ENUM_MEMBER,
                SymbolKind::Constant => CompletionItemKind::CONSTANT,
                SymbolKind::Type => CompletionItemKind::STRUCT,
            }),
            detail: Some(declaration.lines().next().unwrap_or_default().into()),
            documentation: Some(Documentation::String(
                Vec::from_iter([declaration].into_iter().chain(documentation)).join("\n\n"),
            )),
            sort_text: Some(format!("{rank:05}")),
            ..CompletionItem::default()
        };
        Ok(snapshot.navigator().candidates(&buffer.name, offset).into_iter().enumerate().map(item).collect())
    }

    /// A text with a syntax error is left alone; its diagnostic says why.
    pub(super) fn formatting(&self, document: &TextDocumentIdentifier) -> Outcome<Option<Vec<TextEdit>>> {
        let buffer = self.buffer(document)?;
        let whole = Lines::of(&buffer.text, self.encoding).range(0..buffer.text.len());
        let edits = |text: String| Vec::from_iter((text != *buffer.text).then(|| TextEdit::new(whole, text)));
        Ok(session::format(&buffer.name, &buffer.text).ok().map(edits))
    }
}

/// With a fence that nothing in the code can close.
fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

fn verdict(item: &Item) -> String {
    let battery = &item.battery;
    let parts = [
        Some(item.level.map_or(format!("**{}**", item.status), |level| format!("**{}** {level}", item.status))),
        item.warning.map(|warning| format!("{warning} contract")),
        (battery.state == BatteryState::Done && battery.scored() > 0)
            .then(|| format!("{}/{} mutants killed", battery.killed, battery.scored())),
        (!item.rests_on.is_empty()).then(|| format!("rests on `{}`", item.rests_on.join("`, `"))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}
