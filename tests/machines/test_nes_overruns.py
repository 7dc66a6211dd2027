"""NES overruns: measured cycle counts, the count from power-on, and odds where it is unknown.

That the recordings' rows are written again is tested in test_recorded.py.
"""

import csv
import functools
import json
import lzma
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import RECORDED, random_buttons
from tetrace.engine.compile.records import annotations
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.nes import scoring, state
from tetrace.engine.machines.nes.cycles import jumps
from tetrace.engine.machines.nes.cycles import state as count
from tetrace.engine.machines.nes.cycles.timing import give
from tetrace.engine.parts.buttons import to_keys
from tetrace.runtime.stepper import stepper_of

TRACES = sorted(RECORDED.glob("nes-*/cycle-level/*.csv.xz"))
REBIRTH = RECORDED / "nes-ntsc" / "cycle-level" / "ntsc-rebirth.csv.xz"
DROP = tetrace.parse_buttons("D .*60")
SOUND = ("music", "fast", "position", "effect", "age", "restore")


@functools.cache
def header(path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return json.loads(file.readline()[2:])


@functools.cache
def rebirth():
    return tetrace.read_movie(REBIRTH).buttons


def single(level, lines):
    """A start in which an I falls into a single, with the score at the cap."""
    return {
        "level": level,
        "lines": lines,
        "score": 999_999,
        "board": ["###....###"],
        "pieces": "I" * 99,
    }


def crash_of(s):
    return f"{s.jump} {jumps.KINDS[s.place]}"


@pytest.mark.parametrize("path", TRACES, ids=lambda path: path.name[:-7])
def test_a_recording_crashes_on_its_frame_and_nowhere_else(path):
    game, crash = tetrace.replay(path, extra=1), header(path).get("crash")
    assert game.exact
    assert game.crash == (crash and crash["frame"])
    assert [e.frame for e in game.events if e.kind == "crash"] == [game.crash] * bool(crash)
    if crash:
        assert game.over
        assert crash_of(stepper_of(game).states[0]) == f"{crash['jump']} {crash['kind']}"


@pytest.mark.parametrize(
    "path", [path for path in TRACES if "finish" in header(path)], ids=lambda path: path.name[:-7]
)
def test_each_frame_finishes_on_the_measured_cycle(path):
    given = header(path)
    keywords = {name: given.get(name) for name in ("start", "timing", "game_genie")}
    stepper = stepper_of(tetrace.new(given["variant"], **keywords))
    stepper.states["timed"] = 1
    buttons = tetrace.read_movie(path).buttons
    states = np.concatenate([after for after, _ in stepper.record(buttons)])
    measured = np.array([finish or 0 for finish in given["finish"]])
    known = (states["count"] == count.COUNTED) & (measured > 0)
    assert known.sum() >= 20
    assert np.array_equal(states["cycles"][known], measured[known])


def set_up(case, blank):
    game = blank.copy()
    s, r = stepper_of(game).states[0], game.variant.rules[0]
    for name in ("level", "cleared", "drop_points", "y", "preview", "frame_counter"):
        s[name] = int(case[name])
    s.phase, s.animation, s.redraw, s.fall_timer = state.PHASES.index(case["phase"]), 4, 0, 0
    s.lines = int(case["lines"][:2], 16) * 100 + int(case["lines"][2:])
    s.score_digits, s.rng, s.held = (
        int(case["score"], 16),
        int(case["rng"], 16),
        to_keys(case["held"]),
    )
    s.score, s.shown = scoring.value_of(s.score_digits), case["piece"] != "-"
    s.gone_rows = [int(row) + 1 for row in case["rows"].split()]
    if s.shown:
        s.piece, s.turn = PIECES.index(case["piece"]), int(case["orientation"])
    if case["row5"]:
        s.rows[5 + state.ABOVE] = 1 << int(case["row5"])
    timing = {name: int(case[name]) if case[name] else None for name in ("frame", "jitter", *SOUND)}
    give(s, r, timing | {"tally": [int(case["tally"])] * 4})
    return game, s


def test_every_measured_score_frame():
    with lzma.open(RECORDED / "nes-score-frames.csv.xz", "rt", encoding="ascii") as file:
        cases = list(csv.DictReader(file))
    blanks = {name: tetrace.new(name) for name in ("nes-ntsc", "nes-pal")}
    assert len(cases) == 10_498
    for case in cases:
        game, s = set_up(case, blanks[case["variant"]])
        buttons = [letters.strip("-") for letters in case["buttons"].split()] + [""]
        finishes = case["finish"].split()
        for letters, finish in zip(buttons, finishes, strict=False):
            game.step(letters)
            assert finish == "-" or (s.stage, s.cycles) == (count.IDLE, int(finish)), case
        row = {
            "screen": state.SCREENS[s.screen],
            "phase": state.PHASES[s.phase],
            "score": f"{s.score_digits:06X}",
            "lines": f"{scoring.line_digits(s.lines):04X}",
            **{name: str(s[name]) for name in ("level", "fall_timer", "redraw")},
        }
        assert row == {name: case[f"end_{name}"] for name in row}, case
        if case["stop"] and not game.over:
            game.step(buttons[len(finishes)])
        stop = f"undefined {game.warnings[0].frame}" if game.over and game.crash is None else ""
        assert case["stop"] == (stop if game.crash is None else f"crash {game.crash} {crash_of(s)}")


def test_the_count_outlasts_steps_copies_saves_and_pickles(tmp_path):
    buttons, whole = rebirth(), tetrace.new("nes", start="power-on")
    whole.run(buttons[:150_000])
    game = tetrace.new("nes", start="power-on")
    for keys in buttons[:400]:
        game.step(int(keys))
    game = game.copy()
    game.run(buttons[400:50_000])
    game.save(tmp_path / "game.json")
    game = tetrace.load(tmp_path / "game.json")
    lost = next(entry.frame for entry in whole.events if entry.quirk == "lost-frame")
    game.run(buttons[50_000:lost])
    assert stepper_of(game).get("stage") != count.IDLE
    game = pickle.loads(pickle.dumps(game))
    game.run(buttons[lost:150_000])
    assert game.exact and game.events == whole.events
    assert stepper_of(game).states.tobytes() == stepper_of(whole).states.tobytes()


def test_without_its_input_a_saved_game_has_only_odds(tmp_path):
    game, path = tetrace.new("nes", start="power-on"), tmp_path / "game.json"
    game.run(rebirth()[:50_000])
    game.save(path)
    saved = json.loads(path.read_text(encoding="utf-8"))
    del saved["input"]
    path.write_text(json.dumps(saved), encoding="utf-8")
    game = tetrace.load(path)
    game.run(rebirth()[50_000:140_000])
    assert not game.exact and game.warnings[0].level > count.TIMED_LEVEL


def test_on_a_console_the_count_is_not_used():
    game = tetrace.new("nes", start="power-on", hardware="console")
    game.run(rebirth()[:140_000])
    assert not game.exact


@pytest.mark.parametrize("hardware", ["fceux", "console"])
def test_a_crash_that_no_jitter_avoids_is_exact(hardware):
    game = tetrace.new("nes", **single(154, 1489), hardware=hardware)
    game.run(DROP)
    assert (game.crash, game.over, game.exact, game.level) == (45, True, True, 155)
    assert stepper_of(game).scene().banner == "CRASH"
    game.reset()
    game.run(np.zeros(20, np.uint8))
    assert stepper_of(game).scene().banner == "LEGAL"


@pytest.mark.parametrize(("hardware", "odds"), [("fceux", 0.5), ("console", 0.75)])
def test_an_unknown_jitter_is_drawn_with_the_right_odds(hardware, odds):
    crashes = 0
    for seed in range(2, 60_002, 300):
        game = tetrace.new("nes", **single(157, 1510), seed=seed, hardware=hardware)
        game.run(DROP)
        crashes += game.crash is not None
        assert not game.exact
        assert "crash " in game.warnings[0].reason and "lost frame " in game.warnings[0].reason
    assert crashes / 200 == pytest.approx(odds, abs=0.1)


def test_timing_decides_what_the_odds_leave_open():
    def crashes(jitter):
        game = tetrace.new("nes", **single(157, 1510), timing={"jitter": jitter})
        game.run(DROP)
        assert game.exact
        return game.crash is not None

    assert 2 <= sum(map(crashes, range(6))) <= 4


@pytest.mark.parametrize(("level", "exact"), [(120, True), (140, False)])
def test_an_unknown_sound_is_warned_of_only_where_it_could_matter(level, exact):
    game = tetrace.new("nes", **single(level, 0))
    game.run(DROP)
    assert (game.lines, game.exact) == (1, exact)


def test_what_is_not_defined_stops_the_game_and_says_so():
    game = tetrace.new("nes", **single(162, 1560), timing={})
    game.run(tetrace.parse_buttons("D .*50 S .*50"))
    assert (game.over, game.crash, game.exact) == (True, None, False)
    assert (game.warnings[0].frame, "not defined" in game.warnings[0].reason) == (51, True)


def test_b_type_overruns_are_not_passed_off_as_exact():
    game = tetrace.new("nes", **single(200, 25), mode="B")
    game.run(DROP)
    assert "only for A-type" in game.warnings[0].reason


@pytest.mark.parametrize(
    ("timing", "message"),
    [
        (3, "by name"),
        ({"jiter": 1}, "jitter"),
        ({"jitter": 6}, "jitter must be from 0 to 5"),
        ({"music": 2, "position": 2113}, "position must be from 0 to 2,112"),
        ({"music": 4, "position": 0}, "position must be null"),
        ({"effect": 8}, "effect 8"),
        ({"effect": 3, "age": 2}, "age must be"),
        ({"tally": [0, 0, 10, 0]}, "tally"),
        ({"stale": ["board"]}, "stale must be one of"),
    ],
)
def test_bad_timing_is_refused(timing, message):
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.new("nes", timing=timing)


@settings(max_examples=40)
@given(
    variant=st.sampled_from(["nes-ntsc", "nes-pal"]),
    seed=st.integers(2, 0xFFFF),
    level=st.integers(0, 110),
)
def test_counting_changes_nothing_where_no_frame_can_overrun(variant, seed, level):
    start = {"level": level, "seed": seed, "score": 999_999, "board": ["###....###"] * 6}
    plain, counted = tetrace.new(variant, **start), tetrace.new(variant, **start, timing={})
    for game in (plain, counted):
        game.run(random_buttons(seed, 3000))
    assert plain.events == counted.events
    ours, theirs = (stepper_of(game).states[0] for game in (plain, counted))
    rules = set(ours.dtype.names) - set(count.Count.__annotations__) - {"timed"}
    assert [name for name in rules if not np.array_equal(ours[name], theirs[name])] == []


@settings(max_examples=60)
@given(
    variant=st.sampled_from(["nes-ntsc", "nes-pal"]),
    seed=st.integers(2, 0xFFFF),
    level=st.integers(150, 255),
    cut=st.integers(0, 6),
    timing=st.sampled_from([None, {}]),
)
def test_a_game_can_be_saved_in_the_middle_of_any_overrun(variant, seed, level, cut, timing):
    game = tetrace.new(variant, **single(level, 1509), seed=seed, timing=timing)
    buttons = np.concatenate([DROP[:43], random_buttons(seed, 200)])
    game.run(buttons[: 43 + cut])
    twin = pickle.loads(pickle.dumps(game))
    for each in (game, twin):
        each.run(buttons[43 + cut :])
    assert game.events == twin.events
    assert sum(entry.points for entry in game.ledger) == game.score


@settings(max_examples=60)
@given(data=st.data(), variant=st.sampled_from(["nes-ntsc", "nes-pal"]), seed=st.integers(0, 999))
def test_any_count_that_a_saved_game_may_hold_is_safe_to_play(data, variant, seed):
    stepper = stepper_of(tetrace.new(variant, level=200, score=999_999, timing={}))
    stepper.compiled = False  # plain Python checks every index
    fields, s = annotations(state.State), stepper.states[0]
    for name in (*count.Count.__annotations__, "phase", "task", "cleared", "redraw", "wait"):
        s[name] = data.draw(st.integers(fields[name].low, min(fields[name].high, 1 << 24)), name)
    with np.errstate(over="ignore"):
        stepper.run(random_buttons(seed, 6))
    assert stepper.frame == 6
