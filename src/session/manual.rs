//! `:doc`: an item's documentation and contract, or the meaning of one of the language's own words.

use super::project::Project;
use super::{Excerpt, Reply};
use crate::syntax::ast::ItemKind;

/// The words, how they are written, and what they mean.
const GLOSSARY: &[(&str, &str, &str)] = &[
    ("req requires", "req CONDITION", "What a caller must establish. The body may assume it."),
    ("ens ensures", "ens CONDITION", "What the function promises, and all that a caller learns of it."),
    ("result", "ens result > 0", "In a postcondition, the value that the function returns."),
    ("old", "old(x)", "The value that the `&mut` parameter `x` had on entry."),
    (
        "fx effects",
        "fx read(p), write(p), net(d), alloc, time, rand, panic, diverge, term",
        "All that the function may do besides giving a result; it must cover its callees.",
    ),
    ("pure", "fx pure", "No effects: the function ends, and only gives a result."),
    ("diverge", "fx diverge", "The function need not end. Everything else about it is still proved."),
    (
        "inv invariant keeps",
        "inv CONDITION",
        "On a loop, what holds before every turn; on a struct, what holds of every value.",
    ),
    (
        "dec decreases measures",
        "dec MEASURE",
        "Falls at each turn or recursive call, and is never negative there, so it ends.",
    ),
    (
        "assert",
        "assert CONDITION;",
        "A goal, and from there on a fact. `assert C by { … }` keeps the block's facts to itself.",
    ),
    ("assume", "assume CONDITION;", "A fact without a proof, to look ahead. The function stays open."),
    (
        "spec",
        "spec fn NAME(…) -> T { … }",
        "A definition for contracts to use. Its integers are exact, and it must end.",
    ),
    (
        "proof",
        "proof fn NAME(…) req … ens … { … }",
        "A lemma: call it as a statement to learn its `ens`. It is erased from built code.",
    ),
    ("ghost", "ghost let NAME = VALUE;", "Names a value for contracts only."),
    ("atom", "atom NAME(…) requires: …; ensures: …; body: …;", "A function in Mumei's spelling."),
    (
        "forall exists",
        "forall(i, lo, hi, CONDITION)",
        "For every `i` with `lo <= i < hi`; `exists` is for at least one.",
    ),
    ("forall_in exists_in", "forall_in(xs, |x| CONDITION)", "For every element; `exists_in` is for at least one."),
    (
        "forall_below forall_from",
        "forall_below(xs, n, |x| CONDITION)",
        "For the elements before index `n`; `forall_from` is for the rest.",
    ),
    ("count_where", "count_where(xs, |x| CONDITION)", "How many elements meet the condition."),
    ("sorted", "sorted(xs)", "Every pair of elements is in order; ties are allowed."),
    ("permutation_of", "permutation_of(a, b)", "Both hold the same elements, each as often."),
    ("disjoint", "disjoint(a, b)", "No element is in both."),
    (
        "Vec",
        "Vec<T>",
        "`Vec::new()`, `len`, `xs[i]`, `&xs[a..b]`, `last`, `contains`; in place, `push`, `pop_last`, `insert`, `remove`, `swap`.",
    ),
    (
        "Map",
        "Map<K, V>",
        "`Map::new()`, `Map::from([(k, v)])`, `len`, `contains_key`, `get`; in place, `insert`, `remove`.",
    ),
    (
        "String",
        "String",
        "Bytes: `len`, `byte_at`, `slice`, `+`, `push_byte`, `contains`, `starts_with`, `ends_with`, `find`, `split`, `trim`.",
    ),
    ("type where", "type NAME = T where CONDITION;", "A refinement: the values `v` of `T` that meet the condition."),
    ("trait law impl", "trait NAME { fn …; law NAME: CLAIM; }", "Methods, and laws that are proved for each `impl`."),
    ("extern", "extern \"C\" { fn …; }", "Foreign functions. Their contracts are trusted, and checked at run time."),
    (
        "machine",
        "machine NAME for TYPE inv CONDITION { … }",
        "States and steps; each step is proved to keep the `inv`.",
    ),
    ("prop Established", "Established<PROP>", "A token that can be made only where its proposition is proved."),
    ("Option Some None", "Option<T>", "`Some(value)` or `None`. Take it apart with `match`, or test it with `is`."),
];

pub fn describe(project: &Project, name: &str) -> Reply {
    let (mut sources, wanted) = (project.sources.clone(), name.rsplit([':', '.']).next().unwrap_or(name));
    let owners = crate::check::parts::INDEX.named().filter(|piece| piece.name == wanted).map(|piece| piece.owner);
    let owners = Vec::from_iter(owners).join(" ");
    let checked = project.checked_for(&mut sources, &format!("{owners} ::{wanted}"));
    let in_modules = |is_library: bool| -> Vec<Excerpt> {
        let modules = checked.modules.iter().filter(|module| module.is_library == is_library);
        let items = modules.flat_map(|module| module.syntax.items_and_members());
        (items.filter(|item| item.name().is_some_and(|own| own.name == name || own.name == wanted)))
            .map(|item| {
                let span = match &item.kind {
                    // A spec function's body is its meaning.
                    ItemKind::Function(function) if !function.contract.ensures.is_empty() => item.header(function),
                    _ => item.span,
                };
                let text = sources.snippet(span).to_owned() + &checked.unwritten_bounds(item);
                Excerpt { file: sources.path(span.file).into(), line: sources.line(span), text }
            })
            .collect()
    };
    let term = GLOSSARY.iter().find(|(words, ..)| words.split(' ').any(|word| word == name));
    match (in_modules(false), term, in_modules(true)) {
        (own, ..) if !own.is_empty() => Reply::Source(own),
        (_, Some((_, form, meaning)), _) => Reply::Text(format!("{form}\n{meaning}")),
        (.., library) if !library.is_empty() => Reply::Source(library),
        _ => Reply::failed(project.unknown(name)),
    }
}
