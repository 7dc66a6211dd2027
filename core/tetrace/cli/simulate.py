"""`tetrace simulate`."""

import time
from contextlib import nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output
from tetrace.errors import TetraceError, quote

if TYPE_CHECKING:
    from tetrace.tools.simulation.estimates import Estimate, Spread
    from tetrace.tools.simulation.simulation import Simulation


def _option(panel: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, **more)


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value


def _json(simulation: "Simulation") -> dict[str, Any]:
    keys = ("games", "frames", "unfinished", "warned", "measures", "piece_shares", "next_piece")
    return {
        "variant": simulation.variant.id,
        **{key: _plain(getattr(simulation, key)) for key in (*keys, "droughts", "quirks")},
        "crashed": simulation.crashed,
        "crash_levels": simulation.crash_levels,
        "exact": simulation.exact,
        "caveat": simulation.caveat,
    }


def _interval(estimate: "Estimate", style: str) -> str:
    value, low, high = estimate
    return f"{value:{style}}" + ("" if low is None else f" ({low:{style}} to {high:{style}})")


def _tables(spreads: "dict[str, Spread]") -> None:
    """The averages, then the extremes: together they would not fit a terminal."""
    averages, extremes = [], []
    for name, spread in spreads.items():
        fine = ",.1f" if abs(spread.mean.value) < 1000 else ",.0f"
        fine, whole = (".1%", ".1%") if name == "tetris_rate" else (fine, ",.0f")
        label = name.replace("_", " ")
        averages.append([label, _interval(spread.mean, fine), _interval(spread.median, whole)])
        extremes.append([label, *(f"{spread.percentiles[at]:{whole}}" for at in (0, 5, 95, 100))])
    output.table(["", "Mean", "Median"], averages)
    output.say()
    output.table(["", ">Least", ">5%", ">95%", ">Most"], extremes)


def _print_crashes(simulation: "Simulation") -> None:
    games, so_far, rows = simulation.games, 0, []
    output.say(f"{simulation.crashed:,} of {games:,} games ended in a crash:")
    for level, count in simulation.crash_levels.items():
        so_far += count
        rows.append([str(level), f"{count:,}", f"{count / games:.1%}", f"{so_far / games:.1%}"])
    output.table([">Level", ">Games", ">Share", ">By then"], rows)
    output.say()


def _print(simulation: "Simulation", seconds: float) -> None:
    from tetrace.tools.audit.audit import DROUGHT

    games, variant = simulation.games, simulation.variant
    output.say(
        f"{variant.id}: {games:,} games, {simulation.frames:,} frames, {seconds:.1f} s", "bold"
    )
    output.say()
    quirks = {f"[{name}]": spread for name, spread in simulation.quirks.items()}
    _tables({**simulation.measures, **quirks})
    output.say()
    output.say("Each piece's share of all, and which piece comes after it:")
    following = simulation.next_piece
    output.table(
        ["", "Share", *(f">{letter}" for letter in following)],
        [
            [
                letter,
                _interval(share, ".2%"),
                *(f"{e.value:.1%}" for e in following[letter].values()),
            ]
            for letter, share in simulation.piece_shares.items()
        ],
    )
    output.say()
    if simulation.crashed:
        _print_crashes(simulation)
    waits = simulation.droughts
    long = sum(waits[DROUGHT:])
    output.say(f"Droughts: {long:,} of {sum(waits):,} waits for an I took {DROUGHT}+ pieces.")
    output.say("(Round brackets) hold 95% confidence intervals. A [quirk] is in points a game.")
    if simulation.unfinished:
        output.say(f"{simulation.unfinished:,} games were cut off by --max-frames.")
    if simulation.warned:
        output.say(f"{simulation.warned:,} games raised a warning; replay one to see why.")
    if simulation.caveat:
        output.say(simulation.caveat)


