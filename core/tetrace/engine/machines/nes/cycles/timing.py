"""What the runtime asks about the count: when it is needed, and how a given state starts it."""

from collections.abc import Callable, Mapping
from typing import Any

from tetrace.engine.compile.records import LONG, Int, Records, checked
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.timing import Timing
from tetrace.engine.machines.nes.cycles import reasons  # noqa: F401 (so that the ledger knows them)
from tetrace.engine.machines.nes.cycles.state import (
    COUNTED,
    DEFERRED,
    DISPLAYS,
    JITTERS,
    MUSIC_OFF,
    NO_TUNE,
    TIMED_LEVEL,
)
from tetrace.engine.machines.nes.rules import FCEUX, Rules
from tetrace.engine.machines.nes.state import A_TYPE, State
from tetrace.errors import TetraceError, quote, require_int

# Ten lines take three clears, and each of those 27 frames or more.
FRAMES_A_LEVEL = 64
_DEFAULTS = {
    **{"frame": 0, "jitter": 0, "music": 1, "fast": 0, "position": None, "effect": 0, "age": 0},
    **{"restore": 0, "tally": (0, 0, 0, 0), "stale": ()},
}


def load_step() -> Any:
    """The timed step. Importing it reads the tables, which ordinary play never needs."""
    from tetrace.engine.machines.nes.cycles.frame import timed_step

    return timed_step


def _forecast(name: str) -> Callable[..., Any]:
    """A function of `forecast`, which is imported as late as the timed step is."""

    def call(*arguments: Any) -> Any:
        from tetrace.engine.machines.nes.cycles import forecast

        return getattr(forecast, name)(*arguments)

    return call


def plain_frames(states: Records, r: Rules) -> int:
    """For how many frames the plain step is sure to be right for all these games."""
    if not r.overruns:
        return LONG
    if states["timed"].any() or (states["count"] == DEFERRED).any():
        return 0
    # A level may be about to end; a new game, which the menus can start, begins on 19 at most.
    return max(TIMED_LEVEL - 1 - int(states["level"].max(initial=19)), 0) * FRAMES_A_LEVEL


def countable(s: State) -> bool:
    """Whether playing its input again from power-on would give this game its count."""
    return bool(s.count == DEFERRED)


def give(s: Any, r: Rules, timing: Any) -> None:
    """Start the count from values that hold just before the game's next frame."""
    from tetrace.engine.machines.nes.cycles import clock, sound, tables

    if not isinstance(timing, Mapping):
        raise TetraceError(f"it must give values by name, such as jitter, not {quote(timing)}")
    text.refuse_others(timing, list(_DEFAULTS))
    if not r.overruns or r.hardware != FCEUX or s.game_type != A_TYPE:
        raise TetraceError("it applies only to an A-type game with overruns, on hardware fceux")
    given = _DEFAULTS | dict(timing)

    def number(name: str, low: int, high: int) -> int:
        value = given[name]
        return require_int(
            name, int(value) if high == 1 and type(value) is bool else value, low, high
        )

    clock.set_jitter(s, r, number("frame", 0, LONG), number("jitter", 0, JITTERS - 1))
    s.music = number("music", 1, MUSIC_OFF)
    s.fast_music, s.tune_restore = number("fast", 0, 1), number("restore", 0, 1)
    s.tally = checked("tally", given["tally"], Int(0, 9, (4,)))

    if given["position"] is None:
        s.tune_position = NO_TUNE
    elif s.music == MUSIC_OFF:
        raise TetraceError(f"position must be null, since music {MUSIC_OFF} is off")
    else:
        length = int(tables.TUNE_SPANS[r.pal, s.music - 1, s.fast_music, 1])
        s.tune_position = number("position", 0, length - 1)

    s.effect = number("effect", 0, sound.LINE_CLEAR)
    updates = int(sound.STEP_COUNTS[s.effect] * sound.PERIODS[s.effect, r.pal])
    if s.effect and not updates:
        raise TetraceError(f"effect {s.effect} is not one that the game plays")
    s.effect_age = number("age", 0, updates - 1 if s.effect else 255)

    if not isinstance(given["stale"], list | tuple):
        raise TetraceError(f"stale must be a list of displays, not {quote(given['stale'])}")
    s.stale = sum({1 << text.read_name("stale", name, DISPLAYS) for name in given["stale"]})
    s.count, s.timed = COUNTED, 1


TIMING = Timing(
    step=load_step,
    plain_frames=plain_frames,
    countable=countable,
    give=give,
    clears_now=_forecast("clears_now"),
    position_odds=_forecast("position_odds"),
    typical_odds=_forecast("typical_odds"),
)
