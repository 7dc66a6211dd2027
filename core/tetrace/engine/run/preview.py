"""Playing buttons on a copy of a state, to see what they would do."""

from collections.abc import Sequence

import numpy as np

from tetrace.engine.compile.jit import machine_of
from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import FILED, ROOM, new_logs
from tetrace.engine.run import loops

# With no room in the log, nothing is ever written to these, so threads may share them.
_NO_LEDGER = new_logs(wanted=False), np.empty((ROOM, FILED), np.int64)


def preview(states: Records, rules: Records, buttons: Sequence[int] | Buttons) -> Records:
    """The state after each of these buttons, starting from the one in `states`."""
    twin, history = clone(states), np.empty(len(buttons), states.dtype)
    keys, words, rows = np.array(buttons, np.uint8), as_int64(twin), as_int64(history)
    counts = np.zeros(2, np.int64)
    loops.play(twin, rules, keys, *_NO_LEDGER, words, rows, counts)
    if (played := counts[0]) < len(keys):
        timed = machine_of(twin.dtype).timed(twin)
        loops.play(timed, rules, keys[played:], *_NO_LEDGER, words, rows[played:], counts)
    return history
