//! A machine's diagram and the run that is being stepped through, as lines.

use super::{BAD, DOUBTFUL, FAINT, GOOD, line, paint};
use crate::report::{Diagram, Stepping};

const MAX_NODES: usize = 40;

fn diagram(diagram: &Diagram, current: Option<usize>) -> String {
    let width = diagram.arrows.iter().map(|arrow| arrow.step.chars().count()).max().unwrap_or(0);
    let arrows = |from: Option<usize>| -> String {
        let each = diagram.arrows.iter().filter(|arrow| arrow.from == from).map(|arrow| {
            let end = if from == Some(arrow.to) { "(stays)".into() } else { format!("[{}]", diagram.nodes[arrow.to]) };
            line(&format!("    --{:-<width$}--> {end}", arrow.step))
        });
        each.collect()
    };
    let mut text = line(&format!("machine {} for {}", diagram.name, diagram.state_type)) + "  start\n" + &arrows(None);
    for (at, node) in diagram.nodes.iter().enumerate().filter(|(at, _)| *at < MAX_NODES || current == Some(*at)) {
        text +=
            &if current == Some(at) { paint(GOOD, format!("> [{node}]")) + "\n" } else { line(&format!("  [{node}]")) };
        text += &arrows(Some(at));
    }
    text.extend(
        (diagram.nodes.len() > MAX_NODES)
            .then(|| format!("  `forge export dot` draws all {} nodes\n", diagram.nodes.len())),
    );
    text.extend(diagram.remarks.iter().map(|remark| format!("  {}\n", paint(DOUBTFUL, remark))));
    text + "  " + &paint(FAINT, diagram.extent()) + "\n"
}

pub fn stepping(stepping: &Stepping) -> String {
    let row = |heading: &str, text: &str| paint(FAINT, format!("{heading:8}")) + &line(text);
    let mut text = diagram(&stepping.diagram, stepping.node);
    text.extend(stepping.state.iter().map(|state| row("run", &stepping.run.join(", ")) + &row("state", state)));
    text.extend(stepping.broken.iter().map(|clause| paint(BAD, format!("breaks  {clause}")) + "\n"));
    for offer in &stepping.offers {
        text += &match &offer.blocked_by {
            None => row(":step", &offer.step),
            Some(clause) => paint(FAINT, format!("        {} needs {clause}", offer.step)) + "\n",
        };
    }
    text
}
