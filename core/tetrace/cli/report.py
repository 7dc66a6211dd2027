"""The summary of a played game, and the verdict on how far it can be trusted: text and JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tetrace.cli import output

if TYPE_CHECKING:
    from tetrace.engine.parts.ledger import Entry
    from tetrace.formats.movie import Movie
    from tetrace.game import Game
    from tetrace.runtime.stepper import Stepper
    from tetrace.tools.replay.clock import Clock
    from tetrace.tools.replay.summary import GameSummary

_FIRST_WARNINGS_SHOWN = 3  # and the last, which often explains how the game ended


def verdict_json(game: "Stepper") -> dict[str, Any]:
    """The verdict of a command whose result is a picture, a position or a route."""
    return {"exact": game.exact, "warnings": game.doubts()}


def warn_of_doubts(game: "Stepper") -> None:
    """The same as that command's last lines. They go to standard error, clear of its result."""
    for doubt in game.doubts():
        output.warn(doubt)


def entry_json(entry: "Entry") -> dict[str, Any]:
    """A ledger entry under its JSON keys."""
    return {key: getattr(entry, key) for key in ("frame", "reason", "points", "quirk", "banked")}


def game_json(game: "Game", movie: "Movie") -> dict[str, Any]:
    """Everything that `print_game` shows, and the ledger."""
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.replay.clock import Clock
    from tetrace.tools.replay.summary import goal, last_input, summarise

    stepper = stepper_of(game)
    clock, last, reached = Clock(movie, stepper), last_input(movie, stepper), goal(stepper)
    totals = ("score", "uncapped_score", "banked", "lines", "level", "over", "crash", "exact")
    return {
        "variant": game.variant.id,
        "frames": game.frame,
        "seconds": clock.between(0, stepper.last_row),
        "last_input": last,
        "last_input_seconds": None if last is None else clock.between(0, last),
        "goal": reached and reached.frame,
        "goal_seconds": reached and clock.between(0, reached.frame),
        **{key: getattr(game, key) for key in totals},
        "caveat": stepper.caveat,
        "warnings": [{"frame": entry.frame, "reason": entry.reason} for entry in game.warnings],
        "games": [asdict(summary) for summary in summarise(movie, stepper)],
        "ledger": [entry_json(entry) for entry in game.ledger],
    }


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _time(seconds: float | None, form: str = " ({})") -> str:
    from tetrace.tools.replay.clock import spell_time

    return "" if seconds is None else form.format(spell_time(seconds))


def _moment(frame: int, clock: "Clock") -> str:
    return f"frame {frame:,}{_time(clock.after(frame))}"


def _facts(summary: "GameSummary", clock: "Clock") -> list[tuple[str, str]]:
    score = f"{summary.score:,}"
    if summary.uncapped_score != summary.score:
        score += f" (uncapped {summary.uncapped_score:,})"
    if summary.banked:
        score += f", and {summary.banked:,} in the bank"
    span = f"{summary.first_frame:,} to {summary.last_frame:,}{_time(summary.seconds)}"
    clears = ", ".join(f"{name} {count}" for name, count in summary.clears.items())
    facts = [("Frames", span), ("Score", score), ("Lines", f"{summary.lines:,}")]
    facts += [("Level", str(summary.level)), ("Clears", clears)]
    if summary.max_out_frame is not None:
        facts.append(("Max-out", _moment(summary.max_out_frame, clock)))
    if summary.crash_frame is not None:
        facts.append(("Crash", f"{_moment(summary.crash_frame, clock)}: {summary.ending}"))
    elif summary.ending:
        facts.append((_capital(summary.ending), _moment(summary.last_frame, clock)))
    for name, points in summary.quirks.items():
        worth = f"{points:+,} point{'s' * (abs(points) != 1)}" if points else "no points of its own"
        facts.append(("Quirk", f"{name}: {worth}"))
    return facts


def print_game(game: "Game", movie: "Movie", *, ledger: bool = False) -> None:
    """Each game played, and then the verdict."""
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.replay.clock import Clock
    from tetrace.tools.replay.summary import goal, last_input, summarise

    variant, stepper = game.variant, stepper_of(game)
    clock = Clock(movie, stepper)
    length = f"{game.frame:,} frames{_time(clock.after(stepper.last_row), ', {}')}"
    output.say(f"{variant.name} [{variant.id}]: {length}", "bold")
    if (last := last_input(movie, stepper)) is not None:
        output.say(f"Last input: {_moment(last, clock)}")
    if reached := goal(stepper):
        output.say(f"Goal ({reached.reason}): {_moment(reached.frame, clock)}")
    games = summarise(movie, stepper)
    for number, summary in enumerate(games, 1):
        output.say()
        output.say(f"Game {number}: {summary.title}", "bold")
        for label, fact in _facts(summary, clock):
            output.say(f"  {label:<10} {fact}")
    if not games:
        output.say("No game was started.")
    if ledger:
        output.say()
        _print_ledger(stepper)
    output.say()
    _print_verdict(stepper)


def _print_ledger(game: "Stepper") -> None:
    from tetrace.tools.replay.tallies import fold_tallies

    total = 0
    for entry in fold_tallies(game.events):
        total += entry.points
        if entry.points or entry.banked or entry.kind == "crash":
            quirk = f" [{entry.quirk}]" if entry.quirk else ""
            output.say(f"frame {entry.frame:>9,}  score {total:>9,}  {entry}{quirk}")


def _print_verdict(game: "Stepper") -> None:
    """The warnings, and then in one line whether the result is exact, and if it is not, why."""
    warnings = game.warnings
    hidden = warnings[_FIRST_WARNINGS_SHOWN:-1]
    for entry in warnings[:_FIRST_WARNINGS_SHOWN] + warnings[_FIRST_WARNINGS_SHOWN:][-1:]:
        if hidden and entry is warnings[-1]:
            output.say(f"Warning: {len(hidden):,} more; --json lists them.")
        output.say(f"Warning: frame {entry.frame:,}: {entry.reason}.", "yellow")
    if game.exact:
        output.say(f"Frame-exact: {game.variant.id} matches recordings of the original.")
    else:
        doubts = game.doubts() or ["no recording of the original shows these very rules"]
        output.say(". ".join(["Not exact", *map(_capital, doubts)]))
