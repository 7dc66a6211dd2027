"""One scene as a picture. It knows no game: all that it shows comes from the scene."""

import textwrap
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tetrace.engine.contract.scene import Figure, Look, Scene
from tetrace.engine.parts import buttons
from tetrace.render import font
from tetrace.render.canvas import Pixels, blank, box, enlarge, mix, muted, stamp, write
from tetrace.render.tiles import TILE, atlas

_MARGIN, _GAP, _PADDING = 5, 3, 5
_RIM = 3  # from the outside of the field's box to its cells
_HEADER, _FOOTER = 15, 27
_WIDE, _NARROW = 79, 46  # a column of counters holds ten characters; the other, only pieces
_LABEL, _SLOT, _COUNTER = 13, 24, 19  # heights

_PAD_ART = """
......UUUUU............................................
......UUUUU............................................
......UUUUU............................................
......UUUUU............................................
......UUUUU............................................
.......................................................
LLLLL.......RRRRR........................BBB......AAA..
LLLLL.......RRRRR.......................BBBBB....AAAAA.
LLLLL.......RRRRR......................BBBBBBB..AAAAAAA
LLLLL.......RRRRR....SSSSSS..TTTTTT....BBBBBBB..AAAAAAA
LLLLL.......RRRRR....SSSSSS..TTTTTT....BBBBBBB..AAAAAAA
.....................SSSSSS..TTTTTT.....BBBBB....AAAAA.
......DDDDD..............................BBB......AAA..
......DDDDD............................................
......DDDDD............................................
......DDDDD............................................
......DDDDD............................................
"""
_PAD = np.array([[buttons.to_keys(dot) for dot in row] for row in _PAD_ART.split()], np.uint8)


class _Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class _Layout(NamedTuple):
    """Where everything goes. A box that the game lacks has no height."""

    header: _Box
    field: _Box
    hold: _Box
    previews: _Box
    counters: _Box
    footer: _Box


def draw(scene: Scene, scale: int = 3) -> Image.Image:
    """The scene as an RGB image, `scale` (1 to 32) times its natural size."""
    return enlarge(pixels(scene), scale)


def pixels(scene: Scene) -> Pixels:
    """The scene at its natural size, as an array of rows, columns and RGB."""
    look = scene.look
    layout = _lay_out(*scene.field.shape, scene.has_hold, len(scene.previews), len(scene.counters))
    canvas = _furniture(layout, look, scene.title, tuple(scene.counters)).copy()

    field = atlas(look)[cells(scene)].swapaxes(1, 2).reshape(len(scene.field) * TILE, -1, 3)
    x, y = layout.field.x + _RIM, layout.field.y + _RIM
    canvas[y : y + field.shape[0], x : x + field.shape[1]] = field

    _draw_slots(canvas, layout.hold, (scene.hold,) * scene.has_hold, look)
    _draw_slots(canvas, layout.previews, scene.previews, look)
    x, room = layout.counters.x + _PADDING, _WIDE - 2 * _PADDING
    for index, value in enumerate(scene.counters.values()):
        y = _counter_top(layout.counters, index, len(scene.counters)) + font.HEIGHT + 1
        bold = len(value) * font.BOLD_ADVANCE <= room + 1
        write(canvas, x, y, font.shorten(value, room + 2), look.ink, bold=bold)

    x, y, width, _ = layout.footer
    frame = "-" if scene.frame is None else str(scene.frame)
    write(canvas, x + _PADDING, y + _PADDING + font.HEIGHT + 1, frame, look.ink, bold=True)
    pad_x = x + width - _PADDING - _PAD.shape[1]
    stamp(canvas, pad_x, y + _PADDING, (_PAD & int(scene.buttons)) != 0, look.ink)
    if scene.banner:
        _draw_banner(canvas, layout.field, scene.banner, look)
    return canvas


def cells(scene: Scene) -> NDArray[np.int8]:
    """The field with the falling piece in it, and its ghost as negative tile numbers."""
    field = scene.field.copy()
    rows, columns = field.shape
    for figure, sign in ((scene.ghost, -1), (scene.piece, 1)):
        if figure is not None:
            for column, row in figure.cells:
                if 0 <= row < rows and 0 <= column < columns:
                    field[row, column] = sign * figure.tile
    return field


