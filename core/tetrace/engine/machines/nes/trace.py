"""The NES trace's columns, and a start state given under their names."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records, annotations
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.nes import state
from tetrace.engine.machines.nes.cycles.state import COUNTED, TIMED_LEVEL
from tetrace.engine.machines.nes.falling import LAST_TURN
from tetrace.engine.machines.nes.field import mirror_tiles, set_tile, unpack
from tetrace.engine.machines.nes.randomizer import OFFSETS
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.scoring import line_digits, value_of, watch_level
from tetrace.engine.machines.nes.setup import BOOT_LAGS
from tetrace.engine.machines.nes.state import ABOVE, HEIGHT, WIDTH, State
from tetrace.engine.parts.board import grid
from tetrace.engine.parts.buttons import SPELLINGS, to_keys
from tetrace.errors import TetraceError, quote, require_int

TILE_MARKS = ".123#"
_TO_MARKS = bytes.maketrans(bytes(range(5)), TILE_MARKS.encode())
_PLAIN_NUMBERS = (
    *("frame_counter", "spawn_count", "das", "drop_points", "cleared", "start_level", "height"),
    *("preview", "x", "y", "level", "fall_timer", "soft_drop", "redraw"),
)
_OTHER_KEYS = (
    *("screen", "phase", "game_type", "piece", "orientation", "next", "rng", "score", "lines"),
    *("held", "statistics", "board", "tiles"),
)
_COUNTED_SCREENS = (*range(state.LEGAL, state.GAME_LOAD + 1), state.GAME, state.PAUSE)


def _spell_count(count: int) -> str:
    return f"{line_digits(count):04X}"


def _spell_tiles(lines: Any) -> str:
    return unpack(lines).tobytes()[: state.CELLS].translate(_TO_MARKS).decode()


def _read_count(name: str, spelt: Any) -> int:
    digits = text.read_hex(name, spelt, 4)
    if not spelt[2:].isdecimal():
        raise TetraceError(f"{name} must end in two decimal digits, not {quote(spelt)}")
    return (digits >> 8) * 100 + int(spelt[2:])


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    booted, playing = history["screen"] != state.BOOT, history["screen"] >= state.GAME
    opening = playing & ((before["screen"] < state.GAME) | (before["frame"] == 0))
    # The first frame after Reset or Power has a state before it that knew nothing of them.
    lagged = ((before["lags"] & 1) == 1) | (~booted & (history["lags"] == (BOOT_LAGS >> 1)))
    shown = history["shown"] == 1

    def in_play(name: str, spelling: Any = str) -> text.Column:
        return text.only(playing, text.spell(history[name], spelling))

    def always(name: str, spelling: Any = str) -> text.Column:
        return text.only(booted, text.spell(history[name], spelling))

    def when_changed(name: str, part: slice, spelling: Any) -> text.Column:
        changed = text.differs(history[name][:, part], before[name][:, part])
        return text.sparse(opening | (playing & changed), history[name][:, part], spelling)

    return {
        "screen": text.named(history["screen"], state.SCREENS),
        "phase": in_play("phase", state.PHASES.__getitem__),
        "piece": text.only(playing, text.only(shown, text.named(history["piece"], PIECES), "-")),
        "orientation": text.only(playing, text.only(shown, text.spell(history["turn"]), "-")),
        "x": in_play("x"),
        "y": in_play("y"),
        "next": in_play("next", PIECES.__getitem__),
        "score": in_play("score_digits", "{:06X}".format),
        "lines": in_play("lines", _spell_count),
        "level": in_play("level"),
        "das": always("das"),
        "fall_timer": in_play("fall_timer"),
        "soft_drop": in_play("soft_drop"),
        "rng": always("rng", "{:04X}".format),
        "board": when_changed("rows", slice(ABOVE, ABOVE + HEIGHT), text.spell_rows),
        "lag": text.spell(lagged.astype(int)),
        "frame_counter": always("frame_counter"),
        "spawn_count": always("spawn_count"),
        "drop_points": always("drop_points"),
        "cleared": always("cleared"),
        "redraw": in_play("redraw"),
        "game_type": always("game_type", state.GAME_TYPES.__getitem__),
        "start_level": always("start_level"),
        "height": always("height"),
        "preview": always("preview"),
        "script": text.only(
            history["screen"] == state.DEMO, text.named(history["held"], SPELLINGS)
        ),
        "tiles": when_changed("tiles", slice(None), _spell_tiles),
    }


def totals(s: State) -> dict[str, Any]:
    """The piece statistics, as a recording's header has them."""
    counts = {letter: _spell_count(int(s.statistics[i])) for i, letter in enumerate(PIECES)}
    return {"final_statistics": counts}


