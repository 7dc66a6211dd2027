"""The garbage that a B-type game starts with, for each way of waiting in the menus."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace import variants
from tetrace.engine.contract.common import PIECES
from tetrace.errors import require_int, unknown
from tetrace.formats.movie import Movie
from tetrace.game import Game
from tetrace.tools.manip.menus import menu_route, switched_on, with_waits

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
        level: One that its menus offer: up to 19 on the NES, and 9 on the Game Boy.
        height: From 1 to 5.
        delays: The most frames to lose.
        by: Rank by the most "cells", the fewest "holes", or the least "delay".
        settings: The variant's other switches.
        switches: The same as keywords.
    """
    plain = variants.find(variant, variants.merged(settings, switches))
    console = switched_on(plain)
    if not isinstance(by, str) or by not in RANKINGS:
        raise unknown("ranking", by, RANKINGS)
    level, delays = require_int("level", level, 0, 19), require_int("delays", delays, 0, MAX_DELAY)
    wanted = variants.find(plain, {"mode": "B", "height": require_int("height", height, 1, 5)})
    power_on = console.stepper
    route = menu_route(power_on, wanted, level)
    game = Game(power_on.copy())
    game.run(route)
    while not (game.active and game.board.any()) and game.frame < len(route) + _LONGEST_SET_UP:
        game.step()
    route += (0,) * (game.frame - len(route))

    boards: dict[tuple[bytes, str], GarbageBoard] = {}
    for delay in range(delays + 1):
        for late in range(delay + 1):
            start = console.continued(np.array(with_waits(route, delay - late, late), np.uint8))
            stepper = power_on.copy()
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
