"""`tetrace search`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import INTERRUPTED, options, output, report
from tetrace.cli.manip import PowerOn, choose_b_type, is_new_game, require_new_game
from tetrace.cli.movie_options import GameSeedCommand
from tetrace.cli.position import Frame, PositionSource, find_position

if TYPE_CHECKING:
    from tetrace.runtime.position import Position
    from tetrace.tools.search.search import Found

COMMAND_CLASS = GameSeedCommand
NOT_FOUND = 1


def _start(position: "Position", power_on: bool) -> dict[str, Any]:
    """The keywords of `search` for a position. A level alone is one to choose in the menus."""
    from tetrace.game import Game

    movie = position.movie
    if power_on:
        require_new_game(position, "--power-on")
    if movie is None:
        return {"position": Game(position.stepper)}
    if not is_new_game(position):
        return {"position": movie}
    return {"position": position.stepper.variant, "power_on": power_on, **dict(movie.start)}  # type: ignore[arg-type]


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
    power_on: PowerOn = False,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> int:
    """Search for the buttons that reach a goal in the fewest frames.

    Without a position the NES starts at power-on, and takes --level and --set height=N from the
    menus. So does the Game Boy, with --power-on or an OUT.bk2.
    """
    from tetrace.formats.typed import spell_buttons
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.search import search as searching
    from tetrace.tools.search.goals import goal_name

    name = goal_name(goal)
    if name == "b-type" and source is None:
        choose_b_type(context)
    position = find_position(context, source, frame)
    found: list[Found] = []

    def improved(best: "Found") -> None:
        found.append(best)
        print(
            f"{best.seconds:6.1f} s: frame {best.frames:,}, width {best.width:,}", file=sys.stderr
        )

    status = 0
    try:
        limits = {"seconds": seconds, "width": width, "seed": search_seed, "threads": threads}
        keywords: dict[str, Any] = (
            _start(position, power_on) | limits | {"output": out, "improved": improved}
        )
        searching.search(goal, progress=True, **keywords)
    except KeyboardInterrupt:
        status = INTERRUPTED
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
        }
        facts |= {"width": best.width, "seed": best.seed, "seconds": round(best.seconds, 1)}
        output.as_json(facts | {"buttons": buttons} | report.verdict_json(stepper_of(game)))
    else:
        output.say(
            f"{name} on frame {best.frames:,}: score {game.score:,}, lines {game.lines:,}, "
            f"level {game.level} (--width {best.width} --seed {best.seed})"
        )
        output.say(f"Wrote {out}" if buttons is None else buttons)
    report.warn_of_doubts(stepper_of(game))
    return status
