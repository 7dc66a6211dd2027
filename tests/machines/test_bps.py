"""BPS Famicom: values measured on the original, races, free play and the bank."""

import json
import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import RECORDED
from tetrace.engine.machines.bps.state import PHASES
from tetrace.engine.parts.buttons import to_keys
from tetrace.engine.parts.garbage import garbage_row
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of

TRACES = sorted(RECORDED.glob("bps-famicom/*.csv.xz"))
GAP = "3DF"  # a row that lacks column 4, where an upright I lands
UPRIGHT_I = {"piece": "I", "orientation": 1}


class Run:
    """A piece that spawned on frame 0, played with spans of `(buttons, first, last)`."""

    def __init__(self, *spans, frames=260, rows="", keywords=None, **state):
        start = {"phase": "entry", "piece": "T", "orientation": 0, "may_turn": 1, "may_drop": 1}
        start |= {"next": "T", "next_orientation": 0, "board": rows.zfill(60), **state}
        self.game = tetrace.new("bps", start=start, **{"pieces": "T" * 99, **(keywords or {})})
        buttons = np.zeros(frames, np.uint8)
        for letters, first, last in spans:
            buttons[first - 1 : last] |= to_keys(letters)
        histories, befores = zip(*stepper_of(self.game).record(buttons), strict=True)
        self.history, self.before = np.concatenate(histories), np.concatenate(befores)

    def changes(self, name):
        moved = (self.history[name] != self.before[name]) & (self.before["active"] == 1)
        return self.history["frame"][moved].tolist()

    def begins(self, phase):
        number = PHASES.index(phase)
        begun = (self.history["phase"] == number) & (self.before["phase"] != number)
        return self.history["frame"][begun].tolist()


def taps(letters, *frames):
    return [(letters, frame, frame) for frame in frames]


