"""The options of every command that reads a movie, declared once.

COMMAND_CLASS = MovieCommand

def replay(context: typer.Context, file: MovieFile, as_json: Json = False) -> None:
    movie = movie_options(context).read(file)
"""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from tetrace.cli import options
from tetrace.cli.command import Command
from tetrace.errors import TetraceError, quote
from tetrace.formats.movie import Movie

MovieFile = Annotated[
    str, typer.Argument(metavar="FILE", help="A movie, a trace or typed buttons.")
]

_SEED_HELP = "The seed of a game that starts in play: 35208, 0x8988."
_OFFSET_HELP = (
    "Idle frames to put before the first row; negative drops rows. Default: 0 for FCEUX, 1 for "
    "NesHawk and Mesen 0.9, 2 for QuickNES and (unconfirmed) Mesen 2."
)
_FIRST_FRAME_HELP = "Skip the menus or a savestate: start in play on this row, from 0."
_BOARD_HELP = (
    "The board that it starts with: rows such as ####..####/#########., StackRabbit's 200 digits, "
    "or a fumen."
)
_BLANK_LINES_HELP = "In typed buttons: whether a blank line is a frame."


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel="How the movie starts")


@dataclass
class MovieOptions:
    """The options, as they were typed."""

    variant: options.Variant = None
    settings: options.Settings = None
    offset: Annotated[int | None, _option("--offset", "N", _OFFSET_HELP)] = None
    first_frame: Annotated[int | None, _option("--first-frame", "N", _FIRST_FRAME_HELP)] = None
    seed: Annotated[str | None, _option("--seed", "N", _SEED_HELP)] = None
    level: Annotated[int | None, _option("--level", "N", "The level that it starts on.")] = None
    pieces: Annotated[
        str | None, _option("--pieces", "LETTERS", "Pieces to deal, in order, such as TJZOSLI.")
    ] = None
    board: Annotated[str | None, _option("--board", "BOARD", _BOARD_HELP)] = None
    blank_lines: Annotated[str | None, _option("--blank-lines", "idle|skip", _BLANK_LINES_HELP)] = (
        None
    )

    def keywords(self) -> dict[str, Any]:
        """The same as keywords of `read_movie`."""
        given = vars(self) | {"settings": options.parse_settings(self.settings)}
        if self.seed is not None:
            given["seed"] = _seed(self.seed)
        if self.pieces is not None:
            given["pieces"] = "".join(self.pieces.replace(",", " ").split()).upper()
        return given

    def read(self, path: str, **instead: Any) -> Movie:
        """Read a movie with these options, or for some of them with the keywords in `instead`."""
        from tetrace.formats.movies import read_movie

        return read_movie(path, **self.keywords() | instead)


def _seed(text: str) -> int:
    try:
        return int(text, 16 if text.strip().lower().startswith("0x") else 10)
    except ValueError:
        raise TetraceError(
            f"--seed {quote(text)}: give a number, such as 35208 or 0x8988"
        ) from None


class MovieCommand(Command):
    """A command that takes the movie options after its own, and finds them in its context."""

    shared = MovieOptions

    def __init__(self, name: str | None, **details: Any) -> None:
        super().__init__(name, **details)
        declared = typer.Typer(add_completion=False)
        declared.command()(self.shared)
        self.params += typer.main.get_command(declared).params

    def invoke(self, ctx: Any) -> Any:
        ctx.obj = self.shared(**{name: ctx.params.pop(name) for name in vars(self.shared())})
        return super().invoke(ctx)


@dataclass
class _GameSeedOptions(MovieOptions):
    seed: Annotated[str | None, _option("--game-seed", "N", _SEED_HELP)] = None


class GameSeedCommand(MovieCommand):
    """For a command that has a `--seed` of its own: the game's is `--game-seed`."""

    shared = _GameSeedOptions


def movie_options(context: typer.Context) -> MovieOptions:
    """The options that a `MovieCommand` was given."""
    given: MovieOptions = context.obj
    return given
