"""Playing a movie: to its end, as a trace's columns, or as scenes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.scene import Scene
from tetrace.engine.parts.buttons import SPELLINGS, Buttons
from tetrace.errors import TetraceError, error_context, quote, require_int
from tetrace.formats.movie import MAX_FRAMES, Movie, variant_of
from tetrace.runtime.setup import prepare
from tetrace.runtime.stepper import Stepper
from tetrace.variants import Variant

RUN_OUT_HORIZON = 20_000  # frames; longer than any fall, ending or tally


def begin(movie: Movie, variant: Variant | None = None) -> Stepper:
    """The movie's game before its first frame. Refuses a movie that cannot be played.

    `variant` is the movie's own, for a caller who has it already.
    """
    with error_context(movie.source):
        if movie.variant is None and movie.identity:
            facts = ", ".join(f"{key} {quote(value)}" for key, value in movie.identity.items())
            also = f"; also, {movie.obstacle}" if movie.obstacle else ""
            raise TetraceError(
                f"a movie of another game: its checksum or platform is that of no variant ({facts})"
                f"{also or '; if it is Tetris, name the variant (--variant)'}"
            )
        if movie.obstacle:
            raise TetraceError(movie.obstacle)
        keywords = {**movie.supplied, "start": movie.start, "timing": movie.timing}
        stepper = Stepper.begin(prepare(variant or variant_of(movie), keywords))
    stepper.inputs.commands, stepper.origin = dict(movie.commands), movie[:0]
    for doubt in movie.doubts:
        stepper.warn(doubt)
    return stepper


def run_out(game: Stepper) -> int:
    """The idle frames that it takes until the last piece has been scored.

    A TAS stops its input as early as it can, so that is the piece in play, or a later one if that
    still clears rows; and after the end of a game, whatever tally or bonus follows.
    """
    twin, known, last_row = game.copy(), len(game.events), game.last_row
    states = []
    with suppress(TetraceError):  # a supplied list may end with the movie
        for history, _ in twin.record(np.zeros(RUN_OUT_HORIZON, np.uint8)):
            states.append(np.stack([history["locks"], history["active"]]))
    if not states:
        return 0
    locks, active = np.concatenate(states, axis=1)
    events: list[tuple[int, str]] = []  # the idle frames that each needs, and its kind
    for entry in twin.events[known:]:
        if entry.kind == "start":  # the next game, such as the attract demo, is no part of this one
            events = [event for event in events if last_row + event[0] < entry.frame]
            break
        events.append((entry.frame - last_row, entry.kind))

    last_clear = max((frames for frames, kind in events if kind == "clear"), default=0)
    fresh_piece = (active == 1) & (locks >= game.get("locks") + game.get("active"))
    fresh_piece[:last_clear] = False
    settled = int(fresh_piece.argmax()) + 1 if fresh_piece.any() else RUN_OUT_HORIZON
    return max((frames for frames, kind in events if frames <= settled), default=0)


def all_buttons(movie: Movie, extra: int | None = None) -> Buttons:
    """The movie's buttons, then `extra` idle frames; by default those of `run_out`."""
    buttons = movie.buttons
    if extra is None:
        extra = play(movie).frame - len(buttons)
    return np.concatenate([buttons, np.zeros(require_int("extra", extra, 0, MAX_FRAMES), np.uint8)])


def play(movie: Movie, extra: int | None = None) -> Stepper:
    """The movie's game at its end, and after `extra` idle frames; by default those of `run_out`."""
    game = begin(movie)
    with error_context(movie.source):
        game.run(movie.buttons if extra is None else all_buttons(movie, extra))
        if extra is None:
            game.run(np.zeros(run_out(game), np.uint8))
    return game


def _spell(game: Stepper, history: Records, before: Records) -> dict[str, list[str]]:
    machine = game.machine
    first = machine.row_after(int(before["frame"][0]) + 1)
    own = machine.columns(history, before, game.rules[0])
    return {
        "frame": list(map(str, range(first, first + len(history)))),
        "buttons": text.named(history["buttons"], SPELLINGS).tolist(),
        **{name: column.tolist() for name, column in own.items()},
    }


def column_names(game: Stepper) -> list[str]:
    """The columns of this game's traces, in order."""
    return list(_spell(game, game.states, game.states))


def columns(game: Stepper, buttons: Buttons, source: str) -> Iterator[dict[str, list[str]]]:
    """Play, giving the trace's cells by column, a few thousand rows at a time."""
    with error_context(source):
        for history, before in game.record(buttons):
            yield _spell(game, history, before)


def scenes(game: Stepper, buttons: Buttons, frames: Iterable[int]) -> Iterator[Scene]:
    """Play a game from its start, giving the scenes of `frames`: row numbers, in rising order."""
    rows = game.machine.rows(len(buttons))
    for frame in frames:
        played = game.machine.frames_through(
            require_int("the frame", frame, rows.start, rows.stop - 1)
        )
        game.run(buttons[game.frame : played])
        yield game.scene()
