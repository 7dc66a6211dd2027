"""Rotation systems: the cells of each piece in clockwise order, and the kicks of a blocked turn."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.contract.common import TURNS
from tetrace.engine.contract.scene import Cell
from tetrace.engine.machines.general.choices import (
    Kicks,
    Rotation,
)
from tetrace.engine.parts import srs
from tetrace.engine.parts.board import drawn

Shapes = Mapping[str, Sequence[Sequence[Cell]]]


def _shapes(**pictures: str) -> Shapes:
    return {letter: [drawn(each) for each in turns.split()] for letter, turns in pictures.items()}


_SEGA = _shapes(
    T="/###/.#. .#./##./.#. /.#./### .#./.##/.#.",
    J="/###/..# .#./.#./##. /#../### .##/.#./.#.",
    L="/###/#.. ##./.#./.#. /..#/### .#./.#./.##",
    S="/.##/##. #../##./.#.",
    Z="/##./.## ..#/.##/.#.",
    O="/.##/.##",
    I="/#### ..#/..#/..#/..#",
)
_ORIGINAL = _shapes(
    T="/.###/..# ..#/.##/..# ..#/.### ..#/..##/..#",
    J="/.###/...# ..#/..#/.## .#/.### ..##/..#/..#",
    L="/.###/.# .##/..#/..# ...#/.### ..#/..#/..##",
    S="/..##/.## ..#/..##/...#",
    Z="/.##/..## ...#/..##/..#",
    O="/.##/.##",
    I="/#### ..#/..#/..#/..#",
)
_LEFT_HANDED = _shapes(
    T="/###/.#. .#./##./.#. .#./### .#./.##/.#.",
    J="/###/..# .#./.#./##. #../### .##/.#./.#.",
    L="/###/#.. ##./.#./.#. ..#/### .#./.#./.##",
    S="/.##/##. #../##./.#.",
    Z="/##./.## .#./##./#..",
    O="/.##/.##",
    I="//#### .#/.#/.#/.#",
)
_N_BLOX = _shapes(S="/.##/##. .#./.##/..#", Z="/##./.## ..#/.##/.#.", I="/#### .#/.#/.#/.#")
_ONE_FLAT_SIDE = {letter: [srs.SHAPES[letter][turn] for turn in (2, 1, 2, 3)] for letter in "ISZ"}

SHAPES: dict[Rotation, Shapes] = {
    Rotation.SRS: srs.SHAPES,
    Rotation.SEGA: _SEGA,
    Rotation.HOLOBYTE: {**_SEGA, **_shapes(S="/.##/##. .#./.##/..#")},
    Rotation.ORIGINAL: _ORIGINAL,
    Rotation.NINTENDO_RIGHT: {**_ORIGINAL, **_shapes(I="//#### ..#/..#/..#/..#")},
    Rotation.NINTENDO_LEFT: _LEFT_HANDED,
    Rotation.DTET: {**_SEGA, **_ONE_FLAT_SIDE},
    Rotation.N_BLOX: {**_LEFT_HANDED, **_N_BLOX},
}

# Clockwise, after the plain turn; anticlockwise mirrors them. Offsets are right and down.
_MIRRORED = {
    Kicks.NONE: (),
    Kicks.SIDEWAYS: ((1, 0), (-1, 0)),
    Kicks.SIDEWAYS_THEN_DOWN: ((1, 0), (-1, 0), (0, 1), (1, 1), (-1, 1)),
}
# By the orientation before the turn: clockwise, anticlockwise.
_SECOND_CENTRE = (((-1, -1), (1, -1)), ((1, -1), (1, 1)), ((1, 1), (-1, 1)), ((-1, 1), (-1, -1)))
MOST_TESTS = 1 + len(_MIRRORED[Kicks.SIDEWAYS_THEN_DOWN])


def kick_shifts(kicks: Kicks) -> NDArray[np.int8]:
    """The shifts that a turn tries, by piece (if they differ), orientation, direction and test."""
    if kicks == Kicks.SRS:
        return srs.KICKS
    if kicks == Kicks.SECOND_CENTRE:
        return np.array([[[(0, 0), shift] for shift in both] for both in _SECOND_CENTRE], np.int8)
    clockwise = [(0, 0), *_MIRRORED[kicks]]
    return np.array([[clockwise, [(-x, y) for x, y in clockwise]]] * TURNS, np.int8)
