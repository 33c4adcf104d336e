//! Gathers a project's documentation from its syntax and its verdicts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::project::Project;
use super::report::{Item, Report};
use super::{Batch, Progress, Update};
use crate::check::Module;
use crate::diagnostic::{Sources, Span};
pub use crate::report::doc::{Chapter, Entry};
use crate::syntax::ast;

impl Batch {
    pub fn document(&self, progress: &(dyn Fn(Progress) + Sync)) -> (Update, Vec<Chapter>) {
        self.with_project(|project| {
            let report = self.verify(project, progress);
            let own = project.checked.modules.iter().filter(|module| !module.is_library && !module.source.sees_roots);
            let mut chapters: Vec<Chapter> = own.map(|module| chapter(project, &report, module)).collect();
            chapters.sort_by(|one, other| one.file.cmp(&other.file));
            shorten(&mut chapters);
            (report, chapters)
        })
    }
}

/// Leaves out the folders that all the files are in, which may be one machine's own.
fn shorten(chapters: &mut [Chapter]) {
    let Some(first) = chapters.first().map(|chapter| PathBuf::from(&chapter.file)) else { return };
    let holds_all = |folder: &&Path| chapters.iter().all(|chapter| Path::new(&chapter.file).starts_with(folder));
    let shared = first.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    for Chapter { file, .. } in chapters {
        *file = Path::new(file).strip_prefix(shared).map_or(file.clone(), |rest| rest.display().to_string());
    }
}

fn chapter(project: &Project, report: &Report, module: &Module) -> Chapter {
    let (sources, file) = (&project.sources, project.sources.path(module.source.file));
    let verdicts: Vec<&Arc<Item>> = report.items.iter().filter(|item| item.file == file).collect();
    let entry = |item: &ast::Item| {
        let (name, place) = item.name().map(|name| (name.name, sources.position(name.span)))?;
        let verdict = verdicts.iter().find(|it| (it.place.line, it.place.column) == (place.line, place.column));
        let lines = declaration(sources, item)
            .lines()
            .skip_while(|line| line.trim_start().starts_with("//") || line.trim().is_empty());
        Some(Entry {
            name: verdict.map_or(name.to_string(), |verdict| verdict.name.clone()),
            line: place.line,
            about: item.docs.clone().unwrap_or_default(),
            declaration: Vec::from_iter(lines).join("\n"),
            verdict: verdict.copied().cloned(),
        })
    };
    // A trait is read whole. An `impl` or an `extern` block is its members, and the laws that it is proved to keep.
    let entries = module.syntax.module_items().into_iter().flat_map(|(_, item)| match &item.kind {
        ast::ItemKind::Use(_) | ast::ItemKind::Group(ast::Group { kind: ast::GroupKind::Module { .. }, .. }) => {
            Vec::new()
        }
        ast::ItemKind::Group(group) if !matches!(group.kind, ast::GroupKind::Trait { .. }) => {
            let (place, heading) = (sources.position(group.title.span), sources.snippet(group.title.span));
            let inherited = verdicts.iter().filter(|it| (it.place.line, it.place.column) == (place.line, place.column));
            let inherited = inherited.map(|verdict| Entry {
                name: verdict.name.clone(),
                line: place.line,
                about: item.docs.clone().unwrap_or_default(),
                declaration: heading.into(),
                verdict: Some(Arc::clone(verdict)),
            });
            inherited.chain(group.members.iter().filter_map(entry)).collect()
        }
        _ => Vec::from_iter(entry(item)),
    });
    Chapter { file: file.into(), entries: entries.collect() }
}

fn declaration<'a>(sources: &'a Sources, item: &ast::Item) -> &'a str {
    let up_to = |end: u32| sources.snippet(Span { end, ..item.span }).trim_end();
    match &item.kind {
        ast::ItemKind::Function(function) if function.kind != ast::FunctionKind::Spec => {
            let head = match &function.body {
                ast::Body::Expr(ast::Expr { span, .. }) | ast::Body::Broken(span) => up_to(span.start),
                ast::Body::Absent => up_to(item.span.end),
            };
            head.strip_suffix(':').and_then(|head| head.trim_end().strip_suffix("body")).unwrap_or(head).trim_end()
        }
        ast::ItemKind::Broken(broken) => up_to(broken.name.map_or(item.span, |name| name.span).end),
        _ => up_to(item.span.end),
    }
}
