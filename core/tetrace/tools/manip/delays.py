"""Ways to lose a few frames, and so change the piece that a game chooses.

`manip` tries each of them at many moments, to list every delay that can be had. `search` can afford
only a few for each piece, and makes them just before the entry, where they cost no placement.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tetrace.engine.contract.traits import AT_THE_LOCK, Traits
from tetrace.engine.parts.buttons import START

MAX_DELAY = 240  # frames, for one piece
METHODS = ("no delay", "lock timing", "pause", "Left+Right+Down")  # the easiest first
NO_DELAY, LOCK_TIMING, PAUSE, SLOW_KEYS = range(4)

_MOMENTS = 24  # in a fall, or between two pieces, at which time is lost
_SHORT = 16  # frames; longer delays are tried at a few moments only
_LONGEST_HOVER = 64  # frames without Down
_ENTRY_PAUSES = 30  # the lengths of pause that a search tries


class Delay(NamedTuple):
    """Buttons that place a piece and lose time. They must be played up to frame `needs`."""

    method: int
    needs: int
    buttons: bytes


def pause(frames: int) -> bytes:
    """Start, so many frames with nothing held, and Start again."""
    return bytes([START, *[0] * frames, START])


def _some(moments: range) -> list[int]:
    """All of a short range; of a long one, both ends and a few between."""
    ends = _MOMENTS // 3
    return sorted({*moments[:ends], *moments[:: len(moments) // ends + 1], *moments[-ends:]})


def all_delays(traits: Traits, fall: bytes, entry_frames: int) -> Iterator[Delay]:
    """The ways to lose time in the buttons of a `fall`, or in the ARE after it."""
    yield Delay(NO_DELAY, 0, fall)
    for at in _some(range(len(fall))):
        for frames in range(1, _LONGEST_HOVER):
            yield Delay(LOCK_TIMING, 0, fall[:at] + bytes(frames) + fall[at:])
    plain, between = fall + bytes(entry_frames), _some(range(len(fall), len(fall) + entry_frames))
    at_length = {0, max(len(fall) - 1, 0), *between[:1], *between[-3:]}
    for at in sorted({*between, *at_length}):
        for frames in range(1, MAX_DELAY + 1 if at in at_length else _SHORT):
            paused = plain[:at] + pause(frames)
            yield Delay(PAUSE, len(paused), paused + fall[at:])
            if traits.slow_keys and at in between and frames < _SHORT:
                slowed = plain[:at] + bytes([traits.slow_keys]) * frames
                yield Delay(SLOW_KEYS, len(slowed), slowed)


def entry_delays(traits: Traits) -> list[bytes]:
    """Buttons to begin `traits.lead` frames before an entry: none, then the quickest first."""
    if not traits.lead:
        return [b""]
    if traits.lead == AT_THE_LOCK:
        return [b"", *map(pause, range(1, _ENTRY_PAUSES))]
    slowed = [bytes(traits.lead - 2) + bytes([traits.slow_keys])] if traits.slow_keys else []
    # A pause starts the NES's redraw again, so its cost also depends on the frame that it begins.
    return [b"", *slowed, pause(1), *(b"\0" + pause(n) for n in range(1, _ENTRY_PAUSES))]
