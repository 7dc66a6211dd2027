"""Mending piece by piece, until the original's own buttons work again.

Each piece must land in its place, and the next must enter on a frame that chooses the right piece.
The original's buttons are tried first, with many small changes of timing, and then a search for
other buttons. The earliest few results go on to the next piece, since the very earliest may need a
long wait there. Nothing here knows a randomizer: everything is tried on the engine.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tetrace.engine.compile.records import Records, as_int64
from tetrace.engine.contract.common import PIECES
from tetrace.engine.finder.limits import SHIFTS
from tetrace.engine.parts.buttons import START
from tetrace.engine.run.trials import REACHED
from tetrace.runtime.stepper import LONGEST_WAIT, Stepper
from tetrace.runtime.trials import Trials, as_rows
from tetrace.tools.manip.delays import MAX_DELAY
from tetrace.tools.placements import frontier
from tetrace.tools.resync.course import Course, Unmendable, dealt_fields, place_of
from tetrace.tools.resync.variations import delayed, realigned

_WIDTH = 10  # ways that go on to the next piece
_USUAL_DELAY = 24  # frames; longer ones are tried only if none of these brings the piece
_SEARCHED_PIECES = 8  # the first few are also searched for a quicker way, to win lost time back
_SHORT_FALL = 64  # frames; so is any piece that falls as briefly, since that search is quick
_SEARCHED_WAYS = 3
_PROOF_PIECES = 10  # that the original's buttons must place, before the whole movie is checked
_LONGEST_PLAY = 30_000  # frames, which `Trials` counts in 16 bits


class Way(NamedTuple):
    """The buttons found so far, as those of the last piece and the way before it."""

    states: Records
    buttons: bytes = b""
    before: "Way | None" = None

    @property
    def frames(self) -> int:
        """Those played since the movie began."""
        return int(self.states["frame"][0])

    def all_buttons(self) -> bytes:
        """Those of every piece."""
        parts: list[bytes] = []
        way: Way | None = self
        while way is not None:
            parts, way = [way.buttons, *parts], way.before
        return b"".join(parts)


class Mender:
    """Finds the buttons that make a game follow the course of `model`."""

    def __init__(self, stepper: Stepper, model: Course, threads: int | None) -> None:
        self._stepper, self._model, self._trials = stepper, model, Trials(stepper, threads)
        self._buttons = model.buttons.tobytes()
        self._opposites = bool(((model.buttons & SHIFTS) == SHIFTS).any())  # as only a TAS holds

    def mend(self, number: int, at: int, report: Callable[[float], None]) -> tuple[bytes, int]:
        """Go on with this piece, whose buttons in the model are those from index `at`.

        Gives the new buttons, and the index in the model's from which those follow them.
        """
        ways, first = [Way(self._stepper.states)], number
        while True:
            ends = self._place(ways, number, at, number - first < _SEARCHED_PIECES)
            at = self._model.end_of(number)
            if self._model.ends_game(number):
                return ends[0].all_buttons(), at
            number += 1
            if joined := self._rejoining(ends, number):
                return joined.all_buttons(), at
            earliest = list({way.frames: way for way in reversed(ends)}.values())[::-1][:_WIDTH]
            ways = earliest + [way for way in ends if way.frames == at > earliest[-1].frames][:1]
            report(number / len(self._model.landings))

    def _play(
        self, ways: list[Way], rows: list[bytes], number: int, until_spawn: bool
    ) -> tuple[Records, Records]:
        """Every row from every way, until this piece has landed or the next has come."""
        states = np.concatenate([as_int64(way.states) for way in ways])
        return self._trials.play(
            states.reshape(-1).view(ways[0].states.dtype),
            np.repeat(np.arange(len(ways)), len(rows)),
            np.tile(as_rows(rows), (len(ways), 1)),
            frames=min(max(map(len, rows)) + LONGEST_WAIT, _LONGEST_PLAY),
            locks=number + 1,
            until_spawn=until_spawn,
            keep=True,
        )

    def _in_place(self, outcomes: Records, number: int) -> np.ndarray:
        reached, wanted = outcomes["status"] == REACHED, self._model.landings[number][2:]
        spots = np.unique(outcomes["spot"][reached]).tolist()
        good = [spot for spot in spots if place_of(self._stepper, spot) == wanted]
        return np.asarray(reached & np.isin(outcomes["spot"], good))

    def _falls(self, ways: list[Way], rows: list[bytes], number: int) -> list[bytes]:
        """The first and the quickest of the rows that land the piece in its place, up to then."""
        outcomes, _ = self._play(ways[:1], [row + b"\0" for row in rows], number, False)
        landed = zip(
            rows, outcomes["frames"].tolist(), self._in_place(outcomes, number), strict=True
        )
        falls = [row[:frames].ljust(frames, b"\0") for row, frames, good in landed if good]
        return list(dict.fromkeys([falls[0], min(falls, key=len)])) if falls else []

    def _search(self, way: Way, number: int, freely: bool) -> list[bytes]:
        """The quickest buttons to the piece's place; `freely` allows pauses between taps."""
        if way.states[0].locks > number:
            return []
        cells, limits = self._model.landings[number].cells, frontier.Limits()
        limits = limits._replace(opposites=freely and self._opposites, pauses=freely)
        found = frontier.find(self._stepper.at(way.states), limits, self._trials, {cells})
        return [found.landings[cells][1]] if cells in found.landings else []

    def _place(self, ways: list[Way], number: int, at: int, hurry: bool) -> list[Way]:
        """The ways to be done with one piece as the model is, the earliest first."""
        own = self._buttons[at : self._model.end_of(number)]
        rows = list(dict.fromkeys(realigned(own, ways[0].frames - at)))
        falls = self._falls(ways, rows, number)
        falls += (
            self._search(ways[0], number, False)
            if hurry or not falls or len(falls[0]) < _SHORT_FALL
            else []
        )
        for first in range(min(len(ways), _SEARCHED_WAYS)):
            if not falls:
                ways = ways[min(first, 1) :]
                falls = self._search(ways[0], number, True)
        if not falls:
            raise Unmendable(number, "no buttons take it to its place")
        if self._model.ends_game(number):
            return self._ends(ways, falls, number)

        waits = self._play(ways[:1], [fall + b"\0" for fall in falls], number, True)[0]["frames"]
        traits = self._stepper.machine.traits
        for longest in (_USUAL_DELAY, MAX_DELAY):
            for fall, frames in zip(falls, waits.tolist(), strict=True):
                early = self._model.end_of(number) - ways[0].frames - frames
                lengths = sorted({*range(1, longest), *range(max(early - 16, 1), early + 2)})
                entry = min(frames - len(fall), MAX_DELAY)
                rows += delayed(traits, fall, entry, lengths, self._opposites)
            if ends := self._ends(ways, rows, number):
                return ends
            rows = []
        letter = PIECES[self._model.spawns[number + 1].dealt[-1]]
        why = f"no delay of up to {MAX_DELAY} frames makes the game choose {letter} after it"
        raise Unmendable(number, why)

    def _ends(self, ways: list[Way], rows: list[bytes], number: int) -> list[Way]:
        model, last = self._model, self._model.ends_game(number)
        # Each row ends as the model does, so that the same buttons are down when the next comes.
        held = self._buttons[model.end_of(number) - 1] & ~START
        held = 0 if last or held == self._stepper.machine.traits.slow_keys else held
        rows = [row + bytes([held]) for row in rows]
        outcomes, ends = self._play(ways, rows, number, not last)
        good, score = self._in_place(outcomes, number), 0
        if not last:
            spawn = model.spawns[number + 1]
            for name, piece in zip(dealt_fields(self._stepper), spawn.dealt, strict=True):
                good &= ends[name] == piece
            score = spawn.score

        # Of those that end on one frame, keep a few that differ: first any with the model's score.
        indices = np.flatnonzero(good)
        frames, other_score = ends["frame"][indices], ends["score"][indices] != score
        found: dict[bytes, Way] = {}
        counts: dict[int, int] = {}
        words = as_int64(ends)
        for index in indices[np.lexsort((other_score, frames))].tolist():
            key, frame = words[index].tobytes(), int(ends["frame"][index])
            if key not in found and counts.setdefault(frame, 0) < _WIDTH:
                counts[frame] += 1
                way, row = ways[index // len(rows)], rows[index % len(rows)]
                played = frame - way.frames
                states = words[index].copy().view(ends.dtype)
                found[key] = Way(states, row[:played].ljust(played, row[-1:]), way)
        return list(found.values())

    def _rejoining(self, ways: list[Way], number: int) -> Way | None:
        """The first way after which the model's own buttons place the coming pieces."""
        model, at, last = self._model, self._model.spawns[number].frames, number
        while last < number + _PROOF_PIECES and not model.ends_game(last):
            if model.landings[last + 1].frames - at > _LONGEST_PLAY:
                break
            last += 1
        landing = model.landings[last]
        outcomes, _ = self._play(ways, [self._buttons[at : landing.frames]], last, False)
        same = self._in_place(outcomes, last) & (outcomes["frames"] == landing.frames - at)
        return ways[int(same.argmax())] if same.any() else None