def options_in(given: Mapping[str, Any]) -> dict[str, Any]:
    """The mode of a given state."""
    return {"mode": given["game_type"]} if "game_type" in given else {}


def restore(s: State, r: Rules, given: Mapping[str, Any]) -> None:
    """Take on a state in which a piece is falling. Keys that are left out are as in a new game."""
    text.refuse_others(given, _PLAIN_NUMBERS + _OTHER_KEYS)
    text.read_name("screen", given.get("screen", "game"), ["game"])
    text.read_name("phase", given.get("phase", "falling"), ["falling"])
    fields = annotations(State)
    text.read_numbers(s, given, {name: fields[name] for name in _PLAIN_NUMBERS})
    s.piece = text.read_name("piece", given.get("piece", PIECES[s.piece]), PIECES)
    s.next = text.read_name("next", given.get("next", PIECES[s.next]), PIECES)
    s.previous_offset = OFFSETS[s.next]
    s.turn = require_int("orientation", given.get("orientation", 0), 0, LAST_TURN[s.piece])
    s.held = s.buttons = to_keys(given.get("held", ""))
    if "rng" in given:
        s.rng = text.read_hex("rng", given["rng"], 4)
    if "score" in given:
        s.score_digits = text.read_hex("score", given["score"], 6)
        s.score = value_of(s.score_digits)
    if "lines" in given:
        s.lines = _read_count("lines", given["lines"])
    statistics = given.get("statistics", {})
    if not isinstance(statistics, Mapping):
        raise TetraceError(f"statistics must give a count for each piece, not {quote(statistics)}")
    for letter, count in statistics.items():
        s.statistics[text.read_name("statistics", letter, PIECES)] = _read_count(letter, count)
    _restore_board(s, given)
    watch_level(s, r)
    if "rng" in given:  # so that given states differ in their jitters, as seeds do
        s.jitter_seed ^= s.rng


def _restore_board(s: Any, given: Mapping[str, Any]) -> None:
    rows = text.read_rows("board", given["board"], HEIGHT) if "board" in given else None
    if "tiles" in given:
        marks = given["tiles"]
        if not isinstance(marks, str) or len(marks) != state.CELLS or marks.strip(TILE_MARKS):
            raise TetraceError(f"tiles must be {state.CELLS} characters from {TILE_MARKS}")
        for cell, mark in enumerate(marks):
            set_tile(s, cell, TILE_MARKS.index(mark))
    elif rows is not None:
        for cell in range(HEIGHT * WIDTH):
            set_tile(s, cell, rows[cell // WIDTH] >> cell % WIDTH & 1)
    mirror_tiles(s, -ABOVE, HEIGHT)
    if rows is not None and rows != s.rows[ABOVE : ABOVE + HEIGHT].tolist():
        raise TetraceError("board and tiles disagree")


def upgrade(fields: dict[str, Any], version: int, r: Rules) -> None:
    """Version 1 had no timed step, which a game saved on a high level needs at once."""
    level = fields.get("level")
    fields["timed"] = int(isinstance(level, int) and level >= TIMED_LEVEL and r.overruns != 0)


def check(s: State, r: Rules) -> None:
    """Refuse what the console cannot reach and the engine should not run."""
    if s.rng == 0 or s.rng == 1:
        raise TetraceError("rng is a dead seed: the register would stay at 0")
    if s.count == COUNTED and s.screen not in _COUNTED_SCREENS:
        raise TetraceError("cycles are not counted on this screen")
    if s.score != value_of(s.score_digits) and not s.unpaid:
        raise TetraceError("score and score_digits disagree")
    tiles = unpack(s.tiles)
    if max(tiles.max(), unpack(s.gone_tiles).max()) > state.CURTAIN_TILE:
        raise TetraceError("tiles holds a tile that the game does not have")
    if not np.array_equal(tiles[:HEIGHT] != 0, grid(s, r)):
        raise TetraceError("rows and tiles disagree")
