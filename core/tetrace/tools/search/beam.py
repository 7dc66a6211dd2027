"""One pass of the beam, from the starts to the goal, a piece a layer."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tetrace.engine.compile.records import LONG, Records, as_int64, clone, dtype_of
from tetrace.engine.finder.quickest import Keystrokes, Workspace
from tetrace.engine.finder.spreads import shapes_of
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import new_logs
from tetrace.runtime.stepper import Stepper
from tetrace.runtime.trials import played_dtype
from tetrace.tools.search import layers
from tetrace.tools.search.children import NO_PLACEMENT, WINNING, WORK_STATES, WORST, BeamNode
from tetrace.tools.search.choosing import choose
from tetrace.tools.search.course import MAX_WAIT, PLANNED_ROWS, drop_keys
from tetrace.tools.search.evaluator import FRAME, WEIGHTS, learn
from tetrace.tools.search.goals import Goal
from tetrace.tools.search.starts import Start

CHUNK = 128  # nodes that a thread takes at a time
STALE = 300  # layers in which a pass must get nearer to its goal
CHECKPOINT_EVERY = 12  # layers; a pass whose nodes all top out goes back to a checkpoint
CHECKPOINTS = 6  # that are kept
CHECKPOINT_WIDTH = 2048  # the nodes that each keeps
RETRIES = 6  # without getting any nearer
MAX_WIDTH = 1 << 17
# A plan's first stage and its last few are met only once, so the network learns little of them.
# They get a wider beam instead, which also tries more ways to the run of I pieces at the end.
WIDER, LAST_STAGES = 3, 6
# Few states of the randomizer deal that run, and which of them a pass meets depends on the extra
# steps that the randomizer has taken. So the passes in turn value each step at one of these.
BIASES = (FRAME // 16, FRAME // 32, 3 * FRAME // 32)
MOST_STEPS = 99  # between two nodes; more only means that one has passed the LFSR's wrap
# The softmax's exponential, which falls by 1/e in 6 frames. It is a table of whole numbers, so that
# every processor gives the same result.
EXP_STEP = FRAME // 8
EXP = np.array([int(1e6 * math.exp(-step / 48)) for step in range(700)])

CHOICE = ("parent", "delay", "placement")  # the fields from which a node can be grown again
Ancestry = list[Any]  # for each layer, those of each node
# Is shown the bases of a layer, with a function that gives the buttons to one of them.
Visitor = Callable[[Records, Callable[[int], Buttons]], None]


@dataclass
class Layer:
    """The nodes that have placed equally many pieces."""

    bases: Records
    routes: Records  # by node and pending piece
    nodes: Records

    def __getitem__(self, part: slice) -> "Layer":
        return Layer(self.bases[part], self.routes[part], self.nodes[part])

    def copy(self) -> "Layer":
        return Layer(clone(self.bases), self.routes.copy(), clone(self.nodes))


class Beam:
    """The search from some starts by one plan. It learns from each pass for the next."""

    def __init__(
        self,
        stepper: Stepper,
        starts: Sequence[Start],
        goal: Goal,
        course: tuple[Records, Records, Records],
        evaluators: Records,
    ) -> None:
        self.stepper, self.rules = stepper, stepper.rules
        self.starts, self.goal, self.evaluators = starts, goal, evaluators
        self.courses, self.handlings, self.delays = course
        self.staged = len(evaluators) > 1  # whether it has a stage for each clear
        self.shapes = shapes_of(self.rules[0])
        self.weights = np.zeros(WEIGHTS, np.int16)
        self.grad_sq = np.zeros(WEIGHTS, np.float32)
        self._dtype = played_dtype(stepper.machine, starts[0].states)
        self._per_thread, self._passes = threading.local(), 0

    def run(
        self,
        width: int,
        pool: Executor,
        report: Callable[[float], bool],
        visit: Visitor | None = None,
    ) -> Buttons | None:
        """The buttons of the quickest way to the goal that a beam of this width finds.

        `report` hears what part of the way is done, and ends the pass by returning False.
        """
        self._passes += 1
        self.courses["seed"] += 1  # so that each pass breaks its ties anew
        buffers = [self._layer(self._width(width, 0)) for _ in range(2)]
        old, layer = self._roots(), self._roots()
        ancestry: Ancestry = []
        checkpoints: list[tuple[Ancestry, Layer]] = []
        best, give_up, furthest, stale, retries = None, LONG, 0.0, 0, RETRIES
        while len(layer.nodes) and stale < STALE and report(furthest):
            chunks = [layer[at : at + CHUNK] for at in range(0, len(layer.nodes), CHUNK)]
            grow = partial(self._grow, old=old, give_up=give_up)
            list(pool.map(grow, chunks) if len(chunks) > 1 else map(grow, chunks))
            nodes = layer.nodes
            ancestry.append(np.stack([nodes[name] for name in CHOICE], axis=1))
            finishes = np.where(nodes["finish"] > 0, nodes["finish"], LONG)
            if finishes.min() < give_up:
                give_up, best = int(finishes.min()), _lineage(ancestry, int(finishes.argmin()))
            if visit:
                visit(layer.bases, partial(self._buttons_to_base, ancestry))
            stale += 1
            if (done := self._done(layer)) > furthest:
                furthest, stale, retries = done, 0, RETRIES
            if best is None:
                self._learn(layer)
            if len(ancestry) % CHECKPOINT_EVERY == 1:
                _prune(ancestry)
                kept = slice(CHECKPOINT_WIDTH)
                checkpoint = [*ancestry[:-1], ancestry[-1][kept]], layer[kept].copy()
                checkpoints = [*checkpoints[1 - CHECKPOINTS :], checkpoint]
            if best is None and retries and not nodes["count"].any():
                retries -= 1
                self.courses["seed"] += 1
                del checkpoints[max(len(checkpoints) - 1, 1) :]
                ancestry, layer = list(checkpoints[-1][0]), checkpoints[-1][1]
            buffers.reverse()
            room = buffers[0].nodes[: self._width(width, layer.nodes["evaluator"][0])]
            old, layer = layer, buffers[0][: self._choose(layer, room)]
        return None if best is None else self._buttons(best)

    def warm_up(self) -> None:
        """Compile, so that a pass takes only its own time."""
        layer = self._roots()[:1]
        self._grow(layer, self._roots(), LONG)
        self._choose(layer, self._layer(1).nodes)
        self._learn(layer[:0])

    def _choose(self, layer: Layer, chosen: Records) -> int:
        bonus, lfsr = np.zeros(len(layer.nodes), np.int64), self.stepper.machine.traits.lfsr
        if lfsr and self.staged:
            extra = self.courses[0].lfsr_steps[layer.bases[lfsr[0]]] - layer.bases["frame"]
            ahead = np.clip(extra - extra[0], -MOST_STEPS, MOST_STEPS)
            bonus = BIASES[self._passes % len(BIASES)] * ahead
        return choose(layer.bases, layer.nodes, bonus, chosen)

    def _width(self, width: int, stage: int) -> int:
        stages = len(self.evaluators)
        wider = stages > 2 * LAST_STAGES and not 0 < stage < stages - LAST_STAGES
        return min(width * WIDER, MAX_WIDTH) if wider else width

    def _layer(self, size: int) -> Layer:
        routes = np.zeros((size, self.courses[0].pieces_ahead), dtype_of(Keystrokes))
        return Layer(np.zeros(size, self._dtype), routes, np.zeros(size, dtype_of(BeamNode)))

    def _roots(self) -> Layer:
        roots = self._layer(len(self.starts))
        as_int64(roots.bases)[:] = [as_int64(start.states)[0] for start in self.starts]
        roots.nodes["placement"], roots.nodes["parent"] = NO_PLACEMENT, range(len(self.starts))
        return roots

    def _grow(self, new: Layer, old: Layer, give_up: int) -> None:
        if not hasattr(self._per_thread, "memory"):
            work = np.zeros(WORK_STATES, new.bases.dtype)
            workspace, route = np.zeros(1, dtype_of(Workspace)), np.zeros(1, dtype_of(Keystrokes))
            self._per_thread.memory = work, as_int64(work), workspace, route, new_logs(False)
        arguments: tuple[Any, ...] = (
            *(new.bases, as_int64(new.bases), new.routes, new.nodes),
            *(old.bases, as_int64(old.bases), old.routes, old.nodes, *self._per_thread.memory),
            *(self.rules, self.courses, self.delays, self.shapes, self.handlings, self.evaluators),
            *(self.weights, give_up),
        )
        layers.grow(*arguments)

    def _learn(self, layer: Layer) -> None:
        """Train the network: raise the boards whose children did better than their estimate.

        Both sides are a softmax over the layer, so the errors add up to 0 and cannot run away.
        """
        nodes = layer.nodes
        real = nodes["estimate"] > WORST
        evaluator, cells, estimate, outlook = (
            nodes[name][real] for name in ("evaluator", "cells", "estimate", "outlook")
        )
        errors = np.zeros(0)
        if WORST < outlook.max(initial=WORST) < WINNING // 2:
            errors = (_softmax(outlook) - _softmax(estimate)) * len(outlook)
        learn(layer.bases, self.evaluators, self.weights, self.grad_sq, evaluator, cells, errors)

    def _done(self, layer: Layer) -> float:
        """What part of the way to the goal the furthest node has come."""
        first, c = self.starts[0].states[0], self.courses[0]
        name = "score" if c.score < LONG else "rows_cleared"
        made = int(layer.bases[name].max() - first[name])
        return made / (made + PLANNED_ROWS if c.crash else max(int(c[name] - first[name]), 1))

    def _buttons_to_base(self, ancestry: Ancestry, node: int) -> Buttons:
        return self._buttons(_lineage(ancestry, node), to_goal=False)

    def _buttons(self, lineage: Sequence[Any], to_goal: bool = True) -> Buttons:
        """Grow the nodes of one lineage again, to get their routes."""
        r, root, idle = self.rules[0], lineage[0][0], self.delays[0]
        old, states = self._roots()[root : root + 1], self.starts[root].states
        buttons = self.starts[root].buttons.tolist()

        def follow(route: Any, field: str, value: int, dropping: bool = False) -> None:
            """Play `route` and on, until a field of the state reaches a value."""
            nonlocal states
            script = route.keys[: route.length].tolist()

            def keys(frame: int) -> int:
                if frame < len(script):
                    return int(script[frame])
                return int(drop_keys(r, frame - len(script))) if dropping else 0

            def ended(history: Records) -> Any:
                return self.goal.holds(history) | (history[field] >= value)

            states, frames = self.stepper.until(states, keys, ended) or (states, MAX_WAIT)
            buttons.extend(map(keys, range(frames)))

        def place(route: Any, delay: Any) -> None:
            follow(delay, "active", 1)
            follow(route, "locks", states["locks"][0] + 1, dropping=True)

        for number, (_, delay, placement) in enumerate(lineage[1:], 1):
            layer = self._layer(1)
            layer.nodes["placement"], layer.nodes["delay"] = placement, delay
            self._grow(layer, old, LONG)
            pending, old = layer.routes[0, : layer.nodes["pending"][0]], layer
            follow(idle, "frame", layer.bases["frame"][0])
            if number + 1 == len(lineage):
                for route in pending if to_goal else ():
                    place(route, idle)
            elif len(pending) == self.courses[0].pieces_ahead:
                place(pending[0], self.delays[lineage[number + 1][1]])
        if to_goal:
            follow(idle, "over", 1)
        return np.array(buttons, np.uint8)


def _softmax(worth: Any) -> Any:
    """The softmax: how likely each is to be the best."""
    odds = EXP[np.minimum((worth.max() - worth) // EXP_STEP, len(EXP) - 1)]
    return odds / odds.sum()


def _lineage(ancestry: Ancestry, node: int) -> list[Any]:
    """The ancestors of a node in the last layer, and the node itself."""
    lineage = []
    for layer in reversed(ancestry):
        lineage.append(layer[node].tolist())
        node = lineage[-1][0]
    return lineage[::-1]


def _prune(ancestry: Ancestry) -> None:
    """Forget the nodes that have no descendants, in new arrays: checkpoints share the old."""
    for depth in range(len(ancestry) - 1, 0, -1):
        ancestry[depth] = ancestry[depth].copy()
        alive, ancestry[depth][:, 0] = np.unique(ancestry[depth][:, 0], return_inverse=True)
        if len(alive) == len(ancestry[depth - 1]):
            break
        ancestry[depth - 1] = ancestry[depth - 1][alive]
