"""`tetrace fumen`."""

from typing import Annotated

import typer

from tetrace.cli import output
from tetrace.cli.movie_options import takes_movie
from tetrace.cli.options import Json, number
from tetrace.errors import error_context
from tetrace.formats.movie import Movie


@takes_movie
def fumen(
    movie: Movie,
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
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.fumen import to_fumen

    game, buttons = Game(playback.begin(movie)), playback.all_buttons(movie)
    if frame is None:
        frame = len(buttons) - 1 + game.variant.machine.first_row
    with error_context(movie.source):
        next(playback.scenes(stepper_of(game), buttons, [frame]))  # plays up to that frame
        code = to_fumen(game, comment)
    for doubt in playback.doubts(stepper_of(game)):
        output.warn(doubt)
    if as_json:
        output.as_json({"variant": game.variant.id, "frame": frame, "fumen": code})
    else:
        output.say(code)
