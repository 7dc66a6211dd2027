"""Manipulation: every pick replays to its piece, and the routes are the cheapest."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import RECORDED, command
from tetrace import TetraceError
from tetrace.engine.contract.common import PIECES
from tetrace.runtime.stepper import stepper_of

MOVIE = RECORDED / "nes-ntsc" / "ntsc-a18-das.csv.xz"


def chosen(game):
    return PIECES[stepper_of(game).get(game.variant.machine.traits.last_chosen)]


def after(game, buttons):
    twin = game.copy()
    twin.run(buttons)
    return twin


@pytest.mark.parametrize(
    ("variant", "level"), [("nes", 18), ("nes", 29), ("nes-pal", 5), ("gb", 9)]
)
def test_each_pick_replays(variant, level):
    game = tetrace.new(variant, level=level)
    found = tetrace.manip(game, delays=40)
    plain = after(game, found.picks[0].buttons)
    assert found.no_effect is None and len(found.picks) >= 40
    for pick in found.picks:
        end = after(game, pick.buttons)
        assert (chosen(end), end.frame - plain.frame) == (pick.piece, pick.delay)
        assert (end.board == plain.board).all() and stepper_of(end).get("active")
        assert not stepper_of(after(game, pick.buttons[:-1])).get("active")
        assert pick.certain == (not end.warnings)


def test_all_three_methods_on_the_nes():
    picks = tetrace.manip(tetrace.new("nes", level=18)).picks
    assert picks[0].methods == ("no delay",)
    assert picks[1].methods == ("lock timing", "Left+Right+Down")  # a pause costs two at least
    assert picks[4].methods == ("lock timing", "pause", "Left+Right+Down")
    fastest = tetrace.new("nes", level=29)
    fastest.step("D")
    assert not any("lock timing" in pick.methods for pick in tetrace.manip(fastest).picks)


@settings(max_examples=6)
@given(seed=st.integers(2, 0xFFFF), piece=st.sampled_from(PIECES))
def test_no_shorter_delay_brings_the_piece(seed, piece):
    game = tetrace.new("nes", level=18, seed=seed)
    found = tetrace.manip(game, piece, buttons="D*60", delays=240)
    assert [pick.delay for pick in found.picks] == list(range(241))
    assert found.route[0].delay == min(pick.delay for pick in found.picks if pick.piece == piece)


@pytest.mark.parametrize("variant", ["nes", "gb"])
def test_a_run_of_pieces(variant):
    game = tetrace.new(variant, level=9)
    found = tetrace.manip(game, "iOIJ")
    assert chosen(after(game, found.buttons)) == "J"
    for pick, piece in zip(found.route, "IOIJ", strict=True):
        game.run(pick.buttons)
        assert chosen(game) == pick.piece == piece


def test_uncertain_picks_on_the_game_boy():
    def first_pick(seed):
        return tetrace.manip(tetrace.new("gb", seed=seed), buttons="D*60", delays=0).picks[0]

    def warns(seed):
        return after(tetrace.new("gb", seed=seed), [32] * 52).warnings

    seed = next(seed for seed in range(0, 0x10000, 68) if warns(seed))
    game, pick = tetrace.new("gb", seed=seed), first_pick(seed)
    assert not pick.certain and first_pick(0).certain
    found = tetrace.manip(game, pick.piece, buttons="D*60")
    assert found.chosen == "queued" and not found.route[0].certain
    sure = tetrace.manip(game, pick.piece, buttons="D*60", certain=True)
    assert sure.route[0].delay > 0 and not after(game, sure.buttons).warnings
    shown = command("manip", "--variant=gb", "--seed", seed, "--buttons=D*60").out
    assert f"{pick.piece}?" in shown and "may choose another" in shown


def test_the_piece_that_fails_is_named():
    found = tetrace.manip(tetrace.new("nes", level=18, pieces="TTIJZOS"), "IJO")
    assert found.route is None and found.failure.startswith("wanted piece 3 (O): no delay")
    high = tetrace.new("nes", level=18, board=["#.########"] * 15)
    assert "about to end" in tetrace.manip(high, "O" * 20).failure
    assert "wanted piece 1 (I)" in command("manip", "--level=18", "--pieces=T", "--want=I").out


def test_a_route_from_a_new_game_goes_through_the_menus_for_an_emulator(tmp_path):
    assert command("manip", "--level=18", "--want=IO", "-o", tmp_path / "a.fm2").status == 0
    game = tetrace.replay(tmp_path / "a.fm2", extra=0)
    assert (game.piece, game.next, game.level) == ("I", "O", 18)


@pytest.mark.slow
def test_game_boy_routes_and_boards_replay_from_a_bk2(tmp_path):
    route = tmp_path / "route.bk2"
    found = command("manip", "--variant=gb", "--level=9", "--want=ISO", "-o", route, "--json").json
    game = tetrace.replay(route, extra=0)
    assert (game.piece, game.next, chosen(game)) == ("I", "S", "O")
    assert game.exact and found["exact"] and all(pick["certain"] for pick in found["route"])

    arguments = ("--variant=gb", "--level=9", "--set", "height=3", "--delays=4", "--top=2")
    result = command("manip", "--boards", *arguments, "-o", f"{tmp_path}/boards/", "--json").json
    for path, each in zip(result["files"], result["boards"], strict=True):
        game = tetrace.replay(path, extra=0)
        assert game.board.tolist() == each["board"] and game.board.any(axis=1).sum() == 6


def test_where_timing_has_no_effect():
    listed = tetrace.manip(tetrace.new("nes", level=18, pieces="TJZO"), "I")
    assert listed.route is None and "supplied list 'pieces'" in listed.no_effect
    seeded = command("manip", "--level=18", "--set", "gym_seed=ABCDEF")
    assert seeded.status == 0 and "timing has no effect" in seeded.out
    assert command("manip", "--level=18", "--pieces=T", "--want=I").status == 1


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["bps", "new-tetris", "blox", "tetris-friends", "sega"])
def test_other_games_do_not_depend_on_timing(variant):
    game = tetrace.new(variant, board=[".#########"] * 14)
    while game.piece is None:
        game.step()
    assert "timing has no effect" in tetrace.manip(game).no_effect


def test_a_movie_keeps_its_own_placement(tmp_path):
    out = tmp_path / "route.fm2"
    result = command("manip", MOVIE, "--frame", 900, "--want", "I", "-o", out, "--json")
    game = tetrace.replay(out, extra=0)
    assert game.next == "I" == result.json["route"][0]["piece"]
    original = tetrace.new("nes", start="power-on")
    for keys in tetrace.read_movie(MOVIE).buttons:
        original.step(keys)
        if stepper_of(original).get("locks") == stepper_of(game).get("locks") and stepper_of(
            original
        ).get("active"):
            break
    assert np.array_equal(original.board, game.board)


def test_boards_replay_from_power_on(tmp_path):
    ranked = tetrace.garbage_boards(level=19, height=5, delays=6)
    assert len({(each.board.tobytes(), each.pieces) for each in ranked}) == len(ranked) > 6
    assert [each.cells for each in ranked] == sorted((each.cells for each in ranked), reverse=True)
    quickest = tetrace.garbage_boards(level=19, delays=0)[0]
    for each in ranked:
        game = tetrace.replay(each.movie, extra=0)
        assert np.array_equal(game.board, each.board) and game.board[8].any()
        assert (game.level, game.lines, game.piece + game.next) == (19, 25, each.pieces)
        assert game.frame - 1 == each.frame == quickest.frame + each.delay

    arguments = ("--level=12", "--set", "height=2", "--by=holes", "--top=3", "--delays=4", "--json")
    result = command("manip", "--boards", *arguments, "-o", f"{tmp_path}/boards/").json
    assert len(result["files"]) == 3
    for path, each in zip(result["files"], result["boards"], strict=True):
        game = tetrace.replay(path, extra=0)
        assert (game.board.tolist(), game.level) == (each["board"], 12)
        assert game.board.any(axis=1).sum() == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--want", "X"], "not a piece"),
        (["--want", "I" * 21], "from 1 to 20"),
        (["--delays", 241], "delays must be"),
        (["--buttons", "Q"], "use letters"),
        (["--buttons", "T"], "paused"),
        (["-o", "x.fm2"], "give --want"),
        (["--boards", "--variant", "sega"], "not modelled"),
        (["--boards", "--by", "luck"], "unknown ranking"),
        (["--boards", MOVIE], "starts at power-on"),
    ],
)
def test_bad_arguments(arguments, message):
    result = command("manip", *arguments)
    assert result.status == 2 and message in result.err


def test_a_position_must_be_a_game():
    with pytest.raises(TetraceError, match="must be a Game"):
        tetrace.manip("nes")
