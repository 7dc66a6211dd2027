"""tetrace: a frame-exact Tetris engine that reproduces historical versions, bugs included.

The names in `__all__` are the public interface. Each is imported on first use, so that a program
pays only for the parts that it needs.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tetrace.batch import Batch
    from tetrace.engine.buttons import Button
    from tetrace.engine.ledger import Entry
    from tetrace.errors import TetraceError, TetraceWarning
    from tetrace.formats.fumen import read_fumen, to_fumen
    from tetrace.formats.movie import Movie
    from tetrace.formats.movies import read_movie, write_movie
    from tetrace.formats.typed import parse_buttons
    from tetrace.game import Game, load, new
    from tetrace.players import Bot
    from tetrace.research.audit import audit
    from tetrace.research.calculator import compare, score
    from tetrace.research.diff import diff
    from tetrace.research.manip import manip
    from tetrace.research.manip.boards import garbage_boards
    from tetrace.research.placements import placements
    from tetrace.research.playback import replay
    from tetrace.research.possible import possible
    from tetrace.research.quirks import quirks
    from tetrace.research.search import search
    from tetrace.research.simulation import simulate
    from tetrace.research.verify import verify
    from tetrace.variants import Variant, catalogue

_HOMES = {
    "Batch": "batch",
    "Bot": "players",
    "Button": "engine.buttons",
    "Entry": "engine.ledger",
    "Game": "game",
    "Movie": "formats.movie",
    "TetraceError": "errors",
    "TetraceWarning": "errors",
    "Variant": "variants",
    "audit": "research.audit",
    "catalogue": "variants",
    "compare": "research.calculator",
    "diff": "research.diff",
    "garbage_boards": "research.manip.boards",
    "load": "game",
    "manip": "research.manip",
    "new": "game",
    "parse_buttons": "formats.typed",
    "placements": "research.placements",
    "possible": "research.possible",
    "quirks": "research.quirks",
    "read_fumen": "formats.fumen",
    "read_movie": "formats.movies",
    "replay": "research.playback",
    "score": "research.calculator",
    "search": "research.search",
    "simulate": "research.simulation",
    "to_fumen": "formats.fumen",
    "verify": "research.verify",
    "write_movie": "formats.movies",
}

__all__ = [
    "Batch",
    "Bot",
    "Button",
    "Entry",
    "Game",
    "Movie",
    "TetraceError",
    "TetraceWarning",
    "Variant",
    "audit",
    "catalogue",
    "compare",
    "diff",
    "garbage_boards",
    "load",
    "manip",
    "new",
    "parse_buttons",
    "placements",
    "possible",
    "quirks",
    "read_fumen",
    "read_movie",
    "replay",
    "score",
    "search",
    "simulate",
    "to_fumen",
    "verify",
    "write_movie",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tetrace' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"tetrace.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
