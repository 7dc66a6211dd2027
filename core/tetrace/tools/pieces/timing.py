"""Timing the pieces of a movie. No game's delays are written here: each is measured on the engine.

The movie is played once to find the frames on which pieces come and land, and again to stop at
those. Frames are counted from 0 before the first, and become a trace's rows only in a `Piece`.
"""

import bisect
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts.board import cells_of
from tetrace.engine.parts.buttons import LEFT, RIGHT, Buttons
from tetrace.errors import TetraceError, error_context
from tetrace.formats.movie import Movie
from tetrace.progress import Progress, reporting
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper
from tetrace.tools.pieces.quickest import Falls, quickest
from tetrace.tools.pieces.runs import Count, Piece, PlayedGame, PlayedRun
from tetrace.tools.replay.clock import Clock

MAX_PIECES = 200_000  # a game to level 255 has some 8,000
TETRIS_ROWS = 4
_LONGEST_DEAFNESS = 64  # frames for which a game may show a piece before it reads the buttons
_SEARCHED_TOGETHER = 128
_WATCHED = {"active": "?", "buttons": "u1", "piece": "i1", "x": "i2"}


class _Span(NamedTuple):
    """A piece, by the frames played when it has appeared and when it has landed."""

    game: int
    place: int  # in its game, from 0
    appears: int
    lands: int


class _Fall(NamedTuple):
    """A piece up to its landing."""

    span: _Span
    spawn: int  # the frames played at the end of its first
    piece: Piece
    pressed_before: bool  # whether any button was held in the delay before it
    idle_delay: int | None  # after it, with no button; None if no piece comes
    plain_delay: int | None  # the same, had it cleared no rows


def _watch(game: Stepper, buttons: Buttons) -> Records:
    """Play, and keep a little of the state before the first frame and after each."""
    watched = np.zeros(len(buttons) + 1, [*_WATCHED.items(), ("landed", "?")])

    def keep(states: Records, before: Records) -> None:
        some = watched[int(states["frame"][0]) :][: len(states)]
        some["landed"] = states["locks"] > before["locks"]
        for name in _WATCHED:
            some[name] = states[name]

    keep(game.states, game.states)
    for history, before in game.record(buttons):
        keep(history, before)
    return watched


def _spans(watched: Records, starts: list[int]) -> Iterator[_Span]:
    """Each piece that lands. `starts` has the frames played when each game was set up."""
    landings = np.flatnonzero(watched["landed"]).tolist()
    if len(landings) > MAX_PIECES:
        raise TetraceError(f"it has more than the limit of {MAX_PIECES:,} pieces")
    places = Counter[int]()
    for last, lands in itertools.pairwise([0, *landings]):
        game = bisect.bisect_left(starts, lands)
        earliest = max(last, starts[game - 1])
        in_play = watched["active"][earliest:lands]
        appears = earliest + int(in_play.argmax()) if in_play.any() else lands
        yield _Span(game, places[game], appears, lands)
        places[game] += 1


def _games(played: Stepper) -> tuple[list[PlayedGame], list[int]]:
    """The games with their counters, read off the events; and the frames played at their starts."""
    games: list[PlayedGame] = []
    starts, lines, score, won = [], 0, 0, False
    for entry in played.events:
        if entry.kind == "start":
            games.append(PlayedGame(len(games) + 1))
            first = len(games) == 1 and entry.frame == 0  # which is also where frame 0's events are
            starts.append(0 if first else played.machine.frames_through(entry.frame))
            lines, won = 0, False
        lines, score, won = lines + entry.rows, score + entry.points, won or entry.kind == "won"
        wiped = entry.points < 0 and not score and not entry.quirk  # for the next game
        if games and not wiped and (entry.rows or entry.points or entry.kind == "won"):
            counts = games[-1].counts
            if counts and counts[-1].frame == entry.frame:
                counts.pop()
            counts.append(Count(entry.frame, lines, score, won))
    return games, starts


def _deafness(game: Stepper) -> int | None:
    """The fewest idle frames after which a tap moves the piece."""
    states = clone(game.states)
    states["buttons"] = 0
    for idle in range(_LONGEST_DEAFNESS):
        ends = [game.preview(states, [0] * idle + [keys])[-1] for keys in (0, LEFT, RIGHT)]
        if ends[0].active and len({int(s.x) for s in ends}) > 1:
            return idle
    return None


def _idle_delay(game: Stepper, landed: Records) -> int | None:
    """The frames from a landing until the next piece appears, if no button is touched."""
    found = game.until(landed, lambda _: 0, lambda after: after["active"] | after["over"])
    return found[1] if found and not found[0]["over"][0] else None


def _delay_without_clear(game: Stepper, before: Records, keys: int, column: int) -> int | None:
    """The same if the stack had no cells in one column, and so no row were full."""
    states = clone(before)
    states["rows"] &= ~(1 << column)
    landed = game.preview(states, [keys])
    return _idle_delay(game, landed) if landed["locks"][0] > states["locks"][0] else None


def _joined(states: Sequence[Records]) -> Records:
    """One array. numpy's own way compares every field of every pair."""
    return np.concatenate([as_int64(each) for each in states]).reshape(-1).view(states[0].dtype)


