"""The placements of positions whose `Motion` is known, and their buttons."""

from typing import Any

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.contract.machine import motion
from tetrace.engine.contract.motion import Motion
from tetrace.engine.finder.bounds import Chart, begin_chart, flood_generously, flood_surely
from tetrace.engine.finder.limits import BEAT, SHIFTS, Limits, waited
from tetrace.engine.finder.paths import (
    EVERY_WAY,
    IDLE_PRESSES,
    KEYS_MASK,
    MAX_STARTS,
    ORDINARY,
    Paths,
    retrace,
    search,
    thumb,
    write_route,
)
from tetrace.engine.finder.routes import (
    IDLE_PRESS_FRAMES,
    await_control,
    change_keys,
    try_frame,
)
from tetrace.engine.finder.spots import (
    CUT_SHORT,
    EXACT,
    MAX_PLACEMENTS,
    NO_SPOT,
    UNFINISHED,
    Listing,
    add_spot,
    landed_spot,
)
from tetrace.engine.finder.spreads import Shapes, lowest_bit, spot_at
from tetrace.engine.parts.board import top_row
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT
from tetrace.engine.parts.ledger import Log
from tetrace.engine.run.loops import copy_words

MAX_BEATS = 1000  # between taps; a wait must fit in its part of a `thumb`
IN_CONTROL, SPARE = range(2)  # the states to work in


@inner
def add_start(paths: Paths, pad: int, frame: int, key: int) -> None:
    if paths.starts < MAX_STARTS:
        paths.start_pad[at(paths.starts)], paths.start_press[at(paths.starts)] = (
            pad,
            (frame << 8) | key,
        )
        paths.starts += 1


@inner
def list_starts(paths: Paths, m: Motion, held: int, spent: int) -> None:
    """The thumb may let go of what it holds, or keep one of those buttons down."""
    paths.starts = 0
    add_start(paths, thumb(held & (SHIFTS | DOWN), 0, 0, spent), 0, 0)
    if held & SHIFTS:
        for key in (LEFT, RIGHT):
            if held & key:
                add_start(paths, thumb(key, 0, m.das_wait, spent), 0, 0)
    elif held & DOWN and m.soft_frames and m.soft_armed:
        add_start(paths, thumb(DOWN, 0, 1, spent), 0, 0)


@inner
def list_early_starts(
    work: Records,
    work_words: Any,
    words: Any,
    game: int,
    r: Rules,
    limits: Limits,
    paths: Paths,
    log: Log,
    frames: int,
) -> None:
    """A direction may also be held from any of the `frames` before the piece comes."""
    s, arrived = work[SPARE], work[IN_CONTROL]
    for key in (LEFT, RIGHT, DOWN):
        last_pad = 0
        for first in range(frames):
            copy_words(words, game, work_words, SPARE)
            spent, wait, pressed = wide(s.buttons) & SHIFTS if limits.das else 0, 0, 0
            for frame in range(frames):
                keys = key if frame >= first else 0
                pressing = keys & ~wide(s.buttons)
                wait, pressed = waited(wait, pressing, wide(limits.tap_beats)), pressed | pressing
                try_frame(s, r, keys, log)
            m = motion(s, r)
            same = s.piece == arrived.piece and m.fall_wait == motion(arrived, r).fall_wait
            charge = m.das_wait if key != DOWN else 0
            pad = thumb(key, wait, charge, (spent | key) & SHIFTS if limits.das else 0)
            if same and pad != last_pad and not pressed & spent:
                add_start(paths, pad, first, key)
                last_pad = pad


@inner
def list_spots(s: State, shapes: Shapes, chart: Chart, listing: Listing) -> None:
    count = 0
    for row in range(chart.rows):
        spread = chart.found[at(row)]
        while spread:
            if rarely(count == MAX_PLACEMENTS):
                listing.method = CUT_SHORT
                break
            listing.spots[at(count)] = spot_at(shapes, wide(s.piece), lowest_bit(spread), s.y + row)
            spread, count = spread & (spread - 1), count + 1
    listing.count = count


