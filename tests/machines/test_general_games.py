"""What sets single games of the general machine apart, and the evidence that each one claims."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import tetrace
from scripts import GAP, WELL, cells, dealt, new, picture, place, play, watch
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.general.randomizers import draw, dx_piece
from tetrace.engine.machines.general.state import NO_PIECE
from tetrace.engine.parts import board
from tetrace.runtime.stepper import stepper_of
from tetrace.variants import find


def shape(game):
    """The piece's cells, as `board.drawn` would give them from its own top left corner."""
    xs, ys = zip(*cells(game), strict=True)
    return {(x - min(xs), y - min(ys)) for x, y in cells(game)}


def columns(game):
    return {x for x, _ in cells(game)}


def rows(game):
    return {y for _, y in cells(game)}


def from_rolls(rolls):
    s = stepper_of(tetrace.new("dx", pieces="TT")).states[0]
    return "".join((PIECES + "-")[dx_piece(s, roll)] for roll in rolls)


def test_dx_replaces_a_repeat():
    assert from_rolls([4, 4, 4, 7, 3, 1, 1]) == "JTZSTTT"
    assert from_rolls([6] * 7) == "OTZSJ-T"  # the fifth repeat is rolled again
    assert from_rolls([7] * 8) == "ITZSJLOI"


def test_dx_favours_the_t():
    s = SimpleNamespace(drawn=0, last_drawn=NO_PIECE, replaced=0)  # a record would be slower
    rolls = np.random.default_rng(0).integers(8, size=1_000_000).tolist()
    counts = Counter(dx_piece(s, roll) for roll in rolls)
    shares = {letter: counts[piece] / 10_000 for piece, letter in enumerate(PIECES)}
    expected = dict.fromkeys(PIECES, 12.3) | {"T": 24.4, "Z": 14, "S": 12.5}
    assert shares == pytest.approx(expected, abs=0.2)
    in_play = {letter: count / 50 for letter, count in Counter(dealt("dx", 5000)[0]).items()}
    assert in_play == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize("variant", ["dx", "tetris2-bombliss", "super-tetris2-bombliss"])
def test_select_hides_the_preview_and_costs_nothing(variant):
    hidden, shown = play(new(variant), "S D*80"), play(new(variant), ". D*80")
    assert stepper_of(hidden).scene().previews == (None,) != stepper_of(shown).scene().previews
    assert hidden.score == shown.score > 0


def test_two_turns_leave_a_dx_i_flat_and_a_row_lower():
    assert (rows(new("dx", "I")), rows(play(new("dx", "I"), "A . A"))) == ({0}, {1})


@pytest.mark.parametrize("variant", ["tetris2-bombliss", "super-tetris2-bombliss"])
def test_bombliss_pieces_appear_flat_side_up(variant):
    for piece, drawn in {"T": "###/.#.", "L": "###/#..", "J": "###/..#", "I": "####"}.items():
        assert shape(new(variant, piece)) == set(board.drawn(drawn))
    assert place(new(variant, "I"))[0] == 0


def test_a_bombliss_i_stands_up_in_two_columns_and_has_no_kicks():
    assert [columns(play(new("tetris2-bombliss", "I"), key)) for key in "AB"] == [{5}, {4}]
    game = play(new("tetris2-bombliss", "I"), "A L*30")
    assert columns(play(game, "A . B")) == {0}


def test_bombliss_tops_out_by_overlap_too():
    game = new("tetris2-bombliss", "O", spawn="top-row", board=["....##...."] * 20)
    assert play(game, ".").over


def test_refusing_level_0_of_bombliss_names_the_other_numbering():
    with pytest.raises(tetrace.TetraceError, match="first_level=0"):
        tetrace.score("tetris2-bombliss", "single", level=0)


@pytest.mark.parametrize(
    "variant",
    "super-tetris3 super-tetris3-standard tetris-x tetris-4d tetris-64 spectrum-holobyte "  # noqa: SIM905
    "tetris-deluxe".split(),
)
def test_a_correction_stays_out_of_the_games_that_borrow_other_rules(variant):
    assert find(variant).revision == 1
    assert find(variant).stored["preview_switch"] == (variant == "spectrum-holobyte")


