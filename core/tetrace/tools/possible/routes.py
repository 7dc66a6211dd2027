"""Every way to clear a number of lines, as a graph whose nodes are states of the scorer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tetrace.engine.compile.records import Records
from tetrace.engine.contract.moves import LIFE_LOST, NO_SPIN, PERFECT_CLEAR, Move
from tetrace.tools.possible.scorer import NONE, Range, Scorer, shown

MOST_EVENTS_SCORED = 16_000  # past that, only some of the states with each line count are kept
MOST_STEPS = 40_000  # of one search for a total
CELLS = 4  # of a piece

# An edge has two weights. CLEARS leaves out what its pieces would earn with no clear, for proofs;
# PLAIN is what its pieces and its clear do earn with no marks, for examples.
CLEARS, PLAIN = range(2)
_ENDINGS = (NONE, Move(LIFE_LOST, 0, NO_SPIN, {}))  # either may be what pays the bank


class Edge(NamedTuple):
    """The last clear on one way to a node, or what ends the game."""

    origin: "Node"
    move: Move | None
    weights: tuple[int, int]


@dataclass(eq=False)
class Node:
    """A state of the scorer, apart from its score. `totals` are by the edges' two weights."""

    states: Records
    pieces: int = 0
    totals: list[Range] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def join(self, edge: Edge) -> None:
        """Add a way to it."""
        pairs = zip(edge.origin.totals, edge.weights, strict=True)
        totals = [Range(total.low + weight, total.high + weight) for total, weight in pairs]
        pairs_of_totals = zip(self.totals or totals, totals, strict=True)
        self.totals = [Range(min(a.low, b.low), max(a.high, b.high)) for a, b in pairs_of_totals]
        self.edges.append(edge)


class GaveUp(Exception):
    """A search ran out of steps."""


def pieces_for(scorer: Scorer, rows: int, move: Move) -> int | None:
    """The fewest pieces in a game whose clear `move` makes `rows` in all; None if it cannot."""
    pieces, spare = divmod(rows * int(scorer.rules.field_width), CELLS)
    if move.mark(PERFECT_CLEAR):
        return None if spare else pieces
    return pieces + 1  # so that a cell is left


class Routes:
    """The graph for one number of lines.

    Attributes:
        goal: The node that every way leads to; it has no edges if there is none.
        whole: Whether every state was kept.
        levels: A state on each level that comes up.
    """

    def __init__(self, scorer: Scorer, lines: int) -> None:
        self._scorer, self._grains = scorer, [0, 0]
        start = Node(scorer.start, totals=[Range(0, 0)] * 2)
        self.goal, self.whole = Node(scorer.start), True
        self.levels = {int(scorer.start[0].level): scorer.start}
        layers: dict[int, dict[bytes, Node]] = {0: {b"": start}}
        room = max(MOST_EVENTS_SCORED // (max(lines, 1) * (len(scorer.clears) + 2)), 3)
        for done in range(lines):
            for node in self._spread(list(layers.pop(done, {}).values()), room):
                self._grow(node, done, lines, layers)
        for node in self._spread(list(layers.get(lines, {}).values()), 100 * room):
            self._join(self.goal, Edge(node, None, (0, 0)))
            for move in _ENDINGS if node.states[0].banked else ():
                if (end := scorer.after(node.states, move)) is not None:
                    paid = shown(end) - shown(node.states)
                    self._join(self.goal, Edge(node, move, (paid, paid)))

    def _spread(self, nodes: list[Node], room: int) -> list[Node]:
        """As many as there is room for, from the poorest to the richest."""
        if len(nodes) <= room:
            return nodes
        self.whole = False
        nodes.sort(key=lambda node: sum(node.totals[PLAIN]) + 2 * int(node.states[0].banked))
        return [nodes[place * (len(nodes) - 1) // (room - 1)] for place in range(room)]

    def _join(self, node: Node, edge: Edge) -> None:
        node.join(edge)
        self._grains = list(map(math.gcd, self._grains, edge.weights))

    def _grow(
        self, node: Node, done: int, lines: int, layers: dict[int, dict[bytes, Node]]
    ) -> None:
        scorer = self._scorer
        waiting = scorer.after(node.states, NONE)  # a piece with no rows comes before each clear
        if waiting is None:
            return
        first, each = shown(waiting) - shown(node.states), scorer.pay(waiting, {})
        for move in scorer.clears:
            pieces = pieces_for(scorer, int(node.states[0].rows_cleared) + move.rows, move)
            if pieces is None or (end := scorer.after(waiting, move)) is None:
                continue
            if not done < (total := done + scorer.lines_gained(waiting, end, move)) <= lines:
                continue
            paid = shown(end) - shown(waiting)
            weights = (first + paid - 2 * each, first + paid + each * (pieces - node.pieces - 2))
            fresh = Node(scorer.unscored(end), pieces)
            target = layers.setdefault(total, {}).setdefault(scorer.key(end), fresh)
            self._join(target, Edge(node, move, weights))
            self.levels.setdefault(int(end[0].level), end)

    def reaching(self, weight: int, wanted: Range) -> Iterator[tuple[int, list[Move]]]:
        """The ways whose total is in a range, with their totals. May raise GaveUp.

        It goes back from the goal, so that the first and cheapest clears make the total up.
        """
        grain = self._grains[weight] or 1
        if not self.goal.edges or wanted.high // grain * grain < wanted.low:
            return
        tried: set[tuple[Node, int]] = set()
        stack: list[tuple[Node, int, tuple[object, ...]]] = [(self.goal, 0, ())]
        while stack:
            node, later, moves = stack.pop()
            totals = node.totals[weight]
            if totals.low + later > wanted.high or totals.high + later < wanted.low:
                continue
            if (node, later) in tried:
                continue
            tried.add((node, later))
            if len(tried) > MOST_STEPS:
                raise GaveUp
            if not node.edges:
                yield later, _unlinked(moves)

            def off_centre(edge: Edge, later: int = later) -> int:
                middle = sum(edge.origin.totals[weight]) + 2 * (edge.weights[weight] + later)
                return abs(middle - sum(wanted))

            for edge in sorted(node.edges, key=off_centre, reverse=True):
                stack.append((edge.origin, later + edge.weights[weight], (edge.move, moves)))


def _unlinked(chain: tuple[object, ...]) -> list[Move]:
    moves = []
    while chain:
        move, chain = chain  # type: ignore[assignment]
        moves += [move] if isinstance(move, Move) else []
    return moves
