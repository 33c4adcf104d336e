//! A machine's diagram in Graphviz's DOT language.

use crate::report::Diagram;

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

pub fn dot(diagram: &Diagram) -> String {
    let caption = [
        vec![format!("machine {} for {}", diagram.name, diagram.state_type)],
        diagram.remarks.clone(),
        vec![diagram.extent()],
    ];
    let mut lines = vec![
        format!("digraph {} {{", quoted(&diagram.name)),
        format!("label={};", quoted(&caption.concat().join("\n"))),
        "node [shape=box, style=rounded];".into(),
        "start [shape=point];".into(),
    ];
    lines.extend(diagram.nodes.iter().enumerate().map(|(at, node)| format!("s{at} [label={}];", quoted(node))));
    lines.extend(diagram.arrows.iter().map(|arrow| {
        let from = arrow.from.map_or("start".into(), |from| format!("s{from}"));
        format!("{from} -> s{} [label={}];", arrow.to, quoted(&arrow.step))
    }));
    lines.join("\n  ") + "\n}\n"
}
