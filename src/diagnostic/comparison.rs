//! Two versions of a set of sources, to tell which spans still show the same text on the same line and column.

use super::{Sources, Span};

pub struct Comparison<'a> {
    before: &'a Sources,
    after: &'a Sources,
    /// For each file that both have under one path, whether its text is the same.
    is_unchanged: Vec<Option<bool>>,
}

impl Sources {
    pub fn compared_with<'a>(&'a self, after: &'a Sources) -> Comparison<'a> {
        let each = self.files().take(after.files().len());
        let each = each.map(|file| (self.path(file) == after.path(file)).then(|| self.text(file) == after.text(file)));
        Comparison { before: self, after, is_unchanged: each.collect() }
    }
}

impl Comparison<'_> {
    /// Whether each span of `now` shows what its partner in `then` did. It may say no if text between them changed.
    pub fn are_in_place(&self, then: &[Span], now: &[Span]) -> bool {
        let mut rest = now;
        then.len() == now.len()
            && then.chunk_by(|a, b| a.file == b.file).all(|then| {
                let now = rest.split_off(..then.len()).unwrap_or_default();
                match self.is_unchanged.get(then[0].file.0 as usize) {
                    Some(Some(true)) => then == now,
                    Some(Some(false)) => self.moved_as_one(then, now),
                    Some(None) | None => false,
                }
            })
    }

    fn moved_as_one(&self, then: &[Span], now: &[Span]) -> bool {
        let [old, new] = [then, now].map(|spans| spans.iter().copied().fold(spans[0], Span::to));
        let within = |span: &Span, whole: Span| (span.file, span.start - whole.start, span.end - whole.start);
        then.iter().zip(now).all(|(then, now)| within(then, old) == within(now, new))
            && self.before.snippet(old) == self.after.snippet(new)
            && self.before.position(old) == self.after.position(new)
    }
}
