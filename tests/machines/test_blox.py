"""Blox beyond its traces: tables, worked examples, and each slip beside its correction."""

import numpy as np
import pytest

import tetrace
from support import RECORDED
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.blox import frame, randomizer
from tetrace.engine.machines.blox.state import STORED
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.calculator.calculator import apply, parse_events

SWITCHES = ("wobbling_i", "swapped_kicks", "lost_kicks", "stale_turns", "late_top_out")


def tap(game, buttons):
    game.run([keys for letter in buttons for keys in (letter, 0)])
    return game


def cells(game):
    return set(stepper_of(game).scene().piece.cells)


def quirks(game):
    return [entry.quirk for entry in game.events if entry.quirk]


def dealt(count, **keywords):
    game = tetrace.new("blox", **keywords)
    s, r = stepper_of(game).states[0], stepper_of(game).rules[0]
    return game.piece + "".join(PIECES[randomizer.deal(s, r)] for _ in range(count - 1))


def test_a_fresh_launch_always_deals_the_same():
    assert dealt(28) == "JZLITSOSZTJLIOITZJOLSOJILSTZ"
    fair = dealt(28, biased_shuffle=False)
    assert fair != dealt(28)
    assert sorted(fair[:7]) == sorted(PIECES)


def test_zero_is_a_dead_seed():
    with pytest.raises(tetrace.TetraceError, match="dead seed"):
        tetrace.new("blox", seed=0)


def test_speeds():
    games = [tetrace.new("blox", level=level) for level in (*range(1, 18), 99)]
    assert [stepper_of(game).get("interval") for game in games[:17]] == [
        *(1000, 800, 640, 512, 409, 327, 261, 208, 166, 132, 105, 84, 67, 53, 42, 33, 26)
    ]
    assert [
        frame.row_frames(stepper_of(game).states[0], game.variant.rules[0]) for game in games
    ] == [*(31, 25, 20, 16, 13, 10, 8, 7, 6, 5, 4, 3, 3, 2, 2, 2, 1, 1)]


def test_the_first_piece_left_alone():
    ((history, before),) = stepper_of(tetrace.new("blox")).record(np.zeros(600, np.uint8))
    assert np.flatnonzero(history["y"] > before["y"]).tolist() == list(range(31, 559, 31))
    assert history["locks"].argmax() == 596


def test_a_held_key_repeats_after_six_ticks_and_then_every_two():
    ((history, before),) = stepper_of(tetrace.new("blox")).record(
        np.array([0] * 3 + [32] * 11, np.uint8)
    )
    assert np.flatnonzero(history["y"] > before["y"]).tolist() == [3, 9, 11, 13]


@pytest.mark.parametrize(
    ("events", "settings", "steps"),
    [
        ("double*2", {}, [(300, 1, 2), (300, 2, 10)]),
        ("tetris*4", {}, [(800, 2, 10), (2400, 3, 15), (3600, 3, 3), (3600, 4, 20)]),
        ("tetris single tetris", {}, [(800, 2, 10), (200, 2, 9), (1600, 2, 1)]),
        ("tetris none tetris", {}, [(800, 2, 10), (0, 2, 10), (2400, 3, 15)]),
        ("none+soft=5+hard=13", {"level": 7}, [(31, 7, 35)]),
        ("none+soft=5+hard=13", {"level": 7, "flat_drop_points": False}, [(217, 7, 35)]),
        ("tetris", {"excess_lost": False}, [(800, 2, 7)]),
    ],
)
def test_worked_examples(events, settings, steps):
    game = tetrace.new("blox", **settings)
    played = [
        (apply(game, m).points, game.level, stepper_of(game).get("goal"))
        for m in parse_events(events)
    ]
    assert played == steps
    assert tetrace.score("blox", events, **settings).score == game.score


def test_a_hard_drop_from_the_spawn_pays_36_and_locks_a_tick_later():
    game = tetrace.new("blox")
    game.step("U")
    assert (game.score, game.piece) == (36, "J")
    game.step()
    assert game.piece == "Z"


@pytest.mark.parametrize(("wobbling", "column"), [(True, 4), (False, 5)])
def test_the_i_turns_about_a_cell(wobbling, column):
    game = tap(tetrace.new("blox", pieces="I" * 9, wobbling_i=wobbling), "A")
    assert cells(game) == {(column, y) for y in range(-1, 3)}


@pytest.mark.parametrize(
    ("switch", "buttons"),
    [("lost_kicks", "BRRRRRA"), ("swapped_kicks", "ALLLLB"), ("stale_turns", "AASUSALLLLA")],
)
def test_kicks_go_missing_at_a_wall(switch, buttons):
    slip, mended = (
        tap(tetrace.new("blox", pieces="T" * 12, **{switch: on}), buttons) for on in (True, False)
    )
    assert stepper_of(slip).get("turn") % 2 == 1  # still upright
    assert stepper_of(mended).get("turn") % 2 == 0
    assert (quirks(slip), quirks(mended)) == ([switch.replace("_", "-")], [])


@pytest.mark.parametrize("late", [True, False])
def test_the_game_ends_a_piece_late(late):
    game = tap(tetrace.new("blox", pieces="O" * 20, late_top_out=late), "U" * 10)
    assert (game.over, quirks(game)) == (not late, ["late-top-out"] * late)
    assert tap(game, "U").over
    assert game.board.sum() == 40


def test_a_clear_copies_the_upper_hidden_row():
    game = tetrace.new("blox", pieces="I" * 9, board=["###....###"])
    stepper_of(game).states[0].rows[STORED] = 1
    tap(game, "U")
    assert stepper_of(game).states[0].rows[STORED : STORED + 3].tolist() == [1, 1, 0]
    assert quirks(game) == ["hidden-row-copied"]


@pytest.mark.parametrize("switch", SWITCHES)
def test_the_recording_cited_for_a_switch_needs_it(switch):
    source = tetrace.new("blox").variant.claims[switch].source
    movie = tetrace.read_movie(RECORDED / "blox" / f"{source}.csv.xz")
    games = [tetrace.new("blox", start=movie.start, **{switch: on}) for on in (True, False)]
    for game in games:
        game.run(movie.buttons)
    assert games[0].ledger != games[1].ledger or games[0].events[-1] != games[1].events[-1]
