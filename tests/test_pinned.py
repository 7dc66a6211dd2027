"""The engine against its own earlier output. These tests catch change; they prove no accuracy."""

import functools
import lzma
import shutil
from itertools import zip_longest

import pytest
from PIL import Image, ImageChops

import mutate
import regenerate
import tetrace
from pinning import PINNED, RECORDED, REGENERATE, SCALE, TRACE, catalogue, games, picture_of
from pinning.tables import TABLES
from support import IDS
from tetrace.engine.parts.ledger import REASONS
from tetrace.variants import find


def traces(variant, top=PINNED):
    return sorted(top.glob(f"{variant}/*{TRACE}"))


@functools.cache
def played(path):
    return tetrace.replay(path, extra=0)


def fault_in(path):
    """How a pinned game differs from what the engine does now, if it does."""
    if mismatch := tetrace.verify(path).mismatch:
        return f"{path.name} differs at {mismatch}"
    drawn = played(path).image(SCALE)
    with Image.open(picture_of(path)) as pinned:
        if pinned.size != drawn.size:
            return f"{picture_of(path).name} is {pinned.size}, but the picture is {drawn.size}"
        box = ImageChops.difference(pinned.convert("RGB"), drawn).getbbox()
    return box and f"{picture_of(path).name} differs in the pixels within {box}"


def assert_current(path, text):
    pairs = zip_longest(path.read_text(encoding="utf-8").splitlines(), text.splitlines())
    for number, (pinned, now) in enumerate(pairs, 1):
        assert pinned == now, f"{path.parent.name}/{path.name}, line {number}; {REGENERATE}"


def test_the_folders_are_those_of_the_variants():
    assert sorted(path.name for path in PINNED.iterdir() if path.is_dir()) == sorted(IDS)


@pytest.mark.parametrize("variant", IDS)
def test_its_games_play_and_look_as_pinned(variant):
    names = {path.name.removesuffix(TRACE) for path in traces(variant)}
    assert names >= set(games.recipes(find(variant))), REGENERATE
    for path in traces(variant):
        if fault := fault_in(path):
            pytest.fail(f"{variant}: {fault}; {REGENERATE}")
        assert played(path).variant.id == variant


@pytest.mark.parametrize("variant", IDS)
def test_its_games_clear_lines_and_change_level(variant):
    r = find(variant).rules[0]
    assert any(
        any(entry.kind == "clear" for entry in game.events)
        and (games.changes_level(game) or r.lowest_level == r.highest_level)
        for game in map(played, traces(variant))
    )


@pytest.mark.parametrize("variant", IDS)
def test_its_games_trigger_every_quirk_that_its_calculator_can_show(variant):
    r, possible = find(variant).rules[0], set()
    level = int(min(games.HIGH_LEVEL, max(r.highest_level - 1, r.lowest_level)))
    runs = ["tetris*3 tetris+pc none", "none+soft=8*20", "none+hidden", "single life-lost"]
    for start in ({}, {"level": level}):
        for events in runs:
            try:
                possible |= tetrace.score(variant, events, **start).quirks.keys()
            except tetrace.TetraceError:  # the game has no such event
                continue
    if find(variant).stored.get("score_cap"):
        possible.add("score-cap")
    assert possible <= {
        quirk for path in traces(variant) for quirk in games.quirks_of(played(path))
    }


def test_every_quirk_is_triggered_in_some_golden():
    paths = traces("*") + traces("*", RECORDED) + traces("*/cycle-level", RECORDED)
    shown = {quirk for path in paths for quirk in games.quirks_of(played(path))}
    assert shown == {reason.quirk for reason in REASONS.values() if reason.quirk}


@pytest.mark.parametrize("variant", IDS)
def test_its_tables_are_as_pinned(variant):
    for name, table in TABLES.items():
        assert_current(PINNED / variant / name, table(find(variant)))


@pytest.mark.parametrize("path", catalogue.PAGES, ids=lambda path: path.name)
def test_the_generated_pages_are_current(path):
    assert_current(path, catalogue.PAGES[path]())


@pytest.fixture
def spoilt(tmp_path, monkeypatch):
    """A copy of one folder, with one cell of one trace and one pixel of one picture changed."""
    folder = shutil.copytree(PINNED / "tetris-dx", tmp_path / "tetris-dx")
    monkeypatch.setattr(regenerate, "PINNED", tmp_path)
    lines = lzma.decompress((folder / "das.csv.xz").read_bytes()).decode().split("\n")
    cells = lines[101].split(",")
    cells[lines[1].split(",").index("score")] = "777"
    lines[101] = ",".join(cells)
    (folder / "das.csv.xz").write_bytes(lzma.compress("\n".join(lines).encode()))
    with Image.open(folder / "climb.png") as picture:
        picture.putpixel((5, 7), (1, 2, 3))
        picture.save(folder / "climb.png")
    return folder


def test_a_failure_names_the_frame_and_column_or_the_pixels(spoilt):
    assert "frame 100, column score: recorded 777" in fault_in(spoilt / "das.csv.xz")
    assert "(5, 7, 6, 8)" in fault_in(spoilt / "climb.csv.xz")


def test_regenerating_mends_what_differs_and_keeps_the_buttons(spoilt, monkeypatch, capsys):
    monkeypatch.delattr(games, "best_take")
    regenerate.pin(find("tetris-dx"), anew=False)
    written = capsys.readouterr().out.splitlines()
    assert written == ["wrote tetris-dx/climb.png", "wrote tetris-dx/das.csv.xz"]
    mended, pinned = (top / "das.csv.xz" for top in (spoilt, PINNED / "tetris-dx"))
    assert lzma.decompress(mended.read_bytes()) == lzma.decompress(pinned.read_bytes())


def test_new_games_can_be_played_and_pinned(tmp_path, monkeypatch):
    monkeypatch.setattr(regenerate, "PINNED", tmp_path)
    monkeypatch.setattr(games, "ATTEMPTS", 1)
    regenerate.pin(find("practice"), anew=True)
    assert {fault_in(path) for path in traces("practice", tmp_path)} == {None}


def test_behaviour_is_not_said_to_catch_a_variant_that_is_unchanged():
    variant = find("ibm-pc")
    assert (
        mutate.judge(variant)(mutate.Mutant("", variant.definition, {}, "timing", 0))
        == mutate.MISSED
    )


@pytest.mark.parametrize("variant", ["ibm-pc", "nes-ntsc", "tetris-dx"])
def test_changing_any_one_value_is_noticed(variant):
    found = mutate.survey(find(variant))
    assert found[mutate.MISSED] == found[mutate.LISTING] == []
    assert found[mutate.BEHAVIOUR]
