"""Placements: every answer replays, and a search that knows no shortcuts finds the same."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import tetrace
from support import IDS, ONE_OF_EACH_MACHINE, RECORDED, command, shared
from tetrace import TetraceError
from tetrace.engine.contract.traits import Movement
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import DIRECTIONS, DOWN, LEFT, RIGHT, START, UP, A, B
from tetrace.game import Game
from tetrace.runtime import playback, trials
from tetrace.runtime.stepper import stepper_of
from tetrace.runtime.trials import Trials
from tetrace.tools.placements import frontier

MOVIE = RECORDED / "nes-ntsc" / "ntsc-a18-das.csv.xz"
LEDGE = ["##........", "..........", ".........."]  # two cells deep, and as high as an O
ROUGH = ["##.....###", "#....#...#", "#..#.##..#", "##.####.##"]


def new(variant, piece, **options):
    return tetrace.new(variant, pieces=piece * 20, **options)


def landed_cells(game):
    spot = (stepper_of(game).get(f"landed_{name}") for name in ("piece", "turn", "x", "y"))
    return board.cells_of(stepper_of(game).rules[0], *spot)


def check_replays(game, found):
    assert len({each.cells for each in found}) == len(found) > 0
    for each in found:
        twin = game.copy()
        twin.run(each.buttons[:-1])
        assert stepper_of(twin).get("locks") == stepper_of(game).get("locks")
        twin.step(each.buttons[-1])
        assert stepper_of(twin).get("locks") == stepper_of(game).get("locks") + 1
        assert (landed_cells(twin), twin.frame - game.frame) == (each.cells, each.frames)


def brute_force(game, choices, depth=1000):
    """Every sequence of buttons, through `Game`. Only games that are the very same are merged."""
    fewest, games, locks = {}, [game], stepper_of(game).get("locks")
    for frames in range(1, depth + 1):
        following = {}
        for before, keys in itertools.product(games, choices):
            after = before.copy()
            after.step(keys)
            if stepper_of(after).get("locks") > locks:
                fewest.setdefault(landed_cells(after), frames)
            else:
                following.setdefault(stepper_of(after).states.tobytes(), after)
        if not (games := list(following.values())):
            break
    return fewest


def chords(*groups):
    return [sum(keys) for keys in itertools.product(*((0, *group) for group in groups))]


def with_room(rows, height):
    """A board that leaves the piece only a few rows."""
    return rows + ["#########."] * (height - len(rows))


@pytest.mark.parametrize(("piece", "level"), [("T", 29), ("J", 19), ("I", 29)])
def test_the_nes_agrees_with_a_brute_force(piece, level):
    rows = ["###....###", "###....###", "###....###", "##....####", "###..#####"]
    game = new("nes", piece, level=level, board=with_room(rows, 20))
    game.step("D")  # ends the first piece's wait
    found = tetrace.placements(game)
    expected = brute_force(game, chords((LEFT, RIGHT), (A, B), (DOWN,)))
    assert {each.cells: each.frames for each in found} == expected
    assert found.complete and found.limit is None


def test_the_game_boy_agrees_with_a_brute_force():
    rows = ["##....####", "##....####", "##....####", "#....#####"]
    game = new("gb", "S", level=20, board=with_room(rows, 18))
    expected = brute_force(game, chords((LEFT, RIGHT, DOWN), (A,)))
    assert {each.cells: each.frames for each in tetrace.placements(game)} == expected


@pytest.mark.slow
def test_a_game_with_kicks_agrees_with_a_brute_force():
    game = new("guideline", "T", columns=4, visible_rows=4, board=["#...", "#.##"])
    found = tetrace.placements(game)
    expected = brute_force(game, chords((LEFT, RIGHT), (A, B), (DOWN, UP)), depth=4)
    assert {each.cells: each.frames for each in found if each.frames <= 4} == expected
    assert len(expected) > 5


@pytest.mark.parametrize(("variant", "level", "height"), [("nes", 29, 20), ("gb", 20, 18)])
def test_pauses_agree_with_a_brute_force(variant, level, height):
    game = new(variant, "O", level=level, board=with_room(["." * 10] * 3, height))
    game.step("D")
    found = tetrace.placements(game, pauses=True)
    check_replays(game, found)
    expected = brute_force(game, chords((LEFT, DOWN), (START,)), depth=6)
    assert expected.items() <= {each.cells: each.frames for each in found}.items()
    assert found.complete and len(found) >= len(tetrace.placements(game))


def test_a_pause_between_taps_reaches_the_wall_on_level_29():
    game = new("nes", "O", level=29, board=with_room(["." * 10] * 7, 20))
    game.step("D")
    wall = ((0, 5), (0, 6), (1, 5), (1, 6))
    assert wall not in [each.cells for each in tetrace.placements(game, opposites=True)]
    first = tetrace.placements(game, pauses=True)[0]
    assert first.cells == wall and (first.buttons & START).any()


def test_a_notebook_shows_a_table_and_a_short_repr():
    found = tetrace.placements(new("nes", "T", level=19))
    assert repr(found) == "<Placements: 34 of T in nes-ntsc>"
    assert found._repr_html_().count("<tr") == 35 and len(repr(found[0])) < 120


@pytest.mark.slow
def test_pauses_and_opposites_reach_every_placement_of_the_record():
    movie = tetrace.read_movie(shared("reference/nes/movies/tasvideos_4853m.fm2"))
    game, limits = (
        tetrace.new("nes", start="power-on"),
        frontier.Limits(opposites=True, pauses=True),
    )
    stepper, spawned, pieces = stepper_of(game), None, 0
    for keys in [*movie.buttons, *[0] * 60]:
        locks = stepper.get("locks")
        game.step(keys)
        if stepper.get("locks") > locks:
            cells = landed_cells(game)
            found = frontier.find(spawned, limits, Trials(spawned, 1), wanted={cells})
            assert len(found.landings[cells][1]) <= game.frame - spawned.frame
            spawned, pieces = None, pieces + 1
        elif spawned is None and stepper.get("active"):
            spawned = stepper.copy()
    assert pieces > 350


def test_a_double_tuck_on_level_18():
    game = new("nes", "O", level=18, board=LEDGE)
    found = tetrace.placements(game)
    check_replays(game, found)
    deep = next(each for each in found if each.cells == ((0, 18), (0, 19), (1, 18), (1, 19)))
    assert (deep.kind, deep.window) == ("tuck", 1)  # two taps in the three frames of one row
    for slower in (
        tetrace.placements(game, das=True),
        tetrace.placements(new("nes", "O", level=19, board=LEDGE)),
    ):
        assert slower.complete and deep.cells not in [each.cells for each in slower]


def test_one_tuck_has_the_frames_of_one_row():
    rows = ["####..####", "####..####", "###...####", "###...####"]
    for level, window in ((18, 3), (19, 2), (29, 1)):
        tuck = tetrace.placements(new("nes", "O", level=level, board=rows))
        assert [each.window for each in tuck if each.kind == "tuck"] == [window]


def test_a_spin_is_named():
    game = new("nes", "T", level=18, board=["####..####", "###...####", "####.#####"])
    slot = ((3, 18), (4, 18), (4, 19), (5, 18))
    assert [each.kind for each in tetrace.placements(game) if each.cells == slot] == ["spin"]


@pytest.mark.parametrize(("piece", "count"), [("T", 34), ("S", 17), ("O", 9), ("I", 17)])
def test_an_empty_field(piece, count):
    found = tetrace.placements(new("nes", piece, level=0))
    assert (len(found), found.piece, found.limit) == (count, piece, None)


@settings(max_examples=8)
@given(
    piece=st.sampled_from("TJZOSLI"),
    tap_rate=st.sampled_from([None, 6, 12, 13.5, 20]),
    das=st.booleans(),
    reaction=st.integers(0, 20),
)
def test_the_buttons_keep_to_the_limits(piece, tap_rate, das, reaction):
    game = new("nes", piece, level=19, board=ROUGH)
    game.run(["D", ""])
    found = tetrace.placements(game, tap_rate=tap_rate, das=das, reaction=reaction)
    check_replays(game, found)
    free = {each.cells: each.frames for each in tetrace.placements(game)}
    for each in found:
        assert each.frames >= free[each.cells]
        assert not each.buttons[:reaction].any()
        pressed = each.buttons & ~np.r_[0, each.buttons[:-1]].astype(np.uint8)
        for thumb in (DIRECTIONS, A | B) if tap_rate else ():
            taps = np.flatnonzero(pressed & thumb)
            period = round(8 * game.variant.frame_rate / tap_rate) / 8
            assert all(j - i > period - 1 for i, j in itertools.pairwise(taps))
            assert not len(taps) or taps[-1] - taps[0] >= (len(taps) - 1) * period
        for button in (LEFT, RIGHT) if das else ():
            assert np.count_nonzero(pressed & button) <= 1


def test_left_and_right_together_gain_a_frame():
    game = new("nes", "O", level=29, board=["#########."] * 14)
    game.step("D")
    assert [tetrace.placements(game, opposites=both)[-1].x for both in (False, True)] == [7, 8]


def test_between_pieces_it_places_the_coming_one():
    game = tetrace.new("nes", level=18, pieces="ILJJJ", board=["###....###"])
    game.run(tetrace.parse_buttons("D*41"))
    assert stepper_of(game).get("locks") == 1 and not stepper_of(game).get("active")
    found = tetrace.placements(game)
    assert (found.piece, len(found)) == ("L", 34)
    check_replays(game, found)


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(trials, "_WORTH_A_THREAD", 100)
    game = new("nes", "L", level=18, board=ROUGH)
    one, three = (tetrace.placements(game, threads=threads) for threads in (1, 3))
    assert [(p.buttons.tobytes(), p.window) for p in one] == [
        (p.buttons.tobytes(), p.window) for p in three
    ]


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    game = new("nes", "O", level=10, board=["#########.", "..#######.", "..#######."])
    whole = tetrace.placements(game)
    monkeypatch.setattr(frontier, "EXACT_BRANCHES", 100)
    thinned = tetrace.placements(game)
    check_replays(game, thinned)
    assert [each.cells for each in thinned] == [each.cells for each in whole]
    assert whole.complete and not thinned.complete and "may be missing" in thinned.limit
    assert not any(each.fastest for each in thinned)


@pytest.mark.slow
@pytest.mark.parametrize("variant", IDS)
def test_every_variant(variant):
    height, width = tetrace.new(variant).board.shape
    rows = ROUGH + ROUGH[-1:] * (height - 10)  # a short fall keeps the search small
    game = new(variant, "T", board=[row.ljust(width, "#")[:width] for row in rows])
    found = tetrace.placements(game)
    check_replays(game, found)
    assert len(found) >= 25


@pytest.mark.slow
@pytest.mark.parametrize("variant", [*ONE_OF_EACH_MACHINE, "sega", "guideline", "dtet"])
def test_the_hints_of_a_machine_lose_nothing(variant, monkeypatch):
    height = len(tetrace.new(variant).board)
    rows = ["###....###", "##.....###", "##..#..###"]
    game = new(variant, "L", board=with_room(rows, height - 1))
    hinted = {each.cells: each for each in tetrace.placements(game)}
    monkeypatch.setitem(vars(game.variant.machine.traits), "movement", lambda r: Movement())
    for each in tetrace.placements(game):
        other = hinted[each.cells]
        assert other.frames <= each.frames or not other.fastest


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tap_rate": 0}, "tap rate"),
        ({"tap_rate": float("nan")}, "tap rate"),
        ({"tap_rate": "12"}, "tap rate"),
        ({"reaction": -1}, "reaction"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_limits(options, message):
    with pytest.raises(TetraceError, match=message):
        tetrace.placements(tetrace.new("nes"), **options)


def test_positions_with_nothing_to_place():
    paused = tetrace.new("nes")
    paused.step("T")
    for game, message in ((paused, "paused"), (tetrace.new("nes", start="power-on"), "no game")):
        with pytest.raises(TetraceError, match=message):
            tetrace.placements(game)


def test_the_command_takes_every_kind_of_position(tmp_path):
    from_movie = command("placements", MOVIE, "--frame", 900, "--json", "-o", tmp_path / "all.png")
    assert Image.open(tmp_path / "all.png").width > 500
    game = Game(playback.begin(movie := tetrace.read_movie(MOVIE)))
    game.run(movie.buttons[:901])
    game.save(tmp_path / "game.json")
    assert command("placements", tmp_path / "game.json", "--json").json == from_movie.json
    for each in from_movie.json["placements"]:
        twin = game.copy()
        twin.run(tetrace.parse_buttons(each["buttons"]))
        assert list(map(list, landed_cells(twin))) == each["cells"]

    fumen = tetrace.to_fumen(new("nes", "O", board=LEDGE))
    assert "tuck" in command("placements", fumen, "--level", 18).out
    assert "17 placements of I" in command("placements", "--pieces", "i", "--level", 18).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--frame", 3], "--frame cannot be used with a new game"),
        ([MOVIE, "--frame", 10**7], "--frame must be from 0"),
        ([MOVIE, "--frame", 3], "no game has begun"),
        (["--pieces", "X"], "not a piece"),
        (["nowhere.fm2"], "cannot read"),
        (["-o", "all.gif"], "name it .png"),
    ],
)
def test_bad_arguments(arguments, message):
    result = command("placements", *arguments)
    assert result.status == 2 and message in result.err
