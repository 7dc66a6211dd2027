"""Blocks of our own design: one 8x8 pattern for each style, coloured by a scene's look."""

from functools import lru_cache

import numpy as np

from tetrace.engine.contract.scene import Look, Style, Tile
from tetrace.render.canvas import Pixels, mix

TILE = 8

# o the colour, # the accent, + halfway between, - a shade darker, = darker still, . the well
_PATTERNS: dict[Style, str] = {
    "flat": "ooooooo. ooooooo. ooooooo. ooooooo. ooooooo. ooooooo. ooooooo. ........",
    "shine": "ooooooo. o###ooo. o#ooooo. ooooooo. ooooooo. ooooooo. ooooooo. ........",
    "ring": "#######. #ooooo#. #ooooo#. #ooooo#. #ooooo#. #ooooo#. #######. ........",
    "bevel": "#######o #+++++o= #+oooo-= #+oooo-= #+oooo-= #+oooo-= #o-----= o=======",
    "dot": "#######. #ooooo#. #ooooo#. #oo#oo#. #ooooo#. #ooooo#. #######. ........",
    "frame": "#######. #ooooo#. #o###o#. #o#o#o#. #o###o#. #ooooo#. #######. ........",
    "checks": "#######. ##o#o##. #o#o#o#. ##o#o##. #o#o#o#. ##o#o##. #######. ........",
    "stripes": "#######. #oo#oo#. #o#oo##. ##oo#o#. #oo#oo#. #o#oo##. #######. ........",
    "brackets": "###o###o #ooooo#o #ooooo#o #ooooo#o #ooooo#o #ooooo#o ###o###o oooooooo",
}
_GHOST = "#######. #+++++#. #+++++#. #+++++#. #+++++#. #+++++#. #######. ........"
_BLACK = (0, 0, 0)
_LEAST_CONTRAST = 28  # in luma, of 255
_FEWEST_VISIBLE_PIXELS = 16


def _symbols(pattern: str) -> np.ndarray:
    return np.array([list(row) for row in pattern.split()])


def _paint(pattern: str, tile: Tile, look: Look) -> Pixels:
    colours = {
        "o": tile.colour,
        "#": tile.accent,
        "+": mix(tile.colour, tile.accent, 35),
        "-": mix(tile.colour, _BLACK, 18),
        "=": mix(tile.colour, _BLACK, 45),
        ".": look.well,
    }
    return np.array([[colours[dot] for dot in row] for row in pattern.split()], np.uint8)


def _block(tile: Tile, look: Look) -> Pixels:
    """One block. If its colours would be lost against the well, it gets a faint outline."""
    pixels = _paint(_PATTERNS[tile.style], tile, look)
    contrast = np.abs(pixels.astype(np.int64) - look.well) @ (3, 6, 1) // 10
    visible = contrast >= _LEAST_CONTRAST
    if visible.sum() < _FEWEST_VISIBLE_PIXELS:
        outline = (_symbols(_PATTERNS["ring"]) == "#") & ~visible
        pixels[outline] = mix(tile.colour, look.ink, 22)
    return pixels


def _ghost(tile: Tile, look: Look) -> Pixels:
    colour = tile.accent if tile.colour == look.well else tile.colour
    colour = mix(colour, look.ink, 30)  # so that a pale one shows in a pale well
    return _paint(_GHOST, Tile(tile.style, look.well, mix(look.well, colour, 60)), look)


@lru_cache(maxsize=256)
def atlas(look: Look) -> Pixels:
    """Every block of a look. Item 0 is an empty cell, n is tile n and -n is its ghost."""
    empty = np.full((TILE, TILE, 3), look.well, np.uint8)
    empty[3, 3] = mix(look.well, look.ink, 14)  # lets the eye count columns
    blocks = [_block(tile, look) for tile in look.tiles]
    ghosts = [_ghost(tile, look) for tile in reversed(look.tiles)]
    return np.array([empty, *blocks, *ghosts])
