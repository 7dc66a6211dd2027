"""`tetrace search`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import INTERRUPTED, options, output
from tetrace.cli.movie_options import GameSeedCommand
from tetrace.cli.position import Frame, PositionSource, find_position
from tetrace.files import refuse_overwrite

if TYPE_CHECKING:
    from tetrace.runtime.position import Position
    from tetrace.tools.search.search import Found

COMMAND_CLASS = GameSeedCommand
NOT_FOUND = 1


def _start(position: "Position") -> dict[str, Any]:
    """The keywords of `search` for a position. A level alone is one to choose in the menus."""
    from tetrace.game import Game

    movie = position.movie
    if movie is None:
        return {"position": Game(position.stepper)}
    if movie.format or movie.supplied or set(movie.start) - {"level"}:
        return {"position": movie}
    return {"position": movie.variant, "settings": movie.settings, **dict(movie.start)}  # type: ignore[arg-type]


def search(
    context: typer.Context,
    goal: Annotated[
        str,
        typer.Argument(
            metavar="GOAL", help="maxout, b-type, score=N, or lines=N for N more lines."
        ),
    ],
    source: PositionSource = None,
    frame: Frame = None,
    out: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="The best movie so far: .fm2 or .bk2 from power-on, or .csv from anywhere.",
        ),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="N", help="The time budget. Default: 60, or none with --width."),
    ] = None,
    width: Annotated[
        int | None,
        typer.Option(metavar="N", help="The widest beam. Default: as wide as the time allows."),
    ] = None,
    search_seed: Annotated[
        int, typer.Option("--seed", metavar="N", help="The same seed and width repeat a search.")
    ] = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> int:
    """Search for the buttons that reach a goal in the fewest frames.

    Without a position it starts at power-on, and takes --level and --set height=N from the menus.
    """
    from tetrace.formats.typed import spell_buttons
    from tetrace.runtime.playback import doubts
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.search import search as searching
    from tetrace.tools.search.goals import goal_name

    position = find_position(context, source, frame)
    if position.movie:
        refuse_overwrite(position.movie.source, out)
    found: list[Found] = []

    def improved(best: "Found") -> None:
        found.append(best)
        print(
            f"{best.seconds:6.1f} s: frame {best.frames:,}, width {best.width:,}", file=sys.stderr
        )

    status = 0
    try:
        limits = {"seconds": seconds, "width": width, "seed": search_seed, "threads": threads}
        keywords: dict[str, Any] = _start(position) | limits | {"output": out, "improved": improved}
        searching.search(goal, progress=True, **keywords)
    except KeyboardInterrupt:
        status = INTERRUPTED
    name = goal_name(goal)
    if not found:
        if as_json:
            output.as_json({"goal": name, "frames": None, "output": None})
        else:
            output.say(f"No way to {name} was found; more time or a wider beam may find one")
        return status or NOT_FOUND

    best, game = found[-1], found[-1].game
    buttons = None if out else spell_buttons(best.buttons)
    if as_json:
        facts = {"goal": name, "variant": game.variant.id, "frames": best.frames, "output": out}
        facts |= {
            "score": game.score,
            "lines": game.lines,
            "level": game.level,
            "exact": game.exact,
        }
        facts |= {"width": best.width, "seed": best.seed, "seconds": round(best.seconds, 1)}
        output.as_json(facts | {"buttons": buttons})
    else:
        output.say(
            f"{name} on frame {best.frames:,}: score {game.score:,}, lines {game.lines:,}, "
            f"level {game.level} (--width {best.width} --seed {best.seed})"
        )
        output.say(f"Wrote {out}" if buttons is None else buttons)
    for doubt in doubts(stepper_of(game)):
        output.warn(doubt)
    return status
