"""Traces: a header line, a line of column names, then one row a frame. Read and written as streams.

A trace cut down to `frame,buttons` is the native movie.
"""

import gzip
import itertools
import lzma
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

import numpy as np

from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.engine.parts.buttons_text import check_length, parse_cell
from tetrace.errors import TetraceError, error_context, quote
from tetrace.files import PathLike, reading, writing
from tetrace.formats import header, header_line, table
from tetrace.formats.header_line import Header
from tetrace.formats.movie import Movie, doubted
from tetrace.formats.source import Source, unpacked
from tetrace.formats.table import MOVIE_COLUMNS as MOVIE_COLUMNS
from tetrace.text import Memo

_ROWS_A_CHUNK = 8192
_PADDING = ' \t\xa0"'
_KEYS = {spelling: keys for keys, spelling in enumerate(SPELLINGS)}


class Chunk(dict[str, Sequence[str]]):
    """Some rows of a trace: each column's cells by its name. `lines[i]` is row i's line number."""

    lines: Sequence[int]


class Trace:
    """An open trace: its `header`, its `columns`, and its rows, which `chunks` gives once."""

    def __init__(self, source: Source) -> None:
        self.first_frame: int | None = None  # the first row's number, once it has been read
        self._source = source
        self._frames = 0
        self._buttons = Memo(lambda cell: SPELLINGS[parse_cell(cell)])
        lists = source.lines()
        top: list[str] = []
        while len(top) <= table.MOST_LINES_ABOVE and (more := next(lists, None)):
            top += more[1]
        if not (found := table.find_names(top)):
            raise TetraceError("not a trace: no line names the columns 'frame' and 'buttons'")
        at, self._layout = found
        with error_context(f"line {at + 1}"):
            table.check_names(self._layout.names)
        self.columns = [name for name in self._layout.names if name]
        # The header may also stand between the names and the first row.
        end = next((i for i in range(at + 1, len(top)) if _is_row(top[i])), len(top))
        self.notes = [(i + 1, line) for i, line in enumerate(top[:end]) if i != at]
        self.header = header_line.parse(
            note for note in self.notes if header_line.is_header(note[1])
        )
        source.skip(end - at - 1)
        self._lists = itertools.chain([(end + 1, top[end:])], lists)

    def chunks(self, columns: Sequence[str] | None = None) -> Iterator[Chunk]:
        """The rows, a few thousand at a time, in all columns or in those named.

        `frame` and `buttons` are always there, checked, and spelled as the recordings spell them.
        """
        names = self.columns if columns is None else dict.fromkeys([*MOVIE_COLUMNS, *columns])
        for number, lines in self._lists:
            chunk = self._chunk(lines, number, names)
            if chunk.lines:
                chunk["frame"] = self._numbered(chunk)
                chunk["buttons"] = self._buttons.each(chunk["buttons"], chunk.lines)
                yield chunk
        if not self._frames and self.header.get("frames") != 0:
            raise TetraceError("no rows follow the column names: the file is cut off or empty")

    def _chunk(self, lines: list[str], first: int, names: Iterable[str]) -> Chunk:
        chunk = Chunk()
        chunk.lines = range(first, first + len(lines))
        if any(no_rows := list(map(table.NO_ROW.match, lines))):
            chunk.lines = [at for at, no_row in enumerate(no_rows, first) if not no_row]
            self._source.skip(len(lines) - len(chunk.lines))
            for at, line in itertools.compress(enumerate(lines, first), no_rows):
                if header_line.is_header(line):
                    raise TetraceError(
                        f"line {at}: a header among the rows: a file has one, at its top"
                    )
            lines = [lines[at - first] for at in chunk.lines]
        places = {name: self._layout.names.index(name) for name in names}
        wanted, cut_off = max(places.values()) + 1, self._source.ends_in_mid_line
        rows = table.read_rows(lines, chunk.lines, self._layout, wanted, cut_off)
        for name, at in places.items():
            cells = map(itemgetter(at), rows)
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


def _is_row(line: str) -> bool:
    return not table.NO_ROW.match(line) and not header_line.is_header(line)


def read(source: Source, name: str) -> tuple[Movie, Header]:
    """The buttons in a trace, and its header."""
    trace, keys = Trace(source), bytearray()
    for chunk in trace.chunks(()):
        keys.extend(map(_KEYS.__getitem__, chunk["buttons"]))
    movie = Movie(np.frombuffer(keys, np.uint8), None, source=name, format="trace")
    if (stated := trace.header.get("frames", len(keys))) != len(keys):
        movie = doubted(movie, f"the header says {quote(stated)} frames, but {len(keys)} follow")
    if not trace.header:
        header_line.warn_of_lookalike(name, trace.notes)
    return movie, {**trace.header, header.FIRST_ROW: trace.first_frame}


@contextmanager
def open_trace(path: PathLike) -> Iterator[Trace]:
    """The trace in a file, plain or packed. Errors from reading it name the file."""
    with reading(path) as file, error_context(path):
        yield Trace(unpacked(file))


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
    top = header_line.spell(header.describe(movie, frames)) + ",".join(columns) + "\n"
    with writing(path) as file, _packing(path, file) as out:
        out.write(top.encode())
        for chunk in chunks:
            rows = map(",".join, zip(*(chunk[name] for name in columns), strict=True))
            out.write("\n".join([*rows, ""]).encode())


def movie_chunks(movie: Movie, rows: range) -> Iterator[dict[str, list[str]]]:
    """The `frame` and `buttons` cells of a movie whose frames have the numbers `rows`."""
    for at in range(0, len(movie.buttons), _ROWS_A_CHUNK):
        keys = movie.buttons[at : at + _ROWS_A_CHUNK].tobytes()
        yield {
            "frame": list(map(str, rows[at : at + len(keys)])),
            "buttons": list(map(SPELLINGS.__getitem__, keys)),
        }
