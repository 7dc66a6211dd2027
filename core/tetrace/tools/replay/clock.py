"""The real time that a movie has taken by each frame."""

from tetrace.engine.compile.records import Records
from tetrace.engine.contract.machine import POWER_ON
from tetrace.formats.movie import Movie
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper


def is_uneven(game: Stepper) -> bool:
    """Whether its frames differ in length, as they do where a screen loads with the display off."""
    return game.machine.seconds is not None and game.setup.start == POWER_ON


class Clock:
    """The times of the game that a movie has played. It is quickest to ask in rising order."""

    def __init__(self, movie: Movie, played: Stepper) -> None:
        self._movie, self._played = movie, played
        self._again: Stepper | None = None

    def after(self, row: int) -> float | None:
        """The seconds to the end of a frame; None in a game whose pace was its computer's."""
        machine, variant = self._played.machine, self._played.variant
        frames = max(machine.frames_through(row), 0)
        if not variant.has_clock:
            return None
        if machine.seconds is None or not is_uneven(self._played) or not frames:
            return frames / variant.frame_rate
        return float(machine.seconds(self._states_after(frames))[0])

    def between(self, first: int, last: int) -> float | None:
        """The seconds that the frames from `first` to `last` take, to a thousandth."""
        start, end = self.after(first - 1), self.after(last)
        return None if start is None or end is None else round(end - start, 3)

    def _states_after(self, frames: int) -> Records:
        if self._again is None or self._again.frame > frames:
            self._again = playback.begin(self._movie)
            extra = max(self._played.frame - len(self._movie.buttons), 0)
            self._buttons = playback.all_buttons(self._movie, extra)
        self._again.run(self._buttons[self._again.frame : frames])
        return self._again.states


def spell_time(seconds: float) -> str:
    """A time as speedrunners write it: 2:53.13."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{hours}:{hundredths / 100:05.2f}"
