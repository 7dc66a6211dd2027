"""The files in which numba keeps one compiled loop, and the checksum that guards them.

numba unpickles and runs whatever it finds there, so files that fail the checksum are never opened.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from tetrace.engine.compile.stamp import STAMP_DIGITS


class CacheFiles:
    """The files of the function with this stamped name."""

    def __init__(self, folder: str, name: str) -> None:
        self._folder, self._name = Path(folder), name
        self._checksum = self._folder / f"loop.{name}-checksum.nbs"

    def usable(self) -> bool:
        """Whether numba may read them. Damaged ones are deleted, where that is possible."""
        with suppress(OSError):
            if self._checksum.read_bytes() == self._digest():
                return True
        self._delete(self._name)
        return not self._files()

    def seal(self) -> None:
        """Vouch for what numba has just written, and delete what earlier stamps left."""
        self._delete(self._name[:-STAMP_DIGITS] + "?" * STAMP_DIGITS, but=self._name)
        with suppress(OSError):
            self._checksum.write_bytes(self._digest())

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"*.{self._name}-*.nb[ic]"))

    def _digest(self) -> bytes:
        return hashlib.sha256(b"".join(map(Path.read_bytes, self._files()))).digest()

    def _delete(self, pattern: str, but: str | None = None) -> None:
        for path in self._folder.glob(f"*.{pattern}-*.nb[ics]"):
            if but is None or but not in path.name:
                with suppress(OSError):
                    path.unlink()
