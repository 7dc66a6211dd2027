"""`tetrace diff` and `tetrace.diff`."""

import itertools
import lzma
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import tetrace
from support import ONE_OF_EACH_MACHINE, RECORDED, command, random_buttons
from tetrace.game import Game
from tetrace.runtime import playback
from tetrace.tools.traces.diff import excerpts

GAME = RECORDED / "nes-ntsc" / "ntsc-a00-human.csv.xz"
HEADER, NAMES, *ROWS = lzma.decompress(GAME.read_bytes()).decode().splitlines()
FRAMES = 3000


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def log(name, *, frames=FRAMES, columns=None, header=True, **edits):
    """The start of the recording as a file, with edits such as `rng=(frame, "0000")`."""
    names, rows = NAMES.split(","), [row.split(",") for row in ROWS[:frames]]
    for column, (frame, value) in edits.items():
        rows[frame][names.index(column)] = value
    kept = [names.index(column) for column in columns or names]
    with open(name, "w", encoding="utf-8") as file:  # noqa: PTH123
        file.write('# {"variant": "nes-ntsc", "start": "power-on"}\n' * header)
        file.writelines(",".join(row[i] for i in kept) + "\n" for row in [names, *rows])
    return name


def movie(name, **options):
    return log(name, columns=["frame", "buttons"], **options)


def test_a_recording_agrees_with_the_engine_and_with_its_own_movie():
    for files in ([log("a.csv")], ["a.csv", movie("b.csv")], ["b.csv", "a.csv"]):
        result = command("diff", *files, "--json")
        assert (result.status, result.json["frames"], result.json["frame"]) == (0, FRAMES, None)


def test_what_a_trace_recorded_is_compared_and_not_its_replay():
    log("a.csv", score=(2500, "123456"), rng=(2500, "0000"))
    for other in ([], [log("b.csv")]):
        result = command("diff", "a.csv", *other, "--json", "-o", "d.png")
        assert (result.status, result.json["frame"]) == (1, 2500)
        assert {name: pair["a"] for name, pair in result.json["fields"].items()} == {
            "score": "123456",
            "rng": "0000",
        }
    before = [(row["frame"], row["a"]) for row in result.json["buttons"]]
    assert before == [(frame, ROWS[frame].split(",")[1]) for frame in range(2490, 2501)]
    with Image.open("d.png") as picture:
        assert picture.width > picture.height
    assert command("diff", "a.csv", "--ignore", "score,rng").status == 0
    assert tetrace.diff(tetrace.read_movie("a.csv"), "b.csv").same


def test_a_log_may_have_few_columns_and_no_header():
    few = {"columns": ["frame", "buttons", "x"], "header": False}
    log("a.csv", x=(700, "77"), **few)
    for other in (log("b.csv"), movie("c.csv"), log("d.csv", **few)):
        found = tetrace.diff("a.csv", other)
        assert (found.frame, found.columns) == (700, ("x",))


def test_case_is_passed_over_only_in_a_trace_that_has_no_capitals(tmp_path):
    (tmp_path / "b.csv").write_text((tmp_path / log("a.csv")).read_text("utf-8").lower(), "utf-8")
    assert tetrace.diff("a.csv", "b.csv").same
    assert tetrace.diff("a.csv", log("c.csv", game_type=(800, "a"))).frame == 800


def test_two_movies_part_after_their_buttons_do():
    movie("a.csv"), movie("b.csv", buttons=(1000, "RT"))
    result = command("diff", "a.csv", "b.csv")
    assert result.status == 1
    assert "buttons first differ on frame 1,000" in result.out
    assert "screen" in result.out


def test_buttons_that_change_nothing_are_reported_as_such():
    movie("a.csv"), movie("b.csv", buttons=(100, "U"))
    assert tetrace.diff("a.csv", "b.csv").fields == {"buttons": (ROWS[100].split(",")[1], "U")}
    assert tetrace.diff("a.csv", "b.csv", ignore=["buttons"]).same


def test_a_trace_that_stops_early_differs():
    found = tetrace.diff(log("a.csv", frames=900), log("b.csv"))
    assert (found.frame, found.fields) == (900, {"frames": ("900", "3000")})
    assert "one of them ends" in command("diff", "b.csv", "a.csv", "-o", "d.png").out


def test_one_file_under_two_settings_variants_or_offsets():
    first_bug = next(e for e in tetrace.replay(GAME).ledger if e.quirk == "bcd-soft-drop")
    found = command("diff", GAME, "--set-b", "bcd_bug=false", "--json").json
    assert (found["frame"], list(found["fields"])) == (first_bug.frame, ["score"])
    assert command("diff", movie("a.csv"), "--variant-b", "nes-pal").status == 1
    assert command("diff", "a.csv", "--variant", "nes-pal", "--variant-b", "nes-pal").status == 0
    assert command("diff", "a.csv", "--offset-b", 1).status == 1


@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
@given(frame=st.integers(0, 299), keys=st.integers(1, 255))
def test_the_frame_is_the_first_on_which_the_traces_differ(variant, frame, keys):
    one = tetrace.Movie(random_buttons(2, 300, allowed=0xF3), variant)
    other = replace(one, buttons=one.buttons.copy())
    other.buttons[frame] ^= keys
    (a,), (b,) = (playback.columns(playback.begin(m), m.buttons, "") for m in (one, other))
    rows = [i for i in range(300) if any(a[n][i] != b[n][i] for n in a if n != "buttons")]
    found = tetrace.diff(one, other, extra=0)
    assert found.frame == int(a["frame"][rows[0] if rows else frame])
    assert found.buttons_frame == int(a["frame"][frame])


def test_two_machines_are_compared_on_what_all_have():
    idle = [tetrace.Movie(np.zeros(3000, np.uint8), variant) for variant in ONE_OF_EACH_MACHINE]
    for one, other in itertools.pairwise(idle):
        found = tetrace.diff(one, other)
        assert found.fields
        assert set(found.fields) <= {"piece", "next", "score", "banked", "lines", "level", "over"}
        assert found.image(1).width > Game(playback.begin(one)).image(1).width


def test_a_long_value_is_cut_around_its_difference():
    assert excerpts("buttons", ("", "L"), 8) == ["(none)", "L"]
    assert excerpts("board", ("0" * 50 + "1" + "0" * 9, "0" * 60), 8) == [
        "…00100000…",
        "…00000000…",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("b.csv", "nothing to compare"),
        ("a.csv missing.csv", "cannot read"),
        ("a.csv --ignore scoer", "did you mean 'score'"),
        ("c.csv a.csv --ignore x", "share no column"),
        ("b.csv --set-b bcd=1", "bcd"),
        ("a.csv -o b.csv", ".png"),
    ],
)
def test_bad_input_gets_one_message(arguments, cause):
    log("a.csv"), movie("b.csv"), log("c.csv", columns=["frame", "buttons", "x"])
    result = command("diff", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
