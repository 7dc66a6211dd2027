"""Piece manipulation: which piece each delay brings, and the cheapest way to the wanted ones.

Nothing here knows a randomizer. Many ways to lose time are played up to the next piece's entry,
which is when a game chooses a piece, and the choice is read from the state.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tetrace.checks import require
from tetrace.engine.compile.records import Records, clone
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts.buttons import Buttons, to_buttons
from tetrace.engine.parts.supply import entries_of, piece_number
from tetrace.engine.run.trials import REACHED
from tetrace.errors import TetraceError, error_context, require_int
from tetrace.formats.typed import parse_buttons
from tetrace.game import Game
from tetrace.runtime.stepper import LONGEST_WAIT, Stepper, stepper_of
from tetrace.runtime.trials import Trials, as_rows
from tetrace.tools.manip.delays import LOCK_TIMING, MAX_DELAY, METHODS, all_delays
from tetrace.tools.placements import frontier
from tetrace.tools.placements.frontier import Cells

MAX_RUN = 20  # wanted pieces

_ROUTES_KEPT = 16  # from one wanted piece to the next
_HOLE_COST = 12  # rows, of all four cells together, that a piece goes up to avoid a hole


@dataclass(frozen=True, eq=False)
class Pick:
    """One choice of a piece.

    Attributes:
        delay: The frames by which the choice is put off.
        piece: The letter of the piece chosen.
        methods: Each way to lose exactly that time, the easiest first.
        buttons: By the first method, up to the frame of the choice.
        certain: False if the console may choose another piece.
    """

    delay: int
    piece: str
    methods: tuple[str, ...]
    buttons: Buttons
    certain: bool


@dataclass(frozen=True, eq=False)
class Manipulation:
    """What `tetrace.manip` found.

    Attributes:
        chosen: Where the game puts the piece that it chooses: "next", or the hidden "queued".
        picks: The coming choice, for each delay that can be had.
        route: One pick for each wanted piece, in order; None if none was wanted or found.
        no_effect: Why timing does not change the piece; None if it does.
        failure: Which wanted piece could not be had, and why; None if all were.
    """

    variant: str
    chosen: str
    picks: tuple[Pick, ...]
    route: tuple[Pick, ...] | None
    no_effect: str | None
    failure: str | None = None

    @property
    def buttons(self) -> Buttons | None:
        """Those of the whole route."""
        return np.concatenate([pick.buttons for pick in self.route]) if self.route else None


class _Option(NamedTuple):
    """A delay that was had: by which methods, with which buttons, and the state afterwards."""

    delay: int
    piece: int
    methods: tuple[str, ...]
    buttons: Buttons
    states: Records


class _Piece:
    """The ways to put one piece in one place and wait for the next, from like states."""

    def __init__(self, stepper: Stepper, trials: Trials, buttons: Buttons | None) -> None:
        self._trials, self._chosen = trials, stepper.machine.traits.last_chosen
        self._locks = stepper.get("locks") + stepper.get("active")
        plan = _lowest(stepper, trials) if buttons is None else buttons[:LONGEST_WAIT].tobytes()
        plan += b"\0"  # a row's last frame goes on, so end it with nothing held
        landing = self._play(stepper.states, as_rows([plan]), until_spawn=False)[0][0]
        fall = plan.ljust(landing.frames, b"\0")[: landing.frames]
        outcomes, ends = self._play(stepper.states, as_rows([fall + b"\0"]))
        if outcomes[0].status != REACHED:
            raise TetraceError("no further piece comes: the game is paused, or about to end")
        if ends[0].ran_out:
            raise stepper.setup.ran_out(ends[0].ran_out, "before the next piece was chosen")
        self._spot = outcomes[0].spot
        delays = all_delays(stepper.machine.traits, fall, int(outcomes[0].frames) - len(fall))
        methods, needs, rows = zip(*delays, strict=True)
        self._methods, self._needs = np.array(methods), np.array(needs)
        self._rows = as_rows([row + b"\0" for row in rows])

    def _play(
        self, states: Records, rows: Buttons, until_spawn: bool = True
    ) -> tuple[Records, Records]:
        return self._trials.play(
            states,
            None,
            rows,
            frames=LONGEST_WAIT,
            locks=self._locks,
            until_spawn=until_spawn,
            keep=True,
        )

    def options(self, states: Records) -> list[_Option]:
        """One for each delay that leaves the piece in its place, the shortest first."""
        rows, hovering = self._rows.copy(), self._methods == LOCK_TIMING
        landed = self._play(states, rows[hovering], until_spawn=False)[0]["frames"]
        rows[hovering] *= np.arange(rows.shape[1]) < landed[:, None]  # let go once it has landed
        outcomes, ends = self._play(states, rows)
        frames = outcomes["frames"].astype(np.int64)
        delays = frames - frames[0]
        good = (outcomes["status"] == REACHED) & (outcomes["spot"] == self._spot)
        good &= (frames > self._needs) & (delays > 0) & (delays <= MAX_DELAY)
        good[0] = outcomes[0].status == REACHED and outcomes[0].spot == self._spot
        indices = np.flatnonzero(good & good[0])
        firsts = np.unique(delays[indices] * len(METHODS) + self._methods[indices], True)[1]
        by_delay: dict[int, list[int]] = {}
        for index in indices[firsts].tolist():
            by_delay.setdefault(int(delays[index]), []).append(index)
        options, pieces = [], ends[self._chosen]
        for delay, (best, *others) in by_delay.items():
            same = [best, *(other for other in others if pieces[other] == pieces[best])]
            names = tuple(METHODS[self._methods[index]] for index in same)
            buttons = np.zeros(frames[best], np.uint8)
            buttons[: rows.shape[1]] = rows[best, : len(buttons)]
            end = clone(ends[best : best + 1])
            options.append(_Option(delay, int(pieces[best]), names, buttons, end))
        return options


def _lowest(stepper: Stepper, trials: Trials) -> bytes:
    """The quickest buttons to a low place with few holes under it."""
    if not stepper.get("active"):
        return b""
    landings = frontier.find(stepper, frontier.Limits(), trials).landings
    filled = stepper.board

    def badness(cells: Cells) -> int:
        below = {(column, row + 1) for column, row in cells} - set(cells)
        holes = sum(row < len(filled) and not filled[max(row, 0), column] for column, row in below)
        return _HOLE_COST * holes - sum(row for _, row in cells)

    best = min(landings, key=lambda cells: (badness(cells), len(landings[cells][1])), default=None)
    return b"" if best is None else landings[best][1]


def _pick(stepper: Stepper, states: Records, option: _Option) -> Pick:
    """The option, replayed for the sake of its warnings."""
    twin = stepper.at(states)
    twin.run(option.buttons)
    certain = not twin.warnings
    return Pick(option.delay, PIECES[option.piece], option.methods, option.buttons, certain)


def _route(
    stepper: Stepper, trials: Trials, first: _Piece, wanted: list[int], certain: bool
) -> tuple[tuple[Pick, ...] | None, str | None]:
    """The route, or else why there is none.

    The quickest few routes go on from each piece, since the quickest may need a long delay next.
    """
    routes: list[tuple[Records, tuple[Pick, ...]]] = [(stepper.states, ())]
    for number, piece in enumerate(wanted):
        which = f"wanted piece {number + 1} ({PIECES[piece]})"
        try:
            ways = _Piece(stepper.at(routes[0][0]), trials, None) if number else first
        except TetraceError as error:
            return None, f"{which}: {error}"
        longer, futures = [], set()
        for states, picks in routes:
            options = ways.options(states)
            future = (int(states[0].frame), *(option.piece for option in options))
            if future in futures:
                continue
            futures.add(future)
            for option in [option for option in options if option.piece == piece][:_ROUTES_KEPT]:
                pick = _pick(stepper, states, option)
                if pick.certain or not certain:
                    longer.append((option.states, (*picks, pick)))
            if len(futures) == _ROUTES_KEPT:
                break
        if not longer:
            sure = " for certain" if certain else ""
            return None, f"{which}: no delay of up to {MAX_DELAY} frames brings it{sure}"
        longer.sort(key=lambda route: (route[0][0].frame, sum(not p.certain for p in route[1])))
        routes = longer[: 4 * _ROUTES_KEPT]
    return routes[0][1], None


def _no_effect(stepper: Stepper, options: list[_Option]) -> str | None:
    if len({option.piece for option in options}) > 1:
        return None
    if supplied := [name for name in ("pieces", "entropy") if name in stepper.setup.supplied]:
        return f"timing has no effect: the pieces come from the supplied list '{supplied[0]}'"
    if len(options) == 1:
        return "the coming choice cannot be put off from here; start with a piece in play"
    return f"timing has no effect: {len(options)} different delays all bring the same piece"


def manip(
    game: Game,
    want: str | Sequence[str] | None = None,
    *,
    buttons: str | ArrayLike | None = None,
    delays: int = 20,
    certain: bool = False,
    threads: int | None = None,
) -> Manipulation:
    """Which piece the game chooses next for each delay, and the cheapest way to those wanted.

    Args:
        game: The position. It is left as it is.
        want: The pieces that its coming choices should be, such as "IIO".
        buttons: How the piece in play is to be placed, as an array or typed. By default it is put
            low, as quickly as can be; so is every later one.
        delays: The longest delay to list. A route may use up to 240 frames for each piece.
        certain: Keep the route to picks that the console is sure to make.
        threads: All cores by default. The result is the same for any number.
    """
    require("the position", game, Game)
    stepper = stepper_of(game)
    trials = Trials(stepper, threads)
    delays = require_int("delays", delays, 0, MAX_DELAY)
    with error_context("want"):
        wanted = [] if want is None else list(map(piece_number, entries_of("it", want)))
        require_int("the number of pieces", len(wanted), int(want is not None), MAX_RUN)
    plan = None
    if buttons is not None:
        plan = parse_buttons(buttons) if isinstance(buttons, str) else to_buttons(buttons)
        if plan.ndim != 1:
            raise TetraceError(f"buttons must have the shape (frames,), not {plan.shape}")

    first = _Piece(stepper, trials, plan)
    options = first.options(stepper.states)
    picks = tuple(
        _pick(stepper, stepper.states, option) for option in options if option.delay <= delays
    )
    route, failure = _route(stepper, trials, first, wanted, certain) if wanted else (None, None)
    chosen = stepper.machine.traits.last_chosen
    return Manipulation(
        game.variant.id, chosen, picks, route, _no_effect(stepper, options), failure
    )
