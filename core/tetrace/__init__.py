"""tetrace: a frame-exact Tetris engine that reproduces historical versions, bugs included.

The names in `__all__` are the public interface. Each is imported on first use, so that a program
pays only for the parts that it needs.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tetrace.batch import Batch
    from tetrace.engine.parts.buttons import Button
    from tetrace.engine.parts.ledger import Entry
    from tetrace.errors import TetraceError, TetraceWarning
    from tetrace.formats.fumen import read_fumen
    from tetrace.formats.movie import Movie
    from tetrace.formats.movies import read_movie, write_movie
    from tetrace.formats.typed import parse_buttons
    from tetrace.game import Game, load, new
    from tetrace.players import Bot
    from tetrace.runtime.batch_placements import BatchPlacements
    from tetrace.tools.audit.audit import audit
    from tetrace.tools.calculator.calculator import compare, score
    from tetrace.tools.calculator.levels import compare_levels
    from tetrace.tools.crash.odds import crash_odds, safe_clears
    from tetrace.tools.fumen import to_fumen
    from tetrace.tools.manip.boards import garbage_boards
    from tetrace.tools.manip.manip import manip
    from tetrace.tools.pieces.pieces import pieces
    from tetrace.tools.placements.placements import placements
    from tetrace.tools.play.play import play
    from tetrace.tools.possible.possible import possible
    from tetrace.tools.quirks.quirks import quirks
    from tetrace.tools.replay.columns import trace
    from tetrace.tools.replay.replay import replay
    from tetrace.tools.resync.resync import resync
    from tetrace.tools.search.search import search
    from tetrace.tools.simulation.simulation import simulate
    from tetrace.tools.traces.diff import diff
    from tetrace.tools.traces.verify import verify
    from tetrace.tools.viewer.viewer import view
    from tetrace.variants import Variant, catalogue

_HOMES = {
    "Batch": "batch",
    "BatchPlacements": "runtime.batch_placements",
    "Bot": "players",
    "Button": "engine.parts.buttons",
    "Entry": "engine.parts.ledger",
    "Game": "game",
    "Movie": "formats.movie",
    "TetraceError": "errors",
    "TetraceWarning": "errors",
    "Variant": "variants",
    "audit": "tools.audit.audit",
    "catalogue": "variants",
    "compare": "tools.calculator.calculator",
    "compare_levels": "tools.calculator.levels",
    "crash_odds": "tools.crash.odds",
    "diff": "tools.traces.diff",
    "garbage_boards": "tools.manip.boards",
    "load": "game",
    "manip": "tools.manip.manip",
    "new": "game",
    "parse_buttons": "formats.typed",
    "pieces": "tools.pieces.pieces",
    "placements": "tools.placements.placements",
    "play": "tools.play.play",
    "possible": "tools.possible.possible",
    "quirks": "tools.quirks.quirks",
    "read_fumen": "formats.fumen",
    "read_movie": "formats.movies",
    "replay": "tools.replay.replay",
    "resync": "tools.resync.resync",
    "safe_clears": "tools.crash.odds",
    "score": "tools.calculator.calculator",
    "search": "tools.search.search",
    "simulate": "tools.simulation.simulation",
    "to_fumen": "tools.fumen",
    "trace": "tools.replay.columns",
    "verify": "tools.traces.verify",
    "view": "tools.viewer.viewer",
    "write_movie": "formats.movies",
}

__all__ = [
    "Batch",
    "BatchPlacements",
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
    "compare_levels",
    "crash_odds",
    "diff",
    "garbage_boards",
    "load",
    "manip",
    "new",
    "parse_buttons",
    "pieces",
    "placements",
    "play",
    "possible",
    "quirks",
    "read_fumen",
    "read_movie",
    "replay",
    "resync",
    "safe_clears",
    "score",
    "search",
    "simulate",
    "to_fumen",
    "trace",
    "verify",
    "view",
    "write_movie",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tetrace' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"tetrace.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
