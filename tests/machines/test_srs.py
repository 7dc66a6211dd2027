"""SRS and T-spins against three open engines, and published openers, all played by buttons."""

import json
import lzma

import numpy as np
import pytest

import tetrace
from support import IDS, RECORDED, shared
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts import srs
from tetrace.engine.parts.board import cells_of, fits
from tetrace.runtime.stepper import stepper_of

TURNS = [
    json.loads(line)
    for line in lzma.decompress((RECORDED / "srs/rotations.jsonl.xz").read_bytes()).splitlines()
]
SPINS = ("none", "mini", "full")
BUTTONS = {"left": "L", "right": "R", "cw": "A", "ccw": "B"}
VARIANTS = [name for name in ("tetris-friends", "guideline", "practice") if name in IDS]


def await_piece(game):
    game.step()
    while not stepper_of(game).get("active") and not game.over:
        game.step()
    game.step()


def upward(s, r):
    """The piece's cells as the recordings have them, with row 0 at the bottom."""
    return sorted([x, 19 - y] for x, y in cells_of(r, s.piece, s.turn, s.x, s.y))


def pose(game, case):
    """Put the case's board and piece into a game."""
    s, r = stepper_of(game).states[0], stepper_of(game).rules[0]
    for height, row in enumerate(reversed(case["board"])):
        bits = sum(1 << x for x, mark in enumerate(row) if mark != ".")
        s.rows[r.hidden_rows + 19 - height] = bits
    s.piece, s.turn, s.x, s.y = PIECES.index(case["piece"]), "0R2L".index(case["state"]), 0, 0
    (x, y), (wanted_x, wanted_y) = upward(s, r)[0], case["cells"][0]
    s.x, s.y = wanted_x - x, y - wanted_y
    assert upward(s, r) == case["cells"]
    return s, r


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_recorded_turn(variant):
    assert len(TURNS) == 2000
    start, spins = tetrace.new(variant), set()
    await_piece(start)
    for case in TURNS:
        game, result = start.copy(), case["result"] or case
        s, r = pose(game, case)
        game.step(BUTTONS[case["turn"]])
        assert upward(s, r) == result["cells"], case["id"]
        assert "0R2L"[s.turn] == result["state"] or case["piece"] == "O", case["id"]
        if "spin" in result and result["cells"][0][1] < 18 and not fits(s, r, s.turn, s.x, s.y + 1):
            rows = sum(row.count(".") == sum(y == height for _, y in result["cells"])
                       for height, row in enumerate(reversed(case["board"])))  # fmt: skip
            name = {"none": "", "mini": "mini", "full": "tspin"}[result["spin"]]
            event = "-".join(filter(None, [name, ("", "single", "double", "triple")[rows]]))
            game.run(["U"] + [0] * 60)
            assert game.score == tetrace.score(variant, event or "none").score, case["id"]
            spins.add(result["spin"])
    assert spins == set(SPINS)


def test_every_recorded_spin_class():
    start = tetrace.new("tetris-friends")
    for case in [case for case in TURNS if case["piece"] == "T" and case["result"]]:
        result = case["result"]
        s, r = pose(start.copy(), case | result)
        last_kick = result["test"] == srs.TESTS
        judged = {
            "spin": srs.t_spin(s, r, True, last_kick),
            "spin_sideways_exception": srs.t_spin(s, r, True, last_kick and s.turn % 2),
            "spin_no_exception": srs.t_spin(s, r, True, False),
        }
        assert result == (result | {key: SPINS[spin] for key, spin in judged.items()}), case["id"]


def test_walls_need_not_count():
    case = {"board": [".#........"], "piece": "T", "state": "R"}
    s, r = pose(tetrace.new("tetris-friends"), case | {"cells": [[0, 0], [0, 1], [0, 2], [1, 1]]})
    assert [SPINS[srs.t_spin(s, r, walls, False)] for walls in (True, False)] == ["mini", "none"]


def play(game, inputs):
    """One piece by buttons. Returns its cells, and its points without those of drops."""
    s, r, known = stepper_of(game).states[0], stepper_of(game).rules[0], len(game.ledger)
    for name in inputs:
        while name == "down" and fits(s, r, s.turn, s.x, s.y + 1):
            game.step("D")
        game.run([BUTTONS.get(name, 0), 0])
    game.step("U")
    await_piece(game)
    landed = cells_of(r, s.landed_piece, s.landed_turn, s.landed_x, s.landed_y)
    points = sum(entry.points for entry in game.ledger[known:] if "drop" not in entry.reason)
    return sorted([x, 19 - y] for x, y in landed), points


@pytest.mark.parametrize("variant", [name for name in VARIANTS if name != "guideline"])
def test_published_openers(variant):
    lines = shared("reference/srs/openers.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 12
    prefix = variant.removeprefix("tetris-")
    for opener in map(json.loads, lines):
        pieces = "".join(step["piece"] for step in opener["steps"]) + "O" * 8
        game = tetrace.new(variant, board=opener["start_board"], pieces=pieces)
        await_piece(game)
        for step in opener["steps"]:
            assert play(game, step["inputs"]) == (step["cells"], step[f"{prefix}_points"])
            after = tetrace.new(variant, board=step["board_after"]).board
            assert np.array_equal(game.board, after)
            if prefix == "friends":
                assert game.level == step["friends_level_after"]
                assert stepper_of(game).get("goal") == step["friends_goal_after"]