@pytest.mark.parametrize("variant", ["sega", "flash-point", "bloxeed"])
def test_segas_spawn_and_lock(variant):
    for piece in PIECES:
        game = new(variant, piece)
        assert columns(game) == {"I": {3, 4, 5, 6}, "O": {4, 5}}.get(piece, {3, 4, 5})
        assert min(rows(game)) == 0
    assert watch(new(variant, gravity="20G"), ". L . R " * 10, "locks") == [30]
    held_through_the_entry = play(new(variant, gravity="20G"), ".*40 A*30")
    assert (stepper_of(held_through_the_entry).get("active"), place(held_through_the_entry)[0]) == (
        1,
        0,
    )


@pytest.mark.parametrize("variant", ["sega", "tetris-s"])
def test_lines_beyond_a_levels_fourth_are_lost(variant):
    steps = tetrace.score(variant, "triple*3 single").steps
    assert [step.level for step in steps] == [0, 1, 1, 2]


def test_flash_points_normal_mode_has_the_soft_drop_and_das_of_tetris():
    assert watch(new("flash-point", mode="normal"), "D*10", "y") == [*range(1, 11)]
    assert watch(new("flash-point", mode="normal"), "L*22", "x") == [1, 21, 22]


def test_every_stage_of_flash_point_deals_the_same_pieces():
    game = tetrace.new(
        "flash-point", seed=0x2A6D365A, gravity="20G", board=["###...####", "####.#####"]
    )
    assert (game.piece, game.next) == ("T", "I")
    assert (play(game, ".*105").score, game.piece, game.next) == (1000, "T", "I")


def test_bloxeeds_sequence():
    pieces = dealt("bloxeed", 1010)[0]
    assert pieces[20:45] == "LZLZZJIZZSIZSSOTJIJZSIIOT"
    assert pieces[1000:] == "TSJILOISTI"


def test_bloxeed_deals_i_most_often():
    game, by_draw = stepper_of(tetrace.new("bloxeed")), {}
    s, r = game.states[0], game.rules[0]
    while len(by_draw) < 128:
        piece = PIECES[draw(s, r)]
        by_draw[(s.rng >> 16) % 128] = piece
    assert Counter(by_draw.values()) == dict.fromkeys(PIECES, 18) | {"I": 24, "S": 16, "Z": 16}


def test_a_rising_row_adds_ten_frames():
    spawns = [
        watch(new("bloxeed", gravity="20G", rise_frames=frames), ".*80", "shown")[1]
        for frames in (1, 999)
    ]
    assert spawns == [72, 62]


def test_top_speeds():
    assert watch(new("tetris-s", level=15), ".*18", "y") == [*range(1, 19)]
    assert watch(new("tetris-dr-mario", level=19), ".*18", "y") == [14, 16, 18]
    assert max(rows(play(new("tetris-ds", level=20), "."))) == 19
    assert [max(rows(play(new("dtet", level=level), "."))) for level in (49, 50, 99)] == [2, 19, 19]


def test_dtet_speeds_up_at_three_levels_and_never_slows():
    frames_a_row = [frames / rows for rows, frames in find("dtet").stored["gravity"]]
    assert (np.flatnonzero(np.diff(frames_a_row)) + 1).tolist() == [20, 40, 50]
    assert frames_a_row == sorted(frames_a_row, reverse=True)


def test_ds_das_and_drops():
    assert watch(new("tetris-ds", "O"), "R*30", "x") == [1, 12, 17, 22]  # its frames count from 1
    assert tetrace.score("tetris-ds", "none+hard=18").score == 36
    steps = tetrace.score("tetris-ds", "single*150", level=15).steps
    assert [step.level for step in steps[-2:]] == [15, 16]


