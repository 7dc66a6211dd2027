"""The one comparer: the first row in which two streams of a trace's cells differ."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing

from tetrace.formats.table import MOVIE_COLUMNS
from tetrace.formats.trace import open_trace

Cells = Mapping[str, Sequence[str]]  # some rows, by column
Row = tuple[str, ...]
Pair = tuple[str, str]


def recorded_cells(path: str, names: Sequence[str]) -> Generator[Cells]:
    """These columns of a trace, a few thousand rows at a time."""
    with open_trace(path) as trace:
        yield from trace.chunks(names)


def first_difference(
    names: Sequence[str], a: Iterable[Cells], b: Iterable[Cells], recordings: Sequence[str]
) -> tuple[int, dict[str, Pair]]:
    """How many rows agree in the columns `names`, and the cells that differ in the next.

    Letter case can carry meaning. It is passed over only if one of the `recordings`, the files
    that the cells come from, was saved in lower case.
    """
    agreed, fold_case = 0, False
    with closing(_rows(a, names)) as ours, closing(_rows(b, names)) as theirs:
        for one, other in zip(ours, theirs, strict=False):
            if one != other:
                fold_case = fold_case or any(map(_is_lower_case, recordings))
                spelt = str.lower if fold_case else str
                cells = zip(names, one, other, strict=True)
                if fields := {name: (x, y) for name, x, y in cells if spelt(x) != spelt(y)}:
                    return agreed, fields
            agreed += 1
    return agreed, {}


def _rows(chunks: Iterable[Cells], names: Sequence[str]) -> Generator[Row]:
    for cells in chunks:
        yield from zip(*(cells[name] for name in names), strict=True)


def _is_lower_case(path: str) -> bool:
    with open_trace(path) as trace:
        names = [name for name in trace.columns if name not in MOVIE_COLUMNS]
        columns = ("".join(chunk[name]) for chunk in trace.chunks() for name in names)
        return all(column == column.lower() for column in columns)
