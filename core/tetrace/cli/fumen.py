"""`tetrace fumen`."""

from typing import Annotated

import typer

from tetrace.cli import output, report
from tetrace.cli.movie_options import MovieCommand, MovieFile, movie_options
from tetrace.cli.options import Json, number
from tetrace.errors import error_context

COMMAND_CLASS = MovieCommand


def fumen(
    context: typer.Context,
    file: MovieFile,
    frame: Annotated[
        int | None,
        typer.Option(
            parser=number,
            metavar="N",
            help="The frame, as a trace numbers it. The last by default.",
        ),
    ] = None,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Text to go under the board.")] = "",
    as_json: Json = False,
) -> None:
    """Print one frame as a fumen code, to paste into a chat or a board editor."""
    from tetrace.game import Game
    from tetrace.runtime import playback
    from tetrace.tools.fumen import to_fumen

    movie = movie_options(context).read(file)
    game, buttons = playback.begin(movie), playback.all_buttons(movie)
    if frame is None:
        frame = game.machine.row_after(len(buttons))
    with error_context(movie.source):
        next(playback.scenes(game, buttons, [frame]))  # plays up to that frame
        code = to_fumen(Game(game), comment)
    if as_json:
        output.as_json(
            {"variant": game.variant.id, "frame": frame, "fumen": code} | report.verdict_json(game)
        )
    else:
        output.say(code)
    report.warn_of_doubts(game)
