"""A variant can be corrected, and what was stored under its earlier revisions plays as it did."""

import hashlib
import json
import pickle
import re
import shutil
import warnings

import pytest

import tetrace
from pinning.tables import setups
from support import IDS, random_buttons
from tetrace import TetraceError, TetraceWarning
from tetrace.variants import DATA, as_stored, built_in, find

BUTTONS = random_buttons(5, 1500, 0b11100011)
MINE = 'extends = "tetris-s"\n[rules]\nline_points = [1, 2, 3, 4]\n'


def fingerprint(variant):
    """Of the values in force under every preset, less those that only repeat a default."""
    values = []
    for settings in setups(variant):
        rules = find(variant, settings)
        schema, stated = rules.machine.schema, rules.graded
        defaults = {
            name: schema[name].default
            for name in stated
            if schema[name].kind and schema[name].fingerprint
        }
        values += [{k: stated[k].value for k, v in defaults.items() if stated[k].value != v}]
    text = json.dumps([variant.machine.name, values], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def released():
    lines = (DATA.parent / "tests" / "revisions.txt").read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


@pytest.mark.parametrize(("name", "digest", "values"), released(), ids=lambda word: word)
def test_a_released_revision_never_changes(name, digest, values):
    """This also fails for a variant that inherits a correction, and was not given a revision."""
    variant_id, revision = name.split("@")
    copy = f"variants/revisions/{name}.toml"
    assert fingerprint(find(name)) == values, f"copy the old file to {copy}, and raise revision"
    stored = as_stored(variant_id, revision=int(revision), digest=digest)
    assert stored.found, f"its digest has changed: copy the old file to {copy}"
    assert stored.variant.revision == int(revision)
    assert (stored.note is None) == (find(variant_id).revision == int(revision))


def test_every_earlier_revision_has_its_file():
    for variant in tetrace.catalogue():
        assert {each.revision for each in built_in.versions(variant.id)} == {
            *range(1, variant.revision + 1)
        }
    for path in built_in.REVISIONS.glob("*.toml"):
        variant = find(path.stem)
        assert f"{variant.id}@{variant.revision}" == path.stem and variant.id in IDS


@pytest.fixture
def correct(tmp_path, monkeypatch):
    """A function that gives `tetris-s` a new revision, in a copy of the catalogue."""
    data = shutil.copytree(DATA, tmp_path / "data")
    (data / "revisions").mkdir(exist_ok=True)
    monkeypatch.setattr(built_in, "DATA", data)
    monkeypatch.setattr(built_in, "REVISIONS", data / "revisions")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(MINE + "das_delay = 9\nlock_delay = 20\n")

    def correct(text):
        old = (data / "tetris-s.toml").read_text(encoding="utf-8")
        revision, parent = find("tetris-s").revision, f'"sega@{find("sega").revision}"'
        copy = data / "revisions" / f"tetris-s@{revision}.toml"
        copy.write_text(old.replace('extends = "sega"', f"extends = {parent}"), encoding="utf-8")
        (data / "tetris-s.toml").write_text(f"revision = {revision + 1}\n{text}")
        built_in._load.cache_clear()
        return revision

    yield correct
    built_in._load.cache_clear()


FASTER = 'extends = "sega"\n[rules]\ngravity = 2\nrandomizer = "bag"\n'
MOVED = 'extends = "blox"\n'  # to another machine


def outcome(game):
    return game.variant.digest, game.frame, game.score, game.board.tolist(), game.ledger


@pytest.mark.parametrize("name", ["tetris-s", "mine.toml"])
@pytest.mark.parametrize("correction", [FASTER, MOVED], ids=["values", "machine"])
def test_saves_and_movies_outlive_a_correction(name, correction, correct):
    game = tetrace.new(name, seed=3, das_repeat=4)
    game.run(BUTTONS[:700])
    game.save("game.json")
    game.run(BUTTONS[700:])
    movie = tetrace.Movie(BUTTONS, name, {"seed": 3}, {"das_repeat": 4})
    tetrace.write_movie(movie, "movie.csv")
    revision = correct(correction)

    note = f"made under revision {revision} of tetris-s, and played under it"
    with pytest.warns(TetraceWarning, match=note):
        loaded = tetrace.load("game.json")
    loaded.run(BUTTONS[700:])
    with pytest.warns(TetraceWarning, match=note):
        replayed = tetrace.replay("movie.csv", extra=0)
    assert outcome(loaded) == outcome(replayed) == outcome(game)

    with warnings.catch_warnings(action="ignore"):  # stored again, they still name the old rules
        loaded.save("again.json")
        tetrace.write_movie(tetrace.read_movie("movie.csv"), "again.csv")
        assert outcome(tetrace.load("again.json")) == outcome(game)
        assert outcome(tetrace.replay("again.csv", extra=0)) == outcome(game)


def test_new_games_take_the_correction_and_old_rules_keep_theirs(correct):
    before = find("mine.toml")
    revision = correct(FASTER)
    assert find("tetris-s").claims["gravity"].value == 2
    assert find("mine.toml").claims["gravity"].value == 2
    assert [each.id for each in tetrace.catalogue()].count("tetris-s") == 1
    assert find(f"tetris-s@{revision}").caveat().endswith(f"tetrace variants tetris-s@{revision}")
    old_file = as_stored("mine.toml", digest=before.digest).variant
    for old in (find(f"tetris-s@{revision}"), old_file):
        changed = find(old, {"das_repeat": 5})
        for each in (old, changed, pickle.loads(pickle.dumps(changed))):
            assert each.stored["gravity"] == before.stored["gravity"]
    with pytest.raises(TetraceError, match="tetris-s has no revision '99'"):
        find("tetris-s@99")


def test_a_correction_of_an_option_alone_is_told_apart(correct):
    """Options are not among the values of a digest."""
    before = find("mine.toml")
    text = (built_in.DATA / "tetris-s.toml").read_text(encoding="utf-8")
    correct(re.sub(r"revision = \d+", "", text).replace("[rules]", "[rules]\npreview = false"))
    for variant, preview in ((before, True), (find("mine.toml"), False)):
        assert as_stored("mine.toml", digest=variant.digest).variant.stored["preview"] == preview


def test_rules_that_only_an_earlier_revision_has_fall_back_to_it(correct):
    file, switched = find("mine.toml").digest, find("tetris-s", {"lock_delay": 5}).digest
    revision = correct(MOVED)
    note = f"played under revision {revision} of tetris-s"
    with pytest.warns(TetraceWarning, match=f"mine.toml: .*line_points.*{note}"):
        assert find("mine.toml").digest == file
    with pytest.warns(TetraceWarning, match=note):
        assert tetrace.new("tetris-s", lock_delay=5).variant.digest == switched
    with pytest.raises(TetraceError, match="unknown switch 'no_such_rule'"):
        find("tetris-s", {"no_such_rule": 5})


@pytest.mark.parametrize("said", [{"revision": 99}, {"digest": "0" * 16}, {"revision": [{}]}])
def test_rules_that_cannot_be_found_are_doubted(said):
    variant, note, found = as_stored("nes", **said)
    assert (variant, found) == (find("nes"), False) and "may play differently" in note


@pytest.mark.parametrize("variant", IDS)
def test_a_variant_can_be_pickled(variant):
    rules = find(variant, setups(find(variant))[-1])
    twin = pickle.loads(pickle.dumps(rules))
    assert (twin.id, twin.settings, twin.claims) == (rules.id, rules.settings, rules.claims)
    assert twin.frame_exact == rules.frame_exact
