"""`tetrace play`."""

from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand, movie_options
from tetrace.cli.position import DEFAULT_VARIANT, find_position
from tetrace.errors import TetraceError, quote

COMMAND_CLASS = MovieCommand


def play(
    context: typer.Context,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="ID|FILE",
            help="A variant, a movie to watch and take over, a saved game or a fumen.",
        ),
    ] = None,
    frame: Annotated[
        int | None,
        typer.Option(parser=options.number, metavar="N", help="Open the movie here, paused."),
    ] = None,
    power_on: Annotated[
        bool, typer.Option("--power-on", help="Begin in the menus, as an emulator's movie must.")
    ] = False,
    record: Annotated[
        str | None,
        typer.Option(metavar="OUT", help="Write the input to this .csv, .xz, .gz, .fm2 or .bk2."),
    ] = None,
    scale: Annotated[int | None, typer.Option(metavar="N", help="The width of a pixel.")] = None,
    key: Annotated[
        list[str] | None,
        typer.Option(metavar="CONTROL=KEY", help="Another key for a control, such as a=k."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Play in a window, with pause, frame advance, slow motion, rewind and save slots."""
    from tetrace.formats.fumen import is_fumen
    from tetrace.game import Game, new
    from tetrace.runtime.position import is_saved_game
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.play import play as tool

    given, fumen = movie_options(context), source is not None and is_fumen(source)
    if source is not None and not fumen and tool.names_a_variant(source):
        if given.variant is not None:
            raise TetraceError(f"--variant cannot be used with {source}, which is a variant too")
        given.variant, source = source, None
    if power_on:
        chosen = given.keywords()
        variant, settings = chosen.pop("variant") or DEFAULT_VARIANT, chosen.pop("settings")
        if source is not None or any(value is not None for value in (frame, *chosen.values())):
            raise TetraceError("--power-on goes with a variant and --set alone")
        start = new(variant, start="power-on", settings=settings)
    elif source is None or fumen or is_saved_game(source):
        start, frame = Game(find_position(context, source, frame).stepper), None
    else:
        start = given.read(source)  # type: ignore[assignment]

    game = tool.play(
        start, frame=frame, record=record, scale=scale, keys=dict(map(_key, key or ()))
    )
    stepper = stepper_of(game)
    if as_json:
        totals = {name: getattr(game, name) for name in ("score", "lines", "level")}
        facts = {"variant": game.variant.id, "frames": game.frame, **totals, "output": record}
        output.as_json(facts | report.verdict_json(stepper))
        return
    output.say(
        f"{game.variant.id}: score {game.score:,}, lines {game.lines:,}, level {game.level}, "
        f"after {game.frame:,} frames"
    )
    if record is not None:
        output.say(f"Wrote {record}")
    report.warn_of_doubts(stepper)


def _key(pair: str) -> tuple[str, str]:
    control, equals, name = pair.partition("=")
    if not equals:
        raise TetraceError(f"--key {quote(pair)}: write it as CONTROL=KEY, such as a=k")
    return control.strip(), name.strip()
