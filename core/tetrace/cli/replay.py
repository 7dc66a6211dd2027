"""`tetrace replay`."""

from pathlib import Path
from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import takes_movie
from tetrace.formats.movie import Movie


@takes_movie
def replay(
    movie: Movie,
    extra: options.Extra = None,
    trace: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Write every frame's state to this .csv, .xz or .gz."),
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Save the final state to this .json.")
    ] = None,
    ledger: Annotated[bool, typer.Option("--ledger", help="List every change of score.")] = False,
    as_json: options.Json = False,
) -> None:
    """Play a movie and explain its score."""
    from tetrace.research import playback

    game = playback.replay(movie, extra=extra, trace=trace)
    if save:
        game.save(save)
    if as_json:
        output.as_json(report.game_json(game))
    else:
        report.print_game(game, ledger=ledger)
