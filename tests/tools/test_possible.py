"""Score claims: examples are confirmed, proofs hold, and no real game is called impossible."""

import itertools
import re
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import IDS, RECORDED, command, shared
from tetrace.engine.machines.nes.scoring import add_soft_drop, digits_of, value_of
from tetrace.game import Game
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.possible.routes import Routes
from tetrace.tools.possible.scorer import Scorer

CLEARS = ("single", "double", "triple", "tetris")


def check(variant, score, lines, level=None, **switches):
    """A claim that is true: it is within the bounds, and any example scores as claimed."""
    found = tetrace.possible(variant, score, lines, level=level, **switches)
    assert found.verdict != "impossible", found.reason
    assert found.exceptions or found.least <= score <= (found.greatest or score)
    if found.verdict == "possible":
        assert tetrace.score(variant, found.events, level=found.level, **switches).score == score
    return found


def games_in(path):
    """The start level, score and rows of each game that a recording plays from nothing."""
    movie = tetrace.read_movie(path)
    game = Game(playback.begin(movie))
    level = game.level
    if game.score or (game.lines and game.lines != 25) or game.board.any() or "inj" in path.name:
        return
    game.run(movie.buttons)
    claim = None
    for entry in game.events:
        if entry.kind == "start":
            if claim:
                yield claim
            mode = {"mode": "B"} if entry.lines == 25 else {}
            claim = {"score": 0, "lines": 0, "level": entry.level if entry.frame else level, **mode}
        elif claim and "resets the score" not in entry.reason:
            claim["score"] += entry.points
            counted = 25 - entry.lines if "mode" in claim else entry.lines
            claim["lines"] = max(claim["lines"], counted)
    if claim:
        yield claim


def recordings(*patterns):
    paths = sorted(path for pattern in patterns for path in RECORDED.glob(f"{pattern}.csv.xz"))
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@recordings(
    "nes-ntsc/*-a00-drops", "nes-pal/*-a09-drops", "gb-1.1/a07_*", "gb-1.1/a09_t*", "gb-1.1/b05*"
)
def test_recorded_games(path):
    verdicts = [check(path.parent.name, **claim).verdict for claim in games_in(path)]
    assert "drops" not in path.name or set(verdicts) == {"possible"}


@pytest.mark.slow
@recordings("nes-*/*", "gb-*/*", "blox/*", "new-tetris/*")
def test_all_recorded_games(path):
    # Games that a menu test resets at once differ only in their level.
    for claim in {(each["score"], each["lines"]): each for each in games_in(path)}.values():
        check(path.parent.name, **claim)


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("jounce_1.6M", 1_627_720),
        ("ericicx_3M", 3_772_380),
        ("gamescout_941k", 941_540),
        ("yobi_777k", 777_520),
    ],
)
def test_captured_games(name, score):
    lines = tetrace.audit(shared(f"reference/formats/ngf/{name}.ngf")).lines
    found = check("nes", score, lines, 18, score_cap=False)
    assert found.verdict == "possible"
    assert tetrace.score("nes", found.events, level=18, score_cap=False).lines == lines


def test_the_fewest_lines_for_a_max_out():
    """43 tetrises from level 18 are enough, as published; 42 are not, even with every drop."""
    assert check("nes", 999_999, 172, 18).verdict == "possible"
    short = tetrace.possible("nes", 999_999, 168, level=18)
    assert short.verdict == "impossible" and "988,800" in short.reason


@pytest.mark.parametrize(
    ("variant", "score", "lines", "reason"),
    [
        ("nes", 1_000_000, 300, "stops at 999,999, unless score_cap=false"),
        ("nes", 100, 20, "cheapest way"),
        ("gb", 50_000, 10, "richest clears"),
        ("new-tetris", 5, 4, "is its line count"),
    ],
)
def test_reasons(variant, score, lines, reason):
    found = tetrace.possible(variant, score, lines, level=0)
    assert found.verdict == "impossible" and reason in found.reason and not found.events


