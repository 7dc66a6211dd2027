"""What the score calculator hands a machine: one piece's outcome, or the end of a stage or life."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from tetrace.errors import TetraceError, require_int

NO_SPIN, MINI_SPIN, FULL_SPIN = range(3)
STAGE_CLEAR, LIFE_LOST = "stage-clear", "life-lost"
PERFECT_CLEAR = "pc"
MOST_EARLIER_ROWS = 999  # kicks and holds can lift a piece for another soft drop


class Move(NamedTuple):
    """One event, such as `tetris+pc+soft=3`."""

    name: str  # "tetris", "tspin-double", STAGE_CLEAR and so on
    rows: int
    spin: int
    modifiers: Mapping[str, int]  # what follows each `+`; a modifier with no number is 1

    def modified(self, modifiers: Mapping[str, int]) -> "Move":
        """The same event with other modifiers."""
        return Move(self.name, self.rows, self.spin, modifiers)

    def modifier(self, name: str, default: int = 0) -> int:
        """The number of one modifier."""
        return self.modifiers.get(name, default)


class UnknownModifier(TetraceError):
    """A modifier that the game lacks. `known` has the highest value of each one that it has."""

    known: Mapping[str, int]


def accept(
    move: Move, *, spins: bool = False, ends: Collection[str] = (), **modifiers: int
) -> None:
    """Refuse a move that the game cannot produce.

    `modifiers` gives the highest value of each one that the game knows, and `ends` says which of
    STAGE_CLEAR and LIFE_LOST it has. Any game can have a perfect clear, paid or not.
    """
    if move.name in (STAGE_CLEAR, LIFE_LOST) and move.name not in ends:
        raise TetraceError(f"this game has no {move.name}")
    if move.spin and not spins:
        raise TetraceError("this game does not recognise T-spins")
    known = {PERFECT_CLEAR: 1, **modifiers}
    for name, value in move.modifiers.items():
        if name not in known:
            listed = ", ".join(f"+{each}" for each in known)
            error = UnknownModifier(f"this game has no +{name}; it knows {listed}")
            error.known = known
            raise error
        require_int(f"+{name}", value, 0, known[name])
