"""Playing the finder's routes: one piece in each game, and then on to the next one."""

from typing import Any

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import State
from tetrace.engine.contract.machine import advance
from tetrace.engine.finder.routes import LONGEST_WAIT, Route, idle_keys, next_keys
from tetrace.engine.players.autoplay import finished, keep_tally

LONGEST_ROUTE = 1 << 20  # frames: more than the slowest fall


@inner
def is_done(s: State, route: Route, to_next: bool) -> bool:
    if finished(s) or s.in_menus or route.idle >= LONGEST_WAIT or route.frame >= LONGEST_ROUTE:
        return True
    return s.locks >= route.locks and not s.over and (s.active != 0 or not to_next)


@kernel
def follow_routes(
    states: Records,
    rules: Records,
    routes: Records,
    frames_left: Any,
    to_next: bool,
    tallies: Records,
    logs: Records,
    played: Any,
) -> None:
    """Play each route until the piece lands or, with `to_next`, until the next can be moved.

    A game stops sooner when it has no frames left. The tallies are kept only if the log has room.
    Unless `played` is empty, the buttons go there, each at its count of `frames_left`.
    """
    for game in range(len(states)):
        s, route, log = states[game], routes[game], logs[0]
        waits = to_next or (route.locks == s.locks and not route.frame)  # it has no piece to place
        while frames_left[game] and not route.done:
            if is_done(s, route, waits):
                break
            if s.locks < route.locks:
                keys = next_keys(route)
            else:
                keys, route.idle = idle_keys(wide(route.idle)), route.idle + 1
            advance(s, rules[0], keys, log)
            keep_tally(s, tallies[game if log.room else 0], log)
            frames_left[game] -= 1
            if len(played):
                played[frames_left[game]] = keys
        route.done |= is_done(s, route, waits)
