"""Traces: a header line, a line of column names, then one row a frame. Read and written as streams.

A trace cut down to `frame,buttons` is the native movie.
"""

import csv
import gzip
import itertools
import lzma
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.errors import TetraceError, error_context, quote
from tetrace.files import PathLike, reading, writing
from tetrace.formats import header as headers
from tetrace.formats.inputlog import Memo
from tetrace.formats.movie import Movie, check_length
from tetrace.formats.source import Source, unpacked
from tetrace.formats.typed import frame_keys

MOVIE_COLUMNS = ("frame", "buttons")
_MOST_LINES_ABOVE = 1000  # titles, notes and blank rows above the column names
_MOST_COLUMNS = 1000
_ROWS_A_CHUNK = 8192
_PADDING = ' \t\xa0"'
# Blank, a chat's code fence, or a comment. A spreadsheet's error, such as #REF!, is no comment.
_NO_ROW = re.compile(r'[\s",;|]*+(?:$|```|#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]))')
_FRAME_NUMBER = re.compile(r"'?\+?(\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,2}|\d{1,12})(?:[.,]0{1,2})?")


class Chunk(dict[str, Sequence[str]]):
    """Some rows of a trace: each column's cells by its name. `lines[i]` is row i's line number."""

    lines: Sequence[int]


def column_names(line: str) -> tuple[str, list[str]] | None:
    """The separator and the names in lower case, if `line` names a trace's columns."""
    if "buttons" not in line.lower():
        return None
    for separator in headers.SEPARATORS + " ":
        cells = line.split(separator, _MOST_COLUMNS)
        names = [re.sub("[ -]", "_", cell.strip().strip("\"'#").strip().lower()) for cell in cells]
        if set(MOVIE_COLUMNS) <= set(names) and (separator != " " or len(names) == 2):
            while not names[-1]:
                names.pop()
            return separator, names
    return None


class Trace:
    """An open trace: its `header`, its `columns`, and its rows, which `chunks` gives once."""

    def __init__(self, source: Source, name: str) -> None:
        self.name = name
        self.header: dict[str, Any] = {}
        self.first_frame: int | None = None  # the first row's number, once it has been read
        self._source = source
        self._lists = source.lines()
        self._frames = 0
        self._buttons = Memo(lambda cell: SPELLINGS[frame_keys(cell)])
        self._separator, self._names = self._read_top()
        self.columns = [name for name in self._names if name]

    def _read_top(self) -> tuple[str, list[str]]:
        for first, lines in self._lists:
            for number, line in zip(range(first, _MOST_LINES_ABOVE), lines, strict=False):
                with error_context(f"line {number}"):
                    if headers.is_header(line):
                        if self.header:
                            raise TetraceError("a second header")
                        self.header = headers.parse(line)
                    elif found := column_names(line):
                        _check_names(found[1])
                        rest = (number + 1, lines[number + 1 - first :])
                        self._lists = itertools.chain([rest], self._lists)
                        return found
            if first + len(lines) >= _MOST_LINES_ABOVE:
                break
        raise TetraceError("not a trace: no line names the columns 'frame' and 'buttons'")

    def chunks(self, columns: Sequence[str] | None = None) -> Iterator[Chunk]:
        """The rows, a few thousand at a time, in all columns or in those named.

        `frame` and `buttons` are always there, checked, and spelled as the recordings spell them.
        """
        names = self.columns if columns is None else dict.fromkeys([*MOVIE_COLUMNS, *columns])
        places = {name: self._names.index(name) for name in names}
        with error_context(self.name):
            for number, lines in self._lists:
                for at in range(0, len(lines), _ROWS_A_CHUNK):
                    some = lines[at : at + _ROWS_A_CHUNK]
                    numbers = range(number + at, number + at + len(some))
                    chunk = self._tidy(some, numbers, places) or self._untidy(some, numbers, places)
                    if chunk.lines:
                        chunk["frame"] = self._numbered(chunk)
                        chunk["buttons"] = self._buttons.each(chunk["buttons"], chunk.lines)
                        yield chunk
            if not self._frames and self.header.get("frames") != 0:
                raise TetraceError("no rows follow the column names: the file is cut off or empty")
        stated = self.header.get("frames", self._frames)
        if stated != self._frames:
            headers.warn(
                self.name, f"the header says {quote(stated)} frames, but {self._frames} follow"
            )

    def _tidy(
        self, lines: list[str], numbers: Sequence[int], places: Mapping[str, int]
    ) -> Chunk | None:
        """The rows, if they are as a program writes them: this takes no Python step per row."""
        separator, width = itertools.repeat(self._separator), len(self._names)
        if set(map(str.count, lines, separator)) != {width - 1}:
            return None
        splits = max(places.values()) + 1
        text = self._separator.join(lines)
        if splits >= width - 1:
            cells = text.split(self._separator)
        else:
            width = splits + 1
            rows = map(str.split, lines, separator, itertools.repeat(splits))
            cells = list(itertools.chain.from_iterable(rows))
        chunk = Chunk({name: cells[at::width] for name, at in places.items()})
        chunk.lines = numbers
        if any(mark in text for mark in _PADDING):
            for name, column in chunk.items():
                chunk[name] = list(map(str.strip, column, itertools.repeat(_PADDING)))
        return chunk if all(map(str.isdecimal, chunk["frame"])) else None

    def _untidy(self, lines: list[str], numbers: Sequence[int], places: Mapping[str, int]) -> Chunk:
        """The rows as an editor or a spreadsheet may leave them."""
        is_row = [bool(line) and not _NO_ROW.match(line) for line in lines]
        self._source.skip(is_row.count(False))
        lines, numbers = (
            list(itertools.compress(lines, is_row)),
            list(itertools.compress(numbers, is_row)),
        )
        if chunk := self._tidy(lines, numbers, places):
            return chunk
        rows = list(map(self._cells, numbers, lines))
        chunk = Chunk({name: [row[at] for row in rows] for name, at in places.items()})
        chunk.lines = numbers
        return chunk

    def _cells(self, number: int, line: str) -> list[str]:
        width = len(self._names)
        if line.count('"') % 2 and f'{self._separator}"' in self._separator + line:
            raise TetraceError(f"line {number}: a quoted cell runs past the end of the line")
        try:
            cells = next(csv.reader([line], delimiter=self._separator, skipinitialspace=True))
        except csv.Error as error:
            raise TetraceError(f"line {number}: not a row of a table: {error}") from None
        cells = list(map(str.strip, cells))
        if any(cells[width:]):
            raise TetraceError(f"line {number}: {len(cells)} cells, but only {width} columns")
        if len(cells) < width and width > 2 and self._source.ends_in_mid_line:
            raise TetraceError(f"line {number}: cut off after {len(cells)} of {width} cells")
        return cells + [""] * (width - len(cells))

    def _numbered(self, chunk: Chunk) -> list[str]:
        cells = chunk["frame"]
        if self.first_frame is None:
            self.first_frame = _frame_number(cells[0])
            if self.first_frame not in (0, 1):
                raise TetraceError(
                    f"line {chunk.lines[0]}: the first frame must be 0 or 1, not {quote(cells[0])}"
                )
        first = (self.first_frame or 0) + self._frames
        wanted = list(map(str, range(first, first + len(cells))))
        if cells != wanted:
            for frame, (cell, line) in enumerate(zip(cells, chunk.lines, strict=True), first):
                if _frame_number(cell) != frame:
                    raise TetraceError(
                        f"line {line}: frame {quote(cell)} where {frame} should come: "
                        "every frame needs one row, in order"
                    )
        self._frames += len(cells)
        check_length(self._frames)
        return wanted


