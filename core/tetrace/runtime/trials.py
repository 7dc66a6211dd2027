"""Many rows of buttons, played at once on all cores."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, as_int64, dtype_of
from tetrace.engine.contract.machine import Machine
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import new_logs
from tetrace.engine.run.trials import Outcome, try_buttons
from tetrace.errors import TetraceError
from tetrace.runtime.devices.cpu import thread_count
from tetrace.runtime.stepper import Stepper

_WORTH_A_THREAD = 1 << 14  # frames
_NO_MASKS = np.empty((0, 3), np.int64)
_NO_ENDS = np.empty((0, 0), np.int64)


def as_rows(rows: list[bytes]) -> Buttons:
    """One array, in which each row's last frame goes on to the end."""
    width = max(map(len, rows))
    padded = bytearray().join(row.ljust(width, row[-1:]) for row in rows)
    return np.frombuffer(padded, np.uint8).reshape(len(rows), width)


def played_dtype(machine: Machine, states: Records) -> np.dtype[Any]:
    """The type under which to play on from a state: it tells compiled code to count cycles."""
    return (machine.timed(states) if states["timed"][0] else states).dtype


class Trials:
    """Plays buttons under the rules of one game, which it leaves as it is."""

    def __init__(self, stepper: Stepper, threads: int | None) -> None:
        if stepper.get("in_menus") or stepper.get("over"):
            when = "the game is over" if stepper.get("over") else "no game has begun"
            raise TetraceError(f"there is no piece to play: {when} by then")
        self._rules, self._dtype = stepper.rules, stepper.states.dtype
        self._played_dtype = played_dtype(stepper.machine, stepper.states)
        self._threads = thread_count(threads)

    def play(
        self,
        states: Records,
        parents: NDArray[np.integer] | None,
        buttons: Buttons,
        *,
        frames: int,
        locks: int,
        until_spawn: bool = False,
        masks: NDArray[np.int64] = _NO_MASKS,
        keep: bool = False,
    ) -> tuple[Records, Records]:
        """The outcome of each row and, with `keep`, its last state. See `try_buttons`.

        Without `parents`, every row starts from the first state.
        """
        count = len(buttons)
        origins = np.zeros(count, np.int32) if parents is None else np.array(parents, np.int32)
        outcomes = np.empty(count, dtype_of(Outcome))
        ends = np.empty(count if keep else 0, self._dtype)

        def work(part: slice) -> None:
            own = np.empty(1, self._played_dtype)
            tools = own, self._rules, new_logs(wanted=False), as_int64(own), as_int64(states)
            rows = origins[part], buttons[part], frames, locks, until_spawn, masks
            results = outcomes[part], as_int64(ends)[part] if keep else _NO_ENDS
            with np.errstate(over="ignore"):
                try_buttons(*(tools + rows + results))

        threads = min(self._threads, count * min(frames, 64) // _WORTH_A_THREAD)
        if threads < 2:
            work(slice(None))
            return outcomes, ends
        parts = [slice(count * n // threads, count * (n + 1) // threads) for n in range(threads)]
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, parts))
        return outcomes, ends
