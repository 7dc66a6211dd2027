"""A game a piece at a time: where its pieces are, and playing one placement."""

from typing import Protocol

import numpy as np

from tetrace.engine.contract.scene import Cell, Figure
from tetrace.engine.parts import srs
from tetrace.engine.parts.board import cells_of
from tetrace.engine.parts.buttons import Buttons, to_buttons
from tetrace.errors import TetraceError, quote
from tetrace.runtime.stepper import Stepper


class Placed(Protocol):
    """Where a piece is to land, and the buttons that take it there."""

    @property
    def cells(self) -> tuple[Cell, ...]: ...
    @property
    def buttons(self) -> Buttons: ...


def _shape(cells: tuple[Cell, ...] | list[Cell]) -> frozenset[Cell]:
    left, top = map(min, zip(*cells, strict=True))
    return frozenset((x - left, y - top) for x, y in cells)


_LETTERS = {_shape(cells): letter for letter, turns in srs.SHAPES.items() for cells in turns}


def letter_of(figure: Figure) -> str:
    """The piece that a preview or the hold box shows."""
    return _LETTERS[_shape(figure.cells)]


def place(stepper: Stepper, placement: Placed) -> None:
    """Play a placement, and then idle until the next piece can be moved or the game is over."""
    if not hasattr(placement, "buttons") or not hasattr(placement, "cells"):
        raise TetraceError(f"place takes one of tetrace.placements(game), not {quote(placement)}")
    buttons, locks = to_buttons(placement.buttons).ravel(), stepper.get("locks") + 1
    states = stepper.preview(stepper.states, buttons)[-1:] if len(buttons) else stepper.states
    s = states[0]
    cells = cells_of(stepper.rules[0], s.landed_piece, s.landed_turn, s.landed_x, s.landed_y)
    if s.locks != locks or set(cells) != set(map(tuple, placement.cells)):
        raise TetraceError("that placement is for another position: its buttons do not reach it")
    entry = stepper.until(states, lambda _: 0, lambda after: after["active"] | after["over"])
    stepper.run(np.concatenate([buttons, np.zeros(entry[1] if entry else 0, np.uint8)]))