@lru_cache(maxsize=64)
def _lay_out(rows: int, columns: int, has_hold: bool, previews: int, counters: int) -> _Layout:
    """One column beside the field if everything fits in it; otherwise one on each side."""
    field_width, field_height = columns * TILE + 2 * _RIM - 1, rows * TILE + 2 * _RIM - 1
    hold_height, next_height = (n and _LABEL + n * _SLOT + _GAP for n in (int(has_hold), previews))
    least = counters and counters * _COUNTER + _PADDING
    top = _MARGIN + _HEADER + _GAP
    one_column = not has_hold and (not previews or next_height + _GAP + least <= field_height)
    if one_column:
        field_x, above = _MARGIN, next_height
        counters_x = next_x = field_x + field_width + _GAP
    else:
        field_x, above = _MARGIN + _WIDE + _GAP, hold_height
        counters_x, next_x = _MARGIN, field_x + field_width + _GAP
    next_width = _WIDE if one_column else _NARROW
    above = above and above + _GAP
    height = max(field_height, next_height, above + least)
    if not one_column and previews and height - next_height < _SLOT:
        next_height = height
    width = next_x - _MARGIN + (next_width if one_column or previews else -_GAP)
    return _Layout(
        header=_Box(_MARGIN, _MARGIN, width, _HEADER),
        field=_Box(field_x, top + height - field_height, field_width, field_height),
        hold=_Box(_MARGIN, top, _WIDE, hold_height),
        previews=_Box(next_x, top, next_width, next_height),
        counters=_Box(counters_x, top + above, _WIDE, least and height - above),
        footer=_Box(_MARGIN, top + height + _GAP, width, _FOOTER),
    )


def _counter_top(area: _Box, index: int, count: int) -> int:
    spare = area.height - count * _COUNTER - _PADDING
    return area.y + _PADDING - 1 + index * _COUNTER + spare * (index + 1) // (count + 1)


@lru_cache(maxsize=64)
def _furniture(layout: _Layout, look: Look, title: str, labels: tuple[str, ...]) -> Pixels:
    """What stays the same from frame to frame: boxes, labels and the pad at rest."""
    x, y, width, height = layout.footer
    canvas = blank(width + 2 * _MARGIN, y + height + _MARGIN, look.backdrop)
    for area in layout:
        if area.height:
            box(canvas, *area, look)
    label = muted(look)
    write(canvas, x + _PADDING, y + _PADDING, "FRAME", label)
    pad_x = x + width - _PADDING - _PAD.shape[1]
    stamp(canvas, pad_x, y + _PADDING, _PAD != 0, mix(look.well, look.ink, 20))
    title = font.shorten(title, width - 2 * _PADDING)
    write(canvas, x + width // 2, _MARGIN + 4, title, look.ink, "centre")
    for area, name in ((layout.hold, "HOLD"), (layout.previews, "NEXT")):
        if area.height:
            write(canvas, area.x + _PADDING, area.y + _PADDING, name, label)
    for index, name in enumerate(labels):
        y = _counter_top(layout.counters, index, len(labels))
        write(canvas, layout.counters.x + _PADDING, y, font.shorten(name, _WIDE - 8), label)
    return canvas


def _draw_slots(canvas: Pixels, area: _Box, figures: tuple[Figure | None, ...], look: Look) -> None:
    for index, figure in enumerate(figures):
        if figure is None or not figure.cells:
            continue
        columns, rows = zip(*figure.cells, strict=True)
        wide, tall = max(columns) - min(columns) + 1, max(rows) - min(rows) + 1
        size = min(TILE, _SLOT // tall, (_NARROW - 2) // wide)  # an upright I has to shrink
        picks = np.arange(size) * (TILE - 1) // (size - 1)
        block = atlas(look)[figure.tile][np.ix_(picks, picks)]
        left = area.x + (area.width - wide * size + 1) // 2
        top = area.y + _LABEL + index * _SLOT + (_SLOT - tall * size + 1) // 2
        for column, row in figure.cells:
            x, y = left + (column - min(columns)) * size, top + (row - min(rows)) * size
            canvas[y : y + size, x : x + size] = block


def _draw_banner(canvas: Pixels, field: _Box, text: str, look: Look) -> None:
    """A strip across the top of the field, where it hides least of the stack."""
    room = (field.width - 4) // font.ADVANCE
    lines = textwrap.wrap(text, room, max_lines=3, placeholder="…")
    pitch = font.HEIGHT + 1
    top = field.y + min(2 * TILE, field.height // 8)
    box(canvas, field.x, top, field.width, len(lines) * pitch + 6, look)
    for index, line in enumerate(lines):
        write(canvas, field.x + field.width // 2, top + 4 + index * pitch, line, look.ink, "centre")
