"""A trace's header: what its keys say of a movie, and the keys for a movie."""

import difflib
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from tetrace import variants
from tetrace.checks import require
from tetrace.engine.contract.machine import POWER_ON
from tetrace.errors import TetraceError, quote
from tetrace.formats import emulators
from tetrace.formats.header_line import FORMAT, Header
from tetrace.formats.movie import (
    GIVE_START,
    NO_MENUS,
    Movie,
    doubted,
    is_earlier,
    under,
    variant_of,
    warn,
)

FIRST_ROW = "First row"  # not a key of a file, whose keys are lowered: the first row's number
_KINDS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("set", "identity", "timing"), (dict, "an object")),
    **dict.fromkeys(("sync", "commands"), (dict[str, str], "an object of texts")),
    **dict.fromkeys(("authors", "comments", "doubts"), (list[str] | str, "a list of texts")),
    **dict.fromkeys(("obstacle", "emulator", "blank_lines"), (str, "text")),
    "variant": (str, "a variant's id"),
    "start": (dict, f'"{POWER_ON}" or an object'),
    "rerecords": (int, "a number"),
}
_READ = (*_KINDS, "format", "revision", "rules", "frames", "pieces", FIRST_ROW)
_SWITCHES = ("game_genie", "boot", "frame_length")  # recordings give these outside `set`
# What recordings say of how they were made and of what was measured. None of it is input.
_DESCRIPTIVE = (
    *("description", "program_sha1", "movie", "movie_frames", "edited", "setup"),
    *("final_statistics", "crash", "jitter", "finish", "first_overrun_frame", "overrun_frames"),
)
_OF_START = ("level", "seed", "score", "lines", "board")
_OF_PLAY = ("variant", "start", "set", "pieces", "commands", "timing", "blank_lines")
_MOST_KEYS_NAMED = 10


def _get(header: Header, key: str) -> Any:
    """The value of a key, checked; None if it is absent."""
    value = header.get(key)
    return None if value is None else require(f"the header's '{key}'", value, *_KINDS[key])


def _texts(header: Header, key: str) -> tuple[str, ...]:
    value = _get(header, key) or ()
    return (value,) if isinstance(value, str) else tuple(value)


def _start(header: Header) -> str | dict[str, Any]:
    start = header.get("start")
    if isinstance(start, str) and re.fullmatch("power[-_ ]?on", start.strip().lower()):
        return POWER_ON
    return dict(_get(header, "start") or {})


def _commands(header: Header, movie: Movie) -> dict[int, str]:
    """The header numbers them as the rows are, and a movie from 0."""
    commands = {}
    for row, command in (_get(header, "commands") or {}).items():
        if not re.fullmatch("[0-9]{1,9}", row):
            raise TetraceError(f"the header's 'commands' must have rows as keys, not {quote(row)}")
        index = int(row) - (header.get(FIRST_ROW) or 0)
        if 0 <= index < len(movie.buttons):
            commands[index] = command.lower()
        else:
            warn(movie.source, f"the header has a command for row {row}, but there is no such row")
    return commands


def _named_variant(header: Header, source: str) -> str | None:
    """The header's variant. A file of rules is looked for beside the trace first."""
    name: str = (_get(header, "variant") or "").strip()
    if name.lower().endswith(".toml"):
        folder = Path(source).parent
        # A trace that was sent along with its rules still names its author's folders.
        places = (folder / name, name, folder / PureWindowsPath(name).name)
        return next(filter(os.path.isfile, map(str, places)), name)
    return name or None


def apply(header: Header, movie: Movie, wanted: variants.Variant | None) -> Movie:
    """`movie` with all that `header` says, to be played under `wanted` if that is given."""
    switches = {key: header[key] for key in _SWITCHES if header.get(key) is not None}
    movie = replace(
        movie,
        start=_start(header),
        settings=switches | (_get(header, "set") or {}),
        authors=_texts(header, "authors"),
        comments=_texts(header, "comments"),
        doubts=tuple(dict.fromkeys([*_texts(header, "doubts"), *movie.doubts])),
        rerecords=_get(header, "rerecords") or 0,
        obstacle=_get(header, "obstacle") or None,
        identity={key: str(value) for key, value in (_get(header, "identity") or {}).items()},
        emulator=_get(header, "emulator") or "",
        sync=_get(header, "sync") or {},
        commands=_commands(header, movie),
        timing=_get(header, "timing"),
    )
    movie = _with_variant(header, movie, wanted)
    machine = variant_of(movie).machine if movie.variant else None
    lists = ["pieces", *(machine.supplies if machine else ())]
    supplied = {name: header[name] for name in lists if name in header}
    if machine and not wanted and header.get(FIRST_ROW) not in (None, machine.first_row):
        warn(
            movie.source,
            f"its frames count from {header[FIRST_ROW]}, but those of {movie.variant} from "
            f"{machine.first_row}; its first row is played as the first frame",
        )
    if _lacks_boot(movie) and "rules" in header:
        # Release 1.0.0 wrote the emulator's rows here, and they are not the game's frames.
        movie = replace(
            movie, obstacle=f"it does not say how its Game Boy starts ('boot'){GIVE_START}"
        )
    return _with_stray_keys(header, replace(movie, supplied=supplied))


