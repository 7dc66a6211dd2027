"""The summary of a played game, as text and as JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tetrace.cli import output

if TYPE_CHECKING:
    from tetrace.engine.parts.ledger import Entry
    from tetrace.game import Game
    from tetrace.tools.replay.summary import GameSummary

_MOST_WARNINGS_SHOWN = 3


def entry_json(entry: "Entry") -> dict[str, Any]:
    """A ledger entry under its JSON keys."""
    return {key: getattr(entry, key) for key in ("frame", "reason", "points", "quirk", "banked")}


def game_json(game: "Game") -> dict[str, Any]:
    """Everything that `print_game` shows, and the ledger."""
    from tetrace.runtime import playback
    from tetrace.runtime.stepper import stepper_of
    from tetrace.tools.replay.summary import summarise

    plain = ("score", "uncapped_score", "banked", "lines", "level", "over", "exact")
    return {
        "variant": game.variant.id,
        "frames": game.frame,
        "seconds": round(game.frame / game.variant.frame_rate, 3),
        **{key: getattr(game, key) for key in plain},
        "caveat": playback.caveat(stepper_of(game)),
        "warnings": [{"frame": entry.frame, "reason": entry.reason} for entry in game.warnings],
        "games": [asdict(summary) for summary in summarise(game)],
        "ledger": [entry_json(entry) for entry in game.ledger],
    }


def _facts(summary: "GameSummary", game: "Game") -> list[tuple[str, str]]:
    from tetrace.tools.replay.summary import clock

    def moment(frame: int) -> str:
        played = game.variant.machine.frames_through(frame)
        return f"frame {frame:,} ({clock(played / game.variant.frame_rate)})"

    score = f"{summary.score:,}"
    if summary.uncapped_score != summary.score:
        score += f" (uncapped {summary.uncapped_score:,})"
    if summary.banked:
        score += f", and {summary.banked:,} in the bank"
    span = f"{summary.first_frame:,} to {summary.last_frame:,} ({clock(summary.seconds)})"
    clears = ", ".join(f"{name} {count}" for name, count in summary.clears.items())
    facts = [("Frames", span), ("Score", score), ("Lines", f"{summary.lines:,}")]
    facts += [("Level", str(summary.level)), ("Clears", clears)]
    if summary.max_out_frame is not None:
        facts.append(("Max-out", moment(summary.max_out_frame)))
    if summary.ending:
        facts.append((summary.ending.capitalize(), moment(summary.last_frame)))
    for name, points in summary.quirks.items():
        facts.append(("Quirk", f"{name}: {points:+,} points" if points else f"{name}: no points"))
    return facts


def print_game(game: "Game", *, ledger: bool = False) -> None:
    """Each game played, then whatever limits how far the result can be trusted."""
    from tetrace.tools.replay.summary import clock, summarise

    variant = game.variant
    length = f"{game.frame:,} frames, {clock(game.frame / variant.frame_rate)}"
    output.say(f"{variant.name} [{variant.id}]: {length}", "bold")
    games = summarise(game)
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
        for entry in game.ledger:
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
