//! Where each pane goes on a terminal of a given size. Neighbours overlap by the border that they share.

use ratatui::layout::{Constraint, Layout, Rect, Spacing};

use super::panes::Pane;

pub const SMALLEST: (u16, u16) = (30, 10);
const SIDE_BY_SIDE_WIDTH: u16 = 76;
/// From these widths on, the lesson and the proof state stand beside the source.
const LESSON_BESIDE_WIDTH: u16 = 100;
pub const STATE_BESIDE_WIDTH: u16 = 120;
const WIDEST_SIDE_PANE: u16 = 76;
/// The rows that the lists get if there are that many, and the fewest that are worth sharing with the output.
const USUAL_LIST_ROWS: u16 = 8;
const LEAST_LIST_ROWS: u16 = 4;
/// Empty lists give up their whole titles before one with entries gets narrower than this.
const READABLE_WIDTH: u16 = 34;

const MOST_STACKED: usize = 3;

/// What the panes have to show.
pub struct Needs {
    /// Rows of text; none hides the pane.
    pub prompt: u16,
    pub output: u16,
    /// The source's lines, and a row for a note.
    pub source: u16,
    /// Which of the four lists have something to say.
    pub filled: [bool; 4],
    pub focus: Pane,
    /// The proof state is wanted.
    pub state: bool,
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

/// The source keeps half of the screen, or as much as it fills. Where that leaves no room for both a long answer and the
/// lists, the lists keep only their titles.
pub fn arrange(screen: Rect, needs: &Needs) -> Arrangement {
    let mut rest = screen;
    let mut panes = Vec::new();
    if needs.prompt > 0 {
        panes.push((Pane::Prompt, cut_bottom(&mut rest, needs.prompt.min(screen.height / 3))));
    }
    if let Some(pane) = needs.zoomed {
        panes.push((pane, rest));
        return Arrangement { panes, ..Arrangement::default() };
    }
    let source = needs.source.clamp(1, screen.height / 2);
    // With a border for each pane that takes from it.
    let mut spare = rest.height.saturating_sub(source + 2).max(3);
    let usual = (rest.height / 3).max(USUAL_LIST_ROWS);
    if needs.output > 0 {
        let beside_lists = spare.saturating_sub(LEAST_LIST_ROWS + 2);
        let rows = needs.output.min(if beside_lists >= USUAL_LIST_ROWS { beside_lists } else { spare - 2 });
        panes.push((Pane::Output, cut_bottom(&mut rest, rows)));
        spare -= rows + 1;
    }
    match needs.lesson {
        Some(_) if rest.width >= LESSON_BESIDE_WIDTH => {
            let width = (rest.width * 2 / 5).min(WIDEST_SIDE_PANE);
            panes.push((Pane::Lesson, Rect { width, ..rest }));
            rest = Rect { x: rest.x + width - 1, width: rest.width - width + 1, ..rest };
        }
        Some(true) => {
            panes.extend([(Pane::Lesson, cut_bottom(&mut rest, spare - 1)), (Pane::Source, rest)]);
            return Arrangement { panes, ..Arrangement::default() };
        }
        Some(false) | None => {}
    }

    let lists = cut_bottom(&mut rest, usual.min(spare - 1));
    let state_is_beside = needs.state && rest.width >= STATE_BESIDE_WIDTH;
    if state_is_beside {
        let width = (rest.width / 3).min(WIDEST_SIDE_PANE);
        panes.push((Pane::State, Rect { x: rest.right() - width, width, ..rest }));
        rest.width -= width - 1;
    }
    panes.push((Pane::Source, rest));
    let (tabbed, has_state) = (lists.width < SIDE_BY_SIDE_WIDTH, needs.state && !state_is_beside);
    match tabbed {
        true => panes.push((if has_state { Pane::State } else { needs.tab }, lists)),
        false if has_state => panes.extend(beside_the_state(lists, needs)),
        false => panes.extend(columns(lists, needs)),
    }
    Arrangement { panes, tabbed, tabs: Vec::new() }
}

/// The proof state has a column of a steady width. The lists that have something to say share the next, one above
/// another, and the rest keep their initials.
fn beside_the_state(area: Rect, needs: &Needs) -> Vec<(Pane, Rect)> {
    let filled = Pane::LISTS.into_iter().zip(needs.filled).filter(|(pane, filled)| *filled || *pane == Pane::Goals);
    // Each takes a title and at least a row.
    let room = usize::from(area.height.saturating_sub(1) / 2).clamp(1, MOST_STACKED);
    let stacked: Vec<Pane> = filled.map(|(pane, _)| pane).take(room).collect();
    let shrunk: Vec<Pane> = Pane::LISTS.into_iter().filter(|pane| !stacked.contains(pane)).collect();
    let widths = [Constraint::Percentage(45), Constraint::Fill(1)].into_iter();
    let widths = widths.chain(shrunk.iter().map(|_| Constraint::Length(5)));
    let columns = Layout::horizontal(widths).spacing(Spacing::Overlap(1)).split(area);

    // The state has the goals at the cursor, so the second list has the most to add.
    let rows = area.height.saturating_sub(stacked.len() as u16 + 1);
    let (mut rest, mut panes) = (columns[1], vec![(Pane::State, columns[0])]);
    let minor = (rows / 3).max(1);
    let shares = match stacked.len() {
        3 => vec![rows - 2 * minor, minor],
        2 => vec![rows - minor],
        _ => Vec::new(),
    };
    let lower: Vec<_> =
        stacked[1..].iter().zip(shares).rev().map(|(pane, rows)| (*pane, cut_bottom(&mut rest, rows))).collect();
    panes.push((Pane::Goals, rest));
    panes.extend(lower.into_iter().rev());
    panes.extend(shrunk.into_iter().zip(columns[2..].iter().copied()));
    panes
}

/// A list with nothing to say keeps just the width of its title.
fn columns(area: Rect, &Needs { filled, focus, .. }: &Needs) -> Vec<(Pane, Rect)> {
    let is_crowded = area.width < LESSON_BESIDE_WIDTH && (filled[1] || filled[2]) && focus != Pane::Effects;
    let filled = [true, filled[1], filled[2], filled[3] && !is_crowded];
    let title = |pane: Pane, is_short: bool| match (pane, is_short) {
        (Pane::Goals | Pane::Effects, true) => 5,
        (_, true) => 7,
        (Pane::Goals, false) => 15,
        (_, false) => pane.title().len() as u16 + 4,
    };
    let lists = || Pane::LISTS.into_iter().zip(filled);
    let wanted: u16 = lists().map(|(pane, filled)| if filled { READABLE_WIDTH } else { title(pane, false) }).sum();
    let is_tight = wanted > area.width;
    let width = |(pane, filled): (Pane, bool)| match filled {
        true if is_tight && pane == focus => (pane, Constraint::Fill(12)),
        true => (pane, Constraint::Fill(if pane == Pane::Effects { 5 } else { 8 })),
        false => (pane, Constraint::Length(title(pane, is_tight))),
    };

    let (panes, widths): (Vec<Pane>, Vec<Constraint>) = lists().map(width).unzip();
    panes.into_iter().zip(Layout::horizontal(widths).spacing(Spacing::Overlap(1)).split(area).iter().copied()).collect()
}

/// Takes a pane with this many rows of text off the bottom of an area.
fn cut_bottom(area: &mut Rect, rows: u16) -> Rect {
    area.height -= rows + 1;
    Rect { y: area.bottom() - 1, height: rows + 2, ..*area }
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
                    state: height % 2 == 0,
                    tab: Pane::Goals,
                    focus: Pane::Source,
                    zoomed: None,
                    lesson,
                };
                let panes = arrange(screen, &needs).panes;
                let source = panes.iter().find(|(pane, _)| *pane == Pane::Source).unwrap().1.height - 2;
                assert!(
                    source >= if height >= 24 && prompt < 2 { (height / 2).min(16) } else { 1 },
                    "{screen} {panes:?}"
                );
                // Without its right and bottom borders, each pane has its cells to itself.
                let own = |area: &Rect| Rect { width: area.width - 1, height: area.height - 1, ..*area };
                assert!(panes.iter().all(|(_, area)| area.height >= 2 && area.width > 2), "{screen} {panes:?}");
                assert!(panes.iter().all(|(_, area)| screen.union(*area) == screen), "{screen} {panes:?}");
                assert_eq!(panes.iter().map(|(_, area)| own(area).area()).sum::<u32>(), own(&screen).area());
            }
        }
    }
}
