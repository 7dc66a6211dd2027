"""The general machine frame by frame: each switch, shown by a game that has it."""

import hashlib
from collections import Counter

import numpy as np
import pytest

import tetrace
from scripts import GAP, SLOT, WELL, cells, dealt, new, picture, place, play, watch
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.general.randomizers import sega_step
from tetrace.engine.parts import board
from tetrace.runtime.stepper import stepper_of


def test_segas_generator():
    assert [sega_step(0), sega_step(0x7FE7B46A), sega_step(0x6115E4FA)] == [
        *(0x7FE7B46A, 0x6115E4FA, 0x388BAC0A)
    ]
    pieces, s = dealt("sega", 1000)
    assert pieces[:50] == "TITIIJILSJOZZJLSJISLZZZJIJJJOLZJSILTLJOIOOTJTOSZZO"
    assert pieces[980:] == "JOIISTTJJTTTJITTITSI"
    digest = "304e6d580ffbc3c472a6b7b56d8e3ba6e73bd66882750bb712ecf4353fbe6228"
    assert hashlib.sha256(pieces.encode()).hexdigest() == digest
    assert s.rng == 0x2880F2DA
    assert dealt("sega", 1100)[0] == pieces + pieces[:100]
    assert dealt("sega", 10, seed=0x2880F2DA)[0] == "STOLLJLTSJ"
    assert dealt("sega", 10, seed=int(sega_step(0x2880F2DA)))[0] == "TOLLJLTSJJ"


def test_the_power_on_states_of_segas_other_games():
    pieces, s = dealt("bloxeed", 20)
    assert (pieces, s.origin) == ("TSJZJJTIJLOOLZITTZJT", 0x2A6D8010)
    assert dealt("flash-point", 30)[0] == dealt("sega", 30, seed=0x2A6D365B)[0]
    assert dealt("tetris-s", 30)[0] != dealt("sega", 30)[0]


