"""A file as a stream of bytes or of lines: unpacked, decoded, and within the limits on size."""

import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from typing import IO

from tetrace.errors import TetraceError

MAX_UNPACKED = 512 << 20  # a full trace of two million frames has some 200 MB
MAX_LINE = 16 << 20  # a trace's first line holds the randomness of its whole game
MAX_SKIPPED = 4_000_000  # lines with no frame: a double-spaced movie, or a sheet of empty rows
BLOCK = 1 << 18

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LENIENT = "tetrace-cp1252"


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_LENIENT, _as_windows_text)


def decode(data: bytes) -> str:
    """UTF-8 text. Bytes that are not UTF-8 are read as older Windows programs meant them."""
    return data.decode("utf-8", _LENIENT)


def _encoding(head: bytes) -> str:
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    if len(head) >= 8:  # UTF-16 with no mark: every other byte of plain letters is zero
        even, odd = head[0:8:2], head[1:8:2]
        if all(even) and not any(odd):
            return "utf-16-le"
        if all(odd) and not any(even):
            return "utf-16-be"
    return "utf-8-sig"


class Source:
    """Bytes that are read once, from the start, though their head can be looked at first."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._ahead = b""
        self._size = 0
        self._skipped = 0
        self.ends_in_mid_line = False  # known once `lines` has given the last line

    def _read(self, size: int) -> bytes:
        try:
            data = self._file.read(size)
        except EOFError:
            raise TetraceError("the packed data is cut off") from None
        except (lzma.LZMAError, zlib.error, gzip.BadGzipFile) as error:
            raise TetraceError(f"the packed data is damaged ({error})") from None
        except OSError as error:
            raise TetraceError(f"cannot read it: {error.strerror or error}") from None
        self._size += len(data)
        if self._size > MAX_UNPACKED:
            raise TetraceError(f"larger than the limit of {MAX_UNPACKED >> 20} MiB, unpacked")
        return data

    def peek(self, size: int) -> bytes:
        """The first `size` bytes, or all of a shorter file."""
        if len(self._ahead) < size:
            self._ahead += self._read(size - len(self._ahead))
        return self._ahead[:size]

    def peek_text(self, size: int) -> str:
        """The text of the first `size` bytes."""
        return self.peek(size).decode(_encoding(self.peek(8)), _LENIENT)

    def blocks(self) -> Iterator[bytes]:
        """All the bytes, a block at a time."""
        ahead, self._ahead = self._ahead, b""
        yield from (ahead[at : at + BLOCK] for at in range(0, len(ahead), BLOCK))
        del ahead
        while block := self._read(BLOCK):
            yield block

    def read(self, limit: int) -> bytes:
        """All the bytes, of which there may be at most `limit`."""
        data = io.BytesIO()
        for block in self.blocks():
            data.write(block)
            if data.tell() > limit:
                raise TetraceError(f"larger than the limit of {limit >> 20} MiB for its format")
        return data.getvalue()

    def seekable(self, limit: int) -> IO[bytes]:
        """The file for random access: a plain one stays on disk, any other is read in."""
        if isinstance(self._file, io.BufferedReader) and self._file.seekable():
            return self._file
        return io.BytesIO(self.read(limit))

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        """The text as lists of lines without their ends, each with its first line's number."""
        decoder = codecs.getincrementaldecoder(_encoding(self.peek(8)))(_LENIENT)
        newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
        number, rest = 1, ""
        for block in self.blocks():
            lines = newlines.decode(block).split("\n")
            lines[0] = rest + lines[0]
            if len(lines[0]) > MAX_LINE:
                raise TetraceError(f"line {number}: longer than the limit of {MAX_LINE >> 20} MiB")
            rest = lines.pop()
            if lines:
                yield number, lines
                number += len(lines)
        rest += newlines.decode(b"", final=True)
        if last := rest.strip("\n\x1a"):  # DOS tools close a text with Ctrl-Z
            self.ends_in_mid_line = not rest.endswith("\n")
            yield number, [last]

    def skip(self, lines: int) -> None:
        """Count lines that hold no frame, so that an endless run of them is refused."""
        self._skipped += lines
        if self._skipped > MAX_SKIPPED:
            raise TetraceError(f"more than the limit of {MAX_SKIPPED:,} lines with no frame")


class _Rejoined(io.RawIOBase):
    """A source as a file again, with what was peeked at, for an unpacker to read."""

    def __init__(self, source: Source) -> None:
        self._blocks = source.blocks()
        self._block = io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        if data := self._block.read(size):
            return data
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.read(size)


def unpacked(file: IO[bytes]) -> Source:
    """The content of `file`, which may be packed with xz or gzip."""
    source = Source(file)
    if source.peek(6) == b"\xfd7zXZ\x00":
        source = Source(lzma.LZMAFile(_Rejoined(source)))  # type: ignore[arg-type]  # noqa: SIM115
    elif source.peek(2) == b"\x1f\x8b":
        source = Source(gzip.GzipFile(fileobj=_Rejoined(source), mode="rb"))  # type: ignore[arg-type]
    if not source.peek(1):
        raise TetraceError("the file is empty")
    return source
