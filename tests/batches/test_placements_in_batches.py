"""The fast finder against another program's lists, the exhaustive finder, and the engine."""

import copy
import csv
import lzma
import pickle
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import IDS, RECORDED
from tetrace import Batch, TetraceError
from tetrace.engine.parts.board import cells_of
from tetrace.engine.parts.buttons import DIRECTIONS, LEFT, RIGHT
from tetrace.runtime.stepper import stepper_of


def batch_of(games):
    lists = stepper_of(games[0]).setup.supplied
    batch = Batch(games[0].variant, games=len(games), threads=1, **lists)
    for index, game in enumerate(games):
        batch[index] = game
    return batch


def listed(found, game=0):
    return [tuple(map(tuple, cells)) for cells in found.cells[game, found.mask[game]].tolist()]


def position(variant, random, levels):
    """A ragged board, with the piece new, on its way down, or still to come."""
    rows, columns = tetrace.new(variant).board.shape
    board = random.random((random.integers(2, max(rows - 4, 3)), columns)) < random.uniform(
        0.1, 0.5
    )
    board[-2:] = np.arange(columns) != random.integers(columns)
    seeds = tetrace.new(variant).variant.machine.seeds
    level = random.choice(levels) if levels else None
    game = tetrace.new(variant, level=level, board=board, seed=seeds[random.integers(1000)])
    stepper = stepper_of(game)
    soft = int(stepper.rules[0].soft_button)
    game.run([soft, 0])  # ends the NES's wait for the first piece
    if (moment := random.integers(4)) == 0:
        game.run(random.choice([0, 1, 2, 32, 64, 65, 128], 2).repeat(random.integers(1, 8, 2)))
    while moment == 1 and not stepper.get("locks") and not game.over:
        game.step(soft)
    return game


def limits_for(random, rates=(None, 5, 8, 12, 13.5, 20, 30)):
    rate, das = rates[random.integers(len(rates))], random.random() < 0.3
    return {"tap_rate": rate, "das": das, "reaction": int(random.choice([0, 0, 0, 7]))}


def check_play(game, limits):
    """Each placement lands where it says, within the limits, and leaves the board that it says."""
    found = batch_of([game]).placements(**limits)
    places, before = listed(found), stepper_of(game)
    assert len(set(zip(places, found.piece[0], strict=False))) == len(places)
    if not places:
        return
    batch = batch_of([game] * len(places))
    batch.placements(**limits)
    batch.place(np.arange(len(places)))
    for index, cells in enumerate(places):
        twin, buttons = game.copy(), found.buttons(0, index)
        twin.run(buttons)
        for after in (stepper_of(twin), stepper_of(batch[index])):
            landed = [after.get(f"landed_{name}") for name in ("piece", "turn", "x", "y")]
            assert cells_of(after.rules[0], *landed) == cells
            assert after.get("locks") == before.get("locks") + 1
        pressed = buttons & ~np.concatenate([[before.get("buttons")], buttons[:-1]])
        for thumb in (DIRECTIONS, 255 - DIRECTIONS) if limits.get("tap_rate") else ():
            gaps = np.diff(np.flatnonzero(pressed & thumb))
            assert (gaps > game.variant.frame_rate / limits["tap_rate"] - 1).all()
        assert not pressed[: limits.get("reaction", 0)].any()
        for key in (LEFT, RIGHT) if limits.get("das") else ():
            assert np.count_nonzero(pressed & key) <= 1
    if not game.variant.id.startswith(("sega", "bloxeed")):  # their garbage rises with time
        going = ~batch.over
        assert np.array_equal(batch.board[going], found.boards[0, : len(places)][going])


def test_every_placement_that_betatetris_lists_is_found():
    groups = defaultdict(list)
    with lzma.open(RECORDED / "placements" / "betatetris" / "nes.csv.xz", "rt") as file:
        for row in csv.DictReader(file):
            start = {
                "phase": "falling",
                "soft_drop": 0,
                "fall_timer": 0,
                "level": int(row["level"]),
            }
            game = tetrace.new("nes", start=start | {key: row[key] for key in ("board", "piece")})
            groups[int(row["tap_rate"])].append((game, set(row["placements"].split())))
    assert sum(map(len, groups.values())) == 1800
    for rate, cases in groups.items():
        found = batch_of([game for game, _ in cases]).placements(tap_rate=rate)
        numbers = np.sort(found.cells @ [1, 10], axis=2)
        assert found.complete.all()
        for (_, expected), own, mask in zip(cases, numbers, found.mask, strict=True):
            assert expected <= {"-".join(map(str, cells)) for cells in own[mask].tolist()}


@pytest.mark.parametrize(
    ("variant", "levels", "count"),
    [
        ("nes", (18, 19, 29), 6),
        pytest.param("nes", (13, 16, 19, 29), 25, marks=pytest.mark.slow),
        pytest.param("gb", (16, 18, 20), 25, marks=pytest.mark.slow),
    ],
)
def test_it_agrees_with_the_exhaustive_finder(variant, levels, count):
    random, compared = np.random.default_rng(count), 0
    while compared < count:
        game, limits = position(variant, random, levels), limits_for(random)
        if not game.over and (found := batch_of([game]).placements(**limits)).count[0]:
            exhaustive = tetrace.placements(game, **limits, threads=1)
            assert exhaustive.complete
            if found.complete[0]:
                assert sorted(listed(found)) == [each.cells for each in exhaustive]
                compared += 1
            else:  # only before the piece has come, and with a part of a frame between taps
                assert limits["tap_rate"] in (8, 13.5) and not stepper_of(game).get("active")
                assert set(listed(found)) <= {each.cells for each in exhaustive}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1 << 30), st.sampled_from(["nes", "nes-pal"]))
