"""The built-in variants' claims, and variant files as users write them."""

import json
import os
import pickle
import re
import shutil
import sys
import warnings
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import tetrace
from pinning.tables import setups
from support import IDS, ONE_OF_EACH_MACHINE, RECORDED, command, random_buttons
from tetrace import TetraceError
from tetrace.engine.compile.records import annotations
from tetrace.engine.contract.schema import Choice, Flag, Number, Table
from tetrace.engine.run import loops
from tetrace.runtime.stepper import stepper_of
from tetrace.variants import DATA, find, from_text
from tetrace.variants.resolver import NO_SOURCE

FRAME_EXACT = "nes-ntsc nes-pal gb-1.1 gb-1.0 bps-famicom new-tetris blox electronika-60"
OTHERS = """
    ibm-pc spectrum-holobyte bps-pc super-tetris3-standard sega flash-point bloxeed
    tetris-s tetris2-bombliss super-tetris2-bombliss tetris-dr-mario super-tetris3 tetris-x
    tetris-64 tetris-dx superlite-1500 worlds-popular wonderswan tetris-advance kiwamemichi dtet
    n-blox tetris-4d worlds-tetris worlds-square worlds-cascade worlds-hotline tetris-deluxe
    tetris-ds tetris-friends guideline practice
"""
NES, SEGA = 'extends = "nes"\n', 'extends = "sega"\n'
MINE = NES + 'name = "Tétris"\n[rules]\nline_points = [50, 100, 300, 2000]\ndas_delay = 10\n'
BUTTONS = random_buttons(1, 3000, 0b11100011)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="mine.toml"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def every_claim(variant):
    return [pair for each in setups(variant) for pair in find(variant, each).graded.items()]


def test_the_ids_and_aliases_are_the_public_ones():
    assert sorted(IDS) == sorted(FRAME_EXACT.split() + OTHERS.split())
    assert sorted(IDS) == sorted(path.stem for path in DATA.glob("*.toml"))
    aliases = {alias: v.id for v in tetrace.catalogue() for alias in v.definition.aliases}
    assert aliases == {"nes": "nes-ntsc", "gb": "gb-1.1", "bps": "bps-famicom", "dx": "tetris-dx"}
    for name, variant in [*aliases.items(), *zip(IDS, IDS, strict=True)]:
        assert find(f" {name.upper()} ").id == variant
    with pytest.raises(TetraceError, match="did you mean 'tetris-dx'"):
        find("tetrisdx")


def test_only_the_recorded_variants_are_frame_exact():
    exact = {variant.id for variant in tetrace.catalogue() if variant.frame_exact}
    assert exact == set(FRAME_EXACT.split())
    assert exact == {path.parent.name for path in RECORDED.glob("*/*.csv.xz")}


@pytest.mark.parametrize("variant", IDS)
def test_every_claim_has_the_evidence_that_its_grade_needs(variant):
    recordings = {path.name.split(".")[0] for path in (RECORDED / variant).rglob("*.xz")}
    for name, claim in every_claim(find(variant)):
        assert claim.source != NO_SOURCE, name
        if claim.grade == "verified":
            assert set(claim.source.split(", ")) <= recordings, name
        else:  # a short key is left only if [sources] lacks it
            assert not re.fullmatch(r"[A-Z0-9_, -]+", claim.source), name
        if claim.grade == "documented":
            assert "only a clone" not in claim.source, name


@pytest.mark.parametrize("variant", IDS)
def test_what_is_inherited_is_assumed(variant):
    rules = find(variant)
    text = (DATA / f"{variant}.toml").read_text(encoding="utf-8")
    for name, claim in every_claim(rules):
        if not re.search(rf"^(\[[\w.-]+\.)?{name}\b", text, re.MULTILINE):
            assert (claim.grade, claim.source) == ("assumed", f"as in {rules.definition.extends}")


def test_a_setting_is_assumed_unless_it_changes_nothing():
    changed = find("nes", {"das_delay": 10})
    assert changed.claims["das_delay"].grade == "assumed"
    assert changed.grades == {"timing": "assumed", "randomizer": "verified", "scoring": "verified"}
    assert not changed.frame_exact and changed.digest != find("nes").digest
    assert find("nes", {"das_delay": 16, "mode": "B"}).frame_exact


@pytest.mark.parametrize("variant", IDS)
def test_any_built_in_can_be_extended(variant, saved):
    path = saved(f'extends = "{variant}"')
    for each in setups(find(variant)):
        assert find(path, each).stored == find(variant, each).stored
    mine = tetrace.new(path)
    assert set(mine.variant.grades.values()) == {"assumed"}
    assert (mine.variant.id, mine.exact) == ("mine", False)
    assert mine.variant.frame_rate == find(variant).frame_rate


