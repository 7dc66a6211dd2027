"""PNG and GIF files, which appear whole or not at all."""

import itertools
import struct
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import GifImagePlugin, Image

from tetrace.errors import TetraceError
from tetrace.files import PathLike, writing
from tetrace.render.canvas import Pixels, check_scale, enlarge

# GIF delays are in hundredths of a second, and browsers stretch any under 2 to 10.
_SHORTEST_DELAY, _LONGEST_DELAY = 2, 0xFFFF
_UNCHANGED = 0  # the transparent palette entry
_LEAVE_IN_PLACE = 1  # the disposal method that lets the next picture draw only what changed
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


def save_png(image: Image.Image, path: PathLike) -> None:
    """Write `image` to `path` as a PNG."""
    with writing(path) as file:
        image.save(file, "PNG")


def save_gif(
    images: Iterable[Image.Image], path: PathLike, frame_rate: float, *, scale: int = 1
) -> None:
    """Write a looping GIF that plays `frame_rate` of the images a second, enlarged by `scale`.

    A GIF shows at most 50 pictures a second, so some of a faster game's are left out, and the
    running time stays true. Pictures are written as they come, so memory does not grow. It is
    quickest to draw them at scale 1 and enlarge them here.
    """
    check_scale(scale)
    with writing(path) as file:
        before = None
        for image, delay in _timed(images, frame_rate):
            pixels = np.asarray(image.convert("RGB"))
            if before is None:
                size = (image.width * scale, image.height * scale)
                file.write(b"GIF89a" + struct.pack("<HH3x", *size) + _LOOP_FOR_EVER)
            elif before.shape != pixels.shape:
                raise TetraceError("the pictures of a GIF must all be of one size")
            file.writelines(_changes(before, pixels, min(delay, _LONGEST_DELAY), scale))
            before = pixels
        if before is None:
            raise TetraceError("a GIF needs at least one picture")
        file.write(b";")


def _timed(images: Iterable[Image.Image], frame_rate: float) -> Iterator[tuple[Image.Image, int]]:
    """The images that there is time to show, with their delays. The last is always shown."""
    clock = 0
    for count, (image, following) in enumerate(itertools.pairwise(itertools.chain(images, [None]))):
        assert image is not None
        delay = round(100 * (count + 1) / frame_rate) - clock
        if delay >= _SHORTEST_DELAY or following is None:
            yield image, max(delay, _SHORTEST_DELAY)
            clock += delay


def _changes(before: Pixels | None, after: Pixels, delay: int, scale: int) -> list[bytes]:
    """One picture of a GIF: the rectangle that changed, transparent where it did not."""
    differs = np.ones(after.shape, np.bool_) if before is None else before != after
    changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
    changed[0, 0] |= not changed.any()  # a picture cannot be empty
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    area = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    colours = after[area][changed[area]]
    _, firsts, numbers = np.unique(colours @ (1 << 16, 1 << 8, 1), True, True)
    if len(firsts) > 255:
        raise TetraceError("a picture of a GIF can have at most 255 colours")
    indices = np.full(changed[area].shape, _UNCHANGED, np.uint8)
    indices[changed[area]] = numbers + 1
    patch = enlarge(indices, scale)
    patch.putpalette(bytes(3) + colours[firsts].tobytes())
    return GifImagePlugin.getdata(
        patch,
        (int(columns[0]) * scale, int(rows[0]) * scale),
        duration=10 * delay,
        transparency=_UNCHANGED,
        disposal=_LEAVE_IN_PLACE,
        include_color_table=True,
    )
