"""What one frame looks like, with no game rules in it. Machines make it; pictures show it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]
Cell = tuple[int, int]  # column from the left, row from the top
Style = Literal["flat", "shine", "ring", "bevel", "dot", "frame", "checks", "stripes", "brackets"]


class Tile(NamedTuple):
    """How one kind of block is drawn: a pattern in `accent` over `colour`."""

    style: Style
    colour: Colour
    accent: Colour


class Look(NamedTuple):
    """A game's colours. Tile number n in a scene is `tiles[n - 1]`; 0 is an empty cell."""

    backdrop: Colour  # around the boxes
    well: Colour  # inside the field and the boxes
    border: Colour
    ink: Colour
    tiles: tuple[Tile, ...]


class Figure(NamedTuple):
    """Four cells of one tile. In the field they are field cells; in a box only the shape counts."""

    cells: tuple[Cell, ...]
    tile: int


@dataclass(frozen=True)
class Scene:
    """One frame. The field's size and the numbers of previews and counters are fixed for a game."""

    look: Look
    field: NDArray[np.int8]  # tile numbers of the visible rows, top row first
    piece: Figure | None  # its cells may lie outside the visible rows
    previews: tuple[Figure | None, ...]  # None: a hidden preview
    counters: Mapping[str, str]  # label and value, such as SCORE, LINES, LEVEL, BANK
    has_hold: bool = False
    hold: Figure | None = None
    ghost: Figure | None = None
    banner: str = ""  # such as PAUSE, GAME OVER or the name of a menu
    title: str = ""  # the variant's id
    frame: int | None = None  # as a trace numbers it; None before the first frame
    buttons: int = 0
