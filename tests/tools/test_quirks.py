"""The quirks: each is reproduced, each check can fail, and each citation holds."""

import csv
import functools
import lzma
import subprocess
import sys

import pytest
from PIL import Image

import tetrace
from support import RECORDED, ROOT, command
from tetrace.engine.parts.ledger import REASONS
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.quirks import quirks

ENTRIES = quirks.entries()
each_quirk = pytest.mark.parametrize("name", ENTRIES)


@functools.cache
def shown(name):
    return tetrace.quirks(name)[0]


def tags():
    tetrace.catalogue()  # imports every machine
    return {reason.quirk for reason in REASONS.values()} - {None}


def test_the_list_begins_with_the_five_and_covers_every_machine():
    result = command("quirks", "--json")
    assert result.status == 0
    assert [(each["name"], each["variant"]) for each in result.json[:5]] == [
        ("bcd-soft-drop", "nes-ntsc"),
        ("level-after-clear", "nes-ntsc"),
        ("award-overflow", "tetris2-bombliss"),
        ("multiplier-cap", "tetris-dx"),
        ("deferred-total", "bps-famicom"),
    ]
    assert len(result.json) >= 25
    assert all(each["reproduced"] is True and each["sources"] for each in result.json)
    machines = {variant.id: variant.machine.name for variant in tetrace.catalogue()}
    assert {machines[each["variant"]] for each in result.json} == set(machines.values())


def test_every_name_in_a_ledger_can_be_looked_up():
    assert tags() <= ENTRIES.keys()


@each_quirk
def test_it_is_reproduced_and_logged_under_its_name(name):
    quirk = shown(name)
    assert [play.measured for play in quirk.plays] == [play.expected for play in quirk.plays]
    assert quirk.basis in quirks.BASES
    logged = {entry.quirk for play in quirk.plays for entry in play.game.events}
    assert name in logged or name not in tags()


@each_quirk
def test_it_is_not_reproduced_with_its_switch_or_trigger_gone(name, monkeypatch):
    entry = ENTRIES[name]
    contrast = entry["contrasts"][0]
    if "settings" in contrast:
        (without,) = tetrace.quirks(name, **contrast["settings"])
    else:
        changed = entry | contrast | {"expected": entry["expected"]}
        monkeypatch.setattr(quirks, "entries", lambda: {name: changed})
        (without,) = tetrace.quirks(name)
    assert not without.reproduced
    assert not without.plays[0].agrees


@each_quirk
def test_its_movies_replay_compiled_to_the_same_game(name, tmp_path):
    for play in shown(name).plays:
        tetrace.write_movie(play.movie, tmp_path / "play.csv")
        game = tetrace.replay(tmp_path / "play.csv", extra=0)
        assert stepper_of(game).states.tobytes() == stepper_of(play.game).states.tobytes()
        assert game.events == play.game.events


@pytest.mark.parametrize("name", [name for name in ENTRIES if "recording" in ENTRIES[name]])
def test_the_recording_shows_what_it_is_cited_for(name):
    entry = ENTRIES[name]
    file, *frames = entry["recording"]
    path = RECORDED / f"{file}.csv.xz"
    events = tetrace.replay(path, extra=1).events  # the frame of a crash has no row
    if name in tags():
        assert frames[0] in {event.frame for event in events if event.quirk == name}
    if entry["basis"] == "recorded":
        with lzma.open(path, "rt", encoding="utf-8") as text:
            next(text)
            row = next(row for row in csv.DictReader(text) if int(row["frame"]) == frames[-1])
        expected = entry["expected"]
        assert {key: type(expected[key])(row[key]) for key in expected} == expected


def test_only_a_recording_makes_a_basis_recorded():
    assert all("recording" in each for each in ENTRIES.values() if each["basis"] == "recorded")


def test_one_quirk_saves_a_movie_and_a_picture(tmp_path):
    movie, picture = tmp_path / "bcd.csv", tmp_path / "bcd.png"
    result = command("quirks", "BCD_soft_drop", "--movie", movie, "-o", picture)
    assert result.status == 0
    for words in "Why:", "ntsc-a00-drops", "BCD carry bug: -6", "score 17", "Reproduced.":
        assert words in result.out
    assert command("replay", movie, "--json").json["score"] == 11
    with Image.open(picture) as image:
        assert image.tobytes() == shown("bcd-soft-drop").image().tobytes()


def test_a_failure_is_status_1_and_says_what_was_expected():
    result = command("quirks", "multiplier-cap", "--set", "multiplier_cap=22")
    assert result.status == 1
    assert "score 26,400, but expected score 25,200" in result.out
    assert "NOT reproduced" in result.out and "assumed" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bcd-softdrop"], "did you mean 'bcd-soft-drop'"),
        (["--movie", "out.csv"], "NAME"),
        (["score-cap", "-o", "out.jpg"], "name it .png"),
        (["score-cap", "--movie", "out.fm2"], "write a .csv"),
        (["score-cap", "-o", "absent/out.png"], "cannot write"),
        (["score-cap", "--set", "name=1"], "name"),
    ],
)
def test_bad_input(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("quirks", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert not list(tmp_path.iterdir())


def test_quirks_and_the_calculator_never_import_numba():
    code = (
        "import sys; from tetrace.cli import main; "
        "runs = ['quirks', 'award-overflow'], ['score', 'nes', 'tetris'], ['compare', 'tetris']; "
        "sys.exit(sum(map(main, runs)) or 'numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT / "core", check=True, capture_output=True)
