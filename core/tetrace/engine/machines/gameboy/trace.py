"""The Game Boy trace's columns, and a start state given under their names."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records, annotations
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES, TURNS
from tetrace.engine.machines.gameboy import state
from tetrace.engine.machines.gameboy.rules import Rules
from tetrace.engine.machines.gameboy.scoring import bank_of, row_frames
from tetrace.engine.machines.gameboy.state import ABOVE, HEIGHT, State
from tetrace.engine.parts.buttons import to_keys
from tetrace.errors import TetraceError, error_context, require_int

_OPTIONS = ("mode", "heart", "height", "music")
_PLAIN_NUMBERS = (
    *("x", "y", "level", "das", "fall_timer", "soft_drop", "paused", "preview_hidden", "timer"),
    *("drop_timer", "down_latch", "spawn_locks", "clears", "drop_total", "level_lines"),
)
_OTHER_KEYS = (
    *("phase", "step", "piece", "orientation", "next", "queued", "score", "lines", "active"),
    *("held", "board", "above"),
)


def _spell_rows(rows: Any) -> str:
    return text.spell_rows(np.atleast_1d(rows)).lower()


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""

    def plain(*names: str) -> dict[str, text.Column]:
        return {name: text.spell(history[name]) for name in names}

    field = slice(ABOVE, ABOVE + HEIGHT)
    rows = history["rows"][:, field]
    singles, doubles, triples, tetrises = (text.spell(counts) for counts in history["clears"].T)
    return {
        "phase": text.named(history["phase"], state.PHASES),
        "piece": text.named(history["piece"], PIECES),
        "orientation": text.spell(history["turn"]),
        **plain("x", "y"),
        "next": text.named(history["next"], PIECES),
        **plain("score", "lines", "level", "das", "fall_timer", "soft_drop"),
        "board": text.sparse(text.differs(rows, before["rows"][:, field]), rows, _spell_rows),
        "queued": text.named(history["queued"], PIECES),
        "active": text.spell(history["awake"]),
        **plain("paused", "preview_hidden", "timer", "step", "drop_timer", "down_latch"),
        **plain("spawn_locks"),
        "clears": singles + "/" + doubles + "/" + triples + "/" + tetrises,
        **plain("drop_total"),
        "above": text.spell(history["rows"][:, 0], _spell_rows),
        **plain("level_lines"),
    }


def options_in(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a given state. The menu remembers a height in A-type too, to no effect."""
    options = {name: given[name] for name in _OPTIONS if name in given}
    if options.get("mode") in ("A", "a"):
        options.pop("height", None)
    return options


def restore(s: Any, r: Rules, given: Mapping[str, Any]) -> None:
    """Take on a state in which a piece is falling. Keys that are left out are as in a new game."""
    text.refuse_others(given, _OPTIONS + _PLAIN_NUMBERS + _OTHER_KEYS)
    text.read_name("phase", given["phase"], ["falling"])
    require_int("step", given.get("step", 0), 0, 0)
    fields = annotations(State)
    text.read_numbers(s, given, {name: fields[name] for name in _PLAIN_NUMBERS})
    if "fall_timer" not in given and r.mode == state.A_TYPE:
        s.fall_timer = row_frames(s, r) - 1
    for name in ("piece", "next", "queued"):
        s[name] = text.read_name(name, given.get(name, PIECES[s[name]]), PIECES)
    s.turn = require_int("orientation", given.get("orientation", 0), 0, TURNS - 1)
    s.awake = require_int("active", given.get("active", 1), 0, 1)
    s.score = require_int("score", given.get("score", 0), 0, int(r.highest_score))
    s.lines = require_int("lines", given.get("lines", s.lines), 0, int(r.highest_lines))
    s.banked = bank_of(s, r)
    with error_context("held"):
        s.buttons = to_keys(given.get("held", ""))
    if "board" in given:
        s.rows[ABOVE : ABOVE + HEIGHT] = text.read_rows("board", given["board"], HEIGHT)
    if "above" in given:
        s.rows[:ABOVE] = text.read_rows("above", given["above"], ABOVE)
    s.adrift = 1


def upgrade(fields: dict[str, Any], version: int, r: Rules) -> None:
    """Version 1 of the state left the mode and heart mode to the rules."""
    fields.update(mode=int(r.mode), heart=int(r.heart))


def check(s: State, r: Rules) -> None:
    """Refuse what the console cannot reach and the engine should not run."""
    if (s.mode, s.heart) != (r.mode, r.heart):
        raise TetraceError("mode and heart disagree with the settings")
    check_play(s, r)


def check_play(s: State, r: Rules) -> None:
    """The part of `check` that holds from power-on too."""
    if s.phase == state.FALLING:
        if not s.awake and not s.paused:
            raise TetraceError("a falling piece must be active unless the game is paused")
        pose = s.piece * TURNS + s.turn
        if not (r.min_x[pose] <= s.x <= r.max_x[pose] and r.min_y[pose] <= s.y <= r.max_y[pose]):
            raise TetraceError(f"the piece is outside the field, at x {s.x}, y {s.y}")
    if s.banked != (0 if s.phase == state.GAME_OVER else bank_of(s, r)):
        raise TetraceError("banked disagrees with clears and drop_total")
