"""Game Boy movies of BizHawk's Gambatte core: their sync settings, and their rows.

A movie's row is a stretch of time, and the game reads the buttons once in each of its own frames.
It reads no row while it boots or loads a screen, and can read one twice. Only playing the movie
tells which frame reads which row, so both conversions here run the engine.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records
from tetrace.engine.parts.buttons import DIRECTIONS, Buttons
from tetrace.engine.run.preview import preview
from tetrace.errors import TetraceError, quote
from tetrace.formats.movie import check_length
from tetrace.variants import Variant

CORE = "Gambatte"
_TYPE = "BizHawk.Emulation.Cores.Nintendo.Gameboy.Gameboy+GambatteSyncSettings"
_CONSOLES = ("dmg", "dmg", "gbc", "gba")  # by ConsoleMode, of which 0 is automatic
_FRAME_LENGTHS = ("vblank", "equal")  # by FrameLength
_FIRST_WITH_EQUAL_ROWS = (1, 7)  # of BizHawk's versions, as a default
_COLOUR_CHOICE_ROWS = {"gbc": 187, "gba": 201}  # in which the boot program reads the buttons
_GUESSED_FRAMES, _PLAYED_FRAMES = 128, 4096  # at a time


def _listed(sync: Mapping[str, Any], key: str, names: tuple[str, ...], others: str) -> str:
    value = sync.get(key, 0)
    if type(value) is not int or not 0 <= value < len(names):
        raise TetraceError(f"its sync setting {key} is {quote(value)}, and {others}")
    return names[value]


def _flag(sync: Mapping[str, Any], key: str, default: bool = False) -> bool:
    value = sync.get(key, default)
    if not isinstance(value, bool):
        raise TetraceError(f"its sync setting {key} must be true or false, not {quote(value)}")
    return value


def settings(header: Mapping[str, str], sync: Mapping[str, Any]) -> dict[str, str]:
    """`boot` and `frame_length` for a bk2's header, in lower-case keys, and its sync settings.

    Raises TetraceError, with the reason, for a movie whose timing is not known.
    """
    core = header.get("core") or CORE
    if core.lower() != CORE.lower():
        raise TetraceError(f"its core is {quote(core)}, and only {CORE}'s timing is known")
    if header.get("platform", "").upper() == "SGB":
        raise TetraceError("it is for the Super Game Boy, whose timing is not known")
    console = _listed(sync, "ConsoleMode", _CONSOLES, "the timing of that console is not known")
    if console == "gbc" and _flag(sync, "GBACGB"):
        console = "gba"
    if "FrameLength" in sync:
        rows = _listed(sync, "FrameLength", _FRAME_LENGTHS, "rows of such lengths are not read")
    else:
        version = re.search(r"(\d{1,3})\.(\d{1,3})", header.get("emuversion", ""))
        recent = not version or (int(version[1]), int(version[2])) >= _FIRST_WITH_EQUAL_ROWS
        rows = _FRAME_LENGTHS[_flag(sync, "EqualLengthFrames", recent)]
    return {"boot": console + ("" if _flag(sync, "EnableBIOS") else "-skip"), "frame_length": rows}


def _chosen(variant: Variant, name: str) -> str:
    kind: Any = variant.machine.schema[name].kind
    return str(kind.words[variant.stored[name]])


def header(variant: Variant) -> dict[str, str]:
    """The lines of a bk2's header that name the core and its console."""
    colour = not _chosen(variant, "boot").startswith("dmg")
    return {"Core": CORE} | ({"IsCGBMode": "1"} if colour else {})


def sync_settings(variant: Variant) -> dict[str, Any]:
    """The reverse of `settings`."""
    console, _, skipped = _chosen(variant, "boot").partition("-")
    return {
        "$type": f"{_TYPE}, BizHawk.Emulation.Cores",
        "EnableBIOS": not skipped,
        "ConsoleMode": _CONSOLES.index(console, 1),
        "FrameLength": int(_chosen(variant, "frame_length") == "equal"),
    }


def doubt(rows: Buttons, variant: Variant) -> str | None:
    """Why this movie's clock may not start as its `boot` says, if there is a reason."""
    early = np.flatnonzero(rows[: _COLOUR_CHOICE_ROWS.get(_chosen(variant, "boot"), 0)])
    if not len(early) or any(variant.stored["first_frame_clock"]):
        return None
    return (
        f"row {early[0]} holds a button while the boot program reads them to choose its colours, "
        "which moves the clock, so the pieces may differ"
    )


class _Console:
    """A game from power-on that keeps no ledger."""

    def __init__(self, variant: Variant) -> None:
        variant = variant.starting(True)
        self.rules, self.states = variant.rules, np.zeros(1, variant.machine.state_dtype)
        assert variant.machine.switch_on
        variant.machine.switch_on(self.states[0], self.rules[0])

    def preview(self, frames: Buttons) -> Records:
        """The state after each of these frames, played on a copy."""
        return preview(self.states, self.rules, frames)


def _read(rows: Buttons, direction_rows: NDArray[Any], other_rows: NDArray[Any]) -> Buttons:
    """What frames read: first the directions, then the rest. `rows` must end with an idle one."""
    directions = rows.take(direction_rows, mode="clip") & DIRECTIONS
    return np.asarray(directions | (rows.take(other_rows, mode="clip") & (0xFF ^ DIRECTIONS)))


def to_frames(rows: Buttons, variant: Variant) -> Buttons:
    """The buttons that the game reads in each of its frames, for as long as the movie lasts.

    It guesses that each frame reads the row after the last, and goes back to the first that did
    not. The rows that a frame reads depend only on the frames before it.
    """
    console, frames, padded = _Console(variant), bytearray(), np.append(rows, np.uint8(0))
    ahead = np.arange(_GUESSED_FRAMES)
    direction_row = other_row = 0
    while True:
        guess = _read(padded, direction_row + ahead, other_row + ahead)
        history = console.preview(guess)
        read = _read(padded, history["direction_row"], history["movie_row"])
        stops = (read != guess) | (history["direction_row"] >= len(rows))
        stops[-1] = True
        good = int(stops.argmax())
        frames += guess[:good].data
        direction_row, other_row = history["direction_row"][good], history["movie_row"][good]
        if direction_row >= len(rows):
            return np.frombuffer(frames, np.uint8)
        if good:
            console.states = history[good - 1 : good]


def to_rows(frames: Buttons, variant: Variant) -> Buttons:
    """The rows of a movie in which the game reads these buttons. The others are idle."""
    console, read = _Console(variant), np.empty((2, len(frames)), np.int32)
    for first in range(0, len(frames), _PLAYED_FRAMES):
        history = console.preview(frames[first : first + _PLAYED_FRAMES])
        check_length(int(history["movie_row"][-1]) + 1)
        read[:, first : first + len(history)] = history["direction_row"], history["movie_row"]
        console.states = history[-1:]
    rows = np.zeros(read.max(initial=-1) + 2, np.uint8)
    rows[read[0]] |= frames & DIRECTIONS
    rows[read[1]] |= frames & (0xFF ^ DIRECTIONS)
    for frame in np.flatnonzero(_read(rows, read[0], read[1]) != frames)[:1].tolist():
        raise TetraceError(
            f"with rows of equal length, frame {variant.machine.row_after(frame + 1):,} shares "
            "its row with a frame that holds other buttons; set frame_length to vblank"
        )
    return rows[:-1]