@pytest.mark.parametrize(
    ("spans", "state", "expected"),
    [
        ([], {}, {"y": [91, 171, 251]}),
        ([], {"stage": 9}, {"y": list(range(24, 220, 13)), "locks": [232]}),
        ([("R", 20, 260)], UPRIGHT_I, {"x": [20, 46, 54, 62, 70], "y": [132, 212]}),
        ([("R", 1, 260)], UPRIGHT_I, {"x": [11, 37, 45, 53, 61]}),
        (taps("R", 20), {}, {"x": [20], "y": [92, 172, 252]}),
        ([("D", 20, 59)], {}, {"turn": [20], "y": [92, 172, 252]}),
        (taps("R", 20, 22, 24, 26, 28), UPRIGHT_I, {"x": [20, 24, 28], "y": [96, 176, 256]}),
        ([*taps("A", 20), ("A", 40, 260)], {"piece": "O"}, {"y": [20, 124, 204], "locks": [20]}),
        ([*taps("A", 20), ("AD", 40, 260)], {"piece": "O"}, {"turn": [44], "locks": [20, 46]}),
        (taps("S", 20), {}, {"y": [92, 172, 252]}),
        ([("S", 20, 119)], {}, {"y": [190]}),
        (taps("T", 20, 50), {}, {"y": [130, 210]}),
    ],
)
def test_measured_moves(spans, state, expected):
    run = Run(*spans, **state)
    assert {name: run.changes(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("spans", "state", "spawn", "banked"),
    [
        ([], {"stage": 9}, 244, 0),
        (taps("A", 20), {"piece": "O"}, 33, 18),
        ([("A", 20, 99)], {"piece": "O"}, 100, 18),
        (taps("A", 20), {**UPRIGHT_I, "rows": GAP}, 85, 57),
        (taps("A", 20), {**UPRIGHT_I, "rows": GAP * 4}, 85, 1217),
    ],
)
def test_measured_locks(spans, state, spawn, banked):
    run = Run(*spans, **state)
    assert (run.begins("entry"), run.game.banked, run.game.score) == ([spawn], banked, 0)


@pytest.mark.parametrize(
    ("state", "frames", "score"),
    [
        ({"rows": GAP, "lines": 24}, {"tally": [84], "setup": [235], "entry": [253]}, 57),
        ({"rows": GAP * 4, "lines": 24}, {"tally": [84], "setup": [419], "entry": [437]}, 1217),
        (
            {"rows": "020" * 16, "next": "I", "next_orientation": 1},
            {"topout": [44], "tally": [257], "setup": [389], "entry": [33, 400]},
            1,
        ),
    ],
)
def test_measured_tallies(state, frames, score):
    run = Run(*taps("A", 20), frames=440, **UPRIGHT_I, **state)
    assert {phase: run.begins(phase) for phase in frames} == frames
    assert (run.game.score, run.game.banked) == (score, 0)
    assert set(run.history["phase"][run.history["score"] != run.before["score"]]) == {
        PHASES.index("tally")
    }
    assert {entry.quirk for entry in run.game.ledger if entry.points} == {"deferred-total"}


def test_without_the_bank_points_are_paid_at_once():
    run = Run(*taps("A", 20), rows=GAP * 4, keywords={"deferred_total": False}, **UPRIGHT_I)
    assert [(entry.frame, entry.points) for entry in run.game.ledger] == [(20, 17), (26, 1200)]


@pytest.mark.parametrize("path", TRACES, ids=lambda path: path.name[:-7])
def test_a_recording_meets_no_race_and_uses_up_its_lists(path):
    game = tetrace.replay(path, extra=0)
    assert game.exact
    r = stepper_of(game).rules[0]
    assert stepper_of(game).states["taken"][0].tolist() == np.diff(r.supply_start).tolist()


@pytest.mark.parametrize(
    ("spans", "frames"),
    [
        ([("R", 91, 95)], [91]),
        ([("B", 50, 90)], [91]),
        ([("R", 90, 95)], []),
        ([("B", 20, 29), ("B", 31, 40)], [31]),
        ([("B", 20, 29), ("B", 32, 40)], []),
        ([("R", 20, 29), ("R", 31, 40)], []),  # released after a stall, when the loop is in step
    ],
)
def test_races_are_warned_of(spans, frames):
    run = Run(*spans, frames=120)
    assert [entry.frame for entry in run.game.warnings] == frames


def test_the_fall_wins_its_race():
    run = Run(*taps("A", 91), piece="O", frames=95)
    assert run.game.banked == 17


def finish_stage(*spans, frames, rows="", **keywords):
    state = {name: keywords.pop(name, 0) for name in ("stage", "round")}
    rows = rows or GAP
    return Run(
        *taps("A", 20), *spans, frames=frames, rows=rows, lines=24, keywords=keywords,
        **UPRIGHT_I, **state,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("round_number", "spans", "keywords", "length", "garbage_frames"),
    [
        (0, [], {}, 2259, 0),
        (2, [], {}, 2329, 1),
        (0, taps("B", 250), {}, 338, 0),
        (4, taps("B", 1243), {}, 1000, 1),
        (5, [("B", 244, 3000)], {}, 540, 1),
        (5, taps("B", 40_243), {}, 40_000, 1),
        (5, taps("B", 900), {"interlude_frames": [40_000], "garbage_frames": [2]}, 40_000, 2),
    ],
)
def test_interludes(round_number, spans, keywords, length, garbage_frames):
    run = finish_stage(*spans, frames=length + 260, stage=9, round=round_number, **keywords)
    assert run.begins("interlude") == [243]
    assert run.begins("entry") == [243 + length + 10 + garbage_frames]
    assert (run.game.level, run.history["round_number"][-1]) == (0, min(round_number + 1, 5))
    assumed = [entry.frame for entry in run.game.warnings if "interlude" in entry.reason]
    assert assumed == ([] if keywords else [243])


def test_the_top_of_the_stack_is_carried_over():
    rows = "200" + "300" + "380" + "3C0" * 3 + GAP
    board = finish_stage(frames=260, rows=rows, round=1).game.board
    assert board.sum(axis=1).tolist() == [0] * 17 + [1, 2, 3]
    fresh = finish_stage(frames=260, rows=rows, round=1, carry_over=False, garbage=["155" * 20])
    assert fresh.game.board.sum() == 100


def test_garbage_rows_are_those_of_the_recordings():
    rows = [garbage_row(bits, 10) for bits in range(1 << 14)]
    sizes = np.bincount([row.bit_count() for row in rows])
    assert (sizes >> 10).tolist() == [0, 0, 1, 2, 3, 4, 3, 2, 1]
    recorded = []
    for path in TRACES:
        with lzma.open(path, "rt", encoding="utf-8") as file:
            header = json.loads(file.readline()[1:])
        for board in header["start"]["board"], *header["garbage"]:
            spelt = [f"{int(board[i : i + 3], 16):010b}" for i in range(0, 60, 3)]
            recorded += [[int(cell) for cell in row] for row in spelt if "1" in row]
    # Cells are owed from the right and forced on the left, so the columns are not alike.
    own = (np.array(rows)[:, None] >> np.arange(10) & 1).mean(axis=0)
    assert np.mean(recorded, axis=0) == pytest.approx(own, abs=3 * 0.5 / len(recorded) ** 0.5)


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32 - 1), round_number=st.integers(0, 5))
def test_a_round_opens_with_its_garbage(seed, round_number):
    sizes = tetrace.new("bps", seed=seed, round=round_number).board.sum(axis=1)
    height = (0, 3, 6, 8, 10, 12)[round_number]
    assert not sizes[: 20 - height].any()
    assert all(2 <= size <= 8 for size in sizes[20 - height :])


