"""The picture of a tick of Blox, in colours of our own."""

from tetrace.engine.contract.scene import Figure, Look, Scene, Tile
from tetrace.engine.machines.blox.rules import Rules
from tetrace.engine.machines.blox.state import NO_PIECE, State
from tetrace.engine.parts import colours, previews
from tetrace.engine.parts.board import cells_of

_COLOURS = (  # in the order of PIECES, and then a given board's
    *((170, 118, 204), (84, 128, 214), (222, 92, 88), (236, 204, 92)),
    *((124, 192, 104), (236, 148, 72), (92, 198, 204), (132, 136, 144)),
)
LOOK = Look(
    backdrop=(40, 44, 52),
    well=(22, 24, 30),
    border=(104, 112, 128),
    ink=(232, 234, 238),
    tiles=tuple(Tile("flat", colour, colour) for colour in _COLOURS),
)


def scene(s: State, r: Rules) -> Scene:
    """The tick's picture."""
    piece = Figure(cells_of(r, s.piece, s.turn, s.x, s.y), int(s.piece) + 1)
    return Scene(
        look=LOOK,
        field=colours.tile_grid(s, r),
        piece=None if s.over else piece,
        previews=previews.figures(s, r),
        has_hold=True,
        hold=None if s.hold == NO_PIECE else previews.boxed(r, s.hold),
        counters={"SCORE": str(s.score), "LEVEL": str(s.level), "GOAL": str(s.goal)},
        banner="GAME OVER" if s.over else "",
    )
