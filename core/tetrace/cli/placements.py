"""`tetrace placements`."""

from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand
from tetrace.cli.position import Frame, PositionSource, find_position

COMMAND_CLASS = MovieCommand


def placements(
    context: typer.Context,
    source: PositionSource = None,
    frame: Frame = None,
    tap_rate: options.TapRate = None,
    das: options.Das = False,
    reaction: options.Reaction = 0,
    opposites: Annotated[
        bool, typer.Option("--opposites", help="Allow Left and Right together, as a TAS does.")
    ] = False,
    pauses: Annotated[
        bool, typer.Option("--pauses", help="Allow a pause between taps, as a TAS does.")
    ] = False,
    out: Annotated[str | None, options.picture("Draw them all.")] = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """List every place that a piece can reach, tucks and spins included, with the buttons."""
    from tetrace.formats.typed import spell_buttons
    from tetrace.game import Game
    from tetrace.tools.placements import placements as research

    position = find_position(context, source, frame)
    found = research.placements(
        Game(position.stepper),
        tap_rate=tap_rate,
        das=das,
        reaction=reaction,
        opposites=opposites,
        pauses=pauses,
        threads=threads,
    )
    if out is not None:
        from tetrace.render.saving import save_png

        save_png(found.image(), out)
    if as_json:
        listed = [vars(each) | {"buttons": spell_buttons(each.buttons)} for each in found]
        facts = {name: getattr(found, name) for name in ("variant", "piece", "complete", "limit")}
        output.as_json(facts | {"placements": listed} | report.verdict_json(position.stepper))
        return

    title, headings, rows = research.table_of(found)
    output.say(title)
    output.table(headings, rows)
    if out is not None:
        output.say(f"Wrote {out}")
    if found.limit:
        output.warn(found.limit)
    report.warn_of_doubts(position.stepper)