@pytest.mark.parametrize(
    ("level", "height", "event", "points"),
    [(1, 0, "tetris", 800), (3, 2, "double", 1500), (20, 5, "tetris+b2b", 30_000)],
)
def test_ds_line_clear_multiplies_by_level_and_height(level, height, event, points):
    given = {"mode": "line-clear", "level": level, "height": height}
    assert tetrace.score("tetris-ds", event, **given).score == points


def test_ds_line_clear_is_25_lines_on_garbage_at_one_level():
    last = tetrace.score("tetris-ds", "single*25", mode="line-clear", level=2).steps[-1]
    assert (last.lines, last.level, last.working[-1].kind) == (25, 2, "won")
    assert len(picture(tetrace.new("tetris-ds", mode="line-clear", height=2))) == 6
    game = play(new("tetris-ds", "I", mode="line-clear", lines=24, board=GAP), "U")
    assert (game.over, game.events[-1].kind) == (True, "won")


def test_ds_endless_and_where_its_counters_stop():
    def endless(events, **given):
        return tetrace.score("tetris-ds", events, mode="endless", **given)

    assert endless("tetris", level=21).score == 16_000
    assert endless("single", lines=199).steps[-1].working[-1].kind != "won"
    assert endless("tetris", score=99_999_990).score == 99_999_999
    past = endless("tetris*3", lines=999)
    assert (past.lines, past.level) == (999, 102)
    assert endless("tetris*3", lines=999, level=999).level == 999


def test_worlds_popular_has_no_hold_or_kicks_and_one_preview():
    game = play(new("worlds-popular", "TI"), "S")
    scene = stepper_of(game).scene()
    assert (game.piece, scene.has_hold, len(scene.previews)) == ("T", False, 1)
    assert place(play(game, "A L*30 A"))[:2] == (1, -1)


@pytest.mark.parametrize(
    ("platform", "clears", "spins", "previews"),
    [("gba", [1, 3, 5, 8, 12], [1, 3, 7, 6], 3), ("console", [0, 1, 2, 4, 8], [1, 3, 7, 3], 6)],
)
def test_worlds_on_each_platform(platform, clears, spins, previews):
    def paid(events):
        return [s.points for s in tetrace.score("worlds-tetris", events, platform=platform).steps]

    assert paid("single double triple tetris tetris") == clears
    assert paid("tspin tspin-single tspin-double tspin-triple") == spins
    game = tetrace.new("worlds-tetris", platform=platform)
    assert len(stepper_of(game).scene().previews) == previews


def test_worlds_loses_the_lines_beyond_a_goal():
    steps = tetrace.score("worlds-tetris", "tetris single*10").steps
    assert [step.level for step in steps] == [2] * 10 + [3]


@pytest.mark.parametrize("variant", ["worlds-tetris", "worlds-square", "worlds-cascade"])
def test_a_timed_level_of_worlds_begins_with_an_empty_field(variant):
    def left(mode):
        game = new(variant, "I", mode=mode, lines=4, board=[*WELL, ".#########"])
        return play(game, "A R*30 U").level, picture(game)

    assert (left("timed"), left("untimed")) == ((2, []), (2, [".#########"]))


@pytest.mark.parametrize("wave", [1, 2, 3])
def test_each_wave_of_a_cascade_pays_more(wave):
    for count, clear in enumerate(("single", "double", "triple", "tetris"), 1):
        events = [*["single", "single+wave"][: wave - 1], clear + "+wave" * (wave > 1)]
        assert tetrace.score("worlds-cascade", events).steps[-1].points == 2 * (count + wave) - 3


@pytest.mark.parametrize(
    ("events", "lines"),
    [
        ("tetris", 7),
        ("single single+wave", 4),
        ("tetris double+wave single+wave", 17),
        ("single single+wave single", 5),
    ],
)
def test_a_whole_cascade(events, lines):
    assert tetrace.score("worlds-cascade", events).score == lines


def test_fragments_fall_in_hot_line():
    game = new("worlds-hotline", "I", board=["#.........", *GAP, ".#########"])
    assert picture(play(game, "U .*100")) == []


