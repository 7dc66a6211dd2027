"""The odds of `score` frames that are still to come, for `tetrace crash`.

Each question becomes a set of equally likely states, which differ in what cannot be known
beforehand, and every one of those is tried under every case of `odds`.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.timing import Clear
from tetrace.engine.machines.nes.cycles.frame import begin_frame
from tetrace.engine.machines.nes.cycles.odds import weigh_nes_cases
from tetrace.engine.machines.nes.cycles.reasons import unpack_counts
from tetrace.engine.machines.nes.cycles.rounds import begin_score
from tetrace.engine.machines.nes.cycles.sound import TEMPO_ROW
from tetrace.engine.machines.nes.cycles.state import IDLE, UNKNOWN
from tetrace.engine.machines.nes.falling import LAST_TURN
from tetrace.engine.machines.nes.frame import CLEAR_STEPS
from tetrace.engine.machines.nes.scoring import add_lines
from tetrace.engine.machines.nes.state import A_TYPE, ABOVE, CLEAR, GAME, HEIGHT, PLAY, SCORE
from tetrace.errors import TetraceError

# States of the LFSR whose next two steps shift in each pair of bits.
REGISTERS = (0x8000, 0x8002, 0x8004, 0x8006)
FLASH_FRAMES = (0, 4)  # the frame counters, modulo 8, on which a clear's animation can end
_BEFORE_THE_TICK = {
    **{"screen": GAME, "task": PLAY, "live": 1, "animation": CLEAR_STEPS - 1, "y": HEIGHT - 2},
    **{"count": UNKNOWN, "stage": IDLE, "redraw": 0, "held": 0, "cycles": 0, "tick_extra": 0},
    **{"stale": 0, "sound_in_doubt": 0},
}


@kernel
def weigh_states(states: Records, rules: Records, counts: Any) -> None:
    """The packed counts of the outcomes of each state's next frame, which is a `score` frame."""
    for number in range(len(states)):
        s, r = states[number], rules[0]
        begin_frame(s, 0)
        begin_score(s, r)
        counts[number] = weigh_nes_cases(s, r)[0]


def _first_lines() -> dict[int, int]:
    """The line count at which each level begins, in a game from level 19 or any from 16 on."""
    first, lines, level = dict.fromkeys(range(20), 0), 0, 19
    while level < 255:
        lines, level = add_lines(lines, level, 10)
        first.setdefault(level, lines)
    return first


FIRST_LINES = _first_lines()


def _variations(clear: Clear, **known: Sequence[Any]) -> Iterator[dict[str, Any]]:
    """Every combination of the values that each field may have."""
    fields = {"rng": REGISTERS, "frame_counter": FLASH_FRAMES[: 1 + (clear.rows == 4)], **known}
    fields |= {"cleared": [clear.rows], "shown": [not clear.rows], "preview": [clear.preview]}
    fields |= {"phase": [CLEAR if clear.rows else SCORE], "drop_points": [clear.soft_drop + 1]}
    for values in itertools.product(*fields.values()):
        yield dict(zip(fields, values, strict=True))


def _gone_rows(top: int, rows: int) -> list[int]:
    return [top + 1 + row if row < rows else 0 for row in range(4)]


def _weigh(state: Records, rules: Records, variations: list[dict[str, Any]]) -> dict[str, float]:
    if not rules[0].overruns or state[0].game_type != A_TYPE:
        raise TetraceError("overruns are modelled only for A-type, where the rule overruns is set")
    states = np.empty(len(variations), state.dtype)
    as_int64(states)[:] = as_int64(state)
    for name, value in _BEFORE_THE_TICK.items():
        states[name] = value
    for name in variations[0]:
        states[name] = [each[name] for each in variations]
    packed = np.zeros(len(states), np.int64)
    weigh_states(states, rules, packed)
    counts = unpack_counts(packed)
    total = sum(counts.values())
    return {name.replace(" ", "_"): count / total for name, count in counts.items()}


def typical_odds(state: Records, rules: Records, clear: Clear) -> dict[str, float]:
    """The odds for a clear of the bottom rows of a low stack, with the score of `state`."""
    first, rows = max(FIRST_LINES[clear.level], 10), clear.rows
    known: dict[str, Sequence[Any]] = {
        "level": [(clear.level - clear.level_up) % 256],
        "lines": range(first - rows, first) if clear.level_up else range(first, first + 10 - rows),
        "gone_rows": [_gone_rows(HEIGHT - rows, rows)],
        "tally": [[9 * clear.tenth] * 4],
    }
    if not rows:  # the piece is drawn then, and some take longer
        known |= {"lines": [first], "piece": range(len(PIECES)), "turn": [0]}
    return _weigh(state, rules, list(_variations(clear, **known)))


def clears_now(s: Any, soft_drop: int) -> Iterator[Clear]:
    """What it would be to clear each number of rows with the piece in play."""
    for rows in range(5):
        level = add_lines(int(s.lines), int(s.level), rows)[1]
        tenth = bool(rows and s.tally[rows - 1] == 9)
        yield Clear(level, rows, bool(level != s.level), soft_drop, bool(s.preview), tenth)


def position_odds(state: Records, rules: Records, clear: Clear) -> dict[str, float]:
    """The odds for a clear in this position, wherever in the stack it is made."""
    s, rows = state[0], clear.rows
    stack = s.rows[ABOVE : ABOVE + HEIGHT]
    highest = min(int(np.argmax(stack != 0)) if stack.any() else HEIGHT, HEIGHT - rows)
    turns = [0] if rows else range(LAST_TURN[s.piece] + 1)
    variations: list[dict[str, Any]] = []
    for top in range(highest, HEIGHT - rows + 1) if rows else [0]:
        after = clone(state)[0].rows
        if top + rows > TEMPO_ROW:  # the rows above the clear come down into the tempo's row
            after[TEMPO_ROW + ABOVE] = stack[TEMPO_ROW - rows]
        board = {"rows": [after], "gone_rows": [_gone_rows(top, rows)]}
        variations += _variations(clear, **board, turn=turns, fast_music=[stack[TEMPO_ROW] != 0])
    return _weigh(state, rules, variations)
