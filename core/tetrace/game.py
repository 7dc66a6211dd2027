"""One game: the public face of a state, its rules and its ledger."""

import inspect
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrace import saves, variants
from tetrace.engine import board, loops
from tetrace.engine.buttons import Buttons, to_buttons, to_keys
from tetrace.engine.common import PIECES
from tetrace.engine.ledger import FILED, Entry, Log, file_entries, new_logs, read_entries
from tetrace.engine.records import Records, clone, words
from tetrace.engine.scene import Scene
from tetrace.errors import TetraceError
from tetrace.files import PathLike
from tetrace.opening import Opening, prepare
from tetrace.variants import Variant

if TYPE_CHECKING:
    from PIL.Image import Image

_BOOK_LINES = 512
_TAPE_FRAMES = 8192
_NO_TAPE = np.empty((0, 0), np.int64)


class _Scratch(threading.local):
    """Each thread's log and book, which are empty between calls. Fresh memory would be slower."""

    def __init__(self) -> None:
        self.logs = new_logs(wanted=True)
        self.book = np.empty((_BOOK_LINES, FILED), np.int64)


_scratch = _Scratch()


class Game:
    """One game of any variant. Made by `new`, `replay`, `load` or `copy`.

    Members that start with an underscore serve tetrace's own modules, and may change.
    """

    def __init__(self, opening: Opening, states: Records, entries: Sequence[Entry] = ()) -> None:
        self._opening = opening
        self._states = states
        self._words = words(states)
        self._entries = list(entries)
        self._unread = bytearray()  # lines of the book, put into words only when asked for
        self._compiled = True  # plain Python plays a few hundred frames sooner than a compile ends

    @classmethod
    def _begin(cls, opening: Opening) -> "Game":
        logs = new_logs(wanted=True)
        game = cls(opening, opening.begin(logs[0]))
        game._file(logs[0])
        return game

    def __repr__(self) -> str:
        return (
            f"<Game {self.variant.id} after {self.frame:,} frames: score {self.score:,}, "
            f"lines {self.lines}, level {self.level}{', over' if self.over else ''}>"
        )

    def step(self, buttons: str | int = 0) -> None:
        """Play one frame with these buttons held: letters, an int or `Button` flags."""
        self._play(np.array([to_keys(buttons)], np.uint8), _NO_TAPE)

    def run(self, buttons: ArrayLike | Sequence[str | int]) -> None:
        """Play one frame for each item, in one compiled loop. A uint8 array is the fastest."""
        frames = to_buttons(buttons)
        if frames.ndim != 1:
            raise TetraceError(f"buttons must have the shape (frames,), not {frames.shape}")
        self._play(frames, _NO_TAPE)

    def _play(self, buttons: Buttons, tape: NDArray[np.int64]) -> None:
        if not self._opening.supplied:
            self._play_blindly(buttons, tape)
            return
        before, kept = self._words.copy(), len(self._unread)

        def replay(frames: int) -> int:
            self._words[:] = before
            del self._unread[kept:]
            self._play_blindly(buttons[:frames], tape)
            return self._get("ran_out")

        if flag := replay(len(buttons)):
            # Compiled code does not stop for it, so find the last good frame and stay there.
            good, bad = 0, len(buttons)
            while bad - good > 1:
                middle = (good + bad) // 2
                good, bad = (good, middle) if replay(middle) else (middle, bad)
            replay(good)
            row = self.frame + self.variant.machine.first_row
            raise self._opening.ran_out(flag, f"on frame {row:,}")

    def _play_blindly(self, buttons: Buttons, tape: NDArray[np.int64]) -> None:
        states, rules = self._states, self._opening.rules
        play = loops.play if self._compiled else inspect.unwrap(loops.play)
        logs, book = _scratch.logs, _scratch.book
        while len(buttons):
            played, filed = play(states, rules, buttons, logs, book, self._words, tape)
            if filed:
                self._unread += book[:filed].data
            if played == len(buttons):
                return
            buttons, tape = buttons[played:], tape[played:]

    def _file(self, log: Log) -> None:
        """Take in the entries of a log that Python code has written."""
        book = _scratch.book
        self._unread += book[: file_entries(self._states[0], log, book, 0)].data

    def _read(self) -> list[Entry]:
        """Put the newest lines of the book into words, and give those."""
        newest = list(read_entries(self._unread, self.variant.machine.first_row))
        self._entries += newest
        self._unread.clear()
        return newest

    def _record(self, buttons: Buttons) -> Iterator[tuple[Records, Records]]:
        """Play, giving the states after and before each frame, a few thousand at a time."""
        for first in range(0, len(buttons), _TAPE_FRAMES):
            some = buttons[first : first + _TAPE_FRAMES]
            tape = np.empty(len(some) + 1, self._states.dtype)
            words(tape)[0] = self._words[0]
            start = self.frame
            try:
                self._play(some, words(tape)[1:])
            finally:  # the frames before a supplied list ran out are good
                played = self.frame - start
                if played:
                    yield tape[1 : played + 1], tape[:played]

    def _get(self, name: str) -> int:
        return int(self._states[name][0])

    @property
    def _last_row(self) -> int:
        """The trace's number for the frame played last."""
        return self.frame - 1 + self.variant.machine.first_row

    @property
    def variant(self) -> Variant:
        """The rules in force, with their evidence."""
        return self._opening.variant

    @property
    def frame(self) -> int:
        """How many frames have been played."""
        return self._get("frame")

    @property
    def score(self) -> int:
        """The score, as the game shows it."""
        return self._get("score")

    @property
    def uncapped_score(self) -> int:
        """The score with what its cap cut off."""
        return self.score + self._get("capped")

    @property
    def banked(self) -> int:
        """Points that are earned but wait for a tally."""
        return self._get("banked")

    @property
    def lines(self) -> int:
        """The game's own line count. In a B-type game it counts down."""
        return self._get("lines")

    @property
    def level(self) -> int:
        """The level or stage; 0 in a game that has none."""
        return self._get("level")

    @property
    def over(self) -> bool:
        """Whether the game has been lost, won or left."""
        return bool(self._get("over"))

    @property
    def piece(self) -> str | None:
        """The letter of the piece in play, or None while there is none."""
        return PIECES[self._get("piece")] if self._get("shown") else None

    @property
    def next(self) -> str | None:
        """The letter of the next piece, or None in the menus before the first game."""
        return None if self._get("in_menus") else PIECES[self._get("next")]

    @property
    def board(self) -> NDArray[np.int8]:
        """The locked cells of the visible field as 0 and 1, top row first. A copy."""
        return board.grid(self._states[0], self._opening.rules[0])

    @property
    def events(self) -> list[Entry]:
        """All that has happened: the ledger, and starts, clears, endings and warnings."""
        self._read()
        return list(self._entries)

    @property
    def ledger(self) -> list[Entry]:
        """Every change of the score or the bank. The points add up to `score`."""
        return [entry for entry in self.events if entry.points or entry.banked]

    @property
    def warnings(self) -> list[Entry]:
        """The frames from which the original may behave differently, and why."""
        return [entry for entry in self.events if entry.kind == "warning"]

    @property
    def exact(self) -> bool:
        """Whether the variant is frame-exact and nothing in this game has raised a warning."""
        return self.variant.frame_exact and not self._get("warned")

    def copy(self) -> "Game":
        """An independent game in the same state, with the same ledger."""
        twin = Game(self._opening, clone(self._states), self._entries)
        twin._unread += self._unread
        return twin

    def __copy__(self) -> "Game":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_saved, (saves.describe(self._opening, self._states, self.events),)

    def save(self, path: PathLike) -> None:
        """Write the game as JSON, for `tetrace.load`."""
        saves.write(path, saves.describe(self._opening, self._states, self.events))

    def _scene(self, state: Any = None) -> Scene:
        """The picture of this game now, or in a state from `_record`."""
        s, machine = self._states[0] if state is None else state, self.variant.machine
        row = int(s.frame) - 1 + machine.first_row if s.frame else None
        scene = machine.scene(s, self._opening.rules[0])
        return replace(scene, title=self.variant.id, frame=row, buttons=int(s.buttons))

    def image(self, scale: int = 3) -> "Image":
        """The present frame as a PIL image, each pixel `scale` wide."""
        from tetrace.render.picture import draw

        return draw(self._scene(), scale)


