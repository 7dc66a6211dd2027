"""The input that a game has had, with a checkpoint every so often to rewind from."""

import bisect
from dataclasses import dataclass, field
from typing import NamedTuple

from tetrace.formats.movie import MAX_FRAMES

# Frames between checkpoints: few enough to be played again in a few milliseconds, and enough that
# the checkpoints add little to the byte a frame. A step that counts cycles is far slower.
CHECKPOINT_FRAMES, CHECKPOINT_FRAMES_COUNTED = 1 << 16, 1 << 14


class Checkpoint(NamedTuple):
    """A game between two frames, before any command that comes with the second."""

    frame: int  # frames played
    state: bytes
    events: int  # how many there were
    counted: bool  # whether the frames after it count cycles

    @property
    def next_due(self) -> int:
        """The frame of the checkpoint after it."""
        return self.frame + (CHECKPOINT_FRAMES_COUNTED if self.counted else CHECKPOINT_FRAMES)


@dataclass
class Inputs:
    """The buttons from frame `first` on. At least the latest MAX_FRAMES are kept.

    Attributes:
        commands: The console's own buttons, by the frames played before each; also coming ones.
        due: How long `buttons` will be when the next checkpoint is due.
    """

    first: int = 0
    buttons: bytearray = field(default_factory=bytearray)
    commands: dict[int, str] = field(default_factory=dict)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    due: int = 0

    def copy(self) -> "Inputs":
        lists = self.buttons.copy(), self.commands.copy(), self.checkpoints.copy()
        return Inputs(self.first, *lists, self.due)

    def add(self, checkpoint: Checkpoint) -> None:
        """Keep a checkpoint of the present frame, and drop what has grown too old."""
        self.checkpoints.append(checkpoint)
        while (
            len(self.checkpoints) > 1 and self.checkpoints[1].frame + MAX_FRAMES <= checkpoint.frame
        ):
            del self.checkpoints[0]
            del self.buttons[: self.checkpoints[0].frame - self.first]
            self.first = self.checkpoints[0].frame
        self.due = checkpoint.next_due - self.first

    def before(self, frame: int) -> Checkpoint | None:
        """The latest checkpoint at or before this frame."""
        after = bisect.bisect_right(self.checkpoints, frame, key=lambda each: each.frame)
        return self.checkpoints[after - 1] if after else None

    def cut(self, frame: int) -> None:
        """Forget the buttons and the checkpoints after so many frames."""
        del self.buttons[frame - self.first :]
        while self.checkpoints and self.checkpoints[-1].frame > frame:
            del self.checkpoints[-1]
        self.due = self.checkpoints[-1].next_due - self.first if self.checkpoints else 0
