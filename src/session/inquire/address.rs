//! Reads what the user points at: a function, one of its goals, or a hole by its own name.

use super::{Answered, Inquirer, usage};
use crate::check::Declared;
use crate::inquiry::holes;
use crate::ir::{Expr, Function};
use crate::ladder::GoalVerdict;
use crate::session::Reply;
use crate::session::command::nearest;
use crate::session::project::Project;

pub struct FoundHole<'a> {
    pub function: &'a Function,
    pub node: &'a Expr,
    /// With its `?`.
    pub name: String,
    /// Of its goal: `f.hole#1`.
    pub address: String,
}

pub fn sound<'a>(project: &'a Project, item: &Declared) -> Option<&'a Function> {
    project.checked.program.get(item.name).filter(|_| !item.has_errors).map(|function| &**function)
}

/// `?0`, `0`, `f.?0` or `f.hole#1`.
pub fn hole<'a>(project: &'a Project, text: &str) -> Answered<FoundHole<'a>> {
    let mut all = Vec::new();
    for function in project.checked.items.iter().filter_map(|item| sound(project, item)) {
        let mut own: Vec<_> = holes(function).collect();
        own.sort_by_key(|(_, node)| function.span(node.site).start);
        all.extend((1..).zip(own).map(|(number, (name, node))| FoundHole {
            function,
            node,
            name: format!("?{name}"),
            address: format!("{}.hole#{number}", function.name),
        }));
    }
    let list = |holes: &[FoundHole]| {
        let place = |hole: &FoundHole| {
            let (sources, span) = (&project.sources, hole.function.span(hole.node.site));
            format!("`{}` ({} at {}:{})", hole.address, hole.name, sources.path(span.file), sources.line(span))
        };
        holes.iter().take(8).map(place).collect::<Vec<_>>().join(", ")
    };
    let is_meant = |hole: &mut FoundHole| {
        let own = text.strip_prefix(&*hole.function.name.item).map(|rest| rest.trim_start_matches('.'));
        hole.address == text || hole.name == text || hole.name[1..] == *text || own == Some(&hole.name)
    };
    let mut meant: Vec<FoundHole> = all.extract_if(.., is_meant).collect();
    match meant.len() {
        1 => Ok(meant.remove(0)),
        0 if all.is_empty() && project.checked.has_errors() => {
            Err(usage(format!("there is no hole `{text}`"), "a function's holes count once it has no source error"))
        }
        0 if all.is_empty() => Err(usage(
            format!("there is no hole `{text}`"),
            "write `?0` or `?name` where code is missing, or `todo!()` in Rust",
        )),
        0 => Err(usage(format!("there is no hole `{text}`"), format!("the holes are {}", list(&all)))),
        _ => Err(usage(format!("several holes are called `{text}`"), format!("name one: {}", list(&meant)))),
    }
}

/// The address of a hole's goal if `text` names a hole, and else `text` itself.
pub fn goal_address(project: &Project, text: &str) -> Result<String, Box<Reply>> {
    if text.contains('?') { Ok(hole(project, text)?.address) } else { Ok(text.into()) }
}

impl<'a> Inquirer<'a> {
    /// The function that an address starts with, and the rest of it.
    pub(super) fn function<'t>(&self, address: &'t str) -> Answered<(&'a Function, &'t str)> {
        let functions = self.project.checked.items.iter().filter(|item| item.kind.is_function());
        let starts = functions.filter_map(|item| {
            let rest = address.strip_prefix(&*item.name.item)?;
            (rest.is_empty() || rest.starts_with(['.', ':'])).then_some((item, rest))
        });
        // The last of equals, so that a definition at the prompt wins.
        let Some((item, rest)) = starts.max_by_key(|(item, _)| item.name.item.len()) else {
            let name = address.split(['.', ':']).next().unwrap_or_default();
            return Err(match self.project.named(name)[..] {
                [] => Reply::failed(self.project.unknown(name)).into(),
                _ => usage(format!("`{name}` is not a function"), "`:goals NAME` lists a function's goals"),
            });
        };
        let broken =
            || usage(format!("`{}` has a source error", item.name), format!("`:verify {}` shows it", item.name));
        Ok((sound(self.project, item).ok_or_else(broken)?, rest))
    }

    pub(super) fn goal(&self, address: &str) -> Answered<(&'a Function, GoalVerdict)> {
        let address = goal_address(self.project, address)?;
        let (function, rest) = self.function(&address)?;
        let (verdict, own) = (self.verdict(function)?, rest.trim_start_matches('.'));
        let found = verdict.goals.iter().find(|goal| goal.address == own);
        found.map(|goal| (function, goal.clone())).ok_or_else(|| {
            let name = function.name;
            let help = nearest(own, verdict.goals.iter().map(|goal| &*goal.address))
                .map_or(format!("`:goals {name}` lists its goals"), |near| format!("did you mean `{name}.{near}`?"));
            usage(format!("there is no goal `{address}`"), help)
        })
    }
}
