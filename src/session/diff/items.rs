//! Pairs each item that has a contract with its earlier version, and words what their comparison finds.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lineage::Lineage;
use super::trust::{self, Reliance};
use crate::check::{Declared, ItemKind};
use crate::compare::{self, Comparer, Comparison};
use crate::diagnostic::Span;
use crate::ir::{Body, Function, FunctionKind, Name, Origin};
use crate::session::project::Project;
use crate::session::report::{Bindings, Change, Compared, Diagnostic, Place, Witness};
use crate::session::{Document, Files, faults, places};
use crate::syntax::{ast, words};

pub const HAS_AN_ERROR: &str = "it has a source error";

pub struct Projects<'a> {
    pub then: &'a Project,
    pub now: &'a Project,
    pub files: &'a dyn Files,
    pub respelling: &'a super::spelling::Respelling<'a>,
}

/// One version of a function, a lemma, a machine, a trait's member or an effect.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub project: &'a Project,
    pub declared: Option<&'a Declared>,
    /// None for an effect, and where the contract has a source error.
    pub function: Option<&'a Function>,
    syntax: Option<&'a ast::Item>,
    name_span: Span,
}

impl<'a> Version<'a> {
    fn all(project: &'a Project) -> IndexMap<Name, Version<'a>> {
        let (checked, program) = (&project.checked, &project.checked.program);
        let modules = checked.modules.iter().filter(|module| !module.is_library);
        let written = modules.flat_map(|module| module.syntax.items_and_members());
        let syntax: FxHashMap<Span, &ast::Item> = written.filter_map(|item| Some((item.name()?.span, item))).collect();
        let version = |name: Name, declared, name_span| {
            let (function, syntax) = (program.get(name).map(|it| &**it), syntax.get(&name_span).copied());
            (name, Version { project, declared, function, syntax, name_span })
        };
        let has_contract = |item: &&Declared| {
            matches!(item.kind, ItemKind::Function | ItemKind::Lemma | ItemKind::Machine | ItemKind::Effect)
        };
        let items = checked.items.iter().filter(has_contract).map(|it| version(it.name, Some(it), it.name_span));
        let members = program.traits().flat_map(|it| it.methods.iter().chain(&it.laws));
        let members =
            members.map(|name| program.function(*name)).filter(|it| it.origin == Origin::User && !it.is_spec());
        let mut members: Vec<_> = members.map(|it| version(it.name, None, it.span(Function::NAME_SITE))).collect();
        members.sort_by_key(|(_, it)| (it.name_span.file, it.name_span.start));
        // An impl's law says only what its trait's does.
        let derived: FxHashSet<&Name> = program.impls().flat_map(|it| &it.laws).collect();
        let is_listed = |name: &Name| !name.item.is_empty() && !derived.contains(name);
        members.into_iter().chain(items).filter(|(name, _)| is_listed(name)).collect()
    }

    fn file(&self) -> &'a str {
        self.project.sources.path(self.name_span.file)
    }

    fn is_effect(&self) -> bool {
        self.declared.is_some_and(|it| it.kind == ItemKind::Effect)
    }

    /// The words of what is not compared by proof: an effect's rules, and the states that a function starts and ends in.
    fn protocol(&self) -> Vec<Vec<&'a str>> {
        let said = |span: Span| words(self.project.sources.snippet(span));
        match self.syntax.map(|item| (item.span, &item.kind)) {
            Some((span, ast::ItemKind::Effect(_))) => vec![said(span)],
            Some((_, ast::ItemKind::Function(ast::Function { contract, .. }))) => {
                let states = |list: &[ast::EffectState]| list.iter().flat_map(|it| said(it.span)).collect();
                [&contract.states_before, &contract.states_after].map(|list| states(list)).into()
            }
            _ => Vec::new(),
        }
    }

    /// Without its blanks, the text after a function's last clause. Of a Rust body that is not read, no more is known.
    pub fn unread_body(&self) -> Option<String> {
        let (function, whole) = (self.function.filter(|it| it.is_rust())?, self.declared?.span);
        let ends = function.requires.iter().chain(&function.ensures).map(|clause| function.span(clause.site));
        let start = ends.filter(|span| whole.covers(*span)).map(|span| span.end).max().unwrap_or(self.name_span.end);
        let (_, body) = self.project.sources.snippet(Span { start, ..whole }).split_once('{')?;
        Some(body.split_whitespace().collect())
    }

    pub fn clause(&self, span: Span) -> String {
        Vec::from_iter(self.project.sources.snippet(span).split_whitespace()).join(" ")
    }

    fn compared(&self, name: Name, change: Change) -> Compared {
        Compared::new(
            name.to_string(),
            self.file().into(),
            places::place(&self.project.sources, self.name_span),
            change,
        )
    }
}

