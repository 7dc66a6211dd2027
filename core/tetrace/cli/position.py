"""The one way in which commands take a position.

    @takes_position
    def placements(position: Position, as_json: Json = False) -> None: ...

The parameter `position` becomes an optional argument, `--frame`, and the options of movies. The
argument is a movie, a saved game or a fumen; without it the position is the start of a new game.
"""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, cast

import numpy as np
import typer

from tetrace.cli.movie_options import ReadMovie, takes_movie
from tetrace.cli.options import number
from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError, error_context
from tetrace.files import reading
from tetrace.formats.movie import Movie

if TYPE_CHECKING:
    from tetrace.game import Game

DEFAULT_VARIANT = "nes-ntsc"
PIECES_DEALT = 2000  # a new game repeats its --pieces to this many, so that one letter is enough

_FUMEN = re.compile(r"[vmd]11[05](@|%40)", re.IGNORECASE)
_HEAD = 4096
_Source = Annotated[
    str | None,
    typer.Argument(
        metavar="POSITION",
        help="A movie, a saved game or a fumen. Without it: a new game, on the NES by default.",
    ),
]
_Frame = Annotated[
    int | None,
    typer.Option(
        "--frame",
        parser=number,
        metavar="N",
        help="Start from the end of this frame of the movie, not its last.",
    ),
]


@dataclass(frozen=True)
class Position:
    """Where a command starts.

    Attributes:
        game: The game in that position.
        movie: The movie that leads to it; None for a saved game, which has no buttons.
        given: False if the user named no more than a variant and its switches.
        rest: The movie's own buttons after `--frame`, if it has any.
    """

    game: "Game"
    movie: Movie | None
    given: bool = True
    rest: Buttons | None = None

    def continued(self, buttons: Buttons) -> Movie:
        """The movie that leads to the position, and then plays `buttons`."""
        if self.movie is None:
            raise TetraceError("a saved game has no buttons, so no movie can be written from it")
        return replace(self.movie, buttons=np.concatenate([self.movie.buttons, buttons]))

    def doubts(self) -> list[str]:
        """What limits how far the position can be trusted, a line for each cause."""
        from tetrace.runtime import playback
        from tetrace.runtime.stepper import stepper_of

        return playback.doubts(stepper_of(self.game))


def _refuse(options: dict[str, Any], what: str) -> None:
    for name, value in options.items():
        if value is not None and not (isinstance(value, dict) and not value):
            flag = "set" if name == "settings" else name.replace("_", "-")
            raise TetraceError(f"--{flag} cannot be used with {what}")


def _is_saved_game(path: str) -> bool:
    from tetrace.formats.source import Source
    from tetrace.runtime import saves

    with reading(path) as file, error_context(path):
        head = Source(file).peek_text(_HEAD).lstrip()
    # An editor may have sorted the keys, which puts the long list of events first.
    return head.startswith("{") and (f'"{saves.KIND}"' in head or '"events"' in head)


def _new_game(fumen: str | None, frame: int | None, options: dict[str, Any]) -> Position:
    from tetrace import variants
    from tetrace.formats.fumen import read_fumen
    from tetrace.game import Game
    from tetrace.runtime import playback

    of_movies = {"frame": frame, **{name: options[name] for name in ("offset", "first_frame")}}
    _refuse(of_movies, "a new game; it is for a movie")
    start = {name: options[name] for name in ("level", "seed", "board")}
    pieces = options["pieces"]
    if fumen is not None:
        _refuse({"board": options["board"]}, "a fumen, which has a board of its own")
        page = read_fumen(fumen)
        start["board"] = page.board
        pieces = page.piece.letter if pieces is None and page.piece else pieces
    start = {name: value for name, value in start.items() if value is not None}
    variant = variants.find(options["variant"] or DEFAULT_VARIANT)
    settings = dict(options["settings"])
    supplied = {name: settings.pop(name) for name in variant.machine.supplies if name in settings}
    if pieces:
        supplied["pieces"] = pieces * -(-PIECES_DEALT // len(pieces))
    no_buttons = np.zeros(0, np.uint8)
    movie = Movie(no_buttons, variant.reference, start, settings, supplied, source="the new game")
    return Position(Game(playback.begin(movie)), movie, bool(start or supplied))


def _from_movie(movie: Movie, frame: int | None) -> Position:
    from tetrace.errors import require_int
    from tetrace.game import Game
    from tetrace.runtime import playback

    game, rest = Game(playback.begin(movie)), None
    with error_context(movie.source):
        if frame is not None:
            first = game.variant.machine.first_row
            played = (
                require_int("--frame", frame, first, len(movie.buttons) - 1 + first) + 1 - first
            )
            rest = movie.buttons[played:] if played < len(movie.buttons) else None
            movie = replace(movie, buttons=movie.buttons[:played])
        game.run(movie.buttons)
    return Position(game, movie, rest=rest)


def _find(source: str | None, frame: int | None, read: ReadMovie) -> Position:
    from tetrace.game import load

    options = cast("functools.partial[Movie]", read).keywords
    if source is None or _FUMEN.search(source):
        return _new_game(source, frame, options)
    if _is_saved_game(source):
        _refuse({"frame": frame, **options}, f"a saved game such as {source}")
        return Position(load(source), None)
    return _from_movie(read(source), frame)


def takes_position(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give `command` the options of a position, and hand it the `position` that they describe."""

    @functools.wraps(command)
    def run(source: str | None, frame: int | None, read: ReadMovie, **arguments: Any) -> Any:
        return command(position=_find(source, frame, read), **arguments)

    def added(name: str, annotation: Any) -> inspect.Parameter:
        kind = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(name, kind, default=None, annotation=annotation)

    parameters = []
    for own in inspect.signature(command, eval_str=True).parameters.values():
        if own.name == "position":
            parameters += [added("source", _Source), added("frame", _Frame)]
        else:
            parameters.append(own.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    parameters.append(added("read", ReadMovie))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return takes_movie(run)
