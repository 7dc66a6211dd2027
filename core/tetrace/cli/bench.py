"""`tetrace bench`."""

from typing import Annotated

import typer

from tetrace.cli import options, output


def bench(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="The variants to time, or all. Default: nes-ntsc."),
    ] = None,
    level: options.Level = None,
    threads: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="Threads; may be repeated. Default: 1, and all cores."),
    ] = None,
    device: options.Device = "cpu",
    seconds: Annotated[
        float, typer.Option(min=0, max=600, help="The time to spend on each measurement.")
    ] = 1.0,
    as_json: options.Json = False,
) -> None:
    """Measure frames a second on this computer, by variant, threads and device."""
    from tetrace.runtime.devices.cpu import usable_cores
    from tetrace.tools.speed.speed import measure
    from tetrace.variants import catalogue, find

    chosen = catalogue() if ids == ["all"] else [find(name) for name in ids or ["nes-ntsc"]]
    counts = [None] if device == "cuda" else threads or sorted({1, usable_cores()})
    speeds = [
        measure(variant, level=level, device=device, threads=count, seconds=seconds)
        for variant in chosen
        for count in counts
    ]
    if as_json:
        output.as_json([speed._asdict() for speed in speeds])
    else:
        headings = ["Variant", ">Level", "Device", ">Threads", ">Million frames/s", ">Start-up"]
        rows = [
            [
                *(speed.variant, speed.level, speed.device, speed.threads or ""),
                f"{speed.frames_per_second / 1e6:,.1f}",
                f"{speed.start_seconds:.1f} s",
                "checked" if speed.checked else "WRONG",
            ]
            for speed in speeds
        ]
        output.table([*headings, "Final states"], rows)
        output.say("Random input, live frames only, the fastest pass; start-up is not counted.")
    if not all(speed.checked for speed in speeds):
        raise typer.Exit(1)
