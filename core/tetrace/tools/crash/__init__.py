"""The odds that a clear crashes the game, or sets off confetti."""

from tetrace.tools.crash.odds import ClearOdds, CrashTable, crash_odds, safe_clears

__all__ = ["ClearOdds", "CrashTable", "crash_odds", "safe_clears"]
