"""Playing many rows of buttons from like states, each until its piece has landed.

Fingerprints wrap round at 64 bits, so plain Python needs numpy's overflow warnings off.
"""

from typing import Annotated, Any, Protocol

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import LONG, Int, Records
from tetrace.engine.contract.common import State
from tetrace.engine.contract.machine import advance
from tetrace.engine.run.loops import copy_words

WAITING, IN_PLAY, REACHED, LOST = range(4)
WORD, MAIN_BITS, DAS_BITS = range(3)  # the columns of `masks`
_MIXER = 0x2545F4914F6CDD1D
_SPOT_BIAS = 1024  # more than any x or y
_SPOT_BITS = 11
SPOT_MASK = (1 << _SPOT_BITS) - 1
_WORD = Int(-LONG, LONG)


class Outcome(Protocol):
    """What came of one row of buttons."""

    main: Annotated[int, _WORD]  # fingerprints of the state
    das: Annotated[int, _WORD]
    status: Annotated[int, Int(0, LOST, bits=16)]
    frames: Annotated[int, Int(bits=16)]
    spot: int  # the piece's pose and place, or where it landed


@inner
def spot_of(piece: int, turn: int, x: int, y: int) -> int:
    """A pose and a place as one number, never 0."""
    pose = wide(piece) * 4 + turn
    return (pose << _SPOT_BITS | (x + _SPOT_BIAS)) << _SPOT_BITS | (y + _SPOT_BIAS)


def unpack_spot(spot: int) -> tuple[int, int, int, int]:
    """The reverse of `spot_of`."""
    piece, turn = divmod(spot >> 2 * _SPOT_BITS, 4)
    x, y = spot >> _SPOT_BITS & SPOT_MASK, spot & SPOT_MASK
    return piece, turn, x - _SPOT_BIAS, y - _SPOT_BIAS


@inner
def mixed(fingerprint: int, word: int) -> int:
    product = (wide(fingerprint) ^ word) * _MIXER
    return product ^ (product >> 32 & 0xFFFFFFFF)


@inner
def status_of(s: State, locks: int, until_spawn: bool) -> int:
    if s.locks >= locks and (s.active != 0 or not until_spawn):
        return REACHED
    if s.over:
        return LOST
    return IN_PLAY if s.active else WAITING


@kernel
def try_buttons(
    states: Records,
    rules: Records,
    logs: Records,
    state_words: Any,
    sources: Any,
    parents: Any,
    buttons: Any,
    frames: int,
    locks: int,
    until_spawn: bool,
    masks: Any,
    outcomes: Records,
    ends: Any,
) -> None:
    """Play each row of `buttons` from its parent in `sources`; a row's last frame goes on.

    A row stops after `frames`, or once `locks` pieces have landed and, with `until_spawn`, the next
    is in play. `states` is one state to work in, and `state_words` its words. `ends` may be empty.
    """
    s, r, log = states[0], rules[0], logs[0]
    last = buttons.shape[1] - 1
    for row in range(len(parents)):
        copy_words(sources, parents[row], state_words, 0)
        played, status = 0, status_of(s, locks, until_spawn)
        while played < frames and status < REACHED:
            advance(s, r, wide(buttons[row, min(played, last)]), log)
            played, status = played + 1, status_of(s, locks, until_spawn)
        main = das = wide(1)
        for line in range(len(masks)):
            word = state_words[0, masks[line, WORD]]
            main = mixed(main, word & masks[line, MAIN_BITS])
            if masks[line, DAS_BITS]:
                das = mixed(das, word & masks[line, DAS_BITS])
        outcome = outcomes[row]
        outcome.main, outcome.das, outcome.status, outcome.frames = main, das, status, played
        if status == REACHED:
            outcome.spot = spot_of(s.landed_piece, s.landed_turn, s.landed_x, s.landed_y)
        else:
            outcome.spot = spot_of(s.piece, s.turn, s.x, s.y)
        if len(ends):
            copy_words(state_words, 0, ends, row)
