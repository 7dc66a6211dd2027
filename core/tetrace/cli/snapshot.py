"""`tetrace snapshot`."""

from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand, MovieFile, movie_options

COMMAND_CLASS = MovieCommand


def snapshot(
    context: typer.Context,
    file: MovieFile,
    out: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .png (several frames make a contact sheet), a .gif, or a folder/ for PNGs.",
        ),
    ],
    frames: Annotated[
        list[str] | None,
        typer.Option(
            "--frame",
            "--frames",
            metavar="N|A-B",
            help="A frame or a range; may be repeated. Default: the last frame, or all for a GIF.",
        ),
    ] = None,
    events: Annotated[
        list[str] | None,
        typer.Option(
            "--event",
            metavar="NAME",
            help="Each frame with a clear, tetris, quirk, top-out, max-out, crash, warning, start "
            "or a quirk of this name; may be repeated.",
        ),
    ] = None,
    around: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Also N frames each side. Default: half a second for events in a GIF."
        ),
    ] = None,
    every: Annotated[int, typer.Option(metavar="N", help="Keep one frame in N.")] = 1,
    scale: Annotated[
        int | None, typer.Option(metavar="N", help="From 1 to 32. Default: 3, or 2 for a sheet.")
    ] = None,
    columns: Annotated[
        int | None, typer.Option(metavar="N", help="Pictures across a contact sheet.")
    ] = None,
    extra: options.Extra = None,
    as_json: options.Json = False,
) -> None:
    """Draw a movie's frames as a PNG, a contact sheet, a folder of PNGs or a GIF."""
    from tetrace.tools.snapshots import snapshots

    movie = movie_options(context).read(file)
    form, chosen, files, game = snapshots.snapshot(
        movie,
        out,
        frames=frames or (),
        events=events or (),
        around=around,
        every=every,
        scale=scale,
        columns=columns,
        extra=extra,
    )
    if as_json:
        facts = {"variant": game.variant.id, "output": out, "form": form}
        output.as_json(facts | {"frames": chosen, "files": files} | report.verdict_json(game))
        return
    what = f"{len(chosen):,} frames, from {chosen[0]:,} to {chosen[-1]:,}"
    output.say(f"Wrote {out}: {what if len(chosen) > 1 else f'frame {chosen[0]:,}'}")
    report.warn_of_doubts(game)
