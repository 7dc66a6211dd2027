"""The picture of a Game Boy frame: four greens, and a pattern of our own for each piece."""

import numpy as np

from tetrace.engine.contract.scene import Figure, Look, Scene, Tile
from tetrace.engine.machines.gameboy import state
from tetrace.engine.machines.gameboy.play import first_checked
from tetrace.engine.machines.gameboy.rules import Rules
from tetrace.engine.machines.gameboy.state import ABOVE, B_TYPE, State
from tetrace.engine.parts.board import cells_of
from tetrace.engine.parts.colours import GARBAGE_TILE, tile_grid

PALE, LIGHT, DARK, DARKEST = (224, 240, 200), (148, 188, 108), (62, 112, 78), (18, 44, 38)
LOOK = Look(
    backdrop=LIGHT,
    well=PALE,
    border=DARK,
    ink=DARKEST,
    tiles=(
        Tile("frame", LIGHT, DARKEST),  # T
        Tile("dot", LIGHT, DARKEST),  # J
        Tile("stripes", LIGHT, DARKEST),  # Z
        Tile("ring", PALE, DARKEST),  # O
        Tile("checks", PALE, DARKEST),  # S
        Tile("shine", DARKEST, PALE),  # L
        Tile("ring", DARK, DARKEST),  # I
        Tile("shine", DARK, LIGHT),  # garbage
        Tile("flat", LIGHT, LIGHT),  # a blinking row
    ),
)
BLINK_TILE = GARBAGE_TILE + 1
BANNERS = {
    state.WON: "WON",
    state.CELEBRATION: "WON",
    state.TALLY: "TALLY",
    state.FINISHED: "WON",
    state.GAME_OVER: "GAME OVER",
    state.RESET: "RESET",
}


def scene(s: State, r: Rules) -> Scene:
    """The frame's picture. A pause hides nothing here, as it does on the console."""
    field = tile_grid(s, r)
    full = np.count_nonzero(field, axis=1) == state.WIDTH
    full[: first_checked(r) - ABOVE] = False
    if s.phase == state.FLASH and s.step % 2:
        field[full] = BLINK_TILE
    elif s.phase == state.COLLAPSE:
        field[full] = 0
    counters = {"SCORE": str(s.score), "LINES": str(s.lines), "LEVEL": str(s.level)}
    if s.heart:
        counters["LEVEL"] += " H"
    if s.mode == B_TYPE:
        counters["BANK"] = str(s.banked)
    piece = Figure(cells_of(r, s.piece, s.turn, s.x, s.y), s.piece + 1)
    return Scene(
        look=LOOK,
        field=field,
        piece=piece if (s.active or s.awake) and not s.over else None,
        previews=(None if s.preview_hidden else Figure(cells_of(r, s.next), s.next + 1),),
        counters=counters,
        banner=BANNERS.get(s.phase, "PAUSE" if s.paused else ""),
    )