def test_every_attempt_to_fall_pays_in_n_blox():
    assert tetrace.score("n-blox", "single+hard=16").score == 57
    assert play(new("n-blox", "I", board=[*GAP, "#########."]), "U").score == 57
    resting = new("n-blox", "I", board=["...#......"] * 17)
    assert play(resting, "U").score == 1


@pytest.mark.parametrize(("level", "frames"), [(1, 33), (9, 9), (10, 6), (30, 6)])
def test_n_blox_gravity(level, frames):
    assert watch(new("n-blox", level=level), f".*{2 * frames}", "y") == [frames, 2 * frames]


def test_only_a_clear_restarts_the_gravity_timer_of_n_blox():
    assert watch(new("n-blox"), ".*20 U .*20", "y") == [21, 22, 33]
    assert watch(new("n-blox", "I", board=GAP), ".*20 U .*50", "y") == [21, 37, 69]


def test_the_soft_drop_of_n_blox_adds_to_gravity_until_any_key_is_released():
    assert place(play(new("n-blox"), "D*33"))[2] == -1 + 13 + 1
    assert watch(new("n-blox"), "D*5 DL D*20", "y") == [1, 4, 6]
    held = play(new("n-blox"), "D*60")  # on into the second piece
    ended = play(new("n-blox"), "D*5 DU D*20")
    assert (stepper_of(held).get("locks"), place(held)[2] > 4, place(ended)[2]) == (1, True, -1)


@pytest.mark.parametrize(
    ("piece", "turns"),
    [
        ("I", "/#### .#/.#/.#/.#"),
        ("O", "/.##/.##"),
        ("T", "/###/.# .#/##/.# .#/### .#/.##/.#"),
        ("J", "/###/..# .#/.#/## #/### .##/.#/.#"),
        ("L", "/###/# ##/.#/.# ..#/### .#/.#/.##"),
        ("S", "/.##/## .#/.##/..#"),
        ("Z", "/##/.## ..#/.##/.#"),
    ],
)
def test_n_blox_cells_from_the_spawn(piece, turns):
    game = new("n-blox", piece)
    for drawn in (turns.split() * 4)[:4]:
        assert set(cells(game)) == set(board.drawn(drawn, 3, -1))
        play(game, "A .")


def test_the_top_left_cell_closes_the_top_of_n_blox():
    tower = ["#........."] * 18
    assert [place(play(new("n-blox", board=each), "A"))[0] for each in (tower, tower[1:])] == [0, 1]
    game = play(new("n-blox", "I", board=["....#....."] * 15), "A U")
    assert np.count_nonzero(stepper_of(game).states[0].rows) == 18  # its top cell is lost


@pytest.mark.parametrize(("overlap", "over"), [(True, False), (False, True)])
def test_n_blox_looks_for_a_top_out_only_after_a_lock_that_clears_nothing(overlap, over, tmp_path):
    stack = ["###...###.", "####.#####", *["....#....."] * 16]
    game = play(new("n-blox", board=stack, overlap_after_clear=overlap), "U .*16")
    assert (game.lines, game.over) == (1, over)
    game.save(tmp_path / "game.json")
    assert play(tetrace.load(tmp_path / "game.json"), "U .").over


def test_n_blox_has_a_bag_of_eight_and_skips_its_first_piece():
    bags = set()
    for seed in range(30):
        pieces = dealt("n-blox", 23, seed=seed)[0]
        assert set(pieces[7:15]) == set(pieces[15:]) == set(PIECES)
        bags.add((len(set(pieces[:7])), Counter(pieces[7:15]).most_common(1)[0][0]))
    assert ({size for size, _ in bags}, {extra for _, extra in bags}) == ({6, 7}, set(PIECES))


def test_n_blox_levels_and_repeats():
    steps = tetrace.score("n-blox", "single single", level=5, lines=9).steps
    assert [(step.points, step.level) for step in steps] == [(201, 6), (241, 6)]
    assert watch(new("n-blox", repeat="fast"), "L*6", "x") == [1, 3, 5]


