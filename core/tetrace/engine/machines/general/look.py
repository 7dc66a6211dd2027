"""The picture of a frame, in colours of our own that suit the game's machine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.contract.scene import Colour, Figure, Look, Scene, Style, Tile
from tetrace.engine.machines.general.choices import (
    LineCount,
    Palette,
    StageRule,
)
from tetrace.engine.machines.general.randomizers import draw
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.stages import bonus_left
from tetrace.engine.machines.general.state import COLOUR_BITS, FLASHING, NO_PIECE, State
from tetrace.engine.parts import board, squares

# Tiles 1 to 7 are the pieces, as in a state's `colours`; then come these.
FLASH_TILE, GARBAGE_TILE, SILVER_TILE, GOLD_TILE = range(FLASHING, FLASHING + 4)


def _colours(text: str) -> list[Colour]:
    return [(red, green, blue) for red, green, blue in map(bytes.fromhex, text.split())]


def _look(frame: str, styles: tuple[Style, ...], pieces: str, accent: str = "") -> Look:
    """`frame` is backdrop, well, border and ink; `pieces` is T J Z O S L I, then garbage."""
    backdrop, well, border, ink = _colours(frame)
    tiles = []
    for index, (red, green, blue) in enumerate(_colours(pieces)):
        pale = (red + 255) // 2, (green + 255) // 2, (blue + 255) // 2
        style = styles[index % len(styles)]
        tiles.append(Tile(style, (red, green, blue), _colours(accent)[0] if accent else pale))
    *own, garbage = tiles
    flash = Tile("dot", (255, 255, 255), (255, 64, 160))
    metals = squares.SILVER_TILE, squares.GOLD_TILE
    return Look(backdrop, well, border, ink, (*own, flash, garbage, *metals))


LOOKS = {
    Palette.MODERN: _look(
        "1B1F2E 0A0C14 56608A F0F2FA",
        ("bevel",),
        "A044C8 3060E0 E03838 F0C820 48C040 F08820 28C0E0 787C88",
    ),
    Palette.TERMINAL: _look("020A04 020A04 1E9C3C 46F070", ("brackets",), "020A04 " * 8, "46F070"),
    Palette.CGA: _look(
        "0000AA 000000 55FFFF FFFFFF",
        ("flat",),
        "AA5500 AAAAAA 00AAAA 5555FF 00AA00 AA00AA AA0000 555555",
    ),
    Palette.ARCADE: _look(
        "23406A 000010 B8BCC8 FFFFFF",
        ("bevel",),
        "10B8C8 2040E8 20B020 E0C800 C828C8 F08000 E01818 808890",
    ),
    Palette.FAMICOM: _look(
        "4A2418 000000 E8B070 FFFFFF",
        ("shine",),
        "00A8A8 2858F0 38A800 E8B800 C838B8 F07818 D82800 909090",
    ),
    Palette.HANDHELD: _look(
        "78A8C8 F8F0D0 384868 202030",
        ("dot", "ring", "checks", "frame", "stripes"),
        "F8D030 58A0F8 F87858 F8F8F8 68D058 E878D8 F8A030 A8A8A8",
        "303040",
    ),
}


def _field(s: State, r: Rules) -> NDArray[np.int8]:
    if r.linked:
        blocks = squares.visible(s, r)
        shape, status = blocks & squares.SHAPE, blocks & squares.STATUS
        kinds = [status == squares.GOLD, status == squares.SILVER, shape == squares.GARBAGE]
        tiles = np.select(kinds, [GOLD_TILE, SILVER_TILE, GARBAGE_TILE], shape + 1)
    else:
        rows = np.asarray(s.colours)[r.hidden_rows : r.hidden_rows + r.field_height, None]
        colours = rows >> COLOUR_BITS * np.arange(r.field_width) & ((1 << COLOUR_BITS) - 1)
        tiles = np.where(colours, np.minimum(colours, FLASH_TILE), GARBAGE_TILE)
    return np.asarray(tiles * board.grid(s, r), np.int8)


def _figure(r: Rules, piece: int) -> Figure:
    return Figure(board.cells_of(r, piece, 2 * (r.spawn_flipped >> piece & 1)), int(piece) + 1)


def _previews(s: Any, r: Rules) -> tuple[Figure | None, ...]:
    """Only `next` is drawn already; the others come from a copy of the generator."""
    twin = s.copy()
    figures: list[Figure | None] = [_figure(r, s.next)]
    for _ in range(r.previews - 1):
        piece = draw(twin, r)
        figures.append(None if twin.ran_out else _figure(r, piece))
    return tuple(figure if s.preview else None for figure in figures)


def _counters(s: State, r: Rules) -> dict[str, str]:
    flashing = r.stages == StageRule.FLASHING_CELLS
    counters = {
        "SCORE": s.score % 1000 if r.score_rolls_over else s.score,
        "THOUSANDS": s.score // 1000 if r.score_rolls_over else None,
        "BANK": s.banked if r.deferred else None,
        "LINES": None if r.line_count == LineCount.POINTS and not r.multiplier else s.lines,
        "LEVEL": s.level if r.level_count != 1 else None,
        "HEIGHT": s.height if r.stage_lines else None,
        "STAGE": s.stage if flashing else None,
        "BONUS": bonus_left(s, r) if flashing else None,
        "LIVES": s.lives if r.lives > 1 else None,
        "FRAMES LEFT": max(s.deadline + 1 - s.frame, 0) if r.time_limit else None,
    }
    return {label: str(value) for label, value in counters.items() if value is not None}


def scene(s: State, r: Rules) -> Scene:
    """The frame's picture."""
    piece = Figure(board.cells_of(r, s.piece, s.turn, s.x, s.y), int(s.piece) + 1)
    return Scene(
        look=LOOKS[Palette(r.look)],
        field=_field(s, r),
        piece=piece if s.shown else None,
        previews=_previews(s, r),
        counters=_counters(s, r),
        has_hold=bool(r.hold),
        hold=None if s.hold == NO_PIECE else _figure(r, s.hold),
        ghost=Figure(board.ghost_cells(s, r), piece.tile) if r.ghost and s.active else None,
        banner="GAME OVER" if s.over else "",
    )
