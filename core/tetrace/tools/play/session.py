"""What the player does to a game, apart from any window: time, rewinding, slots and taking over."""

from dataclasses import replace

from tetrace.errors import TetraceError
from tetrace.formats.movie import Movie
from tetrace.game import Game
from tetrace.runtime.stepper import stepper_of

SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1, 2, 4)


class Session:
    """One game in play.

    Attributes:
        followed: A movie that plays until the player presses a button; or None.
        notice: One line on what happened last.
    """

    def __init__(self, game: Game, followed: Movie | None = None, paused: bool = False) -> None:
        self.game, self.followed, self.paused = game, followed, paused
        self.speed: float = 1
        self.notice = ""
        self._slots: dict[int, tuple[Game, Movie | None]] = {}
        self._rerecords, self._went_back = 0, False

    @property
    def frame_rate(self) -> float:
        """The frames to play in a second."""
        return self.game.variant.frame_rate * self.speed

    def advance(self, keys: int) -> None:
        """Play one frame. Any button takes over from a movie, and its end pauses the game."""
        movie, frame = self.followed, self.game.frame
        if movie is not None and keys:
            movie, self.followed, self.notice = None, None, "You have taken over"
        elif movie is not None and frame >= len(movie):
            movie = None  # but rewinding into it still plays it
        try:
            if movie is not None and frame in movie.commands:
                stepper_of(self.game).command(movie.commands[frame])
            self.game.step(keys if movie is None else movie[frame])
        except TetraceError as error:  # such as the end of a supplied list: rewinding still works
            self.paused, self.notice = True, str(error)
        if movie is not None and self.game.frame == len(movie):
            self.paused, self.notice = True, "The movie has ended"
        self._rerecords += self._went_back and movie is None
        self._went_back = False

    def rewind(self, frames: int) -> None:
        """Go back so many frames, or to the start."""
        try:
            self.game.rewind(min(frames, len(stepper_of(self.game).inputs.buttons)))
            self._went_back, self.notice = True, ""
        except TetraceError as error:
            self.notice = str(error)

    def change_speed(self, steps: int) -> None:
        """Go up or down the list of speeds."""
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def save(self, slot: int) -> None:
        """Keep the game, with all its input, until the window closes."""
        self._slots[slot] = self.game.copy(), self.followed
        self.notice = f"Saved in slot {slot}"

    def load(self, slot: int) -> None:
        """Go back, or forward, to a saved game. The recording follows it."""
        if slot not in self._slots:
            self.notice = f"Slot {slot} is empty"
            return
        game, self.followed = self._slots[slot]
        self.game, self._went_back, self.notice = game.copy(), True, f"Loaded slot {slot}"

    def movie(self) -> Movie:
        """The input that leads to the present frame."""
        movie = self.game.movie()
        return replace(movie, rerecords=movie.rerecords + self._rerecords)