def test_bounds_and_gaps_agree_with_every_order_of_clears():
    orders = (
        o for n in range(2, 7) for o in itertools.product(range(1, 5), repeat=n) if sum(o) == 6
    )
    switches = {"level": 19, "missed_award_bug": False}
    totals = {tetrace.score("gb", [CLEARS[n - 1] for n in o], **switches).score for o in orders}
    drops = tetrace.possible("gb", 0, 6, **switches).greatest - max(totals)
    verdicts = set()
    for score in range(3000, 29_000, 333):
        found = tetrace.possible("gb", score, 6, **switches)
        assert found.least == min(totals)
        assert (found.verdict != "impossible") == any(0 <= score - t <= drops for t in totals)
        verdicts.add(found.verdict)
    assert verdicts >= {"possible", "impossible"}


def test_a_quirk_outside_the_calculator_leaves_it_undecided():
    paused = tetrace.possible("gb", 0, 4)
    assert paused.verdict == "undecided" and "missed_award_bug" in paused.reason
    assert tetrace.possible("gb", 0, 4, missed_award_bug=False).verdict == "impossible"
    cheated = tetrace.possible("nes-pal", 50_000, 0, level=0)
    assert cheated.verdict == "undecided" and "select_cheat" in cheated.reason
    assert tetrace.possible("nes-ntsc", 50_000, 0).verdict == "impossible"


@pytest.mark.parametrize("variant", ["nes", "gb", "dx", "tetris2-bombliss", "tetris-dr-mario"])
def test_a_long_game_has_few_enough_states_for_a_proof(variant):
    """A field that only counts, and is not among the machine's `score_fields`, would spoil that."""
    scorer = Scorer(tetrace.variants.find(variant), None)
    assert Routes(scorer, scorer.start, events_a_line=0).goal(40).whole


def test_a_score_that_wraps_round():
    genie = {"level": 99, "game_genie": "XNAOOK"}
    played = tetrace.score("nes", "singlex450", **genie)
    assert played.score == 450 * 4000 - 1_600_000
    assert tetrace.possible("nes", played.score, 450, **genie).verdict != "impossible"
    assert "after 65,535" in tetrace.possible("electronika-60", 70_000).reason
    assert "starts again" in tetrace.possible("nes", 1_600_000, 450, **genie).reason


def test_the_winning_clear_of_a_b_type_game_may_pass_its_goal():
    assert check("nes", 8400, 28, mode="B").verdict == "possible"  # seven tetrises
    assert "ends before" in tetrace.possible("nes", 8400, 29, mode="B").reason


@pytest.mark.parametrize("variant", ["electronika-60", "ibm-pc", "spectrum-holobyte"])
def test_games_that_pay_for_every_piece(variant):
    for score, lines in ((163, 0), (513, 8), (514, 8), (300, 8)):
        assert check(variant, score, lines).verdict == "possible"


@settings(max_examples=8)
@given(
    variant=st.sampled_from(["nes", "gb-1.0", "tetris-dx", "tetris-x"]),
    level=st.integers(1, 9),
    pieces=st.lists(st.tuples(st.sampled_from(CLEARS), st.integers(0, 15)), max_size=25),
)
def test_what_the_calculator_scores_is_possible(variant, level, pieces):
    events = [f"none+soft={soft} {clear}+soft={soft}" for clear, soft in pieces]
    played = tetrace.score(variant, events, level=level)
    assert check(variant, played.score, played.lines, level).verdict == "possible"


@pytest.mark.parametrize("variant", IDS)
def test_every_variant_gives_an_example(variant):
    played = tetrace.score(variant, "nonex10 tetris nonex4 double nonex2 single none")
    assert check(variant, played.score, played.lines).verdict == "possible"


@pytest.mark.slow
@pytest.mark.parametrize("player", ["bot", "random"])
@pytest.mark.parametrize("variant", IDS)
def test_played_games(variant, player):
    batch = tetrace.Batch(variant, games=1)
    level = batch[0].level
    batch.play(player, 1500)
    game = batch[0]
    while not game.over and not stepper_of(game).get("active"):  # until the last clear is paid
        game.step()
    check(variant, game.score, game.lines, level)


