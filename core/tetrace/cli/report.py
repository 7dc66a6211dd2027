"""The summary of a played game, as text and as JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tetrace.cli import output

if TYPE_CHECKING:
    from tetrace.engine.parts.ledger import Entry
    from tetrace.formats.movie import Movie
    from tetrace.game import Game
    from tetrace.tools.replay.summary import GameSummary

_MOST_WARNINGS_SHOWN = 3


def entry_json(entry: "Entry") -> dict[str, Any]:
    """A ledger entry under its JSON keys."""
    return {key: getattr(entry, key) for key in ("frame", "reason", "points", "quirk", "banked")}


def game_json(game: "Game", movie: "Movie") -> dict[str, Any]:
    """Everything that `print_game` shows, and the ledger."""
    from tetrace.runtime import playback
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.replay.summary import last_input, real_time, summarise

    stepper = stepper_of(game)
    plain = ("score", "uncapped_score", "banked", "lines", "level", "over", "exact")
    return {
        "variant": game.variant.id,
        "frames": game.frame,
        "seconds": real_time(game.variant, game.frame),
        "last_input": last_input(movie, stepper),
        **{key: getattr(game, key) for key in plain},
        "caveat": playback.caveat(stepper),
        "warnings": [{"frame": entry.frame, "reason": entry.reason} for entry in game.warnings],
        "games": [asdict(summary) for summary in summarise(movie, stepper)],
        "ledger": [entry_json(entry) for entry in game.ledger],
    }


def _moment(game: "Game", frame: int) -> str:
    from tetrace.tools.replay.summary import clock

    variant = game.variant
    seconds = variant.machine.frames_through(frame) / variant.frame_rate
    return f"frame {frame:,}" + (f" ({clock(seconds)})" if variant.has_clock else "")


def _facts(summary: "GameSummary", game: "Game") -> list[tuple[str, str]]:
    from tetrace.tools.replay.summary import clock

    score = f"{summary.score:,}"
    if summary.uncapped_score != summary.score:
        score += f" (uncapped {summary.uncapped_score:,})"
    if summary.banked:
        score += f", and {summary.banked:,} in the bank"
    span = f"{summary.first_frame:,} to {summary.last_frame:,}"
    if summary.seconds is not None:
        span += f" ({clock(summary.seconds)})"
    clears = ", ".join(f"{name} {count}" for name, count in summary.clears.items())
    facts = [("Frames", span), ("Score", score), ("Lines", f"{summary.lines:,}")]
    facts += [("Level", str(summary.level)), ("Clears", clears)]
    if summary.max_out_frame is not None:
        facts.append(("Max-out", _moment(game, summary.max_out_frame)))
    if summary.ending:
        facts.append((summary.ending.capitalize(), _moment(game, summary.last_frame)))
    for name, points in summary.quirks.items():
        worth = f"{points:+,} point{'s' * (abs(points) != 1)}" if points else "no points of its own"
        facts.append(("Quirk", f"{name}: {worth}"))
    return facts


def print_game(game: "Game", movie: "Movie", *, ledger: bool = False) -> None:
    """Each game played, then whatever limits how far the result can be trusted."""
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.replay.summary import clock, last_input, summarise
    from tetrace.tools.replay.tallies import fold_tallies

    variant, stepper = game.variant, stepper_of(game)
    length = f"{game.frame:,} frames"
    if variant.has_clock:
        length += f", {clock(game.frame / variant.frame_rate)}"
    output.say(f"{variant.name} [{variant.id}]: {length}", "bold")
    if (last := last_input(movie, stepper)) is not None:
        output.say(f"Last input: {_moment(game, last)}")
    games = summarise(movie, stepper)
    for number, summary in enumerate(games, 1):
        output.say()
        output.say(f"Game {number}: {summary.title}", "bold")
        for label, fact in _facts(summary, game):
            output.say(f"  {label:<10} {fact}")
    if not games:
        output.say("No game was started.")
    if ledger:
        output.say()
        total = 0
        for entry in fold_tallies(game.events):
            if not entry.points and not entry.banked:
                continue
            total += entry.points
            quirk = f" [{entry.quirk}]" if entry.quirk else ""
            output.say(f"frame {entry.frame:>9,}  score {total:>9,}  {entry}{quirk}")
    output.say()
    print_doubts(game)


def print_doubts(game: "Game") -> None:
    """Whether the result is exact, and if it is not, why."""
    from tetrace.runtime import playback
    from tetrace.runtime.stepper import stepper_of

    warnings = game.warnings
    for entry in warnings[:_MOST_WARNINGS_SHOWN]:
        output.say(f"Warning: frame {entry.frame:,}: {entry.reason}.", "yellow")
    if len(warnings) > _MOST_WARNINGS_SHOWN:
        output.say(f"Warning: {len(warnings) - _MOST_WARNINGS_SHOWN:,} more; --json lists them.")
    if warnings:
        output.say(f"The result is not certain from frame {warnings[0].frame:,} on.")
    elif game.exact:
        output.say(f"Frame-exact: {game.variant.id} matches recordings of the original.")
    if caveat := playback.caveat(stepper_of(game)):
        output.say(caveat)
