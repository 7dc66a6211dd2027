"""The ledger's entries about overruns. A saved game or a batch may name them without the tables."""

import numpy as np
from numpy.typing import ArrayLike

from tetrace.engine.machines.nes.cycles.state import OUTCOMES
from tetrace.engine.parts.ledger import reason


def unpack_counts(packed: ArrayLike) -> dict[str, int]:
    """The cases that give each outcome, worst first, in numbers that have a byte for each."""
    counts = dict.fromkeys(reversed(OUTCOMES), 0)
    for outcome, name in enumerate(OUTCOMES):
        counts[name] += int(((np.asarray(packed, np.int64) >> (8 * outcome)) & 255).sum())
    return counts


def _spell_odds(counts: int) -> str:
    cases = unpack_counts(counts)
    total = sum(cases.values())
    return ", ".join(f"{name} {100 * n / total:.3g}%" for name, n in cases.items() if n)


LOST_FRAME = reason("scoring outlasts the frame: a frame is lost", kind="quirk", quirk="lost-frame")
CHANGED_ROUNDS = reason(
    "a frame is lost, and the count of the rounds is overwritten", kind="quirk", quirk="lost-frame"
)
PIECE_CONFETTI = reason("piece confetti: play is held up", kind="quirk", quirk="confetti")
PREVIEW_CONFETTI = reason("preview confetti: play is held up", kind="quirk", quirk="confetti")
CRASH = reason("the console crashes on level {level}, in jump {a}", kind="crash", quirk="crash")

UNKNOWN_JITTER = reason(
    "scoring outlasts the frame, and what follows depends on the jitter, which is unknown ({a}); "
    "one was drawn from the seed",
    kind="warning",
    spell=_spell_odds,
)
UNKNOWN_SOUND = reason(
    "from here scoring nearly fills the frame, and the sound, whose state is unknown, may make the "
    "console lose one; it is assumed not to",
    kind="warning",
)
NOT_COVERED = reason(
    "scoring may outlast the frame, which is modelled only for A-type and up to 4 rows",
    kind="warning",
)
UNDEFINED_CONFETTI = reason(
    "the game stops here: preview confetti with these buttons or this score is not defined",
    kind="warning",
)
UNDEFINED_RESET = reason(
    "the game stops here: the reset combination so late in a frame is not defined",
    kind="warning",
)
STOPPED = reason("stopped at what is not defined", kind="end")
