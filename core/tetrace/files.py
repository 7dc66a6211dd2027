"""Reading and writing files: size limits, plain errors, and no lost or half-written file.

All of a user's files pass through `reading` and `writing`. Within `one_job`, which is one command
or one call of a public function, those two also keep the files apart: no output replaces an input
or another output, and a pipe that is read twice gives the same bytes both times.
"""

import errno
import io
import json
import os
import secrets
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO

from tetrace.errors import TetraceError, quote

PathLike = str | os.PathLike[str]
FileId = tuple[int, int]  # the device and the inode, which all names of a file share

_PIPE_IN_MEMORY = 16 << 20  # bytes; the rest of a longer pipe is kept in a temporary file
_MOST_LINKS = 40  # as many as Linux follows
_NEW_FILE_MODE = 0o666  # less the umask


class _Pipe:
    """An input that can be read only once, with the bytes that it has given so far."""

    def __init__(self, source: BinaryIO, kept: "tempfile.SpooledTemporaryFile[bytes]") -> None:
        self._source, self._kept = source, kept
        self._ended = False

    def read(self, position: int, size: int) -> bytes:
        missing = position + size - self._kept.seek(0, os.SEEK_END)
        if missing > 0 and not self._ended:
            self._ended = self._kept.write(self._source.read(missing)) < missing
        self._kept.seek(position)
        return self._kept.read(size)


class _PipeReader(io.RawIOBase):
    """A pipe from its start. A read falls short only at the end, as a file's does."""

    def __init__(self, pipe: _Pipe) -> None:
        self._pipe, self._position = pipe, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class _StreamWriter(io.FileIO):
    """An output that only grows: zipfile would go back to mend headers, which `>>` cannot do."""

    def seekable(self) -> bool:
        return False

    def tell(self) -> int:
        raise io.UnsupportedOperation("a stream has no position")


class _Job(ExitStack):
    """The files of one job. Leaving it closes its pipes."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs: set[FileId] = set()
        self.unwritten: dict[str, FileId] = {}  # outputs to come whose names are taken already
        self.pipes: dict[FileId, _Pipe] = {}


_JOB: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def one_job() -> Iterator[None]:
    """A block or a decorated function whose files belong together. Jobs within it join it."""
    if _JOB.get() is not None:
        yield
        return
    with _Job() as job:
        token = _JOB.set(job)
        try:
            yield
        finally:
            _JOB.reset(token)


def to_path(path: PathLike) -> Path:
    """A caller's value as a path, if it can be one."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise TetraceError(f"{quote(path)} is not a file's path")
    return Path(text)


@contextmanager
def _errors_named(what: str, path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has left, which is no fault of the input
        raise
    except OSError as error:
        raise TetraceError(f"{path}: cannot {what}: {error.strerror or error}") from None
    except UnicodeError:
        raise TetraceError(f"{path}: cannot {what}: the system cannot spell its name") from None


def _file_id(path: PathLike | int) -> FileId | None:
    """None for a pipe, a device, a folder or a name that is free: none can be replaced."""
    with suppress(OSError, ValueError):
        status = os.stat(path)  # noqa: PTH116 (this one takes a descriptor too)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _descriptor(path: Path) -> int | None:
    """The descriptor of this process that a name such as /dev/stdout stands for, if any."""
    listings = {os.path.realpath(name) for name in ("/dev/fd", "/proc/self/fd")}
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) in listings:
            return int(path.name) if path.exists() else None
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def is_stream(path: PathLike) -> bool:
    """Whether it is a pipe, a device or a name such as /dev/stdout: written to, never replaced."""
    named = to_path(path)
    with _errors_named("write it", path):
        special = named.exists() and not (named.is_file() or named.is_dir())
        return special or _descriptor(named) is not None


def _replaces_input(output: PathLike) -> TetraceError:
    return TetraceError(f"{output}: that would replace the input; choose another name")


def protect(path: PathLike) -> None:
    """Count a file among the job's inputs. `reading` does, so this is for one read earlier."""
    job, file_id = _JOB.get(), _file_id(path)
    if job is not None and file_id is not None:
        job.inputs.add(file_id)
        for output, taken in job.unwritten.items():
            if taken == file_id:
                raise _replaces_input(output)


