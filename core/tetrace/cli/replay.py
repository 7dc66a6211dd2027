"""`tetrace replay`."""

from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand, MovieFile, movie_options
from tetrace.files import refuse_overwrite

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
        typer.Option(
            metavar="OUT",
            help="Save the final state to this .json.",
            callback=options.output_file(),
        ),
    ] = None,
    ledger: Annotated[bool, typer.Option("--ledger", help="List every change of score.")] = False,
    as_json: options.Json = False,
) -> None:
    """Play a movie and explain its score."""
    from tetrace.tools.replay.replay import replay as replay_movie

    movie = movie_options(context).read(file)
    refuse_overwrite(movie.source, save)
    game = replay_movie(movie, extra=extra, trace=trace)
    if save:
        game.save(save)
    if as_json:
        output.as_json(report.game_json(game))
    else:
        report.print_game(game, ledger=ledger)
