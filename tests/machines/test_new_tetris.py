"""The New Tetris beyond its traces: recorded locks, tables and worked examples."""

import json
import lzma

import numpy as np
import pytest

import tetrace
from support import RECORDED
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.new_tetris import randomizer
from tetrace.engine.machines.new_tetris.state import CELL
from tetrace.engine.machines.new_tetris.trace import tile_rows
from tetrace.engine.parts.board import cells_of
from tetrace.runtime.stepper import stepper_of

RUNS = [
    json.loads(line)
    for line in lzma.decompress((RECORDED / "new-tetris/locks.jsonl.xz").read_bytes()).splitlines()
]


def playing(**keywords):
    game = tetrace.new("new-tetris", **keywords)
    game.run([0] * 21)
    return game


def lock(game, letter, cells):
    """Lock a piece on these cells, and play until the next. Returns the frames between."""
    s, r, cells = stepper_of(game).states[0], stepper_of(game).rules[0], sorted(map(tuple, cells))
    s.piece = PIECES.index(letter)
    for s.turn in range(4):
        own = cells_of(r, s.piece, s.turn)
        s.x, s.y = np.subtract(cells[0], own[0])
        if list(cells_of(r, s.piece, s.turn, s.x, s.y)) == cells:
            break
    s.smooth_x, s.smooth_y, s.lock_timer = s.x * CELL, s.y * CELL, 0
    game.step()
    assert game.piece is None
    (history, _), *_ = stepper_of(game).copy().record(np.zeros(400, np.uint8))
    frames = int(history["shown"].argmax()) + 1
    game.run(np.zeros(frames, np.uint8))
    return frames


def flat(x, y):
    return "I", [(x + i, y) for i in range(4)]


def upright(x, y=16):
    return "I", [(x, y + i) for i in range(4)]


def test_every_recorded_lock():
    assert sum(len(run["locks"]) for run in RUNS) == 1800
    for run in RUNS:
        game = playing()
        s, r = stepper_of(game).states[0], stepper_of(game).rules[0]
        for number, each in enumerate(run["locks"]):
            score, rows = game.score, int(s.rows_cleared)
            frames = lock(game, each["piece"], each["cells"])
            assert each == (
                each
                | {
                    "rows_cleared": s.rows_cleared - rows,
                    "lines_gained": game.score - score,
                    "frames_to_spawn": frames,
                    "board_after": tile_rows(s, r),
                }
            ), (run["id"], number)
            assert game.board.tolist() == (stepper_of(game).scene().field > 0).tolist()


@pytest.mark.parametrize(
    ("seed", "following", "pieces", "hold"),
    [
        (0, 0x7FFFC7F0, "LITSJZTILIOZTTJTZSJOZ", "I"),
        (1, 0xFFEFC7F0, "IOJSLIZLLLZJJTTZISOOT", "I"),
        (0x12345678, 0x04F5DED8, "ZSJLTISOZZZOSOSTLIJJT", "L"),
    ],
)
def test_seeds(seed, following, pieces, hold):
    game = tetrace.new("new-tetris", seed=seed)
    s, r = stepper_of(game).states[0], stepper_of(game).rules[0]
    dealt = "".join(PIECES[randomizer.deal(s, r)] for _ in range(126))
    assert (randomizer.lfsr_step(seed), dealt[:21], PIECES[s.hold]) == (following, pieces, hold)
    assert sorted(dealt[:63]) == sorted(dealt[63:]) == sorted(PIECES * 9)


def test_speeds():
    table = {3: 0, 4: 1224, 5: 2527, 6: 3829, 7: 5131, 8: 6433, 9: 7735, 10: 9037, 11: 10339}
    table |= {16: 16849, 32: 37683, 64: 79349, 128: 162683, 256: 329349}
    speed_from = tetrace.new("new-tetris").variant.rules[0].speed_from
    assert {speed: speed_from[speed] for speed in table} == table
    assert tetrace.new("new-tetris", cheat="2fast4u").variant.rules[0].speed_from[256] == 9881


def test_speed_changes_at_a_lock():
    game = playing(cheat="2FAST4U")
    game.run([0] * 378)
    assert stepper_of(game).get("speed") == 3
    lock(game, *flat(0, 19))
    assert stepper_of(game).get("speed") == round(256 * (0.01 + 0.0001 * 400))
    assert stepper_of(playing(start_speed=500_000)).get("speed") == 128


@pytest.mark.parametrize(
    ("event", "lines"),
    [
        *(("single", 1), ("double", 2), ("triple", 3), ("tetris", 5), ("none+soft=9+hard=9", 0)),
        *(("single+silver", 6), ("single+gold", 11), ("single+gold+silver", 16)),
        *(("double+gold=2", 42), ("tetris+silver", 25), ("tetris+gold", 45)),
        *(("tetris+silver=2", 45), ("tetris+gold+silver", 65), ("tetris+gold=2", 85)),
        *(("tetris+gold-rows=2", 25), ("triple+gold+silver-rows", 38)),
        *(("single+gold+avalanche", 1), ("single+avalanche=5", 5), ("single+avalanche=4", 4)),
    ],
)
def test_worked_examples(event, lines):
    result = tetrace.score("new-tetris", event)
    assert result.score == result.lines == lines


@pytest.mark.parametrize("event", ["none+gold", "single+gold=2+silver", "none+avalanche", "tspin"])
def test_impossible_events(event):
    with pytest.raises(tetrace.TetraceError):
        tetrace.score("new-tetris", event)


def test_delays():
    assert lock(playing(), *flat(0, 19)) == 19
    assert lock(playing(board=["....######"]), *flat(0, 19)) == 28
    assert lock(playing(board=[".#########"] * 4), *upright(0)) == 42
    game = playing(board=["......####"])
    assert [lock(game, *upright(x)) for x in range(5)] == [19, 19, 19, 65, 19]
    assert (lock(game, *upright(5)), game.score) == (46, 11)
    game = playing(board=["....######"])
    assert [lock(game, *upright(x)) for x in range(4)] == [19, 19, 19, 92]


@pytest.mark.parametrize(("avalanche", "lines"), [(True, 1), (False, 11)])
def test_an_avalanche_breaks_a_square_before_it_pays(avalanche, lines):
    game = playing(board=["....#.....", "........##"], avalanche=avalanche)
    for x in range(4):
        lock(game, *upright(x))
    lock(game, *flat(4, 19))
    assert game.score == lines
    assert ("spin-avalanche" in {entry.quirk for entry in game.events}) == avalanche


def test_modes():
    assert tetrace.score("new-tetris", "single", score=169, mode="ultra", handicap=2).score == 170
    with pytest.raises(tetrace.TetraceError, match="over"):
        tetrace.score("new-tetris", "single*2", lines=169, mode="ultra", handicap=2)
    assert tetrace.new("new-tetris", handicap=2).board.sum() == 20
    assert tetrace.new("new-tetris", handicap=2, mode="ultra").board.sum() == 0


def test_the_first_held_piece_can_be_given():
    game = playing(pieces="OOOOOOOO", first_hold="T")
    game.run(["S"] + [0] * 15)
    assert game.piece == "T"
