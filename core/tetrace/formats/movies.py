"""Reading a movie of any format, recognised by its content, and writing one by its extension."""

import io
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tetrace import variants
from tetrace.checks import require
from tetrace.engine.contract.machine import POWER_ON
from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.errors import TetraceError, error_context, require_int
from tetrace.files import PathLike, reading, to_path, writing
from tetrace.formats import archive, bk2, fm2, header, mmo, programs, table, trace, typed, vbm
from tetrace.formats.header import warn
from tetrace.formats.movie import NO_MENUS, Movie, check_length
from tetrace.formats.source import Source, unpacked

# Rows by which an emulator's power-on lags FCEUX's, as the converter famiconv has them.
OFFSETS = {"bk2": 1, "mmo": 1, "mmo2": 2}
MAX_OFFSET = 100_000
MAX_TYPED = 8 << 20

_KEYS = {spelling: keys for keys, spelling in enumerate(SPELLINGS)}
_EMULATOR_WRITERS = {".fm2": fm2.write, ".bk2": bk2.write}
_EMULATOR_EXTENSIONS = (".fm2", ".fm3", ".bk2", ".tasproj", ".mmo", ".vbm")
_NATIVE = (".csv", ".xz", ".gz")
_FORMATS = "fm2, fm3, bk2, tasproj, mmo, vbm, a trace or typed buttons"
_OTHER_FILES = {
    b"FCM\x1a": "an old FCEU movie (fcm); FCEUX converts those to fm2",
    b"MMO": "a movie of an early Mesen, whose binary format is not read",
    b"NES\x1a": "a ROM, not a movie; tetrace needs no ROM",
    b"\x89PNG": "a picture, not a movie",
    b"\xd0\xcf\x11\xe0": "a spreadsheet's own file; save it as CSV",
    b'{"kind":': "a saved game, which holds no buttons; placements, manip and search take one",
}


def read_movie(
    path: PathLike,
    *,
    variant: variants.Name | None = None,
    settings: Mapping[str, Any] | None = None,
    offset: int | None = None,
    first_frame: int | None = None,
    seed: int | None = None,
    level: int | None = None,
    pieces: str | Sequence[Any] | None = None,
    board: ArrayLike | None = None,
) -> Movie:
    """Read an emulator's movie, a trace or typed buttons, plain or packed with xz or gzip.

    A movie of any game is read; it is `replay` that refuses one that it cannot play.

    Args:
        path: The file. Its content, not its name, says what it is.
        variant: Play under this variant, whatever checksum or id the file has.
        settings: Switches of the variant, over those in the file.
        offset: Idle frames to put before the first row; a negative number drops rows. The
            default is the emulator's distance from FCEUX at power-on.
        first_frame: The row of a power-on movie, from 0, on which play begins. The rows
            before it are dropped, and the game starts in play.
        seed: The seed of a game that starts in play.
        level: The level that it starts on.
        pieces: Pieces to deal in place of the game's own, such as "TJZOSLI".
        board: The board that it starts with, top row first.
    """
    require("settings", settings, dict | None, "a dict")
    if variant is not None:
        rules = variants.find(variant)
        variant, settings = rules.reference, {**rules.settings, **(settings or {})}
    with reading(path) as file:
        with error_context(path):
            opened = _open(unpacked(file), str(path), variant)
        movie = _read_trace(opened, variant) if isinstance(opened, trace.Trace) else opened
    with error_context(path):
        movie = programs.recognise(replace(movie, source=str(path)), variant)
        movie = _with_settings(movie, {**(settings or {}), "pieces": pieces})
        if first_frame is not None:
            movie = _from_first_frame(movie, first_frame, seed)
        movie = _with_start(movie, {"level": level, "seed": seed, "board": board})
        return _lined_up(movie, offset)


