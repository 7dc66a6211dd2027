"""The picture of a frame of The New Tetris. The piece is drawn where it collides."""

import numpy as np

from tetrace.engine.contract.scene import Figure, Look, Scene, Tile
from tetrace.engine.machines.new_tetris.rules import SPRINT, Rules
from tetrace.engine.machines.new_tetris.state import FALLING, State
from tetrace.engine.parts import previews, squares
from tetrace.engine.parts.board import cells_of, ghost_cells

_COLOURS = (  # in the order of PIECES, and then a given board's
    *((226, 206, 60), (132, 84, 214), (214, 56, 52), (222, 222, 226)),
    *((72, 186, 76), (214, 76, 176), (66, 176, 226), (120, 112, 104)),
)
_WHOLE = (Tile("bevel", colour, (255, 255, 255)) for colour in _COLOURS)
_BROKEN = (Tile("flat", colour, colour) for colour in _COLOURS)
LOOK = Look(
    backdrop=(58, 42, 32),
    well=(14, 12, 18),
    border=(196, 160, 104),
    ink=(250, 238, 208),
    tiles=(*_WHOLE, *_BROKEN, *[squares.SILVER_TILE] * 8, *[squares.GOLD_TILE] * 8),
)
FRAMES_A_SECOND = 60


def _banner(s: State, r: Rules) -> str:
    if s.clock >= r.time_limit:
        return "TIME UP"
    return "GAME OVER" if s.phase == FALLING else "FINISHED"  # Ultra ends as rows are counted


def scene(s: State, r: Rules) -> Scene:
    """The frame's picture."""
    blocks, tile = squares.visible(s, r), int(s.piece) + 1
    field = np.where(blocks, (blocks & (squares.STATUS | squares.SHAPE)) + 1, 0)
    frames = max(r.sprint_frames - s.clock, 0) if r.mode == SPRINT else s.clock
    minutes, seconds = divmod(int(frames) // FRAMES_A_SECOND, 60)
    return Scene(
        look=LOOK,
        field=field.astype(np.int8),
        piece=Figure(cells_of(r, s.piece, s.turn, s.x, s.y), tile) if s.shown else None,
        ghost=Figure(ghost_cells(s, r), tile) if s.active else None,
        previews=previews.figures(s, r),
        has_hold=True,
        hold=previews.boxed(r, s.hold),
        counters={"LINES": str(s.score), "TIME": f"{minutes}:{seconds:02}"},
        banner=_banner(s, r) if s.over else "",
    )
