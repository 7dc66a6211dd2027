"""The Famicom trace's columns, its supplied lists, and a start state given under column names."""

from collections.abc import Mapping
from typing import Any

from tetrace.engine.compile.records import Records, annotations
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES, TURNS
from tetrace.engine.machines.bps import state
from tetrace.engine.machines.bps.rules import Rules
from tetrace.engine.machines.bps.scoring import bank_of
from tetrace.engine.machines.bps.state import HEADINGS, HEIGHT, LIST_BITS, State
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.engine.parts.supply import piece_number
from tetrace.errors import TetraceError, quote, require_int

_DAS_WORDS = {"idle": state.DAS_IDLE, "charged": state.DAS_CHARGED}
_DAS_SPELLINGS = {das: word for word, das in _DAS_WORDS.items()}
_PLAIN_NUMBERS = ("x", "y", "preview", "may_turn", "may_drop")
_OTHER_KEYS = (
    *("phase", "piece", "orientation", "next", "next_orientation", "score", "lines", "stage"),
    *("round", "lives", "board", "entry_frames_left", "das", *HEADINGS),
)


def encode_draw(entry: Any) -> list[int]:
    """A piece and its orientation, such as `["T", 2]`; a letter alone is in orientation 0."""
    letter, turn = entry if isinstance(entry, list | tuple) and len(entry) == 2 else (entry, 0)
    return [piece_number(letter) * TURNS + require_int("its orientation", turn, 0, TURNS - 1)]


def encode_board(entry: Any) -> list[int]:
    """New garbage, spelt as the column `board` is."""
    return text.read_rows("it", entry, HEIGHT)


def encode_interlude(entry: Any) -> list[int]:
    """The frames of an interlude. The last round's can last any time."""
    return list(divmod(require_int("it", entry, 1, (1 << 2 * LIST_BITS) - 1), 1 << LIST_BITS))


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    phase, shown = history["phase"], history["shown"] == 1
    rows = history["rows"][:, :HEIGHT]
    changed = text.differs(rows, before["rows"][:, :HEIGHT]) | (before["frame"] == 0)
    shifting = (phase <= state.STALLED) & ((history["buttons"] & (LEFT | RIGHT)) != 0)
    das = text.spell(history["das"], lambda das: _DAS_SPELLINGS.get(das, str(das)))
    return {
        "phase": text.named(phase, state.PHASES),
        "piece": text.only(shown, text.named(history["piece"], PIECES)),
        "orientation": text.only(shown, text.spell(history["turn"])),
        "x": text.only(shown, text.spell(history["x"])),
        "y": text.only(shown, text.spell(history["y"])),
        "next": text.named(history["next"], PIECES),
        "score": text.spell(history["score"]),
        "lines": text.spell(history["lines"]),
        "stage": text.spell(history["level"]),
        "round": text.spell(history["round_number"]),
        "lives": text.spell(history["lives"]),
        **{name: text.spell(history["unpaid"][:, index]) for index, name in enumerate(HEADINGS)},
        "board": text.sparse(changed, rows, text.spell_rows),
        "next_orientation": text.spell(history["next_turn"]),
        "preview": text.spell(history["preview"]),
        "fall_timer": text.only(phase == state.FALLING, text.spell(history["fall_timer"])),
        "das": text.only(shifting, das),
    }


def options_in(given: Mapping[str, Any]) -> dict[str, Any]:
    """The round of a given state."""
    return {"round": given["round"]} if "round" in given else {}


def restore(s: Any, r: Rules, given: Mapping[str, Any]) -> None:
    """Take on a state in which a piece has spawned. Keys that are left out are as in a new game."""

    def number(name: str, default: int, low: int, high: int) -> int:
        return require_int(name, given.get(name, default), low, int(high))

    text.refuse_others(given, _PLAIN_NUMBERS + _OTHER_KEYS)
    text.read_name("phase", given["phase"], ["entry"])
    fields = annotations(State)
    text.read_numbers(s, given, {name: fields[name] for name in _PLAIN_NUMBERS})
    for name in ("piece", "next"):
        s[name] = text.read_name(name, given.get(name, PIECES[s[name]]), PIECES)
    s.turn = number("orientation", s.turn, 0, TURNS - 1)
    s.next_turn = number("next_orientation", s.next_turn, 0, TURNS - 1)
    s.score = number("score", 0, 0, r.highest_score)
    s.lines = number("lines", 0, 0, r.highest_lines)
    s.level = number("stage", 0, 0, r.highest_level)
    s.lives = number("lives", s.lives, 1, 99)
    s.wait = number("entry_frames_left", s.wait, 1, 255)
    s.unpaid[:] = [number(name, 0, 0, 9999) for name in HEADINGS]
    s.banked = bank_of(s, r)
    das = given.get("das", "idle")
    if isinstance(das, str) and das not in _DAS_WORDS:
        raise TetraceError(f"das must be idle, charged or a number, not {quote(das)}")
    s.das = _DAS_WORDS[das] if isinstance(das, str) else require_int("das", das, 1, 255)
    if "board" in given:
        s.rows[:HEIGHT] = text.read_rows("board", given["board"], HEIGHT)
    s.adrift = 1


def check(s: State, r: Rules) -> None:
    """Refuse what the console cannot reach and the engine should not run."""
    pose = s.piece * TURNS + s.turn
    if not (r.min_x[pose] <= s.x <= r.max_x[pose] and r.min_y[pose] <= s.y <= r.max_y[pose]):
        raise TetraceError(f"the piece is outside the field, at x {s.x}, y {s.y}")
    if s.steps_left and (s.phase != state.TALLY or s.heading == state.DROPS):
        raise TetraceError("steps_left must be 0 unless a tally is paying for a clear")
    if s.banked != bank_of(s, r):
        raise TetraceError("banked disagrees with unpaid and steps_left")
