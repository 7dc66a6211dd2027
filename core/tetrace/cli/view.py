"""`tetrace view`."""

from typing import Annotated

import typer

from tetrace.cli import options, output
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
    size = len(page.html.encode())
    if as_json:
        facts = {
            "variant": page.variant,
            "output": out,
            "first_frame": first,
            "last_frame": last,
        }
        output.as_json(facts | {"bytes": size} | {"exact": page.exact, "warnings": page.warnings})
        return
    output.say(f"Wrote {out}: frames {first:,} to {last:,}, {size / 1000:,.0f} kB")
    for warning in page.warnings:
        output.warn(warning)
