"""What each quirk was worth: the points that the same game would not have had without it.

Most quirks have ledger entries of their own, which hold just that difference. A few change what a
clear counts as, so the ledger shows an ordinary award. Those are measured one piece at a time,
since without the quirk the board differs afterwards, and the movie's later buttons mean nothing.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import Entry
from tetrace.errors import TetraceError
from tetrace.formats.movie import Movie
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper
from tetrace.tools.quirks import quirks

CHANGE_A_CLEAR = ("top-row-clear", "full-mini-double", "spin-avalanche")
_STRIDE = 128  # frames played at a time; most clears take fewer


def worth(movie: Movie, played: Stepper) -> dict[Entry, int]:
    """The worth of each event of `CHANGE_A_CLEAR`, in the game that `movie` has `played`."""
    strikes = [entry for entry in played.events if entry.quirk in CHANGE_A_CLEAR]
    if not strikes:
        return {}
    game, machine = playback.begin(movie), played.machine
    buttons = playback.all_buttons(movie, max(played.frame - len(movie.buttons), 0))
    without = {name: _without(movie, name) for name in {str(entry.quirk) for entry in strikes}}
    found, measured_to = {}, -1
    for entry in strikes:
        if entry.frame > measured_to:  # a second strike on one piece is in the first one's worth
            game.run(buttons[game.frame : machine.frames_through(entry.frame) - 1])
            rest = buttons[game.frame : played.frame]
            paid, measured_to = _finish_piece(game.at(game.states), rest)
            plainly, _ = _finish_piece(without[str(entry.quirk)].at(game.states), rest)
            found[entry] = paid - plainly
    return found


def _without(movie: Movie, quirk: str) -> Stepper:
    """The movie's game under the switches with which the quirk's demonstration turns it off."""
    switches = quirks.entries()[quirk]["contrasts"][0]["settings"]
    return playback.begin(replace(movie, settings={**movie.settings, **switches}))


def _finish_piece(game: Stepper, buttons: Buttons) -> tuple[int, int]:
    """Play until the next piece can be moved: the points earned by then, and that frame.

    What other quirks add or take is left out, since it is credited to them.
    """
    locks, end = game.get("locks") + game.get("active"), None
    with suppress(TetraceError):  # a supplied list may end with the movie
        for first in range(0, len(buttons), _STRIDE):
            for history, _ in game.record(buttons[first : first + _STRIDE]):
                done = ((history["active"] == 1) & (history["locks"] >= locks)) | (
                    history["over"] == 1
                )
                if done.any():
                    end = game.machine.row_after(int(history["frame"][np.argmax(done)]))
            if end is not None:
                break
    end = game.last_row if end is None else end
    plain = [entry for entry in game.events if entry.frame <= end and not entry.quirk]
    return sum(entry.points + entry.banked for entry in plain), end
