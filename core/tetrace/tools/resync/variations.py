"""Buttons to try for one piece. Each kind comes in the order in which a player would prefer it."""

from collections.abc import Iterable, Iterator

from tetrace.engine.contract.traits import Traits
from tetrace.tools.manip.delays import pause

_MOMENTS = 48  # at which frames are taken out of the original's buttons, or put in
_LAST_MOMENTS = (8, 4, 1)  # frames before the next piece, at which a pause begins
_MOST_SLOWED = 4  # frames of the keys that halve the speed


def realigned(buttons: bytes, late: int, moments: int = _MOMENTS) -> Iterator[bytes]:
    """The original's buttons, and the same with frames cut or doubled to make up `late` frames."""
    yield buttons
    for at in range(0, len(buttons), len(buttons) // moments + 1):
        if late > 0:
            yield buttons[:at] + buttons[at + late :]
        elif late < 0:
            yield buttons[:at] + buttons[at : at + 1] * -late + buttons[at:]


def delayed(
    traits: Traits, fall: bytes, entry: int, lengths: Iterable[int], opposites: bool
) -> Iterator[bytes]:
    """A `fall`, with time lost in it, or in the `entry` frames from there to the next piece."""
    yield fall
    lengths = list(lengths)
    for frames in lengths if fall else ():
        yield fall[:-1] + bytes(frames) + fall[-1:]
        yield bytes(frames) + fall
    moments = sorted({0, *(max(entry - before, 0) for before in _LAST_MOMENTS)})
    for at in moments if opposites and traits.slow_keys else ():
        for frames in range(1, _MOST_SLOWED + 1):
            yield fall + bytes(at) + bytes([traits.slow_keys]) * frames
    for frames in lengths:
        for at in moments:
            yield fall + bytes(at) + pause(frames)
