"""The scenes of many frames in a row, without making each one anew.

A machine takes up to a millisecond to make a scene, but most frames look like the one before, or
differ only in where the piece is. So the machine is handed a stand-in for the state, which notes
the fields that it reads, and its scene serves until one of those fields changes.
"""

import bisect
import copy
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract.columns import differs
from tetrace.engine.contract.machine import Machine
from tetrace.engine.contract.scene import Figure, Scene
from tetrace.engine.parts import board

_POSE = frozenset(("turn", "x", "y"))  # in a scene, these move only the piece and its ghost

# A row, the scene from there on, and the piece and ghost that take the place of the scene's own.
# The scene is the very same object for as long as only the piece moves.
Change = tuple[int, Scene, Figure | None, Figure | None]


class _Fields(dict[str, Any]):
    """Records, a field at a time. Numbers are plain ints, which Python reads many times sooner."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.changing = functools.cache(self._changing)
        self._changed = functools.cache(
            lambda name: differs(records[name], np.roll(records[name], 1, 0))
        )

    def __missing__(self, name: str) -> Any:
        values = self.records[name]
        self[name] = values.tolist() if values.ndim == 1 else values
        return self[name]

    def _changing(self, names: frozenset[str]) -> list[int]:
        """The rows on which any of these fields changes, and then the number of rows."""
        rows = np.flatnonzero(np.any([self._changed(name) for name in names], axis=0))
        return [*rows.tolist(), len(self.records)]


class _Watched:
    """One record. It adds the name of each field that is read to `read`."""

    def __init__(self, fields: _Fields, row: int, read: set[str]) -> None:
        self._fields, self._row, self._read = fields, row, read
        self.dtype: Any = fields.records.dtype

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields and name not in self.dtype.fields:
            self._read.update(self.dtype.fields)  # a method of numpy's may read any of them
            return getattr(self._fields.records[self._row], name)
        self._read.add(name)
        value = self._fields[name][self._row]
        self.__dict__[name] = value = value if type(value) is int else copy.copy(value)
        return value

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def copy(self) -> "_Watched":
        twin = _Watched(self._fields, self._row, self._read)
        names = vars(self).keys() & self.dtype.fields
        vars(twin).update({name: copy.copy(self[name]) for name in names})
        return twin


class SceneFinder:
    """Finds the scenes of games on one machine, under one set of rules."""

    def __init__(self, machine: Machine, rules: Records) -> None:
        self._machine = machine
        self._rules: Any = _Watched(_Fields(rules), 0, set())
        self._figure = functools.cache(
            lambda tile, *position: Figure(board.cells_of(self._rules, *position), tile)
        )

    def changes(self, history: Records) -> Iterator[Change]:
        """What is seen on the history's first row, and on each row that may look different."""
        fields = _Fields(history)
        moves, row = fields.changing(_POSE), 0
        while row < len(history):
            read = {"piece"}
            state: Any = _Watched(fields, row, read)
            scene = self._machine.scene(state, self._rules)
            yield row, scene, scene.piece, scene.ghost
            ends = fields.changing(frozenset(read) - _POSE)
            end = ends[bisect.bisect(ends, row)]
            if scene.piece or scene.ghost:
                moved = moves[bisect.bisect(moves, row) : bisect.bisect_left(moves, end)]
                yield from self._moving(state, scene, fields, moved)
            row = end

    def _moving(self, s: Any, scene: Scene, fields: _Fields, rows: list[int]) -> Iterator[Change]:
        """The changes within a scene whose piece moves on these rows."""
        piece, ghost, room = scene.piece, scene.ghost, -1
        for row in rows:
            turn, x, y = fields["turn"][row], fields["x"][row], fields["y"][row]
            piece = piece and self._figure(piece.tile, s.piece, turn, x, y)
            if ghost:  # it stays where it is while the piece only falls toward it
                fell = y - s.y if (turn, x) == (s.turn, s.x) else -1
                s.turn, s.x, s.y = turn, x, y
                room = room - fell if 0 <= fell <= room else int(board.room_below(s, self._rules))
                ghost = self._figure(ghost.tile, s.piece, turn, x, y + room)
            yield row, scene, piece, ghost
