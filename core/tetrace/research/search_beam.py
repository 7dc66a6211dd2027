"""One pass of the beam, from the starts to the goal, a piece a layer."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

from tetrace.engine.buttons import Buttons
from tetrace.engine.ledger import new_logs
from tetrace.engine.records import LONG, Records, dtype_of, words
from tetrace.engine.search import beam
from tetrace.engine.search.beam import CHILDREN, PATIENCE, SCRATCH, Node
from tetrace.engine.search.handling import Stepper
from tetrace.engine.search.judging import FRAME
from tetrace.engine.search.steering import Chart, Move, shapes_of
from tetrace.research.search_course import Start, _until
from tetrace.research.search_tables import P

CHUNK = 128  # nodes that a thread takes at a time
STALE = 150  # pieces in which a pass must get nearer to its goal
PRUNE_EVERY = 32  # layers


@dataclass
class Layer:
    """The nodes that have placed equally many pieces."""

    bases: Records
    moves: Records
    nodes: Records

    def __getitem__(self, part: slice) -> "Layer":
        return Layer(self.bases[part], self.moves[part], self.nodes[part])


class Beam:
    """The search from some starts at one window. It learns from each pass for the next."""

    def __init__(
        self, rules: Records, starts: Sequence[Start], course: Any, judges: Records
    ) -> None:
        self.rules, self.starts, self.judges = rules, starts, judges
        self.courses, self.handlings, self.delays = course
        self.shapes = shapes_of(rules[0])
        self.drift = 0
        self.grown = 0  # nodes, in all passes
        self._own = threading.local()

    def _layer(self, size: int) -> Layer:
        kinds = (self.starts[0].states.dtype, dtype_of(Move), dtype_of(Node))
        return Layer(*(np.zeros(size, kind) for kind in kinds))

    def _roots(self) -> Layer:
        roots = self._layer(len(self.starts))
        words(roots.bases)[:] = [words(start.states)[0] for start in self.starts]
        roots.nodes["spot"], roots.nodes["parent"] = -1, range(len(self.starts))
        return roots

    def _grow(self, new: Layer, old: Layer, give_up: int) -> None:
        if not hasattr(self._own, "memory"):
            work = np.zeros(SCRATCH, new.bases.dtype)
            self._own.memory = work, words(work), np.zeros(1, dtype_of(Chart)), new_logs(False)
        beam.grow(
            *(new.bases, words(new.bases), new.moves, new.nodes),
            *(words(old.bases), old.moves, old.nodes, *self._own.memory),
            *(self.rules, self.courses, self.delays, self.shapes, self.handlings, self.judges),
            give_up,
        )

    def run(
        self, width: int, pool: Executor, report: Callable[[float], bool], give_up: int = LONG
    ) -> Buttons | None:
        """The buttons of the quickest way to the goal that a beam of this width finds.

        `report` hears what part of the way is done, and ends the pass by returning False.
        """
        rooms = [self._layer(max(width, len(self.starts))) for _ in range(2)]
        old, layer = self._roots(), self._roots()
        history: list[Any] = []  # for each layer, each node's parent, delay and spot
        best, furthest, stale = None, 0.0, 0
        while len(layer.nodes) and stale < STALE:
            chunks = [layer[at : at + CHUNK] for at in range(0, len(layer.nodes), CHUNK)]
            each = pool.map if len(chunks) > 1 else map
            list(each(lambda chunk: self._grow(chunk, old, give_up), chunks))  # noqa: B023
            nodes = layer.nodes
            self.grown += len(nodes)
            history.append(np.stack([nodes[name] for name in ("parent", "delay", "spot")], axis=1))
            finishes = np.where(nodes["finish"] > 0, nodes["finish"], LONG)
            if finishes.min() < give_up:
                give_up, best = int(finishes.min()), _line(history, int(finishes.argmin()))
            done = self._done(layer)
            furthest, stale = max(furthest, done), 0 if done > furthest else stale + 1
            if not report(furthest):
                break
            room = rooms[len(history) % 2]
            old, layer = layer, room[: _choose(layer, room.nodes[:width])]
            self.drift += (
                beam.learn(
                    old.bases,
                    nodes,
                    self.judges,
                    self.drift,
                    P["rate"],
                    P["keep"],
                    P["death"] * FRAME,
                )
                // 64
            )
            if len(history) % PRUNE_EVERY == 0:
                _prune(history)
        return None if best is None else self._buttons(best)

    def _done(self, layer: Layer) -> float:
        """What part of the way to the goal the furthest node has come."""
        first, c = self.starts[0].states[0], self.courses[0]
        name = "score" if c.score < LONG else "rows_cleared"
        return float((layer.bases[name].max() - first[name]) / max(c[name] - first[name], 1))

    def _buttons(self, line: Sequence[Any]) -> Buttons:
        """Grow the nodes of one line again, to get their moves."""
        play, r, c = Stepper(self.rules), self.rules[0], self.courses[0]
        root = line[0][0]
        old, states = self._roots()[root : root + 1], self.starts[root].states
        buttons = self.starts[root].buttons.tolist()

        def follow(move: Any, done: Any, rest: Callable[[int], int] = lambda _: 0) -> None:
            nonlocal states
            script = move.keys[: move.length].tolist()

            def keys(frame: int) -> int:
                return int(script[frame] if frame < len(script) else rest(frame - len(script)))

            def ended(tape: Records) -> Any:
                return (
                    done(tape)
                    | (tape["score"] >= c.score)
                    | (tape["rows_cleared"] >= c.rows_cleared)
                )

            states, frames = _until(play, states, keys, ended) or (states, PATIENCE)
            buttons.extend(map(keys, range(frames)))

        for (_, _, spot), (_, delay, _) in zip(line[1:], [*line[2:], (0, 0, 0)], strict=True):
            layer = self._layer(1)
            layer.nodes["spot"], layer.nodes["delay"] = spot, old.nodes["locks"]
            self._grow(layer, old, LONG)
            base, locks = layer.bases["frame"][0], layer.bases["locks"][0]
            follow(self.delays[0], lambda tape: tape["frame"] >= base)  # noqa: B023
            follow(self.delays[delay], lambda tape: tape["active"] == 1)
            follow(layer.moves[0], lambda t: t["locks"] != locks, lambda f: beam.drop_keys(r, f))  # noqa: B023
            layer.nodes["locks"] = delay
            old = layer
        follow(self.delays[0], lambda tape: tape["over"] == 1)
        return np.array(buttons, np.uint8)


def _choose(layer: Layer, chosen: Records) -> int:
    """Put the best children of a layer in `chosen`. Returns how many there are."""
    nodes = layer.nodes
    children = np.flatnonzero(np.arange(CHILDREN) < nodes["count"][:, None])
    if not len(children):
        return 0
    worth = nodes["worth"].reshape(-1)[children]
    behind = np.minimum(worth.max() - worth, (1 << 30) - 1)
    order = np.sort(behind << 32 | children) & 0xFFFFFFFF
    return beam.choose(layer.bases, nodes, order, np.zeros(2 * len(chosen) + 1, np.int64), chosen)


def _line(history: Sequence[Any], node: int) -> list[Any]:
    """The ancestors of a node in the last layer, and the node itself."""
    line = []
    for layer in reversed(history):
        line.append(layer[node].tolist())
        node = line[-1][0]
    return line[::-1]


def _prune(history: list[Any]) -> None:
    """Forget the nodes that have no descendants."""
    for depth in range(len(history) - 1, 0, -1):
        alive, history[depth][:, 0] = np.unique(history[depth][:, 0], return_inverse=True)
        if len(alive) == len(history[depth - 1]):
            break
        history[depth - 1] = history[depth - 1][alive]
