"""Plain numpy records, declared as Protocols.

One declaration gives mypy the field names, numba the layout, and the validators the range of
each field. A bare `int` is a counter that is never used as an index.
"""

import functools
from dataclasses import dataclass
from typing import Any, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from tetrace.errors import TetraceError, quote, require_int, unknown

Records = NDArray[Any]
LONG = 1 << 62  # the range of a 64-bit counter, with room to go on counting
_SHORT = (1 << 31) - 1


class Ints(Protocol):
    """An array of whole numbers inside a record."""

    def __getitem__(self, index: int | tuple[int, int], /) -> int: ...
    def __setitem__(self, index: int | tuple[int, int], value: int, /) -> None: ...
    def __len__(self) -> int: ...


@dataclass(frozen=True)
class Int:
    """A number from `low` to `high`, or an array of them. All fields are signed."""

    low: int = -_SHORT
    high: int = _SHORT
    shape: tuple[int, ...] = ()
    bits: int | None = None  # 8 or 16 keeps a board small; by default 32, or 64 if needed
    default: int | None = None  # of a field that older saved games lack

    @property
    def storage(self) -> "Int":
        """The field that holds it."""
        return self

    @property
    def width(self) -> int:
        """Bytes for each number."""
        return (self.bits or (32 if max(-self.low, self.high) <= _SHORT else 64)) // 8


FLAG = Int(0, 1)
BYTE = Int(0, 255)
COUNT = Int(0, LONG)


@functools.cache
def annotations(protocol: type) -> dict[str, Any]:
    """What each field is annotated with: an `Int`, or anything that has a `storage`."""
    hints = get_type_hints(protocol, include_extras=True)
    return {name: getattr(hint, "__metadata__", (Int(),))[0] for name, hint in hints.items()}


@functools.cache
def dtype_of(protocol: type) -> np.dtype[Any]:
    """The record type: aligned, a whole number of 64-bit words, and with no padding.

    Copies of a padded record would differ byte for byte.
    """
    stored = {name: field.storage for name, field in annotations(protocol).items()}
    hidden = stored.keys() & set(dir(np.record))
    assert not hidden, f"np.record's own attributes would hide the fields {hidden}"
    widest_first = sorted(stored.items(), key=lambda item: -item[1].width)
    layout = [(name, f"i{field.width}", field.shape) for name, field in widest_first]
    if spare := -np.dtype(layout).itemsize % 8:
        layout.append(("unused", "i1", (spare,)))
    return np.dtype((np.record, np.dtype(layout, align=True)))


def as_int64(records: Records) -> NDArray[np.int64]:
    """The same memory as one row of words a record: numba copies these far faster than records."""
    return records.view(np.int64).reshape(len(records), records.dtype.itemsize // 8)


def clone(records: Records) -> Records:
    """A copy. numpy's own goes field by field, which is many times slower."""
    return as_int64(records).copy().reshape(-1).view(records.dtype)


def to_fields(protocol: type, record: Any) -> dict[str, Any]:
    """A record as plain ints and lists, by field name."""
    return {name: record[name].tolist() for name in annotations(protocol)}


def from_fields(protocol: type, fields: dict[str, Any]) -> Records:
    """An array of one record, from `to_fields` output that may have been tampered with."""
    declared = annotations(protocol)
    for name in fields.keys() - declared.keys():
        raise unknown("field", name, declared)
    records = np.zeros(1, dtype_of(protocol))
    for name, field in declared.items():
        if name not in fields and field.default is None:
            raise TetraceError(f"the field '{name}' is missing")
        records[name][0] = checked(name, fields[name], field) if name in fields else field.default
    return records


def checked(name: str, value: Any, field: Int) -> Any:
    """`value`, if it is a number (or nested list of numbers) that `field` can hold."""
    if field.shape:
        if not isinstance(value, list | tuple) or len(value) != field.shape[0]:
            raise TetraceError(f"{name} must be a list of {field.shape[0]}, not {quote(value)}")
        item = Int(field.low, field.high, field.shape[1:])
        return [checked(name, each, item) for each in value]
    return require_int(name, value, field.low, field.high)
