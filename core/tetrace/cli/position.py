"""The one way in which commands take a position.

COMMAND_CLASS = MovieCommand

def placements(context: typer.Context, source: PositionSource = None, frame: Frame = None):
    position = find_position(context, source, frame)
"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli.movie_options import movie_options
from tetrace.cli.options import number
from tetrace.errors import TetraceError

if TYPE_CHECKING:
    from tetrace.runtime.position import Position

DEFAULT_VARIANT = "nes-ntsc"
_OF_MOVIES = ("offset", "first_frame", "blank_lines")  # options that mean nothing to a new game

PositionSource = Annotated[
    str | None,
    typer.Argument(
        metavar="POSITION",
        help="A movie, a saved game or a fumen. Without it: a new game, on the NES by default.",
    ),
]
Frame = Annotated[
    int | None,
    typer.Option(
        "--frame",
        parser=number,
        metavar="N",
        help="Start from the end of this frame of the movie, not its last.",
    ),
]


def _refuse(options: dict[str, Any], what: str) -> None:
    for name, value in options.items():
        if value is not None and not (isinstance(value, dict) and not value):
            flag = "set" if name == "settings" else name.replace("_", "-")
            raise TetraceError(f"--{flag} cannot be used with {what}")


def _new_game(fumen: str | None, frame: int | None, options: dict[str, Any]) -> "Position":
    from tetrace.formats.fumen import read_fumen
    from tetrace.runtime.position import new_game

    of_movies = {"frame": frame, **{name: options[name] for name in _OF_MOVIES}}
    _refuse(of_movies, "a new game; it is for a movie")
    start = {name: options[name] for name in ("level", "seed", "board")}
    pieces = options["pieces"]
    if fumen is not None:
        _refuse({"board": options["board"]}, "a fumen, which has a board of its own")
        page = read_fumen(fumen)
        start["board"] = page.board
        pieces = page.piece.letter if pieces is None and page.piece else pieces
    start = {name: value for name, value in start.items() if value is not None}
    return new_game(options["variant"] or DEFAULT_VARIANT, start, options["settings"], pieces)


def find_position(context: typer.Context, source: str | None, frame: int | None) -> "Position":
    """The position that a `MovieCommand` was given: in a movie, a saved game or a new game."""
    from tetrace.formats.fumen import is_fumen
    from tetrace.game import load
    from tetrace.runtime.position import in_movie, is_saved_game, of_saved_game
    from tetrace.runtime.stepper import stepper_of

    given = movie_options(context)
    if source is None or is_fumen(source):
        return _new_game(source, frame, given.keywords())
    if is_saved_game(source):
        _refuse({"frame": frame, **given.keywords()}, f"a saved game such as {source}")
        return of_saved_game(stepper_of(load(source)), source)
    return in_movie(given.read(source), frame)