@pytest.mark.parametrize("variant", IDS)
def test_a_copy_of_a_built_in_file_loads_but_is_not_frame_exact(variant, saved):
    mine = find(saved((DATA / f"{variant}.toml").read_text(encoding="utf-8")))
    assert mine.stored == find(variant).stored and not mine.frame_exact


def test_a_value_edited_in_a_copy_loses_its_evidence(saved):
    text = (DATA / "nes-ntsc.toml").read_text(encoding="utf-8")
    mine = find(saved(text.replace("das_delay = { value = 16", "das_delay = { value = 12")))
    assert mine.claims["das_delay"][:2] == (12, "assumed")
    assert mine.claims["das_repeat"].grade == "verified"


def test_a_whole_file_needs_no_parent(saved):
    rules = {
        **{"spawn": "top-row", "rotation": "sega", "locking": "failed-fall", "gravity": [9, "2G"]},
        **{"das_delay": 9, "das_repeat": 2, "das_charges": True, "randomizer": "bag"},
        **{"clear_delay": 0, "entry_delay": 4, "first_level": 1, "levels": "fixed"},
        **{"line_points": [1, 2, 3, 44], "multiplier": "level", "columns": 6},
    }
    lines = [f"{name} = {json.dumps(value)}" for name, value in rules.items()]
    path = saved("\n".join(['machine = "general"', "[rules]", *lines]))
    assert tetrace.score(path, "tetris", level=2).score == 88
    assert tetrace.new(path).board.shape == (20, 6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_as_editors_save_it(encoding, ending, saved):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    mine = find(saved(mark + MINE.replace("\n", ending), encoding, "My Game.TOML"))
    assert (mine.id, mine.name, mine.claims["das_delay"].value) == ("My-Game", "Tétris", 10)


def test_a_file_can_choose_among_its_parents_presets(saved):
    path = saved(SEGA + '[rules]\ndifficulty = "hard"')
    assert find(path).stored == find("sega", {"difficulty": "hard"}).stored != find("sega").stored
    assert find(path, {"difficulty": "normal"}).stored == find("sega").stored


PRESET = SEGA + '[presets.pace]\ndefault = "a"\n[presets.pace.a]\n[presets.pace.b]\n'
FAULTS = {
    "": "needs a line such as extends",
    "extends = nes": "line 1, column 11): 'extends = nes'; text goes in",
    NES + "[rules]\nbcd_bug = False": "'bcd_bug = False'; text goes in",
    'extends = "nez"': "extends: unknown variant 'nez'; did you mean 'nes'?",
    'extends = "mine.toml"': "it extends itself",
    'extend = "nes"': "unknown key 'extend'; did you mean 'extends'?",
    '[rules]\nextends = "nes"': "extends is not a rule: it goes above",
    NES + "das_delay = 10": "unknown key 'das_delay' (rules go under a line '[rules]')",
    NES + "[Rules]": "unknown key 'Rules'; did you mean 'rules'?",
    NES + "format = 2": "format 2 is not known",
    NES + "name = 3": "name must be text, not 3",
    NES + "frame_rate = true": "frame_rate must be a number, not True",
    NES + "frame_rate = nan": "frame_rate must be from 1 to 1,000",
    NES + 'id = "a/b"': "id 'a/b' must be",
    NES + 'machine = "blox"': "nes-ntsc runs on the nes machine",
    NES + "[rules]\ndas-delay = 9": "unknown rule 'das-delay'; did you mean 'das_delay'?",
    NES + "[rules]\ndas_delay = 0": "das_delay must be from 1 to 255, not 0",
    NES + '[rules]\ndas_delay = "9"': "das_delay must be a whole number, not '9'",
    NES + "[rules]\ndas_delay = 2": "das_repeat must not be more than das_delay",
    NES + '[rules]\nbcd_bug = "no"': "bcd_bug must be true or false, not 'no'",
    NES + "[rules]\nline_points = [1]": "line_points must be a list of 4 values",
    NES + "[rules]\ngravity = [9, -1]": "gravity[1] must be from",
    NES + "[rules]\nframe_order = 1": "frame_order is built into the machine",
    NES + '[rules]\ndas_delay = { documented = "x" }': "das_delay: its value is missing",
    NES + "[rules]\ndas_delay = { valeu = 9 }": "das_delay: unknown key 'valeu'; did you mean",
    NES + '[rules]\ndas_delay = { value = 9, documented = "" }': "documented must name its source",
    NES + '[rules]\nmenus = { assumed = "a", verified = "b" }': "menus: give one grade",
    SEGA + '[rules]\nkicks = "wall"': "kicks must be one of none, srs",
    SEGA + '[rules]\ngravity = "21G"': "gravity must be frames a row",
    SEGA + "[rules]\nlevel_lag = 1": "level_lag has no effect unless levels is total",
    SEGA + '[rules]\ndifficulty = "insane"': "difficulty must be one of easy",
    SEGA + "[presets.pace]": "[presets.pace]: it has no choices",
    SEGA + "[presets.level.a]": "[presets.level]: the name level is taken",
    PRESET + "lock_delay = 0": "[presets.pace.b]: lock_delay must be from 1",
    PRESET + "level_lag = 1": "[presets.pace.b]: level_lag has no effect unless",
    PRESET + "".join(f"[presets.pace.c{n}]\n" for n in range(99)): "limit of 100 choices",
    'machine = "general"': "line_points is missing (Points for 1 to 4 rows); so are spawn, ",
    "x = " + "[" * 5000: "not valid TOML",
    "#" * (2 << 20): "larger than the limit",
}


@pytest.mark.parametrize("text", FAULTS, ids=[cause[:40] for cause in FAULTS.values()])
def test_a_fault_is_named_with_its_file(text, saved):
    path = saved(text)
    status, out, err = command("variants", path)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(f"error: {path}: ") and FAULTS[text] in err


def test_a_file_that_cannot_be_read(saved, tmp_path):
    with pytest.raises(TetraceError, match=r"absent\.toml: cannot read it"):
        find(tmp_path / "absent.toml")
    with pytest.raises(TetraceError, match=r"must end in \.toml"):
        find("mine.toml.txt")


@pytest.mark.parametrize("spell", [str, lambda path: path], ids=["text", "path"])
def test_a_path_goes_wherever_an_id_does(spell, saved):
    name = spell(saved(MINE))
    same = {"line_points": [50, 100, 300, 2000], "das_delay": 10}
    mine, twin = tetrace.new(name, seed=9), tetrace.new("nes", seed=9, **same)
    batch = tetrace.Batch(name, seeds=[9], threads=1)
    for each in (mine, twin, batch):
        each.run(BUTTONS)
    assert (mine.board == twin.board).all() and (batch.board[0] == twin.board).all()
    assert tetrace.score(name, "tetris").score == 2000
    assert command("score", name, "tetris", "--json").json["score"] == 2000
    assert command("variants", name, "--json").json[0]["name"] == "Tétris"
    short = ["--games", 2, "--max-frames", 4000, "--json"]
    assert command("simulate", name, *short).status == 0


def test_a_trace_finds_the_file_beside_it_and_notices_an_edit(saved, tmp_path, monkeypatch):
    saved(MINE)
    monkeypatch.chdir(tmp_path)
    game = tetrace.replay(tetrace.Movie(BUTTONS, "mine.toml"), extra=0, trace="game.csv")
    assert command("replay", "game.csv", "--variant", "mine.toml").err == ""
    monkeypatch.chdir(tmp_path.parent)
    with warnings.catch_warnings(action="error"):
        assert tetrace.verify(tmp_path / "game.csv").passed
    assert tetrace.replay(tmp_path / "game.csv", extra=0).ledger == game.ledger
    saved(MINE.replace("das_delay = 10", "das_delay = 7"))
    with pytest.warns(tetrace.TetraceWarning, match="made under other rules of mine"):
        assert not tetrace.verify(tmp_path / "game.csv").passed


def test_a_saved_game_outlives_its_file(saved, tmp_path):
    game = tetrace.new(saved(MINE), das_repeat=3)
    game.run(BUTTONS[:500])
    game.save(tmp_path / "game.json")
    (tmp_path / "mine.toml").unlink()
    twins = [tetrace.load(tmp_path / "game.json"), pickle.loads(pickle.dumps(game))]
    for each in (game, *twins):
        each.run(BUTTONS[500:])
    assert all(
        stepper_of(twin).states.tobytes() == stepper_of(game).states.tobytes() for twin in twins
    )


def test_numpy_values_anywhere_in_a_setting_can_be_saved(tmp_path):
    gravity = list(np.arange(1, 5))
    for name, value in (("gravity", gravity), ("line_points", tuple(np.arange(10, 50, 10)))):
        tetrace.new("nes", **{name: value}).save(tmp_path / "game.json")
        assert tetrace.load(tmp_path / "game.json").variant.settings == {name: list(value)}
    assert find("nes", {"gravity": gravity}).digest == find("nes", {"gravity": [1, 2, 3, 4]}).digest
    nested = find("bloxeed", {"rise_holes": [np.array([1, 2]), [np.int8(3)]]})
    assert json.dumps(nested.settings) == '{"rise_holes": [[1, 2], [3]]}'


def test_a_file_can_extend_another_which_travels_with_it(saved, tmp_path):
    (tmp_path / "club").mkdir()
    saved(MINE + '# "quotes" and \\ survive\n', "utf-16", "club/base.toml")
    saved('extends = "base.toml"\n[rules]\ndas_repeat = 3', name="club/league.toml")
    path = saved('extends = "club/league.toml"\n[rules]\ndas_delay = 7')
    same = find("nes", {"line_points": [50, 100, 300, 2000], "das_delay": 7, "das_repeat": 3})
    game = tetrace.new(path)
    assert game.variant.stored == same.stored
    game.save(tmp_path / "game.json")
    shutil.rmtree(tmp_path / "club")
    for twin in (tetrace.load(tmp_path / "game.json"), pickle.loads(pickle.dumps(game))):
        assert twin.variant.stored == same.stored
    assert pickle.loads(pickle.dumps(game.variant)).stored == same.stored  # as to a worker
    with pytest.raises(TetraceError, match=r"mine\.toml: extends: .*league\.toml: cannot read it"):
        find(path)


def test_tournament_rules_as_files(saved, tmp_path):
    saved(NES + "[rules]\nscore_cap = false", name="uncapped.toml")
    path = saved('extends = "uncapped.toml"\n[rules]\nline_cap = 20\ndouble_gravity_level = 39')
    with pytest.raises(TetraceError, match="event 6, tetris: the game is over by then"):
        tetrace.score(path, "tetrisx6")
    assert "ends before 24 lines" in tetrace.possible(path, 9000, 24, level=0).reason
    heights = {}
    for level in (38, 39):
        game = tetrace.new(path, level=level, first_delay=0)
        game.run([0] * 5)
        heights[level] = game.y
    assert heights == {38: 5, 39: 10}
    played = tetrace.simulate(path, 3, level=9, max_frames=20_000)
    assert played.measures["lines"].percentiles[100] in range(20, 24)
    with pytest.raises(TetraceError, match="replace"):  # the extended file is an input too
        tetrace.simulate(find(path), 1, csv=tmp_path / "uncapped.toml")


def test_faults_in_files_that_extend_one_another(saved):
    saved(NES + "[rules]\ndas_dely = 9", name="base.toml")
    with pytest.raises(TetraceError, match=r"mine\.toml: extends: base\.toml: .*'das_dely'"):
        find(saved('extends = "base.toml"'))
    saved('extends = "mine.toml"', name="base.toml")
    with pytest.raises(TetraceError, match="extends itself"):
        find(saved('extends = "base.toml"'))
    paths = [saved(f'extends = "{n - 1}.toml"' if n else NES, name=f"{n}.toml") for n in range(9)]
    assert find(paths[7]).stored == find("nes").stored
    with pytest.raises(TetraceError, match="limit of 8 files"):
        find(paths[8])
    with pytest.raises(TetraceError, match="which it extends, is missing"):  # a save opens no file
        from_text(f"extends = {json.dumps(str(paths[0]))}", "mine.toml")


def test_the_catalogue_counts_the_grades():
    listed = {each["id"]: each["counts"] for each in command("variants", "--json").json}
    for variant in tetrace.catalogue():
        for axis, counts in listed[variant.id].items():
            rules = [c for n, c in variant.claims.items() if variant.machine.schema[n].axis == axis]
            assert +Counter(counts) == Counter(claim.grade for claim in rules)
    row = re.search(r"^  tetris-dx(( +[\d-]+){9})", command("variants").out, re.MULTILINE)[1]
    dx = [str(n or "-") for counts in listed["tetris-dx"].values() for n in counts.values()]
    assert row.split() == dx


def any_value(kind, random):
    """A value of this kind, most often an extreme one."""
    if isinstance(kind, Number):
        low, high = kind.low, kind.high
        return random.choice(
            [low, high, min(low + random.randrange(9), high), random.randint(low, high)]
        )
    if isinstance(kind, Choice | Flag):
        return random.choice(getattr(kind, "words", (False, True)))
    if isinstance(kind, Table):
        length = random.choice([1, 3, kind.length]) if kind.open_ended else kind.length
        same = [any_value(kind.item, random)] * length
        return random.choice([same, [any_value(kind.item, random) for _ in same]])
    return random.choice(
        {
            "Speed": [0.05, 10_000, 1, 3.1415926, "20G", "1/9973G", "19.999999G"],
            "Letters": ["", "I", "TJZOSLI"],
            "Holes": [[[0]], [[0, 1, 2, 3]], [[14]], [[3], [1]] * 32],
            "Script": ["L", "RLDUTSBA*9 ."],
            "PieceLoop": ["I", "TJZOSLI"],
            "GymSeed": ["", "FFFFFF", "001000"],
        }[type(kind).__name__]
    )


def any_rules(variant, random):
    """Change rule after rule, and keep each change that the loader accepts."""
    schema = variant.machine.schema
    names = [name for name, rule in schema.items() if rule.kind]
    for name in random.sample(names, random.randint(1, min(len(names), 40))):
        change = {name: any_value(schema[name].kind, random)}
        wakened = {
            k: any_value(schema[k].kind, random) for k in names if name in (schema[k].when or ())
        }
        for attempt in (change, change | wakened):
            try:
                variant = find(variant, attempt)
                break
            except TetraceError:
                continue
    return variant


def check_safe(variant, seed):
    random = Random(seed)
    rules = any_rules(find(variant), random)
    r, machine = rules.rules[0], rules.machine
    stack = np.ones((random.randrange(r.field_height - 2), r.field_width), int)
    stack[:, r.field_width // 2 - 2 : r.field_width // 2 + random.choice([0, 2])] = 0
    start = {
        "level": int(random.choice([r.lowest_level, r.highest_level])),
        "score": int(random.choice([0, r.highest_score])),
        "lines": int(random.choice([0, r.highest_lines])),
    }
    game = tetrace.new(rules, board=stack, **start)
    plain, buttons = game.copy(), random_buttons(seed, 600, 255 - 8)
    with pytest.MonkeyPatch.context() as patch:  # Python checks every index, and every overflow
        patch.setattr(loops, "play", loops.play.__wrapped__)
        plain.run(buttons)
    game.run(buttons)
    assert stepper_of(game).states.tobytes() == stepper_of(plain).states.tobytes(), rules.settings
    for tape, _ in stepper_of(game).record(random_buttons(seed + 1, 4000, 255 - 8)):
        for name, field in annotations(machine.state).items():
            assert field.low <= tape[name].min() and tape[name].max() <= field.high, rules.settings
    machine.check(stepper_of(game).states[0], r)
    assert sum(entry.points for entry in game.ledger) == game.score
    assert stepper_of(game).scene().field.shape == game.board.shape
    assert tetrace.score(rules, "tetris", **start).score >= 0


@pytest.mark.parametrize(
    "variant", [*ONE_OF_EACH_MACHINE, "bloxeed", "flash-point", "guideline", "worlds-square"]
)
@settings(max_examples=8, phases=[Phase.generate])  # a seed does not shrink
@given(seed=st.integers(0, 2**32 - 2))
def test_any_values_that_load_play_safely(variant, seed):
    check_safe(variant, seed)


@pytest.mark.parametrize("columns", [80, 120])
def test_the_command_fits_the_terminal(columns, monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr("shutil.get_terminal_size", lambda: os.terminal_size((columns, 24)))
    for arguments in ([], ["nes"], ["superlite-1500"], ["flash-point"]):
        assert tetrace.cli.main(["variants", *arguments]) == 0
        lines = re.sub(r"\x1b\[\d*m", "", capsys.readouterr().out).splitlines()
        assert [line for line in lines if len(line) > columns and " " in line.strip()] == []
        assert arguments or {line.split()[0] for line in lines if re.match(r"  \S", line)} == set(
            IDS
        )


def test_the_command_shows_evidence_gaps_and_options():
    assert [each["id"] for each in command("variants", "--json").json] == IDS
    out = command("variants", "sega", "--set", "difficulty=hard").out
    assert "gravity = [40, 20, 16," in out and "documented: https://tetris.wiki/Scoring" in out
    assert 'difficulty = "hard" (easy, normal, hard, hardest)' in out
    assert "Not frame-exact" in out and "Not modelled" in out


def test_a_files_text_cannot_drive_the_terminal(saved):
    path = saved(NES + 'name = "\\u001b[2J[bold]x"\nnot_modelled = ["\\u001b]0;title\\u0007"]')
    out = command("variants", path).out
    assert "\x1b" not in out and "[bold]x" in out
