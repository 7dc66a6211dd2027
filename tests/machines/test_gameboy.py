"""The Game Boy: its divider, its bugs, its switches and its inputs. Recordings test the rest."""

import json
import lzma
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import RECORDED, random_buttons
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.gameboy import divider
from tetrace.engine.machines.gameboy.state import FALLING, PHASES
from tetrace.engine.parts.buttons import START
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of

TRACES = sorted(RECORDED.glob("gb-*/*.csv.xz"))
WELL = "####.#####"  # an upright I goes straight down into it
SINGLE = "###....###"
IS = "I" * 40


def header_of(path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return json.loads(file.readline()[1:])


def seeded_like(header, **keywords):
    start, setup = header["start"], header["setup"]
    options = {name: start[name] for name in ("mode", "height", "heart")}
    keywords = {"seed": setup["divider"], **options, **keywords}
    return tetrace.new(header["variant"], queued_before=setup["queued_before"], **keywords)


def field(game, name):
    return stepper_of(game).states[name][0].tolist()


def phase(game):
    return PHASES[field(game, "phase")]


def play_until(game, name, buttons=""):
    for _ in range(5000):
        game.step(buttons)
        if phase(game) == name:
            return game.frame
    pytest.fail(f"never reached {name}")


def quirks(game):
    return [entry.quirk for entry in game.events if entry.quirk]


def falling(variant="gb", rows=(), settings=None, **state):
    """A game from a given state, with `rows` at the top of the field unless padded."""
    board = "".join(f"{int(row.replace('#', '1').replace('.', '0'), 2):03x}" for row in rows)
    start = {"phase": "falling", "piece": "I", "next": "I", "board": board.zfill(54), **state}
    return tetrace.new(variant, start=start, pieces=IS, **settings or {})


@pytest.mark.parametrize("path", TRACES, ids=lambda path: path.name[:-7])
def test_the_divider_or_its_bytes_give_the_opening(path):
    header = header_of(path)
    start, setup = header["start"], header["setup"]
    lists = {name: setup[name] for name in ("entropy", "garbage_entropy")}
    for game in seeded_like(header), seeded_like(header, seed=0, **lists):
        rows = game.board @ (1 << np.arange(10)[::-1])
        own = {
            "piece": game.piece,
            "next": game.next,
            "queued": PIECES[field(game, game.variant.machine.traits.last_chosen)],
            "board": "".join(f"{row:03x}" for row in rows),
        }
        for name in own.keys() - header["edited"]:
            assert own[name] == start[name], name
    assert field(game, "taken")[1:3] == [len(each) for each in lists.values()]


def test_picks_in_play_are_right_or_else_flagged():
    picks = missed = flagged = 0
    for path in TRACES:
        header, movie = header_of(path), tetrace.read_movie(path)
        recorded, model = playback.begin(movie), stepper_of(seeded_like(header))
        reference = model.get("divider")
        for history, before in recorded.record(movie.buttons):
            for row in np.flatnonzero((history["phase"] == FALLING) & (before["phase"] != FALLING)):
                model.states[0] = before[row]
                model.states["divider"], model.states["adrift"] = reference, 0
                model.run(history["buttons"][row : row + 1].astype(np.uint8))
                warned = any(entry.kind == "warning" for entry in model.new_events())
                right = model.get("queued") == history["queued"][row]
                assert right or warned, f"{path.name}, frame {model.frame}"
                picks, missed, flagged = picks + 1, missed + (not right), flagged + warned
        assert not recorded.warnings
        assert recorded.states["taken"][0, 1] == len(header["entropy"])
    assert (picks, missed, flagged) == (3572, 42, 140)  # the figures in the docs


def test_piece_shares():
    rules = SimpleNamespace(supplied=[0] * 4)

    def chances(piece, following):
        state = SimpleNamespace(piece=piece, next=following)
        picked = [divider.pick(state, rules, counter)[0] for counter in range(0, 1 << 16, 4)]
        return np.bincount(picked) / len(picked)

    inside = [chances(piece, piece) for piece in range(7)]
    outside = chances(PIECES.index("L"), PIECES.index("T"))
    codes, order = divider.TO_CODE, list(divider.FROM_CODE)
    table = np.array(
        [
            [inside[c] if (codes[c] | codes[n]) == codes[c] else outside for n in range(7)]
            for c in range(7)
        ]
    )
    pairs = np.full((7, 7), 1 / 49)
    for _ in range(100):
        pairs = np.einsum("cn,cnp->np", pairs, table)
    shares = [10.93, 13.76, 13.88, 16.24, 13.65, 15.64, 15.89]
    assert 100 * pairs.sum(axis=0)[order] == pytest.approx(shares, abs=0.006)
    assert 100 * pairs.trace() == pytest.approx(10.7, abs=0.06)
    assert (256 * outside[order]).tolist() == [37] * 4 + [36] * 3
    after_o = [4.76, 5.06, 3.86, 5.15, 28.08, 26.66, 26.44]
    assert 100 * inside[PIECES.index("O")][order] == pytest.approx(after_o, abs=0.006)


def test_a_given_state_with_no_list_warns_once():
    game = tetrace.new("gb", start={"phase": "falling", "level": 20})
    game.run([0] * 300)
    assert sum("not the console's" in entry.reason for entry in game.warnings) == 1
    assert game.events[0].reason == "A-type from level 20"


def test_entropy_that_runs_out_names_the_frame():
    game = tetrace.new("gb", start={"phase": "falling", "piece": "O", "level": 20}, entropy=[])
    with pytest.raises(tetrace.TetraceError, match=r"'entropy' .* ran out on frame 50"):
        game.run([0] * 300)


def clear(game, *, paused_on=None):
    """Let the piece fall and clear rows, with a pause of one frame after the lock's frame 0."""
    play_until(game, "locked")
    buttons = [""] * 93
    if paused_on:
        buttons[paused_on - 2], buttons[paused_on] = "T", "T"
    game.run(buttons)
    assert phase(game) == "falling"


@pytest.mark.parametrize(("bug", "scores"), [(True, (0, 40)), (False, (40, 1240))])
def test_a_missed_single_is_paid_in_place_of_a_tetris(bug, scores):
    game = tetrace.new("gb", board=[SINGLE] + [WELL] * 4, pieces=IS, missed_award_bug=bug)
    clear(game, paused_on=79)
    first = game.score
    game.step("A")
    clear(game)
    assert (first, game.score) == scores
    lost = sum(entry.points for entry in game.ledger if entry.quirk == "missed-award")
    assert game.score - lost == 1240
    assert field(game, "clears") == [0, 0, 0, bug]


def test_two_waiting_tetrises_are_paid_as_one():
    game = tetrace.new("gb", board=[WELL] * 8, pieces=IS)
    for paused_on in 79, None:
        game.step("A")
        clear(game, paused_on=paused_on)
    assert (game.score, game.lines, field(game, "clears")) == (1200, 8, [0] * 4)


def test_a_pause_stops_neither_the_redraw_nor_the_spawn():
    game = tetrace.new("gb", board=[SINGLE], lines=9, pieces=IS)
    play_until(game, "redraw")
    play_until(game, "falling", "T")
    assert (game.level, field(game, "paused")) == (1, 1)
    assert quirks(game) == ["missed-award", "pause-runs-on"]


def about_to_lock(**settings):
    """An upright I on the floor, which Down locks while gravity's count is 0."""
    game = falling(orientation=1, y=16, fall_timer=0, settings=settings)
    game.step("D")
    assert phase(game) == "locked"
    return game


def test_gravity_takes_an_extra_step_after_the_lock():
    game = about_to_lock()
    game.step()
    assert (field(game, "y"), game.board.sum(), quirks(game)) == (17, 4, ["extra-step"])


@pytest.mark.parametrize("bug", [True, False])
def test_a_revived_i_locks_a_copy_of_itself(bug):
    game = about_to_lock(revived_piece_bug=bug)
    game.run(["T", "", "TR"])
    assert game.board[-4:, 4:6].sum() == (8 if bug else 4)
    assert quirks(game) == (["revived-piece", "second-lock"] if bug else ["extra-step"])
    assert field(game, "locks") == 1


@pytest.mark.parametrize(("bug", "lines"), [(True, 0), (False, 1)])
def test_the_top_rows_never_clear(bug, lines):
    rows = ["." * 10, SINGLE] + ["...#......"] * 16
    game = falling(rows=rows, settings={"top_rows_bug": bug})
    game.run([0] * 60)
    assert game.lines == lines
    assert ("top-rows-stay" in quirks(game)) == bug


@pytest.mark.parametrize(("bug", "cells"), [(True, 4), (False, 1)])
def test_a_clear_copies_the_top_row(bug, cells):
    rows = ["#........."] + ["." * 10] * 13 + [WELL] * 4
    game = falling(rows=rows, orientation=1, y=16, settings={"row_copy_bug": bug})
    clear(game)
    assert game.board.sum() == game.board[1:5, 0].sum() == cells
    assert ("top-row-copy" in quirks(game)) == bug


def test_a_cell_above_the_field_stays_there():
    rows = ["." * 10] * 3 + ["#........."] * 14 + [SINGLE]
    game = falling(rows=rows, orientation=1, x=0)
    play_until(game, "entry")
    clear(game)
    assert (game.lines, field(game, "rows")[0], quirks(game)) == (1, 1, ["row-above"])


def test_a_direction_held_from_the_menu_waits_256_frames():
    game = falling(held="R")
    game.run(["R"] * 255)
    assert field(game, "x") == 4
    game.step("R")
    assert (field(game, "x"), quirks(game)) == (5, ["long-first-shift"])


@pytest.mark.parametrize(("level", "frames"), [(20, [48, 46, 28]), (9, [176, 46, 40])])
def test_tapping_down_beats_holding_it(level, frames):
    def lock_frame(pattern):
        game = tetrace.new("gb", level=level, pieces="OOOO")
        while phase(game) == "falling":
            game.step(pattern[game.frame % len(pattern)])
        return game.frame

    assert [lock_frame(pattern) for pattern in (".", "D", "D..")] == frames


@pytest.mark.parametrize(
    ("buttons", "end", "score"), [("", "finished", 400), ("T", "celebration", 0)]
)
def test_a_paused_win_on_level_9_celebrates_for_ever(buttons, end, score):
    game = tetrace.new("gb", mode="B", level=9, lines=1, board=[SINGLE], pieces=IS)
    play_until(game, "redraw")
    game.run([buttons] * 7000)
    assert (game.over, phase(game), game.score, game.banked) == (True, end, score, 400 - score)
    assert ("paused-win" in quirks(game)) == bool(buttons)


@pytest.mark.parametrize(("height", "frames"), list(enumerate([242, 242, 242, 242, 386, 3244])))
@pytest.mark.parametrize("variant", ["gb-1.1", "gb-1.0"])
def test_celebrations(variant, height, frames):
    game = tetrace.new(
        variant, mode="B", height=height, level=9, lines=1, board=[SINGLE], pieces=IS
    )
    first = play_until(game, "celebration")
    assert play_until(game, "tally") - first == frames


def test_a_lost_b_type_game_pays_nothing():
    game = tetrace.new("gb", mode="B", level=9, board=[SINGLE], pieces=IS)
    clear(game)
    assert game.banked == 400
    game.run([0] * 3000)
    assert (game.over, game.score, game.banked) == (True, 0, 0)


@pytest.mark.parametrize(
    ("variant", "keywords", "events", "totals"),
    [
        ("gb", {"level": 9, "lines": 98}, "tetris", (12_000, 0, 102, 10)),
        (
            "gb",
            {"level": 9, "lines": 98, "level_after_clear": True},
            "tetris",
            (13_200, 0, 102, 10),
        ),
        ("gb", {"heart": True}, "single double triple+soft=16", (456, 0, 6, 0)),
        ("gb", {"level": 20, "score": 990_000}, "tetris", (999_999, 0, 4, 20)),
        (
            "gb",
            {"level": 20, "score": 990_000, "score_cap": False},
            "tetris",
            (1_015_200, 0, 4, 20),
        ),
        ("gb", {"level": 12, "lines": 9998}, "tetris", (15_600, 0, 9999, 12)),
        ("gb-1.1", {"level": 9}, "tetris*5", (60_000, 0, 20, 9)),
        ("gb-1.0", {"level": 9}, "tetris*5", (60_000, 0, 20, 10)),
        ("gb-1.0", {"lines": 8}, "double", (100, 0, 10, 1)),
        ("gb", {"mode": "B", "level": 1}, "tetris+soft=5*6", (0, 14_430, 1, 1)),
        ("gb", {"mode": "B", "level": 1}, "tetris+soft=5*6 double", (14_630, 0, 0, 1)),
    ],
)
def test_the_calculator(variant, keywords, events, totals):
    result = tetrace.score(variant, events, **keywords)
    assert (result.score, result.banked, result.lines, result.level) == totals


@pytest.mark.parametrize(
    ("variant", "level", "lines"), [("gb-1.1", 0, 200), ("gb-1.0", 0, 310), ("gb-1.0", 9, 220)]
)
def test_lines_to_level_20(variant, level, lines):
    steps = tetrace.score(variant, "single*320", level=level).steps
    assert next(step.lines for step in steps if step.level == 20) == lines


@settings(max_examples=25)
@given(seed=st.integers(0, 16383), height=st.integers(1, 5))
def test_b_type_keeps_its_bank_whatever_the_buttons(seed, height):
    game = tetrace.new("gb", seed=4 * seed, mode="B", height=height, level=seed % 10)
    assert not game.board[: -2 * height].any() and not game.board.all(axis=1).any()
    game = tetrace.new("gb", seed=4 * seed, mode="B", lines=height, board=["###....###"] * 9)
    for buttons in random_buttons(seed, 3000, 255 - START * (seed % 2)).reshape(30, -1):
        game.run(buttons)
        game.variant.machine.check(stepper_of(game).states[0], stepper_of(game).rules[0])
    assert sum(entry.banked for entry in game.ledger) == game.banked


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seed": 6}, "multiple of 4"),
        ({"height": 2}, "no effect unless mode is B"),
        ({"level": 21}, "from 0 to 20"),
        ({"entropy": [1, 256]}, "entropy, entry 2"),
        ({"start": "power-on", "seed": 4}, "seed cannot be given"),
        ({"start": "power-on", "boot": "sgb"}, "boot must be one of dmg"),
        ({"start": {"phase": "flash"}}, "phase must be one of falling"),
        ({"start": {"phase": "falling", "x": 9, "piece": "I"}}, "outside the field"),
        ({"start": {"phase": "falling", "active": 0}}, "must be active"),
        ({"start": {"phase": "falling", "clears": [1]}}, "clears must be a list of 4"),
        ({"start": {"phase": "falling", "quued": "T"}}, "did you mean 'queued'"),
    ],
)
def test_bad_input(keywords, message):
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.new("gb", **keywords)
