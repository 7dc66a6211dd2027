"""Charts, in the pixel style of the other pictures."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from tetrace.errors import TetraceError
from tetrace.render import font
from tetrace.render.canvas import PLAIN, blank, box, enlarge, mix, muted, stamp, write

_WIDTH, _HEIGHT = 360, 160  # of the plot, which widens to give each bar a pixel
_MOST_BARS = 2000
_BAR, _BAR_TOP = (56, 140, 240), (168, 212, 255)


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
    canvas = blank(*size, PLAIN.backdrop)
    box(canvas, 4, 4, size[0] - 8, size[1] - 8, PLAIN)
    label = muted(PLAIN)
    write(canvas, size[0] // 2, 13, font.shorten(title, size[0] - 20), PLAIN.ink, "centre")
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


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on (or their tenths) that is `least` or more."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _ticks(low: float, high: float, step: float) -> dict[float, str]:
    decimals = max(0, -math.floor(math.log10(step)))
    values = (n * step for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1))
    return {value: f"{value:,.{decimals}f}" for value in values}
