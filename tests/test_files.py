"""Inputs and outputs: pipes, streams, modes, and files that must never be replaced."""

import io
import os
import shutil
import stat
import subprocess
import sys
import threading
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

import tetrace
from support import ROOT, command
from tetrace import cli, files

SAMPLES = ROOT / "tests" / "samples"
HOUSE = 'extends = "nes-ntsc"\n[rules]\ndas_delay = 10\n'
NAMING_KEYS = ('"file"', '"a"', '"b"')
MOVIE = '# {"variant": "nes-ntsc", "start": {"level": 18}}\nframe,buttons\n0,D\n1,D\n'


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "movie.fm2", "run.fm2")
    Path("movie.csv").write_text(MOVIE)
    Path("mine.toml").write_text(HOUSE)
    Path("house.csv").write_text(MOVIE.replace("nes-ntsc", "mine.toml"))


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def nameless(text):
    """JSON without the lines that hold a file's name."""
    return [line for line in text.splitlines() if not line.strip().startswith(NAMING_KEYS)]


def shell(line, **streams):
    return subprocess.run(
        f'"{sys.executable}" -m tetrace {line}',
        shell=True,
        env=os.environ | {"PYTHONPATH": str(ROOT / "core")},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


@contextmanager
def piped(data):
    """The name of a pipe that gives `data` once, in small pieces at first."""
    reader, writer = os.pipe()

    def feed():
        with os.fdopen(writer, "wb", buffering=0) as pipe:
            pipe.write(data[:1])
            pipe.write(data[1:])

    thread = threading.Thread(target=feed)
    thread.start()
    try:
        yield f"/dev/fd/{reader}"
    finally:
        with os.fdopen(reader, "rb") as pipe:
            pipe.read()
        thread.join()


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("replay", "movie.fm2"),
        ("replay", "movie.bk2"),
        ("verify", "nes.csv.xz"),
        ("audit", "capture.ngf"),
        ("placements --tap-rate 5", "nes.json"),
        ("placements --tap-rate 5 --frame 500", "movie.fm2"),
    ],
)
def test_a_pipe_gives_what_the_file_gives(words, name):
    expected = command(*words.split(), SAMPLES / name, "--json")
    with piped((SAMPLES / name).read_bytes()) as pipe:
        found = command(*words.split(), pipe, "--json")
    assert found.status == expected.status != 2, found.err
    assert nameless(found.out) == nameless(expected.out)


@given(data=st.binary(max_size=30_000), looks=st.lists(st.integers(0, 20_000), max_size=3))
def test_a_pipe_can_be_read_again_within_a_job(data, looks):
    with piped(data) as pipe, files.one_job():
        for size in looks:
            with files.reading(pipe) as file:
                assert file.peek(8)[:8] == data[:8]
                assert file.read(size) == data[:size]
        assert files.read_bytes(pipe, len(data)) == data


def test_a_variant_file_may_be_a_named_pipe():
    os.mkfifo("pipe.toml")
    threading.Thread(target=Path("pipe.toml").write_text, args=[HOUSE], daemon=True).start()
    assert command("replay", "movie.csv", "--variant", "pipe.toml").status == 0


def test_an_endless_input_is_refused():
    assert command("placements", "/dev/zero").status == 2


@pytest.mark.parametrize(
    "words",
    [
        "replay movie.csv --variant mine.toml --save mine.toml",
        "replay house.csv --trace out.csv --save ./mine.toml",
        "replay house.csv --trace link.png",
        "replay run.fm2 --trace run.fm2",
        "convert run.fm2 second-name.fm2",
        "simulate mine.toml -n 1 --csv mine.toml",
        "snapshot house.csv -o link.png",
        "snapshot house.csv --extra 0 --frame 0-1 -o frames/",
        "diff house.csv --set-b das_delay=3 -o link.png",
        "placements --variant mine.toml -o link.png",
        "manip run.fm2 --frame 400 --want I -o run.fm2",
        "search lines=1 movie.csv --width 1 -o movie.csv",
    ],
)
def test_no_output_replaces_an_input(words):
    Path("link.png").symlink_to("mine.toml")
    Path("second-name.fm2").hardlink_to("run.fm2")
    Path("frames").mkdir()
    Path("frames/frame-1.png").symlink_to("../mine.toml")
    before, result = everything(), command(*words.split())
    assert result.status == 2 and "would replace the input" in result.err
    assert everything() == before


