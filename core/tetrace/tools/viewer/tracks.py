"""All that the page shows of each frame, as tracks: values, and the frames on which they change."""

import base64
import itertools
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records
from tetrace.engine.contract.scene import Look, Scene
from tetrace.engine.parts.buttons import Buttons
from tetrace.render.tiles import atlas
from tetrace.runtime.stepper import Stepper
from tetrace.tools.replay.clock import is_uneven
from tetrace.tools.viewer.scenes import SceneFinder

_LONGEST_VALUE = 24  # characters; a longer column is a board, which the picture shows
_LOOK_BACK = 8192  # frames before a page's first, in which its columns' last changes are sought


class Track:
    """One value over time. `gaps` holds the frames between one change and the next."""

    def __init__(self) -> None:
        self.gaps: list[int] = []
        self.values: list[Any] = []
        self._frame = 0

    def note(self, frame: int, value: Any) -> None:
        """Its value on a frame, which is no earlier than the last one noted."""
        if not self.values or value != self.values[-1]:
            self.gaps.append(frame - self._frame)
            self.values.append(value)
            self._frame = frame

    def extend(self, frames: NDArray[Any], values: NDArray[Any]) -> None:
        """The same for many frames."""
        if not len(values):
            return
        is_new = not self.values or values[0] != self.values[-1]
        changes = np.flatnonzero(np.append(is_new, values[1:] != values[:-1]))
        if len(changes):
            self.gaps += np.diff(frames[changes], prepend=self._frame).tolist()
            self.values += values[changes].tolist()
            self._frame = int(frames[changes[-1]])


def to_base64(data: bytes) -> str:
    """Bytes as text that no browser takes for markup."""
    return base64.b64encode(data).decode()


class _Columns:
    """The trace's columns, but for boards. One that is written only on change keeps its value."""

    def __init__(self, game: Stepper) -> None:
        self._machine, self._rules = game.machine, game.rules[0]
        self.tracks: dict[str, Track] = defaultdict(Track)
        self._on_change: dict[str, bool] = {}
        self._boards: set[str] = set()

    def extend(self, frames: NDArray[Any], history: Records, before: Records) -> None:
        for name, cells in self._machine.columns(history, before, self._rules).items():
            if name in self._boards:
                continue
            written = cells != ""
            if name not in self._on_change and written.any():
                # Such a column is blank if the frame before is said to have been the same.
                one = history[np.flatnonzero(written)[-1:]]
                self._on_change[name] = not self._machine.columns(one, one, self._rules)[name][0]
            kept = written if self._on_change.get(name) else slice(None)
            track = self.tracks[name]
            known = len(track.values)
            track.extend(frames[kept], cells[kept])
            if max(map(len, track.values[known:]), default=0) > _LONGEST_VALUE:
                self._boards.add(name)
                del self.tracks[name]


class _Pictures:
    """The parts of the scenes."""

    def __init__(self, game: Stepper) -> None:
        self._finder = SceneFinder(game.machine, game.rules)
        self.parts: dict[str, Track] = defaultdict(Track)
        self.counters: dict[str, Track] = defaultdict(Track)
        self.looks: dict[Look, int] = {}

    def extend(self, frames: NDArray[Any], history: Records) -> None:
        self.parts["buttons"].extend(frames, history["buttons"])
        first, shown = int(frames[0]), None
        for row, scene, piece, ghost in self._finder.changes(history):
            self.parts["piece"].note(first + row, piece)
            self.parts["ghost"].note(first + row, ghost)
            if scene is not shown:
                self._note(first + row, shown := scene)

    def _note(self, frame: int, scene: Scene) -> None:
        self.parts["look"].note(frame, self.looks.setdefault(scene.look, len(self.looks)))
        self.parts["field"].note(frame, to_base64(scene.field.astype(np.uint8).tobytes()))
        for name in ("previews", "hold", "banner"):
            self.parts[name].note(frame, getattr(scene, name))
        for label, value in scene.counters.items():
            self.counters[label].note(frame, value)


def record(game: Stepper, buttons: Buttons, shown: range) -> dict[str, Any]:
    """Play a game from its start, and give the page's data for the frames `shown`."""
    machine = game.machine
    first, last = machine.frames_through(shown.start) - 1, machine.frames_through(shown[-1])
    columns, pictures = _Columns(game), _Pictures(game)
    score, with_bank, pieces, delay = Track(), Track(), Track(), Track()

    def numbers(history: Records) -> NDArray[Any]:
        return np.asarray(machine.row_after(0) + history["frame"])

    game.run(buttons[: max(first - _LOOK_BACK, 0)])
    for history, before in game.record(buttons[game.frame : first]):
        columns.extend(numbers(history), history, before)
    for history, before in game.record(buttons[first:last]):
        frames, active = numbers(history), history["active"] == 1
        columns.extend(frames, history, before)
        pictures.extend(frames, history)
        score.extend(frames, history["score"])
        with_bank.extend(frames, history["score"] + history["banked"])
        pieces.extend(frames[active], history["locks"][active])
        delay.extend(frames, _delays(game, history))
    scene = game.scene()
    return {
        "rows": scene.field.shape[0],
        "columns": scene.field.shape[1],
        "has_hold": bool(scene.has_hold),
        "looks": [_look(look) for look in pictures.looks],
        "scene": pictures.parts,
        "counters": pictures.counters,
        "state": columns.tracks,
        "score": score,
        "with_bank": None if vars(with_bank) == vars(score) else with_bank,
        "delay": delay,
        "pieces": list(itertools.accumulate(pieces.gaps)),
    }


def _delays(game: Stepper, history: Records) -> NDArray[Any]:
    """The milliseconds by which each frame ends later than the frame rate alone would have it."""
    if game.machine.seconds is None or not is_uneven(game):
        return np.zeros(len(history), np.int64)
    late = game.machine.seconds(history) - history["frame"] / game.variant.frame_rate
    return np.asarray(np.rint(1000 * late), np.int64)


def _look(look: Look) -> dict[str, Any]:
    opaque = np.insert(atlas(look), 3, 255, axis=-1)
    colours = {name: getattr(look, name) for name in ("backdrop", "well", "border", "ink")}
    return {"colours": colours, "blocks": to_base64(opaque.tobytes())}
