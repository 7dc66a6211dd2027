"""Users' text: from bytes to characters, and from many repeated lines to their values."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from tetrace.errors import TetraceError, error_context

# What editors and spreadsheets save. Latin-1 reads any bytes, so there is always a reading.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_NUL_PENALTY = 4  # UTF-16 read a byte at a time is ASCII too, but with NULs between
_MEMO_BYTES, _ENTRY_BYTES = 16 << 20, 100

Value = TypeVar("Value")


def encoding_of(data: bytes) -> str:
    """The codec for `data`, which also drops its byte-order mark."""
    from charset_normalizer import from_bytes

    # The library ranks its readings as prose, which these files are not: they are mostly ASCII.
    readings = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = max(readings, key=lambda reading: _ascii_share(str(reading)))
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding


def _ascii_share(text: str) -> float:
    return (len(text.encode("ascii", "ignore")) - _NUL_PENALTY * text.count("\0")) / max(
        len(text), 1
    )


def decode(data: bytes) -> str:
    """The text of a file, as any editor may have saved it."""
    return data.decode(encoding_of(data))


class Memo(dict[str, Value]):
    """`parse`, run once for each distinct text: a long movie has only a few hundred."""

    def __init__(self, parse: Callable[[str], Value]) -> None:
        self._parse = parse
        self._room = _MEMO_BYTES

    def __missing__(self, text: str) -> Value:
        value = self._parse(text)
        self._room -= len(text) + _ENTRY_BYTES
        if self._room > 0:
            self[text] = value
        return value

    def each(self, texts: Sequence[str], lines: Sequence[int]) -> list[Value]:
        """Every text's value. An error names its line."""
        try:
            return list(map(self.__getitem__, texts))
        except TetraceError:
            for text, line in zip(texts, lines, strict=True):
                with error_context(f"line {line}"):
                    self[text]
            raise
