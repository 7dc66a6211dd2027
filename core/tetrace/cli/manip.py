"""`tetrace manip`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output, report
from tetrace.cli.movie_options import MovieCommand, movie_options
from tetrace.cli.position import DEFAULT_VARIANT, Frame, PositionSource, find_position
from tetrace.errors import TetraceError
from tetrace.files import make_folder, names_a_folder, will_write

if TYPE_CHECKING:
    from tetrace.runtime.position import Position
    from tetrace.tools.manip.manip import Pick

COMMAND_CLASS = MovieCommand
_BOARDS = "B-type boards"
_SHOWN = 10


PowerOn = Annotated[
    bool,
    typer.Option(
        "--power-on",
        help="Start a new game at power-on. An emulator's movie as OUT implies it.",
    ),
]


def is_new_game(position: "Position") -> bool:
    """Whether the user named no more than the menus can choose: a variant, switches and a level."""
    movie = position.movie
    return not (movie is None or movie.format or movie.supplied or set(movie.start) - {"level"})


def require_new_game(position: "Position", flag: str) -> None:
    """Refuse any other position."""
    if not is_new_game(position):
        raise TetraceError(f"{flag} starts at power-on: give only --variant, --level and --set")


def choose_b_type(context: typer.Context) -> None:
    """Add `--set mode=B` to the options of a new game that has one. `--set height` needs it."""
    from tetrace import variants

    given = movie_options(context)
    has_modes = "mode" in variants.find(given.variant or DEFAULT_VARIANT).machine.schema
    if has_modes and "mode" not in options.parse_settings(given.settings):
        given.settings = [*(given.settings or ()), "mode=B"]


def _facts(pick: "Pick") -> dict[str, Any]:
    from tetrace.formats.typed import spell_buttons

    return vars(pick) | {"buttons": spell_buttons(pick.buttons)}


def _table(picks: "tuple[Pick, ...]") -> None:
    rows = (
        (p.delay, p.piece + ("" if p.certain else "?"), ", ".join(p.methods), _facts(p)["buttons"])
        for p in picks
    )
    output.table([">delay", "piece", "by", "buttons"], rows)


def _boards(
    position: "Position", delays: int, by: str, top: int, out: str | None, as_json: bool
) -> None:
    from tetrace.errors import require_int
    from tetrace.formats.movies import write_movie
    from tetrace.formats.typed import spell_buttons
    from tetrace.game import Game
    from tetrace.runtime import playback
    from tetrace.tools.manip.boards import garbage_boards

    require_new_game(position, "--boards")
    game = Game(position.stepper)
    height = game.variant.settings.get("height", 5)
    ranked = garbage_boards(game.variant, level=game.level, height=height, delays=delays, by=by)
    best = ranked[: require_int("--top", top, 1, 1 << 20)]
    files = {} if out is None else {out: best[0]}
    if out is not None and names_a_folder(out):
        make_folder(out)
        kind = "bk2" if game.variant.machine.from_power_on else "fm2"
        files = {str(Path(out, f"board-{n}.{kind}")): each for n, each in enumerate(best, 1)}
        will_write(*files)
    first = playback.play(best[0].movie, extra=0)
    for path, each in files.items():
        write_movie(each.movie, path)

    names = ("delay", "frame", "cells", "holes", "pieces")
    rows = [
        {name: getattr(each, name) for name in names}
        | {"buttons": spell_buttons(each.movie.buttons)}
        for each in best
    ]
    if as_json:
        listed = [row | {"board": e.board.tolist()} for row, e in zip(rows, best, strict=True)]
        facts = {"variant": game.variant.id, "level": game.level, "height": height}
        output.as_json(
            facts
            | {"found": len(ranked), "boards": listed, "files": list(files)}
            | report.verdict_json(first)
        )
        return
    output.say(f"{game.variant.id}, B-type {game.level}-{height}: {len(ranked):,} starts, by {by}")
    headings = [">#", ">delay", ">frame", ">cells", ">holes", "pieces", "buttons"]
    output.table(headings, ((n, *row.values()) for n, row in enumerate(rows, 1)))
    output.say("The first:")
    for cells in best[0].board[best[0].board.any(axis=1).argmax() :]:
        output.say("  " + "".join(".#"[cell] for cell in cells))
    if files:
        output.say(f"Wrote {out}")
    report.warn_of_doubts(first)


def manip(
    context: typer.Context,
    source: PositionSource = None,
    frame: Frame = None,
    want: Annotated[
        str | None,
        typer.Option(metavar="LETTERS", help="The pieces to get, in order, such as IIO."),
    ] = None,
    buttons: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help='How to place the piece in play, such as "L . L D*40". Default: as the movie '
            "does, or else somewhere low.",
        ),
    ] = None,
    delays: Annotated[int, typer.Option(metavar="N", help="The longest delay to list.")] = 20,
    certain: Annotated[
        bool, typer.Option("--certain", help="Use only picks that the console is sure to make.")
    ] = False,
    out: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Write the movie of the route or the best board; a folder/ gets each board's.",
        ),
    ] = None,
    boards: Annotated[
        bool,
        typer.Option(
            "--boards", help="Rank B-type garbage by menu timing.", rich_help_panel=_BOARDS
        ),
    ] = False,
    by: Annotated[
        str, typer.Option(metavar="cells|holes|delay", help="The ranking.", rich_help_panel=_BOARDS)
    ] = "cells",
    top: Annotated[
        int, typer.Option(metavar="N", help="How many to show.", rich_help_panel=_BOARDS)
    ] = _SHOWN,
    power_on: PowerOn = False,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> int:
    """Show which piece each delay brings, and the cheapest way to the pieces that you want."""
    from tetrace.formats.movies import write_movie
    from tetrace.formats.typed import spell_buttons
    from tetrace.game import Game
    from tetrace.tools.manip import manip as research
    from tetrace.tools.manip.menus import first_piece, needs_power_on

    if boards and source is None:
        choose_b_type(context)
    position = find_position(context, source, frame)
    if boards:
        if want is not None or buttons is not None or certain:
            raise TetraceError("--boards cannot be used with --want, --buttons or --certain")
        _boards(position, delays, by, top, out, as_json)
        return 0
    if out is not None and want is None:
        raise TetraceError("--output writes a route, so give --want or --boards too")
    if power_on or (needs_power_on(out) and is_new_game(position)):
        require_new_game(position, "--power-on")
        position = first_piece(position.stepper.variant, position.stepper.get("level"))
    plan = position.rest if buttons is None else buttons
    found = research.manip(
        Game(position.stepper), want, buttons=plan, delays=delays, certain=certain, threads=threads
    )
    route, keys = found.route, found.buttons
    if out is not None and keys is not None:
        write_movie(position.continued(keys), out)
    status = int(want is not None and route is None)
    if as_json:
        output.as_json(
            vars(found)
            | {"picks": list(map(_facts, found.picks)), "route": route and list(map(_facts, route))}
            | {"buttons": None if keys is None else spell_buttons(keys)}
            | report.verdict_json(position.stepper)
        )
        return status

    shown = route or (() if want is not None or found.no_effect else found.picks)
    if found.no_effect:
        output.say(f"{found.variant}: {found.no_effect} ({found.picks[0].piece})")
    if route:
        delay, pieces = sum(pick.delay for pick in route), "".join(pick.piece for pick in route)
        output.say(f"{found.variant}: {pieces} for {delay:,} frame{'s' * (delay != 1)} of delay")
    elif status:
        output.say(f"{found.variant}: no way to those pieces was found: {found.failure}")
    elif shown:
        output.say(f"{found.variant}: the '{found.chosen}' piece that the coming entry chooses")
    if shown:
        _table(shown)
    if not all(pick.certain for pick in shown):
        output.say(
            "? The console may choose another piece; --certain keeps a route clear of these."
        )
    if out is not None and keys is not None:
        output.say(f"Wrote {out}")
    report.warn_of_doubts(position.stepper)
    return status
