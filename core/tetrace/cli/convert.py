"""`tetrace convert`."""

from typing import Annotated

import typer

from tetrace.cli import output
from tetrace.cli.movie_options import MovieCommand, MovieFile, movie_options
from tetrace.cli.options import Json

COMMAND_CLASS = MovieCommand


def convert(
    context: typer.Context,
    file: MovieFile,
    out: Annotated[
        str,
        typer.Argument(
            metavar="OUT", help="The file to write: .fm2, .bk2, .csv, .csv.xz, .csv.gz."
        ),
    ],
    out_offset: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Rows to drop from OUT's start. Default: its emulator's offset."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a movie in another format, with its authors and comments."""
    from tetrace.formats.movies import write_movie

    movie = movie_options(context).read(file)
    frames = write_movie(movie, out, offset=out_offset)
    if as_json:
        output.as_json(
            {
                "output": out,
                "format": movie.format,
                "variant": movie.variant,
                "frames": frames,
                "offset": movie.offset,
                "authors": movie.authors,
                "comments": movie.comments,
                "identity": dict(movie.identity),
                "emulator": movie.emulator or None,
                "warnings": movie.doubts,
            }
        )
    else:
        game = movie.variant or movie.identity.get("title") or "an unnamed game"
        credit = f" by {', '.join(movie.authors)}" if movie.authors else ""
        output.say(f"Wrote {out}: {frames:,} frames of {game}{credit}")