def _check_names(names: list[str]) -> None:
    if len(names) > _MOST_COLUMNS:
        raise TetraceError(f"more than the limit of {_MOST_COLUMNS:,} columns")
    for name in filter(None, names):
        if names.count(name) > 1:
            raise TetraceError(f"two columns are named {quote(name)}")


def _frame_number(cell: str) -> int | None:
    """A whole number as a spreadsheet may show it: `1234`, `1,234`, `1234.0` or `1.234E+03`."""
    if re.fullmatch(r"\d(\.\d{1,15})?[Ee]\+0?\d", cell):
        return int(float(cell)) if float(cell).is_integer() else None
    match = _FRAME_NUMBER.fullmatch(cell)
    return int(re.sub(r"\D", "", match[1])) if match else None


@contextmanager
def open_trace(path: PathLike) -> Iterator[Trace]:
    """The trace in a file, plain or packed. Errors from reading it name the file."""
    with reading(path) as file:
        with error_context(path):
            trace = Trace(unpacked(file), str(path))
        yield trace


def _packing(path: PathLike, file: IO[bytes]) -> AbstractContextManager[Any]:
    suffix = Path(path).suffix.lower()
    if suffix == ".xz":  # the higher presets take ten times the time and the memory
        return lzma.LZMAFile(file, "w", preset=1)
    if suffix == ".gz":
        return gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0)
    return nullcontext(file)


def write_trace(
    path: PathLike,
    movie: Movie,
    columns: Sequence[str],
    chunks: Iterable[Mapping[str, Sequence[str]]],
    *,
    frames: int | None = None,
) -> None:
    """Write `movie`'s header and the rows in `chunks`, packed if `path` ends in .xz or .gz."""
    top = headers.spell(movie, frames) + ",".join(columns) + "\n"
    with writing(path) as file, _packing(path, file) as out:
        out.write(top.encode())
        for chunk in chunks:
            rows = map(",".join, zip(*(chunk[name] for name in columns), strict=True))
            out.write("\n".join([*rows, ""]).encode())


def movie_chunks(movie: Movie, first_row: int) -> Iterator[dict[str, list[str]]]:
    """The `frame` and `buttons` cells of a movie."""
    for at in range(0, len(movie.buttons), _ROWS_A_CHUNK):
        keys = movie.buttons[at : at + _ROWS_A_CHUNK].tobytes()
        yield {
            "frame": list(map(str, range(first_row + at, first_row + at + len(keys)))),
            "buttons": list(map(SPELLINGS.__getitem__, keys)),
        }
