"""Every way to clear lines from one starting level, as a graph whose nodes are scorer's states."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tetrace.engine.contract.moves import LIFE_LOST, NO_SPIN, PERFECT_CLEAR, Move
from tetrace.tools.calculator.scoreboard import Scoreboard
from tetrace.tools.possible.scorer import NONE, Range, Scorer, after, shown

MOST_STEPS = 40_000  # of one search for a total
CELLS = 4  # of a piece

# An edge has two weights. CLEARS leaves out what its pieces would earn with no clear, for proofs;
# PLAIN is what its pieces and its clear do earn with no modifiers, for examples.
CLEARS, PLAIN = range(2)
_ENDINGS = (NONE, Move(LIFE_LOST, 0, NO_SPIN, {}))  # either may be what pays the bank


class Edge(NamedTuple):
    """The last clear on one way to a node, or what ends the game."""

    origin: "Node"
    move: Move | None
    weights: tuple[int, int]


@dataclass(eq=False, slots=True)
class Node:
    """A state of the scorer, apart from its score. `totals` are by the edges' two weights."""

    game: Scoreboard
    key: int = 0
    rows: int = 0
    pieces: int = 0
    edges: list[Edge] = field(default_factory=list)
    totals: tuple[Range, ...] = (Range(0, 0),) * 2

    def add_up(self) -> "Node":
        """Work out `totals`, once all the ways to it are known."""
        if edges := self.edges:
            self.totals = tuple(
                Range(
                    min(edge.origin.totals[w].low + edge.weights[w] for edge in edges),
                    max(edge.origin.totals[w].high + edge.weights[w] for edge in edges),
                )
                for w in (CLEARS, PLAIN)
            )
        return self


class Goal(NamedTuple):
    """All that is known of games with one number of lines.

    Attributes:
        node: What every way leads to; it has no edges if there is none.
        whole: Whether every state on the way was kept.
        piece: What one piece can pay on the way, apart from its clear.
    """

    node: Node
    whole: bool
    piece: Range


class GaveUp(Exception):
    """A search ran out of steps."""


def pieces_for(scorer: Scorer, rows: int, move: Move) -> int | None:
    """The fewest pieces in a game whose clear `move` makes `rows` in all; None if it cannot."""
    pieces, spare = divmod(rows * scorer.rules.field_width, CELLS)
    if move.modifier(PERFECT_CLEAR):
        return None if spare else int(pieces)
    return int(pieces) + 1  # so that a cell is left


class Routes:
    """The graph, which grows by a line count at a time.

    Where a line count has more states than `events_a_line` can score, only some are kept.

    Attributes:
        layers: The nodes that were kept for each line count.
        size: The edges so far.
    """

    def __init__(self, scorer: Scorer, start: Scoreboard, events_a_line: int) -> None:
        self.scorer, self.start, self.size = scorer, start, 0
        self.layers: list[list[Node]] = []
        self._room = max(events_a_line // (len(scorer.kinds_of_clear) + 2), 3)
        self._waiting = {0: {0: Node(start, scorer.key(start))}}  # by line count, then by key
        self._goals: list[Goal] = []
        self._whole, self._piece, self._grains = True, scorer.piece_range(start), [0, 0]

    def goal(self, lines: int) -> Goal:
        """The ways to a line count."""
        while (done := len(self._goals)) <= lines:
            if done:
                self._grow(done - 1)
            nodes = [node.add_up() for node in self._waiting.pop(done, {}).values()]
            self.layers.append(nodes)
            self._goals.append(self._gather(nodes))
        return self._goals[lines]

    @property
    def ended(self) -> bool:
        """Whether no game goes beyond the line counts that have been reached."""
        return not self._waiting and not self.layers[-1]

    def _gather(self, nodes: list[Node]) -> Goal:
        goal = Node(self.start)
        for node in nodes:
            own = self.scorer.piece_range(node.game)
            self._piece = Range(min(self._piece.low, own.low), max(self._piece.high, own.high))
            goal.edges.append(Edge(node, None, (0, 0)))
            for move in _ENDINGS if node.game.s.banked else ():
                if (end := after(node.game, move)) is not None:
                    paid = shown(end) - shown(node.game)
                    self._join(goal, Edge(node, move, (paid, paid)))
        return Goal(goal.add_up(), self._whole, self._piece)

    def _spread(self, nodes: list[Node]) -> list[Node]:
        """As many as there is room for, from the poorest to the richest."""
        if len(nodes) <= (room := self._room):
            return nodes
        self._whole = False
        nodes = sorted(nodes, key=lambda node: sum(node.totals[PLAIN]) + 2 * node.game.s.banked)
        return [nodes[place * (len(nodes) - 1) // (room - 1)] for place in range(room)]

    def _join(self, node: Node, edge: Edge) -> None:
        node.edges.append(edge)
        self._grains = list(map(math.gcd, self._grains, edge.weights))
        self.size += 1

    def _grow(self, done: int) -> None:
        for node in self._spread(self.layers[done]):
            for move, lines, paid, each, game, key in self.scorer.clears_from(node.game, node.key):
                rows = node.rows + move.rows
                if (pieces := pieces_for(self.scorer, rows, move)) is None:
                    continue
                layer = self._waiting.setdefault(done + lines, {})
                if key not in layer:
                    layer[key] = Node(game, key, rows, pieces)
                weights = (paid - 2 * each, paid + each * (pieces - node.pieces - 2))
                self._join(layer[key], Edge(node, move, weights))

    def reaching(self, goal: Node, weight: int, wanted: Range) -> Iterator[tuple[int, list[Move]]]:
        """The ways whose total is in a range, with their totals. May raise GaveUp.

        It goes back from the goal, so that the first and cheapest clears make the total up.
        """
        grain = self._grains[weight] or 1
        if not goal.edges or wanted.high // grain * grain < wanted.low:
            return
        tried: set[tuple[Node, int]] = set()
        stack: list[tuple[Node, int, tuple[object, ...]]] = [(goal, 0, ())]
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
