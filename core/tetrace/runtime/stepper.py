"""The inside of a `Game`: one state, its ledger, and every way in which tetrace steps it."""

import inspect
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.contract.scene import Scene
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import (
    FILED,
    FRAME,
    Entry,
    Log,
    file_entries,
    new_logs,
)
from tetrace.engine.run import loops
from tetrace.engine.run.preview import preview
from tetrace.errors import TetraceError
from tetrace.formats.movie import Movie
from tetrace.runtime import trust
from tetrace.runtime.events import Events
from tetrace.runtime.inputs import Checkpoint, Inputs
from tetrace.runtime.setup import Setup

LONGEST_WAIT = 4000  # frames, for a piece to land or the next to come; the slowest takes a third

_BUFFER_LINES = 512
_HISTORY_FRAMES = 8192
_NO_HISTORY = np.empty((0, 0), np.int64)
_ONE_FRAME = [(np.array([keys], np.uint8), bytes([keys])) for keys in range(256)]
_STRIDE = 64  # frames played at a time by `until`


class _Scratch(threading.local):
    """Each thread's log and ledger buffer, empty between calls. Fresh memory would be slower."""

    def __init__(self) -> None:
        self.logs = new_logs(wanted=True)
        self.ledger_buffer = np.empty((_BUFFER_LINES, FILED), np.int64)
        counts = np.zeros(2, np.int64)
        self.parts = self.logs, self.ledger_buffer, counts, counts.data, self.ledger_buffer.data


_scratch = _Scratch()