def _parse_weights(pairs: list[str] | None) -> dict[str, float] | None:
    weights = {}
    for pair in pairs or ():
        name, _, number = pair.partition("=")
        try:
            weights[name.strip()] = float(number)
        except ValueError:
            raise TetraceError(f"--weight takes NAME=NUMBER, not {quote(pair)}") from None
    return weights or None


def simulate(
    variant: options.VariantId,
    games: Annotated[int, typer.Option("--games", "-n", help="How many games to play.")] = 1000,
    level: options.Level = None,
    settings: options.Settings = None,
    seed: Annotated[int, typer.Option(help="The first game's seed; the others count on.")] = 0,
    max_frames: Annotated[int, typer.Option(help="Cut off a game that lasts longer.")] = 216_000,
    player: Annotated[str, _option("Player", help="bot or random.")] = "bot",
    tap_rate: Annotated[float | None, _option("Player", help="Taps a second. Default: 12.")] = None,
    das: Annotated[bool, _option("Player", "--das", help="Hold directions, not tap them.")] = False,
    reaction: Annotated[int | None, _option("Player", help="Frames before it reacts.")] = None,
    style: Annotated[
        str | None, _option("Player", help="survival (the default) or tetris.")
    ] = None,
    no_drop: Annotated[bool, _option("Player", "--no-drop", help="Let pieces fall.")] = False,
    tucks: Annotated[bool, _option("Player", "--tucks", help="Tuck and spin pieces.")] = False,
    lookahead: Annotated[int, _option("Player", help="1 to try the next piece too.")] = 0,
    weights: Annotated[
        list[str] | None,
        _option("Player", "--weight", metavar="NAME=NUMBER", help="Weigh a feature: holes=-4."),
    ] = None,
    csv: Annotated[
        str | None, _option("Files", metavar="OUT.csv", help="Write one row a game.")
    ] = None,
    histogram: Annotated[
        str | None,
        _option(
            "Files",
            metavar="OUT.png",
            help="Draw one measure as a PNG.",
            callback=options.output_file(".png"),
        ),
    ] = None,
    measure: Annotated[
        str, _option("Files", help="What the histogram shows, such as lines.")
    ] = "score",
    movie: Annotated[
        str | None,
        _option(
            "Files",
            metavar="OUT.csv",
            help="Write the first game as a movie.",
            callback=options.output_file(".csv", ".csv.xz", ".csv.gz"),
        ),
    ] = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Play many games with a bot or random input, and report their distributions."""
    from tetrace.engine.contract.schema import Choice
    from tetrace.formats.movies import write_movie
    from tetrace.players import Bot
    from tetrace.tools.simulation import simulation
    from tetrace.tools.simulation.cluster import dask_executor
    from tetrace.variants import find

    given: dict[str, Any] = {"tap_rate": tap_rate, "reaction": reaction, "style": style}
    given = {key: value for key, value in given.items() if value is not None}
    given |= {"tucks": tucks, "lookahead": lookahead, "weights": _parse_weights(weights)}
    bot = Bot(das=das, drop=not no_drop, **given)
    if player != "bot" and bot != Bot():
        raise TetraceError("--tap-rate, --das and the bot's other options need --player bot")
    Choice(*simulation.MEASURES).parse("--measure", measure)
    began = time.perf_counter()
    with dask_executor(scheduler) if scheduler else nullcontext() as executor:
        found = simulation.simulate(
            find(variant, options.parse_settings(settings)),
            games,
            player=bot if player == "bot" else player,
            seed=seed,
            max_frames=max_frames,
            csv=csv,
            device=device,
            threads=threads,
            executor=executor,
            progress=True,
            level=level,
        )
    seconds = time.perf_counter() - began
    if histogram:
        from tetrace.render.saving import save_png

        save_png(found.histogram(measure), histogram)
    if movie:
        write_movie(found.movie(seed), movie)
    if as_json:
        output.as_json(_json(found) | {"player": asdict(bot) if player == "bot" else player})
    else:
        _print(found, seconds)
