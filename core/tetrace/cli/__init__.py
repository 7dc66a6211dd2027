"""The `tetrace` command: one thin module a subcommand, each with a function of its own name.

Those modules import the engine inside their function, so that `--help` never waits for numba.
"""

import importlib
import logging
import sys
import warnings
from typing import Annotated

import typer

from tetrace.cli import output
from tetrace.cli.command import Command, Group
from tetrace.errors import TetraceError

COMMANDS = {
    "Start here": ["demo", "play"],
    "Movies": [
        "replay",
        "verify",
        "diff",
        "convert",
        "audit",
        "fumen",
    ],
    "Pictures": [
        "snapshot",
        "view",
    ],
    "Rules and scores": [
        "variants",
        "score",
        "compare",
        "quirks",
    ],
    "Many games": ["simulate", "bench"],
    "Speedrun research": [
        "pieces",
        "placements",
        "manip",
        "possible",
        "crash",
        "resync",
        "search",
    ],
}
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tetrace {version('tetrace')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A frame-exact Tetris engine: historical versions, bugs included. Start with: tetrace demo"""


def build() -> typer.Typer:
    """The application, with every command."""
    app = typer.Typer(
        cls=Group,
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    for panel, names in COMMANDS.items():
        for name in names:
            module = importlib.import_module(f"tetrace.cli.{name}")
            kind = getattr(module, "COMMAND_CLASS", Command)
            app.command(name, cls=kind, rich_help_panel=panel)(getattr(module, name))
    return app


def main(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit status."""
    output.prepare_streams()
    notices = logging.getLogger("tetrace")
    notices.handlers = [logging.StreamHandler(sys.stderr)]
    notices.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: output.warn(str(message))
            status = build()(arguments, prog_name="tetrace", standalone_mode=False)
        print(end="", flush=True)  # a failure to write shows here, and not as Python ends
        return int(status or 0)
    except (BrokenPipeError, SystemExit):  # typer and rich exit with 1 when the reader has gone
        output.abandon()
        return PIPE_CLOSED
    except OSError as error:
        output.abandon()
        output.fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}")
    except TetraceError as error:
        output.fail(str(error))
    except MemoryError:
        output.fail("not enough memory; ask for less at once")
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except Exception as error:
        # typer does not export the class of its usage errors.
        if not hasattr(error, "format_message"):
            raise
        if message := error.format_message():
            output.fail(message)
    return BAD_INPUT
