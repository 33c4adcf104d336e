//! A type that the user names, checked as the field of a struct at the prompt, and what can be done with it:
//! its schema, its values to and from JSON, and `:elicit`.

use serde_json::Value as Json;

use super::evaluate::{self, Evaluator};
use super::project::Project;
use super::report::{Diagnostic, Insight, Prompt};
use super::workspace::Workspace;
use super::{Batch, Console, Document, Host, Reply, Settings, faults};
use crate::check::{Declared, ItemKind, type_name};
use crate::describe::{Describer, Form, Wanted};
use crate::eval::{Value, literal};
use crate::ir::{Name, Spelling, Type};
use crate::prove::Cancel;

const HOLDER: &str = "_Described";

type Answered<T> = Result<T, Box<Reply>>;

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Json,
    Literal,
}

pub struct Described {
    /// As the user wrote it.
    text: String,
    project: Project,
    settings: Settings,
    host: Host,
}

fn refusal(code: &'static str, message: String) -> Box<Reply> {
    Reply::failed(Diagnostic::error(code, message)).into()
}

fn invalid(message: String) -> Box<Reply> {
    refusal(Diagnostic::VALUE, message)
}

impl Described {
    pub(super) fn new(workspace: &Workspace, host: &Host, settings: &Settings, text: &str) -> Answered<Described> {
        let (mut scratch, text) = (workspace.scratch(), text.trim());
        let defined = scratch.define(&format!("struct {HOLDER} {{ value: {text} }}"));
        let described = Described {
            text: text.into(),
            project: Project::of(&scratch),
            settings: settings.clone(),
            host: host.clone(),
        };
        let Project { diagnostics, checked, .. } = &described.project;
        let mut errors =
            diagnostics.iter().filter(|said| said.is_error() && said.item.as_deref().is_none_or(|item| item == HOLDER));
        let holder = checked.program.types().find(|data| data.name.item == HOLDER);
        if defined.names == [HOLDER] && holder.is_some_and(|data| data.variants[0].fields.len() == 1) {
            return Ok(described);
        }
        let error = match errors.next_back().filter(|_| defined.refused.is_empty()) {
            Some(cause) => {
                Diagnostic { help: cause.help.clone(), ..Diagnostic::error(Diagnostic::USAGE, &cause.message) }
            }
            None => Diagnostic::error(Diagnostic::USAGE, format!("`{text}` is not a type")),
        };
        Err(Reply::failed(error).into())
    }