@inner
def want_doubtful(chart: Chart) -> bool:
    """Ask for the landings on which the two floods differ. Returns whether there is one."""
    any_doubt = 0
    for row in range(chart.rows):
        doubt = chart.possible[at(row)] & ~chart.free[at(row + 1)] & ~chart.found[at(row)]
        chart.wanted[at(row)] = doubt
        any_doubt |= doubt
    return any_doubt != 0


@inner
def want_spot(s: State, shapes: Shapes, chart: Chart, spot: int) -> None:
    """Ask for one landing."""
    for row in range(chart.rows):
        chart.wanted[at(row)], spread = 0, chart.possible[at(row)] & ~chart.free[at(row + 1)]
        while spread:
            if spot_at(shapes, wide(s.piece), lowest_bit(spread), s.y + row) == spot:
                chart.wanted[at(row)] = spread & -spread
            spread &= spread - 1


@kernel
def find_exactly(
    states: Records,
    words: Any,
    rules: Records,
    limit_records: Records,
    listings: Records,
    spots: Any,
    routes: Records,
    work: Records,
    work_words: Any,
    logs: Records,
    shape_records: Records,
    charts: Records,
    path_records: Records,
) -> None:
    """List each game's placements or, if `spots` is not empty, write the route to its spot.

    A game whose `Motion` is not known is left UNFINISHED. `routes` is then one to work in.
    """
    r, limits, shapes, log = rules[0], limit_records[0], shape_records[0], logs[0]
    chart, paths, routing = charts[0], path_records[0], len(spots) > 0
    for game in range(len(states)):
        s, listing, route = states[game], listings[game], routes[game if routing else 0]
        listing.method, listing.count, route.count = EXACT, 0, 0
        if s.over or s.in_menus or (routing and spots[game] == NO_SPOT):
            continue
        spent, first, early = wide(s.buttons) & SHIFTS if limits.das else 0, 0, not s.active
        if early or limits.reaction:
            copy_words(words, game, work_words, IN_CONTROL)
            s = work[IN_CONTROL]
            first = await_control(s, r, limits, route, log)
            if s.locks != states[game].locks:  # before the player could react
                add_spot(listing, landed_spot(s, r))
                continue
            if s.over:
                continue
        m, held = motion(s, r), wide(s.buttons)
        if rarely(not m.fall_wait or not s.active or top_row(s, r) < 0):
            listing.method = UNFINISHED
            continue

        begin_chart(s, r, shapes, chart)
        doubt = routing or flood_surely(chart, m, limits, held)
        if doubt:
            early = early and not limits.reaction and first < IDLE_PRESS_FRAMES
            flood_generously(chart, m, limits, early or (held & SHIFTS) != 0)
            if routing:
                want_spot(s, shapes, chart, wide(spots[game]))
            else:
                doubt = want_doubtful(chart)
        if doubt:
            list_starts(paths, m, held, spent)
            for effort in range(IDLE_PRESSES + 1 if limits.tap_beats % BEAT else EVERY_WAY + 1):
                if early and effort == (ORDINARY if limits.das else EVERY_WAY):
                    list_early_starts(work, work_words, words, game, r, limits, paths, log, first)
                search(r, chart, paths, m, limits, held, effort, routing)
                if paths.last_row < 0:
                    break
            # A turn pressed before the piece comes can carry part of a frame over; none is tried.
            if paths.full or (early and limits.tap_beats % BEAT != 0 and paths.last_row >= 0):
                listing.method = CUT_SHORT
            if routing and paths.last_row < 0 and paths.links and not paths.full:
                frames, start = retrace(r, chart, paths, m, limits, effort)
                press = wide(paths.start_press[at(start)])
                if press:
                    change_keys(route, press >> 8, press & KEYS_MASK)
                write_route(r, paths, limits, route, first, frames)
                listing.count = 1
        if not routing:
            list_spots(s, shapes, chart, listing)
