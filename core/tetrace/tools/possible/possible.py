"""Whether a claimed score can be had: an example, a proof that it cannot, or neither.

An example is always confirmed by the calculator. A proof rests on two things: the scorer is tried
on every order of clears, and a game has no more pieces than its lines and its field have room for.
"""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tetrace import variants
from tetrace.engine.contract.moves import LIFE_LOST, Move
from tetrace.engine.contract.traits import NO_LIMIT, Loophole
from tetrace.errors import TetraceError, require_int
from tetrace.game import new
from tetrace.tools.calculator import calculator
from tetrace.tools.possible.routes import CELLS, CLEARS, PLAIN, GaveUp, Routes, pieces_for
from tetrace.tools.possible.scorer import MAX_SCORE, NONE, Range, Scorer

POSSIBLE, IMPOSSIBLE, UNDECIDED = "possible", "impossible", "undecided"
MAX_LINES = 5000  # the calculator takes no more pieces than that needs in the widest field

_SHARES = (32, 8, 2, 1)  # one piece in so many may have to earn all that it can
_EXAMPLES_TRIED = 3  # for each of them
_STOPPED_COUNTER = Loophole("a line counter that has stopped", gain=NO_LIMIT)
_ASSUMPTIONS = (
    "One game, from a score of 0, in which nothing is left over from an interrupted game.",
    "The score and the lines were read at the same moment, with every clear paid.",
    "Any order of clears and any length of drop can be played. Only the count of cells is "
    "checked, so the bounds may be wider than real play, and an example may have no board.",
)


@dataclass(frozen=True)
class Possibility:
    """What `tetrace.possible` found.

    Attributes:
        level: The starting level.
        verdict: "possible", "impossible" or "undecided".
        reason: Why, in words.
        least: No game with these lines scores less, short of the `exceptions`.
        greatest: Nor more; None if no bound is known.
        events: If it is possible, an example, for `tetrace.score`.
        exceptions: The ways in which a real game can pass those bounds.
        assumptions: What the verdict rests on.
    """

    variant: str
    score: int
    lines: int
    level: int
    verdict: str
    reason: str
    least: int
    greatest: int | None
    events: tuple[str, ...]
    exceptions: tuple[str, ...]
    assumptions: tuple[str, ...]


