"""`tetrace replay`."""

from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand, MovieFile, movie_options

COMMAND_CLASS = MovieCommand


def replay(
    context: typer.Context,
    file: MovieFile,
    extra: options.Extra = None,
    trace: Annotated[
        str | None,
        typer.Option(metavar="OUT", help="Write every frame's state to this .csv, .xz or .gz."),
    ] = None,
    save: Annotated[
        str | None,
        typer.Option(metavar="OUT", help="Save the final state to this .json."),
    ] = None,
    ledger: Annotated[bool, typer.Option("--ledger", help="List every change of score.")] = False,
    as_json: options.Json = False,
) -> None:
    """Play a movie and explain its score."""
    from tetrace.tools.replay.replay import replay as replay_movie

    movie = movie_options(context).read(file)
    game = replay_movie(movie, extra=extra, trace=trace)
    if save:
        game.save(save)
    if as_json:
        output.as_json(report.game_json(game, movie))
    else:
        report.print_game(game, movie, ledger=ledger)
