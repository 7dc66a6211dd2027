"""A game a piece at a time."""

import pytest

import tetrace
from support import IDS


@pytest.mark.parametrize("variant", IDS)
def test_the_piece_and_the_queue(variant):
    game = tetrace.new(variant, pieces="IOTSZJL" * 9)
    while not game.active:
        game.step()
    assert len(game.cells) == 4 and 0 <= game.orientation < 4
    assert game.queue[:1] in ("", game.next) and game.queue in "IOTSZJL" * 2


def test_hold():
    game = tetrace.new("guideline", pieces="IOTSZJL" * 3)
    while not game.active:
        game.step()
    assert (game.piece, game.hold, game.queue[:3]) == ("I", None, "OTS")
    game.run(["S", "", ""])
    assert (game.piece, game.hold, game.queue[:3]) == ("O", "I", "TSZ")


def test_no_piece():
    game = tetrace.new("nes", start="power-on")
    assert (game.active, game.x, game.y, game.orientation) == (False, None, None, None)
    assert (game.cells, game.hold, game.queue) == ((), None, "")


def test_place_plays_on_to_the_next_piece():
    game = tetrace.new("nes", level=29, board=["#########."] * 4, pieces="IOTT")
    game.step("D")
    found = tetrace.placements(game)
    tetris = next(each for each in found if (9, 19) in each.cells)
    before = game.copy()
    game.place(tetris)
    assert (game.active, game.piece, game.lines, game.x, game.y) == (True, "O", 4, 5, 0)
    before.run(tetris.buttons[:-1])
    assert (before.cells, before.x, before.orientation) == (tetris.cells, tetris.x, tetris.turn)

    frame = game.frame
    with pytest.raises(tetrace.TetraceError, match="for another position"):
        game.place(tetris)
    with pytest.raises(tetrace.TetraceError, match="not 3"):
        game.place(3)
    assert game.frame == frame
