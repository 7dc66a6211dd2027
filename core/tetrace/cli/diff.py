"""`tetrace diff`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output
from tetrace.cli.movie_options import MovieCommand, movie_options
from tetrace.errors import TetraceError

if TYPE_CHECKING:
    from tetrace.tools.traces.diff import Difference

COMMAND_CLASS = MovieCommand
_LONGEST_VALUE = 30


def _json(found: "Difference") -> dict[str, Any]:
    def sides(pair: tuple[str, str]) -> dict[str, str]:
        return dict(zip("ab", pair, strict=True))

    return {
        "same": found.same,
        "names": sides(found.names),
        "columns": found.columns,
        "frames": found.frames,
        "frame": found.frame,
        "fields": {name: sides(pair) for name, pair in found.fields.items()},
        "buttons": [{"frame": frame, **sides(pair)} for frame, pair in found.buttons.items()],
        "buttons_frame": found.buttons_frame,
        "warnings": found.warnings,
        "exact": found.exact,
    }


def _print(found: "Difference") -> None:
    from tetrace.tools.traces.diff import excerpts

    output.say(f"A: {found.names[0]}")
    output.say(f"B: {found.names[1]}")
    if found.same:
        output.say(f"They agree: {found.frames:,} frames, {len(found.columns)} columns.", "bold")
        return
    if "buttons" in found.fields:
        output.say(f"The states agree, but the buttons differ from frame {found.frame:,}.", "bold")
    elif "frames" in found.fields:
        output.say(f"They agree until one of them ends, before frame {found.frame:,}.", "bold")
    else:
        output.say(f"They part on frame {found.frame:,}.", "bold")
        if found.buttons_frame is not None:
            output.say(f"Their buttons first differ on frame {found.buttons_frame:,}.")
    output.say()
    rows = [(name, *excerpts(name, pair, _LONGEST_VALUE)) for name, pair in found.fields.items()]
    output.table(["Field", "A", "B"], rows)
    output.say()
    held = [
        (frame, a or ".", b or ".", "" if a == b else "<")
        for frame, (a, b) in found.buttons.items()
    ]
    output.table([">Frame", "Buttons of A", "Buttons of B", ""], held)


def diff(
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help="A movie or a trace.")],
    b: Annotated[
        str | None,
        typer.Argument(metavar="B", help="Another. Default: the engine, playing A's buttons."),
    ] = None,
    variant_b: Annotated[
        str | None, typer.Option(metavar="ID", help="Play B under this variant.")
    ] = None,
    settings_b: Annotated[
        list[str] | None,
        typer.Option("--set-b", metavar="NAME=VALUE", help="Change a switch for B alone."),
    ] = None,
    offset_b: Annotated[
        int | None, typer.Option(metavar="N", help="An offset for B alone.")
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Leave out a column, or buttons; may be repeated."),
    ] = None,
    out: Annotated[str | None, options.picture("Draw the two side by side.")] = None,
    scale: Annotated[int, typer.Option(metavar="N", help="The picture's, from 1 to 32.")] = 3,
    extra: options.Extra = None,
    as_json: options.Json = False,
) -> None:
    """Find the first frame on which two movies or traces part, or one movie under two variants.

    A full trace counts as recorded, unless --variant-b or --set-b has the engine play both sides.
    """
    from dataclasses import replace

    from tetrace.tools.traces import diff as tool

    read = movie_options(context).read

    def as_recorded(path: str) -> bool:
        return not (variant_b or settings_b) and bool(tool.recorded_columns(path))

    first = a if as_recorded(a) else read(a)
    if b is None and first is not a and not (variant_b or settings_b or offset_b is not None):
        raise TetraceError(
            f"{a}: nothing to compare it with: give a second file, --variant-b or --set-b"
        )
    if b is not None and as_recorded(b) and offset_b is None:
        second: Any = b
    else:
        own = {"variant": variant_b, "offset": offset_b}
        second = read(b or a, **{name: value for name, value in own.items() if value is not None})
        settings = {**second.settings, **options.parse_settings(settings_b)}
        second = replace(second, settings=settings)

    ignored = [name.strip() for names in ignore or [] for name in names.split(",")]
    found = tool.diff(first, second, ignore=ignored, extra=extra)
    if out is not None:
        from tetrace.render.saving import save_png

        save_png(found.image(scale), out)
    if as_json:
        output.as_json(_json(found) | {"output": out})
    else:
        _print(found)
        if out is not None:
            output.say()
            output.say(f"Wrote {out}")
        for warning in found.warnings:
            output.warn(warning)
    if not found.same:
        raise typer.Exit(1)
