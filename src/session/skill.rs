//! The language and the work loop in a few thousand tokens, for an agent. The prose is `skill.md`; each list in it is
//! filled in from the table that the checker or the session itself reads.

use super::COMMANDS;
use super::report::Status;
use crate::check::vocabulary;
use crate::ir::EffectKind;
use crate::ir::PRELUDE;
use crate::syntax::ast::{Function, FunctionKind};

/// `commands` are the command line's, each with its summary.
pub fn skill(commands: &[(String, String)]) -> String {
    let lists = [
        ("commands", lines(commands.iter().map(|(name, summary)| format!("`{name}`: {summary}")))),
        ("prompt", words(COMMANDS.iter().map(|help| format!(":{} {}", help.name, help.usage)))),
        ("statuses", lines(Status::ALL.map(|status| format!("`{status}`: {}", next_move(status))))),
        ("effects", words(EffectKind::ALL.map(|effect| effect.keyword().to_owned()))),
        (
            "methods",
            lines(vocabulary::methods().map(|(receiver, methods)| format!("{receiver}: {}", arities(methods)))),
        ),
        ("combinators", arities(vocabulary::combinators())),
        ("prelude", prelude()),
        ("library", library()),
    ];
    lists
        .iter()
        .fold(include_str!("skill.md").into(), |text: String, (name, list)| text.replace(&format!("@{name}@"), list))
}

/// The sections that are about the language, each with its title: all but the first and the last.
pub fn language_guide() -> Vec<(String, String)> {
    let whole = skill(&[]);
    let sections = whole.split("\n## ").skip(2).filter_map(|section| section.split_once('\n'));
    let mut sections: Vec<_> = sections.map(|(title, text)| (title.into(), text.into())).collect();
    sections.pop();
    sections
}

fn next_move(status: Status) -> &'static str {
    match status {
        Status::Proved => {
            "L3, for all inputs, given its callees' contracts. Its `level` is lower if it `rests_on` unproved items."
        }
        Status::Bounded => {
            "fails: L2, only up to a bound, as the solver ran out. Split the proof with `assert` or a lemma."
        }
        Status::Runtime => "fails: L1, only checked when it runs. Likewise.",
        Status::Trusted => "the body is not proved. Never use this to silence a failure.",
        Status::Refuted => {
            "the `counterexample` was really run. Mend the body, or the clause if it misstates the intent."
        }
        Status::Open => {
            "a hole, or no proof and no failing input. Add the `inv` or the callee's `ens` that rules out the goal's `state`."
        }
        Status::Vacuous => "the contract says nothing, or nothing satisfies it. Say what the result is.",
        Status::Weak => "wrong bodies pass the contract. Add the `ens` that a survivor suggests.",
        Status::Unsupported => "Rust that forge does not model: a note names it.",
        Status::Error => "a source error: follow the diagnostic's `help`.",
    }
}

fn lines(each: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(each.into_iter().map(|line| format!("- {line}"))).join("\n")
}

fn words(each: impl IntoIterator<Item = String>) -> String {
    format!("`{}`", Vec::from_iter(each.into_iter().map(|word| word.trim_end().to_owned())).join(", "))
}

fn arities(functions: &[(&str, usize)]) -> String {
    words(functions.iter().map(|(name, takes)| format!("{name}/{takes}")))
}

fn prelude() -> String {
    let call = |function: &Function| {
        let params = Vec::from_iter(function.params.iter().map(|param| param.name.name.as_str()));
        format!("{}({})", function.name.name, params.join(", "))
    };
    let functions = vocabulary::library().filter(|(id, ..)| *id == PRELUDE).flat_map(|(.., functions)| functions);
    words(functions.filter(|function| function.kind == FunctionKind::Spec).map(|function| call(&function)))
}

fn library() -> String {
    let modules = vocabulary::library().filter(|(id, _, functions)| *id != PRELUDE && !functions.is_empty());
    lines(modules.map(|(id, text, functions)| {
        let signature = |function: &Function| {
            let written = &text[function.name.span.start as usize..function.signature.end as usize];
            Vec::from_iter(written.split_whitespace()).join(" ")
        };
        format!(
            "{id}: {}",
            words(functions.iter().filter(|function| function.kind != FunctionKind::Proof).map(signature))
        )
    }))
}
