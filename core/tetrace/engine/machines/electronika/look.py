"""The picture of a tick: brackets on a green terminal."""

from tetrace.engine.contract.scene import Figure, Look, Scene, Tile
from tetrace.engine.machines.electronika.rules import Rules
from tetrace.engine.machines.electronika.state import State
from tetrace.engine.parts import board

BLACK, GREEN = (2, 10, 4), (70, 240, 112)
LOOK = Look(BLACK, BLACK, (30, 156, 60), GREEN, (Tile("brackets", BLACK, GREEN),))
TILE = 1  # the terminal draws every piece alike


def scene(s: State, r: Rules) -> Scene:
    """The tick's picture. The screen has three digits of the score, and a mark a thousand."""
    thousands, rest = divmod(int(s.score), 1000)
    counters = {"SCORE": rest, "THOUSANDS": thousands, "LINES": s.lines, "LEVEL": s.level}
    return Scene(
        look=LOOK,
        field=board.grid(s, r),
        piece=Figure(board.cells_of(r, s.piece, s.turn, s.x, s.y), TILE),
        previews=(Figure(board.cells_of(r, s.next), TILE) if s.preview else None,),
        counters={label: str(value) for label, value in counters.items()},
        banner="GAME OVER" if s.over else "",
    )
