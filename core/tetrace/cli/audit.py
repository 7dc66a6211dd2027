"""`tetrace audit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tetrace.cli import output
from tetrace.cli.options import Json

if TYPE_CHECKING:
    from tetrace.tools.audit.audit import Audit

_MILESTONES = (19, 29, 39)  # where the speed, or a tournament's rules, change
_MOST_FLAGS_SHOWN = 20


def audit(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A NestrisChamps capture (.ngf).")],
    game: Annotated[
        int | None, typer.Option(metavar="ID", help="Which game, if the file has several.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="List every transition, drought and flag.")
    ] = False,
    as_json: Json = False,
) -> int:
    """Check a game captured from video against the rules. Exits with 1 if a record is flagged."""
    from tetrace.tools.audit.audit import audit

    report = audit(file, game=game)
    if as_json:
        output.as_json(
            {
                name: [item._asdict() for item in value] if isinstance(value, tuple) else value
                for name, value in vars(report).items()
            }
        )
    else:
        _show(report, full)
    return 1 if report.flags else 0


def _clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def _show(report: "Audit", full: bool) -> None:
    on_screen = f" ({report.shown_score:,} on screen)" * (report.shown_score != report.score)
    rows = [
        ("Score", f"{report.score:,}{on_screen}"),
        ("Lines", f"{report.lines:,}"),
        ("Level", f"{report.start_level} to {report.level}"),
        ("Time", f"{_clock(report.seconds)} in {report.records:,} records"),
        ("Clears", ", ".join(f"{name} {count}" for name, count in report.clears.items())),
        ("Tetris rate", f"{report.tetris_rate:.1%}"),
        ("Soft drops", f"{report.soft_drop_points:,} points"),
    ]
    if report.pieces is not None:
        droughts = f"{len(report.droughts)}; the longest wait for an I was {report.longest_drought}"
        rows += [("Pieces", f"{report.pieces:,}"), ("Droughts", droughts)]
    output.table(["", ""], rows)
    if transitions := [
        (step.level, step.lines, step.score, _clock(step.seconds), step.record)
        for i, step in enumerate(report.transitions)
        if full or i == 0 or step.level in _MILESTONES
    ]:
        output.say()
        output.table([">Level", ">Lines", ">Score", ">Time", ">Record"], transitions)
    if full and report.droughts:
        output.say()
        output.table([">Drought", ">Record"], (drought[::-1] for drought in report.droughts))
    output.say()
    if not report.flags:
        output.say("Every record agrees with the rules.", "green")
    shown = report.flags if full else report.flags[:_MOST_FLAGS_SHOWN]
    for flag in shown:
        until = f" to {flag.last_record}" * (flag.last_record != flag.record)
        output.say(f"Record {flag.record}{until}: {flag.message}", "yellow")
    if len(shown) < len(report.flags):
        output.say(f"... and {len(report.flags) - len(shown):,} more flags (--full)")
