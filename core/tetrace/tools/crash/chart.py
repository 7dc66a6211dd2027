"""The chart of a table of odds: a bar for each level and clear, coloured by outcome."""

from typing import TYPE_CHECKING

from tetrace.render import font
from tetrace.render.canvas import PLAIN, Pixels, blank, box, enlarge, mix, muted, write
from tetrace.tools.crash.odds import HARDWARE, ClearOdds, CrashTable

if TYPE_CHECKING:
    from PIL.Image import Image

_COLOURS = {  # from the foot of a bar up
    "crash": (240, 72, 64),
    "confetti": (250, 204, 70),
    "changed_rounds": (52, 96, 160),
    "lost_frame": (84, 90, 110),
}
_BAR_HEIGHT, _ROW_PITCH = 12, 14
_PLOT_WIDTH, _LEFT = 540, 120
_HEAD, _PANEL_HEAD, _PANEL_FOOT = 42, 14, 20


def _set_up(row: ClearOdds) -> str:
    soft = f"soft drop {row.soft_drop}" if row.soft_drop else "no soft drop"
    return f"{soft}, preview {'shown' if row.preview else 'hidden'}"


def _kind(row: ClearOdds) -> str:
    return f"{row.clear}, level-up" if row.level_up else row.clear


def _bar(canvas: Pixels, left: int, foot: int, width: int, odds: dict[str, float]) -> None:
    head = foot - _BAR_HEIGHT
    canvas[head:foot, left : left + width] = mix(PLAIN.well, PLAIN.ink, 7)
    for outcome, colour in _COLOURS.items():
        if odds[outcome]:  # even the smallest chance shows
            top = max(foot - max(round(odds[outcome] * _BAR_HEIGHT), 1), head)
            canvas[top:foot, left : left + width], foot = colour, top


def draw_chart(table: CrashTable, scale: int) -> "Image":
    """One panel for each set-up and hardware, from the first level on which anything happens."""
    eventful = [row.level for row in table if min(row.console["on_time"], row.fceux["on_time"]) < 1]
    levels = [row.level for row in table]
    first, last = max(min(eventful, default=0) // 5 * 5, min(levels)), max(levels)
    pitch = min(_PLOT_WIDTH // (last - first + 1), 60)
    kinds, set_ups = (list(dict.fromkeys(map(name, table))) for name in (_kind, _set_up))
    panel_height = _PANEL_HEAD + len(kinds) * _ROW_PITCH + _PANEL_FOOT
    width, height = _LEFT + _PLOT_WIDTH + 20, _HEAD + len(set_ups) * 2 * panel_height + 6

    canvas = blank(width, height, PLAIN.backdrop)
    box(canvas, 4, 4, width - 8, height - 8, PLAIN)
    title = f"{table.variant}: the odds of each clear by level, at {table.score:,} points"
    write(canvas, width // 2, 12, font.shorten(title, width - 20), PLAIN.ink, "centre")
    for number, (outcome, colour) in enumerate(_COLOURS.items()):
        left = _LEFT + number * 120
        canvas[26:33, left : left + 7] = colour
        write(canvas, left + 11, 26, outcome.replace("_", " "), muted(PLAIN))

    panels = [(set_up, hardware) for set_up in set_ups for hardware in HARDWARE]
    step = next(each for each in (1, 5, 10, 20) if each * pitch >= 5 * font.ADVANCE)
    for number, (set_up, hardware) in enumerate(panels):
        top = _HEAD + number * panel_height + _PANEL_HEAD
        name = "FCEUX" if hardware == "fceux" else "Console"
        write(canvas, _LEFT, top - 11, f"{name}: {set_up}", PLAIN.ink)
        for line, kind in enumerate(kinds):
            write(canvas, _LEFT - 5, top + line * _ROW_PITCH + 3, kind, muted(PLAIN), "right")
        for row in table:
            if _set_up(row) == set_up and row.level >= first:
                foot = top + kinds.index(_kind(row)) * _ROW_PITCH + _BAR_HEIGHT
                left = _LEFT + (row.level - first) * pitch
                _bar(canvas, left, foot, pitch - 1, getattr(row, hardware))
        axis = top + len(kinds) * _ROW_PITCH
        for level in range(-(-first // step) * step, last + 1, step):
            middle = _LEFT + (level - first) * pitch + (pitch - 1) // 2
            canvas[axis - 1 : axis + 2, middle] = PLAIN.border
            write(canvas, middle, axis + 4, str(level), muted(PLAIN), "centre")
    return enlarge(canvas, scale)
