"""The score, which is counted in lines."""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.contract.moves import Move, accept
from tetrace.engine.machines.new_tetris.rules import ULTRA, Rules
from tetrace.engine.machines.new_tetris.state import HEIGHT, State
from tetrace.engine.parts.ledger import WON, Log, count_clear, note, pay, reason
from tetrace.engine.parts.squares import MODIFIERS, squares_named
from tetrace.errors import TetraceError

MOST_LINES = (1 << 31) - 1

ROWS = reason("{a:row} cleared")
TETRIS = reason("four rows with an I")
GOLD = reason("{a:row} of gold squares")
SILVER = reason("{a:row} of silver squares")


@inner
def score_rows(
    s: State, r: Rules, log: Log, rows: int, tetris: bool, gold: int, silver: int
) -> None:
    """Credit a clear. `gold` and `silver` count each square once for each row."""
    count_clear(s, log, rows)
    pay(s, log, ROWS, rows, rows)
    pay(s, log, TETRIS, wide(r.tetris_bonus) if tetris else 0)
    pay(s, log, GOLD, gold * wide(r.gold_lines), gold)
    pay(s, log, SILVER, silver * wide(r.silver_lines), silver)
    s.lines = min(s.score, MOST_LINES)
    if r.mode == ULTRA and s.score >= r.ultra_lines + r.handicap * r.handicap_lines:
        s.over = 1
        note(log, WON)


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event. `+avalanche=N` makes it a spin move after which N rows are full."""
    accept(
        move, spins=False, ends=(), soft=HEIGHT + 1, hard=HEIGHT + 1, avalanche=HEIGHT, **MODIFIERS
    )
    rows, (gold, silver) = move.rows, squares_named(move)
    if "avalanche" in move.modifiers:
        if not rows:
            raise TetraceError("an avalanche needs a piece that fills a row")
        if r.avalanche:
            rows, gold, silver = move.modifier("avalanche"), 0, 0
    if rows:
        score_rows(s, r, log, rows, rows == move.rows == 4, gold, silver)
