"""When a run reaches its goals, and where on the way it gains on another."""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tetrace.errors import TetraceError, expect
from tetrace.tools.pieces.runs import Piece, PlayedGame, PlayedRun
from tetrace.tools.search.goals import MAXOUT, goal_name

CATEGORIES = ("lines=100", "score=300000", "maxout", "b-type")
FIRST_PIECE = "first piece"
CAUSES = ("fall", "clear", "entry", "manipulation")  # in the order in which they take their frames
MOST_SPLITS = 1000


class Split(NamedTuple):
    """When a goal is first reached. All but `goal` is None if it never is.

    Attributes:
        goal: "lines=N" for rows cleared, "score=N", "maxout", or "b-type" for a win.
        frame: The first frame at whose end it holds.
        game: Which of the run's games reached it.
        seconds: From that game's first piece, as a runner's timer has it.
        total_seconds: From the start of the run, menus included. Both are None with no clock.
    """

    goal: str
    frame: int | None = None
    game: int | None = None
    seconds: float | None = None
    total_seconds: float | None = None


class Section(NamedTuple):
    """A stretch of two runs, up to a goal. Differences are this run's less the other's.

    Attributes:
        goal: Where it ends: "first piece", or as in a `Split`.
        frame: When this run gets there, and `other_frame` when the other does.
        difference: In the frames that the stretch takes.
        running: The sum of the differences so far.
        pieces: The difference in the pieces that come in it.
        fall: With `entry`, `clear` and `manipulation`, what `difference` is made of. None before
            the first piece, and against a capture.
    """

    goal: str
    frame: int
    other_frame: int
    difference: int
    running: int
    pieces: int
    fall: int | None = None
    entry: int | None = None
    clear: int | None = None
    manipulation: int | None = None


def goal_names(goals: str | Iterable[str]) -> list[str]:
    """Goals in their one spelling. In a text, a comma before a digit is a thousands comma."""
    expect("splits", goals, str | list | tuple, 'goals such as "lines=100,score=300000"')
    texts = re.split(r",(?!\d)", goals) if isinstance(goals, str) else list(goals)
    if len(texts) > MOST_SPLITS:
        raise TetraceError(f"more than the limit of {MOST_SPLITS:,} splits")
    return [goal_name(text, also=()) for text in texts]


def reached(game: PlayedGame, goal: str) -> int | None:
    """The frame on which a game reaches a goal."""
    kind, _, number = goal.partition("=")
    if kind == "lines":
        found = bisect.bisect_left(game.counts, int(number), key=lambda count: count.lines)
        return game.counts[found].frame if found < len(game.counts) else None
    score = int(number or MAXOUT)  # a score can fall, so it is not searched by halves
    holding = (c for c in game.counts if (c.won if kind == "b-type" else c.score >= score))
    return next((count.frame for count in holding), None)


def split(run: PlayedRun, goal: str) -> Split:
    """For the first of the run's games that reaches the goal."""
    for game in run.games:
        if game.pieces and (frame := reached(game, goal)) is not None:
            start, end = run.after(game.pieces[0].spawn - 1), run.after(frame)
            if start is None or end is None:
                return Split(goal, frame, game.number)
            return Split(goal, frame, game.number, round(end - start, 3), round(end, 3))
    return Split(goal)


def _longest(run: PlayedRun) -> PlayedGame:
    game = max(run.games, key=lambda game: (game.lines, len(game.pieces)), default=None)
    if game is None or not game.pieces:
        raise TetraceError(f"{run.source}: no piece lands in it, so there is nothing to compare")
    return game


def _spent(piece: Piece, frames: int) -> list[int]:
    """Its first `frames`, by cause. After the last piece of a game they all count as its clear."""
    spent = []
    for cause in CAUSES[:-1]:
        limit = getattr(piece, cause)
        spent.append(frames if limit is None else min(frames, limit))
        frames -= spent[-1]
    return [*spent, frames]


def _progress(run: PlayedRun, game: PlayedGame, frames: list[int]) -> Iterator[list[int]]:
    """For each of these frames: the frames so far, the pieces, and the frames by cause."""
    spawns = [piece.spawn for piece in game.pieces]
    whole = [[getattr(piece, cause) or 0 for cause in CAUSES] for piece in game.pieces]
    totals = np.cumsum([[0] * len(CAUSES), *whole], axis=0)
    for frame in frames:
        count = bisect.bisect_right(spawns, frame)
        last = max(count - 1, 0)
        causes = totals[last] + _spent(game.pieces[last], frame + 1 - spawns[last])
        yield [frame - run.origin, count, *causes.tolist()]


def _goals(games: list[PlayedGame], ends: list[str], every: int) -> list[str]:
    """The ends of the sections: counts of lines, up to the first of `ends` that both reach."""
    lines = min(game.lines for game in games)
    ends = [*ends, "maxout", "b-type", f"lines={lines}"]
    end = next((goal for goal in ends if all(reached(game, goal) for game in games)), None)
    if end is None or end == "lines=0":
        raise TetraceError("runs are compared by lines cleared, and one of these clears none")
    lasts = [(game, reached(game, end) or 0) for game in games]
    goals = (f"lines={count}" for count in range(every, lines + 1, every))
    return [*(g for g in goals if all((reached(game, g) or 0) < last for game, last in lasts)), end]


def sections(runs: list[PlayedRun], goals: list[str], every: int) -> Iterator[Section]:
    """Two runs side by side, each by its game with the most lines, up to the last of `goals`."""
    games = [_longest(run) for run in runs]
    goals = _goals(games, goals[::-1], every)
    frames = [
        [game.pieces[0].spawn - 1, *(reached(game, goal) or 0 for goal in goals)] for game in games
    ]
    ours, theirs = (np.array([*_progress(*each)]) for each in zip(runs, games, frames, strict=True))
    timed = all(game.pieces[0].fall is not None for game in games)
    running = itertools.pairwise([0, *(ours - theirs)])
    for goal, frame, other, (before, now) in zip(
        [FIRST_PIECE, *goals], *frames, running, strict=True
    ):
        difference, pieces, *causes = (now - before).tolist()
        named = dict(zip(CAUSES, causes, strict=True)) if timed and goal != FIRST_PIECE else {}
        if goal != FIRST_PIECE or ours[0, 0] or theirs[0, 0]:  # neither may have menus
            yield Section(goal, frame, other, difference, int(now[0]), pieces, **named)
