"""Reading a movie of any format with the user's options, and writing one by its extension."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from tetrace import variants
from tetrace.checks import require
from tetrace.engine.contract.machine import POWER_ON
from tetrace.errors import TetraceError, error_context
from tetrace.files import PathLike, reading, to_path, writing
from tetrace.formats import bk2, emulators, fm2, header, programs, sniff, starts, table, trace
from tetrace.formats.movie import GIVE_START, Movie, under, variant_of, warn
from tetrace.formats.source import unpacked

_EMULATORS = {".fm2": fm2, ".bk2": bk2}
_NATIVE = (".csv", ".xz", ".gz")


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
    blank_lines: str | None = None,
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
        board: The board that it starts with, in any form that `tetrace.new` takes.
        blank_lines: In typed buttons, "idle" makes a blank line a frame, and "skip" does not.
    """
    require("settings", settings, dict | None, "a dict")
    wanted = None if variant is None else variants.find(variant)
    given = {**(wanted.settings if wanted else {}), **(settings or {}), "pieces": pieces}
    with reading(path) as file, error_context(path):
        movie, top = sniff.read(unpacked(file), str(path), blank_lines)
        if top is not None:
            movie = header.apply(top, movie, wanted)
        elif wanted:
            movie = under(movie, wanted)
        # A movie of no known game keeps its emulator's rows, even as a trace.
        has_rows = top is None or bool(movie.identity and not top.get("variant"))
        movie = programs.recognise(movie, asked=wanted is not None)
        movie = starts.with_settings(movie, given)
        if first_frame is not None:
            movie = starts.from_first_frame(movie, first_frame, seed)
        movie = starts.with_start(movie, {"level": level, "seed": seed, "board": board})
        return (emulators.to_frames if has_rows else emulators.shifted)(movie, offset)


def write_movie(movie: Movie, path: PathLike, *, offset: int | None = None) -> int:
    """Write a movie as .fm2, .bk2 or the native .csv, .csv.xz or .csv.gz, by `path`'s extension.

    `offset` is the number of rows to drop from the start, which `read_movie` would put back. The
    default is the emulator's distance from FCEUX at power-on. Returns the rows written.
    """
    require("the movie", movie, Movie)
    suffixes = [suffix.lower() for suffix in to_path(path).suffixes] or [""]
    suffix = suffixes[-1]
    if suffix not in (*_NATIVE, *_EMULATORS) or (
        suffix in _NATIVE[1:] and set(suffixes[-2:]) & _EMULATORS.keys()
    ):
        raise TetraceError(
            f"{path}: name it .fm2, .bk2, .csv, .csv.xz or .csv.gz, to choose a format"
        )
    if "pads" in movie.identity:
        warn(str(path), "only the first pad is written; the movie also uses another")
        identity = {key: value for key, value in movie.identity.items() if key != "pads"}
        movie = replace(movie, identity=identity)
    if suffix in _NATIVE:
        return _write_native(movie, path, offset)
    writer = _EMULATORS[suffix]
    with error_context(path):
        movie = _for_emulator(movie, str(path))
        movie = emulators.to_rows(movie, writer.emulator_for(movie), offset, str(path))
    with writing(path) as file, error_context(path):
        writer.write(movie, file)
    return len(movie.buttons)


def _write_native(movie: Movie, path: PathLike, offset: int | None) -> int:
    if movie.variant is None and (movie.offset or offset):  # its rows are no longer the emulator's
        movie = replace(movie, emulator="", sync={})
    with error_context(path):
        movie = emulators.dropping(movie, offset or 0, str(path))
        frames = len(movie.buttons)
        rows = variant_of(movie).machine.rows(frames) if movie.variant else range(frames)
    chunks = trace.movie_chunks(movie, rows)
    trace.write_trace(path, movie, table.MOVIE_COLUMNS, chunks, frames=frames)
    return frames


def _for_emulator(movie: Movie, path: str) -> Movie:
    if movie.obstacle and not movie.obstacle.endswith(GIVE_START):
        raise TetraceError(f"it would not be the same movie as {movie.source}: {movie.obstacle}")
    if movie.start != POWER_ON or movie.supplied:
        raise TetraceError(
            f"an emulator's movie starts at power-on and deals its own pieces, but {movie.source} "
            "does not; write a .csv"
        )
    if lost := [name for name in movie.settings if name not in emulators.SETTINGS]:
        doubt = f"an emulator's movie cannot hold switches ({', '.join(lost)})"
        warn(path, doubt)
        movie = replace(movie, doubts=(*movie.doubts, doubt))
    return replace(movie, identity=programs.identity(movie))
