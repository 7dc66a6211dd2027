"""`tetrace view`."""

from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand, MovieFile, movie_options

COMMAND_CLASS = MovieCommand


def view(
    context: typer.Context,
    file: MovieFile,
    out: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT", help="The .html file to write.")
    ],
    frames: Annotated[
        str | None,
        typer.Option(metavar="A-B", help="Only this range. A page holds up to 250,000 frames."),
    ] = None,
    extra: options.Extra = None,
    as_json: options.Json = False,
) -> None:
    """Write one web page that plays a movie, with its score chart and ledger. It works offline."""
    from tetrace.tools.viewer import viewer

    movie = movie_options(context).read(file)
    page = viewer.view(movie, out, frames=frames, extra=extra)
    first, last = page.frames[0], page.frames[-1]
    if as_json:
        facts = {
            "variant": page.game.variant.id,
            "output": out,
            "first_frame": first,
            "last_frame": last,
        }
        output.as_json(facts | {"bytes": page.size} | report.verdict_json(page.game))
        return
    output.say(f"Wrote {out}: frames {first:,} to {last:,}, {page.size / 1000:,.0f} kB")
    report.warn_of_doubts(page.game)