def _open(source: Source, name: str, variant: str | None) -> Movie | trace.Trace:
    head = source.head
    if head.startswith(vbm.MAGIC):
        return vbm.read(source)
    if head.startswith(archive.MAGIC):
        return _read_archive(archive.Archive(source))
    for magic, kind in _OTHER_FILES.items():
        if head.startswith(magic):
            raise TetraceError(f"this is {kind}")
    if fm2.is_binary(source) or fm2.recognises(text := source.head_text):
        return fm2.read(source)
    if "\0" in text:
        raise TetraceError(
            f"not a movie in a known format ({_FORMATS}); for an ngf capture use tetrace audit"
        )
    lines = re.split("[\r\n]", text)
    long_header = len(lines) == 1 and header.is_header(text)
    if long_header or any(map(table.layout_of, lines)):
        return trace.Trace(source, name)
    return _read_typed(source, name, variant)


def _read_archive(members: archive.Archive, wrapped: bool = False) -> Movie:
    if bk2.LOG in members:
        return bk2.read(members)
    if mmo.LOG in members and mmo.SETTINGS in members:
        return mmo.read(members)
    if "[Content_Types].xml" in members or "mimetype" in members:
        raise TetraceError("this is a spreadsheet's or a word processor's own file; save it as CSV")
    # TASVideos hands out each movie in a zip of its own.
    inside = [name for name in members.names if name.endswith(_EMULATOR_EXTENSIONS)]
    if wrapped or not inside:
        raise TetraceError(f"a zip archive with no movie: it has no '{bk2.LOG}' or '{mmo.LOG}'")
    if len(inside) > 1:
        raise TetraceError(f"a zip archive of {len(inside)} movies: unpack the one that you want")
    with members.open(inside[0]) as source:
        if source.head.startswith(archive.MAGIC):
            return _read_archive(archive.Archive(source), wrapped=True)
        return vbm.read(source) if source.head.startswith(vbm.MAGIC) else fm2.read(source)


def _read_trace(opened: trace.Trace, variant: str | None) -> Movie:
    keys = bytearray()
    for chunk in opened.chunks(()):
        keys.extend(map(_KEYS.__getitem__, chunk["buttons"]))
    movie = Movie(np.frombuffer(keys, np.uint8), None, source=opened.name, format="trace")
    with error_context(opened.name):
        movie = header.apply(opened.header, movie, variant)
        if movie.variant and not variant:
            rules = variants.find(movie.variant)
            if opened.first_frame not in (None, rules.machine.first_row):
                warn(
                    opened.name,
                    f"its frames count from {opened.first_frame}, but those of {rules.id} from "
                    f"{rules.machine.first_row}; its first row is played as the first frame",
                )
    return movie


def _read_typed(source: Source, name: str, variant: str | None) -> Movie:
    top: dict[str, Any] = {}

    def lines() -> Iterator[tuple[int, str]]:
        for first, some in Source(io.BytesIO(source.read(MAX_TYPED))).lines():
            for number, line in enumerate(some, first):
                if "{" in line and header.is_header(line):
                    with error_context(f"line {number}"):
                        top.update(header.parse(line))
                elif line:
                    yield number, line

    try:
        buttons = typed.parse_lines(lines())
    except TetraceError as error:
        raise TetraceError(
            f"{error}; it was read as typed buttons, since it is neither an emulator's movie "
            "nor a trace with the columns frame,buttons"
        ) from None
    if not len(buttons):
        raise TetraceError("it holds no frames: the file is cut off or empty")
    return header.apply(top, Movie(buttons, None, source=name, format="typed"), variant)


def _with_settings(movie: Movie, settings: Mapping[str, Any]) -> Movie:
    given = {name: value for name, value in settings.items() if value is not None}
    lists = variants.find(movie.variant).machine.supplies if movie.variant else ["pieces"]
    supplied = {name: given.pop(name) for name in lists if name in given}
    return replace(
        movie, settings={**movie.settings, **given}, supplied={**movie.supplied, **supplied}
    )


def _from_first_frame(movie: Movie, first_frame: int, seed: int | None) -> Movie:
    if movie.start != POWER_ON:
        raise TetraceError("a first frame is for movies from power-on; this one starts in play")
    first = require_int("the first frame", first_frame, 0, max(len(movie.buttons) - 1, 0))
    if seed is None and not movie.supplied and not any("seed" in name for name in movie.settings):
        raise TetraceError(
            "the menus that pick the pieces are skipped, so give the pieces (--pieces) or the "
            "seed (--seed) as well as the first frame"
        )
    return replace(movie, buttons=movie.buttons[first:], start={})


