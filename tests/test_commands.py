"""`replay` and `verify`, and what all commands share."""

import json
import lzma
import os
import re
import subprocess
import sys

import pytest

import tetrace
from support import RECORDED, ROOT, command
from tetrace import cli

NES = RECORDED / "nes-ntsc"


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "core")}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def edited(path, name, change):
    lines = lzma.decompress((NES / name).read_bytes()).decode().splitlines()
    path.write_text("\n".join(change(lines)) + "\n")
    return path


def test_each_game_of_a_movie_is_summed_up_on_its_own():
    found = command("replay", NES / "ntsc-b-heights-012.csv.xz", "--extra", 0, "--json").json
    assert [game["ending"] for game in found["games"]] == ["game won"] * 3
    assert [game["title"][-8:] for game in found["games"]] == [f"height {n}" for n in range(3)]
    assert found["games"][-1]["score"] == found["score"]
    assert sum(entry["points"] for entry in found["ledger"]) == found["score"]


def test_the_summary_shows_quirks_and_on_request_the_ledger():
    short = command("replay", NES / "ntsc-a00-human.csv.xz").out
    assert "Top-out" in short and "bcd-soft-drop" in short and "BCD carry bug" not in short
    assert "BCD carry bug: -6" in command("replay", NES / "ntsc-a00-human.csv.xz", "--ledger").out


def test_replay_runs_on_until_the_last_piece_is_scored(tmp_path):
    movie = tmp_path / "short.txt"
    movie.write_text("AR . R . R . R D")
    start = ["--variant", "nes", "--pieces", "IOOO", "--board", "v115@9gI8AeI8AeI8AeI8KeAgH"]
    assert command("replay", movie, *start, "--extra", 0, "--json").json["score"] == 0
    found = command("replay", movie, *start, "--json").json
    assert (found["score"], found["frames"]) == (1200, found["ledger"][-1]["frame"] + 1)


def test_a_crash_is_in_the_report_and_the_pictures(tmp_path):
    path = NES / "cycle-level" / "ntsc-crash-155.csv.xz"
    text, found = command("replay", path).out, command("replay", path, "--json").json
    assert "Crash      frame 35" in text
    assert (found["crash"], found["games"][0]["crash_frame"], found["over"]) == (35, 35, True)
    drawn = command("snapshot", path, "--event", "crash", "-o", tmp_path / "a.png", "--json")
    assert drawn.json["frames"] == [35]
    assert command("replay", NES / "ntsc-menus.csv.xz", "--json").json["crash"] is None


@pytest.mark.parametrize(
    "words",
    ["replay", "snapshot -o a.png", "view -o a.html", "fumen", "placements --frame 400",
     "manip --frame 400", "search lines=1 --frame 400 --width 4"],
)  # fmt: skip
def test_every_command_gives_the_same_verdict(words, tmp_path, monkeypatch):
    """A movie of another program, played under the NES's rules."""
    monkeypatch.chdir(tmp_path)
    movie = (ROOT / "tests" / "samples" / "movie.fm2").read_text()
    hack = re.sub("romChecksum .*", "romChecksum base64:AAAAAAAAAAAAAAAAAAAAAA==", movie)
    (tmp_path / "hack.fm2").write_text(hack)
    run = [*words.split(), "hack.fm2", "--variant", "nes"]
    found, text = command(*run, "--json").json, command(*run)
    assert found["exact"] is False and "checksum" in str(found["warnings"])
    assert "checksum" in (text.out if words == "replay" else text.err).splitlines()[-1]
    assert "Frame-exact" not in text.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--variant bps --seed 5", "randomizer"), ("--variant sega", "assumed")],
)
def test_the_last_line_says_what_is_in_doubt(options, cause, tmp_path):
    (tmp_path / "idle.txt").write_text(".*200")
    run = ["replay", tmp_path / "idle.txt", *options.split()]
    last = command(*run).out.splitlines()[-1]
    assert last.startswith("Not exact") and cause in last
    assert command(*run, "--json").json["exact"] is False


def test_a_saved_game_keeps_the_buttons_that_lead_to_it(tmp_path):
    game = tetrace.new("nes", level=18)
    game.run(tetrace.parse_buttons("L . L .*5"))
    game.save(tmp_path / "game.json")
    run = ["manip", tmp_path / "game.json", "--want", "I", "-o", tmp_path / "route.csv"]
    assert command(*run).status == 0
    assert list(tetrace.read_movie(tmp_path / "route.csv").buttons[:3]) == [64, 0, 64]
    saved = json.loads((tmp_path / "game.json").read_text())
    saved["state"]["x"] += 1
    (tmp_path / "game.json").write_text(json.dumps(saved))
    assert "lacks its input" in command(*run).err


def test_verify_names_the_first_frame_and_column(tmp_path):
    def spoil(lines):
        for row, column in ((700, 12), (900, 6)):
            cells = lines[row + 2].split(",")
            cells[column] = "99"
            lines[row + 2] = ",".join(cells)
        return lines

    result = command("verify", edited(tmp_path / "bad.csv", "ntsc-short-games.csv.xz", spoil))
    assert result.status == 1
    assert "frame 700, column das: recorded 99" in result.out


def test_verify_checks_the_piece_statistics(tmp_path):
    def spoil(lines):
        return [lines[0].replace('"T": "0001"', '"T": "0002"'), *lines[1:]]

    path = edited(tmp_path / "bad.csv", "ntsc-short-games.csv.xz", spoil)
    assert command("verify", path, "--json").json[0]["mismatch"]["column"] == "final_statistics"


def test_a_crash_that_the_engine_missed_fails(tmp_path):
    def claim(lines):
        return [lines[0].replace("{", '{"crash": 500, ', 1), *lines[1:]]

    assert (
        command("verify", edited(tmp_path / "a.csv", "ntsc-short-games.csv.xz", claim)).status == 1
    )


def test_verify_refuses_a_check_that_cannot_fail(tmp_path):
    def cut(lines):
        return [lines[0], *(",".join(line.split(",")[:2]) for line in lines[1:])]

    result = command("verify", edited(tmp_path / "movie.csv", "ntsc-short-games.csv.xz", cut))
    assert (result.status, result.out) == (2, "")
    assert "no states to compare" in result.err


@pytest.mark.parametrize(
    "arguments",
    [["replay"], ["replay", "no-such-file"], ["replay", "."], ["repaly"], ["variants", "nes-ntcs"],
     ["replay", NES / "ntsc-menus.csv.xz", "--extra", -1], ["simulate", "nes", "--games", 0],
     ["replay", NES / "ntsc-menus.csv.xz", "--trace", "no/such/folder.csv"]],
)  # fmt: skip
def test_bad_usage_gets_status_2_and_one_line(arguments):
    result = command(*arguments)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("error: ") and result.err.count("\n") == 1


@pytest.mark.parametrize("name", [name for names in cli.COMMANDS.values() for name in names])
def test_every_command_has_help(name):
    result = command(name, "--help")
    assert result.status == 0 and f"tetrace {name}" in result.out


@pytest.mark.parametrize("arguments", [["--help"], ["variants"], ["variants", "nes"]])
def test_commands_that_play_nothing_do_not_import_numba(arguments):
    script = (
        f"import sys, tetrace.cli as c; sys.exit(c.main({arguments}) or 'numba' in sys.modules)"
    )
    result = python("-c", script)
    assert result.returncode == 0, result.stderr
