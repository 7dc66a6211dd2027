"""`tetrace search`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import INTERRUPTED, options, output, report
from tetrace.cli.manip import PowerOn, choose_b_type, is_new_game, require_new_game
from tetrace.cli.movie_options import GameSeedCommand, movie_options
from tetrace.cli.position import Frame, PositionSource, find_position
from tetrace.errors import TetraceError

if TYPE_CHECKING:
    from tetrace.formats.movie import Movie
    from tetrace.runtime.position import Position
    from tetrace.tools.search.results import Found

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


def _goal_of(movie: "Movie") -> str:
    """What a movie reaches: a crash, a max-out, a win, or else its lines."""
    from tetrace.runtime import playback
    from tetrace.tools.replay.summary import goal

    game = playback.play(movie)
    if game.crash is not None:
        return "crash"
    if reached := goal(game):
        return "b-type" if reached.kind == "won" else "maxout"
    if not game.get("rows_cleared"):
        raise TetraceError(f"{movie.source}: it clears no line, so give a GOAL")
    return f"lines={game.get('rows_cleared')}"


def _clocks(found: "Found") -> str:
    held = "no input" if found.last_input is None else f"last input {found.last_input:,}"
    return f"frame {found.frames:,}, {held}"


def search(
    context: typer.Context,
    goal: Annotated[
        str | None,
        typer.Argument(
            metavar="GOAL",
            help="maxout, b-type, crash, score=N, or lines=N for N more lines. With --improve, the "
            "default is what the movie reaches.",
        ),
    ] = None,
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
    clock: Annotated[
        str,
        typer.Option(
            metavar="goal|input", help="Stop the clock at the goal, or at the last input."
        ),
    ] = "goal",
    improve: Annotated[
        str | None, typer.Option(metavar="MOVIE", help="Look for quicker ways within this movie.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="If OUT is there already, improve that.")
    ] = False,
    tap_rate: options.TapRate = None,
    das: options.Das = False,
    reaction: options.Reaction = 0,
    no_manip: Annotated[
        bool, typer.Option("--no-manip", help="Lose no time on purpose to choose pieces.")
    ] = False,
    power_on: PowerOn = False,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> int:
    """Search for the buttons that reach a goal in the fewest frames.

    Without a position the NES starts at power-on, and takes --level and --set height=N from the
    menus. So does the Game Boy, with --power-on or an OUT.bk2. With --tap-rate, --das or
    --reaction it neither pauses nor holds opposite directions.
    """
    from tetrace.formats.typed import spell_buttons
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.search import search as searching
    from tetrace.tools.search.goals import goal_name

    if improve is None:
        if goal is None:
            raise TetraceError("give a GOAL, such as maxout or lines=40, or a movie to --improve")
        name = goal_name(goal)
        if name == "b-type" and source is None:
            choose_b_type(context)
        keywords = _start(find_position(context, source, frame), power_on)
    elif source is not None or frame is not None or power_on:
        raise TetraceError("--improve takes a whole movie, and no position, --frame or --power-on")
    else:
        movie = movie_options(context).read(improve)
        name = goal_name(goal or _goal_of(movie))
        keywords = {"position": movie, "improve": True}
    keywords |= {"seconds": seconds, "width": width, "seed": search_seed, "threads": threads}
    keywords |= {"tap_rate": tap_rate, "das": das, "reaction": reaction, "manipulate": not no_manip}
    found: list[Found] = []

    def improved(best: "Found") -> None:
        found.append(best)
        whence = f"width {best.width:,}" if best.width else "as given"
        print(f"{best.seconds:6.1f} s: {_clocks(best)}, {whence}", file=sys.stderr)

    status = 0
    try:
        keywords |= {"clock": clock, "resume": resume, "output": out, "improved": improved}
        searching.search(name, progress=True, **keywords)
    except KeyboardInterrupt:
        status = INTERRUPTED
    if not found:
        if as_json:
            output.as_json({"goal": name, "frames": None, "last_input": None, "output": None})
        else:
            output.say(f"No way to {name} was found; more time or a wider beam may find one")
        return status or NOT_FOUND

    best, game = found[-1], found[-1].game
    buttons = None if out else spell_buttons(best.buttons)
    given = None if found[0].width else found[0]
    if as_json:
        facts = {"goal": name, "variant": game.variant.id, "frames": best.frames, "output": out}
        facts |= {"last_input": best.last_input, "clock": clock}
        facts |= {"given": given and {"frames": given.frames, "last_input": given.last_input}}
        facts |= {"score": game.score, "lines": game.lines, "level": game.level}
        facts |= {"width": best.width, "seed": best.seed, "seconds": round(best.seconds, 1)}
        output.as_json(facts | {"buttons": buttons} | report.verdict_json(stepper_of(game)))
    else:
        again = f" (--width {best.width} --seed {best.seed})" if best.width else ""
        output.say(
            f"{name} on {_clocks(best)}: score {game.score:,}, lines {game.lines:,}, "
            f"level {game.level}{again}"
        )
        if given:
            output.say(
                "No quicker way was found" if best is given else f"The movie had {_clocks(given)}"
            )
        output.say(f"Wrote {out}" if buttons is None else buttons)
    report.warn_of_doubts(stepper_of(game))
    return status
