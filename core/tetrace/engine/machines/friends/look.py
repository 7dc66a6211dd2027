"""The picture of a frame of Tetris Friends, in the guideline's colours."""

from tetrace.engine.contract.scene import Figure, Look, Scene, Tile
from tetrace.engine.machines.friends.rules import Rules
from tetrace.engine.machines.friends.state import NO_PIECE, State
from tetrace.engine.parts import colours, previews
from tetrace.engine.parts.board import cells_of, ghost_cells

_COLOURS = (  # in the order of PIECES, and then a given board's
    *((184, 56, 168), (48, 88, 216), (226, 40, 64), (244, 192, 32)),
    *((104, 192, 24), (240, 120, 16), (24, 176, 232), (140, 140, 144)),
)
LOOK = Look(
    backdrop=(24, 92, 160),
    well=(30, 30, 34),
    border=(214, 232, 248),
    ink=(255, 255, 255),
    tiles=tuple(Tile("shine", colour, (255, 255, 255)) for colour in _COLOURS),
)


def scene(s: State, r: Rules) -> Scene:
    """The frame's picture."""
    tile = int(s.piece) + 1
    return Scene(
        look=LOOK,
        field=colours.tile_grid(s, r),
        piece=Figure(cells_of(r, s.piece, s.turn, s.x, s.y), tile) if s.shown else None,
        ghost=Figure(ghost_cells(s, r), tile) if s.active else None,
        previews=previews.figures(s, r),
        has_hold=True,
        hold=None if s.hold == NO_PIECE else previews.boxed(r, s.hold),
        counters={"SCORE": str(s.score), "LEVEL": str(s.level), "GOAL": str(max(s.goal, 0))},
        banner="" if not s.over else "GAME OVER" if s.goal else "YOU WIN",
    )