class _Timer:
    """Plays the movie a second time, and measures each piece as it comes to it."""

    def __init__(self, movie: Movie, buttons: Buttons, watched: Records) -> None:
        self.game, self.buttons, self.watched = playback.begin(movie), buttons, watched
        self._usual_wait = 1  # from a piece's appearing to its first frame; 0 if they are the same

    def _states_after(self, frames: int) -> Records:
        self.game.run(self.buttons[self.game.frame : frames])
        return clone(self.game.states)

    def _spawn(self, span: _Span) -> int:
        """The frames played at the end of the first on which the piece can be moved.

        That is found by trial for a game's first two pieces, and the rest are like the second.
        """
        wait = self._usual_wait
        if span.place < 2:
            early = int(span.appears > self.game.frame)
            self._states_after(span.appears - early)
            idle = _deafness(self.game)
            wait = 1 if idle is None else idle + 1 - early
            self._usual_wait = wait if span.place else self._usual_wait
        return min(max(span.appears + wait, self.game.frame + 1), span.lands)

    def _taps(self, spawn: int, lands: int) -> tuple[int, float | None]:
        held = self.watched["buttons"][spawn - 1 : lands + 1]
        taps = np.flatnonzero(held[1:] & ~held[:-1] & (LEFT | RIGHT))
        if len(taps) < 2 or not self.game.variant.has_clock:
            return len(taps), None
        seconds = int(taps[-1] - taps[0]) / self.game.variant.frame_rate
        return len(taps), round((len(taps) - 1) / seconds, 2)

    def _fall(self, span: _Span) -> tuple[_Fall, tuple[Records, Records, int, int, int]]:
        """Play on through one piece. Gives also what `Falls` needs of it."""
        game, machine, r = self.game, self.game.machine, self.game.rules[0]
        pressed_before = bool(self.buttons[game.frame : span.appears].any())
        spawn = self._spawn(span)
        # If it came out of the hold box, its own way begins there.
        swaps = np.flatnonzero(np.diff(self.watched["piece"][spawn - 1 : span.lands]))
        begins = spawn - 1 + (int(swaps[-1]) + 1 if len(swaps) else 0)
        start, before, end = map(self._states_after, (begins, span.lands - 1, span.lands))
        s = end[0]
        cells = cells_of(r, s.landed_piece, s.landed_turn, s.landed_x, s.landed_y)
        piece = Piece(
            *(span.game, PIECES[s.landed_piece], machine.row_after(spawn)),
            *(machine.row_after(span.lands), cells, span.lands + 1 - spawn),
        )
        taps, tap_rate = self._taps(spawn, span.lands)
        piece = piece._replace(taps=taps, tap_rate=tap_rate, level=int(before["level"][0]))
        far_column = 0 if 2 * cells[0][0] >= r.field_width - 2 else int(r.field_width) - 1
        plain = _delay_without_clear(game, before, int(s.buttons), far_column)
        xs = np.append(self.watched["x"][max(begins, span.appears) : span.lands], s.landed_x)
        way = start, end, span.lands - begins, int(xs.min()), int(xs.max())
        return _Fall(span, spawn, piece, pressed_before, _idle_delay(game, end), plain), way

    def measure(self, spans: list[_Span], lost: bool) -> list[_Fall]:
        """Play on through these pieces. With `lost`, search for the quickest way of each."""
        falls, ways = zip(*map(self._fall, spans), strict=True)
        if not lost:
            return list(falls)
        starts, ends, *numbers = zip(*ways, strict=True)
        played = Falls(_joined(starts), _joined(ends), *map(np.array, numbers))
        losses = (played.frames - quickest(self.game, played)).tolist()
        return [
            fall._replace(piece=fall.piece._replace(lost=frames))
            for fall, frames in zip(falls, losses, strict=True)
        ]


def _with_delays(fall: _Fall, following: _Fall | None, cleared: int) -> Piece:
    """Share out the frames between a piece's lock and the next one's spawn."""
    idle, plain = fall.idle_delay, fall.plain_delay
    gap, added = idle, 0
    if following:
        gap = following.spawn - fall.span.lands - 1
        if following.pressed_before and idle is not None:
            added = following.span.appears - fall.span.lands - idle
    if gap is None:
        return fall.piece
    clear = idle - plain if cleared and idle is not None and plain is not None else 0
    return fall.piece._replace(entry=gap - added - clear, clear=clear, manipulation=added)


def _counted(game: PlayedGame, falls: list[_Fall]) -> Iterator[Piece]:
    """A game's pieces, each with its delays and with what it scored."""
    frames = [count.frame for count in game.counts]

    def before(frame: int | None) -> Count:
        index = len(frames) if frame is None else bisect.bisect_left(frames, frame)
        return game.counts[index - 1] if index else Count(0, 0, 0)

    lines = drought = 0
    for fall, following in itertools.zip_longest(falls, falls[1:]):
        cleared = before(following and following.piece.lock).lines - lines
        piece = _with_delays(fall, following, cleared)
        lines, drought = lines + cleared, 0 if piece.piece == "I" else drought + 1
        yield piece._replace(
            cleared=cleared,
            lines=lines,
            score=before(following and following.piece.spawn).score,
            burn=cleared if cleared < TETRIS_ROWS else 0,
            drought=drought,
        )


def time_movie(movie: Movie, extra: int | None, lost: bool, progress: Progress) -> PlayedRun:
    """The games of a movie, with their pieces."""
    buttons, played = playback.all_buttons(movie, extra), playback.begin(movie)
    with error_context(movie.source):
        watched = _watch(played, buttons)
        games, starts = _games(played)
        spans = list(_spans(watched, starts))
    timer, falls = _Timer(movie, buttons, watched), defaultdict[int, list[_Fall]](list)
    with reporting(progress, "Timing the pieces") as report:
        for first in range(0, len(spans), _SEARCHED_TOGETHER):
            for fall in timer.measure(spans[first : first + _SEARCHED_TOGETHER], lost):
                falls[fall.span.game].append(fall)
            report(first / len(spans))
    for game in games:
        game.pieces += _counted(game, falls[game.number])
    origin, after = played.machine.row_after(0), Clock(movie, played).after
    return PlayedRun(
        movie.source, played.variant, games, origin, after, played.exact, played.doubts()
    )
