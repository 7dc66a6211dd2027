"""`tetrace quirks`."""

import json
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output, report
from tetrace.errors import TetraceError

if TYPE_CHECKING:
    from tetrace.tools.quirks.quirks import Play, Quirk

_WIDTH = 80
_MOST_ENTRIES_SHOWN = 6


def _play_json(play: "Play") -> dict[str, Any]:
    from tetrace.formats.typed import spell_buttons

    return {
        "label": play.label,
        "variant": play.game.variant.id,
        "settings": dict(play.movie.settings),
        "start": play.movie.start,
        "pieces": "".join(play.movie.supplied.get("pieces", ())),
        "buttons": spell_buttons(play.movie.buttons),
        "frames": play.game.frame,
        "expected": play.expected,
        "measured": play.measured,
        "ledger": [report.entry_json(entry) for entry in play.game.ledger],
    }


def quirk_json(quirk: "Quirk") -> dict[str, Any]:
    """A demonstration under its JSON keys."""
    plays = [_play_json(play) for play in quirk.plays]
    return vars(quirk) | {"reproduced": quirk.reproduced, "caveat": quirk.caveat, "plays": plays}


def _paragraph(text: str) -> None:
    for line in textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False):
        output.say(line)


def _print_play(play: "Play") -> None:
    from tetrace.tools.quirks.quirks import spell

    verdict = "as expected" if play.agrees else f"but expected {spell(play.expected)}"
    switches = (f"{name}={json.dumps(value)}" for name, value in play.movie.settings.items())
    facts = ", ".join([play.game.variant.id, *switches, f"{play.game.frame} frames"])
    output.say()
    output.say(f"{play.label[0].upper()}{play.label[1:]} ({facts})", "bold")
    told = [entry for entry in play.game.events if entry.kind not in ("start", "clear")]
    for entry in told[:_MOST_ENTRIES_SHOWN]:
        output.say(f"  frame {entry.frame:>3}  {entry}")
    if len(told) > _MOST_ENTRIES_SHOWN:
        output.say(f"  and {len(told) - _MOST_ENTRIES_SHOWN:,} more entries")
    output.say(f"  Result: {spell(play.measured)}, {verdict}")


def _print_one(quirk: "Quirk") -> None:
    from tetrace.tools.quirks.quirks import BASES

    output.say(f"{quirk.name}: {quirk.title}", "bold")
    output.say()
    _paragraph(quirk.what)
    _paragraph(f"Why: {quirk.why}")
    for source in quirk.sources:
        output.say(f"Source: {source}")
    for play in quirk.plays:
        _print_play(play)
    output.say()
    verdict = "Reproduced" if quirk.reproduced else "NOT reproduced"
    output.say(f"{verdict}. The expected result is {BASES[quirk.basis]}.", "bold")
    if quirk.caveat:
        output.say(quirk.caveat)


def _print_all(found: Sequence["Quirk"]) -> None:
    rows = [[q.name, q.variant, "yes" if q.reproduced else "NO", q.title] for q in found]
    output.table(["Name", "Shown in", "Reproduced", "What happens"], rows)
    output.say()
    good = sum(quirk.reproduced for quirk in found)
    output.say(f"{good} of {len(found)} reproduced, by playing. tetrace quirks NAME explains one.")


def quirks(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Explain this quirk, with its evidence.")
    ] = None,
    movie: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Save its movie to this .csv, .xz or .gz.")
    ] = None,
    out: Annotated[str | None, options.picture("Draw it, before and after.")] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Demonstrate the bugs and oddities of the games, by playing them."""
    from tetrace.formats.movies import write_movie
    from tetrace.tools.quirks.quirks import demonstrate, entries

    switches = options.parse_settings(settings)
    if name is None and (movie or out or switches):
        raise TetraceError("--movie, -o and --set need the NAME of one quirk")
    found = [demonstrate(each, switches) for each in (entries() if name is None else [name])]
    if movie:
        write_movie(found[0].plays[0].movie, movie)
    if out:
        from tetrace.render.saving import save_png

        save_png(found[0].image(), out)
    if as_json:
        output.as_json([quirk_json(quirk) for quirk in found])
    elif name is None:
        _print_all(found)
    else:
        _print_one(found[0])
        for path in filter(None, (movie, out)):
            output.say(f"Wrote {path}")
    if not all(quirk.reproduced for quirk in found):
        raise typer.Exit(1)