def _lacks_boot(movie: Movie) -> bool:
    if not movie.variant or movie.start != POWER_ON or movie.obstacle or "boot" in movie.settings:
        return False
    return "boot" in variant_of(movie).machine.schema


def _with_variant(header: Header, movie: Movie, wanted: variants.Variant | None) -> Movie:
    named = _named_variant(header, movie.source)
    if named is None:
        return under(movie, wanted) if wanted else movie
    if wanted and not _is_same(named, wanted):
        kept = {
            name: value
            for name, value in movie.settings.items()
            if name not in emulators.SETTINGS or name in wanted.machine.schema
        }
        movie = under(replace(movie, identity={}, settings=kept), wanted)
        return doubted(movie, f"made for {quote(named)}, but played under {wanted.id}")
    if wanted and is_earlier(wanted):
        return under(movie, wanted)  # asked for by its revision
    stored = variants.as_stored(
        wanted.reference if wanted else named,
        movie.settings,
        revision=header.get("revision"),
        digest=header.get("rules"),
    )
    movie = under(movie, stored.variant)
    if stored.note and not stored.found:
        return doubted(movie, stored.note)
    if stored.note:
        warn(movie.source, stored.note)
    return movie


def _is_same(name: str, rules: variants.Variant) -> bool:
    try:
        return variants.find(name).reference == rules.reference
    except TetraceError:  # the file's own variant need not exist when another is asked for
        return False


def _with_stray_keys(header: Header, movie: Movie) -> Movie:
    """Name each key that has no effect. One that was surely meant to have some is a doubt."""
    switches: list[str] = []
    if movie.variant:
        rules = variant_of(movie)
        switches = [*rules.machine.schema, *rules.definition.presets]
    known = (*_READ, *_SWITCHES, *_DESCRIPTIVE, *movie.supplied)
    start = movie.start if isinstance(movie.start, Mapping) else {}
    stray = [key for key in header if key not in known and start.get(key, ...) != header[key]]
    if len(stray) > _MOST_KEYS_NAMED:
        movie = doubted(movie, f"{len(stray):,} keys of the header have no effect")
    for key in stray[:_MOST_KEYS_NAMED]:
        if hint := _hint(key, switches):
            movie = doubted(movie, f"the header's {quote(key)} has no effect there: {hint}")
        else:
            note = "note: %s: the header's %s is not known, and is passed over"
            logging.getLogger("tetrace").info(note, movie.source, quote(key))
    return movie


def _hint(key: str, switches: list[str]) -> str | None:
    if key in _OF_START:
        return "put it inside 'start'"
    if key in switches:
        return "put it inside 'set'"
    if key in ("settings", "options", "switches"):
        return "the variant's switches go in 'set'"
    near = difflib.get_close_matches(
        key[:60], [*_OF_PLAY, *_SWITCHES, *_OF_START, *switches], 1, 0.75
    )
    return f"did you mean '{near[0]}'?" if near else None


def describe(movie: Movie, frames: int | None) -> dict[str, Any]:
    """The header for `movie`."""
    header: dict[str, Any] = {"format": FORMAT, "variant": None}
    if _lacks_boot(movie):
        default = variant_of(movie).machine.schema["boot"].default
        movie = replace(movie, settings={"boot": default, **movie.settings})
    first_row = 0
    if movie.variant is not None:
        rules = variant_of(movie)
        first_row = rules.machine.first_row
        header |= {"variant": rules.reference, "revision": rules.revision, "rules": rules.digest}
    header |= {"start": movie.start} | ({} if frames is None else {"frames": frames})
    commands = sorted(movie.commands.items())
    optional = {
        **{key: value for key, value in movie.settings.items() if key in _SWITCHES},
        "set": {key: value for key, value in movie.settings.items() if key not in _SWITCHES},
        "commands": {str(first_row + index): command for index, command in commands},
        "timing": movie.timing,
        "authors": movie.authors,
        "comments": movie.comments,
        "rerecords": movie.rerecords,
        "identity": movie.identity,
        "emulator": movie.emulator,
        "sync": movie.sync,
        "obstacle": None if movie.obstacle == NO_MENUS else movie.obstacle,
        "doubts": movie.doubts,
    }
    return header | {key: value for key, value in optional.items() if value} | dict(movie.supplied)
