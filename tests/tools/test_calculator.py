"""`tetrace score` and `compare`. Each game's own tests hold its worked examples."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import IDS, ROOT, command
from tetrace.tools.calculator.calculator import apply
from tetrace.tools.calculator.events import MAX_EVENTS, parse_events

pieces = st.lists(st.sampled_from(["none", "single", "double", "triple", "tetris"]), max_size=6)


@pytest.mark.parametrize(
    ("line", "totals"),
    [
        ("tetris2-bombliss --level 55 tetris", (464, 0, 4, 55)),
        ("tetris2-bombliss --set first_level=0 --level 54 tetris", (464, 0, 4, 54)),
        ("dx --level 30 tetris", (25_200, 0, 4, 30)),
        ("nes --score 9 none+soft=8", (11, 0, 0, 0)),
        ("nes --level 18 --lines 128 tetris", (24_000, 0, 132, 19)),
        ("bps tetris+hard=16", (0, 1_217, 4, 0)),
        ("nes --level 18 tetrisx43", (999_999, 0, 172, 23)),
        ("NES --level 18 --set score_cap=false Tetris*43", (1_017_600, 0, 172, 23)),
        ("nes tetris+soft=3x2", (2_406, 0, 8, 0)),
        ("nes tetrisx2+soft=3", (2_406, 0, 8, 0)),
    ],
)
def test_worked_examples(line, totals):
    told = command("score", *line.split(), "--json").json
    assert tuple(told[key] for key in ("score", "banked", "lines", "level")) == totals


def test_the_text_shows_the_working_and_what_is_assumed():
    sure = command("score", "nes", "--score", 9, "none+soft=8").out
    assert "8 rows soft-dropped: +8" in sure and "BCD carry bug: -6" in sure
    assert "assumed" not in sure
    doubtful = command("score", "tetris2-bombliss", "--level", 55, "tetris").out
    assert "assumed scoring" in doubtful and "first_level=0" in doubtful and "54" in doubtful


def test_repeats_are_collapsed_and_long_runs_cut():
    text = command("score", "nes", "--level", 18, "tetrisx43").out
    assert re.search(r"tetris x32 +\+729,600", text)
    text = command("score", "tetris-x", "singlex3000").out
    assert len(text.splitlines()) < 60 and "2,600 more" in text


@settings(max_examples=10)
@given(events=pieces)
def test_compare_is_score_for_every_game_and_the_working_adds_up(events):
    found = tetrace.compare(events)
    assert sorted([*found.results, *found.refused]) == sorted(IDS)
    assert not found.refused
    for name, result in found.results.items():
        assert result == tetrace.score(name, events)
        working = [entry for step in result.steps for entry in step.working]
        assert sum(entry.points for entry in working) == result.score
        assert sum(entry.banked for entry in working) == result.banked


@pytest.mark.parametrize("variant", IDS)
def test_plain_copies_score_as_the_records_of_a_real_game_do(variant):
    events = "none single tetris tetris double none triple tetris+pc tetris none " * 3
    game = tetrace.new(variant)
    assert game.events[0].kind == "start"  # once read, it is no part of the first event's working
    steps = [apply(game, move) for move in parse_events(events) if not game.over]
    assert tetrace.score(variant, events.split()[: len(steps)]).steps == tuple(steps)


def test_the_longest_run():
    result = tetrace.score("nes", f"singlex{MAX_EVENTS}")
    assert (result.score, result.lines, len(result.steps)) == (999_999, 20_000, 20_000)


def test_a_switch_may_be_named_like_a_keyword(tmp_path):
    path = tmp_path / "mine.toml"
    preset = 'default = "a"\na = {}\nb = { line_points = [10, 20, 30, 70] }\n'
    for name in ("events", "settings", "switches", "among", "names", "device"):
        path.write_text(f'extends = "nes"\n[presets.{name}]\n{preset}')
        assert tetrace.score(path, "tetris", settings={name: "b"}).score == 70
        assert tetrace.possible(path, 70, 4, level=0, settings={name: "b"}).verdict == "possible"
        assert command("score", path, "tetris", "--set", f"{name}=b", "--json").json["score"] == 70


def test_compare_gives_a_reason_and_not_an_error():
    result = command("compare", "--level", 30, "tetris+soft=2", "--json")
    rows = {row["variant"]: row for row in result.json}
    assert (result.status, len(rows)) == (0, len(IDS))
    assert (rows["tetris-dx"]["score"], rows["tetris-dx"]["refused"]) == (25_202, None)
    assert rows["gb-1.1"]["score"] is None and "from 0 to 20" in rows["gb-1.1"]["refused"]
    text = command("compare", "tspin-double", "--working").out
    assert re.search(r"nes-ntsc +- .*does not recognise T-spins", text)
    assert (
        re.search(r"guideline +1,200 +2 +1 +documented ", text)
        and "guideline, from level 1" in text
    )


def test_a_game_with_no_levels_ignores_the_level():
    found = tetrace.compare("tetris", level=9)
    assert not found.refused
    assert found.results["practice"] == tetrace.score("practice", "tetris", level=1)
    assert (found.results["practice"].score, found.results["new-tetris"].score) == (800, 5)
    with pytest.raises(tetrace.TetraceError, match="level"):
        tetrace.score("practice", "tetris", level=-1)


def test_compare_starts_each_game_on_its_first_level():
    results = tetrace.compare("single").results
    assert (results["nes-ntsc"].start_level, results["blox"].start_level) == (0, 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score nes tetriss", "did you mean 'tetris'"),
        ("score nes tspin", "nes-ntsc: event 1, tspin: this game does not recognise T-spins"),
        ("score nes none+hard=3", "no +hard"),
        ("score nes none+soft=99", "from 0 to 19"),
        ("score nes none+soft=1+soft=2", "twice"),
        ("score nes none+pc", "perfect clear"),
        ("score nes tetrisx0", "at least 1"),
        (f"score nes tetrisx{MAX_EVENTS + 1}", "limit"),
        ("score nes --level 256 tetris", "from 0 to 255"),
        ("score nes --set events=1 tetris", "events"),
        ("score nes", "EVENT"),
        ("compare tetriss", "did you mean 'tetris'"),
        ("compare --level -1 tetris", "level"),
    ],
)
def test_bad_input(line, message):
    result = command(*line.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@given(text=st.text("tetrisnoglx*+=-, 0123456789\n\u0663", max_size=20))
def test_any_text_parses_or_is_refused(text):
    try:
        moves = parse_events("tetris" + text)
    except tetrace.TetraceError:
        return
    assert moves[0].rows == 4


def modifiers_of(variant):
    with pytest.raises(tetrace.TetraceError, match="it knows") as error:
        tetrace.score(variant, "single+unheard-of")
    return set(re.findall(r"\+([\w-]+)", str(error.value).partition("it knows")[2])) - {"pc"}


def test_the_manual_lists_the_modifiers_of_each_game():
    manual = (ROOT / "docs" / "scoring.md").read_text(encoding="utf-8")
    listed = {}
    for row in manual.partition("| Games | Modifiers |")[2].partition("\n\n")[0].splitlines()[2:]:
        games, marks = (re.findall("`(.+?)`", cell) for cell in row.split("|")[1:3])
        listed |= {game: set(marks) for game in games}
    assert listed == {variant: modifiers_of(variant) for variant in IDS}


def test_the_manuals_examples_are_true():
    manual = (ROOT / "docs" / "scoring.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\| `([^`]+ [^`]+)` \| ([\d,]+) \|", manual, re.MULTILINE)
    assert len(examples) > 10
    for line, score in examples:
        assert f"{command('score', *line.split(), '--json').json['score']:,}" == score, line
