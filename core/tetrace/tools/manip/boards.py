"""The garbage that a B-type game starts with, for each way of waiting in the menus."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace import variants
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.machine import POWER_ON
from tetrace.errors import TetraceError, require_int, unknown
from tetrace.formats.movie import Movie
from tetrace.game import Game
from tetrace.runtime import playback
from tetrace.tools.manip.menus import menu_route, with_waits

MAX_DELAY = 120  # frames; the ways to share it between the screens grow with its square
RANKINGS = {
    "cells": lambda board: (-board.cells, board.holes, board.delay),
    "holes": lambda board: (board.holes, -board.cells, board.delay),
    "delay": lambda board: (board.delay, -board.cells, board.holes),
}
_LONGEST_SET_UP = 600  # frames


@dataclass(frozen=True, eq=False)
class GarbageBoard:
    """One start of a B-type game.

    Attributes:
        delay: Frames lost in the menus, against the quickest way through them.
        frame: The first frame of play, which is the movie's last.
        board: As `Game.board`.
        cells: How many are filled. Each four are a piece that need not be placed.
        holes: Empty cells with a filled one anywhere above them.
        pieces: The first piece and the next.
        movie: From power-on.
    """

    delay: int
    frame: int
    board: NDArray[np.int8]
    cells: int
    holes: int
    pieces: str
    movie: Movie


def garbage_boards(
    variant: variants.Name = "nes-ntsc",
    *,
    level: int = 0,
    height: int = 5,
    delays: int = 20,
    by: str = "cells",
    settings: Mapping[str, Any] | None = None,
    **switches: Any,
) -> list[GarbageBoard]:
    """Every start of a B-type game within some frames of the quickest from power-on, best first.

    Args:
        variant: One whose menus are modelled.
        level: From 0 to 19.
        height: From 1 to 5.
        delays: The most frames to lose.
        by: Rank by the most "cells", the fewest "holes", or the least "delay".
        settings: The variant's other switches.
        switches: The same as keywords.
    """
    plain = variants.find(variant, variants.merged(settings, switches))
    traits = plain.machine.traits
    if traits.menu is None:
        raise TetraceError(f"the menus of {plain.id} are not modelled, so they cannot be timed")
    if not isinstance(by, str) or by not in RANKINGS:
        raise unknown("ranking", by, RANKINGS)
    level, delays = require_int("level", level, 0, 19), require_int("delays", delays, 0, MAX_DELAY)
    wanted = variants.find(plain, {"mode": "B", "height": require_int("height", height, 1, 5)})
    fixed = {name: value for name, value in plain.settings.items() if name not in traits.chosen}

    def movie(buttons: list[int]) -> Movie:
        return Movie(np.array(buttons, np.uint8), plain.reference, POWER_ON, fixed)

    power_on = playback.begin(movie([]))
    route = menu_route(power_on, wanted, level)
    game = Game(power_on.copy())
    game.run(route)
    while not game.board.any() and game.frame < len(route) + _LONGEST_SET_UP:
        game.step()
    route += (0,) * (game.frame - len(route))

    boards: dict[tuple[bytes, str], GarbageBoard] = {}
    for delay in range(delays + 1):
        for late in range(delay + 1):
            start, stepper = movie(with_waits(route, delay - late, late)), power_on.copy()
            stepper.run(start.buttons)
            board, pieces = (
                stepper.board,
                PIECES[stepper.get("piece")] + PIECES[stepper.get("next")],
            )
            cells = int(board.sum())
            holes = int(np.maximum.accumulate(board).sum()) - cells
            found = GarbageBoard(delay, stepper.last_row, board, cells, holes, pieces, start)
            boards.setdefault((board.tobytes(), pieces), found)
    return sorted(boards.values(), key=RANKINGS[by])
