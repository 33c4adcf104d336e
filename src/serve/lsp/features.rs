//! What the language server says: diagnostics, hovers, definitions, completions and formatting.

use std::ops::Range;

use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::buffers::{self, Buffer, Lines};
use super::{Failure, Server, imports};
use crate::session::report::{BatteryState, Item, Label, Problem, Severity};
use crate::session::{self, Documents, Snapshot, Symbol, SymbolKind};

type Outcome<T = Value> = Result<T, Failure>;

impl Server {
    pub(super) fn buffer(&self, params: &Value) -> Outcome<&Buffer> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        self.buffers.get(uri).ok_or((ErrorCode::InvalidParams, format!("the document `{uri:.200}` is not open")))
    }

    pub(super) fn offset(&self, buffer: &Buffer, position: &Value) -> Outcome<usize> {
        let offset = Lines::of(&buffer.text, self.encoding).offset(position);
        offset.ok_or((ErrorCode::InvalidParams, "a position has a `line` and a `character`".into()))
    }

    pub(super) fn snapshot(&self, buffer: &Buffer) -> Outcome<Snapshot> {
        self.projects[buffer.project]
            .session
            .snapshot()
            .ok_or((ErrorCode::InternalError, "the session has stopped".into()))
    }

    fn location(&self, documents: &Documents, file: &str, bytes: impl FnOnce(&Lines) -> Range<usize>) -> Option<Value> {
        let lines = Lines::of(&documents.iter().find(|document| document.name == file)?.text, self.encoding);
        let open = self.buffers.values().find(|buffer| buffer.name == file);
        let uri = open.map_or_else(|| buffers::uri(file.as_ref()), |buffer| buffer.uri.clone());
        Some(json!({"uri": uri, "range": lines.range(bytes(&lines))}))
    }

    /// A failure of forge's own that is about no file is shown in every one.
    pub(super) fn diagnostics(&self, buffer: &Buffer, problems: &[Problem], documents: &Documents) -> Value {
        let lines = Lines::of(&buffer.text, self.encoding);
        let related = |label: &Label| {
            let location = self.location(documents, &label.file, |lines| lines.bytes(label.place))?;
            Some(json!({"location": location, "message": label.text}))
        };
        let diagnostic = |problem: &Problem| {
            let severity = match problem.severity {
                Severity::Error => 1,
                Severity::Warning => 2,
                Severity::Note => 3,
            };
            json!({
                "range": lines.range(lines.bytes(problem.place)),
                "severity": severity,
                "code": problem.kind,
                "source": "forge",
                "message": problem.text(),
                "relatedInformation": problem.related.iter().filter_map(related).collect::<Vec<_>>(),
                "data": {"address": problem.address, "counterexample": problem.counterexample},
            })
        };
        let is_open = |file: &str| self.buffers.values().any(|open| open.name == file);
        let has_hidden = problems.iter().any(|problem| !problem.file.is_empty() && !is_open(&problem.file));
        let snapshot = has_hidden.then(|| self.snapshot(buffer).ok()).flatten();
        let imported = (snapshot.filter(|now| now.documents() == documents))
            .map(|now| imports::failures(&now, &buffer.name, problems, is_open));
        let own = problems.iter().filter(|problem| problem.file == buffer.name || problem.file.is_empty());
        imported.iter().flatten().chain(own).map(diagnostic).collect()
    }

    pub(super) fn hover(&self, params: &Value) -> Outcome {
        let buffer = self.buffer(params)?;
        let snapshot = self.snapshot(buffer)?;
        let Some((symbol, name)) =
            snapshot.navigator().symbol_at(&buffer.name, self.offset(buffer, &params["position"])?)
        else {
            return Ok(Value::Null);
        };
        let latest = self.projects[buffer.project].session.latest();
        let is_it = |item: &&std::sync::Arc<Item>| {
            symbol.kind == SymbolKind::Function
                && item.name == symbol.name
                && symbol.home.iter().any(|(file, _)| *file == item.file)
        };
        let item = latest.report.items.iter().find(is_it).filter(|_| latest.documents == *snapshot.documents());
        let parts = [Some(fenced(&symbol.declaration)), item.map(|item| verdict(item)), symbol.documentation.clone()];
        let contents = json!({"kind": "markdown", "value": Vec::from_iter(parts.into_iter().flatten()).join("\n\n")});
        Ok(json!({"contents": contents, "range": Lines::of(&buffer.text, self.encoding).range(name)}))
    }

    pub(super) fn definition(&self, params: &Value) -> Outcome {
        let buffer = self.buffer(params)?;
        let snapshot = self.snapshot(buffer)?;
        let found = snapshot.navigator().symbol_at(&buffer.name, self.offset(buffer, &params["position"])?);
        let home = found.and_then(|(symbol, _)| symbol.home);
        Ok(home.and_then(|(file, name)| self.location(snapshot.documents(), &file, |_| name)).into())
    }

    pub(super) fn completion(&self, params: &Value) -> Outcome {
        let buffer = self.buffer(params)?;
        let candidates =
            self.snapshot(buffer)?.navigator().candidates(&buffer.name, self.offset(buffer, &params["position"])?);
        let item = |(rank, Symbol { name, kind, declaration, documentation, .. })| {
            let kind = match kind {
                SymbolKind::Function => 3,
                SymbolKind::Field => 5,
                SymbolKind::Variable => 6,
                SymbolKind::Module => 9,
                SymbolKind::Keyword => 14,
                SymbolKind::Variant => 20,
                SymbolKind::Constant => 21,
                SymbolKind::Type => 22,
            };
            let whole =
                [Some(declaration.clone()), documentation].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
            let detail = declaration.lines().next().unwrap_or_default();
            json!({"label": name, "kind": kind, "detail": detail, "documentation": whole, "sortText": format!("{rank:05}")})
        };
        Ok(candidates.into_iter().enumerate().map(item).collect())
    }

    /// A text with a syntax error is left alone; its diagnostic says why.
    pub(super) fn formatting(&self, params: &Value) -> Outcome {
        let buffer = self.buffer(params)?;
        let Ok(formatted) = session::format(&buffer.name, &buffer.text) else { return Ok(Value::Null) };
        let whole = Lines::of(&buffer.text, self.encoding).range(0..buffer.text.len());
        Ok(if formatted == *buffer.text { json!([]) } else { json!([{"range": whole, "newText": formatted}]) })
    }
}

/// With a fence that nothing in the code can close.
fn fenced(code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}forge\n{code}\n{fence}")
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
