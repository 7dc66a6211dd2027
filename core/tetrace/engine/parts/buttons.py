"""The eight buttons: one byte a frame in every game, in the NES controller's order."""

import enum
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.parts.buttons_text import LETTERS as LETTERS
from tetrace.engine.parts.buttons_text import SPELLINGS as SPELLINGS
from tetrace.engine.parts.buttons_text import parse_buttons, parse_frame
from tetrace.errors import TetraceError, quote

A, B, SELECT, START, UP, DOWN, LEFT, RIGHT = (1 << bit for bit in range(8))
DIRECTIONS = UP | DOWN | LEFT | RIGHT

Buttons = NDArray[np.uint8]


class Button(enum.IntFlag):
    """The buttons as flags: `Button.LEFT | Button.A`."""

    A = 1
    B = 2
    SELECT = 4
    START = 8
    UP = 16
    DOWN = 32
    LEFT = 64
    RIGHT = 128


def to_keys(buttons: object) -> int:
    """One frame's byte, from letters or names in any order and case, an int or `Button` flags."""
    if isinstance(buttons, str):
        return parse_frame(buttons)
    if isinstance(buttons, int | np.integer) and 0 <= int(buttons) <= 255:
        return int(buttons)
    raise TetraceError(f"buttons must be letters or a number from 0 to 255, not {quote(buttons)}")


def to_buttons(frames: object) -> Buttons:
    """A contiguous uint8 array, from an integer array, bytes, typed text or a list of frames."""
    if type(frames) is np.ndarray and frames.dtype == np.uint8 and frames.flags.carray:
        return frames
    if isinstance(frames, str):
        return parse_buttons(frames)
    if isinstance(frames, bytes | bytearray):
        frames = np.frombuffer(frames, np.uint8)
    if not isinstance(frames, np.ndarray):
        if not isinstance(frames, Iterable):
            raise TetraceError(f"buttons must be an array, one item a frame, not {quote(frames)}")
        rows = [
            to_buttons(item) if isinstance(item, list | tuple | np.ndarray) else to_keys(item)
            for item in frames
        ]
        if len({np.shape(row) for row in rows}) > 1:
            raise TetraceError("every game needs the same number of frames of buttons")
        return np.array(rows, np.uint8)
    if frames.dtype != np.uint8 and frames.size:
        if frames.dtype.kind not in "iu":
            raise TetraceError(f"buttons must be whole numbers, not {frames.dtype}")
        if frames.min() < 0 or frames.max() > 255:
            raise TetraceError("buttons must be numbers from 0 to 255")
    return np.require(frames, np.uint8, ("C", "W", "E"))  # one array type: one compile


def input_frames(buttons: Buttons) -> int:
    """How many frames there are, up to the last with a button held."""
    return len(buttons.tobytes().rstrip(b"\0"))
