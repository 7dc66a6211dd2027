"""A trace's lines as a table, as a program, an editor or a spreadsheet saves it."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tetrace.errors import TetraceError, quote

MOVIE_COLUMNS = ("frame", "buttons")
MOST_COLUMNS = 1000
MOST_LINES_ABOVE = 1000  # titles, notes and blank rows above the column names
# Blank, a chat's code fence, or a comment. A spreadsheet's error, such as #REF!, is no comment.
NO_ROW = re.compile(r'[\s",;|]*+(?:$|```|#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]))')
_DELIMITERS = ",;\t|"
_BOTH_NAMES = re.compile(r"\b(frame|buttons)\b.{1,9999}?\b(frame|buttons)\b", re.IGNORECASE)
_LONGEST_NAMES = 1 << 16
_WHOLE_NUMBER = re.compile(r"'?\+?(\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,2}|\d{1,12})(?:[.,]0{1,2})?")


class Layout(NamedTuple):
    """What the line of column names says. A column with no name has an empty one."""

    delimiter: str
    names: list[str]


def delimiter_of(sample: str, choices: str = _DELIMITERS) -> str:
    """What parts the cells in a piece of one line."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(choices)
    try:
        return sniffer.sniff(re.sub("[\"']", "", sample), choices).delimiter
    except csv.Error:  # a single cell
        return csv.excel.delimiter


def read_cells(lines: Sequence[str], delimiter: str) -> Iterator[list[str]]:
    """The cells of each line."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def find_names(lines: Sequence[str]) -> tuple[int, Layout] | None:
    """The index of the line that names a trace's columns, and its layout, if there is one."""
    for at, line in enumerate(itertools.islice(lines, MOST_LINES_ABOVE)):
        layout = _layout_of(line)
        # numpy writes the names as a comment, but a comment may also just mention them.
        if layout and (
            not line.lstrip().startswith("#")
            or _heads_rows(layout, lines[at + 1 : at + MOST_LINES_ABOVE])
        ):
            return at, layout
    return None


def _heads_rows(layout: Layout, below: Sequence[str]) -> bool:
    row = next(itertools.filterfalse(NO_ROW.match, below), "")
    cells = next(read_cells([row[:_LONGEST_NAMES]], layout.delimiter))[
        layout.names.index("frame") :
    ]
    return bool(cells) and whole_number(cells[0].strip()) is not None


def _layout_of(line: str) -> Layout | None:
    span = _BOTH_NAMES.search(line, 0, _LONGEST_NAMES) if "buttons" in line.lower() else None
    if not span:
        return None
    delimiter = delimiter_of(span[0], _DELIMITERS + " ")
    cells = next(read_cells([line[:_LONGEST_NAMES]], delimiter))
    names = [re.sub("[ -]", "_", cell.strip().strip("\"'#").strip().lower()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    # A sentence may have both words in it.
    if not set(MOVIE_COLUMNS) <= set(names) or (delimiter == " " and len(names) > 2):
        return None
    return Layout(delimiter, names)


def check_names(names: list[str]) -> None:
    """Refuse too many columns, or two of one name."""
    if len(names) > MOST_COLUMNS:
        raise TetraceError(f"more than the limit of {MOST_COLUMNS:,} columns")
    for name in filter(None, names):
        if names.count(name) > 1:
            raise TetraceError(f"two columns are named {quote(name)}")


def read_rows(
    lines: list[str], numbers: Sequence[int], layout: Layout, wanted: int, may_be_cut_off: bool
) -> list[list[str]]:
    """Each line's cells, of which the first `wanted` can be relied on."""
    width, delimiter = len(layout.names), itertools.repeat(layout.delimiter)
    if wanted < width and _are_plain(lines, layout):  # playing a full trace needs two of 29 columns
        return list(map(str.split, lines, delimiter, itertools.repeat(wanted)))
    rows: list[list[str]] = []
    try:  # the extra line shows whether the last one leaves a quotation mark open
        rows.extend(read_cells([*lines, ""], layout.delimiter))
    except csv.Error:
        raise TetraceError(
            f"line {numbers[len(rows)]}: a cell is too long, or its quotation mark is never closed"
        ) from None
    if len(rows) <= len(lines):
        for number, line in zip(numbers, lines, strict=True):
            if len(list(read_cells([line, ""], layout.delimiter))) == 1:
                raise TetraceError(f"line {number}: a quoted cell runs past the end of the line")
    rows.pop()
    if set(map(len, rows)) != {width}:
        for number, cells in zip(numbers, rows, strict=True):
            if any(map(str.strip, cells[width:])):
                raise TetraceError(f"line {number}: {len(cells)} cells, but only {width} columns")
            if len(cells) < width and width > len(MOVIE_COLUMNS) and may_be_cut_off:
                raise TetraceError(f"line {number}: cut off after {len(cells)} of {width} cells")
            cells += [""] * (width - len(cells))
    return rows


def _are_plain(lines: list[str], layout: Layout) -> bool:
    """Whether every line has all its cells, and none is quoted."""
    counts = set(map(str.count, lines, itertools.repeat(layout.delimiter)))
    return counts == {len(layout.names) - 1} and '"' not in "".join(lines)


def whole_number(cell: str) -> int | None:
    """A whole number as a spreadsheet may show it: `1234`, `1,234`, `1234.0` or `1.234E+03`."""
    if re.fullmatch(r"\d(\.\d{1,15})?[Ee]\+0?\d", cell):
        return int(float(cell)) if float(cell).is_integer() else None
    match = _WHOLE_NUMBER.fullmatch(cell)
    return int(re.sub(r"\D", "", match[1])) if match else None