impl Projects<'_> {
    /// With forge's own failures.
    pub fn compare(&self, comparer: &Comparer) -> (Vec<Compared>, Vec<Diagnostic>) {
        let (old, new, lineage) =
            (Version::all(self.then), Version::all(self.now), Lineage::between(self.then, self.now));
        let reliance = Reliance::between(&self.then.checked.program, &self.now.checked.program, &lineage);
        let pairs = new.iter().flat_map(|(&name, now)| {
            let earlier: Vec<_> = lineage.of(name).filter_map(|it| Some((it, *old.get(&it)?))).map(Some).collect();
            (if earlier.is_empty() { vec![None] } else { earlier }).into_iter().map(move |then| (name, now, then))
        });
        let (mut items, mut pending, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
        let mut matched = FxHashSet::default();
        for (name, now, earlier) in pairs {
            let then = earlier.map(|(_, then)| then);
            matched.extend(earlier.map(|(name, _)| name));
            replaced.push(earlier.filter(|(its, _)| *its != name).map(|(_, then)| then.file()));
            let mut item = now.compared(name, if then.is_some() { Change::Same } else { Change::Added });
            trust::note(&mut item, then.as_ref(), now, &reliance, comparer.versions);
            let doubt = match (then, then.and_then(|then| then.function), now.function) {
                (None, ..) => None,
                (Some(then), ..) if then.is_effect() || now.is_effect() => {
                    (then.protocol() != now.protocol()).then_some("its declaration has changed")
                }
                (Some(_), _, None) => Some(HAS_AN_ERROR),
                (Some(_), None, _) => Some("its earlier version has a source error"),
                (Some(then), Some(before), Some(after)) => {
                    item.effects = trust::wider_effects(before, after);
                    self.respelling.note(&mut item, before, after);
                    let has_other_states = then.protocol() != now.protocol();
                    if !has_other_states && !comparer.versions.is_untouched(before, after) {
                        pending.push((items.len(), then, *now, (before, after)));
                    }
                    has_other_states.then_some("the states that it starts or ends in have changed")
                }
            };
            if let Some(doubt) = doubt {
                (item.change, item.reason) = (Change::Unknown, Some(doubt.into()));
            }
            items.push(item);
        }

        let (functions, mut failures) = (Vec::from_iter(pending.iter().map(|(.., pair)| *pair)), Vec::new());
        for ((index, then, now, (before, after)), found) in pending.into_iter().zip(comparer.compare(&functions)) {
            let item = &mut items[index];
            let mut clause = comparer.versions.changed_clause(before, after);
            match found {
                Ok(Comparison::Same) => clause = None,
                Ok(Comparison::Stronger) => {
                    let is_trusted = matches!(after.body, Body::Slag(..) | Body::Boundary { .. });
                    item.trust.extend(is_trusted.then(|| "its trusted contract claims more".into()));
                    item.change = Change::Stronger;
                }
                Ok(Comparison::Weaker(witness)) => {
                    clause = witness.clause.filter(|_| witness.outputs.is_none()).or(clause);
                    weaken(item, witness, (then, before), (now, after));
                }
                Ok(Comparison::Unknown(reason)) => (item.change, item.reason) = (Change::Unknown, Some(reason)),
                Err(panic) => {
                    failures.push(faults::failure(&format!("comparing `{}`", item.name), &panic));
                    (item.change, item.reason) = (Change::Unknown, Some("forge itself failed".into()));
                }
            }
            if let Some(span) = clause.map(|site| after.span(site)).filter(|span| span.file == now.name_span.file) {
                item.place = places::place(&self.now.sources, span);
            }
        }

        for (item, file) in items.iter_mut().zip(replaced) {
            if let Some((reason, file)) = item.reason.as_mut().zip(file).filter(|(reason, _)| *reason != HAS_AN_ERROR) {
                *reason += &format!("; it takes the place of the one in `{file}`");
            }
        }
        // An item that stands for several is listed once, by a comparison that fails if any does.
        items.dedup_by(|later, kept| {
            let is_same = (&later.name, &later.file) == (&kept.name, &kept.file);
            if is_same && later.fails() && !kept.fails() {
                std::mem::swap(later, kept);
            }
            is_same
        });
        items.extend(super::definitions::compare(self.then, self.now, &lineage, comparer));
        let mut removed = Vec::from_iter(old.iter().filter(|(name, _)| !matched.contains(*name)));
        removed.sort_by_key(|(_, it)| (it.name_span.file, it.name_span.start));
        let removed =
            removed.into_iter().filter(|(name, it)| !it.is_effect() && !self.is_only_out_of_sight(**name, it));
        items.extend(
            removed.map(|(name, it)| Compared { place: Place::default(), ..it.compared(*name, Change::Removed) }),
        );
        items.retain(|item| item.file != Document::PROMPT || item.change != Change::Added);
        (items, failures)
    }

    /// Whether it is in a file that still exists, and that was compared only because something imported it.
    fn is_only_out_of_sight(&self, name: Name, version: &Version) -> bool {
        !self.then.roots.contains(&name.module) && self.files.read(version.file().as_ref()).is_ok()
    }
}

fn weaken(item: &mut Compared, found: compare::Witness, then: (Version, &Function), now: (Version, &Function)) {
    let arguments: Vec<&str> = found.inputs.iter().map(|(_, value)| value.as_str()).collect();
    let call = format!("{}({})", item.name, arguments.join(", "));
    let (owner, function) = if found.outputs.is_some() { then } else { now };
    let cause = found.clause.map(|site| format!("`{}`", owner.clause(function.span(site))));
    let outputs = found.outputs.map(Bindings::from_iter);
    item.reason = Some(match (&outputs, cause) {
        (None, Some(cause)) => format!("{cause} now refuses {call}"),
        (None, None) => format!("its types now refuse {call}"),
        (Some(outputs), cause) => {
            let is_machine = function.kind == FunctionKind::Machine;
            let cause = cause.unwrap_or(if is_machine { "its invariants" } else { "its types" }.into());
            match &outputs.0[..] {
                [] => format!("it no longer promises {cause} for {call}"),
                [state] if is_machine => format!("it now allows the state {}, which {cause} ruled out", state.value),
                [only] if only.name == "result" => {
                    format!("it now allows {call} to give {}, which {cause} ruled out", only.value)
                }
                _ => format!("it now allows {call} to leave {outputs}, which {cause} ruled out"),
            }
        }
    });
    item.change = Change::Weaker;
    item.witness = Some(Witness { inputs: found.inputs.into_iter().collect(), replayed: true, call, outputs });
}
