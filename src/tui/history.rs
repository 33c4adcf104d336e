//! The steps that undoing and redoing take in one text. They outlive a change from elsewhere, and never take it back.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Puts `text` in place of these bytes.
struct Patch {
    bytes: Range<usize>,
    text: String,
}

impl Patch {
    /// It leaves out what the two share at each end.
    fn between(from: &str, to: &str) -> Patch {
        let head = from.floor_char_boundary(from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count());
        let ends = from[head..].bytes().rev().zip(to[head..].bytes().rev());
        let tail = from.len() - from.ceil_char_boundary(from.len() - ends.take_while(|(a, b)| a == b).count());
        Patch { bytes: head..from.len() - tail, text: to[head..to.len() - tail].into() }
    }

    fn growth(&self) -> isize {
        self.text.len() as isize - self.bytes.len() as isize
    }
}

/// Bytes that were changed elsewhere, and by how many the text grew there.
type Hunk = (Range<usize>, isize);

#[derive(Default)]
pub struct History {
    /// In each, the last applies to the present text, and any other to the text that the one after it gives.
    undo: Vec<Patch>,
    redo: Vec<Patch>,
    /// The text before the last step, while more may join that.
    start: Option<Arc<str>>,
}

impl History {
    /// With `continues`, the change is undone together with the last.
    pub fn record(&mut self, before: &Arc<str>, after: &str, continues: bool) {
        let start = self.start.take().filter(|_| continues).inspect(|_| _ = self.undo.pop());
        let start = self.start.insert(start.unwrap_or_else(|| before.clone()));
        self.undo.push(Patch::between(after, start));
        self.redo.clear();
    }

    /// The text after undoing a step, or with `forward` doing it again; and the byte at which the change ends.
    pub fn step(&mut self, text: &str, forward: bool) -> Option<(String, usize)> {
        let (from, to) = if forward { (&mut self.redo, &mut self.undo) } else { (&mut self.undo, &mut self.redo) };
        let Patch { bytes, text: put } = from.pop()?;
        let end = bytes.start + put.len();
        to.push(Patch { bytes: bytes.start..end, text: text[bytes.clone()].into() });
        self.start = None;
        Some(([&text[..bytes.start], &put, &text[bytes.end..]].concat(), end))
    }

    /// Moves each step past a change from elsewhere. One that would touch that change is forgotten.
    pub fn follow(&mut self, before: &str, after: &str) {
        let changed = hunks(before, after);
        for steps in [&mut self.undo, &mut self.redo] {
            let mut hunks = changed.clone();
            steps.reverse();
            steps.retain_mut(|patch| pass(patch, &mut hunks));
            steps.reverse();
        }
        self.start = None;
    }
}

/// In order, and in the bytes of `before`.
fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let soon = Instant::now() + Duration::from_millis(50);
    let (mut found, mut at) = (Vec::new(), 0);
    for step in similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &old, &new, Some(soon)) {
        let (from, to) = (old[step.old_range()].concat(), new[step.new_range()].concat());
        if from != to {
            let patch = Patch::between(&from, &to);
            found.push((at + patch.bytes.start..at + patch.bytes.end, patch.growth()));
        }
        at += from.len();
    }
    found
}

/// Makes `patch` apply after `hunks`, and `hunks` after it. If they overlap, it joins them instead, and this is false.
fn pass(patch: &mut Patch, hunks: &mut Vec<Hunk>) -> bool {
    let moved = |bytes: &Range<usize>, by| bytes.start.wrapping_add_signed(by)..bytes.end.wrapping_add_signed(by);
    let first = hunks.iter().take_while(|(bytes, _)| bytes.end <= patch.bytes.start).count();
    let last = first + hunks[first..].iter().take_while(|(bytes, _)| bytes.start < patch.bytes.end).count();
    hunks[last..].iter_mut().for_each(|(bytes, _)| *bytes = moved(bytes, patch.growth()));
    let growth = |hunks: &[Hunk]| hunks.iter().map(|(_, growth)| growth).sum::<isize>();
    if first == last {
        patch.bytes = moved(&patch.bytes, growth(&hunks[..first]));
        return true;
    }
    let (start, end) = (hunks[first].0.start.min(patch.bytes.start), hunks[last - 1].0.end.max(patch.bytes.end));
    let joined = (start..end.wrapping_add_signed(patch.growth()), growth(&hunks[first..last]) - patch.growth());
    hunks.splice(first..last, [joined]);
    false
}
