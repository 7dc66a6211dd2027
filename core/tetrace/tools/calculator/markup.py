"""A table as CSV, Markdown, MediaWiki markup or HTML, in which every cell stays text."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tetrace.render.tables import html_table

Cell = int | str | None


class Grid(NamedTuple):
    """A table, and the lines that go under it."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers."""
        columns = zip(*self.rows, strict=True)
        return [not any(isinstance(cell, str) for cell in cells) for cells in columns]


def _spell(cell: Cell, escape: Callable[[str], str]) -> str:
    if isinstance(cell, int):
        return f"{cell:,}"
    return escape(" ".join((cell or "").split()))


def as_csv(grid: Grid) -> str:
    """Numbers without commas, and no notes."""

    def inert(cell: Cell) -> Cell:  # a spreadsheet would take these for a formula
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell

    text = io.StringIO()
    rows = (map(inert, row) for row in (grid.headings, *grid.rows))
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_markdown(grid: Grid) -> str:
    """A table in GitHub's dialect."""

    def escape(text: str) -> str:
        return re.sub(r"[\\|*`<>\[\]&~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    heading, *rows = (
        f"| {' | '.join(_spell(cell, escape) for cell in row)} |"
        for row in (grid.headings, *grid.rows)
    )
    rule = "".join("|--:" if numeric else "|---" for numeric in grid.numeric()) + "|"
    return "\n".join([heading, rule, *rows, *(f"\n{_spell(n, escape)}" for n in grid.notes), ""])


def as_wiki(grid: Grid) -> str:
    """A sortable MediaWiki table."""

    def escape(text: str) -> str:
        return re.sub(r"[|!<>\[\]{}&~]|''|__|^[*#:;=-]", entities, text)

    def entities(match: re.Match[str]) -> str:
        return "".join(f"&#{ord(letter)};" for letter in match[0])

    align = ' style="text-align:right"' if all(grid.numeric()) else ""
    lines = [f'{{| class="wikitable sortable"{align}']
    lines.append("! " + " !! ".join(_spell(cell, escape) for cell in grid.headings))
    for row in grid.rows:
        lines += ["|-", "| " + " || ".join(_spell(cell, escape) for cell in row)]
    return "\n".join([*lines, "|}", *(f"\n{_spell(note, escape)}" for note in grid.notes), ""])


def as_html(grid: Grid, caption: str) -> str:
    """For a notebook."""
    numeric = grid.numeric() or [False] * len(grid.headings)
    headings = [">" * right + text for right, text in zip(numeric, grid.headings, strict=True)]
    rows = (["" if cell is None else cell for cell in row] for row in grid.rows)
    return html_table(caption, headings, rows, grid.notes)


WRITERS = {"csv": as_csv, "markdown": as_markdown, "wiki": as_wiki}
