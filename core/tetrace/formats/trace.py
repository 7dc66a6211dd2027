"""Traces: a header line, a line of column names, then one row a frame. Read and written as streams.

A trace cut down to `frame,buttons` is the native movie.
"""

import gzip
import itertools
import lzma
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.errors import TetraceError, error_context, quote
from tetrace.files import PathLike, reading, writing
from tetrace.formats import header as headers
from tetrace.formats import table
from tetrace.formats.movie import Movie, check_length
from tetrace.formats.source import Source, unpacked
from tetrace.formats.table import MOVIE_COLUMNS as MOVIE_COLUMNS
from tetrace.formats.typed import frame_keys
from tetrace.text import Memo

_MOST_LINES_ABOVE = 1000  # titles, notes and blank rows above the column names
_ROWS_A_CHUNK = 8192
_PADDING = ' \t\xa0"'
# Blank, a chat's code fence, or a comment. A spreadsheet's error, such as #REF!, is no comment.
_NO_ROW = re.compile(r'[\s",;|]*+(?:$|```|#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]))')


class Chunk(dict[str, Sequence[str]]):
    """Some rows of a trace: each column's cells by its name. `lines[i]` is row i's line number."""

    lines: Sequence[int]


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
        self._layout = self._read_top()
        self.columns = [name for name in self._layout.names if name]

    def _read_top(self) -> table.Layout:
        above: list[tuple[int, str]] = []
        for first, lines in self._lists:
            for number, line in zip(range(first, _MOST_LINES_ABOVE), lines, strict=False):
                if headers.is_header(line):
                    above.append((number, line))
                elif layout := table.layout_of(line):
                    for at, text in above:
                        with error_context(f"line {at}"):
                            if self.header:
                                raise TetraceError("a second header")
                            self.header = headers.parse(text)
                    with error_context(f"line {number}"):
                        table.check_names(layout.names)
                    rest = (number + 1, lines[number + 1 - first :])
                    self._lists = itertools.chain([rest], self._lists)
                    return layout
            if first + len(lines) >= _MOST_LINES_ABOVE:
                break
        raise TetraceError("not a trace: no line names the columns 'frame' and 'buttons'")

    def chunks(self, columns: Sequence[str] | None = None) -> Iterator[Chunk]:
        """The rows, a few thousand at a time, in all columns or in those named.

        `frame` and `buttons` are always there, checked, and spelled as the recordings spell them.
        """
        names = self.columns if columns is None else dict.fromkeys([*MOVIE_COLUMNS, *columns])
        with error_context(self.name):
            for number, lines in self._lists:
                chunk = self._chunk(lines, number, names)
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

    def _chunk(self, lines: list[str], first: int, names: Iterable[str]) -> Chunk:
        chunk = Chunk()
        chunk.lines = range(first, first + len(lines))
        if any(no_rows := list(map(_NO_ROW.match, lines))):
            chunk.lines = [at for at, no_row in enumerate(no_rows, first) if not no_row]
            self._source.skip(len(lines) - len(chunk.lines))
            lines = [lines[at - first] for at in chunk.lines]
        rows = table.read_rows(lines, chunk.lines, self._layout, self._source.ends_in_mid_line)
        for name in names:
            cells = map(itemgetter(self._layout.names.index(name)), rows)
            chunk[name] = list(map(str.strip, cells, itertools.repeat(_PADDING)))
        return chunk

    def _numbered(self, chunk: Chunk) -> list[str]:
        cells = chunk["frame"]
        if self.first_frame is None:
            self.first_frame = table.whole_number(cells[0])
            if self.first_frame not in (0, 1):
                raise TetraceError(
                    f"line {chunk.lines[0]}: the first frame must be 0 or 1, not {quote(cells[0])}"
                )
        first = (self.first_frame or 0) + self._frames
        wanted = list(map(str, range(first, first + len(cells))))
        if cells != wanted:
            for frame, (cell, line) in enumerate(zip(cells, chunk.lines, strict=True), first):
                if table.whole_number(cell) != frame:
                    raise TetraceError(
                        f"line {line}: frame {quote(cell)} where {frame} should come: "
                        "every frame needs one row, in order"
                    )
        self._frames += len(cells)
        check_length(self._frames)
        return wanted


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
