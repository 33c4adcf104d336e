//! Makes a project smaller while it shows the same finding.

use super::super::Tally;
use super::oracles::{Finding, examine, without};
use crate::generated::composed::{FILES, Item, Project};

/// What the item `name` mentions, to any depth, and the impls of the traits among those.
pub fn reached(items: &[Item], name: &str) -> Vec<Item> {
    let mut kept: Vec<bool> = items.iter().map(|item| item.defines.iter().any(|defined| defined == name)).collect();
    let is_needed = |item: &Item, by: &Item| {
        let is_its_impl = item.text.starts_with("impl") && by.text.starts_with("trait");
        item.defines.iter().any(|name| by.mentions(name))
            || is_its_impl && by.defines.iter().any(|name| item.mentions(name))
    };
    while let Some(next) = (0..items.len())
        .find(|at| !kept[*at] && (0..items.len()).any(|by| kept[by] && is_needed(&items[*at], &items[by])))
    {
        kept[next] = true;
    }
    items.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(item, _)| item.clone()).collect()
}

pub fn shrunk(mut project: Project, found: &Finding, engine: &'static str) -> Project {
    let try_this = |project: &mut Project, change: &dyn Fn(&mut Project)| {
        let mut smaller = project.clone();
        change(&mut smaller);
        let findings = examine(&smaller, engine, &mut Tally::default());
        if findings.iter().any(|again| again.oracle == found.oracle && again.item == found.item) {
            *project = smaller;
        }
    };
    project.subjects.retain(|subject| subject.name == found.item);
    try_this(&mut project, &|project| project.strangers.clear());
    try_this(&mut project, &|project| project.items = reached(&project.items, &found.item));
    try_this(&mut project, &|project| project.items.iter_mut().for_each(|item| item.file = FILES.len() - 1));
    let is_optional =
        |item: &Item| found.item.is_empty() || item.text.starts_with("impl") || !project.strangers.is_empty();
    let optional: Vec<String> =
        project.items.iter().rev().filter(|item| is_optional(item)).map(|item| item.text.clone()).collect();
    for text in optional {
        if let Some(position) = project.items.iter().position(|item| item.text == text) {
            try_this(&mut project, &|project| project.items = without(&project.items, vec![position]));
        }
    }
    for position in (0..project.strangers.len()).rev() {
        try_this(&mut project, &|project| drop(project.strangers.remove(position)));
    }
    project
}
