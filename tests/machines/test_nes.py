"""NES rules against published figures. The recordings are in test_recorded.py."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetrace
from support import RECORDED, command, shared
from tetrace.engine.machines.nes import look, randomizer, scoring
from tetrace.runtime.stepper import stepper_of

WELL = ["#########."] * 4
INTO_THE_WELL = tetrace.parse_buttons("AR . R . R . R . D*70")


def test_the_register_starts_and_repeats_as_published():
    seen = [0x8988]
    for _ in range(32_768):
        seen.append(int(randomizer.lfsr_step(seen[-1])))
    assert seen[1:5] == [0x44C4, 0x2262, 0x1131, 0x0898]
    assert seen.index(seen[1], 2) == 1 + 32_767


@pytest.mark.parametrize(
    ("before", "rows", "after"),
    [
        (0, 10, 10),
        (9, 8, 11),
        (0, 17, 11),
        (95, 8, 100),
        (0, 12, 12),
        (9, 7, 10),
        (8, 10, 12),
        (5, 13, 12),
    ],
)
def test_soft_drop_sums(before, rows, after):
    assert tetrace.score("nes", f"none+soft={rows}", score=before).score == after
    assert (
        tetrace.score("nes", f"none+soft={rows}", score=before, bcd_bug=False).score
        == before + rows
    )


def test_the_ledger_names_the_bug():
    [step] = tetrace.score("nes", "none+soft=8", score=9).steps
    assert "; ".join(map(str, step.working)) == "8 rows soft-dropped: +8; BCD carry bug: -6"
    assert [entry.quirk for entry in step.working] == [None, "bcd-soft-drop"]


@given(score=st.integers(0, 999_999), rows=st.integers(1, 4), level=st.integers(0, 255))
def test_adding_all_rounds_at_once_is_what_the_rounds_give(score, rows, level):
    digits, addend = int(str(score), 16), (0x40, 0x100, 0x300, 0x1200)[rows - 1]
    for _ in range(level + 1):
        digits = scoring.add_round(digits, addend)[0]
        digits = scoring.CAP_DIGITS if digits >= 0xA00000 else digits
    event = ("single", "double", "triple", "tetris")[rows - 1]
    assert tetrace.score("nes", event, score=score, level=level).score == int(f"{digits:x}")


@pytest.mark.parametrize(
    ("start", "first_rise", "long_level", "from_lines", "wrap"),
    [
        (0, 10, 219, 2190, 3360),
        (9, 100, 219, 2190, 3360),
        (13, 100, 223, 2190, 3320),
        (18, 130, 235, 2290, 3300),
    ],
)
def test_levels_to_255_and_round(start, first_rise, long_level, from_lines, wrap):
    levels = {
        step.lines: step.level for step in tetrace.score("nes", "double*1700", level=start).steps
    }
    assert (levels[first_rise - 2], levels[first_rise]) == (start, start + 1)
    assert [levels[from_lines + more] - long_level for more in (-2, 0, 808, 810)] == [-1, 0, 0, 1]
    assert (levels[wrap - 2], levels[wrap]) == (255, 0)


@pytest.mark.parametrize(("level", "count", "uncapped"), [(18, 43, 1_017_600), (19, 42, 1_027_200)])
def test_tetrises_alone_to_the_cap(level, count, uncapped):
    steps = tetrace.score("nes", f"tetris*{count}", level=level).steps
    assert steps[-2].score < steps[-1].score == 999_999
    assert tetrace.score("nes", f"tetris*{count}", level=level, score_cap=False).score == uncapped


def test_a_played_tetris_is_paid_at_the_new_level_and_capped():
    game = tetrace.new("nes", level=18, lines=128, score=990_000, board=WELL, pieces="IOOO")
    game.run(INTO_THE_WELL)
    paid = {entry.quirk: entry.points for entry in game.ledger}
    assert (game.score, game.lines, game.level) == (999_999, 132, 19)
    assert paid["level-after-clear"] == 1200
    assert game.uncapped_score == game.score - paid["score-cap"] > 1_014_000
    assert not game.board.any()


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("none", 990_000, 999_999),
        ("ENEOOGEZ", 990_000, 1_014_000),
        ("eneoogez", 1_490_000, 999_999 + 11 * 1200),  # the ninth round falls, and 11 are left
        ("XNEOOGEX", 1_490_000, 1_514_000),
        ("XNAOOK", 1_590_000, 14_000),
    ],
)
def test_game_genie_codes_change_only_the_cap(code, before, after):
    start = {"level": 19, "score": before, "game_genie": code}
    assert tetrace.score("nes", "tetris", **start).score == after
    game = tetrace.new("nes", board=WELL, pieces="IOOO", **start)
    game.run(INTO_THE_WELL[:8])
    game.run(np.zeros(150, np.uint8))
    assert (game.score, game.uncapped_score, game.exact) == (after, before + 24_000, True)


def test_game_genie_codes_are_refused_where_they_were_not_tried():
    with pytest.raises(tetrace.TetraceError, match="NTSC cartridge"):
        tetrace.new("nes-pal", game_genie="XNAOOK")
    with pytest.raises(tetrace.TetraceError, match="ENEOOGEZ, XNEOOGEX, XNAOOK"):
        tetrace.new("nes", game_genie="AAAAAA")


@pytest.mark.parametrize(("button", "best"), [("reset", 0x50000), ("power", 0x10000)])
def test_reset_and_power_begin_again_and_differ_in_the_high_scores(button, best):
    game, fresh = tetrace.new("nes", level=29, score=50_000), tetrace.new("nes", start="power-on")
    game.run(tetrace.parse_buttons(".*1500 T .*10"))
    getattr(game, button)()
    for each in (game, fresh):
        each.run(tetrace.parse_buttons(".*270 " + "T .*9 " * 6 + ".*300"))
    assert (game.piece, game.next, game.score, game.over) == (fresh.piece, fresh.next, 0, False)
    assert stepper_of(game).get("rng") == stepper_of(fresh).get("rng")
    assert stepper_of(game).states[0].high_scores[0, 0] == best
    assert sum(entry.points for entry in game.ledger) == 0


@pytest.mark.parametrize(("lines", "over"), [(295, False), (296, True), (299, True)])
def test_a_line_cap_ends_the_game_once_the_clear_is_paid(lines, over):
    game = tetrace.new("nes", level=18, lines=lines, board=WELL, pieces="IOOO", line_cap=300)
    game.run(INTO_THE_WELL)
    assert (game.lines, game.over) == (lines + 4, over)
    assert game.score >= 22_800


@pytest.mark.parametrize(("level", "frames"), [(38, 19), (39, 10)])
def test_pieces_fall_two_rows_a_frame_from_the_level_given(level, frames):
    game = tetrace.new("nes", level=level, pieces="OO", double_gravity_level=39, first_delay=0)
    while stepper_of(game).get("active"):
        game.step()
    assert (game.frame, stepper_of(game).get("y")) == (frames, 18)


def test_b_type_in_play_has_the_garbage_that_the_menus_give():
    movie = tetrace.read_movie(RECORDED / "nes-ntsc" / "ntsc-b19-height5.csv.xz")
    console = tetrace.new("nes", start="power-on")
    while console.next is None:
        register = stepper_of(console).get("rng")
        console.step(int(movie.buttons[console.frame]))
    console.run(np.zeros(13, np.uint8))
    game = tetrace.new(
        "nes", mode="B", level=19, height=5, seed=int(randomizer.lfsr_step(register))
    )
    assert (game.piece, game.next, game.lines) == (console.piece, console.next, 25)
    assert game.board[8:].any() and np.array_equal(game.board, console.board)


@pytest.mark.parametrize(("before", "after"), [("03004C", "03104C"), ("999950", "A00950")])
def test_the_b_type_bonus_has_no_cap_and_keeps_stray_digits(before, after):
    blocked = "1FF" * 20
    start = {"phase": "falling", "game_type": "B", "level": 1, "score": before, "board": blocked}
    game = tetrace.new("nes", start=start)
    game.run(np.zeros(1000, np.uint8))
    assert f"{stepper_of(game).get('score_digits'):06X}" == after


def test_colours_follow_the_level_and_glitch_from_138():
    def colours(level, variant="nes"):
        return stepper_of(tetrace.new(variant, level=level)).scene().look.tiles

    assert colours(8) == colours(18) == colours(128) == colours(200) != colours(138)
    assert colours(138) == colours(202)
    assert colours(181) != colours(181, "nes-pal")
    (red, _, _), (_, green, _), (_, _, blue) = map(look.television, (0x16, 0x1A, 0x12))
    assert [red, green, blue] == [max(look.television(index)) for index in (0x16, 0x1A, 0x12)]


def test_the_record_tas():
    found = command("replay", shared("reference/nes/movies/tasvideos_4853m.fm2"), "--json").json
    [game] = found["games"]
    assert (found["score"], found["lines"], found["level"]) == (999_999, 172, 23)
    assert (game["max_out_frame"], game["uncapped_score"]) == (10_462, 1_017_631)
    assert sum(entry["points"] for entry in found["ledger"]) == 999_999


def test_published_movies_end_as_their_emulator_says():
    folder = shared("reference/nes/movies")
    for name, facts in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        if name.startswith("tasvideos"):
            game = tetrace.replay(folder / f"{name}.fm2")
            assert game.score == int(facts["final_score"]), name
            frames = {entry.kind: entry.frame for entry in game.events}
            assert frames.get("max-out") == facts["max_out_frame"], name
            assert frames.get("won") == facts["clear_frame"], name
