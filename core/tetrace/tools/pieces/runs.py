"""A run as the pieces of its games, from a movie or from a capture."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tetrace.engine.contract.scene import Cell
from tetrace.variants import Variant


class Piece(NamedTuple):
    """One piece. Frames are a trace's row numbers. What a capture does not show is None.

    From one `spawn` to the next is `fall + entry + clear + manipulation` frames.

    Attributes:
        game: Which of the run's games, from 1.
        piece: Its letter.
        spawn: The first frame on which it can be moved.
        lock: The frame on which it comes to rest for good.
        cells: Its four (column, row) there, counted from the top left of the visible field.
        fall: The frames from `spawn` to `lock`, both included.
        entry: The entry delay (ARE) that follows it; None, like the next two, if the game ends.
        clear: What its line clear adds to that.
        manipulation: What the buttons add to both, such as by a pause.
        taps: Presses of Left or Right during the fall.
        tap_rate: Taps a second, from the first to the last; None with fewer than two.
        lost: By how many frames `fall` is longer than the quickest way found to the same cells.
        cleared: The rows that it cleared.
        lines: The rows cleared in its game so far.
        score: The score after it.
        level: The level on which it fell.
        burn: Its cleared rows, unless they were a tetris.
        drought: Pieces since the last I, this one included; 0 for an I.
    """

    game: int
    piece: str | None
    spawn: int
    lock: int | None = None
    cells: tuple[Cell, ...] | None = None
    fall: int | None = None
    entry: int | None = None
    clear: int | None = None
    manipulation: int | None = None
    taps: int | None = None
    tap_rate: float | None = None
    lost: int | None = None
    cleared: int = 0
    lines: int = 0
    score: int = 0
    level: int = 0
    burn: int = 0
    drought: int | None = None


class Count(NamedTuple):
    """A game's counters from the end of one frame on."""

    frame: int
    lines: int  # rows cleared
    score: int
    won: bool = False


@dataclass
class PlayedGame:
    """One game of a run. `counts` has an item for each frame that changed one."""

    number: int
    pieces: list[Piece] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)

    @property
    def lines(self) -> int:
        """The rows that it cleared."""
        return self.counts[-1].lines if self.counts else 0


class PlayedRun(NamedTuple):
    """A movie that has been played, or a capture.

    Attributes:
        origin: The number of the frame before its first.
        after: The seconds from its start to the end of a frame; None if the game has no clock.
        exact: Whether its frames are known to be the original's.
    """

    source: str
    variant: Variant
    games: list[PlayedGame]
    origin: int
    after: Callable[[int], float | None]
    exact: bool
    doubts: list[str]