def new(
    variant: variants.Name,
    *,
    start: str | Mapping[str, Any] | None = None,
    level: int | None = None,
    seed: int | None = None,
    score: int | None = None,
    lines: int | None = None,
    board: ArrayLike | Sequence[str] | None = None,
    pieces: str | Sequence[Any] | None = None,
    **settings: Any,
) -> Game:
    """Start a game. Unless `start` says otherwise, its next frame is the first frame of play.

    Args:
        variant: An id such as "nes-ntsc", an alias, or the path of a .toml file.
        start: "power-on" to go through the menus, or a state as a recording's header gives it.
        level: The starting level; the variant's first by default.
        seed: The state of the game's own generator.
        score: The starting score.
        lines: The starting line count.
        board: Locked cells, top row first: an array, or texts with `.` for an empty cell. Fewer
            rows than the field has are its lowest.
        pieces: Pieces to deal in place of the generator's, such as "TJZOSLI".
        settings: The variant's switches, such as `mode="B"`, and any other lists that it takes.
    """
    position = {"level": level, "score": score, "lines": lines, "board": board}
    keywords = {"start": start, "seed": seed, "pieces": pieces, **position, **settings}
    return Game._begin(prepare(variant, keywords))


def load(path: PathLike) -> Game:
    """Open a game that `Game.save` wrote."""
    return Game(*saves.read(path))


def _from_saved(saved: Any) -> Game:
    return Game(*saves.restore(saved, "pickle"))
