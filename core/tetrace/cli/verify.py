"""`tetrace verify`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output

if TYPE_CHECKING:
    from tetrace.tools.traces.verify import Verdict


def _json(path: str, verdict: "Verdict") -> dict[str, Any]:
    mismatch, warning = verdict.mismatch, verdict.warning
    return {
        "file": path,
        "variant": verdict.variant,
        "passed": verdict.passed,
        "frames": verdict.frames,
        "columns": verdict.columns,
        "mismatch": mismatch and mismatch._asdict(),
        "warning": warning and {"frame": warning.frame, "reason": warning.reason},
        "overrun": verdict.overrun,
        "crash": verdict.crash,
    }


def _print(path: str, verdict: "Verdict") -> None:
    if verdict.mismatch:
        output.say(f"DIFFERS  {path}: {verdict.mismatch}", "red")
    else:
        agreed = f"{verdict.frames:,} frames, {len(verdict.columns)} columns"
        if verdict.crash is not None:
            agreed += f", up to the crash on frame {verdict.crash}"
        output.say(f"ok       {path}: {agreed}")
    if verdict.warning:
        output.say(f"         warning: frame {verdict.warning.frame}: {verdict.warning.reason}")


def verify(
    traces: Annotated[list[str], typer.Argument(metavar="TRACE", help="Recordings to check.")],
    variant: options.Variant = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Compare the engine with recordings, and name the first frame and column that differ."""
    from tetrace.formats.movies import read_movie
    from tetrace.tools.traces.verify import verify

    verdicts = []
    for path in traces:
        verdict = verify(
            read_movie(path, variant=variant, settings=options.parse_settings(settings))
        )
        verdicts.append((path, verdict))
        if not as_json:
            _print(path, verdict)
    if as_json:
        output.as_json([_json(path, verdict) for path, verdict in verdicts])
    if not all(verdict.passed for _, verdict in verdicts):
        raise typer.Exit(1)
