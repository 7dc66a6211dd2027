"""The options of every command that reads a movie, declared once.

    @takes_movie
    def replay(movie: Movie, as_json: Json = False) -> None: ...

A parameter annotated `Movie` becomes a FILE argument. A command that reads files itself, as under
two variants, annotates a parameter `ReadMovie` instead: it gets `read_movie` with the options set.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from tetrace.cli import options
from tetrace.errors import TetraceError, error_context, quote
from tetrace.formats.movie import Movie

ReadMovie = Callable[..., Movie]

_PANEL = "How the movie starts"


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=_PANEL)


_OPTIONS = {
    "variant": options.Variant,
    "settings": options.Settings,
    "offset": Annotated[
        int | None,
        _option(
            "--offset",
            "N",
            "Idle frames to put before the first row; negative drops rows. Unconfirmed "
            "defaults: 0 for fm2, 1 for bk2 and Mesen 0.9, 2 for Mesen 2.",
        ),
    ],
    "first_frame": Annotated[
        int | None,
        _option(
            "--first-frame",
            "N",
            "Skip the menus: start in play on this row, from 0. Game Boy movies need it.",
        ),
    ],
    "seed": Annotated[
        str | None, _option("--seed", "N", "The seed of a game that starts in play: 35208, 0x8988.")
    ],
    "level": Annotated[int | None, _option("--level", "N", "The level that it starts on.")],
    "pieces": Annotated[
        str | None, _option("--pieces", "LETTERS", "Pieces to deal, in order, such as TJZOSLI.")
    ],
    "board": Annotated[
        str | None, _option("--board", "FUMEN", "The board that it starts with, as a fumen.")
    ],
}


def _seed(text: str) -> int:
    try:
        return int(text, 16 if text.strip().lower().startswith("0x") else 10)
    except ValueError:
        raise TetraceError(
            f"--seed {quote(text)}: give a number, such as 35208 or 0x8988"
        ) from None


def _reader(given: dict[str, Any]) -> ReadMovie:
    from tetrace.formats.movies import read_movie

    given["settings"] = options.parse_settings(given["settings"])
    if given["seed"] is not None:
        given["seed"] = _seed(given["seed"])
    if given["pieces"] is not None:
        given["pieces"] = "".join(given["pieces"].replace(",", " ").split()).upper()
    if given["board"] is not None:
        from tetrace.formats.fumen import read_fumen

        with error_context("--board"):
            given["board"] = read_fumen(given["board"]).board
    return functools.partial(read_movie, **given)


def takes_movie(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give `command` the movie options, and hand it its movies already read."""
    own = list(inspect.signature(command, eval_str=True).parameters.values())
    movies = [parameter.name for parameter in own if parameter.annotation is Movie]
    readers = [parameter.name for parameter in own if parameter.annotation == ReadMovie]

    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        read = _reader({name: arguments.pop(name) for name in _OPTIONS})
        arguments |= {name: read(arguments[name]) for name in movies}
        return command(**arguments, **dict.fromkeys(readers, read))

    def as_file(parameter: inspect.Parameter) -> inspect.Parameter:
        metavar = "FILE" if len(movies) == 1 else parameter.name.upper()
        file = typer.Argument(metavar=metavar, help="A movie, a trace or typed buttons.")
        return parameter.replace(annotation=Annotated[str, file])

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [as_file(p) if p.name in movies else p for p in own if p.name not in readers]
    parameters += [
        inspect.Parameter(name, keyword, default=None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