def will_write(*paths: PathLike | None, printing: bool = False) -> None:
    """Name a job's outputs before its work, so that a bad one is refused before any is written.

    With `printing`, standard output and standard error count as outputs too.
    """
    job = _JOB.get() or _Job()
    printed = {_file_id(1), _file_id(2)} - {None} if printing else set()
    earlier: dict[FileId | str, bool] = {}  # each output, and whether it is a stream
    for path in paths:
        if path is None:
            continue
        stream = is_stream(path)
        file_id, real = _file_id(path), os.path.realpath(path)
        if file_id in job.inputs:
            raise _replaces_input(path)
        if file_id in printed and not stream:
            raise TetraceError(f"{path}: the command prints to that file; choose another name")
        name = file_id or os.path.normcase(real)
        if name in earlier and not (stream and earlier[name]):
            raise TetraceError(f"{path}: two outputs would go to that file; choose another name")
        if not (stream or names_a_folder(path) or Path(real).parent.is_dir()):
            raise TetraceError(f"{path}: cannot write it: its folder does not exist")
        earlier[name] = stream
        if file_id is not None:
            job.unwritten[os.fspath(path)] = file_id


def _open_input(path: Path, job: _Job) -> BinaryIO:
    status = path.stat()
    if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
        protect(path)
        return path.open("rb")
    pipe_id = status.st_dev, status.st_ino
    if pipe_id not in job.pipes:
        descriptor = _descriptor(path)
        source = path.open("rb") if descriptor is None else os.fdopen(os.dup(descriptor), "rb")
        kept = tempfile.SpooledTemporaryFile(_PIPE_IN_MEMORY)  # noqa: SIM115 (the job closes it)
        job.pipes[pipe_id] = _Pipe(job.enter_context(source), job.enter_context(kept))
    return io.BufferedReader(_PipeReader(job.pipes[pipe_id]))


@contextmanager
def reading(path: PathLike) -> Iterator[BinaryIO]:
    """The open file, from its start, or an error that names it."""
    named = to_path(path)
    with _Job() as alone:
        with _errors_named("read it", path):
            file = _open_input(named, _JOB.get() or alone)
        with file:
            yield file


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The whole file, which may be at most `limit` bytes long."""
    with reading(path) as file, _errors_named("read it", path):
        data = file.read(limit + 1)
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
    with _errors_named("make the folder", path):
        Path(path).mkdir(parents=True, exist_ok=True)


def _open_stream(path: Path) -> BinaryIO:
    """A descriptor is written through itself, since opening it again would undo a shell's `>>`."""
    descriptor = _descriptor(path)
    for printed in filter(None, (sys.stdout, sys.stderr)):
        printed.flush()
    return io.BufferedWriter(_StreamWriter(path if descriptor is None else os.dup(descriptor), "w"))


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    """A draft beside `target`, with its mode and owner, that takes its place once complete."""
    old = target.stat() if target.exists() else None
    if old and not os.access(target, os.W_OK):  # a rename would get round that
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    mode = stat.S_IMODE(old.st_mode) if old else _NEW_FILE_MODE
    draft = target.parent / f".tetrace-{secrets.token_hex(6)}.part"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        if old:
            with suppress(OSError, AttributeError):  # only root may, and Windows has no owners
                os.chown(draft, old.st_uid, old.st_gid)
            with suppress(OSError):  # the umask may have cut it; some file systems have no modes
                draft.chmod(mode)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once it is complete. A stream is written at once."""
    named, job = to_path(path), _JOB.get() or _Job()
    if _file_id(named) in job.inputs:
        raise _replaces_input(path)
    if names_a_folder(path):
        raise TetraceError(f"{path}: cannot write it: that is a folder's name")
    job.unwritten.pop(os.fspath(path), None)
    with (
        _errors_named("write it", path),
        _open_stream(named)
        if is_stream(path)
        else _replacing(Path(os.path.realpath(named))) as file,
    ):
        yield file
