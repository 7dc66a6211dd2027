"""A movie: the buttons of every frame, and everything needed to start the game they belong to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tetrace.checks import require
from tetrace.engine.parts.buttons import Buttons, to_buttons
from tetrace.errors import TetraceError

MAX_FRAMES = 20_000_000  # 92 hours at 60 frames a second; real movies reach two million
NO_MENUS = (
    "this game's menus are not modelled, so it cannot be played from power-on: give the first "
    "frame of play (--first-frame), with the pieces (--pieces) or the seed (--seed)"
)


@dataclass(frozen=True, eq=False)
class Movie:
    """The buttons of every frame, and how the game starts. Made by `read_movie`.

    Attributes:
        buttons: One byte a frame, as a uint8 array.
        variant: The id of its game, or None if the file is of no game that tetrace knows.
        start: "power-on", a state under a trace's column names, or keywords of `tetrace.new`
            such as `{"level": 18, "seed": 2}`.
        settings: The variant's switches.
        supplied: Lists that stand in for the game's randomness, such as `pieces`.
        authors: As the file names them.
        comments: As the file gives them.
        rerecords: The emulator's count of them.
        source: The file's path, for messages.
        obstacle: Why it cannot be played under any variant, such as a savestate start.
        identity: What the file says of its game: `platform`, `title`, `md5`, `sha1`, `region`.
        format: The kind of file that it was read from, such as "fm2" or "trace".
        offset: Idle frames put before the file's first row, to line it up with power-on.
    """

    buttons: Buttons
    variant: str | None
    start: str | Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    supplied: Mapping[str, Any] = field(default_factory=dict)
    authors: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    source: str = "movie"
    obstacle: str | None = None
    identity: Mapping[str, str] = field(default_factory=dict)
    format: str = ""
    offset: int = 0
    rerecords: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "buttons", to_buttons(self.buttons))
        if self.buttons.ndim != 1:
            raise TetraceError("a movie's buttons must be one byte a frame, for one game")
        for name in ("settings", "supplied", "identity"):
            require(f"a movie's {name}", getattr(self, name), dict, "a dict")
        for name in ("authors", "comments"):
            require(f"a movie's {name}", getattr(self, name), list[str])


def check_length(frames: int) -> None:
    """Refuse a movie that is over the limit."""
    if frames > MAX_FRAMES:
        raise TetraceError(f"more than the limit of {MAX_FRAMES:,} frames")
