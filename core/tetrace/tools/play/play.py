"""`tetrace.play`: from a variant, a game or a movie to a window, and to its recording."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import PurePath
from typing import TYPE_CHECKING

from tetrace.checks import require
from tetrace.errors import TetraceError, missing_extra, require_int
from tetrace.files import PathLike, is_stream, one_job, will_write
from tetrace.formats.movie import Movie
from tetrace.formats.movies import read_movie, write_movie
from tetrace.game import Game, load, new
from tetrace.runtime import playback
from tetrace.runtime.position import in_movie, is_saved_game
from tetrace.tools.play.session import Session
from tetrace.variants import Variant

if TYPE_CHECKING:
    from tetrace.tools.play.window import Window

MAX_SCALE = 12
BACKUP_SECONDS = 10  # the most play that a killed process can lose
_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@one_job()
def play(
    start: PathLike | Variant | Game | Movie = "nes-ntsc",
    *,
    frame: int | None = None,
    record: PathLike | None = None,
    scale: int | None = None,
    keys: Mapping[str, str] | None = None,
) -> Game:
    """Play in a window until it is closed. Returns the game as it then stands.

    Args:
        start: A variant, a game (which is copied), a movie, or the path of any of them. A movie
            plays by itself until a button is pressed.
        frame: Open a movie at the end of this frame, paused.
        record: A movie file for all the input that leads to the last frame. It is written however
            the window is closed, also by Ctrl-C.
        scale: The width of each pixel. By default 3, or less on a small screen.
        keys: Other keys for some controls, such as `{"a": "k", "select": "left shift"}`.
    """
    if find_spec("pygame") is None:
        raise missing_extra("tetrace play", "play")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from tetrace.tools.play.window import Window, display

    if scale is not None:
        scale = require_int("scale", scale, 1, MAX_SCALE)
    require("keys", keys, dict[str, str] | None, "a dict of texts")
    session = _session(start, frame)
    will_write(record)
    with display():
        _compile(session.game)
        window = Window(session, scale, keys or {})
        with _closed_by_signals(window):
            if record is None:
                while window.open:
                    window.update(time.perf_counter())
                    window.wait()
            else:
                _play_and_record(window, record)
    return session.game


def names_a_variant(name: PathLike) -> bool:
    """Whether it is an id or a variant file, and not the path of a movie or a saved game."""
    path = PurePath(name)
    looks_like_a_file = len(path.parts) > 1 or path.suffix[1:2].isalpha() or os.path.isfile(name)  # noqa: PTH113
    return path.suffix.lower() == ".toml" or not looks_like_a_file


def _session(start: PathLike | Variant | Game | Movie, frame: int | None) -> Session:
    if isinstance(start, str | os.PathLike) and not names_a_variant(start):
        start = load(start) if is_saved_game(start) else read_movie(start)
    if not isinstance(start, Movie):
        if frame is not None:
            raise TetraceError("frame is for a movie, not for a new or a saved game")
        game = start.copy() if isinstance(start, Game) else new(start)
        return Session(game, paused=game.frame > 0)
    stepper = playback.begin(start[:0]) if frame is None else in_movie(start, frame).stepper
    return Session(Game(stepper), start, paused=frame is not None)


def _compile(game: Game) -> None:
    """Have any wait for the compiler before the window opens."""
    Session(game.copy()).advance(0)


@contextmanager
def _closed_by_signals(window: "Window") -> Iterator[None]:
    """Let an interrupt close the window between frames, and act only once the block has ended."""
    caught: list[int] = []

    def close(number: int, _: object) -> None:
        caught.append(number)
        window.open = False

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [n for n in _SIGNALS if on_main_thread and signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, close) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
    if caught:
        signal.raise_signal(caught[0])


def _play_and_record(window: "Window", path: PathLike) -> None:
    """The window's loop, with backups. They are written beside it, so that no frame is late."""
    backups, backup_due = not is_stream(path), time.perf_counter() + BACKUP_SECONDS
    if backups:
        write_movie(window.session.movie(), path)  # what cannot be recorded is refused before play
    try:
        with ThreadPoolExecutor(1) as writer:
            while window.open:
                window.update(now := time.perf_counter())
                if backups and now >= backup_due:
                    writer.submit(write_movie, window.session.movie(), path)
                    backup_due = now + BACKUP_SECONDS
                window.wait()
    finally:
        write_movie(window.session.movie(), path)
