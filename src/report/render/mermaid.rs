//! A machine's diagram in Mermaid's state diagram language.

use crate::report::Diagram;

/// Anything that could end a label becomes an entity.
fn label(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _,.!".contains(letter);
    text.chars()
        .map(|letter| if is_plain(letter) { letter.into() } else { format!("#{};", u32::from(letter)) })
        .collect()
}

pub fn mermaid(diagram: &Diagram) -> String {
    let mut lines = vec!["stateDiagram-v2".to_owned()];
    let heading = format!("machine {} for {}, {}", diagram.name, diagram.state_type, diagram.extent());
    lines
        .extend([&heading].into_iter().chain(&diagram.remarks).map(|text| format!("%% {}", text.replace("%%", "% %"))));
    lines.extend(diagram.nodes.iter().enumerate().map(|(at, node)| format!("state \"{}\" as s{at}", label(node))));
    lines.extend(diagram.arrows.iter().map(|arrow| {
        let from = arrow.from.map_or("[*]".into(), |from| format!("s{from}"));
        format!("{from} --> s{}: {}", arrow.to, label(&arrow.step))
    }));
    lines.join("\n  ") + "\n"
}