def test_free_play_draws_every_piece_in_every_orientation():
    game = tetrace.new("bps", seed=1, lives=99)
    buttons = np.tile(np.array([0, 0, 1], np.uint8), 30_000)
    poses = np.concatenate(
        [(history["piece"] * 4 + history["turn"])[history["locks"] != before["locks"]]
         for history, before in stepper_of(game).record(buttons)]
    )  # fmt: skip
    counts = np.bincount(poses)
    assert len(counts) == 28
    assert ((counts - counts.mean()) ** 2).sum() / counts.mean() < 55  # chi-squared at 0.1%
    assert game.variant.grades["randomizer"] == "assumed"


def test_supplied_pieces_may_have_an_orientation():
    game = tetrace.new("bps", pieces=[["I", 1], "T"])
    columns = next(playback.columns(stepper_of(game), np.zeros(1, np.uint8), "test"))
    names = ("piece", "orientation", "next", "next_orientation")
    assert [columns[name][0] for name in names] == ["I", "1", "T", "0"]


def test_a_given_state_with_no_list_warns_once():
    game = tetrace.new("bps", start={"phase": "entry", "stage": 9, "round": 2})
    game.run([0] * 1000)
    assert sum("not the console's" in entry.reason for entry in game.warnings) == 1
    assert game.events[0].reason == "stage 9 of round 2"


def test_a_ninth_digit_is_warned_of():
    working = tetrace.score("bps", "single life-lost", score=99_999_990).steps[-1].working
    assert [entry.kind for entry in working].count("warning") == 1


@pytest.mark.parametrize(
    ("keywords", "events", "totals"),
    [
        ({}, "tetris+hard=16", (0, 1217, 4, 0)),
        ({}, "none+hard=17", (0, 18, 0, 0)),
        ({}, "none+hard=0", (0, 1, 0, 0)),
        ({"level": 7}, "double", (0, 100, 2, 7)),
        ({}, "tetris+hard=16 stage-clear", (1217, 0, 0, 1)),
        ({"lines": 24}, "tetris+hard=16", (1217, 0, 0, 1)),
        ({"lines": 24}, "tetris+hard=16 stage-clear", (1217, 0, 0, 1)),
        ({"level": 9}, "stage-clear*2", (0, 0, 0, 1)),
        ({"level": 3}, "single*2 triple none+hard=10*5 life-lost", (435, 0, 0, 3)),
    ],
)
def test_the_calculator(keywords, events, totals):
    result = tetrace.score("bps", events, **keywords)
    assert (result.score, result.banked, result.lines, result.level) == totals


@pytest.mark.parametrize(
    ("events", "message"),
    [("single+soft=1", r"no \+soft"), ("life-lost*4", "over"), ("life-lost+hard=1", r"no \+hard")],
)
def test_the_calculator_refuses(events, message):
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.score("bps", events)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"round": 6}, "round must be from 0 to 5"),
        ({"level": 10}, "from 0 to 9"),
        ({"pieces": [["T", 4]]}, "entry 1: its orientation"),
        ({"garbage": ["3FF"]}, "60 hex digits"),
        ({"garbage": []}, "'garbage' .* before the first frame"),
        ({"interlude_frames": [0]}, "interlude_frames, entry 1"),
        ({"line_points": [45, 100, 300, 1200]}, "multiples of 10"),
        ({"start": {"phase": "tally"}}, "phase must be one of entry"),
        ({"start": {"phase": "entry", "das": "fast"}}, "idle, charged or a number"),
        ({"start": {"phase": "entry", "y": 30}}, "outside the field"),
    ],
)
def test_bad_input(keywords, message):
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.new("bps", **keywords)


def test_supplied_pieces_on_made_up_garbage_are_warned_of():
    def warned(**given):
        game = tetrace.new("bps", **given)
        game.run(["A", ""] * 1500)  # into a second life
        return {entry.reason.rpartition("supply ")[2] for entry in game.warnings}

    pieces = "O" * 99
    assert warned(round=2, pieces=pieces) >= {"garbage", "garbage_frames"}
    assert not {"garbage", "garbage_frames"} & (warned(pieces=pieces) | warned(round=2))