class Stepper:
    """One game, as the tools see it. `Game(stepper)` wraps one, and `stepper_of` gets it back.

    Attributes:
        states: An array of its one state.
        compiled: False plays in plain Python, which for a few hundred frames beats a compile.
        ledger: Its events.
        inputs: The buttons that it has had.
        has_start: Whether `inputs` go back to the start that `origin`, or else `setup`, describes.
        origin: The movie that it was begun from, cut to no frames.
    """

    def __init__(self, setup: Setup, states: Records, entries: Sequence[Entry] = ()) -> None:
        self.setup, self.variant, self.machine = setup, setup.variant, setup.variant.machine
        self.states, self.rules = states, setup.rules
        self.compiled = True
        self.ledger, self.inputs = Events(self.machine.first_row, entries), Inputs(self.frame)
        self.has_start = False
        self.origin: Movie | None = None
        self._played = states  # what the loop is given: later perhaps the timed view of them
        self._words = as_int64(states)

    @classmethod
    def begin(cls, setup: Setup) -> "Stepper":
        """The game before its first frame."""
        logs = new_logs(wanted=True)
        stepper = cls(setup, setup.begin(logs[0]))
        stepper.file_log(logs[0])
        stepper.has_start = True
        return stepper

    def copy(self) -> "Stepper":
        """An independent game in the same state, with the same ledger and input."""
        twin = Stepper(self.setup, clone(self.states))
        twin.ledger, twin.inputs = self.ledger.copy(), self.inputs.copy()
        twin.has_start, twin.origin = self.has_start, self.origin
        return twin

    def counting(self) -> "Stepper":
        """A copy that counts cycles from now on, and not only once it nears an overrun."""
        twin = self.copy()
        twin.states["timed"] = 1
        twin._hand_over()
        return twin

    def at(self, states: Records) -> "Stepper":
        """A game under the same rules, in a copy of this state, and with an empty ledger."""
        return Stepper(self.setup, clone(states))

    def get(self, name: str) -> int:
        """One field of the state."""
        return int(self.states[name][0])

    @property
    def frame(self) -> int:
        """How many frames have been played."""
        return self.get("frame")

    @property
    def last_row(self) -> int:
        """The trace's number for the frame played last."""
        return self.machine.row_after(self.frame)

    @property
    def crash(self) -> int | None:
        """The trace's number for the frame on which the console crashed."""
        return self.machine.row_after(frames) if (frames := self.get("crash")) else None

    @property
    def board(self) -> NDArray[np.int8]:
        """The locked cells of the visible field."""
        return board.grid(self.states[0], self.rules[0])

    def scene(self, state: Any = None) -> Scene:
        """The picture of this game now, or in a state from `record`."""
        s = self.states[0] if state is None else state
        row = self.machine.row_after(int(s.frame)) if s.frame else None
        scene = self.machine.scene(s, self.rules[0])
        return replace(scene, title=self.variant.id, frame=row, buttons=int(s.buttons))

    @property
    def events(self) -> list[Entry]:
        """All that has happened."""
        return self.ledger.all()

    @property
    def warnings(self) -> list[Entry]:
        """The events from which the original may behave differently."""
        return [entry for entry in self.events if entry.kind == "warning"]

    def warn(self, reason: str) -> None:
        """Record a doubt that holds from the coming frame on, such as one about its movie."""
        totals = {name: self.get(name) for name in ("lines", "level")}
        row = self.last_row + 1 if self.frame else 0  # where all that precedes the first frame is
        self.ledger.add(Entry(row, reason, kind="warning", **totals))  # type: ignore[arg-type]
        self.states["warned"] = 1

    @property
    def exact(self) -> bool:
        """Whether nothing is in doubt."""
        return trust.exact_rules(self.setup) and not self.get("warned")

    @property
    def caveat(self) -> str | None:
        """The doubt about its rules, if there is one."""
        return trust.caveat(self.setup)

    def doubts(self, row: int | None = None) -> list[str]:
        """What limits how far it can be trusted, or up to this row: a line for each cause."""
        return trust.doubts(self.setup, self.warnings, row)

    def new_events(self) -> list[Entry]:
        """What has happened since the events were last read."""
        return self.ledger.read()

    def file_log(self, log: Log, ahead: int = 0) -> None:
        """Take in the entries of a log that Python code has written, `ahead` frames from now."""
        buffer = _scratch.ledger_buffer
        lines = buffer[: file_entries(self.states[0], log, buffer, 0)]
        lines[:, FRAME] += ahead
        self.ledger.unread += lines.data

    def step(self, keys: int) -> None:
        """`run` for one frame, with as little Python as can be."""
        inputs, (buttons, data) = self.inputs, _ONE_FRAME[keys]
        plain = len(inputs.buttons) < inputs.due and not (inputs.commands or self.setup.supplied)
        if not (plain and self._play(buttons, data, _NO_HISTORY)):
            self.run(buttons)

    def run(self, buttons: Buttons, history: NDArray[np.int64] = _NO_HISTORY) -> None:
        """Play checked buttons. `history` gets the state after each frame, as words."""
        if not self.setup.supplied:
            self._run_unchecked(buttons, history)
            return
        before = self._checkpoint()

        def replay(frames: int) -> int:
            self.restore(before)
            self._run_unchecked(buttons[:frames], history)
            return self.get("ran_out")

        try:
            self._run_unchecked(buttons, history)
            if flag := self.get("ran_out"):
                # Compiled code does not stop for it, so find the last good frame and stay there.
                good, bad = 0, len(buttons)
                while bad - good > 1:
                    middle = (good + bad) // 2
                    good, bad = (good, middle) if replay(middle) else (middle, bad)
                replay(good)
                raise self.setup.ran_out(flag, f"on frame {self.last_row + 1:,}")
        except KeyboardInterrupt:
            replay(0)  # it may have stopped past the end of the list
            raise

    def command(self, name: str) -> None:
        """Press the console's "reset" or "power", which takes effect as the next frame begins."""
        self._require_commands(name)
        if self.inputs.commands.get(self.frame) != "power":  # that does all that Reset does
            self.inputs.commands[self.frame] = name

    def _require_commands(self, name: str) -> Callable[[Any, Any, str, Log], None]:
        if self.machine.command is None:
            raise TetraceError(f"the {name.title()} button of {self.variant.id} is not modelled")
        return self.machine.command

    def _checkpoint(self) -> Checkpoint:
        counted = self.variant.from_power_on or self.get("timed") != 0
        return Checkpoint(self.frame, self._words.tobytes(), len(self.ledger), counted)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go back to an earlier moment of this game."""
        self.ledger.keep(checkpoint.events)
        self.inputs.cut(checkpoint.frame)
        self._words[:], self._played = np.frombuffer(checkpoint.state, np.int64), self.states

    def _run_unchecked(self, buttons: Buttons, history: NDArray[np.int64]) -> None:
        """Play, stopping for each checkpoint and each command."""
        inputs = self.inputs
        while len(buttons):
            if self._played is self.states and self.get("timed"):
                self._hand_over()
            if len(inputs.buttons) >= inputs.due:
                inputs.add(self._checkpoint())
            frame, count = self.frame, min(len(buttons), inputs.due - len(inputs.buttons))
            if name := inputs.commands.get(frame):
                self._require_commands(name)(self.states[0], self.rules[0], name, _scratch.logs[0])
                self.file_log(_scratch.logs[0], ahead=1)
            if inputs.commands:
                count = next((n for n in range(1, count) if frame + n in inputs.commands), count)
            played = self._play(buttons[:count], buttons.data, history)
            buttons, history = buttons[played:], history[played:]

    def _play(self, buttons: Buttons, data: bytes | memoryview, history: NDArray[np.int64]) -> int:
        """One call of the compiled loop, which may stop early. Gives the frames played.

        `data` is the same buttons as bytes.
        """
        play = loops.play if self.compiled else inspect.unwrap(loops.play)
        logs, buffer, counts, done, lines = _scratch.parts
        done[0] = done[1] = 0
        try:
            play(self._played, self.rules, buttons, logs, buffer, self._words, history, counts)
        finally:
            # Python raises Ctrl-C only at a call or a loop. With neither in this block, the
            # ledger and the input always keep up with the state.
            if done[1]:
                self.ledger.unread += lines[: done[1]]
            self.inputs.buttons += data[: done[0]]
        return done[0]

    def _hand_over(self) -> None:
        """Go on with the timed step, after counting the cycles so far if that can be done."""
        inputs, timing = self.inputs, self.machine.timing
        if timing and timing.countable(self.states[0]) and self.has_start and not inputs.first:
            again = Stepper(self.setup, self.setup.begin_at_power_on())
            again.states["timed"], again.states["warned"] = 1, self.get("warned")
            again.compiled = self.compiled
            again.run(np.frombuffer(inputs.buttons.copy(), np.uint8))
            self._words[:] = again._words
        if inputs.checkpoints and not inputs.checkpoints[-1].counted:
            inputs.due = 0  # so that no rewind to a later frame has to count again
        self._played = self.machine.timed(self.states)

    def record(self, buttons: Buttons) -> Iterator[tuple[Records, Records]]:
        """Play, giving the states after and before each frame, a few thousand at a time."""
        for first in range(0, len(buttons), _HISTORY_FRAMES):
            some = buttons[first : first + _HISTORY_FRAMES]
            history = np.empty(len(some) + 1, self.states.dtype)
            as_int64(history)[0] = self._words[0]
            start = self.frame
            try:
                self.run(some, as_int64(history)[1:])
            finally:  # the frames before a supplied list ran out are good
                played = self.frame - start
                if played:
                    yield history[1 : played + 1], history[:played]

    def preview(self, states: Records, buttons: Sequence[int] | Buttons) -> Records:
        """The state after each of these buttons, played on a copy of `states` with no ledger."""
        return preview(states, self.rules, buttons)

    def until(
        self, states: Records, keys: Callable[[int], int], done: Callable[[Records], Any]
    ) -> tuple[Records, int] | None:
        """`preview` up to the first state for which `done` holds: that, and the frames to it.

        `keys` gives each frame's buttons. None if it takes more than LONGEST_WAIT frames.
        """
        if done(states)[0]:
            return states, 0
        for first in range(0, LONGEST_WAIT, _STRIDE):
            history = self.preview(states, [keys(n) for n in range(first, first + _STRIDE)])
            for frame in np.flatnonzero(done(history))[:1].tolist():
                return history[frame : frame + 1], first + frame + 1
            states = history[-1:]
        return None


class _Wrapper(Protocol):
    _stepper: Stepper


def stepper_of(game: _Wrapper) -> Stepper:
    """The inside of a `Game`. The two share one state."""
    return game._stepper
