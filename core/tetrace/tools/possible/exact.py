"""Small claims, settled by trying every drop of every piece along with every order of clears.

A set of scores is an integer with one bit for each, so that a piece adds to all of them at once.
"""

from collections.abc import Mapping

from tetrace.engine.contract.moves import PERFECT_CLEAR, Move
from tetrace.tools.possible.routes import CELLS, CLEARS, GaveUp, Node, Routes
from tetrace.tools.possible.scorer import CARRIES, NONE, Modifiers

MOST_BITS = 400_000_000  # in all the sets together
_LEAST_BITS = 3000  # a smaller set costs as much time as one of this size


class Exact:
    """The scores, up to a claimed one, that each number of pieces can make at each node."""

    def __init__(self, routes: Routes, lines: int, score: int, most_pieces: int) -> None:
        """Raises GaveUp if the claim is too large, or if points can be lost or wait in a bank."""
        self._scorer, self._score = routes.scorer, score
        self._goal = routes.goal(lines).node
        nodes = [node for layer in routes.layers[: lines + 1] for node in layer]
        if (
            len(nodes) * most_pieces * max(score, _LEAST_BITS) > MOST_BITS
            or routes.goal(lines).piece.low < 0
            or any(node.game.s.banked for node in nodes)
            or any(edge.weights[CLEARS] < 0 for node in nodes for edge in node.edges)
        ):
            raise GaveUp
        self._all = (2 << score) - 1
        self._masks: dict[int, int] = {}
        self._reached: dict[Node, list[int]] = {}  # by the number of pieces
        self._dropped: dict[Node, list[int]] = {}  # the same, after the drop of one more
        for node in nodes:
            self._fill(node, most_pieces)

    def _pays(self, node: Node, score: int) -> Mapping[int, Modifiers]:
        scorer = self._scorer
        return scorer.pays(scorer.by_carry[score % CARRIES] if scorer.faulty else node.game)

    def _drop_masks(self, node: Node) -> dict[int, int]:
        """For each pay of a piece, the scores from which it can be had."""
        if node.game.s.over:
            return {}
        if not self._scorer.faulty:
            return dict.fromkeys(self._pays(node, 0), self._all)
        if not self._masks:
            hundreds = int("1".zfill(CARRIES) * (self._score // CARRIES + 1), 2)
            for ending in range(CARRIES):
                for points in self._pays(node, ending):
                    self._masks[points] = self._masks.get(points, 0) | (hundreds << ending)
        return self._masks

    def _can_clear(self, node: Node, move: Move, pieces: int) -> bool:
        """Whether so many pieces have the cells for the clear that leads to `node`."""
        spare = pieces * CELLS - node.rows * self._scorer.rules.field_width
        if self._scorer.counts_down:  # garbage gives some of the cells
            return True
        return bool(spare == 0 if move.modifier(PERFECT_CLEAR) else spare >= 0)

    def _fill(self, node: Node, most_pieces: int) -> None:
        masks = self._drop_masks(node)
        reached, dropped = [0 if node.edges else 1], []
        for pieces in range(1, most_pieces + 1):
            scores = 0
            for points, mask in masks.items() if reached[-1] else ():
                scores |= (reached[-1] & mask) << points
            dropped.append(scores & self._all)
            for origin, move, weights in node.edges:
                if move and weights[CLEARS] <= self._score and self._can_clear(node, move, pieces):
                    scores |= self._dropped[origin][pieces - 1] << weights[CLEARS]
            reached.append(scores & self._all)
        self._reached[node], self._dropped[node] = reached, dropped

    def _has(self, node: Node, pieces: int, score: int) -> bool:
        return score >= 0 and bool((self._reached[node][pieces] >> score) & 1)

    def _last_piece(self, node: Node, pieces: int, score: int) -> tuple[Node, Move, int]:
        """One way in which a score was reached: the node before, the move, and the score before."""
        ways = [] if node.game.s.over else [(node, NONE, 0)]
        ways += [
            (origin, move, weights[CLEARS])
            for origin, move, weights in node.edges
            if move and self._can_clear(node, move, pieces)
        ]
        for origin, move, paid in ways:
            for points in sorted(self._drop_masks(origin), reverse=True):
                before = score - paid - points
                if self._has(origin, pieces - 1, before) and points in self._pays(origin, before):
                    modifiers = {**move.modifiers, **self._pays(origin, before)[points]}
                    return origin, move.modified(modifiers), before
        raise AssertionError("every score that was reached has a way to it")

    def example(self) -> list[Move] | None:
        """The fewest pieces that make the score, or None if none do."""
        ends = [
            (pieces, edge.origin)
            for edge in self._goal.edges
            for pieces in range(len(self._reached[edge.origin]))
            if self._has(edge.origin, pieces, self._score)
        ]
        if not ends:
            return None
        (count, node), score, moves = min(ends, key=lambda end: end[0]), self._score, []
        for pieces in range(count, 0, -1):
            node, move, score = self._last_piece(node, pieces, score)
            moves.append(move)
        return moves[::-1]
