//! Where each pane goes on a terminal of a given size. Neighbours overlap by the border that they share.

use ratatui::layout::{Constraint, Layout, Rect, Spacing};

use super::panes::Pane;

pub const SMALLEST: (u16, u16) = (30, 10);
const SIDE_BY_SIDE_WIDTH: u16 = 100;
const GRID_WIDTH: u16 = 76;
/// The rows that the source and the lists need between them before the lists go two by two.
const GRID_HEIGHT: u16 = 21;
const LESSON_WIDTH: u16 = 76;
/// The rows that a long answer leaves to the source and the lists.
const KEPT_FROM_OUTPUT: u16 = 9;

/// What the panes have to show.
pub struct Needs {
    /// Rows of text; none hides the pane.
    pub prompt: u16,
    pub output: u16,
    /// The source's lines, and a row for a note.
    pub source: u16,
    /// Which of the four lists have something in them.
    pub filled: [bool; 4],
    /// The list in front when they are tabbed.
    pub tab: Pane,
    pub zoomed: Option<Pane>,
    /// There is a lesson; and if it and the lists cannot both be shown, whether it is the one.
    pub lesson: Option<bool>,
}

#[derive(Default)]
pub struct Arrangement {
    /// Borders included.
    pub panes: Vec<(Pane, Rect)>,
    pub tabbed: bool,
    /// Where each tab's title was drawn.
    pub tabs: Vec<(Pane, Rect)>,
}

impl Arrangement {
    pub fn area_of(&self, pane: Pane) -> Option<Rect> {
        self.panes.iter().find(|(placed, _)| *placed == pane).map(|&(_, area)| area)
    }
}

pub fn arrange(screen: Rect, needs: &Needs) -> Arrangement {
    let mut rest = screen;
    let mut panes = Vec::new();
    let prompt = needs.prompt.min(screen.height / 3);
    panes.extend(cut_bottom(&mut rest, prompt).map(|area| (Pane::Prompt, area)));
    if let Some(pane) = needs.zoomed {
        panes.push((pane, rest));
        return Arrangement { panes, ..Arrangement::default() };
    }
    let output = needs.output.min(rest.height * 3 / 5).min(rest.height.saturating_sub(KEPT_FROM_OUTPUT));
    panes.extend(cut_bottom(&mut rest, output).map(|area| (Pane::Output, area)));

    match needs.lesson {
        Some(_) if rest.width >= SIDE_BY_SIDE_WIDTH => {
            let width = (rest.width * 2 / 5).min(LESSON_WIDTH);
            panes.push((Pane::Lesson, Rect { width, ..rest }));
            rest = Rect { x: rest.x + width - 1, width: rest.width - width + 1, ..rest };
        }
        Some(true) => {
            let rows = rest.height / 2;
            panes.extend(cut_bottom(&mut rest, rows).map(|area| (Pane::Lesson, area)));
            panes.push((Pane::Source, rest));
            return Arrangement { panes, ..Arrangement::default() };
        }
        Some(false) | None => {}
    }
    let side_by_side = rest.width >= SIDE_BY_SIDE_WIDTH;
    let tabbed = !side_by_side && (rest.width < GRID_WIDTH || rest.height < GRID_HEIGHT);
    let rows = if side_by_side || tabbed { (rest.height * 9 / 20).min(24) } else { rest.height * 11 / 20 };
    // The lists give up a few rows if the whole source then fits.
    let (spare, least) = (rest.height.saturating_sub(needs.source.saturating_add(3)), rows - rows / 3);
    let rows = if (least..rows).contains(&spare) { spare } else { rows };
    let lists = cut_bottom(&mut rest, rows).unwrap_or_default();
    panes.push((Pane::Source, rest));
    if side_by_side {
        panes.extend(Pane::LISTS.into_iter().zip(columns(lists, needs.filled)));
    } else if tabbed {
        panes.push((needs.tab, lists));
    } else {
        let halves = |layout: fn([Constraint; 2]) -> Layout, area| {
            layout([Constraint::Fill(1); 2]).spacing(Spacing::Overlap(1)).areas::<2>(area)
        };
        let quarters = halves(Layout::vertical, lists).into_iter().flat_map(|row| halves(Layout::horizontal, row));
        panes.extend(Pane::LISTS.into_iter().zip(quarters));
    }
    Arrangement { panes, tabbed, tabs: Vec::new() }
}

/// An empty list keeps just the width of its title, and leaves the rest to the others, unless all are empty.
fn columns(area: Rect, filled: [bool; 4]) -> [Rect; 4] {
    let filled = filled.map(|this| this || !filled[0]);
    let width = |pane: Pane, filled, share| match filled {
        true => Constraint::Fill(share),
        false => Constraint::Length(pane.title().len() as u16 + 8),
    };
    let widths = [
        Constraint::Fill(8),
        width(Pane::Counterexamples, filled[1], 8),
        width(Pane::Survivors, filled[2], 8),
        width(Pane::Effects, filled[3], 5),
    ];
    Layout::horizontal(widths).spacing(Spacing::Overlap(1)).areas(area)
}

/// Takes a pane with this many rows of text off the bottom of an area.
fn cut_bottom(area: &mut Rect, rows: u16) -> Option<Rect> {
    (rows > 0).then(|| {
        area.height -= rows + 1;
        Rect { y: area.bottom() - 1, height: rows + 2, ..*area }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_every_size_the_panes_have_room_and_cover_the_screen_without_hiding_each_other() {
        for (width, height) in [30, 60, 80, 100, 250].into_iter().flat_map(|w| (10..70).map(move |h| (w, h))) {
            for (prompt, output, lesson) in [(0, 0, None), (1, 0, Some(true)), (1, 3, Some(false)), (500, 500, None)] {
                let screen = Rect::new(0, 0, width, height);
                let needs = Needs {
                    prompt,
                    output,
                    source: 16,
                    filled: [true, false, true, true],
                    tab: Pane::Goals,
                    zoomed: None,
                    lesson,
                };
                let panes = arrange(screen, &needs).panes;
                // Without its right and bottom borders, each pane has its cells to itself.
                let own = |area: &Rect| Rect { width: area.width - 1, height: area.height - 1, ..*area };
                assert!(panes.iter().all(|(_, area)| area.height > 2 && area.width > 2), "{screen} {panes:?}");
                assert!(panes.iter().all(|(_, area)| screen.union(*area) == screen), "{screen} {panes:?}");
                assert_eq!(panes.iter().map(|(_, area)| own(area).area()).sum::<u32>(), own(&screen).area());
            }
        }
    }
}