class _Claim:
    """One score and line count, with all that is known about games of so many lines."""

    def __init__(self, scorer: Scorer, score: int, lines: int) -> None:
        self.scorer, self.score, self.lines = scorer, score, lines
        self.routes = Routes(scorer, lines)
        r = scorer.rules
        width, height = int(r.field_width), int(r.field_height)
        self.most_pieces = (lines + height + int(r.hidden_rows)) * width // CELLS + 1
        self.spare_pieces = max(height - 2, 0) * width // CELLS  # an example may leave so many
        self.piece = scorer.piece_range(list(self.routes.levels.values()))
        fewest = 0 if scorer.counts_down else -(-lines * width // CELLS)
        self.drops = Range(fewest * self.piece.low, self.most_pieces * self.piece.high)
        self.at_cap = score == scorer.cap
        self.loopholes = list(scorer.hints.loopholes)
        if lines >= r.highest_lines and not scorer.counts_down:
            self.loopholes.append(_STOPPED_COUNTER)

    def gain(self, loophole: Loophole) -> int:
        return loophole.gain + loophole.gain_a_piece * self.most_pieces

    def bounds(self) -> tuple[int, int | None]:
        """The least and the greatest score by the calculator's events."""
        cap, goal = self.scorer.cap, self.routes.goal
        if not self.routes.whole or not goal.edges:
            return 0, cap
        least = goal.totals[CLEARS].low + self.drops.low
        greatest = goal.totals[CLEARS].high + self.drops.high
        if any(each.gain >= NO_LIMIT and each.loss >= NO_LIMIT for each in self.loopholes):
            least = 0
        least = least if cap is None else min(least, cap)
        if any(each.gain >= NO_LIMIT for each in self.loopholes):
            return least, cap
        return least, greatest if cap is None else min(greatest, cap)

    def refutation(self, loopholes: list[Loophole]) -> str | None:
        """Why no game has this score, even with the help of `loopholes`; None if one may."""
        score, cap, goal = self.score, self.scorer.cap, self.routes.goal
        loss, gain = sum(each.loss for each in loopholes), sum(map(self.gain, loopholes))
        uncapped = sum(self.gain(each) for each in loopholes if self.gain(each) < NO_LIMIT)
        if self.scorer.hints.score_is_lines and score != self.lines:
            return "the score of this game is its line count"
        if cap is not None and score > cap + uncapped:
            switch = "score_cap" in self.scorer.variant.machine.schema
            return f"the score stops at {cap:,}" + switch * ", unless score_cap=false is set"
        if not self.routes.whole:
            return None
        if not goal.edges:
            return None if gain >= NO_LIMIT else f"the game ends before {self.lines:,} lines"
        clears, stopped = goal.totals[CLEARS], cap is not None and score + loss >= cap
        wanted = Range(
            score - gain - self.drops.high, NO_LIMIT if stopped else score + loss - self.drops.low
        )
        pieces = f"{self.most_pieces:,} pieces at most can add {self.drops.high:,}"
        pieces = pieces if self.drops.high else "pieces add nothing"
        if wanted.high < clears.low:
            return f"the cheapest way to clear the lines pays {clears.low + self.drops.low:,}"
        if wanted.low > clears.high:
            return f"the richest clears pay {clears.high:,}, and {pieces}"
        with suppress(GaveUp):
            if next(self.routes.reaching(CLEARS, wanted), None) is None:
                low, high = max(wanted.low, 0), wanted.high
                span = f"{low:,}" if low == high else f"from {low:,} to {high:,}"
                return f"{pieces}, so the clears would have to pay {span}; no order of them does"
        return None

    def _pieces(self, clears: list[Move]) -> list[Move] | None:
        """The clears, each after as many pieces as it takes to fill its rows."""
        moves: list[Move] = []
        rows = 0
        for move in clears:
            rows += move.rows
            if (needed := pieces_for(self.scorer, rows, move) if move.rows else 0) is None:
                return None
            moves += [*[NONE] * max(needed - len(moves) - 1, 1 if move.rows else 0), move]
        return moves

    def _share(self, extras: list[int], missing: int, pieces: int) -> int:
        """What the first of so many pieces should earn of the points that are missing."""
        if self.at_cap:
            return max(extras)
        if pieces <= 1 and self.piece.low > 0 and missing not in extras:
            # One more piece will come, and it cannot earn less than so much.
            return max((e for e in extras if missing - e >= self.piece.low), default=0)
        # Short drops on many pieces are easier to play than long ones on a few.
        even = 2 * abs(missing) // max(pieces, 1)
        most = min(abs(missing), max(even, max(map(abs, extras)) // 3))
        return max((e for e in extras if e * missing >= 0 and abs(e) <= most), key=abs)

    def _made_up(self, moves: list[Move], missing: int) -> list[Move] | None:
        """The same pieces and maybe more, marked so that they earn `missing` points more."""
        scorer, states = self.scorer, self.scorer.start
        ending = moves[-1:] if moves and moves[-1].name == LIFE_LOST else []
        planned, marked = moves[: len(moves) - len(ending)], []
        for number, move in enumerate([*planned, *[NONE] * self.spare_pieces]):
            if number >= len(planned):
                if missing <= 0 or states[0].over:
                    break
                missing -= scorer.pay(states, {})
            if missing:
                extras = scorer.extras(states)
                extra = self._share(list(extras), missing, len(planned) - number)
                move = move._replace(marks={**move.marks, **extras[extra]})
                missing = max(missing - extra, 0) if self.at_cap else missing - extra
            if (after := scorer.after(states, move)) is None:
                return None
            states = after
            marked.append(move)
        return None if missing else marked + ending

    def _candidates(self) -> Iterator[tuple[int, list[Move]]]:
        """Orders of clears, with totals near the score: first those that leave little to drops."""
        score, grain, spread = self.score, self.scorer.grain, self.piece.high - self.piece.low
        plain = self.scorer.pay(self.scorer.start, {})
        above = NO_LIMIT if self.at_cap else 0
        for pieces in (self.most_pieces // share for share in _SHARES):
            spare = plain * min(pieces, self.spare_pieces)
            below = pieces * spread + spare
            above = max(above, pieces * (plain - self.piece.low))
            with suppress(GaveUp):
                ways = self.routes.reaching(PLAIN, Range(score - below, score + above))
                fit = (way for way in ways if above or not grain or (score - way[0]) % grain == 0)
                yield from itertools.islice(fit, _EXAMPLES_TRIED)
            if not spread and not plain:
                return

    def example(self) -> tuple[str, ...] | None:
        """Events that the calculator scores as claimed, if any can be found."""
        for points, clears in self._candidates():
            if (moves := self._pieces(clears)) is None:
                continue
            missing = max(self.score - points, 0) if self.at_cap else self.score - points
            if (marked := self._made_up(moves, missing)) is None:
                continue
            runs = itertools.groupby(map(calculator.spell_event, marked))
            counted = ((event, len(list(run))) for event, run in runs)
            events = tuple(event if n == 1 else f"{event}x{n}" for event, n in counted)
            level = int(self.scorer.start[0].level)
            with suppress(TetraceError):
                if calculator.score(self.scorer.variant, events, level=level).score == self.score:
                    return events
        return None


def possible(
    variant: variants.Name,
    score: int,
    lines: int,
    *,
    level: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **switches: Any,
) -> Possibility:
    """Judge a claimed score.

    Args:
        variant: An id, an alias or the path of a .toml file.
        score: As the game showed it.
        lines: As the game counted them. Where its count runs down or starts again: those cleared.
        level: The level that the game started on.
        settings: The variant's switches, such as `score_cap=False`.
    """
    game = new(variants.find(variant, variants.merged(settings, switches)), level=level)
    score, lines = (
        require_int("score", score, 0, MAX_SCORE),
        require_int("lines", lines, 0, MAX_LINES),
    )
    overshot = 0 < game.lines < lines < game.lines + CELLS  # the winning clear went past the goal
    claim = _Claim(Scorer(game), score, game.lines if overshot else lines)
    events = None
    if reason := claim.refutation(claim.loopholes):
        verdict = IMPOSSIBLE
    elif (events := claim.example()) is not None:
        verdict, reason = POSSIBLE, "the calculator confirms these events"
    elif claim.loopholes and claim.refutation([]):
        ways = "; or by ".join(each.text for each in claim.loopholes)
        verdict = UNDECIDED
        reason = f"ordinary clears and drops do not give it, but it might be explained by {ways}"
    else:
        verdict, reason = UNDECIDED, "no example was found, and no proof that there is none"
    least, greatest = claim.bounds()
    caveat = game.variant.caveat("scoring")
    return Possibility(
        *(game.variant.id, score, lines, game.level, verdict, reason),
        least=least,
        greatest=greatest,
        events=events or (),
        exceptions=tuple(each.text for each in claim.loopholes if _passes_bounds(each)),
        assumptions=(*_ASSUMPTIONS, *([caveat] if caveat else [])),
    )


def _passes_bounds(loophole: Loophole) -> bool:
    """Whether `bounds` leaves it out: an unlimited gain is allowed for there."""
    return loophole.gain < NO_LIMIT
