"""A file as a stream of bytes or of lines: unpacked, decoded, and within the limits on size."""

import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any

from tetrace.errors import TetraceError
from tetrace.text import encoding_of

MAX_UNPACKED = 512 << 20  # a full trace of two million frames has some 200 MB
MAX_LINE = 16 << 20  # a trace's first line holds the randomness of its whole game
MAX_SKIPPED = 4_000_000  # lines with no frame: a double-spaced movie, or a sheet of empty rows
HEAD = 1 << 20  # the bytes that say what a file is
BLOCK = 1 << 18

_NOT_ASCII = bytes(range(0x80, 0x100))
_XZ, _GZIP = b"\xfd7zXZ\x00", b"\x1f\x8b"

Lines = Iterator[tuple[int, list[str]]]  # lists of lines, each with its first line's number


class _Limited(io.RawIOBase):
    """A file that may not pass the limit on size, and whose faults are put in plain words."""

    def __init__(self, file: IO[bytes] | io.BufferedIOBase) -> None:
        self._file = file
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._file.read(len(buffer))
        except EOFError:
            raise TetraceError("the packed data is cut off") from None
        except (lzma.LZMAError, zlib.error, gzip.BadGzipFile) as error:
            raise TetraceError(f"the packed data is damaged ({error})") from None
        except OSError as error:
            raise TetraceError(f"cannot read it: {error.strerror or error}") from None
        self._size += len(data)
        if self._size > MAX_UNPACKED:
            raise TetraceError(f"larger than the limit of {MAX_UNPACKED >> 20} MiB, unpacked")
        buffer[: len(data)] = data
        return len(data)


class Source:
    """Bytes that are read once, from the start, though their `head` can be looked at first."""

    def __init__(self, file: IO[bytes] | io.BufferedIOBase) -> None:
        self._file = file
        self._skipped = 0
        self.stream = io.BufferedReader(_Limited(file), HEAD)
        self.head = self.stream.peek(HEAD)
        self.is_long = len(self.head) == HEAD  # more may follow the head
        self.ends_in_mid_line = False  # known once `lines` has given the last line

    @cached_property
    def _encoding(self) -> str:
        # The head of a longer file may end in the middle of a character.
        return encoding_of(self.head.rstrip(_NOT_ASCII) if self.is_long else self.head)

    @property
    def head_text(self) -> str:
        """The text of the head."""
        return self.head.decode(self._encoding, "replace")

    def read(self, limit: int) -> bytes:
        """All the bytes, of which there may be at most `limit`."""
        data = self.stream.read(limit + 1)
        if len(data) > limit:
            raise TetraceError(f"larger than the limit of {limit >> 20} MiB for its format")
        return data

    def seekable(self, limit: int) -> IO[bytes]:
        """The file for random access: a plain one stays on disk, any other is read in."""
        if isinstance(self._file, io.BufferedReader) and self._file.seekable():
            return self._file
        return io.BytesIO(self.read(limit))

    def lines(self) -> Lines:
        """The text as lists of lines without their ends."""
        number = 1
        with io.TextIOWrapper(self.stream, self._encoding, "replace") as text:
            while block := text.read(BLOCK):
                *lines, last = (block + text.readline(MAX_LINE)).split("\n")
                if len(last) >= MAX_LINE:
                    raise TetraceError(
                        f"line {number + len(lines)}: longer than the limit of {MAX_LINE >> 20} MiB"
                    )
                if lines:
                    yield number, lines
                    number += len(lines)
                if last := last.strip("\x1a"):  # DOS tools close a text with Ctrl-Z
                    self.ends_in_mid_line = True
                    yield number, [last]

    def skip(self, lines: int) -> None:
        """Count lines that hold no frame, so that an endless run of them is refused."""
        self._skipped += lines
        if self._skipped > MAX_SKIPPED:
            raise TetraceError(f"more than the limit of {MAX_SKIPPED:,} lines with no frame")


def unpacked(file: IO[bytes]) -> Source:
    """The content of `file`, which may be packed with xz or gzip."""
    source = Source(file)
    if source.head.startswith(_XZ):
        source = Source(lzma.LZMAFile(source.stream))  # noqa: SIM115
    elif source.head.startswith(_GZIP):
        source = Source(gzip.GzipFile(fileobj=source.stream, mode="rb"))
    if not source.head:
        raise TetraceError("the file is empty")
    return source