@pytest.mark.parametrize(
    "call",
    [
        lambda: tetrace.replay("house.csv", trace="mine.toml"),
        lambda: tetrace.replay(tetrace.read_movie("house.csv"), trace="mine.toml"),
        lambda: tetrace.replay(tetrace.read_movie("movie.csv"), trace=Path("movie.csv").resolve()),
    ],
)
def test_nor_does_it_in_python(call):
    before = everything()
    with pytest.raises(tetrace.TetraceError, match="would replace the input"):
        call()
    assert everything() == before


def test_a_program_may_still_save_over_what_it_read_earlier():
    tetrace.write_movie(tetrace.read_movie("run.fm2"), "run.fm2")
    tetrace.new("nes").save("game.json")
    tetrace.load("game.json").save("game.json")
    assert tetrace.load("game.json").frame == 0


@pytest.mark.parametrize(
    "words",
    [
        "replay movie.csv --trace out --save ./out",
        "replay movie.csv --trace run.fm2 --save run.fm2",
        "simulate nes -n 1 --csv out.csv --movie out.csv",
    ],
)
def test_no_output_replaces_another(words):
    before, result = everything(), command(*words.split())
    assert result.status == 2 and "two outputs" in result.err
    assert everything() == before


def test_every_output_is_known_as_one():
    for name, each in typer.main.get_command(cli.build()).commands.items():
        for parameter in each.params:
            if "-o" in parameter.opts or parameter.help.startswith(("Write ", "Save ", "Draw ")):
                assert parameter.metavar.startswith("OUT"), f"{name} {parameter.name}"


def test_a_stream_is_appended_to_and_what_is_printed_is_not_replaced():
    Path("log.txt").write_text("earlier\n")
    assert shell("replay movie.csv --extra 0 --trace /dev/stdout >> log.txt").returncode == 0
    log = Path("log.txt").read_text()
    assert log.startswith("earlier\n# {") and log.index("\n1,D,") < log.index("Game 1")
    assert shell("replay movie.csv --trace log.txt >> log.txt").returncode == 2
    assert Path("log.txt").read_text() == log


def test_a_zip_can_be_appended_to_a_stream():
    with Path("log").open("ab") as log:
        Path("out.bk2").symlink_to(f"/dev/fd/{log.fileno()}")
        assert command("convert", "run.fm2", "out.bk2").status == 0
    assert zipfile.ZipFile(io.BytesIO(Path("log").read_bytes())).testzip() is None


@pytest.mark.parametrize("name", [".", "new/", "movie.csv/"])
def test_a_folders_name_is_no_file_to_write(name):
    before = everything()
    assert command("replay", "run.fm2", "--save", name).status == 2
    assert everything() == before


def test_a_device_takes_any_number_of_outputs():
    assert command("replay", "movie.csv", "--trace", os.devnull, "--save", os.devnull).status == 0
    assert Path(os.devnull).is_char_device()


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o755])
def test_a_replaced_file_keeps_its_mode_and_its_links(mode):
    Path("old.json").touch()
    Path("old.json").chmod(mode)
    Path("link.json").symlink_to("old.json")
    tetrace.new("nes").save("link.json")
    assert Path("link.json").is_symlink() and tetrace.load("old.json").frame == 0
    assert stat.S_IMODE(Path("old.json").stat().st_mode) == mode


def test_a_reader_that_leaves_early_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = shell("replay movie.csv --trace /dev/stdout", stdout=pipe)
    assert (done.returncode, done.stderr) == (141, b"")


def test_closed_streams_lose_only_what_is_printed():
    assert shell("replay movie.csv --save end.json >&- <&-").returncode == 0
    assert tetrace.load("end.json").level == 18
    done = shell("variants no-such-game 2>&-")
    assert (done.returncode, done.stdout) == (2, b"")
