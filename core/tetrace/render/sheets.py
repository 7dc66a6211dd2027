"""Several pictures in one, with captions."""

import math
import textwrap
from collections.abc import Sequence

from PIL import Image

from tetrace.errors import TetraceError, quote
from tetrace.render import font
from tetrace.render.canvas import PLAIN, blank, check_scale, check_size, enlarge, write

_GAP = 4
_PITCH = font.HEIGHT + 2
_MOST_CAPTION_LINES = 6
_ONE_ROW = 4  # so few pictures read best side by side


def contact_sheet(
    images: Sequence[Image.Image],
    captions: Sequence[str] = (),
    *,
    columns: int | None = None,
    scale: int = 2,
) -> Image.Image:
    """The images in a grid, each above its caption.

    Args:
        images: Pasted as they are.
        captions: One for each image, or none. They wrap, and may hold line breaks.
        columns: By default, as many as make the sheet a little wider than tall.
        scale: Of the captions and gaps: give the scale that the images were drawn at.
    """
    check_scale(scale)
    if not images:
        raise TetraceError("a contact sheet needs at least one picture")
    if captions and len(captions) != len(images):
        raise TetraceError(f"{len(images)} pictures need as many captions, not {len(captions)}")
    if columns is None:
        columns = max(_ONE_ROW, math.ceil(math.sqrt(1.5 * len(images))))
    if not isinstance(columns, int) or columns < 1:
        raise TetraceError(f"columns must be a whole number from 1 up, not {quote(columns)}")
    columns = min(columns, len(images))

    width, height = max(image.width for image in images), max(image.height for image in images)
    texts = [_wrap(caption, width // scale) for caption in captions]
    text_height = max(map(len, texts), default=0) * _PITCH
    gap = _GAP * scale
    across, down = width + gap, height + gap + (text_height and text_height + _GAP) * scale
    size = (columns * across + gap, math.ceil(len(images) / columns) * down + gap)
    check_size(*size)
    sheet = Image.new("RGB", size, PLAIN.backdrop)
    for index, image in enumerate(images):
        x, y = gap + index % columns * across, gap + index // columns * down
        sheet.paste(image, (x + (width - image.width) // 2, y + height - image.height))
        if text_height:
            strip = blank(max(1, width // scale), text_height, PLAIN.backdrop)
            for row, line in enumerate(texts[index]):
                write(strip, strip.shape[1] // 2, row * _PITCH, line, PLAIN.ink, "centre")
            sheet.paste(enlarge(strip, scale), (x, y + height + gap))
    return sheet


def side_by_side(
    images: Sequence[Image.Image], captions: Sequence[str] = (), *, scale: int = 3
) -> Image.Image:
    """The images in one row, each above its caption."""
    return contact_sheet(images, captions, columns=max(1, len(images)), scale=scale)


def _wrap(caption: str, width: int) -> list[str]:
    room = max(1, width // font.ADVANCE)
    lines = [line for part in caption.splitlines() for line in textwrap.wrap(part, room)]
    if len(lines) > _MOST_CAPTION_LINES:
        return [*lines[: _MOST_CAPTION_LINES - 1], "…"]
    return lines
