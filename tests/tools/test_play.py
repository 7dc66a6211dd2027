"""The window, on SDL's dummy driver, played by scripted events under a clock of the test's own."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

import tetrace
from support import ONE_OF_EACH_MACHINE, ROOT, command, random_buttons
from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.play import play as tool
from tetrace.tools.play import window

EVENTS = {"+": [pygame.KEYDOWN], "-": [pygame.KEYUP], "!": [pygame.KEYDOWN, pygame.KEYUP]}


@pytest.fixture(autouse=True)
def dummy_driver(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def script(monkeypatch):
    """Sets what the player does: `+x` presses, `-x` releases, `!x` taps, `^f1` taps with Shift,
    and a number waits so many frames at the true rate. An event or a function stands for itself.
    The window is then closed."""
    now = [0.0]
    clock = SimpleNamespace(perf_counter=lambda: now[0])
    monkeypatch.setattr(window, "time", clock)
    monkeypatch.setattr(tool, "time", clock)

    def steps(opened, items):
        for item in items:
            if callable(item):
                item(opened)
            elif not isinstance(item, str):
                pygame.event.post(item)
            elif item.isdigit():
                for _ in range(int(item)):
                    now[0] += 1.000001 / opened.session.game.variant.frame_rate
                    yield
            else:
                mod = pygame.KMOD_LSHIFT if item[0] == "^" else 0
                for kind in EVENTS.get(item[0], EVENTS["!"]):
                    pygame.event.post(
                        pygame.Event(kind, key=pygame.key.key_code(item[1:]), mod=mod)
                    )
        pygame.event.post(pygame.Event(pygame.QUIT))
        yield

    def use(*parts):
        items = [
            each for part in parts for each in (part.split() if isinstance(part, str) else [part])
        ]
        running = {}
        monkeypatch.setattr(
            window.Window,
            "wait",
            lambda self: next(running.setdefault(self, steps(self, items)), None),
        )

    return use


def buttons(game):
    """Every frame's but the first, which is played as the window opens."""
    return " ".join(SPELLINGS[keys] or "." for keys in game.movie().buttons[1:])


def state(game):
    return stepper_of(game).states.tobytes(), game.events


@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
def test_a_game_with_a_rewind_replays_from_its_recording(variant, script):
    script("30 +left 25 -left !x 3 +down 30 -down !space 9 +r 20 -r +right 22 !z +down 40")
    game = tool.play(variant, record="run.csv", scale=1)
    assert game.frame == 1 + 97 - 2 * 20 + 62
    assert state(tetrace.replay("run.csv", extra=0)) == state(game)


def test_held_keys_and_taps_shorter_than_a_frame(script):
    script("+left 2 !x 1 -left 1 !return !c 1 !space 1")
    assert buttons(tool.play("guideline", scale=1)) == "L L LA . TS U"


def test_a_game_with_no_clock_takes_keystrokes(script):
    script("+left 3 +left 2")  # the second is the keyboard's repeat
    assert buttons(tool.play("electronika-60", scale=1)) == "L . . L ."


def test_frame_advance_plays_the_held_buttons_and_steps_back(script):
    script("!p 9 +left +x !f !f 5 -x !f !z !f !r 5 -left !f 5")
    assert buttons(tool.play(scale=1)) == "LA LA L ."


@pytest.mark.parametrize(("keys", "frames"), [("", 64), ("!- !-", 32), ("!=", 128), ("!- " * 9, 4)])
def test_speeds(keys, frames, script):
    script(keys, "64")
    assert tool.play(scale=1).frame - 1 == pytest.approx(frames, abs=1)


def test_slots_keep_their_own_input(script):
    script("!x 2 ^f1 !left 2 ^f2 !f3 !f1 !z 1 !f2 !right 1")
    game = tool.play(record="run.csv", scale=1)
    assert buttons(game) == "A . L . R"
    assert state(tetrace.replay("run.csv", extra=0)) == state(game)


def test_a_gamepad(script):
    def pad(kind, **facts):
        return pygame.Event(kind, instance_id=3, **facts)

    script(
        pad(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_B),
        pad(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=-30_000),
        "2",
        pad(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=-900),
        "1",
        pad(pygame.CONTROLLERDEVICEREMOVED),
        "1",
    )
    assert buttons(tool.play(scale=1)) == "LA LA A ."


def test_other_keys(script):
    script("!k 1 !x 1 !z 1")
    assert buttons(tool.play(scale=1, keys={"A": "K", "select": "z"})) == "A . S"