@pytest.mark.parametrize(("variant", "size"), [("guideline", 7), ("worlds-square", 63)])
def test_bags(variant, size):
    pieces = dealt(variant, size * 5, seed=3)[0]
    bags = [pieces[i : i + size] for i in range(0, len(pieces), size)]
    assert all(Counter(bag) == dict.fromkeys(PIECES, size // 7) for bag in bags)
    assert len(set(bags)) == 5


@pytest.mark.parametrize(
    ("variant", "twice", "thrice"),
    [
        ("tetris-x", 1 / 7, 1 / 49),
        ("tetris-dr-mario", 1 / 28, 1 / 784),
        ("super-tetris3", 1 / 8, 0),
        ("dtet", 0, 0),
    ],
)
def test_how_often_a_piece_repeats(variant, twice, thrice):
    pieces = np.array(list(dealt(variant, 4000, seed=2**32 - 1)[0]))
    same = pieces[1:] == pieces[:-1]
    assert same.mean() == pytest.approx(twice, rel=0.25)
    assert (same[1:] & same[:-1]).mean() == pytest.approx(thrice, abs=thrice and 0.008)
    assert min(Counter(pieces).values()) > 500


def test_the_longest_absent_piece_is_the_likeliest():
    pieces = dealt("dtet", 4000)[0]
    ranks = Counter()
    for index in range(50, len(pieces)):
        by_recency = sorted(PIECES, key=lambda piece: -pieces.rfind(piece, 0, index))
        ranks[by_recency.index(pieces[index])] += 1
    assert [ranks[rank] / 3950 * 21 for rank in range(7)] == pytest.approx(range(7), abs=0.4)


def test_the_previews_are_the_pieces_that_come():
    game = tetrace.new("tetris-ds", seed=9)
    shown = "".join(PIECES[figure.tile - 1] for figure in stepper_of(game).scene().previews)
    assert shown == dealt("tetris-ds", 7, seed=9)[0][1:]
    assert stepper_of(tetrace.new("guideline", pieces="TIO")).scene().previews[2:] == (None,) * 3


@pytest.mark.parametrize(
    ("variant", "given", "falls"),
    [
        ("sega", {}, [48, 96]),
        ("sega", {"level": 1, "difficulty": "easy"}, [32, 64, 96]),
        ("flash-point", {"difficulty": "hard"}, [*range(12, 101, 12)]),
        ("guideline", {"level": 2}, [48, 96]),
        ("guideline", {"level": 3}, [38, 75]),  # 37.08 frames a row: the remainder is kept
        ("worlds-tetris", {"level": 4}, [29, 57, 86]),
        ("tetris-dr-mario", {}, [60]),
        ("sega", {"gravity": "3/100G"}, [34, 67, 100]),
    ],
)
def test_gravity_is_exact(variant, given, falls):
    assert watch(new(variant, **given), ".*100", "y") == falls


def test_several_rows_a_frame():
    assert place(play(new("superlite-1500", level=95), "."))[2] == -1 + 9
    assert max(y for _, y in cells(play(new("tetris-ds", level=19), "."))) == 19


@pytest.mark.parametrize(("rows", "spawn"), [([], 61), (GAP, 103)])
def test_segas_delays(rows, spawn):
    def landing_on_frame_1():
        return new("sega", "I", gravity="20G", board=rows)

    assert watch(landing_on_frame_1(), ".*110", "shown")[:2] == [30, spawn]
    if not rows:
        assert watch(landing_on_frame_1(), ".*29 L", "x") == [30]
        assert watch(landing_on_frame_1(), ".*30 L", "x") == []


@pytest.mark.parametrize(("level", "delay"), [(0, 56), (5, 36), (6, 32), (30, 32)])
def test_dx_lock_and_entry_delays(level, delay):
    game = new("dx", level=level, gravity="20G")
    assert watch(game, ".*120", "shown")[:2] == [delay, 2 * delay + 1]


def test_a_press_cancels_the_entry_delay_but_not_a_clear():
    assert watch(new("dx", gravity="20G"), ".*60 L", "shown") == [56, 61]
    game = new("dx", "I", gravity="20G", board=GAP)
    assert watch(game, ".*60 L .*50 L", "shown") == [56, 112]


@pytest.mark.parametrize(
    ("variant", "given", "shifts"),
    [
        ("sega", {}, [1, 21, 22]),
        ("bloxeed", {}, [1, 12, 13]),
        ("tetris-dx", {}, [1, 10, 13]),
        ("superlite-1500", {"level": 28}, [1, 11, 13]),
        ("superlite-1500", {"level": 29}, [1, 11, 12]),
        ("guideline", {"das_repeat": 0}, [1, 18]),
    ],
)
def test_das(variant, given, shifts):
    assert watch(new(variant, **given), "L*30", "x") == shifts


def test_the_newer_direction_is_obeyed_and_the_older_then_starts_afresh():
    game = new("guideline")
    assert [place(play(game, script))[1] for script in ("L*5", "LR*5", "L*5")] == [2, 3, 2]


@pytest.mark.parametrize(("charges", "x"), [(True, 0), (False, 3)])
def test_das_between_pieces(charges, x):
    game = new("tetris2-bombliss", gravity="20G", das_charges=charges)
    assert place(play(game, ".*35 L*28"))[1] == x


@pytest.mark.parametrize(
    ("variant", "given", "falls"),
    [
        ("sega", {}, [*range(1, 15)]),
        ("tetris2-bombliss", {"level": 7}, [*range(1, 15, 2)]),
        ("tetris2-bombliss", {"level": 8}, [*range(1, 15)]),
        ("guideline", {}, [1, 5, 9, 13]),
        ("flash-point", {}, [1, 12, 13, 14]),
        ("ibm-pc", {}, []),
    ],
)
def test_soft_drop(variant, given, falls):
    assert watch(new(variant, **given), "D*14", "y") == falls


def test_dx_pays_during_the_drop_locks_on_contact_and_wants_a_new_press():
    game = new("dx")
    assert watch(game, "D*9 . D*5", "score") == [1, 3, 5, 7, 9, 11, 13, 15]
    assert watch(game, "D*110", "locks") == [31]
    assert game.score == 16
    assert play(game, ". D").score == 17


def test_only_the_last_press_pays():
    game = play(new("worlds-popular"), "D*13 . D*80")
    assert [entry.points for entry in game.ledger] == [15]
    assert play(new("worlds-popular"), "D*62 .*40").score == 0
    assert play(new("worlds-popular"), "U").score == 20


def test_segas_soft_drop_pays_only_while_it_adds_speed():
    assert [play(new("sega", level=level), "D*10").score for level in (14, 15)] == [50, 0]


@pytest.mark.parametrize(
    ("variant", "script", "lock"),
    [
        ("sega", "D*60", 30),
        ("superlite-1500", "D*60", 8),
        ("tetris-ds", ". . D*60", 3),
        ("sega", ". L . R " * 20, 30),
        ("tetris-ds", ". L . R " * 20 + ".*40", 109),
        ("guideline", ". L . R " * 20 + ".*40", 30),
        ("guideline", ". . L . . R " * 20 + ".*40", 45),
        ("tetris-dr-mario", ".*20", 14),
    ],
)
def test_what_locks_a_piece_on_the_ground(variant, script, lock):
    assert watch(new(variant, gravity="20G"), script, "locks")[0] == lock


def test_reaching_a_lower_row_renews_the_moves():
    game = new("guideline", "O", gravity="20G", board=["....##...."])
    assert watch(game, ". L . R " * 3 + ". L . L " + ". L . R " * 9, "locks")[0] == 46


def test_in_dx_only_a_kicked_turn_restarts_the_lock_delay():
    assert watch(new("dx", "O", gravity="20G"), ".*20 A .*60", "locks") == [56]
    assert watch(new("dx", "S", gravity="20G"), ".*20 A .*60", "locks") == [76]


def test_dx_climbs_a_wall():
    game = play(new("dx"), "B L . L . L . L " + "D . " * 6)
    assert place(game) == (1, -1, 5)
    assert place(play(game, "A")) == (2, 0, 4)


@pytest.mark.parametrize(
    ("variant", "piece", "turns"),
    [  # as each turn of B leaves it
        ("sega", "S", ["....##/...##", "...#/...##/....#"]),
        ("sega", "J", ["...###/.....#", "....##/....#/....#", "...#/...###", "....#/....#/...##"]),
        ("spectrum-holobyte", "S", ["....##/...##", "....#/....##/.....#"]),
        ("ibm-pc", "T", ["....###/.....#", ".....#/.....##/.....#", ".....#/....###"]),
        ("tetris-dr-mario", "Z", ["....##/.....##", "......#/.....##/.....#"]),
        ("n-blox", "I", ["...####", "....#/....#/....#/....#"]),
        ("super-tetris3", "S", ["....##/...##", "....#/....##/.....#", "....##/...##"]),
        ("dtet", "I", ["...####", "....#/....#/....#/....#", "...####", ".....#/" * 4]),
    ],
)
def test_cells(variant, piece, turns):
    game = play(new(variant, piece, gravity=10), ".*45")
    for drawn in turns:
        top = min(y for _, y in cells(game))
        assert {(x, y - top) for x, y in cells(game)} == set(board.drawn(drawn))
        play(game, "B .*4")


@pytest.mark.parametrize(
    ("variant", "rows"),
    [
        *(("sega", {0, 1}), ("dx", {0, 1}), ("n-blox", {0, 1}), ("tetris-ds", {-2, -1})),
        *(("super-tetris3", {-2, -1}), ("guideline", {-1, 0})),
    ],
)
def test_spawn_rows(variant, rows):
    for piece in "TJZOSL":
        assert {y for _, y in cells(new(variant, piece))} == rows


def test_a_ceiling_blocks_a_turn_and_both_buttons_turn_one_way():
    assert place(play(new("sega"), "A"))[0] == 0
    assert [place(play(new("sega"), f"D {key}"))[0] for key in "AB"] == [3, 3]
    assert [place(play(new("tetris-s"), f"D {key}"))[0] for key in "AB"] == [1, 3]


@pytest.mark.parametrize(("variant", "after"), [("super-tetris3", (1, -1)), ("tetris-x", (2, 0))])
def test_a_kick_off_the_wall(variant, after):
    assert place(play(new(variant), "A L*30 A"))[:2] == after


def test_dtet_kicks_sideways_by_direction_and_then_down():
    blocked = ["." * 10, "....#.....", *["." * 10] * 18]
    assert (
        place(play(new("dtet", "I", board=[blocked[0], ".....#....", *blocked[2:]]), "A"))[1] == 4
    )
    assert place(play(new("dtet", "I", board=blocked), "B"))[1] == 2
    assert place(play(new("dtet", ceiling=True), "A")) == (1, 3, 0)


def test_dtet_retries_a_held_turn_and_has_half_turns():
    game = new("dtet", ceiling=True, kicks="none")
    assert watch(game, "A*100", "turn") == [49]
    assert watch(new("dtet", ceiling=True, kicks="none"), "A*40 .*60", "turn") == []
    assert place(play(new("dtet"), "AB"))[0] == 2
    assert place(play(new("dtet", "J"), "A AB A AB"))[0] == 3


def test_a_held_turn_repeats_in_worlds():
    assert watch(new("worlds-tetris"), "A*30", "turn") == [1, 15, 29]
    assert watch(new("tetris-ds"), "A*30", "turn") == [1]


@pytest.mark.parametrize(("variant", "turn"), [("tetris-x", 2), ("tetris-4d", 0)])
def test_turns_in_the_entry_delay(variant, turn):
    game = play(new(variant, gravity="20G"), ".*40 A . A .*18")
    assert (game.piece, place(game)[0]) == ("T", turn)


def test_hold_works_once_a_piece_and_on_its_first_frame():
    game = new("guideline", "TIOSZ")
    seen = [play(game, script).piece for script in ("A S", ". S", "U S", "U . S")]
    assert seen == ["I", "I", "T", "O"]
    assert place(game) == (0, 3, -1)
    assert play(new("sega", "TI"), "S").piece == "T"


def test_top_outs():
    tower = ["....#....."] * 20
    assert play(new("sega", board=tower), ".").events[-1].kind == "top-out"
    assert play(new("tetris-ds", board=tower), "U").over
    assert not play(new("tetris-ds", board=tower[1:]), "U").over
    assert play(new("super-tetris3", board=tower[1:]), "D*30").over
    assert not play(new("super-tetris3", board=tower[2:]), "D*31").over
    game = play(new("ibm-pc", board=tower[2:]), "U .")
    assert (game.over, game.score) == (True, 24)


def test_the_preview_and_its_price():
    game = new("ibm-pc", preview=True, keys_a_row=0)
    assert [play(game, script).score for script in ("S U", ". U", ". S . S U")] == [19, 43, 62]
    assert stepper_of(game).scene().previews == (None,)
    assert play(new("ibm-pc"), "U").score == 24
    assert play(new("ibm-pc", preview=True), ".*150 U").score == 14
    assert play(new("ibm-pc", preview=True), ".*570").score == 1
    assert play(new("spectrum-holobyte", level=9), ".*6 U").score == 28
    assert play(new("spectrum-holobyte", "I"), "S .*420").score == 5


def test_the_level_timer_acts_at_a_lock_and_then_waits_for_a_spawn():
    game = new("sega", "O", gravity="20G", level_frames=[90, 31])
    assert watch(game, ".*300", "level") == [90, 210]
    game = new("sega", "O", gravity="20G", level_frames=[91, 30])
    assert watch(game, ".*300", "level") == [150, 210, 270]


def test_time_limits():
    game = new("dx", mode="ultra", gravity=10_000)
    assert watch(game, ".*11000", "over") == [10_800]
    assert game.events[-1].kind == "end"
    game = new("worlds-tetris", "I", mode="timed", gravity=10_000, board=WELL)
    assert watch(game, "A R*30 U .*7300", "over") == [32 + 7200]


def test_garbage_rises_at_a_lock_without_a_clear():
    game = new(
        "bloxeed", "O", level=40, gravity="20G"
    )  # locks on 30, 91, 152...; 114 fill the meter
    assert watch(game, ".*420", "pattern_row") == [152, 284, 416]
    assert picture(game)[-3:] == ["#########."] * 3
    game = new("bloxeed", "IO", gravity="20G", board=GAP, rise_frames=100, rise_holes=[[0, 1], [2]])
    assert watch(game, ".*460", "pattern_row") == [194, 326, 458]  # the clear held the meter up
    assert picture(game)[-3:] == ["..########", "##.#######", "..########"]


def test_stages_of_garbage():
    assert len(picture(tetrace.new("tetris2-bombliss", mode="B", height=3))) == 8
    game = new("tetris-64", "I", mode="B", lines=24, board=GAP, gravity="20G", height=1)
    play(game, ".*30")
    assert (game.score, game.lines, game.level, len(picture(game))) == (40, 0, 0, 6)


def test_a_lost_life_pays_the_bank_and_empties_the_field():
    game = play(new("super-tetris3-standard", "IO", gravity="20G", board=GAP), ".*30")
    assert (game.score, game.banked) == (0, 40)
    assert len(watch(game, ".*800", "lives")) == 1
    assert (game.score, game.banked, len(picture(game)), game.over) == (40, 0, 2, False)
    assert play(game, ".*2000").over


def test_flashing_cells():
    def stage(**given):
        game = new("flash-point", "I", board=[*GAP, "#########."], gravity="20G", **given)
        return play(game, ".*30")

    assert stage().score == 0
    assert stage(flashing_rows=[2]).score == 1000
    assert picture(stage(flashing_rows=[2])) == [*GAP, "#########."]
    assert [stage(flashing_rows=[2], best_time=n).score for n in (30, 31)] == [1000, 2000]
    assert stage(flashing_rows=[2], bonus_drain=70, lock_delay=1, entry_delay=999).score == 1000
    late = new("flash-point", "I", board=GAP, bonus_drain=70, level=3, relief_frames=100)
    assert (play(late, ".*219").score, late.level) == (1000 - 3 * 70, 3)


def test_a_perfect_clear_is_seen_in_play():
    assert play(new("sega", "I", board=GAP, gravity="20G"), ".*30").score == 1000
    assert play(new("sega", "I", board=["#.........", *GAP], gravity="20G"), ".*30").score == 100


@pytest.mark.parametrize(
    ("variant", "points"), [("guideline", 1200), ("tetris-ds", 1200), ("worlds-tetris", 7)]
)
def test_a_t_spin_double(variant, points):
    game = play(new(variant, board=SLOT, gravity=2), "A L . L .*40 A")
    assert play(game, "U").score == points


@pytest.mark.parametrize(
    ("variant", "points"), [("guideline", 200), ("tetris-ds", 200), ("worlds-tetris", 1)]
)
def test_a_kicked_t_spin_against_the_wall(variant, points):
    game = play(new(variant, board=[".#########"], gravity=1), "L*26 A")
    assert play(game, "U").score == points


def test_hot_lines_pay_by_row():
    game = new("worlds-hotline", "I", board=[*WELL, ".#########"])
    assert play(game, "A R*30 U").score == 1


def test_a_square_pays_as_its_rows_clear():
    game = new("worlds-square", "OOOOI", board=["....#####."] * 4)
    play(game, "L*30 U . " * 2 + "L . L U . " * 2 + "A R*30 U")
    assert game.score == 48


def test_a_t_spin_sets_off_an_avalanche():
    rows = [*SLOT, "#########.", ".#########", "#.########"]
    script = "A L . L .*40 A U .*45"
    calm = play(new("worlds-square", board=rows, gravity=2, avalanche=False), script)
    shaken = play(new("worlds-square", board=rows, gravity=2), script)
    assert (calm.score, shaken.score) == (7, 7 + 3)


def test_a_cascade_clears_in_waves():
    game = new("worlds-cascade", "I", board=["#.........", *GAP, ".#########"])
    assert watch(game, "U .*100", "score") == [1, 42]
    assert (game.score, picture(game)) == (1 + 3, [])


@pytest.mark.parametrize(("columns", "rows"), [(4, 4), (15, 30)])
def test_other_fields(columns, rows):
    game = new(
        "practice", "I", columns=columns, visible_rows=rows, board=["." * 4 + "#" * (columns - 4)]
    )
    assert game.board.shape == (rows, columns)
    assert play(game, "L*40 U").score == 900
    assert play(game, ".*18 R*40 U").board[-1, -1] == (columns > 4)
    assert game.image().size > (0, 0)


@pytest.mark.parametrize(
    ("variant", "settings", "message"),
    [
        ("sega", {"gravity": "21G"}, 'up to "20G"'),
        ("sega", {"gravity": [48, "1/2"]}, r"gravity\[1\] must be frames a row"),
        ("sega", {"gravity": float("nan")}, "frames a row"),
        ("sega", {"gravity": 1 / 3}, "too many digits"),
        ("sega", {"spawn_flipped": "TX"}, "not a piece"),
        ("sega", {"spawn": "above"}, "above a ceiling"),
        ("sega", {"kicks": "srs"}, 'need rotation "srs"'),
        ("sega", {"lock_moves": 3}, "no effect unless lock_reset is any-move"),
        ("sega", {"difficulty": "hardish"}, "easy, normal, hard, hardest"),
        ("ibm-pc", {"hold": True}, "both need Select"),
        ("bloxeed", {"rise_holes": [[]]}, "must list empty columns"),
        ("bloxeed", {"columns": 8}, "column outside the field"),
        ("worlds-square", {"columns": 12}, "10 by 20 at most"),
        ("worlds-hotline", {"hot_lines": [1]}, "end the list with 0"),
        ("tetris2-bombliss", {"height": 2}, "no effect unless stages"),
        ("tetris2-bombliss", {"mode": "B", "visible_rows": 14}, "must leave 4"),
        ("flash-point", {"stage": 101}, "from 1 to 100"),
        ("tetris-ds", {"lines": 200}, "from 0 to 199"),
    ],
)
def test_rules_that_cannot_work_are_refused(variant, settings, message):
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.new(variant, **settings)


@pytest.mark.parametrize(("last_kick", "points"), [(True, 1200), (False, 400)])
def test_the_fifth_kick_makes_a_mini_full(last_kick, points):
    rows = ["##........", "#.........", "#.########", "#..#######", "#...######"]
    game = new("practice", board=rows, gravity="20G", last_kick=last_kick, lock_moves=0)
    play(game, ". L . L . A")
    assert place(game) == (1, 0, 17)
    assert play(game, "U").score == points


def test_what_a_picture_shows():
    scene = stepper_of(tetrace.new("electronika-60@1", score=12_345)).scene()
    assert (scene.counters["SCORE"], scene.counters["THOUSANDS"]) == ("345", "12")
    assert (scene.look.tiles[0].style, scene.ghost, scene.has_hold) == ("brackets", None, False)
    scene = stepper_of(play(new("guideline", "TIO", board=["#........."]), "S . U .")).scene()
    assert scene.field[-1].tolist() == [9, 0, 0, 7, 7, 7, 7, 0, 0, 0]
    assert (scene.hold.tile, {y for _, y in scene.ghost.cells}) == (1, {17, 18})


@pytest.mark.parametrize(
    ("variant", "field", "value", "message"),
    [
        ("sega", "level", 100, "level must be"),
        ("sega", "x", 9, "does not fit"),
        ("sega", "over", 1, "disagree"),
        ("sega", "rows", 1, "outside the field"),
        ("worlds-cascade", "blocks", 40, "rows and blocks disagree"),
    ],
)
def test_a_saved_game_that_cannot_be_is_refused(variant, field, value, message, tmp_path):
    game = tetrace.new(variant)
    stepper_of(game).states[field] = value
    game.save(tmp_path / "game.json")
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.load(tmp_path / "game.json")