def _with_start(movie: Movie, options: Mapping[str, Any]) -> Movie:
    given = {name: value for name, value in options.items() if value is not None}
    if not isinstance(movie.start, str):
        return replace(movie, start={**movie.start, **given})
    if movie.variant and not variants.find(movie.variant).machine.power_on:
        return replace(movie, obstacle=movie.obstacle or NO_MENUS)
    if given:
        raise TetraceError(
            f"it starts at power-on, so its own buttons decide the {' and '.join(given)}; "
            "to start in play, give the first frame of play too (--first-frame)"
        )
    return movie


def _offset(movie: Movie, format: str, offset: int | None, flag: str) -> int:
    if offset is not None:
        return require_int("the offset", offset, -MAX_OFFSET, MAX_OFFSET)
    played = movie.variant and movie.start == POWER_ON and movie.obstacle is None
    if not played or format not in OFFSETS:
        return 0
    logging.getLogger("tetrace").info(
        "note: using a power-on offset of %d for %s, which is unconfirmed; %s sets it",
        OFFSETS[format],
        format,
        flag,
    )
    return OFFSETS[format]


def _shifted(movie: Movie, rows: int) -> Movie:
    check_length(len(movie.buttons) + rows)
    if rows <= 0:
        return replace(movie, buttons=movie.buttons[-rows:])
    return replace(movie, buttons=np.concatenate([np.zeros(rows, np.uint8), movie.buttons]))


def _lined_up(movie: Movie, offset: int | None) -> Movie:
    rows = _offset(movie, movie.format, offset, "--offset")
    return replace(_shifted(movie, rows), offset=rows)


def write_movie(movie: Movie, path: PathLike, *, offset: int | None = None) -> None:
    """Write a movie as .fm2, .bk2 or the native .csv, .csv.xz or .csv.gz, by `path`'s extension.

    `offset` is the number of rows to drop from the start, which `read_movie` would put back. The
    default is the emulator's distance from FCEUX at power-on.
    """
    require("the movie", movie, Movie)
    suffixes = [suffix.lower() for suffix in to_path(path).suffixes] or [""]
    suffix = suffixes[-1]
    with error_context(path):
        if suffix not in (*_NATIVE, *_EMULATOR_WRITERS) or (
            suffix in _NATIVE[1:] and set(suffixes[-2:]) & _EMULATOR_WRITERS.keys()
        ):
            raise TetraceError("name it .fm2, .bk2, .csv, .csv.xz or .csv.gz, to choose a format")
        if suffix in _EMULATOR_WRITERS:
            movie = _for_emulator(movie, str(path))
        rows = _offset(movie, suffix[1:], offset, "--out-offset")
        if movie.buttons[: max(rows, 0)].any():
            warn(str(path), f"the offset of {rows} drops a frame on which buttons are held")
        movie = _shifted(movie, -rows)
    if "pads" in movie.identity:
        warn(str(path), "only the first pad is written; the movie also uses another")
        identity = {key: value for key, value in movie.identity.items() if key != "pads"}
        movie = replace(movie, identity=identity)
    if suffix in _EMULATOR_WRITERS:
        with writing(path) as file, error_context(path):
            _EMULATOR_WRITERS[suffix](movie, file)
    else:
        first_row = variants.find(movie.variant).machine.first_row if movie.variant else 0
        chunks = trace.movie_chunks(movie, first_row)
        trace.write_trace(path, movie, table.MOVIE_COLUMNS, chunks, frames=len(movie.buttons))


def _for_emulator(movie: Movie, path: str) -> Movie:
    if movie.obstacle not in (None, NO_MENUS):
        raise TetraceError(f"it would not be the same movie as {movie.source}: {movie.obstacle}")
    if movie.start != POWER_ON or movie.supplied:
        raise TetraceError(
            f"an emulator's movie starts at power-on and deals its own pieces, but {movie.source} "
            "does not; write a .csv"
        )
    if movie.settings:
        warn(path, f"an emulator's movie cannot hold switches ({', '.join(movie.settings)})")
    return replace(movie, identity=programs.identity(movie))