@pytest.fixture
def movie():
    return tetrace.Movie(
        random_buttons(1, 50, 0xE3), "nes-ntsc", "power-on", commands={40: "reset"}
    )


def test_a_movie_plays_to_its_end_and_pauses(movie, script):
    script("30 +r 5 -r 80")
    assert state(tool.play(movie, scale=1)) == state(tetrace.replay(movie, extra=0))


def test_taking_over_drops_the_rest_of_a_movie(movie, script):
    tetrace.write_movie(movie, "movie.fm2")
    script("5 !f !p +up 30")
    result = command("play", "movie.fm2", "--frame", 19, "--record", "branch.fm2", "--json")
    branch = tetrace.read_movie("branch.fm2")
    assert result.json["frames"] == len(branch) > 45
    assert branch.buttons.tolist() == [*movie.buttons[:21], *[16] * (len(branch) - 21)]
    assert branch.commands == {}


def test_the_end_of_supplied_pieces_pauses_and_says_so(script):
    notices = []
    script("!space 2 " * 20, lambda opened: notices.append(opened.session.notice))
    tool.play(tetrace.new("ibm-pc", pieces="OOO"), scale=1)
    assert "ran out" in notices[0]


def test_the_window_shows_the_games_picture_and_its_ledger(script):
    shots = []

    def shoot(_):
        shots.append(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1))

    script("1", shoot, "!space 1", shoot)
    picture = np.asarray(tool.play("guideline", scale=2).image(2))
    height, width, _ = picture.shape
    assert (shots[1][:height, :width] == picture).all()
    assert (shots[0][:, width:] != shots[1][:, width:]).any()


def test_an_error_in_play_keeps_the_recording(script):
    script("!x 5", lambda opened: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tool.play(record="run.csv", scale=1)
    assert len(tetrace.read_movie("run.csv")) == 6


def test_ctrl_c_keeps_the_recording(script):
    script("!x 5", lambda opened: signal.raise_signal(signal.SIGINT), "50")
    assert command("play", "--record", "run.csv").status == 130
    assert len(tetrace.read_movie("run.csv")) == 6


def test_a_backup_is_written_during_play(script, monkeypatch):
    def backed_up(_):
        deadline = time.monotonic() + 20
        while Path("run.csv").read_text().count("\n") <= 2:  # the header and the column names
            assert time.monotonic() < deadline
            time.sleep(0.01)

    monkeypatch.setattr(tool, "BACKUP_SECONDS", 0.1)
    script("10", backed_up)
    tool.play(record="run.csv", scale=1)


@pytest.mark.slow
def test_a_terminated_process_keeps_the_recording(tmp_path):
    arguments = [sys.executable, "-m", "tetrace", "play", "--record", "run.csv"]
    with subprocess.Popen(
        arguments, env=os.environ | {"PYTHONPATH": str(ROOT / "core")}
    ) as process:
        while not (tmp_path / "run.csv").exists() and process.poll() is None:
            time.sleep(0.05)
        time.sleep(1)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert len(tetrace.read_movie("run.csv")) > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ness", "nes"),
        ("run.fm2", "run.fm2"),
        ("gb-1.1 --frame 5", "--frame cannot be used"),
        ("dx --power-on", "menus of tetris-dx are not modelled"),
        ("nes --power-on --level 5", "--power-on goes with"),
        ("nes --record run.fm2", "power-on"),
        ("nes --record run.txt", "name it .fm2"),
        ("nes --record nowhere/run.csv", "folder does not exist"),
        ("nes --scale 0", "scale must be"),
        ("nes --key a", "CONTROL=KEY"),
        ("nes --key jump=j", "unknown control"),
        ("nes --key a=nokey", "is not a key"),
        ("nes --key a=k --key b=k", "another use"),
    ],
)
def test_what_cannot_be_played_is_refused(arguments, message, script):
    script("1")
    result = command("play", *arguments.split())
    assert (result.status, os.listdir()) == (2, [])  # noqa: PTH208
    assert message in result.err


def test_no_display_and_no_pygame_are_one_line_each(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert command("play").err == "error: there is no display to open a window on\n"
    if sys.platform == "linux":
        monkeypatch.delenv("SDL_VIDEODRIVER")
        assert command("play").err == "error: there is no display to open a window on\n"
    monkeypatch.setattr(tool, "find_spec", lambda name: None)
    assert "[play]" in command("play").err