def test_the_ibm_pcs_generator():
    state, pieces = 12345, ""
    for _ in range(50):
        state = (state * 129 + 0x361962E9) % 2**32
        pieces += "OSZILTJ"[state // 2**16 // 2 % 7]
    assert dealt("ibm-pc", 50, seed=12345)[0] == pieces


def test_the_ibm_pc_takes_two_keystrokes_a_row():
    assert watch(new("ibm-pc"), "L . " * 20, "x") == [1, 17, 31]
    assert watch(new("ibm-pc", das_delay=1, das_repeat=1), "L*40", "x") == [1, 16, 31]


def test_the_ibm_pc_starts_with_no_preview_and_has_a_level_key():
    game = new("ibm-pc", level=8)
    assert stepper_of(game).scene().previews == (None,)
    assert [play(game, "D .*5").level for _ in range(2)] == [9, 9]


DOCUMENTED = {
    "tetris-dx": "preview_switch clockwise rotation soft_drop",
    "tetris2-bombliss": "kicks rotation top_out preview_switch shown_levels",
    "sega": "spawn rotation turn_at_spawn lock_reset levels",
    "flash-point": "spawn rotation turn_at_spawn lock_reset",
    "bloxeed": "spawn rotation turn_at_spawn lock_reset i_from_draw sequence_length level_frames "
    "rise_delay",
    "tetris-s": "rotation levels top_speed",
    "tetris-dr-mario": "rotation spawn locking gravity top_out",
    "tetris-ds": "das_delay das_repeat lock_delay clear_delay soft_drop soft_drop_speed ghost "
    "soft_points hard_row_points levels level_lines randomizer top_speed",
    "worlds-popular": "hold previews soft_drop soft_drop_factor entry_delay",
    "worlds-tetris": "line_points spin_points levels soft_drop_factor entry_delay randomizer",
    "worlds-square": "levels soft_drop soft_drop_factor entry_delay",
    "worlds-cascade": "levels soft_drop soft_drop_factor entry_delay randomizer",
    "worlds-hotline": "levels soft_drop soft_drop_factor entry_delay randomizer",
    "n-blox": "lock_points gravity gravity_runs_on spawn rotation entry_delay clear_delay "
    "soft_drop_speed soft_drop_afresh randomizer levels score_cap top_out",
    "ibm-pc": "spawn rotation",
    "dtet": "spawn rotation top_speed",
    "tetris-advance": "hold previews",
    "bps-pc": "top_out",
    **dict.fromkeys(("super-tetris3", "super-tetris3-standard", "superlite-1500"), "rotation"),
    **dict.fromkeys(("spectrum-holobyte", "tetris-64"), "rotation"),
}
# From clones, reconstructions and second-hand accounts.
ASSUMED = {
    "tetris-dx": "randomizer down_locks soft_drop_speed soft_row_points",
    "tetris2-bombliss": "spawn_flipped first_level",
    "super-tetris2-bombliss": "spawn_flipped preview_switch kicks",
    "flash-point": "stage_restarts_pieces",
    "worlds-cascade": "line_points wave_points",
    "worlds-hotline": "cascade",
    "ibm-pc": "randomizer gravity keys_a_row level_key",
    "dtet": "gravity",
}


@pytest.mark.parametrize(("grade", "rules"), [("documented", DOCUMENTED), ("assumed", ASSUMED)])
def test_grades(grade, rules):
    for variant, names in rules.items():
        for name in names.split():
            claim = find(variant).claims[name]
            assert claim.grade == grade, f"{variant}: {name}"
            assert grade == "assumed" or ("http" in claim.source and "clone" not in claim.source)


@pytest.mark.parametrize(
    ("variant", "modes"),
    [
        ("tetris-ds", "Push Mission Catch Puzzle Touch"),
        ("worlds-tetris", "Sticky Fusion"),
        ("super-tetris3", "Magicaliss"),
    ],
)
def test_modes_with_no_known_points_are_listed_as_not_modelled(variant, modes):
    listed = " ".join(find(variant).definition.not_modelled)
    assert [mode for mode in modes.split() if mode not in listed] == []
