"""One pass of the beam, from the starts to the goal, a piece a layer."""

import copy
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tetrace.engine.compile.records import LONG, Records, as_int64, clone, dtype_of
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import new_logs
from tetrace.runtime.stepper import Stepper
from tetrace.tools.search import layers
from tetrace.tools.search.children import CHILDREN, SCRATCH, WINNING, WORST, Node
from tetrace.tools.search.course import PATIENCE, drop_keys
from tetrace.tools.search.judging import FRAME, LESSONS, learn
from tetrace.tools.search.starts import Start
from tetrace.tools.search.steering import Chart, Move, shapes_of

CHUNK = 128  # nodes that a thread takes at a time
STALE = 300  # layers in which a pass must get nearer to its goal
MARK_EVERY = 12  # layers; a pass that dies out goes back to a mark
MARKS = 6
MARK_WIDTH = 2048  # the nodes that a mark keeps
RETRIES = 6  # at one place
ELITE = 0.125  # the share of a layer in which a board may come twice
WEIGHT_STEP = FRAME // 8
WEIGHTS = np.array([int(1e6 * math.exp(-step / 48)) for step in range(700)])  # by 1/e in 6 frames

History = list[Any]  # for each layer, each node's parent, delay and spot


@dataclass
class Layer:
    """The nodes that have placed equally many pieces."""

    bases: Records
    moves: Records
    nodes: Records

    def __getitem__(self, part: slice) -> "Layer":
        return Layer(self.bases[part], self.moves[part], self.nodes[part])

    def copy(self) -> "Layer":
        return Layer(clone(self.bases), clone(self.moves), clone(self.nodes))


class Beam:
    """The search from some starts by one plan. It learns from each pass for the next."""

    def __init__(
        self,
        stepper: Stepper,
        starts: Sequence[Start],
        course: tuple[Records, Records, Records],
        judges: Records,
    ) -> None:
        self.stepper, self.rules = stepper, stepper.rules
        self.starts, self.judges = starts, judges
        self.courses, self.handlings, self.delays = course
        self.staged = len(judges) > 1  # whether it has a window for each clear
        self.shapes = shapes_of(self.rules[0])
        self.lessons = np.zeros(LESSONS, np.int16)
        self.wear = np.zeros(LESSONS, np.float32)
        self._own = threading.local()

    def run(self, width: int, pool: Executor, report: Callable[[float], bool]) -> Buttons | None:
        """The buttons of the quickest way to the goal that a beam of this width finds.

        `report` hears what part of the way is done, and ends the pass by returning False.
        """
        rooms = [self._layer(max(width, len(self.starts))) for _ in range(2)]
        old, layer = self._roots(), self._roots()
        history: History = []
        marks: list[tuple[History, Layer]] = []
        best, give_up, furthest, stale, retries = None, LONG, 0.0, 0, RETRIES
        while len(layer.nodes) and stale < STALE and report(furthest):
            chunks = [layer[at : at + CHUNK] for at in range(0, len(layer.nodes), CHUNK)]
            grow = partial(self._grow, old=old, give_up=give_up)
            list(pool.map(grow, chunks) if len(chunks) > 1 else map(grow, chunks))
            nodes = layer.nodes
            history.append(np.stack([nodes[name] for name in ("parent", "delay", "spot")], axis=1))
            finishes = np.where(nodes["finish"] > 0, nodes["finish"], LONG)
            if finishes.min() < give_up:
                give_up, best = int(finishes.min()), _line(history, int(finishes.argmin()))
            stale += 1
            if (done := self._done(layer)) > furthest:
                furthest, stale, retries = done, 0, RETRIES
            if best is None:
                self._learn(layer)
            if len(history) % MARK_EVERY == 1:
                _prune(history)
                mark = [*history[:-1], history[-1][:MARK_WIDTH]], layer[:MARK_WIDTH].copy()
                marks = [*marks[1 - MARKS :], mark]
            if best is None and retries and not nodes["count"].any():
                retries -= 1
                self.courses["seed"] += 1
                del marks[max(len(marks) - 1, 1) :]
                history, layer = list(marks[-1][0]), marks[-1][1]
            rooms.reverse()
            old, layer = layer, rooms[0][: _choose(layer, rooms[0].nodes[:width])]
        return None if best is None else self._buttons(best)

    def twin(self, salt: int) -> "Beam":
        """A beam that has learnt as much, and goes on by itself with its ties broken anew."""
        twin = copy.copy(self)
        twin.lessons, twin.courses = self.lessons.copy(), clone(self.courses)
        twin.wear = self.wear.copy()
        twin.courses["seed"] ^= salt
        return twin

    def warm_up(self) -> None:
        """Compile, so that a pass takes only its own time."""
        layer, nothing = self._roots()[:0], np.zeros(0, np.int64)
        self._grow(layer, layer, LONG)
        self._learn(layer)
        layers.choose(layer.bases, layer.nodes, nothing, nothing, layer.nodes, 0)

    def _layer(self, size: int) -> Layer:
        kinds = (self.starts[0].states.dtype, dtype_of(Move), dtype_of(Node))
        return Layer(*(np.zeros(size, kind) for kind in kinds))

    def _roots(self) -> Layer:
        roots = self._layer(len(self.starts))
        as_int64(roots.bases)[:] = [as_int64(start.states)[0] for start in self.starts]
        roots.nodes["spot"], roots.nodes["parent"] = -1, range(len(self.starts))
        return roots

    def _grow(self, new: Layer, old: Layer, give_up: int) -> None:
        if not hasattr(self._own, "memory"):
            work = np.zeros(SCRATCH, new.bases.dtype)
            chart, spare = np.zeros(1, dtype_of(Chart)), np.zeros(1, dtype_of(Move))
            self._own.memory = work, as_int64(work), chart, spare, new_logs(False)
        arguments: tuple[Any, ...] = (
            *(new.bases, as_int64(new.bases), new.moves, new.nodes),
            *(old.bases, as_int64(old.bases), old.moves, old.nodes, *self._own.memory),
            *(self.rules, self.courses, self.delays, self.shapes, self.handlings, self.judges),
            *(self.lessons, give_up),
        )
        layers.grow(*arguments)

    def _learn(self, layer: Layer) -> None:
        """Raise the boards whose children rank higher than they did, and lower the others.

        Ranks are shares of the layer, so the errors add up to nothing and cannot run away.
        """
        nodes = layer.nodes
        real = nodes["guessed"] > WORST
        judge, cells, guessed, outlook = (
            nodes[name][real] for name in ("judge", "cells", "guessed", "outlook")
        )
        errors = np.zeros(0)
        if WORST < outlook.max(initial=WORST) < WINNING // 2:
            errors = (_shares(outlook) - _shares(guessed)) * len(outlook)
        learn(layer.bases, self.judges, self.lessons, self.wear, judge, cells, errors)

    def _done(self, layer: Layer) -> float:
        """What part of the way to the goal the furthest node has come."""
        first, c = self.starts[0].states[0], self.courses[0]
        name = "score" if c.score < LONG else "rows_cleared"
        return float((layer.bases[name].max() - first[name]) / max(c[name] - first[name], 1))

    def _buttons(self, line: Sequence[Any]) -> Buttons:
        """Grow the nodes of one line again, to get their moves."""
        play, r, c = self.stepper, self.rules[0], self.courses[0]
        root = line[0][0]
        old, states = self._roots()[root : root + 1], self.starts[root].states
        buttons = self.starts[root].buttons.tolist()

        def follow(move: Any, field: str, value: int, dropping: bool = False) -> None:
            """Play `move` and on, until a field of the state reaches a value."""
            nonlocal states
            script = move.keys[: move.length].tolist()

            def keys(frame: int) -> int:
                if frame < len(script):
                    return int(script[frame])
                return int(drop_keys(r, frame - len(script))) if dropping else 0

            def ended(tape: Records) -> Any:
                arrived = (tape["score"] >= c.score) | (tape["rows_cleared"] >= c.rows_cleared)
                return arrived | (tape[field] >= value)

            states, frames = play.until(states, keys, ended) or (states, PATIENCE)
            buttons.extend(map(keys, range(frames)))

        for (_, own, spot), (_, delay, _) in zip(line[1:], [*line[2:], (0, 0, 0)], strict=True):
            layer = self._layer(1)
            layer.nodes["spot"], layer.nodes["delay"] = spot, own
            self._grow(layer, old, LONG)
            follow(self.delays[0], "frame", layer.bases["frame"][0])
            follow(self.delays[delay], "active", 1)
            follow(layer.moves[0], "locks", layer.bases["locks"][0] + 1, dropping=True)
            old = layer
        follow(self.delays[0], "over", 1)
        return np.array(buttons, np.uint8)


