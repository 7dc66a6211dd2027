"""A game's events. They stay as compiled code wrote them until someone reads them."""

from collections.abc import Sequence

from tetrace.engine.parts.ledger import FILED, Entry, read_entries

_LINE_BYTES = FILED * 8


class Events:
    """The entries so far: first those in words, and then the `unread` lines of ledger buffers."""

    def __init__(self, first_row: int, entries: Sequence[Entry] = (), unread: bytes = b"") -> None:
        self._first_row, self._entries = first_row, list(entries)
        self.unread = bytearray(unread)

    def __len__(self) -> int:
        return len(self._entries) + len(self.unread) // _LINE_BYTES

    def copy(self) -> "Events":
        return Events(self._first_row, self._entries, bytes(self.unread))

    def read(self) -> list[Entry]:
        """Put the newest lines into words, and give those."""
        newest = list(read_entries(self.unread, self._first_row))
        self._entries += newest
        del self.unread[:]
        return newest

    def all(self) -> list[Entry]:
        self.read()
        return list(self._entries)

    def add(self, entry: Entry) -> None:
        self.read()
        self._entries.append(entry)

    def keep(self, count: int) -> None:
        """Forget all but the first `count`."""
        del self.unread[max(count - len(self._entries), 0) * _LINE_BYTES :]
        del self._entries[count:]
