"""The score calculator's events, turned into calls of the functions that a frame calls."""

from tetrace.engine.contract import moves
from tetrace.engine.contract.moves import LIFE_LOST, MOST_EARLIER_ROWS, STAGE_CLEAR, Move
from tetrace.engine.machines.general.choices import (
    LevelRule,
    LineCount,
    PiecePoints,
    StageRule,
)
from tetrace.engine.machines.general.drops import score_drop, score_soft_rows
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.scoring import count_wave, score_clear
from tetrace.engine.machines.general.stages import conclude, full_bonus, pay_stage
from tetrace.engine.machines.general.state import CLEAR, FALLING, STAGE_WON, TOPPED_OUT, State
from tetrace.engine.parts import clears, squares
from tetrace.engine.parts.board import PIECE_ROWS
from tetrace.engine.parts.ledger import Log, cap_score
from tetrace.errors import TetraceError

_OF_A_PIECE = {"soft", "earlier", "hard", "fall", "height", "hidden", "peeked"}


def _piece_modifiers(r: Rules) -> dict[str, int]:
    """The modifiers that a piece can carry in this game, each with its highest value."""
    height = int(r.field_height)
    drop = height - 1 + (0 if r.ceiling else PIECE_ROWS)
    hot = any(r.hot_lines[row] for row in range(height))
    modifiers = {
        "soft": r.soft_drop and drop,
        "earlier": r.soft_drop and MOST_EARLIER_ROWS,
        "hard": r.hard_drop and drop,
        "fall": (r.piece_points or r.fall_row_points) and drop,
        "height": r.piece_points == PiecePoints.HEIGHT and drop + 1,
        "hidden": r.preview_penalty and 1,
        "peeked": r.preview_penalty and 1,
        "timeout": r.levels == LevelRule.LINES_OR_TIMER,
        "b2b": bool(r.back_to_back or r.line_count == LineCount.CREDITS),
        "combo": r.combo_points and clears.MODIFIERS["combo"],
        **dict.fromkeys(("row", "middle", "top"), hot and height),
        "wave": bool(r.cascade or r.avalanche),
        **(squares.MODIFIERS if r.squares else {}),
    }
    return {name: int(most) for name, most in modifiers.items() if most}


def _full_rows(r: Rules, move: Move) -> int:
    """The rows that clear: from +row up, or up to +top, with +middle between for a triple."""
    low = move.modifier("row", 1)
    heights = set(range(low, low + move.rows))
    if "top" in move.modifiers or "middle" in move.modifiers:
        top = move.modifier("top", low + move.rows - 1)
        between = {move.modifier("middle", low + 1)} if move.rows == 3 else set(range(low + 1, top))
        heights = {low, top, *(between if move.rows > 2 else ())}
        if len(heights) != move.rows or (min(heights), max(heights)) != (low, top):
            raise TetraceError(f"+row, +middle and +top do not make {move.rows} rows in order")
        if top - low >= PIECE_ROWS and not move.modifier("wave"):
            raise TetraceError("one piece cannot reach from +row to +top")
    if heights and not 1 <= low <= max(heights) <= r.field_height:
        raise TetraceError(f"the cleared rows must be from 1 to {r.field_height}")
    return sum(1 << (int(r.hidden_rows + r.field_height) - height) for height in heights)


def _score_piece(s: State, r: Rules, move: Move, log: Log) -> int:
    if move.spin == moves.MINI_SPIN and not r.minis:
        raise TetraceError("this game has no mini T-spins")
    gold, silver = squares.squares_named(move)
    if move.spin and r.avalanche:  # the avalanche breaks them before they can pay
        gold = silver = 0
    full = _full_rows(r, move)
    clears.resume(s, move)
    count_wave(s, not move.modifier("wave"))
    if move.modifier("wave"):
        if not move.rows or move.spin or move.modifiers.keys() & _OF_A_PIECE:
            raise TetraceError("+wave is rows that clear with no piece, so no spin and no drop")
    else:
        s.preview = 0 if move.modifier("hidden", move.modifier("peeked", 1 - r.preview)) else 1
        s.previewed = s.preview | move.modifier("peeked")
        score_soft_rows(s, r, log, move.modifier("earlier"))
        s.soft_rows, s.hard_rows, s.fall_rows = 0, move.modifier("hard"), move.modifier("fall")
        score_soft_rows(s, r, log, move.modifier("soft"))
        height = move.modifier("height", r.field_height - s.fall_rows - s.soft_rows)
        score_drop(s, r, log, max(height, 1))
    if move.modifier("timeout"):
        s.level_due = s.frame
    perfect = bool(move.modifier(moves.PERFECT_CLEAR))
    return score_clear(s, r, log, full, move.spin, gold, silver, perfect)


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event of the calculator."""
    before, just_won, s.phase = s.score, s.phase == CLEAR, FALLING
    ends = [STAGE_CLEAR] if r.stages else []
    ends += [LIFE_LOST] if r.lives > 1 or r.deferred else []
    if move.name == STAGE_CLEAR and r.stages == StageRule.FLASHING_CELLS:
        whole = int(full_bonus(s, r))
        moves.accept(move, ends=ends, bonus=whole, record=1)
        pay_stage(s, r, log, move.modifier("bonus", whole), bool(move.modifier("record")))
        outcome = STAGE_WON
    elif move.name in (STAGE_CLEAR, LIFE_LOST):
        moves.accept(move, ends=ends)
        if move.name == STAGE_CLEAR and just_won:  # it only names what the lines have done
            return
        outcome = STAGE_WON if move.name == STAGE_CLEAR else TOPPED_OUT
    else:
        moves.accept(move, spins=bool(r.spins), ends=(), **_piece_modifiers(r))
        outcome = _score_piece(s, r, move, log)
        s.phase = CLEAR if outcome == STAGE_WON else FALLING
    if outcome:
        conclude(s, r, log, outcome)
    if s.score != before:
        cap_score(s, log, r.last_score, before)
