"""The search: what it finds replays and repeats, and the best movies stand where the docs say."""

import numpy as np
import pytest

import tetrace
from support import IDS, ROOT, command, exhaustive_but_for, shared
from tetrace.engine.parts.buttons import LEFT, RIGHT, START
from tetrace.tools.search.heuristics import row_clear_stages
from tetrace.tools.search.plans import staged
from tetrace.tools.search.search import _open

RECORDS = ROOT / "golden" / "records"
FCEUX_CHECKSUM = "romChecksum base64:Ww5XFVjIx5aTe5avRpVhxg=="


def frames_of(game, kind):
    return [entry.frame for entry in game.events if entry.kind == kind]


def replayed(path):
    return tetrace.replay(path)


def clocks_of(path):
    """The goal's frame and the last input's, as `replay` finds them; and whether it is exact."""
    facts = command("replay", path, "--json").json
    game = replayed(path)
    goal = game.crash or (frames_of(game, "max-out") + frames_of(game, "won"))[0]
    return goal, facts["last_input"], facts["exact"]


@pytest.mark.slow
def test_a_max_out_from_power_on_replays(tmp_path):
    path = tmp_path / "best.fm2"
    found = command("search", "maxout", "--width", 128, "-o", path, "--json").json
    assert (found["frames"], found["last_input"], True) == clocks_of(path)
    assert found["frames"] < 10_800 and found["exact"]
    assert FCEUX_CHECKSUM in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted(RECORDS.iterdir()), ids=lambda path: path.name)
def test_a_best_movie_replays_to_the_frames_in_the_manual(path):
    goal, last_input, exact = clocks_of(path)
    assert exact and tetrace.read_movie(path).buttons[-1]
    manual = (ROOT / "docs" / "search.md").read_text(encoding="utf-8")
    assert f"{path.name}) | **{goal:,}** | **{last_input:,}** |" in manual


def test_the_input_clock_lets_go_sooner_and_no_file_has_an_idle_tail(tmp_path):
    found = {}
    for clock in ("goal", "input"):
        path = tmp_path / f"{clock}.fm2"
        found[clock] = way = tetrace.search("lines=4", level=18, width=32, clock=clock, output=path)
        assert len(tetrace.read_movie(path)) == way.last_input + 1
        assert frames_of(replayed(path), "clear")[-1] == way.frames > way.last_input
    assert found["input"].last_input < found["goal"].last_input
    assert len(found["input"].movie) == found["input"].last_input + 1
    assert tetrace.replay(found["goal"].movie, extra=0).lines >= 4


def test_without_manipulation_no_time_is_lost_between_pieces():
    lost = [
        sum(piece.manipulation or 0 for piece in tetrace.pieces(found.movie, lost=False))
        for manipulate in (True, False)
        for found in [tetrace.search("lines=8", level=19, width=32, manipulate=manipulate)]
    ]
    assert lost[0] > 0 == lost[1]


@pytest.mark.slow
@pytest.mark.parametrize("limits", [{"tap_rate": 10, "reaction": 8}, {"das": True}])
def test_a_players_limits_are_kept(limits):
    found = tetrace.search("lines=12", tetrace.new("nes", level=18, seed=5), width=32, **limits)
    buttons = found.buttons.astype(int)
    assert found.game.lines >= 12 and not (buttons & START).any()
    assert not ((buttons & LEFT > 0) & (buttons & RIGHT > 0)).any()
    presses = np.flatnonzero(buttons & ~np.append(0, buttons[:-1]) & (LEFT | RIGHT))
    if "tap_rate" in limits:
        assert np.diff(presses).min() >= 6
    else:
        assert max(piece.taps for piece in tetrace.pieces(found.game, lost=False)) <= 2


@pytest.mark.slow
@pytest.mark.parametrize("variant", exhaustive_but_for(IDS, "nes", "bps", "ibm", "tetris-dx"))
def test_it_clears_ten_lines_in_every_variant(variant):
    found = tetrace.search("lines=10", variant, width=32, threads=1)
    assert sum(e.rows for e in tetrace.replay(found.movie).events if e.kind == "clear") >= 10


@pytest.mark.slow
def test_it_crashes_the_console():
    game = tetrace.new("nes", level=154, lines=1484, score=999_999, seed=9)
    found = tetrace.search("crash", game, width=32)
    game.run(found.buttons)
    assert game.crash == found.frames


def dawdled(found, piece):
    """The movie with a pause of 40 frames as one piece enters."""
    at = tetrace.pieces(found.movie, lost=False)[piece].spawn - 1
    return found.movie.splice(at, at + 1, "T .*39 T")


def test_a_part_of_a_movie_is_improved_and_rejoins_the_rest(monkeypatch):
    """Under a TetrisGYM seed the pieces do not depend on the timing, so a pause changes none."""
    found = tetrace.search("lines=24", "nes", level=19, width=32, gym_seed="123456")
    slow, better = dawdled(found, 4), []
    monkeypatch.setattr("tetrace.tools.search.improve.Improver._parts", lambda self: [(0, 3)])
    tetrace.search("lines=24", slow, improve=True, width=32, improved=better.append)
    given, best = better[0], better[-1]
    assert (given.width, given.frames >= found.frames + 40) == (0, True)
    assert best.frames <= given.frames - 40
    assert np.array_equal(best.buttons[-500:], given.buttons[-500:])
    assert tetrace.replay(best.movie, extra=0).lines >= 24


