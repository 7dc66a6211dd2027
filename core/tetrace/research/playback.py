"""Playing a movie: to its end, as a trace's columns, or as scenes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from tetrace.engine import columns as text
from tetrace.engine.buttons import SPELLINGS, Buttons
from tetrace.engine.records import Records, whole
from tetrace.engine.scene import Scene
from tetrace.engine.schema import SCORING, TIMING
from tetrace.errors import TetraceError, place, quote
from tetrace.files import PathLike, spare
from tetrace.formats.movie import MAX_FRAMES, Movie
from tetrace.formats.movies import read_movie
from tetrace.formats.trace import write_trace
from tetrace.game import Game
from tetrace.opening import prepare

RUN_OUT_HORIZON = 20_000  # frames; longer than any fall, ending or tally


def begin(movie: Movie) -> Game:
    """The movie's game before its first frame. Refuses a movie that cannot be played."""
    with place(movie.source):
        if movie.variant is None and movie.identity:
            facts = ", ".join(f"{key} {quote(value)}" for key, value in movie.identity.items())
            also = f"; also, {movie.obstacle}" if movie.obstacle else ""
            raise TetraceError(
                f"a movie of another game: its checksum or platform is that of no variant ({facts})"
                f"{also or '; if it is Tetris, name the variant (--variant)'}"
            )
        if movie.obstacle:
            raise TetraceError(movie.obstacle)
        if movie.variant is None:
            raise TetraceError("it does not say which game it is for: name one (--variant)")
        keywords = {**movie.settings, **movie.supplied, "start": movie.start}
        return Game._begin(prepare(movie.variant, keywords))


def run_out(game: Game) -> int:
    """The idle frames that it takes until the last piece has been scored.

    A TAS stops its input as early as it can, so that is the piece in play, or a later one if that
    still clears rows; and after the end of a game, whatever tally or bonus follows.
    """
    twin, known, first_row = game.copy(), len(game.events), game.variant.machine.first_row
    states = []
    with suppress(TetraceError):  # a supplied list may end with the movie
        for tape, _ in twin._record(np.zeros(RUN_OUT_HORIZON, np.uint8)):
            states.append(np.stack([tape["locks"], tape["active"]]))
    if not states:
        return 0
    locks, active = np.concatenate(states, axis=1)
    events: list[tuple[int, str]] = []  # the idle frames that each needs, and its kind
    for entry in twin.events[known:]:
        if entry.kind == "start":  # the next game, such as the attract demo, is no part of this one
            events = [event for event in events if event[0] + first_row + game.frame <= entry.frame]
            break
        events.append((entry.frame + 1 - first_row - game.frame, entry.kind))

    last_clear = max((frames for frames, kind in events if kind == "clear"), default=0)
    fresh_piece = (active == 1) & (locks >= game._get("locks") + game._get("active"))
    fresh_piece[:last_clear] = False
    settled = int(fresh_piece.argmax()) + 1 if fresh_piece.any() else RUN_OUT_HORIZON
    return max((frames for frames, kind in events if frames <= settled), default=0)


def all_buttons(movie: Movie, extra: int | None = None) -> Buttons:
    """The movie's buttons, then `extra` idle frames; by default those of `run_out`."""
    buttons = movie.buttons
    if extra is None:
        extra = replay(movie).frame - len(buttons)
    return np.concatenate([buttons, np.zeros(whole("extra", extra, 0, MAX_FRAMES), np.uint8)])


def replay(
    movie: Movie | PathLike, *, extra: int | None = None, trace: PathLike | None = None
) -> Game:
    """Play a movie, and return the game at its end.

    Args:
        movie: From `read_movie`, or a path to read.
        extra: Idle frames to play after it. By default, until the last piece has been scored.
        trace: A file to write every frame's state to: .csv, .csv.xz or .csv.gz.
    """
    movie = movie if isinstance(movie, Movie) else read_movie(movie)
    game = begin(movie)
    if trace is not None:
        spare(movie.source, trace)
        buttons = all_buttons(movie, extra)
        chunks = columns(game, buttons, movie.source)
        write_trace(trace, movie, column_names(game), chunks, frames=len(buttons))
        return game
    with place(movie.source):
        game.run(movie.buttons if extra is None else all_buttons(movie, extra))
        if extra is None:
            game.run(np.zeros(run_out(game), np.uint8))
    return game


def _spell(game: Game, tape: Records, before: Records) -> dict[str, list[str]]:
    machine = game.variant.machine
    first = int(before["frame"][0]) + machine.first_row
    own = machine.columns(tape, before, game._opening.rules[0])
    return {
        "frame": list(map(str, range(first, first + len(tape)))),
        "buttons": text.named(tape["buttons"], SPELLINGS).tolist(),
        **{name: column.tolist() for name, column in own.items()},
    }


def column_names(game: Game) -> list[str]:
    """The columns of this game's traces, in order."""
    return list(_spell(game, game._states, game._states))


def columns(game: Game, buttons: Buttons, source: str) -> Iterator[dict[str, list[str]]]:
    """Play, giving the trace's cells by column, a few thousand rows at a time."""
    with place(source):
        for tape, before in game._record(buttons):
            yield _spell(game, tape, before)


def scenes(game: Game, buttons: Buttons, frames: Iterable[int]) -> Iterator[Scene]:
    """Play a game from its start, giving the scenes of `frames`: row numbers, in rising order."""
    first_row = game.variant.machine.first_row
    for frame in frames:
        played = whole("the frame", frame, first_row, len(buttons) - 1 + first_row) + 1 - first_row
        game.run(buttons[game.frame : played])
        yield game._scene()


def caveat(game: Game) -> str | None:
    """The variant's caveat. What is assumed of the randomizer is moot if pieces are supplied."""
    return game.variant.caveat(*((TIMING, SCORING) if game._opening.supplied else ()))


def doubts(game: Game, frame: int | None = None) -> list[str]:
    """What limits how far a game can be trusted, or up to `frame`: a line for each cause."""
    lines = [
        f"not certain from frame {entry.frame:,} on: {entry.reason}"
        for entry in game.warnings[:1]
        if frame is None or entry.frame <= frame
    ]
    return lines + list(filter(None, [caveat(game)]))
