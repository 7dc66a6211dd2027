"""Drawing on arrays of pixels, in whole numbers only, and enlarging the result."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tetrace.engine.contract.scene import Colour, Look
from tetrace.errors import TetraceError, quote
from tetrace.render.font import Mask, lettering

Pixels = NDArray[np.uint8]  # rows, columns, RGB

MAX_SCALE = 32
MAX_PIXELS = 150_000_000

# The colours of pictures that belong to no game.
PLAIN = Look((22, 24, 32), (10, 11, 16), (92, 100, 124), (236, 238, 244), tiles=())


def mix(start: Colour, end: Colour, percent: int) -> Colour:
    """The colour `percent` of the way from `start` to `end`."""
    red, green, blue = (a + (b - a) * percent // 100 for a, b in zip(start, end, strict=True))
    return red, green, blue


def muted(look: Look) -> Colour:
    """The colour of labels."""
    return mix(look.well, look.ink, 66)


def blank(width: int, height: int, colour: Colour) -> Pixels:
    """A canvas of one colour."""
    check_size(width, height)
    return np.full((height, width, 3), colour, np.uint8)


def box(canvas: Pixels, x: int, y: int, width: int, height: int, look: Look) -> None:
    """A box in the well's colour, with a border and clipped corners."""
    canvas[y : y + height, x + 1 : x + width - 1] = look.border
    canvas[y + 1 : y + height - 1, x : x + width] = look.border
    canvas[y + 1 : y + height - 1, x + 1 : x + width - 1] = look.well


def stamp(canvas: Pixels, x: int, y: int, mask: Mask, colour: Colour) -> None:
    """Colour the pixels of `mask`, with its corner at (x, y). What falls outside is dropped."""
    mask = mask[max(0, -y) :, max(0, -x) :]
    area = canvas[max(0, y) :, max(0, x) :][: mask.shape[0], : mask.shape[1]]
    area[mask[: area.shape[0], : area.shape[1]]] = colour


def write(
    canvas: Pixels,
    x: int,
    y: int,
    text: str,
    colour: Colour,
    align: Literal["left", "centre", "right"] = "left",
    bold: bool = False,
) -> None:
    """One line of text, whose left edge, centre or right edge is at x."""
    mask = lettering(text, bold)
    width = mask.shape[1]
    stamp(canvas, x - {"left": 0, "centre": width // 2, "right": width}[align], y, mask, colour)


def check_size(width: int, height: int) -> None:
    """Refuse a picture too large to hold in memory or to open."""
    if width * height > MAX_PIXELS:
        raise TetraceError(
            f"a picture of {width:,} by {height:,} is over the limit of {MAX_PIXELS:,} pixels; "
            "use a smaller scale or fewer frames"
        )


def check_scale(scale: int) -> None:
    """Refuse a scale that is not a whole number within the limit."""
    if not isinstance(scale, int | np.integer) or not 1 <= scale <= MAX_SCALE:
        raise TetraceError(
            f"scale must be a whole number from 1 to {MAX_SCALE}, not {quote(scale)}"
        )


def enlarge(picture: Pixels | Image.Image, scale: int) -> Image.Image:
    """An image in which each pixel has become a square of `scale` by `scale`."""
    check_scale(scale)
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    size = (image.width * int(scale), image.height * int(scale))
    check_size(*size)
    return image.resize(size, Image.Resampling.NEAREST)
