"""A movie: the buttons of every frame, and everything needed to start the game they belong to."""

import operator
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from tetrace.checks import require
from tetrace.engine.parts.buttons import Buttons, to_buttons
from tetrace.engine.parts.buttons_text import MAX_FRAMES as MAX_FRAMES
from tetrace.engine.parts.buttons_text import check_length as check_length
from tetrace.errors import TetraceError, TetraceWarning, require_int, unknown

if TYPE_CHECKING:
    from tetrace.variants import Variant

COMMANDS = ("reset", "power")  # the console's own buttons
# An obstacle that ends so is gone once the user gives the start.
GIVE_START = (
    ", so it cannot be played from power-on: give the first frame of play (--first-frame), with "
    "the pieces (--pieces) or the seed (--seed)"
)
NO_MENUS = f"this game's menus are not modelled{GIVE_START}"


@dataclass(frozen=True, eq=False, repr=False)
class Movie:
    """The buttons of every frame, and how the game starts. Made by `read_movie`.

    It is edited with `splice`, or slices and `+`: `movie[:90] + "L ." + movie[90:]`.

    Attributes:
        buttons: One byte a frame, as a uint8 array.
        variant: The id of its game, or None if the file is of no game that tetrace knows.
        start: "power-on", a state under a trace's column names, or keywords of `tetrace.new`
            such as `{"level": 18, "seed": 2}`.
        settings: The variant's switches.
        supplied: What stands in for the game's randomness, such as the list `pieces`.
        authors: As the file names them.
        comments: As the file gives them.
        rerecords: The emulator's count of them.
        source: The file's path, for messages.
        obstacle: Why it cannot be played under any variant, such as a savestate start.
        identity: What the file says of its game: `platform`, `title`, `md5`, `sha1`, `region`.
        format: The kind of file that it was read from, such as "fm2" or "trace".
        offset: Idle frames put before the file's first row, to line it up with power-on.
        revision: The earlier revision of the variant that it was made under; None for the latest.
        digest: The digest of those earlier rules.
        commands: "reset" or "power", pressed before the frame with this index in `buttons`.
        timing: For a start in mid-game, what the NES's cycle count needs to know.
        emulator: The emulator that it was made in, with its core, if the file says.
        sync: That emulator's settings, kept for writing its kind of file again.
        doubts: Why it may not play here as it did where it was made, a line for each cause.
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
    revision: int | None = None
    digest: str | None = None
    commands: Mapping[int, str] = field(default_factory=dict)
    timing: Mapping[str, Any] | None = None
    emulator: str = ""
    sync: Mapping[str, str] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "buttons", to_buttons(self.buttons))
        if self.buttons.ndim != 1:
            raise TetraceError("a movie's buttons must be one byte a frame, for one game")
        for name, (kind, words) in _KINDS.items():
            require(f"a movie's {name}", getattr(self, name), kind, words)
        for row, command in self.commands.items():
            require_int("the frame of a command", row, 0, MAX_FRAMES)
            if command not in COMMANDS:
                raise unknown("command", command, COMMANDS)

    __array_ufunc__ = None  # so that an array plus a movie comes to `__radd__`

    def __len__(self) -> int:
        return len(self.buttons)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Movie of {self.variant or 'no known game'}: {len(self):,} frames, {self.source}>"

    @overload
    def __getitem__(self, frames: int) -> int: ...
    @overload
    def __getitem__(self, frames: slice) -> "Movie": ...
    def __getitem__(self, frames: int | slice) -> "int | Movie":
        """One frame's byte; or a copy of a slice, with its commands and this movie's start."""
        if not isinstance(frames, slice):
            return int(self.buttons[operator.index(frames)])
        kept = range(len(self))[frames]
        if kept.step != 1:
            raise TetraceError("a movie's slice has no step: its frames follow one another")
        commands = {at - kept.start: name for at, name in self.commands.items() if at in kept}
        return replace(self, buttons=self.buttons[frames].copy(), commands=commands)

    def __add__(self, more: "Movie | ArrayLike") -> "Movie":
        return self.splice(len(self), len(self), more)

    def __radd__(self, before: ArrayLike) -> "Movie":
        return self.splice(0, 0, before)

    def splice(self, start: int, stop: int, frames: "Movie | ArrayLike" = "") -> "Movie":
        """A copy with `frames` in place of those from index `start` up to `stop`.

        `frames` is typed buttons, an array, or a piece of a movie, whose commands come with it.
        """
        start = require_int("start", start, 0, len(self))
        stop = require_int("stop", stop, start, len(self))
        new = frames if isinstance(frames, Movie) else Movie(to_buttons(frames), None)
        check_length(len(self) - (stop - start) + len(new))
        placed = [(0, self[:start]), (start, new[:]), (start + len(new), self[stop:])]
        return replace(
            self,
            buttons=np.concatenate([part.buttons for _, part in placed]),
            commands={
                first + at: name for first, part in placed for at, name in part.commands.items()
            },
        )


_KINDS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("settings", "supplied", "identity", "commands"), (dict, "a dict")),
    **dict.fromkeys(("authors", "comments", "doubts"), (list[str], "a list of texts")),
    "timing": (dict | None, "a dict"),
    "emulator": (str, "text"),
    "sync": (dict[str, str], "a dict of texts"),
}


def variant_of(movie: Movie) -> "Variant":
    """The rules that a movie plays under: its variant, in its revision and with its switches."""
    from tetrace import variants

    if movie.variant is None:
        raise TetraceError("it does not say which game it is for: name one (--variant)")
    return variants.as_stored(
        movie.variant, movie.settings, revision=movie.revision, digest=movie.digest
    ).variant


def is_earlier(rules: "Variant") -> bool:
    """Whether a later revision of this variant exists."""
    from tetrace import variants

    root = rules.definition.root
    return root.text is None and root.revision < variants.find(root.id).revision


def under(movie: Movie, rules: "Variant") -> Movie:
    """`movie`, naming this variant, and its revision if that is not the latest."""
    movie = replace(movie, variant=rules.reference, revision=None, digest=None)
    if not is_earlier(rules):
        return movie
    return replace(movie, revision=rules.revision, digest=rules.digest)


def from_frame(movie: Movie, first: int) -> Movie:
    """`movie` from the frame with index `first` on. Below 0, idle frames come before it."""
    return movie[first:] if first >= 0 else movie.splice(0, 0, np.zeros(-first, np.uint8))


def warn(source: str, text: str) -> None:
    """Tell the user something about a file."""
    warnings.warn(f"{source}: {text}", TetraceWarning, stacklevel=3)


def doubted(movie: Movie, doubt: str, *, aloud: bool = True) -> Movie:
    """`movie` with one more doubt, which the user is warned of unless they brought it about."""
    if doubt in movie.doubts:
        return movie
    if aloud:
        warn(movie.source, doubt)
    return replace(movie, doubts=(*movie.doubts, doubt))
