"""The picture of an NES frame, in the level's colours."""

import colorsys
import functools
import math

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.contract.scene import Colour, Figure, Look, Scene, Tile
from tetrace.engine.machines.nes import state
from tetrace.engine.machines.nes.cycles.state import (
    AFTER_BLOCK,
    CRASHED,
    PIECE_CONFETTI,
    PREVIEW_CONFETTI,
    PREVIEW_ITEM,
)
from tetrace.engine.machines.nes.field import TILES, unpack
from tetrace.engine.machines.nes.rules import FIRST_GLITCHED_LEVEL, Rules
from tetrace.engine.machines.nes.state import HEIGHT, WIDTH, State
from tetrace.engine.parts.board import cells_of

# Three palette indices a level. Only the first ten entries were meant as colours: from level 138
# the program indexes by level mod 64, and reads the code that follows its table.
COLOURS = """
302112 30291A 302414 302A12 302B15 30222B 300016 300513 301612 302716
262925 091430 292005 260925 091430 292005 202509 203016 3E0901 202524
00100E 242537 25202B 05260C 182525 371036 24091C 302900 240505 012901
082905 00263F 161905 202919 3E0901 072526 3F0C26 202B18 3F2900 0E2025
090510 261326 3D001F 0A0A0A 072A3D 192020 192026 251718 1A2907 073008
3D0E19 19101C 172002 072B25 290718 190907 063829 0C2A19 3D0E19 192000
000001 010102 030404 050505
""".split()  # noqa: SIM905
VARYING_ENTRY = 53  # it falls on an address, which differs between the releases

# A television's reading of the console's signal: twelve hues, each a wave between two voltages.
_LOW, _HIGH = (0.350, 0.518, 0.962, 1.550), (1.094, 1.506, 1.962, 1.962)
_BLACK_VOLTS, _WHITE_VOLTS = 0.518, 1.962
_HUE_OF_INDEX_0 = 75  # degrees from the I axis
_SATURATION = 0.46


def television(index: int) -> Colour:
    """The colour of a palette index. Sets differ, so this is a model and not a measurement."""
    brightness, hue = divmod(index, 16)
    if hue > 13:
        return 0, 0, 0
    low = (_HIGH if hue == 0 else _LOW)[brightness]
    high = (_LOW if hue == 13 else _HIGH)[brightness]
    span = _WHITE_VOLTS - _BLACK_VOLTS
    luma, chroma = ((low + high) / 2 - _BLACK_VOLTS) / span, (high - low) / span * _SATURATION
    angle = math.radians(_HUE_OF_INDEX_0 + 120 - 30 * hue)
    shares = colorsys.yiq_to_rgb(luma, chroma * math.cos(angle), chroma * math.sin(angle))
    red, green, blue = (round(255 * share) for share in shares)
    return red, green, blue


@functools.cache
def _look(entry: str) -> Look:
    first, second, third = (television(index) for index in bytes.fromhex(entry))
    tiles = (
        Tile("ring", first, third),
        Tile("shine", second, first),
        Tile("shine", third, first),
        Tile("stripes", third, first),
    )
    return Look((52, 54, 64), (0, 0, 0), (168, 226, 240), (255, 255, 255), tiles)


def _field(s: State) -> NDArray[np.int8]:
    """The board as the screen shows it: full rows stay until the animation has wiped them."""
    cells = unpack(s.tiles)
    if s.phase in (state.SCAN, state.CLEAR):
        wiped = max(s.animation, 0) if s.phase == state.CLEAR else 0
        for scan in reversed(range(4 if s.phase == state.CLEAR else s.scanned)):
            if (row := s.gone_rows[scan] - 1) >= 0:
                moved = row or HEIGHT + 1
                cells[:moved] = cells[1 : moved + 1].copy()
                cells[row] = unpack(s.gone_tiles)[scan]
                cells[row, max(WIDTH // 2 - wiped, 0) : WIDTH // 2 + wiped] = 0
    return cells[:HEIGHT]


def _banner(s: State) -> str:
    if s.stage >= CRASHED:
        return "CRASH" if s.stage == CRASHED else "NOT DEFINED"
    if (s.stage, s.outcome) in ((AFTER_BLOCK, PIECE_CONFETTI), (PREVIEW_ITEM, PREVIEW_CONFETTI)):
        return "CONFETTI"
    if s.screen in (state.GAME, state.DEMO):
        return "GAME OVER" if s.over else ""
    return state.SCREENS[s.screen].replace("_", " ").upper()


def scene(s: State, r: Rules) -> Scene:
    """The frame's picture."""
    entry = s.level % (10 if s.level < FIRST_GLITCHED_LEVEL else 64)
    playing = s.screen >= state.GAME
    piece = Figure(cells_of(r, s.piece, s.turn, s.x, s.y), int(TILES[s.piece]))
    preview = Figure(cells_of(r, s.next), int(TILES[s.next]))
    return Scene(
        look=_look(f"{r.colours_53:06X}" if entry == VARYING_ENTRY else COLOURS[entry]),
        field=_field(s) if playing else np.zeros((HEIGHT, WIDTH), np.int8),
        piece=piece if playing and s.shown and s.screen != state.ENDING else None,
        previews=(preview if playing and s.preview else None,),
        counters={"SCORE": f"{s.score:06}", "LINES": f"{s.lines:03}", "LEVEL": f"{s.level:02}"},
        banner=_banner(s),
    )
