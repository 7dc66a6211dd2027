"""Reading and writing files: size limits, plain errors, and no half-written output."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from tetrace.errors import TetraceError, quote

PathLike = str | os.PathLike[str]


def to_path(path: PathLike) -> Path:
    """A caller's value as a path, if it can be one."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise TetraceError(f"{quote(path)} is not a file's path")
    return Path(text)


@contextmanager
def reading(path: PathLike) -> Iterator[BinaryIO]:
    """The open file, or an error that names it."""
    named = to_path(path)
    try:
        file = named.open("rb")
    except (OSError, UnicodeError) as error:
        raise _cannot("read it", path, error) from None
    with file:
        yield file


def _cannot(what: str, path: PathLike, error: OSError | UnicodeError) -> TetraceError:
    cause = error.strerror if isinstance(error, OSError) else "the system cannot spell its name"
    return TetraceError(f"{path}: cannot {what}: {cause}")


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The whole file, which may be at most `limit` bytes long."""
    try:
        with reading(path) as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise _cannot("read it", path, error) from None
    if len(data) > limit:
        raise TetraceError(f"{path}: larger than the limit of {limit:,} bytes")
    return data


def parse_json(text: str | bytes) -> Any:
    """A JSON value, or an error that says where the text goes wrong."""
    try:
        return json.loads(text)
    except RecursionError:
        raise TetraceError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise TetraceError(f"not valid JSON: {error}") from None


def names_a_folder(path: PathLike) -> bool:
    """Whether it is one already, or ends with a slash."""
    return os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112


def make_folder(path: PathLike) -> None:
    """Make it, with its parents, unless it is there."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot("make the folder", path, error) from None


def refuse_overwrite(source: PathLike, output: PathLike | None) -> None:
    """Refuse an `output` that would replace the file that it is made from."""
    with suppress(OSError, UnicodeError):
        if output is not None and to_path(output).samefile(source):
            raise TetraceError(f"{output}: that would replace the input; choose another name")


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once it is complete."""
    try:
        target = Path(os.path.realpath(to_path(path)))
    except UnicodeError as error:
        raise _cannot("write it", path, error) from None
    draft = target.parent / f".tetrace-{secrets.token_hex(6)}.part"
    try:
        if Path(path).exists() and not Path(path).is_file():  # never replace a device or a pipe
            with Path(path).open("wb") as file:
                yield file
            return
        with draft.open("xb") as file:
            yield file
        draft.replace(target)
    except OSError as error:
        raise _cannot("write it", path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()
