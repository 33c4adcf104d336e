//! Hints at the top of a body: `reveal`, a call of a lemma that is there already, or of a new one that says what the
//! function needs of its parameters and is proved by induction.

use super::{Proved, after};
use crate::formula::{Reader, distinct, implied, summary};
use crate::ir::{Expr, Function, FunctionKind, Local, Name, View};
use crate::ladder::Standing;
use crate::repair::counted;
use crate::repair::layout::{Section, Splice};
use crate::repair::version::Version;

const MOST_CALLS: usize = 16;

pub(super) fn prove<'a>(version: &Version<'a>, tried: &mut Vec<String>) -> Option<Proved<'a>> {
    let ways = [revealed, with_known_lemma, with_new_lemma];
    ways.into_iter().take_while(|_| !version.is_cancelled()).find_map(|way| way(version, tried))
}

/// The spec functions that a proof of `function` can mention.
fn specs(version: &Version, function: &Function) -> Vec<Name> {
    let view = View::of(version.program(), function);
    view.assumed().filter(|each| each.is_spec()).map(|spec| spec.name).collect()
}

fn revealed<'a>(version: &Version<'a>, tried: &mut Vec<String>) -> Option<Proved<'a>> {
    let function = version.function();
    let is_shown = |name: &Name| function.hints().any(|hint| hint.revealed() == Some(*name));
    let is_hidden =
        |name: &Name| version.program().function(*name).kind == FunctionKind::Spec { opaque: true } && !is_shown(name);
    let hidden: Vec<Name> = specs(version, function).into_iter().filter(is_hidden).collect();
    let mut choices: Vec<&[Name]> = hidden.chunks(1).collect();
    choices.extend((hidden.len() > 1).then_some(&hidden[..]));
    choices.into_iter().find_map(|chosen| {
        let splices = chosen.iter().map(|name| version.layout().add_first_statement(&format!("reveal({name});")));
        let edited = version.edited(&splices.collect::<Option<Vec<_>>>()?)?;
        let names = chosen.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
        let verdict = edited
            .verdict()
            .filter(|verdict| verdict.standing() == Standing::Proved || chosen.len() == hidden.len())?;
        after(format!("reveals {names}"), edited, &verdict, &mut Vec::new()).or_else(|| {
            tried.push(format!("revealing {names}"));
            None
        })
    })
}

fn with_known_lemma<'a>(version: &Version<'a>, tried: &mut Vec<String>) -> Option<Proved<'a>> {
    let (program, function) = (version.program(), version.function());
    let mentioned = specs(version, function);
    let mut calls = Vec::new();
    for lemma in version.checked.items.iter().filter_map(|item| program.get(item.name)) {
        let is_relevant =
            lemma.contract().flat_map(Expr::callees).any(|spec| mentioned.contains(&spec)) || mentioned.is_empty();
        if lemma.kind != FunctionKind::Lemma || lemma.name == function.name || !is_relevant {
            continue;
        }
        let mut choices: Vec<Vec<Local>> = vec![Vec::new()];
        for wanted in lemma.params.iter().map(|param| &lemma.local(param.local).ty) {
            let fits = |local: &Local| {
                function.local(*local).ty == *wanted || (wanted.is_integer() && function.local(*local).ty.is_integer())
            };
            let own = || function.params.iter().map(|param| param.local).filter(fits);
            choices = choices
                .iter()
                .flat_map(|chosen| own().map(move |next| [&chosen[..], &[next]].concat()))
                .take(MOST_CALLS)
                .collect();
        }
        calls.extend(choices.into_iter().map(|arguments| (lemma.name, call(version, lemma, &arguments))));
    }
    calls.truncate(MOST_CALLS);
    let found = calls.iter().take_while(|_| !version.is_cancelled()).find_map(|(lemma, call)| {
        let edited = version.edited(&[version.layout().add_first_statement(call)?])?;
        (edited.proves() && is_proved(&edited, *lemma))
            .then(|| Proved { version: edited, deeds: vec![format!("calls the lemma `{lemma}`")] })
    });
    tried.extend(
        (found.is_none() && !calls.is_empty())
            .then(|| format!("{} of the project's lemmas", counted(calls.len(), "call"))),
    );
    found
}

