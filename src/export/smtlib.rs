//! Goals as one SMT-LIB script. Each query stands alone, is announced by its goal's address, and holds if it is `unsat`.

use crate::diagnostic::{Sources, terminal_safe};
use crate::ir::Function;
use crate::ladder::{self, Context};
use crate::report::wording::Wording;

pub const HEADER: &str = "; Written by forge. A goal holds if each of its queries is unsat.\n";

pub fn queries(context: &Context, sources: &Sources, function: &Function) -> String {
    let argument = ladder::argument(context, function);
    let wording = Wording::new(context.program, function, sources);
    let mut text = String::new();
    for step in argument.steps(context) {
        let claim = if step.is_inferred { "a fact that forge inferred".into() } else { wording.text(step.obligation) };
        let place = argument.function.span(step.obligation.site);
        let about = format!("{}:{}: {claim}", sources.path(place.file), sources.line(place));
        let about = terminal_safe(&about).replace('\n', " ");
        let label =
            format!("{}.{} {}", function.name, step.address, if step.is_proved { "proved" } else { "unproved" });
        let label = label.replace(|c: char| c == '"' || c == '\\' || !(c == ' ' || c.is_ascii_graphic()), "_");
        if step.scripts.is_empty() {
            text += &format!("\n; {about}\n; {label}: it simplifies to true, so it has no query\n");
        }
        for script in step.scripts {
            text += &format!("\n; {about}\n(set-logic ALL)\n(echo \"{label}\")\n{script}(reset)\n");
        }
    }
    text
}