    fn describer(&self) -> Describer<'_> {
        let holder = Name { module: Document::PROMPT.into(), item: HOLDER.into() };
        Describer { program: &self.project.checked.program, sources: &self.project.sources, holder }
    }

    pub fn schema(&self) -> Json {
        let docs = |name: Name| {
            let module = self.project.checked.modules.iter().find(|module| module.source.id == name.module)?;
            let written = crate::check::prop_of(name).unwrap_or(&name.item);
            let mut items = module.syntax.module_items().into_iter();
            let is_named = |prefix: &str, own: &str| written.strip_prefix(prefix) == Some(own);
            items.find(|(prefix, item)| item.name().is_some_and(|own| is_named(prefix, &own.name)))?.1.docs.clone()
        };
        self.describer().schema(&self.text, &docs)
    }

    /// Only the prompt may read an expression that gives a sealed value, since that is code and not data.
    fn require_open(&self) -> Answered<()> {
        match self.describer().sealed_part() {
            Some(sealed) => {
                Err(refusal(Diagnostic::USAGE, format!("`{sealed}` is sealed, so it cannot come from text")))
            }
            None => Ok(()),
        }
    }

    fn literal(&self, text: &str, ty: &Type, cancel: &Cancel) -> Answered<Value> {
        let (project, settings, perform) = (&self.project, &self.settings, self.host.perform);
        let evaluator = Evaluator { project, settings, perform, console: Console::Prompt(&|_| {}), cancel };
        let mut sources = project.sources.clone();
        let value = evaluator.literal(&mut sources, Document::ENTRY, text, Document::PROMPT, ty);
        value.map_err(|errors| evaluate::failed(&sources, errors).into())
    }

    pub fn read(&self, text: &str, notation: Notation, cancel: &Cancel) -> Answered<Insight> {
        self.require_open()?;
        let (describer, text) = (self.describer(), text.trim_start_matches('\u{feff}'));
        let value = match notation {
            Notation::Literal => describer.admit(self.literal(text, describer.ty(), cancel)?),
            Notation::Json => describer.decode(text),
        };
        self.written(&value.map_err(invalid)?)
    }

    fn written(&self, value: &Value) -> Answered<Insight> {
        let describer = self.describer();
        let json: Json = describer.encode(value, describer.ty()).map_err(invalid)?;
        Ok(Insight::Value { literal: literal(describer.program, value, describer.ty()), json: json.to_string() })
    }

    /// What the answers so far come to: the next question, or the value.
    pub fn next(&self, answers: &[Value]) -> Answered<Insight> {
        self.require_open()?;
        let question = match self.describer().form(&self.text, answers) {
            Form::Done(value) => return self.written(&value),
            Form::Refuses(reason) => return Err(invalid(reason)),
            Form::Asks(question) => question,
        };
        let (wanted, choices) = match question.wanted {
            Wanted::Literal(ty) => (type_name(&ty, &[], Spelling::Thermite), Vec::new()),
            Wanted::Variant(names) => (names.join(" or "), names),
            Wanted::Count => ("how many elements".into(), Vec::new()),
        };
        Ok(Insight::Prompt(Prompt { path: question.path, wanted, choices, rules: question.rules }))
    }

    /// The value that `text` gives the question after `answers`.
    pub fn answer(&self, answers: &[Value], text: &str, cancel: &Cancel) -> Answered<Value> {
        let Form::Asks(question) = self.describer().form(&self.text, answers) else {
            return Err(refusal(Diagnostic::USAGE, "nothing is being asked".into()));
        };
        match question.wanted {
            Wanted::Literal(Type::Str) if !text.starts_with('"') => Ok(Value::text(text.as_bytes())),
            Wanted::Literal(ty) => self.literal(text, &ty, cancel),
            Wanted::Count => self.literal(text, &Type::U64, cancel),
            Wanted::Variant(names) => {
                let chosen = names
                    .iter()
                    .position(|name| name == text)
                    .or(names.iter().position(|name| name.eq_ignore_ascii_case(text)));
                chosen.map(Value::int).ok_or_else(|| invalid(format!("`{text}` is not one of {}", names.join(", "))))
            }
        }
    }
}

impl Batch {
    /// Reads a value of a type with its invariants checked. The reply is an `Insight::Value` or a failure.
    pub fn convert(&self, ty: &str, text: &str, notation: Notation) -> Reply {
        let work = || {
            let Project { mut diagnostics, documents, .. } = self.project();
            diagnostics.retain(Diagnostic::is_error);
            if !diagnostics.is_empty() {
                return Reply::Failed { diagnostics, documents };
            }
            let read = self.described(ty).and_then(|described| described.read(text, notation, &Cancel::new()));
            read.map_or_else(|failed| *failed, Reply::Insight)
        };
        faults::on_deep_stack("reading a value", work).unwrap_or_else(|failure| Reply::failed(*failure))
    }

    /// Without a type, the definitions of all the structs and enums that are not generic.
    pub(super) fn schema(&self, project: &Project, ty: Option<&str>) -> Answered<String> {
        let is_listed = |item: &&Declared| {
            matches!(item.kind, ItemKind::Struct | ItemKind::Enum)
                && project.roots.contains(&item.name.module)
                && project.checked.program.data(item.name).type_params.is_empty()
        };
        let all: String =
            project.checked.items.iter().filter(is_listed).map(|item| format!("{},", item.name)).collect();
        let mut schema = self.described(ty.unwrap_or(&format!("({all})")))?.schema();
        if let (Json::Object(members), None) = (&mut schema, ty) {
            members.retain(|keyword, _| keyword.starts_with('$'));
        }
        Ok(format!("{schema:#}\n"))
    }

    fn described(&self, ty: &str) -> Answered<Described> {
        Described::new(&Workspace::new(self.host.files.clone(), &self.paths), &self.host, &self.settings, ty)
    }
}
