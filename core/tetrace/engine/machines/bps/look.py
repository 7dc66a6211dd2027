"""The picture of a Famicom frame, in colours of our own, with the bank beside the score."""

from tetrace.engine.contract.scene import Colour, Figure, Look, Scene, Tile
from tetrace.engine.machines.bps import state
from tetrace.engine.machines.bps.rules import Rules
from tetrace.engine.machines.bps.state import State
from tetrace.engine.parts.board import cells_of
from tetrace.engine.parts.colours import tile_grid

CREAM = (252, 240, 208)
COLOURS: tuple[Colour, ...] = (
    (206, 142, 44),  # T
    (214, 208, 196),  # J
    (44, 176, 184),  # Z
    (64, 96, 216),  # O
    (64, 168, 72),  # S
    (180, 76, 188),  # L
    (212, 56, 48),  # I
    (112, 108, 124),  # garbage
)
LOOK = Look(
    backdrop=(84, 24, 32),
    well=(8, 8, 24),
    border=(224, 176, 72),
    ink=CREAM,
    tiles=tuple(Tile("bevel", colour, CREAM) for colour in COLOURS),
)
BANNERS = {
    state.PAUSED: "PAUSE",
    state.TOPOUT: "TOP-OUT",
    state.TALLY: "TALLY",
    state.INTERLUDE: "INTERLUDE",
    state.OVER: "GAME OVER",
}


def scene(s: State, r: Rules) -> Scene:
    """The frame's picture."""
    piece = Figure(cells_of(r, s.piece, s.turn, s.x, s.y), s.piece + 1)
    preview = Figure(cells_of(r, s.next, s.next_turn), s.next + 1)
    counters = {
        "SCORE": s.score,
        "BANK": s.banked,
        "LINES": s.lines,
        "STAGE": s.level,
        "ROUND": s.round_number,
        "LIVES": s.lives,
    }
    return Scene(
        look=LOOK,
        field=tile_grid(s, r),
        piece=piece if s.shown else None,
        previews=(preview if s.preview else None,),
        counters={label: str(value) for label, value in counters.items()},
        banner=BANNERS.get(s.phase, ""),
    )
