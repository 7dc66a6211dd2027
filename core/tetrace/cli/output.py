"""What commands print. Users' text passes through here, so it stays text."""

import io
import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_PIPED_WIDTH = 200  # a pipe or a file has no right edge to wrap at


def tolerate_any_encoding() -> None:
    """Escape what the terminal's encoding lacks, as an author's name may need."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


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
    print(f"warning: {plain(text)}", file=sys.stderr)


def fail(text: str) -> None:
    """The one line on standard error that goes with exit status 2."""
    print(f"error: {plain(text)}", file=sys.stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table. A heading that starts with `>` is aligned right; ints get thousands commas."""
    from rich.table import Table

    grid = Table(box=None, pad_edge=False, show_header=any(h.strip(">") for h in headings))
    for heading in headings:
        justify = "right" if heading.startswith(">") else "left"
        grid.add_column(heading.lstrip(">"), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        grid.add_row(*(f"{cell:,}" if type(cell) is int else plain(cell) for cell in row))
    console = _console()
    with console.capture() as captured:
        console.print(grid)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def as_json(value: object) -> None:
    """The one JSON value that `--json` prints."""
    print(json.dumps(value, indent=2))
