"""The zip files that BizHawk and Mesen keep a movie in."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from tetrace.errors import TetraceError, error_context
from tetrace.formats.inputlog import MAX_HEADER, MAX_HEADER_LINES
from tetrace.formats.source import MAX_UNPACKED, Source

MAGIC = b"PK"
_MAX_IN_MEMORY = 64 << 20  # only a zip that is packed again, or piped, is held whole
_ENCRYPTED = 1
# What zipfile lets out when a directory or a member is damaged.
_DAMAGE = (zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError, OverflowError)


class Archive:
    """The top-level members of a zip, by name in any case, with or without `.txt`."""

    def __init__(self, source: Source) -> None:
        file = source.seekable(_MAX_IN_MEMORY)
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_DAMAGE, ValueError, OSError):
            raise TetraceError("the zip archive is cut off or damaged") from None
        members = {
            info.filename.replace("\\", "/").lower().removesuffix(".txt"): info
            for info in self._zip.infolist()
            if not info.filename.startswith("__MACOSX")
        }
        # Unpacking a movie and zipping its folder puts every member one level down.
        folders = {name.partition("/")[0] + "/" for name in members}
        folder = folders.pop() if len(folders) == 1 else ""
        self._members = {name.removeprefix(folder): info for name, info in members.items()}
        self.names = [name for name in self._members if name and "/" not in name]

    def __contains__(self, name: str) -> bool:
        return name.lower().removesuffix(".txt") in self._members

    @contextmanager
    def open(self, name: str, limit: int = MAX_UNPACKED) -> Iterator[Source]:
        """One member. Errors inside name it."""
        with error_context(name):
            if name not in self:
                raise TetraceError("missing from the archive")
            info = self._members[name.lower().removesuffix(".txt")]
            if info.file_size > limit:
                raise TetraceError(
                    f"unpacks to {info.file_size:,} bytes, over the limit of {limit >> 20} MiB"
                )
            if info.flag_bits & _ENCRYPTED:
                raise TetraceError("it is locked with a password")
            # zipfile unpacks other methods with no bound on memory, and no emulator writes them.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise TetraceError("packed by an unusual method; zip it again with Deflate")
            try:
                member = self._zip.open(info)
            except (*_DAMAGE, ValueError, OSError):
                raise TetraceError("the zip archive is damaged here") from None
            try:
                with member:
                    yield Source(member)
            except zipfile.BadZipFile:
                raise TetraceError("the zip archive is damaged here: its CRC is wrong") from None

    def lines(self, name: str) -> list[str]:
        """The lines of a short member, or none if it is absent."""
        lines: list[str] = []
        if name in self:
            with self.open(name, MAX_HEADER) as source:
                for _, more in source.lines():
                    lines += more
                    if len(lines) > MAX_HEADER_LINES:
                        raise TetraceError(f"more than the limit of {MAX_HEADER_LINES:,} lines")
        return lines
