"""What a speedrunner wants to know of each game in a movie, read off its events."""

from collections import Counter
from dataclasses import dataclass, field

from tetrace.engine.parts.buttons import input_frames
from tetrace.engine.parts.ledger import CLEAR_NAMES, Entry
from tetrace.formats.movie import Movie
from tetrace.runtime.stepper import Stepper
from tetrace.tools.replay.clock import Clock
from tetrace.tools.replay.worth import worth

_ENDINGS = ("top-out", "won", "end")


@dataclass
class GameSummary:
    """One game, from its set-up to its end or the end of the movie."""

    title: str
    first_frame: int
    last_frame: int
    seconds: float | None = None
    score: int = 0
    uncapped_score: int = 0
    banked: int = 0
    lines: int = 0
    level: int = 0
    ending: str | None = None
    max_out_frame: int | None = None
    top_out_frame: int | None = None
    crash_frame: int | None = None
    clears: dict[str, int] = field(default_factory=lambda: dict.fromkeys(CLEAR_NAMES[1:], 0))
    quirks: dict[str, int] = field(default_factory=dict)  # what each was worth, in points

    def add(self, entry: Entry, measured: int) -> None:
        """Take one of its events into account, with the worth that the ledger does not show."""
        self.score += entry.points
        self.uncapped_score += 0 if entry.quirk == "score-cap" else entry.points
        self.banked += entry.banked
        self.lines, self.level = entry.lines, entry.level
        if entry.quirk and entry.kind != "crash":
            earned = entry.points + entry.banked + measured  # to empty the bank earns nothing
            self.quirks[entry.quirk] = self.quirks.get(entry.quirk, 0) + earned
        if entry.kind == "clear":
            name = CLEAR_NAMES[entry.rows] if entry.rows < len(CLEAR_NAMES) else "more"
            self.clears[name] = self.clears.get(name, 0) + 1
        elif entry.kind == "max-out" and self.max_out_frame is None:
            self.max_out_frame = entry.frame
        elif entry.kind == "crash" or (entry.kind in _ENDINGS and self.ending is None):
            self.ending, self.last_frame = entry.reason, entry.frame
            self.top_out_frame = entry.frame if entry.kind == "top-out" else None
            self.crash_frame = entry.frame if entry.kind == "crash" else None


def summarise(movie: Movie, game: Stepper) -> list[GameSummary]:
    """The games that `movie` has played, in order."""
    measured = worth(movie, game)
    events = game.events
    starts = Counter(entry.frame for entry in events if entry.kind == "start")
    games: list[GameSummary] = []
    for entry in events:
        if entry.kind == "start":
            starts[entry.frame] -= 1
            games.append(GameSummary(entry.reason, entry.frame, game.last_row))
        # What precedes a start on its own frame is the wiping of the last game's score.
        if games and not starts[entry.frame]:
            games[-1].add(entry, measured.pop(entry, 0))
    if games:  # some games raise the level later than their last entry
        games[-1].lines, games[-1].level = game.get("lines"), game.get("level")
    clock = Clock(movie, game)
    for each in games:
        each.seconds = clock.between(each.first_frame, each.last_frame)
    return games


def goal(game: Stepper) -> Entry | None:
    """The first max-out or win, which is where a speedrun's clock stops."""
    return next((entry for entry in game.events if entry.kind in ("max-out", "won")), None)


def last_input(movie: Movie, game: Stepper) -> int | None:
    """The last frame with a button held, which is where TASVideos stops the clock."""
    frames = input_frames(movie.buttons)
    return game.machine.row_after(frames) if frames else None
