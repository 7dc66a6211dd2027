"""Options that several commands share, so that each has one name and one meaning."""

import json
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from tetrace.errors import TetraceError, quote

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
VariantId = Annotated[
    str, typer.Argument(metavar="ID", help="A variant's id, or the path of your own .toml file.")
]
Variant = Annotated[
    str | None,
    typer.Option(
        "--variant", metavar="ID", help="Play under this variant, whatever the file says."
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change one of the variant's switches."),
]
Extra = Annotated[
    int | None,
    typer.Option(
        "--extra",
        metavar="N",
        help="Idle frames after the movie. Default: until its last piece is scored.",
    ),
]
Device = Annotated[str, typer.Option("--device", help="cpu, or cuda for an NVIDIA GPU.")]
TapRate = Annotated[
    float | None,
    typer.Option(metavar="HZ", help="The most presses a second of each thumb, such as 12.5."),
]
Das = Annotated[
    bool, typer.Option("--das", help="Press Left and Right only once each, and hold them.")
]
Reaction = Annotated[
    int, typer.Option(metavar="N", help="Frames of play before the buttons can change.")
]
Threads = Annotated[int | None, typer.Option("--threads", help="Threads. Default: all cores.")]
Level = Annotated[int | None, typer.Option("--level", help="The level to start on.")]


def number(text: str | int) -> int:
    """A parser for numbers as people copy them, also from tetrace's own output: 12345 or 12,345."""
    if not re.fullmatch(r"[0-9]{1,19}|[0-9]{1,3}([,_][0-9]{3}){1,5}", str(text).strip()):
        raise typer.BadParameter(f"{quote(text)}: give a whole number, such as 12345 or 12,345")
    return int(str(text).replace(",", ""))


def output_file(*endings: str) -> Callable[[str | None], str | None]:
    """A callback for an option that names a file to write: it refuses any other ending."""

    def check(path: str | None) -> str | None:
        if path is not None and endings and not path.lower().endswith(endings):
            raise TetraceError(f"{path}: name it {' or '.join(endings)}")
        return path

    return check


def picture(help: str) -> Any:
    """The option `-o` of a command that draws one picture."""
    return typer.Option(
        "--output", "-o", metavar="OUT.png", help=help, callback=output_file(".png")
    )


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """The switches of `--set`. A value is JSON (`3`, `true`, `[1, 2]`) or else plain text."""
    settings: dict[str, Any] = {}
    for pair in pairs or []:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not name:
            raise TetraceError(f"--set {quote(pair)}: write it as NAME=VALUE")
        try:
            value = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        except (ValueError, RecursionError):
            value = text
        if isinstance(value, float) and "." not in text:  # hex digits such as 1234E5
            value = text
        settings[name.replace("-", "_")] = value
    return settings
