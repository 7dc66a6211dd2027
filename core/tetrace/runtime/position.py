"""A game in some position, with the buttons that lead to it and those that its movie plays next."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tetrace import variants
from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError, error_context, require_int
from tetrace.files import PathLike, reading
from tetrace.formats.board import parse_board
from tetrace.formats.movie import Movie, under
from tetrace.formats.source import Source
from tetrace.runtime import editing, playback, saves
from tetrace.runtime.stepper import Stepper

PIECES_DEALT = 2000  # a new game repeats its pieces to this many, so that one letter is enough


@dataclass(frozen=True)
class Position:
    """Where a tool starts.

    Attributes:
        stepper: The game in that position.
        movie: The movie that leads to it; None for a saved game that lacks its input.
        rest: The movie's own buttons from there on, if it has any.
    """

    stepper: Stepper
    movie: Movie | None
    rest: Buttons | None = None

    def continued(self, buttons: Buttons) -> Movie:
        """The movie that leads to the position, and then plays `buttons`."""
        if self.movie is None:
            raise TetraceError("the saved game lacks its input, so no movie can be written from it")
        return self.movie + buttons


def new_game(
    name: variants.Name, start: Mapping[str, Any], settings: Mapping[str, Any], pieces: str | None
) -> Position:
    """The start of a game. `start` may give its level, seed and board."""
    variant, switches = variants.find(name), dict(settings)
    supplied = {key: switches.pop(key) for key in variant.machine.supplies if key in switches}
    if "board" in start:
        r = variants.find(variant, switches).rules[0]
        cells = parse_board(start["board"], int(r.field_width), int(r.field_height))
        start = {**start, "board": cells.astype(np.int8)}
    if pieces:
        supplied["pieces"] = pieces * -(-PIECES_DEALT // len(pieces))
    no_buttons = np.zeros(0, np.uint8)
    movie = Movie(no_buttons, variant.reference, start, switches, supplied, source="the new game")
    movie = under(movie, variant)
    return Position(playback.begin(movie), movie)


def in_movie(movie: Movie, frame: int | None = None) -> Position:
    """The end of one frame of a movie: by default its last."""
    machine, rest = playback.begin(movie).machine, None
    with error_context(movie.source):
        if frame is not None:
            rows = machine.rows(len(movie.buttons))
            row = require_int("--frame", frame, rows.start, rows.stop - 1)
            played = machine.frames_through(row)
            rest = movie.buttons[played:] if played < len(movie.buttons) else None
            movie = movie[:played]
    return Position(playback.play(movie, extra=0), movie, rest)


def of_saved_game(stepper: Stepper, source: str) -> Position:
    """A saved game, with its input as a movie unless the state has been edited away from that."""
    if editing.origin(stepper) is None:
        return Position(stepper, None)
    movie = replace(editing.movie_of(stepper), source=source, format="saved game")
    with suppress(TetraceError):  # such as a variant file that is no longer there
        if playback.play(movie, extra=0).states.tobytes() == stepper.states.tobytes():
            return Position(stepper, movie)
    return Position(stepper, None)


def is_saved_game(path: PathLike) -> bool:
    """Whether a file is a saved game, and not a movie."""
    with reading(path) as file, error_context(path):
        head = Source(file).head_text.lstrip()
    # An editor may have sorted the keys, which puts the long list of events first.
    return head.startswith("{") and (f'"{saves.KIND}"' in head or '"events"' in head)
