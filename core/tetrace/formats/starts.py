"""How a movie starts: the user's options, over what its file says."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tetrace import variants
from tetrace.engine.contract.machine import POWER_ON
from tetrace.errors import TetraceError, require_int
from tetrace.formats.board import parse_board
from tetrace.formats.movie import (
    GIVE_START,
    NO_MENUS,
    Movie,
    doubted,
    from_frame,
    under,
    variant_of,
)

FROM_SAVESTATE = "it starts from"  # how the obstacles of a savestate and of saved RAM begin
_RESETS = "it resets the console"


def is_of_the_start(movie: Movie) -> bool:
    """Whether the movie's obstacle, if any, lies before its first frame of play."""
    obstacle = movie.obstacle or GIVE_START
    resets = obstacle.startswith(_RESETS) and bool(movie.commands)  # they are looked at again
    return resets or obstacle.startswith(FROM_SAVESTATE) or obstacle.endswith(GIVE_START)


def with_settings(movie: Movie, settings: Mapping[str, Any]) -> Movie:
    """`movie` with these switches and supplied lists over its own."""
    given = {name: value for name, value in settings.items() if value is not None}
    rules = variant_of(movie) if movie.variant else None
    lists = rules.machine.supplies if rules else ["pieces"]
    supplied = {name: given.pop(name) for name in lists if name in given}
    movie = replace(movie, supplied={**movie.supplied, **supplied})
    if rules and given and movie.revision is not None:
        movie = under(movie, variants.find(rules, given))
    return replace(movie, settings={**movie.settings, **given})


def from_first_frame(movie: Movie, first_frame: int, seed: int | None) -> Movie:
    """A power-on movie cut down to start in play, on this row."""
    if movie.start != POWER_ON:
        raise TetraceError("a first frame is for movies from power-on; this one starts in play")
    first = require_int("the first frame", first_frame, 0, max(len(movie.buttons) - 1, 0))
    if seed is None and not movie.supplied and not any("seed" in name for name in movie.settings):
        raise TetraceError(
            "the menus that pick the pieces are skipped, so give the pieces (--pieces) or the "
            "seed (--seed) as well as the first frame"
        )
    obstacle = None if is_of_the_start(movie) else movie.obstacle
    movie = replace(from_frame(movie, first), start={}, obstacle=obstacle)
    doubt = f"its start on row {first:,} was given, and not played: the movie cannot confirm it"
    return doubted(movie, doubt, aloud=False)


def with_start(movie: Movie, options: Mapping[str, Any]) -> Movie:
    """`movie` with the level, seed and board among `options`, and any obstacle of its game."""
    given = {name: value for name, value in options.items() if value is not None}
    if movie.variant:
        rules = variant_of(movie)
        if isinstance(given.get("board"), str):
            r = rules.rules[0]
            cells = parse_board(given["board"], int(r.field_width), int(r.field_height))
            given["board"] = cells.astype(int).tolist()
        if movie.commands and not movie.obstacle and rules.machine.command is None:
            reset = f"{_RESETS} on row {min(movie.commands):,}"
            movie = replace(movie, obstacle=f"{reset}, which is not modelled for {rules.id}")
        if movie.start == POWER_ON and not rules.machine.power_on:
            return replace(movie, obstacle=movie.obstacle or NO_MENUS)
    if not isinstance(movie.start, str):
        return replace(movie, start={**movie.start, **given})
    if given:
        raise TetraceError(
            f"it starts at power-on, so its own buttons decide the {' and '.join(given)}; "
            "to start in play, give the first frame of play too (--first-frame)"
        )
    return movie
