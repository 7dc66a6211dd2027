"""`tetrace crash`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand, movie_options
from tetrace.cli.position import DEFAULT_VARIANT, Frame, find_position
from tetrace.errors import TetraceError

if TYPE_CHECKING:
    from tetrace.tools.crash.odds import CrashTable

COMMAND_CLASS = MovieCommand

# At the cap these three stand for all: 1 to 6 points cost the same, and so do 7 to 16.
_SOFT_DROPS = (0, 1, 7)
_Source = Annotated[
    str | None,
    typer.Argument(
        metavar="[ID|POSITION]",
        help="A variant, for its table; or a movie or saved game, for the clears that are safe.",
    ),
]


def _number(name: str, help: str) -> Any:
    return typer.Option(name, parser=options.number, metavar="N", help=help)


def _refuse(given: Mapping[str, Any], why: str) -> None:
    for name, value in given.items():
        if value is not None and value is not False:
            raise TetraceError(f"--{name.replace('_', '-')} cannot be used with {why}")


def _is_variant(source: str) -> bool:
    """An id or a variant file, and not a movie, a saved game or a fumen."""
    is_word = re.fullmatch(r"[\w-]+(\.[0-9]+)?(@[0-9]+)?", source) is not None
    return source.lower().endswith(".toml") or (is_word and not Path(source).exists())


def crash(
    context: typer.Context,
    source: _Source = None,
    frame: Frame = None,
    clear: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this clear: none, single, double, triple, tetris."),
    ] = None,
    soft_drop: Annotated[
        int | None, _number("--soft-drop", "Soft-drop points with the clear.")
    ] = None,
    preview: Annotated[
        bool | None, typer.Option("--preview/--no-preview", help="Whether the next piece is shown.")
    ] = None,
    tenth: Annotated[
        bool, typer.Option("--tenth", help="It is the 10th, 20th... clear of its size.")
    ] = False,
    every: Annotated[
        bool, typer.Option("--all", help="Every soft drop and preview, and the safe rows too.")
    ] = False,
    lines: Annotated[int | None, _number("--lines", "With --level: the position to judge.")] = None,
    score: Annotated[int | None, _number("--score", "The score. Default: 999,999.")] = None,
    out: Annotated[str | None, options.picture("Draw the chart.")] = None,
    as_json: options.Json = False,
) -> None:
    """Give the odds that a clear crashes the NES game, by level or for one position."""
    from tetrace.game import Game, new
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.crash import odds as tool

    given = movie_options(context).keywords()
    variant, level = given["variant"] or DEFAULT_VARIANT, given["level"]
    if source is not None and _is_variant(source):
        _refuse({"variant": given["variant"]}, f"the variant {source}")
        variant, source = source, None
    of_tables = {"clear": clear or None, "tenth": tenth, "all": every}
    points = tool.CAP if score is None else score
    of_new_games = ("variant", "settings", "level", "seed", "board", "pieces")
    of_movies = {name: given[name] for name in given if name not in of_new_games} | {"frame": frame}
    table: CrashTable

    if source is not None:
        shown = {"preview" if preview else "no_preview": None if preview is None else True}
        _refuse(
            {**of_tables, **shown, "lines": lines, "score": score}, "a position, which decides it"
        )
        stepper = find_position(context, source, frame).stepper
        table = tool.safe_clears(Game(stepper), soft_drop=soft_drop or 0)
    elif lines is not None:
        _refuse(of_tables | of_movies, "--lines, which judges all five clears of a new game")
        if level is None:
            raise TetraceError("--lines needs --level")
        start = {name: given[name] for name in ("level", "seed", "board")}
        dealt = given["pieces"] and given["pieces"] * 2  # the piece in play, and a next one
        game = new(
            variant, **start, pieces=dealt, lines=lines, score=points, settings=given["settings"]
        )
        stepper = stepper_of(game)
        if preview is False:
            stepper.compiled = False  # one frame is not worth a compile
            game.step("S")
        table = tool.safe_clears(game, soft_drop=soft_drop or 0)
    else:
        of_games = {name: given[name] for name in ("seed", "board", "pieces")}
        _refuse(of_games | of_movies, "the table; name a position, or give --lines")
        stepper = stepper_of(new(variant, settings=given["settings"]))  # for the rules' verdict
        all_set_ups = every or level is not None
        table = tool.crash_odds(
            variant,
            level=tool.LEVELS if level is None else level,
            clear=[name.lower() for name in clear] if clear else tool.CLEARS,
            soft_drop=_SOFT_DROPS[: 3 if all_set_ups else 1] if soft_drop is None else soft_drop,
            preview=(True, False)[: 2 if all_set_ups else 1] if preview is None else preview,
            tenth=tenth,
            score=points,
            settings=given["settings"],
        )

    if out is not None:
        from tetrace.render.saving import save_png

        save_png(table.image(), out)
    if as_json:
        rows = [vars(row) | {"safe": row.safe} for row in table]
        verdict = report.verdict_json(stepper)
        output.as_json({"variant": table.variant, "score": table.score, "rows": rows, **verdict})
        return
    is_position = source is not None or lines is not None
    listed = [row for row in table if is_position or every or level is not None or not row.safe]
    title, headings, cells = tool.table_of(table, listed)
    output.say(title)
    if listed:
        output.table(headings, cells)
    if is_position:
        output.say(f"Safe now: {', '.join(row.clear for row in table if row.safe) or 'nothing'}")
    if len(listed) < len(table):
        output.say(
            f"All{' else' * bool(listed)} is safe with this soft drop and preview; "
            "--all or --level N gives the others."
        )
    if out is not None:
        output.say(f"Wrote {out}")
    report.warn_of_doubts(stepper)
