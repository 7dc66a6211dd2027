"""Reading and writing files: size limits, plain errors, and no half-written output."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from tetrace.errors import TetraceError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The whole file, which may be at most `limit` bytes long."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise TetraceError(f"{path}: cannot read it: {error.strerror}") from None
    except ValueError:  # a name from inside another file may hold any character
        raise TetraceError(f"{path!r}: that is not a file's path") from None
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
        raise TetraceError(f"{path}: cannot make the folder: {error.strerror}") from None


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once it is complete."""
    target = Path(os.path.realpath(path))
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
        raise TetraceError(f"{path}: cannot write it: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