def test_a_search_resumes_from_its_output_and_never_makes_it_worse(tmp_path):
    path = tmp_path / "run.fm2"
    arguments = ("search", "lines=8", "--level", 19, "-o", path, "--resume", "--json")
    first = command(*arguments, "--width", 1, "--no-manip").json
    second = command(*arguments, "--width", 32).json
    assert first["given"] is None and second["given"]["frames"] == first["frames"]
    assert frames_of(replayed(path), "clear")[-1] == second["frames"] < first["frames"]


@pytest.mark.slow
def test_it_improves_on_the_ending_of_the_record(monkeypatch):
    monkeypatch.setattr("tetrace.tools.search.improve.Improver._parts", lambda self: [(41, 2)])
    record = shared("reference/nes/movies/tasvideos_4853m.fm2")
    found = command("search", "--improve", record, "--width", 32, "--json").json
    assert found["given"] == {"frames": 10_462, "last_input": 10_404}
    assert (found["goal"], found["frames"]) == ("maxout", 10_454)


def test_b_type_is_chosen_in_the_menus_and_won(tmp_path):
    found = tetrace.search("b-type", level=19, height=5, width=32, output=tmp_path / "b.fm2")
    game = replayed(tmp_path / "b.fm2")
    assert (frames_of(game, "won"), game.level) == ([found.frames], 19)


def test_seed_and_width_fix_the_result_whatever_the_threads():
    one, two = (tetrace.search("lines=1", width=520, seed=7, threads=n) for n in (1, 2))
    assert np.array_equal(one.buttons, two.buttons)


@pytest.mark.parametrize("pause", ["", "T"])
def test_it_carries_on_from_a_game_and_leaves_it_alone(pause):
    game = tetrace.new("nes-ntsc", level=12, seed=77)
    game.run(tetrace.parse_buttons(f"L . D*70 . {pause} ."))
    frame, better = game.frame, []
    found = tetrace.search("score=9000", game, width=32, improved=better.append)
    assert (game.frame, found.movie, better[-1]) == (frame, None, found)
    game.run(found.buttons[:-1])
    assert game.score < 9000
    game.run(found.buttons[-1:])
    assert game.score >= 9000


def test_rules_that_no_recording_shows_are_not_called_exact():
    result = command("search", "lines=1", "--set", "das_delay=12", "--width", 32, "--json")
    assert result.json["exact"] is False and result.json["warnings"]


@pytest.mark.slow
def test_a_movie_that_the_console_may_not_follow_is_not_called_exact():
    result = command("search", "lines=1", "--level", 240, "--game-seed", 9, "--width", 32, "--json")
    assert result.json["exact"] is False
    assert "not certain" in result.err


def test_every_kept_row_is_cleared_later():
    windows = staged([0] * 33 + [1] * 10, 10, 20)
    assert [window.top for window in windows] == (
        [0] * 15 + [4, 8, 12, 16] + [0] * 14 + [2] * 6 + [4, 8, 12, 16]
    )
    for window, stages in zip(windows, row_clear_stages(windows, 20), strict=True):
        assert not window.top_row_clear or stages[3] is not None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fast"], "none of maxout"),
        ([], "give a GOAL"),
        (["lines=0"], "lines"),
        (["maxout", "--clock", "wall"], "clock"),
        (["maxout", "--tap-rate", 0], "tap rate"),
        (["maxout", "--resume"], "must be a file"),
        (["lines=4", RECORDS / "nes-ntsc-maxout.fm2", "--resume", "-o", "a.fm2"], "a position"),
        (["crash", "--variant", "dx"], "never crashes"),
        (["b-type", "--improve", RECORDS / "nes-ntsc-maxout.fm2", "--frame", 9], "whole movie"),
        (["maxout", "--improve", RECORDS / "nes-ntsc-b-type-19-5.fm2"], "does not meet the goal"),
        (["score=1000000"], "stops at 999,999"),
        (["maxout", "--seconds", 0], "seconds"),
        (["maxout", "--seconds", "nan"], "seconds"),
        (["maxout", "--width", 0], "width"),
        (["maxout", "--level", 25], "level 25"),
        (["maxout", "-o", "nowhere/best.fm2"], "cannot write"),
        (["maxout", "-o", "best.txt"], "best.txt"),
        (["lines=1", "--variant", "sega", "--power-on"], "not modelled"),
        (["lines=1", "--game-seed", 9, "--power-on"], "starts at power-on"),
    ],
)
def test_bad_input_is_refused_before_the_search(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("search", *arguments)
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert message in result.err


@pytest.mark.slow
def test_the_game_boy_is_searched_from_power_on_and_its_bk2_replays(tmp_path):
    arguments = ("--variant", "gb", "--level", 9, "--set", "height=5", "--set", "boot=gbc")
    path = tmp_path / "b.bk2"
    found = command("search", "b-type", *arguments, "--width", 32, "-o", path, "--json").json
    game = replayed(path)
    assert frames_of(game, "won") == [found["frames"]] and found["exact"] and game.exact
    assert (game.level, game.variant.settings["boot"]) == (9, "gbc")
    assert found["frames"] < 2000  # which it cannot be without choosing pieces


def test_the_game_boy_starts_in_play_unless_power_on_is_asked_for():
    def start(power_on):
        return _open("gb", "lines=8", 9, {}, power_on)[0].movie.start

    assert (start(False), start(True)) == ({"level": 9}, "power-on")


def test_the_output_may_not_replace_the_position(tmp_path):
    movie = tmp_path / "run.fm2"
    movie.write_bytes((RECORDS / "nes-ntsc-maxout.fm2").read_bytes())
    result = command("search", "lines=4", movie, "--frame", 900, "-o", movie)
    assert result.status == 2 and "would replace the input" in result.err
