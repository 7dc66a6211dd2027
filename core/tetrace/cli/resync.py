"""`tetrace resync`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tetrace.cli import options, output
from tetrace.cli.movie_options import MovieCommand, movie_options

if TYPE_CHECKING:
    from tetrace.tools.resync.resync import Resync

COMMAND_CLASS = MovieCommand


def _print_result(found: "Resync") -> None:
    lost = found.frames_lost or 0
    frames = f"{abs(lost):,} frame{'' if abs(lost) == 1 else 's'}"
    time = f"{frames} {'lost' if lost > 0 else 'won'}" if lost else "no frames won or lost"
    output.say(f"All {found.pieces:,} pieces land as in the original, with {time}.")
    if found.changed_from is None:
        output.say("The edited movie needed no mending.")
    else:
        back = (
            "" if found.rejoined is None else f", and the original's from frame {found.rejoined:,}"
        )
        output.say(f"The buttons are new from frame {found.changed_from:,}{back}.")
    if not found.edit_kept:
        output.say("The edit itself could not be kept whole.")
    if found.score != found.original_score:
        output.say(f"The score is {found.score:,}; the original's is {found.original_score:,}.")


def resync(
    context: typer.Context,
    edited: Annotated[str, typer.Argument(metavar="EDITED", help="The movie with the edit.")],
    like: Annotated[str, typer.Option(metavar="ORIGINAL", help="The movie before the edit.")],
    out: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Write the mended movie: .fm2, .bk2, .csv, .csv.xz or .csv.gz.",
            callback=options.output_file(".fm2", ".bk2", ".csv", ".csv.xz", ".csv.gz"),
        ),
    ] = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Mend an edited movie, so that it deals the same pieces to the same places as the original."""
    from tetrace.formats.movies import write_movie
    from tetrace.tools.resync import resync as tool

    read = movie_options(context).read
    found = tool.resync(read(edited), read(like), threads=threads, progress=True)
    written = None if found.movie is None else out
    if found.movie is not None and out is not None:
        write_movie(found.movie, out)
    if as_json:
        facts = {name: value for name, value in vars(found).items() if name != "movie"}
        facts["failure"] = found.failure and found.failure._asdict()
        frames = None if found.movie is None else len(found.movie)
        output.as_json({"frames": frames, "output": written, **facts})
    elif found.failure:
        output.say(f"Not mended: {found.failure}")
    else:
        _print_result(found)
        if written:
            output.say(f"Wrote {written}")
        for warning in found.warnings:
            output.warn(warning)
    if found.failure:
        raise typer.Exit(1)
