"""One claim in full: its bounds, a proof that it is false, or an example.

An example is always confirmed by the calculator. A proof rests on two things: the scorer is tried
on every order of clears, and a game has no more pieces than its lines and its field have room for.
"""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from tetrace.engine.contract.moves import LIFE_LOST, Move
from tetrace.engine.contract.traits import NO_LIMIT, Loophole
from tetrace.errors import TetraceError
from tetrace.tools.possible.exact import Exact
from tetrace.tools.possible.routes import CELLS, CLEARS, PLAIN, GaveUp, Routes, pieces_for
from tetrace.tools.possible.scorer import NONE, Range, after, pay

_SHARES = (32, 8, 2, 1)  # one piece in so many may have to earn all that it can
_EXAMPLES_TRIED = 3  # for each of them
_WRAPPED = Loophole("a score that has started again from 0", loss=NO_LIMIT)
_STOPPED_COUNTER = Loophole("a line counter that has stopped", gain=NO_LIMIT)


class Case:
    """One score, line count and starting level, with all that is known of such games."""

    def __init__(self, routes: Routes, score: int, lines: int) -> None:
        scorer = self.scorer = routes.scorer
        self.routes, self.score, self.lines = routes, score, lines
        self.level = int(routes.start.s.level)
        self.goal, self.whole, self.piece = routes.goal(lines)
        r = scorer.rules
        width, height = int(r.field_width), int(r.field_height)
        self.most_pieces = (lines + height + int(r.hidden_rows)) * width // CELLS + 1
        self.spare_pieces = max(height - 2, 0) * width // CELLS  # an example may leave so many
        fewest = 0 if scorer.counts_down else -(-lines * width // CELLS)
        self.drops = Range(fewest * self.piece.low, self.most_pieces * self.piece.high)
        self.ruled_out = False
        self.at_cap = score == scorer.cap
        self.loopholes = list(scorer.hints.loopholes)
        if lines >= r.highest_lines and not scorer.counts_down:
            self.loopholes.append(_STOPPED_COUNTER)
        richest = self.goal.totals[CLEARS].high + self.drops.high
        if (scorer.wraps_after or NO_LIMIT) < richest and not self._loses_any_amount():
            self.loopholes.append(_WRAPPED)

    def _loses_any_amount(self) -> bool:
        return any(each.loss >= NO_LIMIT for each in self.loopholes)

    def gain(self, loophole: Loophole) -> int:
        return loophole.gain + loophole.gain_a_piece * self.most_pieces

    def bounds(self) -> tuple[int, int | None]:
        """The least and the greatest score by the calculator's events."""
        cap, goal = self.scorer.cap, self.goal
        if not self.whole or not goal.edges:
            return 0, cap
        least = goal.totals[CLEARS].low + self.drops.low
        greatest = goal.totals[CLEARS].high + self.drops.high
        if any(each.gain >= NO_LIMIT and each.loss >= NO_LIMIT for each in self.loopholes):
            least = 0
        least = least if cap is None else min(least, cap)
        if any(each.gain >= NO_LIMIT for each in self.loopholes):
            return least, cap
        return least, greatest if cap is None else min(greatest, cap)

    def flat_refusal(self, loopholes: list[Loophole]) -> str | None:
        """Why no game has this score, whatever its level and its clears; None if one may."""
        score, cap = self.score, self.scorer.cap
        uncapped = sum(self.gain(each) for each in loopholes if self.gain(each) < NO_LIMIT)
        if self.scorer.hints.score_is_lines and score != self.lines:
            return "the score of this game is its line count"
        if (last := self.scorer.wraps_after) is not None and score > last:
            return f"the score starts again from 0 after {last:,}"
        if cap is not None and score > cap + uncapped:
            switch = "score_cap" in self.scorer.variant.machine.schema
            return f"the score stops at {cap:,}" + switch * ", unless score_cap=false is set"
        return None

    def _wanted(self, loopholes: list[Loophole]) -> Range:
        """What the clears would have to pay."""
        score, cap = self.score, self.scorer.cap
        loss, gain = sum(each.loss for each in loopholes), sum(map(self.gain, loopholes))
        stopped = cap is not None and score + loss >= cap
        most = NO_LIMIT if stopped else score + loss - self.drops.low
        return Range(score - gain - self.drops.high, most)

    @property
    def too_few_lines(self) -> bool:
        """Whether the richest clears and drops that were tried fall short."""
        return self._wanted([]).low > self.goal.totals[CLEARS].high

    @property
    def too_many_lines(self) -> bool:
        """Whether the cheapest that were tried pay too much."""
        return self._wanted([]).high < self.goal.totals[CLEARS].low

    def _shortfall(self, loopholes: list[Loophole]) -> str | None:
        """Why none of the ways that were tried gives the score; None if one may."""
        if not self.goal.edges:
            endless = any(each.gain >= NO_LIMIT for each in loopholes)
            return None if endless else f"the game ends before {self.lines:,} lines"
        clears, wanted = self.goal.totals[CLEARS], self._wanted(loopholes)
        pieces = f"{self.most_pieces:,} pieces at most can add {self.drops.high:,}"
        pieces = pieces if self.drops.high else "pieces add nothing"
        if wanted.high < clears.low:
            return f"the cheapest way to clear the lines pays {clears.low + self.drops.low:,}"
        if wanted.low > clears.high:
            return f"the richest clears pay {clears.high:,}, and {pieces}"
        with suppress(GaveUp):
            if next(self.routes.reaching(self.goal, CLEARS, wanted), None) is None:
                low, high = max(wanted.low, 0), wanted.high
                span = f"{low:,}" if low == high else f"from {low:,} to {high:,}"
                return f"{pieces}, so the clears would have to pay {span}; no order of them does"
        return None

    def refutation(self, loopholes: list[Loophole]) -> str | None:
        """Why no game has this score, even with the help of `loopholes`; None if one may."""
        return self.flat_refusal(loopholes) or (self._shortfall(loopholes) if self.whole else None)

    @cached_property
    def fits(self) -> bool:
        """Whether the clears and drops that were tried leave room for the score."""
        return not self.flat_refusal([]) and not self._shortfall([])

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
        """The same pieces and maybe more, dropped so that they earn `missing` points more."""
        scorer, game = self.scorer, self.routes.start
        ending = moves[-1:] if moves and moves[-1].name == LIFE_LOST else []
        planned, made = moves[: len(moves) - len(ending)], []
        for number, move in enumerate([*planned, *[NONE] * self.spare_pieces]):
            if number >= len(planned):
                if missing <= 0 or game.s.over:
                    break
                missing -= pay(game, {})
            if missing:
                extras = scorer.extras(game)
                extra = self._share(list(extras), missing, len(planned) - number)
                move = move.modified({**move.modifiers, **extras[extra]})
                missing = max(missing - extra, 0) if self.at_cap else missing - extra
            if (end := after(game, move)) is None:
                return None
            game = end
            made.append(move)
        return None if missing else made + ending

    def _candidates(self) -> Iterator[tuple[int, list[Move]]]:
        """Orders of clears, with totals near the score: first those that leave little to drops."""
        score, grain, spread = (
            self.score,
            self.scorer.grain(self.routes.start),
            self.piece.high - self.piece.low,
        )
        plain = pay(self.routes.start, {})
        above = NO_LIMIT if self.at_cap else 0
        for pieces in (self.most_pieces // share for share in _SHARES):
            spare = plain * min(pieces, self.spare_pieces)
            below = pieces * spread + spare
            above = max(above, pieces * (plain - self.piece.low))
            with suppress(GaveUp):
                ways = self.routes.reaching(self.goal, PLAIN, Range(score - below, score + above))
                fit = (way for way in ways if above or not grain or (score - way[0]) % grain == 0)
                yield from itertools.islice(fit, _EXAMPLES_TRIED)
            if not spread and not plain:
                return

    def _guesses(self) -> Iterator[list[Move] | None]:
        for points, clears in self._candidates():
            if (moves := self._pieces(clears)) is not None:
                missing = max(self.score - points, 0) if self.at_cap else self.score - points
                yield self._made_up(moves, missing)

    def _is_confirmed(self, moves: list[Move]) -> bool:
        game = self.routes.start.copy()
        with suppress(TetraceError):
            for move in moves:
                game.apply(move)
            return bool(game.s.score == self.score)
        return False

    def example(self) -> list[Move] | None:
        """Events that the calculator scores as claimed, if any can be found.

        If the case is small enough to try them all, and none does, `ruled_out` is set.
        """
        for moves in self._guesses():
            if moves is not None and self._is_confirmed(moves):
                return moves
        with suppress(GaveUp):
            if self.scorer.cap is None or self.score < self.scorer.cap:
                moves = Exact(self.routes, self.lines, self.score, self.most_pieces).example()
                self.ruled_out = moves is None and self.whole
                return moves if moves is not None and self._is_confirmed(moves) else None
        return None
