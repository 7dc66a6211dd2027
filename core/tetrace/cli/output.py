"""What commands print. Users' text passes through here, so it stays text."""

import io
import json
import os
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal

from tetrace.render.tables import spell_cell

if TYPE_CHECKING:
    from rich.console import Console

_PIPED_WIDTH = 200  # a pipe or a file has no right edge to wrap at


def prepare_streams() -> None:
    """Make it safe to print, whatever the shell has done with the standard streams."""
    # One that is closed becomes the null device, or else the next file opened would take its place.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: PTH123, SIM115
    # An author's name may have letters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def abandon() -> None:
    """Drop what could not be written, which Python would try again as it ends."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def plain(value: object) -> str:
    """`value` as text, with control characters escaped so that they cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def _console() -> "Console":
    from rich.console import Console

    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def say(text: str = "", style: str | None = None) -> None:
    """One line on standard output."""
    if style:
        _console().print(plain(text), style=style, soft_wrap=True)
    else:
        print(plain(text))


def warn(text: str) -> None:
    """One line on standard error, about something that did not stop the command."""
    sys.stdout.flush()  # where the two streams are one, it follows what was printed before
    print(f"warning: {plain(text)}", file=sys.stderr)


def fail(text: str) -> None:
    """The one line on standard error that goes with exit status 2."""
    print(f"error: {plain(text)}", file=sys.stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table. A heading that starts with `>` is aligned right; ints get thousands commas.

    Cells wrap between words only, so a terminal that is too narrow breaks no name or number.
    """
    from rich.measure import Measurement
    from rich.table import Column, Table

    names = [heading.lstrip(">") for heading in headings]
    cells = [[plain(spell_cell(cell)) for cell in row] for row in rows]
    console, columns, slacks = _console(), [], []
    unbounded = console.options.update_width(sys.maxsize)
    for heading, texts in zip(headings, zip_longest(names, *cells, fillvalue=""), strict=True):
        word, whole = Measurement.get(console, unbounded, "\n".join(texts))
        justify: Literal["left", "right"] = "right" if heading.startswith(">") else "left"
        columns.append(Column(texts[0], justify=justify, min_width=word, no_wrap=word == whole))
        slacks.append(whole - word)
    grid = Table(*columns, box=None, pad_edge=False, show_header=any(names))
    for row in cells:
        grid.add_row(*row)
    needed = Measurement.get(console, unbounded, grid)
    if needed.minimum > console.width:
        console.width = needed.maximum
    elif needed.maximum > console.width:  # the columns share the room by how much they can wrap
        grid.expand = True
        for column, slack in zip(columns, slacks, strict=True):
            if slack:
                column.width, column.ratio = column.min_width, slack
    with console.capture() as captured:
        console.print(grid, crop=False)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def as_json(value: object) -> None:
    """The one JSON value that `--json` prints."""
    print(json.dumps(value, indent=2))