def _shares(worth: Any) -> Any:
    """How likely each is to be the best. The weights are whole, so that all machines agree."""
    weights = WEIGHTS[np.minimum((worth.max() - worth) // WEIGHT_STEP, len(WEIGHTS) - 1)]
    return weights / weights.sum()


def _choose(layer: Layer, chosen: Records) -> int:
    """Put the best children of a layer in `chosen`. Returns how many there are."""
    nodes = layer.nodes
    children = np.flatnonzero(np.arange(CHILDREN) < nodes["count"][:, None])
    if not len(children):
        return 0
    worth = nodes["worth"].reshape(-1)[children]
    behind = np.minimum(worth.max() - worth, (1 << 30) - 1)
    order = np.sort(behind << 32 | children) & 0xFFFFFFFF
    keys = np.zeros(3 * len(chosen) + 1, np.int64)
    return layers.choose(layer.bases, nodes, order, keys, chosen, int(ELITE * len(chosen)))


def _line(history: History, node: int) -> list[Any]:
    """The ancestors of a node in the last layer, and the node itself."""
    line = []
    for layer in reversed(history):
        line.append(layer[node].tolist())
        node = line[-1][0]
    return line[::-1]


def _prune(history: History) -> None:
    """Forget the nodes that have no descendants. The arrays are replaced: a mark may share them."""
    for depth in range(len(history) - 1, 0, -1):
        history[depth] = history[depth].copy()
        alive, history[depth][:, 0] = np.unique(history[depth][:, 0], return_inverse=True)
        if len(alive) == len(history[depth - 1]):
            break
        history[depth - 1] = history[depth - 1][alive]