def test_with_no_level_any_level_is_tried():
    real = tetrace.possible("nes", 941_540, 230)
    assert real.verdict == "possible" and 18 in [fit.level for fit in real.fits]
    assert tetrace.score("nes", real.events, level=real.level).score == 941_540
    assert (
        tetrace.possible("nes", 941_540, 230, level=real.fits[0].level - 1).verdict == "impossible"
    )
    high = tetrace.possible("nes", 121_200, 4)
    assert (high.verdict, high.level) == ("possible", 100)
    never = tetrace.possible("nes", 999_999, 4)
    assert (never.verdict, never.fits) == ("impossible", ()) and "from level 255" in never.reason


def test_with_no_lines_the_range_that_fits_is_given():
    """Wozniak's printed Game Boy score came with no line count."""
    found = tetrace.possible("gb", 507_110, level=9)
    ((level, fewest, most),) = found.fits
    assert (found.verdict, level, fewest) == ("possible", 9, 152)
    assert tetrace.score("gb", found.events, level=9).lines == found.lines
    sure = {"level": 9, "missed_award_bug": False}
    verdicts = [
        tetrace.possible("gb", 507_110, n, **sure).verdict for n in (150, 152, most, most + 1)
    ]
    assert verdicts == ["impossible", "possible", "possible", "impossible"]
    assert tetrace.possible("nes", 999_999, level=18).fits[0].most_lines is None
    assert tetrace.possible("nes", 1_000_000).verdict == "impossible"
    assert tetrace.possible("new-tetris", 65).lines == 65


@pytest.mark.slow
def test_the_ranges_are_those_of_asking_for_each_level_and_line_count():
    fits = {fit.level: fit[1:] for fit in tetrace.possible("nes", 2600).fits}
    for level in (9, 29):
        verdicts = {n: tetrace.possible("nes", 2600, n, level=level).verdict for n in range(9)}
        possible = [lines for lines, verdict in verdicts.items() if verdict == "possible"]
        assert fits[level] == (possible[0], possible[-1])
        assert "undecided" not in verdicts.values()


def test_small_cases_are_settled_exactly():
    """Against every run of drops, by the console's own faulty addition."""
    r, scores, frontier = tetrace.variants.find("nes").rules[0], {0}, {0}
    for _ in range(56):  # pieces that the field can hold
        frontier = {
            value_of(add_soft_drop(r, digits_of(score), rows)[0])
            for score in frontier
            for rows in range(1, 20)
        } - scores
        scores = scores | frontier
    assert 700 in scores and max(scores) < 840
    for score in (*range(0, 680, 211), *range(700, 845, 11)):
        found = tetrace.possible("nes", score, 0, level=0)
        assert found.verdict == ("possible" if score in scores else "impossible"), score
    assert check("nes", 700, 0).verdict == "possible"


def test_the_command_gives_the_ranges():
    out = command("possible", "gb", "--score", "507,110", "--level", 9).out
    assert re.search(r"^ +9 +152 to \d+$", out, re.MULTILINE)
    out = command("possible", "nes", "--score", 30_000, "--lines", 4).out
    assert "Starting levels that fit: 24\n" in out
    told = command("possible", "nes", "--score", 30_000, "--lines", 4, "--json").json
    assert told["fits"] == [{"level": 24, "fewest_lines": 4, "most_lines": 4}]


def test_the_command():
    result = command("possible", "gb", "--score", "12,345", "--lines", 20, "--level", 5)
    example = next(line for line in result.out.splitlines() if "tetrace score" in line)
    confirmed = command(*shlex.split(example)[1:], "--json").json
    assert (result.status, confirmed["score"], confirmed["lines"]) == (0, 12_345, 20)
    refused = command("possible", "gb", "--score", 99_999, "--lines", 4, "--json")
    assert (refused.status, refused.json["verdict"]) == (1, "impossible")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--score", "1.5", "--lines", 1], "whole number"),
        (["--score", "12,34", "--lines", 1], "whole number"),
        (["--score", 1, "--lines", 5001], "lines must be from 0 to 5,000"),
        (["--score", 1, "--lines", 1, "--level", 999], "level must be"),
    ],
)
def test_bad_arguments(arguments, message):
    result = command("possible", "nes", *arguments)
    assert result.status == 2 and message in result.err