def test_on_the_nes_each_placement_plays_as_listed(seed, variant):
    random = np.random.default_rng(seed)
    check_play(position(variant, random, (9, 18, 19, 29)), limits_for(random, (None, 7, 12, 13.5)))


@pytest.mark.slow
@pytest.mark.parametrize("variant", IDS)
def test_in_every_variant_each_placement_plays_as_listed(variant):
    random = np.random.default_rng(IDS.index(variant))
    for _ in range(2):
        more = {"hold": random.random() < 0.5, "drop": random.random() < 0.8}
        check_play(position(variant, random, ()), limits_for(random) | more)
    found = Batch(variant, games=1).placements()
    assert found.count[0] >= 9 and found.complete[0] == variant.startswith(("nes", "gb"))


@pytest.mark.slow
def test_kicks_and_hold_are_found():
    board = ["##........", "#.........", "#.########", "#..#######", "#.########"]
    batch = Batch("guideline", games=1, board=board, pieces="TIOTIOTIOTIO")
    found, with_hold = batch.placements(), batch.placements(hold=True)
    assert found.rows_cleared.max() == 3
    assert (set(found.piece[0]), set(with_hold.piece[0])) == ({"T"}, {"T", "I"})


def test_a_wall_charge_tucks_two_columns_where_taps_are_too_slow():
    board = ["##........", "##........", ".........."]
    game = tetrace.new("nes", level=18, board=board, pieces="IIII")
    found = batch_of([game]).placements(tap_rate=12)
    flat = {cells[0][0] for cells in listed(found) if {row for _, row in cells} == {19}}
    assert flat == set(range(7))
    assert {cells[0][0] for cells in listed(batch_of([game]).placements(das=True))} >= {1}


def test_features():
    board = ["#.........", "##.####.#.", ".########.", "#########."]
    found = Batch("nes", games=1, board=board, pieces="IIII").placements()
    index = listed(found).index(((9, 16), (9, 17), (9, 18), (9, 19)))
    features = {name: values[0, index].tolist() for name, values in found.features.items()}
    assert features == {
        "landing_height": 2,
        "eroded_cells": 1,
        "rows_cleared": 1,
        "tucked": 0,
        "row_transitions": 17 * 2 + 2 + 4 + 2,
        "column_transitions": 12,
        "holes": 1,
        "rows_with_holes": 1,
        "hole_depth": 2,
        "wells": 2,
        "max_height": 3,
        "total_height": 20,
        "bumpiness": 6,
        "heights": [3, 2, 1, 2, 2, 2, 2, 1, 2, 3],
    }


def test_the_top_row_bug_is_in_the_boards():
    board = ["###....###", *["#########."] * 19]
    game = tetrace.new("nes", level=18, board=board, pieces="IIII")
    check_play(game, {})
    assert batch_of([game]).placements().rows_cleared.max() > 1


def test_place_goes_on_to_the_next_piece_and_leaves_finished_games_alone():
    batch = Batch("nes", range(2, 6), level=18)
    batch[3] = tetrace.new("nes", level=18, board=["#########."] * 20)
    for _ in range(3):
        coming, found = batch.next, batch.placements(tap_rate=12)
        frames = batch.frame
        batch.place(np.where(found.count, 0, 999))
        assert (batch.piece[:3] == coming[:3]).all() and batch.piece[0] == batch[0].piece
    assert batch.over.tolist() == [False, False, False, True]
    assert (found.count[3], batch.frame[3]) == (0, frames[3])
    assert not Batch("nes", games=1, start="power-on").placements().mask.any()


def test_threads_change_nothing(monkeypatch):
    def result(threads):
        batch = Batch("nes", games=40, level=19, threads=threads)
        for turn in range(12):
            batch.place((turn * 7 + np.arange(40)) % np.maximum(batch.placements().count, 1))
        return batch.board.tobytes(), batch.frame.tolist()

    monkeypatch.setattr("tetrace.runtime.devices.cpu._WORTH_A_THREAD", 1)
    assert result(1) == result(3)


def test_a_copy_or_pickle_goes_on_from_the_same_placements():
    batch = Batch("nes", games=3, level=18)
    batch.placements(tap_rate=10)
    twins = [pickle.loads(pickle.dumps(batch)), copy.copy(batch)]
    for each in (batch, *twins):
        each.place([1, 2, 3])
    assert all(np.array_equal(twin.board, batch.board) for twin in twins)
    assert batch.board.sum() == 12


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ([0], "shape"),
        ([0.0, 1.0], "whole numbers"),
        ([[0], [0, 1]], "whole numbers"),
        ([0, 200], "game 1 has placements 0 to"),
        ([-1, 0], "game 0 has placements 0 to"),
    ],
)
def test_bad_choices_change_nothing(choices, words):
    batch = Batch("nes", games=2)
    batch.placements()
    with pytest.raises(TetraceError, match=words):
        batch.place(choices)
    assert not batch.frame.any()


def test_choices_must_be_among_the_present_placements():
    batch = Batch("nes", games=1)
    for limits in ({"tap_rate": 0}, {"tap_rate": float("nan")}, {"reaction": -1}, {"das": "no"}):
        with pytest.raises(TetraceError):
            batch.placements(**limits)
    batch.placements()
    batch.run([0])
    with pytest.raises(TetraceError, match="call placements"):
        batch.place([0])
