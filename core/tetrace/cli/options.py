"""Options that several commands share, so that each has one name and one meaning."""

import json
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
Threads = Annotated[int | None, typer.Option("--threads", help="Threads. Default: all cores.")]
Level = Annotated[int | None, typer.Option("--level", help="The level to start on.")]


def png_name(path: str | None) -> str | None:
    """A callback for options that name a picture: it refuses before any long work."""
    if path is not None and not path.lower().endswith(".png"):
        raise TetraceError(f"{path}: the picture is a PNG, so name it .png")
    return path


def picture(help: str) -> Any:
    """The option `-o` of a command that draws one picture."""
    return typer.Option("--output", "-o", metavar="OUT.png", help=help, callback=png_name)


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
