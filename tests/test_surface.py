"""The public surface is what surface.txt lists. Lines may be added there, but never taken away.

After a deliberate addition, `python tests/test_surface.py` writes the list again.
"""

import contextlib
import dataclasses
import inspect
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import pygame
import pytest
import typer

import tetrace
from support import ONE_OF_EACH_MACHINE, command
from tetrace import cli
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of
from tetrace.variants.variant import Claim

LISTED = Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines()
SAMPLES = Path(__file__).with_name("samples")
INTERNAL = {"Variant"}  # its docstring says which members are public
RUNS = [
    "demo",
    "replay nes.csv.xz",
    "verify nes.csv.xz --set bcd_bug=false",
    "diff movie.fm2 --set-b das_delay=8",
    "convert movie.fm2 out.bk2",
    "audit capture.ngf",
    "fumen nes.csv.xz",
    "snapshot movie.fm2 -o out.png",
    "view movie.fm2 -o out.html",
    "variants sega",
    "score nes --score 9 none+soft=8",
    "compare tspin",
    "quirks bcd-soft-drop",
    "simulate nes -n 20 --player random",
    "bench --seconds 0 --threads 1",
    "placements --level 29",
    "manip --level 29 --want I",
    "manip --boards --delays 1",
    "possible nes --score 1200 --lines 4",
    "search lines=4 --level 19 --width 20 -o out.csv",
    "compare --levels 0-2 tetris",
    "pieces 1.0.0/nes-ntsc.csv.xz --against 1.0.0/nes-pal.csv.xz --splits lines=1",
    "crash --level 157 --clear single",
    "resync movie.fm2 --like movie.csv -o out.fm2",
    "play",
]
# Their keys are data, such as the names of quirks.
TABLES = {"quirks", "fields", "identity", "expected", "measured", "start", "settings"}
TABLES |= {
    "piece_shares",
    "next_piece",
    "percentiles",
    "console",
    "fceux",
    "points",
    "crash_levels",
}


def listed(prefix):
    return [line for line in LISTED if line.startswith(prefix)]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(bare))


def members(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    names = {*(field.name for field in fields), *vars(kind), *getattr(kind, "__members__", ())}
    names |= set(
        re.findall(r"^ {4}(\w+): ", inspect.getdoc(kind).partition("Attributes:")[2], re.M)
    )
    names = {name for name in names if not name.startswith("_")}
    if kind.__name__ in INTERNAL:
        names = {name for name in names if f"`{name}`" in kind.__doc__}
    for name in sorted(names):
        member = vars(kind).get(name)
        if isinstance(member, property) or inspect.isfunction(member):
            assert member.__doc__, f"{kind.__name__}.{name} needs a docstring"
        yield f"{kind.__name__}.{name}{signature(member) if inspect.isfunction(member) else ''}"


def kinds_in(annotation):
    """The project's own classes that a type names."""
    if inspect.isclass(annotation) and annotation.__module__.startswith("tetrace."):
        yield annotation
    for argument in getattr(annotation, "__args__", ()):
        yield from kinds_in(argument)


def python_surface():
    lines, kinds = [], []
    for name in tetrace.__all__:
        value = getattr(tetrace, name)
        assert value.__doc__, f"{name} needs a docstring"
        made_by_users = inspect.isfunction(value) or name in ("Batch", "Bot", "Movie")
        lines.append(f"{name}{signature(value) if made_by_users else ''}")
        result = value if inspect.isclass(value) else inspect.signature(value).return_annotation
        kinds += kinds_in(result)
    kinds.append(Claim)
    for kind in kinds:  # it grows, as results hold other results
        properties = {name: each for name, each in vars(kind).items() if isinstance(each, property)}
        returned = {name: each.fget.__annotations__["return"] for name, each in properties.items()}
        for name, annotation in (inspect.get_annotations(kind) | returned).items():
            if not name.startswith("_") and kind.__name__ not in INTERNAL:
                kinds += [each for each in kinds_in(annotation) if each not in kinds]
    lines += [line for kind in dict.fromkeys(kinds) for line in members(kind)]
    return [f"python {line}" for line in lines]


def environment_surface():
    gymnasium = pytest.importorskip("gymnasium")
    from tetrace import gym

    yield from (f"gym {name}" for name in gymnasium.registry if name.startswith("Tetrace"))
    for name in gym.__all__:
        yield f"gym {name}{signature(getattr(gym, name).__init__)}"


def stored_surface():
    """The names in variant files and traces."""
    for variant in sorted(
        ONE_OF_EACH_MACHINE, key=lambda each: tetrace.new(each).variant.machine.name
    ):
        stepper = stepper_of(tetrace.new(variant))
        machine = stepper.machine
        yield from (f"stored {machine.name} rule {key}" for key in sorted(machine.schema))
        yield from (f"stored {machine.name} list {key}" for key in machine.supplies)
        yield f"stored {machine.name} columns {','.join(playback.column_names(stepper))}"


def command_surface():
    for name, each in typer.main.get_command(cli.build()).commands.items():
        for parameter in each.params:
            assert parameter.help, f"{name} {parameter.name} needs a help text"
            yield from (f"flag {name} {flag}" for flag in parameter.opts if flag.startswith("-"))


def key_paths(value, path=""):
    if isinstance(value, list):
        return {each for item in value for each in key_paths(item, path)}
    if not isinstance(value, dict):
        return set()
    named = [("*" if path.split(".")[-1] in TABLES else key, item) for key, item in value.items()]
    return {
        each
        for key, item in named
        for each in {f"{path}.{key}"} | (set() if key == "*" else key_paths(item, f"{path}.{key}"))
    }


def json_surface(run):
    words = shlex.split(run)
    name = " ".join(word for word in words if word in (words[0], "--boards", "--levels"))
    with (
        mock.patch.dict(os.environ, SDL_VIDEODRIVER="dummy"),
        mock.patch("pygame.event.get", lambda: [pygame.Event(pygame.QUIT)]),  # closes the window
    ):
        result = command(*words, "--json")
    assert result.status in (0, 1), result.err
    keys = key_paths(result.json)
    return f"json {name}: ", sorted(f"json {name}: {key[1:]}" for key in keys)


def test_python_names():
    assert python_surface() == listed("python ")


def test_environments():
    assert list(environment_surface()) == listed("gym ")


def test_rule_keys_and_trace_columns():
    assert list(stored_surface()) == listed("stored ")


def test_flags():
    assert list(command_surface()) == listed("flag ")


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.split()[0])
def test_json_keys(run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))
    prefix, lines = json_surface(run)
    assert lines == listed(prefix)


def test_every_command_has_its_keys_listed():
    commands = {name for names in cli.COMMANDS.values() for name in names}
    assert {run.split()[0] for run in RUNS} == commands


if __name__ == "__main__":
    lines = [
        LISTED[0],
        *python_surface(),
        *environment_surface(),
        *stored_surface(),
        *command_surface(),
    ]
    with tempfile.TemporaryDirectory() as folder:
        samples = shutil.copytree(SAMPLES, Path(folder, "samples"))
        with contextlib.chdir(samples):
            lines += [line for run in RUNS for line in json_surface(run)[1]]
    SAMPLES.with_name("surface.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")
