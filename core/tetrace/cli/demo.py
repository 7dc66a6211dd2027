"""`tetrace demo`."""

from typing import Annotated

import typer

from tetrace.cli import options, output, report
from tetrace.cli.quirks import quirk_json

_NEXT_STEPS = (
    ("tetrace replay YOUR.fm2 --ledger", "explain every point of your own movie"),
    ("tetrace quirks bcd-soft-drop", "one quirk, with its cause and its evidence"),
    ("tetrace score nes --level 18 tetrisx43", "43 tetrises make a max-out"),
    ("tetrace compare --level 9 tetris", "one clear in every game"),
    ("tetrace variants", "the games, and how well each is known"),
)


def demo(
    out: Annotated[str, options.picture("Where to write the picture.")] = "tetrace-demo.png",
    as_json: options.Json = False,
) -> None:
    """Replay a bundled NES game, show five famous quirks, and draw them."""
    from tetrace.render.saving import save_png
    from tetrace.tools.demo.tour import tour
    from tetrace.tools.quirks.quirks import spell

    seen = tour()
    save_png(seen.image(), out)
    if as_json:
        quirks = [quirk_json(quirk) for quirk in seen.quirks]
        output.as_json(report.game_json(seen.game, seen.movie) | {"quirks": quirks, "output": out})
    else:
        report.print_game(seen.game, seen.movie)
        output.say()
        output.say("Five quirks, each played just now", "bold")
        for quirk in seen.quirks:
            own, contrast, *_ = quirk.plays
            verdict = "" if quirk.reproduced else " NOT REPRODUCED"
            output.say(f"  {quirk.title} [{quirk.name}]{verdict}")
            results = f"{spell(own.measured)}; {contrast.label}, {spell(contrast.measured)}"
            output.say(f"      {quirk.variant}{' *' if quirk.caveat else ''}: {results}")
        output.say("  * This rests partly on assumed rules: see tetrace quirks NAME")
        output.say()
        output.say(f"Wrote {out}")
        output.say()
        output.say("Try next", "bold")
        for command, about in _NEXT_STEPS:
            output.say(f"  {command:<40}{about}")
    if not all(quirk.reproduced for quirk in seen.quirks):
        raise typer.Exit(1)
