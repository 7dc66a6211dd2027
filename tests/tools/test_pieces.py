"""`pieces`: against recordings, against `placements`, and against itself on every machine."""

import csv
import itertools
import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import ONE_OF_EACH_MACHINE, RECORDED, ROOT, command, random_buttons, shared
from tetrace.engine.parts.buttons import SELECT, START

HUMAN = RECORDED / "nes-ntsc" / "ntsc-a09-human.csv.xz"
GAME_BOY = RECORDED / "gb-1.1" / "a09_tetrises.csv.xz"
CAUSES = ("fall", "entry", "clear", "manipulation")


def rows_of(path):
    return list(csv.DictReader(lzma.decompress(path.read_bytes()).decode().splitlines()[1:]))


def assert_every_frame_is_counted(found):
    for piece, following in itertools.pairwise(found):
        if piece.game == following.game:
            assert sum(getattr(piece, name) for name in CAUSES) == following.spawn - piece.spawn
            assert piece.fall >= 1 and piece.entry >= 0 and piece.clear >= 0, piece


def assert_sections_add_up(found):
    sections = found.sections
    assert [each.running for each in sections] == [*np.cumsum([s.difference for s in sections])]
    for each in sections:
        assert each.running == each.frame - each.other_frame
        if each.fall is not None:
            assert sum(getattr(each, name) for name in CAUSES) == each.difference


def test_spawns_and_locks_are_the_recordings():
    found, rows = tetrace.pieces(HUMAN, lost=False), rows_of(HUMAN)
    changes = [(was["phase"], now) for was, now in itertools.pairwise(rows)]
    locks = [now for was, now in changes if (was, now["phase"]) == ("falling", "lock")]
    entries = [
        int(now["frame"]) for was, now in changes if (was, now["phase"]) == ("spawn", "falling")
    ]
    assert [(p.lock, p.piece) for p in found] == [(int(r["frame"]), r["piece"]) for r in locks]
    assert found[0].spawn == next(int(row["frame"]) for row in rows if row["phase"])
    assert [piece.spawn for piece in found.pieces[1:]] == [frame + 1 for frame in entries]
    assert (found[-1].score, found[-1].lines) == (int(locks[-1]["score"]), int(locks[-1]["lines"]))
    assert_every_frame_is_counted(found)
    assert {piece.entry for piece in found.pieces[:-1]} <= {10, 12, 14, 16, 18}
    assert {piece.clear for piece in found if piece.cleared} <= {17, 18, 19, 20}
    assert {piece.clear for piece in found if not piece.cleared} <= {0, None}


def test_a_pause_between_pieces_is_manipulation():
    game = tetrace.new("gb", level=9, pieces="IIOOOO", board=["###....###"])
    game.run(["D"] * 49)
    assert not game.active
    game.run(["T", "", "", "T", *[""] * 92, "L", "", "L", "", "", "", "L", *["D"] * 60])
    first, second = tetrace.pieces(game, lost=False)
    assert first.cells == ((3, 17), (4, 17), (5, 17), (6, 17))
    assert (first.spawn, first.lock, first.cleared, first.burn) == (1, 49, 1, 1)
    assert (first.entry, first.clear, first.manipulation) == (2, 91, 3)
    assert (second.spawn, second.taps, second.tap_rate) == (146, 3, 19.91)


@pytest.mark.slow
def test_the_quickest_way_is_that_of_placements():
    movie = tetrace.read_movie(HUMAN)
    excess = []
    for piece in tetrace.pieces(movie).pieces[::6]:
        game = tetrace.replay(movie[: piece.spawn], extra=0)
        frames = next(each.frames for each in tetrace.placements(game) if each.cells == piece.cells)
        excess.append(piece.fall - piece.lost - frames)
    assert set(excess) <= {0, 1}
    assert sum(excess) <= len(excess) // 10


def test_an_idle_fall_loses_what_a_soft_drop_saves():
    idle, dropped = (tetrace.new("nes", level=5, pieces="OTT") for _ in range(2))
    while idle.active:
        idle.step()
    while dropped.active:
        dropped.step("D")
    (slow,), (quick,) = tetrace.pieces(idle), tetrace.pieces(dropped)
    assert (slow.lost, quick.lost) == (slow.fall - quick.fall, 0)


@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
def test_every_machine_counts_every_frame(variant):
    for path in sorted((ROOT / "golden" / "pinned" / variant).glob("*.csv.xz"))[:2]:
        found, game = tetrace.pieces(path, lost=False), tetrace.replay(path)
        assert_every_frame_is_counted(found)
        assert sum(piece.cleared for piece in found) == sum(entry.rows for entry in game.events)
        assert found[-1].score == game.score


