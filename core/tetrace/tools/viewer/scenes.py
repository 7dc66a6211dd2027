"""The scenes of many frames in a row, without making each one anew.

A machine takes up to a millisecond to make a scene, but most frames look like the one before, or
differ only in where the piece is. So the machine is handed a stand-in for the state, which notes
the fields that it reads, and its scene serves until one of those fields rows_changing.
"""

import bisect
import copy
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract.columns import differs
from tetrace.engine.contract.machine import Machine
from tetrace.engine.contract.scene import Figure, Scene
from tetrace.engine.parts import board

_POSE = ("turn", "x", "y")  # in a scene, these move only the piece and its ghost


class _Watched:
    """One record, with plain ints for numbers. It adds each field that is read to `read`."""

    def __init__(self, records: Records, row: int, read: set[str]) -> None:
        self._records, self._row, self._read = records, row, read
        self.dtype = records.dtype

    def __getattr__(self, name: str) -> Any:
        if name not in self.dtype.fields:  # a method of numpy's, which may read any field
            self._read.update(self.dtype.fields)
            return getattr(self._records[self._row], name)
        self._read.add(name)
        value = self._records[name][self._row]
        vars(self)[name] = value = value.copy() if value.ndim else value.item()
        return value

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def copy(self) -> "_Watched":
        twin = _Watched(self._records, self._row, self._read)
        fields = vars(self).keys() & self.dtype.fields
        vars(twin).update({name: copy.copy(self[name]) for name in fields})
        return twin


class Change(NamedTuple):
    """What is seen from one row of a history on."""

    row: int
    scene: Scene  # the very same object for as long as only the piece moves
    piece: Figure | None  # in place of the scene's own
    ghost: Figure | None


class SceneFinder:
    """Finds the scenes of games on one machine, under one set of rules."""

    def __init__(self, machine: Machine, rules: Records) -> None:
        self._machine = machine
        self._rules: Any = _Watched(rules, 0, set())
        self._cells = functools.cache(functools.partial(board.cells_of, self._rules))

    def changes(self, history: Records) -> Iterator[Change]:
        """What is seen on the history's first row, and on each row that may look different."""

        @functools.cache
        def changed(name: str) -> Any:
            return differs(history[name], np.roll(history[name], 1, axis=0))

        @functools.cache
        def rows_changing(names: frozenset[str]) -> list[int]:
            rows = np.flatnonzero(np.any([changed(name) for name in names], axis=0))
            return [*rows.tolist(), len(history)]

        poses = list(zip(*(history[name].tolist() for name in _POSE), strict=True))
        moves, row = rows_changing(frozenset(_POSE)), 0
        while row < len(history):
            read = {"piece"}
            state: Any = _Watched(history, row, read)
            scene = self._machine.scene(state, self._rules)
            yield Change(row, scene, scene.piece, scene.ghost)
            ends = rows_changing(frozenset(read.difference(_POSE)))
            end = ends[bisect.bisect(ends, row)]
            if scene.piece or scene.ghost:
                moved = moves[bisect.bisect(moves, row) : bisect.bisect_left(moves, end)]
                yield from self._moving(state, scene, {each: poses[each] for each in moved})
            row = end

    def _moving(self, s: Any, scene: Scene, poses: dict[int, tuple[int, ...]]) -> Iterator[Change]:
        """The changes within a scene whose piece takes these poses, by row."""
        piece, ghost, room = scene.piece, scene.ghost, -1
        for row, (turn, x, y) in poses.items():
            fell = y - s.y if (turn, x) == (s.turn, s.x) else -1
            s.turn, s.x, s.y = turn, x, y
            piece = piece and Figure(self._cells(s.piece, turn, x, y), piece.tile)
            if ghost:
                room = room - fell if 0 <= fell <= room else int(board.room_below(s, self._rules))
                ghost = Figure(self._cells(s.piece, turn, x, y + room), ghost.tile)
            yield Change(row, scene, piece, ghost)
