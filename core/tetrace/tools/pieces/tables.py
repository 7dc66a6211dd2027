"""The tables of `pieces`, for the terminal and for notebooks: headings, then rows."""

from collections.abc import Sequence

from tetrace.tools.pieces.runs import Piece
from tetrace.tools.pieces.splits import Section, Split
from tetrace.tools.replay.clock import spell_time

Table = tuple[list[str], list[list[object]]]

_SIGNED = ("difference", "running", "pieces", "fall", "entry", "clear", "manipulation")


def _cell(name: str, value: object) -> object:
    if name == "cells" and isinstance(value, tuple):
        return " ".join(f"{x}:{y}" for x, y in value)
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else value


def of_pieces(pieces: Sequence[Piece]) -> Table:
    """A column that has nothing in it is left out, and so is the game if there is only one."""
    names = [name for name in Piece._fields if any(getattr(p, name) is not None for p in pieces)]
    if pieces and pieces[0].game == pieces[-1].game:
        names.remove("game")
    headings = [">" * (name not in ("piece", "cells")) + name.replace("_", " ") for name in names]
    rows = [
        [number, *(_cell(name, getattr(piece, name)) for name in names)]
        for number, piece in enumerate(pieces, 1)
    ]
    return [">#", *headings], rows


def of_splits(splits: Sequence[Split]) -> Table:
    rows: list[list[object]] = [
        [
            each.goal,
            "not reached" if each.frame is None else each.frame,
            *("-" if time is None else spell_time(time) for time in each[-2:]),
        ]
        for each in splits
    ]
    return ["goal", ">frame", ">from the first piece", ">from the start"], rows


def of_sections(sections: Sequence[Section]) -> Table:
    """With a last row of totals."""
    names = [name for name in _SIGNED if getattr(sections[-1], name) is not None]
    rows: list[list[object]] = [
        [*each[:3], *("-" if (n := getattr(each, name)) is None else f"{n:+,}" for name in names)]
        for each in sections
    ]
    totals = {name: f"{sum(getattr(each, name) or 0 for each in sections):+,}" for name in names}
    rows.append(["total", "", "", *(totals | {"running": ""}).values()])
    return ["up to", ">this run", ">the other", *(f">{name}" for name in names)], rows
