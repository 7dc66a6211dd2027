"""Charts, in the pixel style of the other pictures."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import chain, cycle, islice

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from tetrace.engine.contract.scene import Colour
from tetrace.errors import TetraceError
from tetrace.render import font
from tetrace.render.canvas import PLAIN, Pixels, blank, box, enlarge, mix, muted, stamp, write

_WIDTH, _HEIGHT = 360, 160  # of the plot, which widens to give each bar a pixel
_MOST_BARS = 2000
_BAR, _BAR_TOP = (56, 140, 240), (168, 212, 255)

_OVERVIEW_HEIGHT = 200
_PANEL, _PANELS_ACROSS = (190, 96), 4
_LONGEST_TICK = len("999,999")
_PREFIXES = "kMGTP"
_LINE_COLOURS = (
    (86, 180, 233), (240, 166, 40), (64, 208, 150), (240, 228, 66), (232, 130, 190),
    (255, 104, 72), (170, 150, 255), (200, 204, 214), (150, 214, 80),
)  # fmt: skip

Points = Sequence[tuple[int, int]]


def histogram(
    counts: ArrayLike,
    edges: ArrayLike,
    title: str,
    *,
    x_label: str = "",
    y_label: str = "games",
    scale: int = 3,
) -> Image.Image:
    """A bar chart of `counts` between `edges`, as `numpy.histogram` gives them."""
    heights, ends = np.asarray(counts, np.float64), np.asarray(edges, np.float64)
    if heights.ndim != 1 or not 1 <= heights.size <= _MOST_BARS:
        raise TetraceError(f"a histogram needs from 1 to {_MOST_BARS:,} counts")
    if ends.shape != (heights.size + 1,) or not np.isfinite([*ends, *heights]).all():
        raise TetraceError("a histogram needs finite numbers, and one more edge than counts")
    if (np.diff(ends) <= 0).any() or (heights < 0).any():
        raise TetraceError("a histogram's edges must rise, and its counts cannot be negative")

    y_step = max(1.0, _round_step(max(1.0, heights.max()) / 5))
    ceiling = y_step * max(1, math.ceil(heights.max() / y_step))
    y_ticks = _ticks(0, ceiling, y_step)
    width = max(_WIDTH, heights.size)
    left, top = 34 + font.ADVANCE * max(map(len, y_ticks.values())), 32
    bottom = top + _HEIGHT
    size = (left + width + 24, bottom + (38 if x_label else 26))
    canvas, label = _framed(*size, title), muted(PLAIN)
    write(canvas, left + width // 2, bottom + 20, font.shorten(x_label, width), label, "centre")
    upright = np.rot90(font.lettering(font.shorten(y_label, _HEIGHT)))
    stamp(canvas, 12, top + (_HEIGHT - len(upright)) // 2, upright, label)

    for value, text in y_ticks.items():
        y = bottom - round(value / ceiling * _HEIGHT)
        canvas[y, left : left + width] = mix(PLAIN.well, PLAIN.ink, 12)
        write(canvas, left - 5, y - 3, text, label, "right")

    def across(value: float) -> int:
        return left + round(float((value - ends[0]) / (ends[-1] - ends[0]) * width))

    for count, start, end in zip(heights, map(across, ends), map(across, ends[1:]), strict=False):
        if count:  # even the rarest result shows
            y = bottom - max(1, round(count / ceiling * _HEIGHT))
            bar = canvas[y:bottom, start : max(start + 1, end - (end - start > 2))]
            bar[:], bar[0] = _BAR, _BAR_TOP

    canvas[bottom, left : left + width + 1] = PLAIN.border
    for wanted in (8, 5, 3, 2):
        x_ticks = _ticks(ends[0], ends[-1], _round_step((ends[-1] - ends[0]) / wanted))
        if sum(len(text) + 2 for text in x_ticks.values()) * font.ADVANCE <= width:
            break
    for value, text in x_ticks.items():
        x = across(value)
        canvas[bottom : bottom + 3, x] = PLAIN.border
        half = len(text) * font.ADVANCE // 2
        write(canvas, min(x, size[0] - 8 - half), bottom + 6, text, label, "centre")
    return enlarge(canvas, scale)


def line_chart(
    series: Mapping[str, Mapping[int, int]], title: str, *, x_label: str = "", scale: int = 2
) -> Image.Image:
    """All the lines on one pair of axes; and below, as their key, each on axes of its own.

    A series gives a value for each of some whole numbers. Equal series share a line.
    """
    lines: dict[tuple[tuple[int, int], ...], list[str]] = {}
    for name, values in series.items():
        if values:
            lines.setdefault(tuple(sorted(values.items())), []).append(name)
    if not lines:
        raise TetraceError("there is nothing to draw")
    panel_width, panel_height = _PANEL
    width = _PANELS_ACROSS * panel_width + 24
    key_rows = -(-len(lines) // _PANELS_ACROSS)
    key_top = 32 + _OVERVIEW_HEIGHT + 40
    canvas = _framed(width, key_top + key_rows * panel_height + 10, title)
    colours = list(islice(cycle(_LINE_COLOURS), len(lines)))

    overview = _Axes(canvas, (76, 32, width - 100, _OVERVIEW_HEIGHT), [*chain(*lines)], ticks=8)
    write(canvas, width // 2, key_top - 20, x_label, muted(PLAIN), "centre")
    for points, colour in reversed(list(zip(lines, colours, strict=True))):
        overview.draw(points, colour)
    for number, (points, names) in enumerate(lines.items()):
        row, column = divmod(number, _PANELS_ACROSS)
        left, top = 12 + column * panel_width, key_top + row * panel_height
        label = _label(names, (panel_width - 8) // font.ADVANCE)
        for line, text in enumerate(label, 2 - len(label)):
            write(canvas, left + 4, top + 9 * line, text, colours[number])
        area = (left + 52, top + 24, panel_width - 68, panel_height - 46)
        _Axes(canvas, area, points, ticks=2).draw(points, colours[number])
    return enlarge(canvas, scale)


class _Axes:
    """A grid and its labels, drawn in `area` so as to hold some points."""

    def __init__(
        self, canvas: Pixels, area: tuple[int, int, int, int], points: Points, ticks: int
    ) -> None:
        self._canvas, (self._left, top, self._width, self._height) = canvas, area
        self._bottom = top + self._height
        xs, ys = zip(*points, strict=True)
        self._first, self._span = min(xs), max(max(xs) - min(xs), 1)
        step = max(1.0, _round_step((max(1, *ys) - min(0, *ys)) / (ticks + 1)))
        self._floor = step * min(0, math.floor(min(ys) / step))
        self._ceiling = step * max(1, math.ceil(max(ys) / step))
        across = np.s_[self._left : self._left + self._width + 1]
        for value, text in _ticks(self._floor, self._ceiling, step).items():
            y = self._pixel(self._first, value)[1]
            canvas[y, across] = mix(PLAIN.well, PLAIN.ink, 12) if value else PLAIN.border
            short = text if len(text) <= _LONGEST_TICK else _abbreviated(value)
            write(canvas, self._left - 4, y - 3, short, muted(PLAIN), "right")
        step = max(1.0, _round_step(self._span / (ticks + 1)))
        for value, text in (_ticks(min(xs), max(xs), step) or {min(xs): str(min(xs))}).items():
            x = self._pixel(value, 0)[0]
            canvas[self._bottom : self._bottom + 3, x] = PLAIN.border
            write(canvas, x, self._bottom + 5, text, muted(PLAIN), "centre")

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        across = (x - self._first) / self._span
        up = (y - self._floor) / (self._ceiling - self._floor)
        return self._left + round(across * self._width), self._bottom - round(up * self._height)

    def draw(self, points: Points, colour: Colour) -> None:
        """A line through the points."""
        xs, ys = np.array([self._pixel(*point) for point in points]).T
        steps = np.maximum(abs(np.diff(xs)), abs(np.diff(ys)))
        reached = np.concatenate([[0], steps.cumsum()])  # pixels along the line, at each point
        along = np.arange(reached[-1] + 1)
        rows, columns = (np.interp(along, reached, each).round().astype(int) for each in (ys, xs))
        self._canvas[rows, columns] = colour
        self._canvas[ys[-1] - 1 : ys[-1] + 2, xs[-1] - 1 : xs[-1] + 2] = colour  # where it ends


def _abbreviated(value: float) -> str:
    """Such as 2.5M."""
    thousands = min(int(math.log10(abs(value))) // 3, len(_PREFIXES))
    return f"{value / 1000**thousands:.4g}{_PREFIXES[thousands - 1]}"


def _label(names: list[str], width: int) -> list[str]:
    """Two lines at most, with a count of the names that they have no room for."""
    for shown in range(len(names), 0, -1):
        rest = f" +{len(names) - shown}" if shown < len(names) else ""
        lines = textwrap.wrap(", ".join(names[:shown]) + rest, width, break_on_hyphens=False)
        if len(lines) <= 2:
            break
    return lines[:2]


def _framed(width: int, height: int, title: str) -> Pixels:
    canvas = blank(width, height, PLAIN.backdrop)
    box(canvas, 4, 4, width - 8, height - 8, PLAIN)
    write(canvas, width // 2, 13, font.shorten(title, width - 20), PLAIN.ink, "centre")
    return canvas


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on (or their tenths) that is `least` or more."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _ticks(low: float, high: float, step: float) -> dict[float, str]:
    decimals = max(0, -math.floor(math.log10(step)))
    values = (n * step for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1))
    return {value: f"{value:,.{decimals}f}" for value in values}
