"""One game: the public face of a `runtime.stepper.Stepper`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrace import variants
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.scene import Cell
from tetrace.engine.parts.board import cells_of
from tetrace.engine.parts.buttons import to_buttons, to_keys
from tetrace.engine.parts.ledger import Entry
from tetrace.errors import TetraceError
from tetrace.files import PathLike, one_job
from tetrace.formats.movie import Movie
from tetrace.runtime import editing, placing, saves
from tetrace.runtime.setup import prepare
from tetrace.runtime.stepper import Stepper
from tetrace.variants import Variant

if TYPE_CHECKING:
    from PIL.Image import Image


class Game:
    """One game of any variant. Made by `new`, `replay`, `load` or `copy`."""

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper

    def __repr__(self) -> str:
        return (
            f"<Game {self.variant.id} after {self.frame:,} frames: score {self.score:,}, "
            f"lines {self.lines}, level {self.level}{', over' if self.over else ''}>"
        )

    def step(self, buttons: str | int = 0) -> None:
        """Play one frame with these buttons held: letters, an int or `Button` flags."""
        self._stepper.step(to_keys(buttons))

    def run(self, buttons: str | ArrayLike | Sequence[str | int]) -> None:
        """Play a frame for each item, or typed buttons such as "D*9 L". uint8 is the fastest."""
        frames = to_buttons(buttons)
        if frames.ndim != 1:
            raise TetraceError(f"buttons must have the shape (frames,), not {frames.shape}")
        self._stepper.run(frames)

    def place(self, placement: placing.Placed) -> None:
        """Play one of `tetrace.placements(game)`, and on until the next piece can be moved."""
        placing.place(self._stepper, placement)

    def rewind(self, frames: int = 1) -> None:
        """Take back the last `frames` frames, with their input and their part of the ledger."""
        editing.rewind(self._stepper, frames)

    def movie(self) -> Movie:
        """All the input so far, with the start: `tetrace.replay` of it gives this game again."""
        return editing.movie_of(self._stepper)

    def reset(self) -> None:
        """Press the console's Reset button. It takes effect as the next frame begins."""
        self._stepper.command("reset")

    def power(self) -> None:
        """Switch the console off and on again. Unlike `reset`, this loses the high scores."""
        self._stepper.command("power")

    @property
    def variant(self) -> Variant:
        """The rules in force, with their evidence."""
        return self._stepper.variant

    @property
    def frame(self) -> int:
        """How many frames have been played."""
        return self._stepper.get("frame")

    @property
    def score(self) -> int:
        """The score, as the game shows it."""
        return self._stepper.get("score")

    @property
    def uncapped_score(self) -> int:
        """The score with what its cap cut off."""
        return self.score + self._stepper.get("capped")

    @property
    def banked(self) -> int:
        """Points that are earned but wait for a tally."""
        return self._stepper.get("banked")

    @property
    def lines(self) -> int:
        """The game's own line count. In a B-type game it counts down."""
        return self._stepper.get("lines")

    @property
    def level(self) -> int:
        """The level or stage; 0 in a game that has none."""
        return self._stepper.get("level")

    @property
    def over(self) -> bool:
        """Whether the game has been lost, won or left."""
        return bool(self._stepper.get("over"))

    @property
    def crash(self) -> int | None:
        """The frame on which the console crashed, or None."""
        return self._stepper.crash

    @property
    def piece(self) -> str | None:
        """The letter of the piece in play, or None while there is none."""
        return PIECES[self._stepper.get("piece")] if self._stepper.get("shown") else None

    @property
    def next(self) -> str | None:
        """The letter of the next piece, or None in the menus before the first game."""
        return None if self._stepper.get("in_menus") else PIECES[self._stepper.get("next")]

    @property
    def active(self) -> bool:
        """Whether the piece can be moved now."""
        return bool(self._stepper.get("active"))

    def _of_piece(self, name: str) -> int | None:
        return self._stepper.get(name) if self._stepper.get("shown") else None

    @property
    def x(self) -> int | None:
        """The piece's column, as `Placement.x` has it. None while there is no piece."""
        return self._of_piece("x")

    @property
    def y(self) -> int | None:
        """Its row, which grows downward."""
        return self._of_piece("y")

    @property
    def orientation(self) -> int | None:
        """How it is turned, from 0 to 3, as `Placement.turn` has it."""
        return self._of_piece("turn")

    @property
    def cells(self) -> tuple[Cell, ...]:
        """Its four (column, row), from the top left of the visible field; none with no piece."""
        s, r = self._stepper.states[0], self._stepper.rules[0]
        return cells_of(r, s.piece, s.turn, s.x, s.y) if s.shown else ()

    @property
    def hold(self) -> str | None:
        """The letter of the piece in the hold box, or None."""
        held = self._stepper.scene().hold
        return placing.letter_of(held) if held else None

    @property
    def queue(self) -> str:
        """The letters of the coming pieces that the game shows, the next one first."""
        return "".join(map(placing.letter_of, filter(None, self._stepper.scene().previews)))

    @property
    def board(self) -> NDArray[np.int8]:
        """The locked cells of the visible field as 0 and 1, top row first. A copy."""
        return self._stepper.board

    @property
    def events(self) -> list[Entry]:
        """All that has happened: the ledger, and starts, clears, endings and warnings."""
        return self._stepper.events

    @property
    def ledger(self) -> list[Entry]:
        """Every change of the score or the bank. The points add up to `score`."""
        return [entry for entry in self.events if entry.points or entry.banked]

    @property
    def warnings(self) -> list[Entry]:
        """The frames from which the original may behave differently, and why."""
        return self._stepper.warnings

    @property
    def exact(self) -> bool:
        """Whether these rules match recordings, and nothing about this game is in doubt."""
        return self._stepper.exact

    def copy(self) -> "Game":
        """An independent game in the same state, with the same ledger and input."""
        return Game(self._stepper.copy())

    def __copy__(self) -> "Game":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_saved, (saves.describe(self._stepper),)

    def save(self, path: PathLike) -> None:
        """Write the game as JSON, for `tetrace.load`."""
        with one_job():
            variants.find(self.variant)  # so that a variant's own file is not written over
            saves.write(path, saves.describe(self._stepper))

    def image(self, scale: int = 3) -> "Image":
        """The present frame as a PIL image, each pixel `scale` wide."""
        from tetrace.render.picture import draw

        return draw(self._stepper.scene(), scale)

    def _repr_png_(self) -> bytes | None:
        return self.image(scale=2)._repr_png_()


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
    timing: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    **switches: Any,
) -> Game:
    """Start a game. Unless `start` says otherwise, its next frame is the first frame of play.

    Args:
        variant: An id such as "nes-ntsc", an alias, or the path of a .toml file.
        start: "power-on" to go through the menus, or a state as a recording's header gives it.
        level: The starting level; the variant's first by default.
        seed: The state of the game's own generator.
        score: The starting score.
        lines: The starting line count.
        board: Locked cells, top row first: an array, texts with `.` for an empty cell, 200
            digits or a fumen. Fewer rows than the field has are its lowest.
        pieces: Pieces to deal in place of the generator's, such as "TJZOSLI".
        timing: What the cycle count starts from, as an NES recording's header gives it.
        settings: Switches as a dict, for those whose names are taken by an argument.
        switches: The variant's switches, such as `mode="B"`, and any other lists that it takes.
    """
    position = {"level": level, "score": score, "lines": lines, "board": board}
    keywords = {"start": start, "seed": seed, "pieces": pieces, **position, **switches}
    keywords |= {"timing": timing, "settings": settings}
    return Game(Stepper.begin(prepare(variant, keywords)))


def load(path: PathLike) -> Game:
    """Open a game that `Game.save` wrote."""
    return Game(saves.read(path))


def _from_saved(saved: Any) -> Game:
    return Game(saves.restore(saved, "pickle"))