@settings(max_examples=10)
@given(st.sampled_from(["nes", "gb"]), st.integers(0, 1 << 32))
def test_any_buttons_count_every_frame(variant, seed):
    buttons = random_buttons(seed, 4000, 255 ^ SELECT)
    buttons[seed % 7 :: 2] &= 255 ^ START
    found = tetrace.pieces(tetrace.Movie(buttons, variant, {"level": 9}), lost=False)
    assert_every_frame_is_counted(found)


def test_splits_are_the_recordings():
    rows = rows_of(GAME_BOY)
    found = tetrace.pieces(GAME_BOY, splits="lines=40, score=50,000,maxout", lost=False)
    firsts = [
        next(int(row["frame"]) for row in rows if int(row[name]) >= least)
        for name, least in (("lines", 40), ("score", 50_000))
    ]
    assert [each[:2] for each in found.splits] == [
        *zip(("lines=40", "score=50000"), firsts, strict=True),
        ("maxout", None),
    ]
    assert found.splits[0].seconds == pytest.approx(firsts[0] / 59.7275, abs=0.001)


def test_games_are_told_apart():
    path = RECORDED / "gb-1.1" / "power-on" / "movie_gba_vblank.csv.xz"
    found = tetrace.pieces(path, lost=False)
    assert {piece.game for piece in found} == {1, 2, 3}
    assert_every_frame_is_counted(found)
    (won,) = found.splits
    assert (won.goal, won.frame, won.game) == ("b-type", 4435, 1)
    assert won.total_seconds > 4435 / 59.7275 + 3  # the boot and the loads take time, but no frames
    third = tetrace.pieces(path, game=3, lost=False)
    assert third.pieces == tuple(piece for piece in found if piece.game == 3)
    assert (third[-1].lines, third[-1].score) == (6, 2814)


def test_a_run_is_level_with_itself():
    movie = tetrace.read_movie(GAME_BOY)
    found = tetrace.pieces(movie[:9000], against=movie, lost=False)
    assert {each.difference for each in found.sections} == {0}
    assert repr(found).endswith("+0 frames on the other>") and "<table>" in found._repr_html_()


def test_sections_end_at_the_last_goal_that_both_reach():
    other = HUMAN.with_name("ntsc-a18-das.csv.xz")
    goals = "lines=4,lines=13,maxout"
    found = tetrace.pieces(HUMAN, against=other, splits=goals, every=5, lost=False)
    assert [each.goal for each in found.sections] == [
        "first piece",
        "lines=5",
        "lines=10",
        "lines=13",
    ]
    assert_sections_add_up(found)


def test_1596m_loses_1052_frames_to_4853m(tmp_path):
    old, record = (shared(f"reference/nes/movies/tasvideos_{n}m.fm2") for n in (1596, 4853))
    found = tetrace.pieces(old, against=record, lost=False)
    assert_sections_add_up(found)
    assert found.sections[-1][:3] == ("maxout", 11_514, 10_462)
    assert sum(each.difference for each in found.sections) == 1052
    result = command("pieces", record, "--against", old, "--chart", tmp_path / "chart.png")
    assert "At maxout it is 1,052 frames ahead of the other run." in result.out
    assert (tmp_path / "chart.png").stat().st_size


def test_a_capture_gives_what_it_holds():
    path, other = (shared(f"reference/formats/ngf/{n}.ngf") for n in ("jounce_1.6M", "yobi_777k"))
    found, audit = tetrace.pieces(path, against=other), tetrace.audit(path)
    assert (len(found), found[-1].score, found[-1].lines) == (
        audit.pieces,
        audit.score,
        audit.lines,
    )
    assert max(piece.drought for piece in found) == audit.longest_drought
    assert sum(piece.burn for piece in found) == audit.lines - 4 * audit.clears["tetris"]
    assert {piece.lock for piece in found} == {None} and not found.exact
    assert "no options of a movie" in command("pieces", path, "--level", 3).err
    assert "139 burned" in command("pieces", path, "--splits").out
    assert_sections_add_up(found)


def test_the_command():
    report = command(
        "pieces", HUMAN, "--splits", "lines=10,score=900000", "--no-lost", "--json"
    ).json
    assert {"piece", "spawn", "lock", "cells"} <= report["pieces"][0].keys()
    assert [(each["goal"], bool(each["frame"])) for each in report["splits"]] == [
        ("lines=10", True),
        ("score=900000", False),
    ]
    assert "lines=100" in command("pieces", GAME_BOY, "--splits").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--splits", "level=19"], "none of maxout"),
        (["--splits", "lines=0"], "lines must be from 1"),
        (["--game", "2"], "game must be 1"),
        (["--every", "0"], "every must be from 1"),
        (["--chart", "chart.png"], "--chart needs --against"),
        (["--against", RECORDED / "gb-1.1" / "a09_no_input.csv.xz"], "clears none"),
    ],
)
def test_bad_input(arguments, message):
    result = command("pieces", HUMAN, "--no-lost", *arguments)
    assert result.status == 2 and message in result.err
