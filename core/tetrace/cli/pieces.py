"""`tetrace pieces`."""

import itertools
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output
from tetrace.cli.movie_options import MovieCommand, movie_options
from tetrace.errors import TetraceError

if TYPE_CHECKING:
    from tetrace.formats.movie import Movie
    from tetrace.tools.pieces.pieces import Pieces

_USUAL = "usual"  # as the goals of --splits


class PiecesCommand(MovieCommand):
    """typer has no option whose value may be left out, as that of `--splits` may."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = [
            f"{word}={_USUAL}" if word == "--splits" and following.startswith("-") else word
            for word, following in itertools.pairwise([*args, "-"])
        ]
        return list(super().parse_args(ctx, filled))


COMMAND_CLASS = PiecesCommand


def _json(found: "Pieces") -> dict[str, Any]:
    lists = {name: getattr(found, name) for name in ("pieces", "splits", "sections")}
    return {
        "variant": found.variant,
        **{name: [row._asdict() for row in rows] for name, rows in lists.items()},
        "exact": found.exact,
        "warnings": found.warnings,
    }


def _summary(found: "Pieces") -> str:
    def total(name: str) -> int:
        return sum(getattr(piece, name) or 0 for piece in found)

    parts = [f"{len(found):,} pieces", f"{total('cleared'):,} lines", f"{total('burn'):,} burned"]
    if droughts := [piece.drought for piece in found if piece.drought is not None]:
        parts.append(f"longest drought {max(droughts):,}")
    if any(piece.lost is not None for piece in found):
        parts.append(f"{total('lost'):,} frames lost in falls")
    if any(piece.fall is not None for piece in found):
        parts.append(f"{total('manipulation'):,} frames of manipulation")
    return f"{found.variant}: {', '.join(parts)}"


def _print(found: "Pieces", listed: bool) -> None:
    from tetrace.tools.pieces import tables

    shown = [(listed and found.pieces, tables.of_pieces), (found.splits, tables.of_splits)]
    for rows, table in [*shown, (found.sections, tables.of_sections)]:
        if rows:
            output.table(*table(rows))  # type: ignore[operator]
            output.say()
    output.say(_summary(found))
    if found.sections:
        last = found.sections[-1]
        side = "behind" if last.running > 0 else "ahead of"
        lead = f"{abs(last.running):,} frames {side}" if last.running else "level with"
        output.say(f"At {last.goal} it is {lead} the other run.", "bold")
    for doubt in found.warnings:
        output.warn(doubt)


def pieces(
    context: typer.Context,
    run: Annotated[
        str, typer.Argument(metavar="RUN", help="A movie, a trace, or a capture (.ngf).")
    ],
    against: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="Set it beside this run, by lines cleared."),
    ] = None,
    splits: Annotated[
        str | None,
        typer.Option(
            metavar="[GOALS]",
            help="The times to goals such as lines=100,score=300000,maxout,b-type.",
        ),
    ] = None,
    every: Annotated[
        int, typer.Option(metavar="N", help="The lines in each section of --against.")
    ] = 10,
    chart: Annotated[
        str | None, typer.Option(metavar="OUT", help="Draw the running difference in this .png.")
    ] = None,
    game: Annotated[
        int | None, typer.Option(metavar="N", help="Only this game: from 1, or a capture's id.")
    ] = None,
    no_lost: Annotated[
        bool, typer.Option("--no-lost", help="Skip the search for each piece's quickest way.")
    ] = False,
    extra: options.Extra = None,
    as_json: options.Json = False,
) -> None:
    """A row for each piece, a run's splits, or where it loses time to another."""
    from tetrace.formats.ngf import is_ngf
    from tetrace.tools.pieces.pieces import pieces as find

    if chart is not None and (against is None or not chart.lower().endswith(".png")):
        raise TetraceError("--chart needs --against, and a name that ends in .png")
    given = movie_options(context)

    def read(path: str) -> "Movie | str":
        return path if is_ngf(path) else given.read(path)

    has_options = any(value not in (None, (), []) for value in vars(given).values())
    if has_options and all(is_ngf(path) for path in (run, against or run)):
        raise TetraceError(f"{run}: a capture is not played, so it takes no options of a movie")

    listed = against is None and splits is None
    found = find(
        read(run),
        against=None if against is None else read(against),
        splits=None if splits == _USUAL else splits,
        every=every,
        game=game,
        lost=not no_lost and (listed or as_json),
        extra=extra,
        progress=True,
    )
    if chart is not None:
        from tetrace.render.saving import save_png

        save_png(found.chart(), chart)
    if as_json:
        output.as_json(_json(found))
    else:
        _print(found, listed)
