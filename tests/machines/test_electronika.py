"""The Electronika 60 game, against values read from its program. See also test_recorded.py."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetrace
from scripts import cells, place, play, watch
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.electronika.frame import draw
from tetrace.runtime.stepper import stepper_of

ID = "electronika-60"


def dealt(seed, count):
    game = tetrace.new(ID, seed=seed)
    s, r = stepper_of(game).states[0], stepper_of(game).rules[0]
    return game.piece + game.next + "".join(PIECES[draw(s, r)] for _ in range(count - 2))


def counter(game):
    states, r = stepper_of(game).states, stepper_of(game).rules[0]
    return int(game.variant.machine.columns(states, states, r)["counter"][0])


@pytest.mark.parametrize(
    ("seed", "pieces"),
    [
        (0, "STLIZLOIITLTZISTSSIZ"),
        (32768, "STLIZLOIITLTZISTSSIZ"),
        (1, "LLJOIJTJLJILITTOOISS"),
        (12345, "TTOOLLIIZIJLZLZIJSJO"),
    ],
)
def test_the_first_pieces(seed, pieces):
    assert dealt(seed, 20) == pieces


def test_every_game_is_a_stretch_of_one_cycle():
    pieces = dealt(0, 32768 + 100)
    assert pieces[32768:] == pieces[:100]
    assert Counter(pieces[:32768]) == dict.fromkeys(PIECES, 4681) | {"O": 4682}
    assert max(map(len, pieces.split("I"))) == 48


@pytest.mark.parametrize(
    ("seed", "level", "script", "score"),
    [
        (1, 0, "U .", 24),
        (1, 0, ". U", 24),
        (1, 0, ".*38", 6),
        (1, 9, ".*8 U .", 47),
        (1, 0, "U L . .", 23),
        (1, 0, "D D U .", 29),
        (1, 0, "S . U .", 18),
        (46, 0, "S .*39", 0),
        (1, 0, "S*10 U .", 65530),
        (2, 0, "U B " + ". B " * 30 + ". .", 65529),
    ],
)
def test_the_score_of_a_first_piece(seed, level, script, score):
    game = tetrace.new(ID, seed=seed, level=level)
    assert watch(game, script, "locks") == [game.frame]  # on the script's last tick
    assert game.score == score
    assert any(entry.quirk == "score-underflow" for entry in game.ledger) == (score > 65000)


def test_the_next_preview_is_charged_before_the_screen_shows_it():
    game = play(tetrace.new(ID, seed=1), "S . U .")
    assert (game.score, counter(game)) == (18, 13)
    game = play(tetrace.new(ID, seed=1, preview=True, board=["....###..."] * 18), "U .")
    assert (game.over, game.score, counter(game)) == (True, 19, 14)


def test_the_screen_has_three_digits_and_a_mark_for_each_thousand():
    scene = stepper_of(play(tetrace.new(ID, seed=1), "S*10 U .")).scene()
    assert (scene.counters["SCORE"], scene.counters["THOUSANDS"]) == ("530", "65")
    assert (scene.look.tiles[0].style, scene.previews) == ("brackets", (None,))


def test_each_wrap_has_a_switch():
    assert play(tetrace.new(ID, seed=1, score_underflow=False), "S*10 U .").score == 0
    assert tetrace.score(ID, "none", score=65530).quirks == {"score-overflow": -65536}
    assert tetrace.score(ID, "none", score=65530, score_overflow=False).score == 65554


@pytest.mark.parametrize(
    ("events", "given", "score"),
    [
        ("none", {}, 24),
        ("none", {"preview": True}, 19),
        ("none+peeked", {}, 19),
        ("none+hidden", {"preview": True}, 24),
        ("tetris+fall=4+hard=14", {"level": 9}, 47),
        ("none+fall=19+hidden=0", {}, 0),
        ("none+fall=5+peeked=5", {}, 65530),
        ("none+fall=1+stall=30", {}, 65529),
    ],
)
def test_the_calculator(events, given, score):
    result = tetrace.score(ID, events, **given)
    assert (result.score, result.caveat) == (score, None)


@pytest.mark.parametrize(("level", "rises"), [(0, range(6, 87, 10)), (5, range(56, 87, 10))])
def test_the_lines_at_which_the_level_rises(level, rises):
    levels = [level, *(step.level for step in tetrace.score(ID, "single*120", level=level).steps)]
    assert (np.flatnonzero(np.diff(levels)) + 1).tolist() == list(rises)


def test_a_key_raises_the_level_up_to_nine_and_lines_imply_one():
    assert [play(tetrace.new(ID), f"D*{count}").level for count in (2, 12)] == [2, 9]
    assert [tetrace.new(ID, lines=lines).level for lines in (5, 6, 500)] == [0, 1, 9]


@pytest.mark.parametrize("piece", "TJZSLI")
def test_only_an_o_turns_in_the_top_row(piece):
    game = tetrace.new(ID, pieces=piece * 3)
    assert {y for _, y in cells(game)} <= {0, 1} and (5, 0) in cells(game)
    assert [place(play(game, "B"))[0] for _ in range(2)] == [0, 3]


@given(keys=st.integers(1, 255))
def test_of_several_buttons_the_first_counts(keys):
    order = {"L": 64, "R": 128, "B": 2 | 1, "U": 16, "S": 4, "D": 32, "": 8}
    first = next(letter for letter, bits in order.items() if keys & bits)
    games = [tetrace.new(ID, seed=1), tetrace.new(ID, seed=1)]
    games[0].run([0, 0, keys, 0])
    games[1].run([0, 0, first, 0])
    one, other = (stepper_of(game).states.tobytes() for game in games)
    assert one == other


def test_it_is_exact_but_has_no_clock():
    variant = tetrace.new(ID).variant
    assert (variant.frame_exact, variant.has_clock) == (True, False)
    assert set(variant.grades.values()) == {"verified"}


def test_the_switches_of_its_first_revision_still_work():
    with pytest.warns(tetrace.TetraceWarning, match="revision 1"):
        assert tetrace.score(ID, "none", level_term="every-level").score == 22
