"""`tetrace fumen`."""

from typing import Annotated

import typer

from tetrace.cli import output
from tetrace.cli.movie_options import takes_movie
from tetrace.cli.options import Json, number
from tetrace.errors import place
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
    from tetrace.formats.fumen import to_fumen
    from tetrace.research import playback

    game, buttons = playback.begin(movie), playback.all_buttons(movie)
    if frame is None:
        frame = len(buttons) - 1 + game.variant.machine.first_row
    with place(movie.source):
        next(playback.scenes(game, buttons, [frame]))  # plays up to that frame
        code = to_fumen(game, comment)
    for doubt in playback.doubts(game):
        output.warn(doubt)
    if as_json:
        output.as_json({"variant": game.variant.id, "frame": frame, "fumen": code})
    else:
        output.say(code)
