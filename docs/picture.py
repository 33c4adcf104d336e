#!/usr/bin/env python3
"""Regenerates docs/workspace.svg: runs the real workspace in tmux and draws its screen.

usage: docs/picture.py [FORGE]        FORGE defaults to target/release/forge
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent
COLUMNS, ROWS = 132, 36
WIDTH, HEIGHT, MARGIN = 8.4, 18, 12
INK, PAPER = "#d7dae0", "#1e2127"
FONTS = "'DejaVu Sans Mono', Menlo, 'Liberation Mono', Consolas, monospace"

PROGRAM = """\
fn largest(xs: &[u32]) -> usize
  req xs.len() > 0
  ens result < xs.len()
  ens forall_in(xs, |x| x <= xs[result])
  fx  pure
{
  let mut best: usize = 0;
  for i in 1..xs.len()
    inv forall_below(xs, i, |x| x <= xs[best])
  {
    if xs[i] > xs[best] { best = i; }
  }
  best
}

fn cap(n: u32) -> u32
  req true
  ens result <= 9 && result <= n
  fx  pure
{ if n > 9 { 9 } else { n } }
"""
# In the editor, a slip is typed over the first match.
FOUND, TYPED = "best = i", "best = i - 1"

# Borders are drawn as lines, since no font's glyphs join up at every zoom. Each has arms left, right, up or down.
ARMS = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "udr", "┤": "udl", "┬": "lrd",
        "┴": "lru", "┼": "lrud"}
STEPS = {"l": f"h{-WIDTH / 2}", "r": f"h{WIDTH / 2}", "u": f"v{-HEIGHT // 2}", "d": f"v{HEIGHT // 2}"}
SWITCHES = {1: {"bold": True}, 2: {"dim": True}, 3: {"italic": True}, 4: {"underline": True},
            22: {"bold": False, "dim": False}, 23: {"italic": False}, 24: {"underline": False},
            39: {"ink": INK}, 49: {"paper": PAPER}}


@dataclass(frozen=True)
class Pen:
    ink: str = INK
    paper: str = PAPER
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False

    def after(self, parameters: str) -> "Pen":
        """Applies one SGR sequence. With exact colours on, the theme uses no others."""
        pen, codes = self, (int(code or 0) for code in parameters.split(";"))
        for code in codes:
            if code in (38, 48) and next(codes) == 2:
                colour = "#" + bytes(itertools.islice(codes, 3)).hex()
                pen = replace(pen, ink=colour) if code == 38 else replace(pen, paper=colour)
            else:
                pen = replace(pen, **SWITCHES[code]) if code else Pen()
        return pen

    def attributes(self) -> str:
        flags = [(self.bold, 'font-weight="bold"'), (self.italic, 'font-style="italic"'),
                 (self.dim, 'opacity=".55"'), (self.underline, 'text-decoration="underline"')]
        return " ".join([f'fill="{self.ink}"', *(text for is_on, text in flags if is_on)])


def runs(screen: str) -> Iterator[tuple[int, int, int, Pen, str]]:
    """Row, column, width, pen and text. What is not ASCII stands alone, so that its font cannot shift the rest."""
    pen = Pen()
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for parameters, text in re.findall(r"\x1b\[([\d;]*)m|(─+|[!-~]+(?: [!-~]+)*| +|.)", line):
            if not text:
                pen = pen.after(parameters)
                continue
            width = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
            yield row, column, width, pen, text
            column += width


def svg(screen: str, cursor: tuple[int, int]) -> str:
    papers, texts = [], []
    borders: dict[str, str] = {}
    right = bottom = 0.0
    for row, column, width, pen, text in runs(screen):
        x, y, length = MARGIN + column * WIDTH, MARGIN + row * HEIGHT, width * WIDTH
        right, bottom = max(right, x + length + MARGIN), y + HEIGHT + MARGIN
        if pen.paper != PAPER:
            papers.append(f'<rect x="{x:.1f}" y="{y}" width="{length + 0.5:.1f}" height="{HEIGHT}" fill="{pen.paper}"/>')
        if text[0] == "─":
            borders[pen.ink] = borders.get(pen.ink, "") + f"M{x:.1f} {y + HEIGHT // 2}h{length:.1f}"
        elif text in ARMS:
            arms = (f"M{x + WIDTH / 2:.1f} {y + HEIGHT // 2}{STEPS[arm]}" for arm in ARMS[text])
            borders[pen.ink] = borders.get(pen.ink, "") + "".join(arms)
        elif text.strip():
            fit = f' textLength="{length:.1f}"' if width > 1 else ""
            texts.append(f'<text x="{x:.1f}" y="{y + 14}"{fit} {pen.attributes()}>{escape(text)}</text>')
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right:.0f}" height="{bottom:.0f}" '
        f'viewBox="0 0 {right:.0f} {bottom:.0f}" font-family="{FONTS}" font-size="14">',
        "<title>The forge workspace: the editor and the proof state, over the goals, counterexamples, survivors and effects</title>",
        f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>',
        *papers,
        *(f'<path stroke="{ink}" d="{path}"/>' for ink, path in borders.items()),
        *texts,
        f'<rect x="{MARGIN + cursor[0] * WIDTH:.1f}" y="{MARGIN + cursor[1] * HEIGHT}" width="2" height="{HEIGHT}" fill="{INK}"/>',
        "</svg>\n",
    ])


def photograph(forge: Path, folder: Path) -> tuple[str, tuple[int, int]]:
    """The screen, and the cursor's column and row."""
    settings = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "COLORTERM": "truecolor"}

    def tmux(*words: str) -> str:
        command = ["tmux", "-S", str(folder / "tmux"), *words]
        return subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True, text=True).stdout

    def wait_for(pattern: str) -> None:
        for _ in range(300):
            time.sleep(0.2)
            if re.search(pattern, tmux("capture-pane", "-p")):
                return
        sys.exit(f"the screen never showed /{pattern}/:\n{tmux('capture-pane', '-p')}")

    (folder / "demo.th").write_text(PROGRAM)
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), str(forge), "repl", "demo.th")
    try:
        wait_for(r"(?s)Survivors \d.*\d m?s ")
        tmux("send-keys", "M-e", "C-f", FOUND, "DC", TYPED)
        wait_for(r"(?s)turn \d.*known")
        time.sleep(2)
        column, row = tmux("display-message", "-p", "#{cursor_x} #{cursor_y}").split()
        return tmux("capture-pane", "-p", "-e", "-N"), (int(column), int(row))
    finally:
        tmux("kill-server")


if __name__ == "__main__":
    binary = Path(sys.argv[1]) if len(sys.argv) > 1 else DOCS.parent / "target/release/forge"
    if not binary.is_file():
        sys.exit(f"there is no {binary}; run `cargo build --release`, or give forge's path")
    with tempfile.TemporaryDirectory() as temporary:
        (DOCS / "workspace.svg").write_text(svg(*photograph(binary.resolve(), Path(temporary))))
