"""Between an emulator's rows and the game's frames: the power-on offset, and Gambatte's rows."""

import json
import logging
from contextlib import suppress
from dataclasses import replace

from tetrace.engine.contract.machine import POWER_ON
from tetrace.errors import TetraceError, require_int
from tetrace.formats import bk2, fm2, gambatte, mmo
from tetrace.formats.movie import GIVE_START, Movie, doubted, from_frame, variant_of, warn

MAX_OFFSET = 100_000
SETTINGS = ("hardware", "boot", "frame_length")  # the switches that an emulator's file implies
# The rows by which each NES emulator's power-on is behind FCEUX's, by its name in lower case.
_MEASURED = {
    fm2.FCEUX.lower(): 0,
    fm2.NEW_PPU.lower(): 0,
    f"{bk2.BIZHAWK} quicknes".lower(): 2,
    f"{bk2.BIZHAWK} quickernes".lower(): 2,
    f"{bk2.BIZHAWK} neshawk".lower(): 1,
    mmo.MESEN_1.lower(): 1,
}
# As the converter famiconv has them; any other core of BizHawk is taken to be like NesHawk.
_GUESSED = {mmo.MESEN_2: 2, bk2.BIZHAWK: 1}


def _offset(emulator: str) -> tuple[int, bool]:
    """An NES emulator's offset, and whether it was measured."""
    if emulator.lower() in _MEASURED:
        return _MEASURED[emulator.lower()], True
    return next((rows for name, rows in _GUESSED.items() if emulator.startswith(name)), 0), False


def _checked(offset: int) -> int:
    return require_int("the offset", offset, -MAX_OFFSET, MAX_OFFSET)


def _plays_from_power_on(movie: Movie, platform: str) -> bool:
    if movie.variant is None or movie.start != POWER_ON or movie.obstacle:
        return False
    return variant_of(movie).program.get("platform") == platform


def _guess(emulator: str, rows: int, flag: str) -> str:
    name = emulator or "its emulator"
    return f"the power-on offset of {name} is unconfirmed: {rows} is a guess, and {flag} sets it"


def shifted(movie: Movie, offset: int | None) -> Movie:
    """`movie` with `offset` idle frames before it."""
    rows = _checked(offset or 0)
    return replace(from_frame(movie, -rows), offset=rows)


def to_frames(movie: Movie, offset: int | None) -> Movie:
    """A movie of an emulator's rows, as one of the game's frames."""
    if _plays_from_power_on(movie, "GB"):
        if offset:
            movie = doubted(movie, f"it is given an offset of {offset}", aloud=False)
        return _from_gambatte(shifted(movie, offset))
    # The cycle count is that of FCEUX with one pad. Any other movie has a console's odds.
    is_counted = movie.emulator == fm2.FCEUX and "pads" not in movie.identity
    if movie.variant and not is_counted and "hardware" in variant_of(movie).machine.schema:
        movie = replace(movie, settings={"hardware": "console", **movie.settings})
    if not _plays_from_power_on(movie, "NES"):
        return shifted(movie, offset)
    rows, measured = _offset(movie.emulator)
    if offset is None and not measured:
        doubt = _guess(movie.emulator, rows, "--offset")
        logging.getLogger("tetrace").info("note: %s", doubt)
        movie = doubted(movie, doubt, aloud=False)
    elif offset is not None and measured and _checked(offset) != rows:
        doubt = f"it is given an offset of {offset}, but that of {movie.emulator} is {rows}"
        movie = doubted(movie, doubt, aloud=False)
    if movie.commands and not movie.emulator.startswith(fm2.FCEUX):
        doubt = f"the frames that follow a reset were not measured in {movie.emulator}"
        movie = doubted(movie, doubt, aloud=False)
    return shifted(movie, rows if offset is None else offset)


def to_rows(movie: Movie, emulator: str, offset: int | None, path: str) -> Movie:
    """The reverse of `to_frames`, for a file of this emulator."""
    rows = _checked(offset or 0)
    if _plays_from_power_on(movie, "GB"):
        movie = _to_gambatte(movie)
    elif offset is None and _plays_from_power_on(movie, "NES"):
        rows, measured = _offset(emulator)
        if not measured:
            logging.getLogger("tetrace").info("note: %s", _guess(emulator, rows, "--out-offset"))
    elif offset is None and movie.variant is None and movie.identity.get("platform") == "NES":
        _note_other_game(movie, emulator)
    return dropping(movie, rows, path)


def _note_other_game(movie: Movie, emulator: str) -> None:
    if rows := _offset(emulator)[0] + movie.offset - _offset(movie.emulator)[0]:
        logging.getLogger("tetrace").info(
            "note: its game is not known, so its rows are kept as they are; --out-offset %d would "
            "line those of %s up with %s",
            *(rows, movie.emulator or "the movie", emulator),
        )


def _gambatte_settings(movie: Movie) -> dict[str, str]:
    if not movie.emulator.startswith(bk2.BIZHAWK):
        name = movie.emulator or "its emulator"
        raise TetraceError(f"only the timing of BizHawk's Gambatte is known, not that of {name}")
    header = {key.lower(): value for key, value in movie.sync.items()}
    return gambatte.settings(header, bk2.core_settings(movie.sync))


def _from_gambatte(movie: Movie) -> Movie:
    try:
        settings = _gambatte_settings(movie)
    except TetraceError as why:
        return replace(movie, obstacle=f"{why}{GIVE_START}")
    stated = {"FrameLength", "EqualLengthFrames"} & bk2.core_settings(movie.sync).keys()
    changed = [name for name, value in settings.items() if movie.settings.get(name, value) != value]
    if not stated and "frame_length" not in movie.settings:
        guess = f"frame_length={settings['frame_length']} is a guess"
        movie = doubted(movie, f"its sync settings do not say how long a row is: {guess}")
    elif stated and changed:
        other = f"it is given another {changed[0]} than its sync settings say"
        movie = doubted(movie, other, aloud=False)
    movie = replace(movie, settings={**settings, **movie.settings})
    rules = variant_of(movie)
    if doubt := gambatte.doubt(movie.buttons, rules):
        movie = doubted(movie, doubt)
    return replace(movie, buttons=gambatte.to_frames(movie.buttons, rules))


def _to_gambatte(movie: Movie) -> Movie:
    rules = variant_of(movie)
    movie = replace(movie, buttons=gambatte.to_rows(movie.buttons, rules))
    settings = gambatte.sync_settings(rules)
    with suppress(TetraceError):
        if _gambatte_settings(movie) == gambatte.settings({}, settings):
            return movie  # its own sync settings still hold
    sync = {"Platform": "GB", **gambatte.header(rules), bk2.SYNC: json.dumps({"o": settings})}
    return replace(movie, sync=sync)


def dropping(movie: Movie, rows: int, path: str) -> Movie:
    """`movie` without its first `rows`, with a warning if they hold anything."""
    rows = _checked(rows)
    if rows >= len(movie.buttons) > 0:
        warn(path, f"the offset of {rows} drops all {len(movie.buttons):,} frames")
    elif movie.buttons[: max(rows, 0)].any() or any(row < rows for row in movie.commands):
        warn(path, f"the offset of {rows} drops a frame on which buttons are held")
    return from_frame(movie, rows)