/// With the lemmas that it calls: one that leans on a false one proves anything.
fn is_proved(version: &Version, lemma: Name) -> bool {
    let program = version.program();
    let mut lemmas = program.get(lemma).map(|lemma| program.all_dependencies(lemma)).unwrap_or_default();
    lemmas.retain(|name| {
        program.function(*name).kind == FunctionKind::Lemma
            && version.checked.items.iter().any(|item| item.name == *name)
    });
    let proves = |name| version.verdict_of(name).is_some_and(|verdict| verdict.standing() == Standing::Proved);
    proves(lemma) && lemmas.into_iter().all(proves)
}

fn call(version: &Version, lemma: &Function, arguments: &[Local]) -> String {
    let function = version.function();
    let call = lemma.called_with(arguments.iter().map(|local| function.read(*local)).collect());
    version.layout().proof_step(&version.wording(function).formula(&call))
}

fn with_new_lemma<'a>(version: &Version<'a>, tried: &mut Vec<String>) -> Option<Proved<'a>> {
    let (program, function) = (version.program(), Reader::with_binders(version.function()));
    let (reader, wording) = (Reader::new(program, &function), version.wording(&function));
    let params: Vec<Local> = function.params.iter().map(|param| param.local).collect();
    let is_recursive = |claim: &Expr| reader.unfolded(claim).callees().any(|callee| !program.cycle(callee).is_empty());
    let demands = summary::summary(reader, None).demands;
    let claims = demands.iter().map(|demand| implied(&demand.guards, &demand.claim));
    let claims = distinct(claims.filter(|claim| is_recursive(claim) && reader.can_write(claim, &params)));
    if claims.is_empty() || function.kind != FunctionKind::Code || !function.type_params.is_empty() {
        return None;
    }
    let is_taken = |name: &String| version.checked.items.iter().any(|item| item.name.item == name.as_str());
    let suffixes = std::iter::once(String::new()).chain((2..).map(|number| number.to_string()));
    let name = suffixes.map(|suffix| format!("{}_lemma{suffix}", function.name)).find(|name| !is_taken(name))?;
    let requires: Vec<Expr> = function
        .requires
        .iter()
        .map(|clause| reader.plain(&clause.expr))
        .filter(|clause| reader.can_write(clause, &params))
        .collect();
    // A precondition helps only if the smaller instances meet it too.
    let found = [&[][..], &requires].into_iter().find_map(|requires| {
        let used: Vec<Local> = params
            .iter()
            .copied()
            .filter(|param| claims.iter().chain(requires).any(|part| part.mentions(*param)))
            .collect();
        let typed = |param: &Local| {
            let local = function.local(*param);
            let written = version.syntax().params.get(param.index()).and_then(|it| it.ty.as_ref());
            // The claims are spelt for the types that the function has.
            if let Some(ty) = written.filter(|_| function.is_rust()) {
                let ty = version.sources.snippet(ty.span).replacen("&mut ", "&", 1);
                return format!("{}: {ty}", local.name.unwrap_or_default());
            }
            let ty = crate::check::type_name(&local.ty, &[], crate::ir::Spelling::Thermite);
            format!("{}: {ty}", local.name.unwrap_or_default())
        };
        let layout = version.layout();
        let own = name.rsplit("::").next().unwrap_or_default();
        let mut lines = vec![format!("proof fn {own}({})", used.iter().map(typed).collect::<Vec<_>>().join(", "))];
        for (section, formulas) in [(Section::Requires, requires), (Section::Ensures, &claims)] {
            let clauses = layout.clauses(section, formulas.iter().map(|formula| wording.formula(formula)));
            lines.extend(clauses.iter().map(|clause| format!("{}{clause}", layout.step())));
        }
        let (start, newline) = (version.declared.span.start as usize, layout.newline());
        let gap = format!("{newline}{}", layout.margin(start));
        let lemma = Splice::at(start, format!("{}{gap}{{ }}{newline}{gap}", lines.join(&gap)));
        let arguments: Vec<&str> =
            used.iter().filter_map(|local| Some(function.local(*local).name?.as_str())).collect();
        let step = layout.proof_step(&format!("{name}({})", arguments.join(", ")));
        let edited = version.edited(&[lemma, layout.add_first_statement(&step)?])?;
        let holds = is_proved(&edited, Name { item: name.as_str().into(), ..function.name }) && edited.proves();
        holds.then(|| Proved { version: edited, deeds: vec![format!("adds the lemma `{name}`")] })
    });
    tried.extend(found.is_none().then(|| "a new lemma for its goals, which induction does not prove".into()));
    found
}
