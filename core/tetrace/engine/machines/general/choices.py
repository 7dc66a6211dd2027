"""The choices that the general machine's variant files make by a word, such as "top-row".

A word is its member's name in lower case, with dashes. No number is stored in any file, so a member
can go anywhere, but the one that means "no such feature" comes first: code tests it as 0.
"""

from enum import IntEnum, auto
from typing import Any


class Word(IntEnum):
    """One word of a choice. Members count from 0."""

    # The calculator compares members with numpy's integers, and numpy takes 80 times as long over
    # an enum as over an int. This makes it hand the comparison to the methods below.
    __array_ufunc__ = None
    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        return other == self._value_

    def __ne__(self, other: object) -> bool:
        return other != self._value_

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> int:
        return count

    @property
    def word(self) -> str:
        """Its spelling in a variant file."""
        return self.name.lower().replace("_", "-")


class Spawn(Word):
    """Where a new piece appears."""

    TOP_ROW = auto()  # its top cells are in the top row
    SECOND_ROW = auto()
    ABOVE = auto()  # its lowest cells are just above the field
    ABOVE_THEN_DOWN = auto()  # and it falls a row at once, if there is room


class LockOut(Word):
    """Where a piece must lock to top out."""

    NEVER = auto()
    PARTLY_ABOVE = auto()
    WHOLLY_ABOVE = auto()


class Rotation(Word):
    """The cells of each piece in each orientation."""

    SRS = auto()
    SEGA = auto()
    HOLOBYTE = auto()
    ORIGINAL = auto()
    NINTENDO_RIGHT = auto()
    NINTENDO_LEFT = auto()
    DTET = auto()
    N_BLOX = auto()


class Kicks(Word):
    """The shifts that a blocked turn tries."""

    NONE = auto()
    SRS = auto()
    SIDEWAYS = auto()
    SIDEWAYS_THEN_DOWN = auto()
    SECOND_CENTRE = auto()  # one more turn, about a centre one cell from the first


class HeldTurn(Word):
    """What a held turn button does."""

    NOTHING = auto()
    REPEATS = auto()  # every `das_delay` frames
    RETRIES = auto()  # until the turn fits; both buttons make a half turn


class SoftDrop(Word):
    """How Down hurries the piece."""

    NONE = auto()
    SPEED = auto()  # `soft_drop_speed` takes the place of gravity, if it is faster
    FACTOR = auto()  # gravity is multiplied by `soft_drop_factor`
    ADDED = auto()  # `soft_drop_speed` comes on top of gravity, whose timer runs on


class Locking(Word):
    """What locks a piece that has landed."""

    FAILED_FALL = auto()  # the next fall that is due
    DELAY = auto()


class LockReset(Word):
    """What restarts the lock delay."""

    FALL = auto()
    FALL_OR_KICK = auto()
    ANY_MOVE = auto()


class Randomizer(Word):
    """How pieces are chosen."""

    UNIFORM = auto()
    ONE_REROLL = auto()  # a repeat is rolled once more, as on the NES
    NEVER_THREE = auto()  # no piece comes three times running
    BAG = auto()
    BAG_OF_8 = auto()  # the seven and one more; a game's first piece is skipped
    BY_ABSENCE = auto()  # the longer a piece has been away, the likelier it is
    SEGA = auto()
    DX = auto()  # a repeat is replaced, most often by a T
    IBM_PC = auto()


class LineCount(Word):
    """What the line counter counts."""

    ROWS = auto()
    CREDITS = auto()
    POINTS = auto()  # a clear's points, before the multiplier
    HUNDREDS = auto()  # of those points


class LevelRule(Word):
    """What raises the level."""

    FIXED = auto()
    TOTAL = auto()  # the line count, so that a high start waits longer for its first rise
    TOTAL_BCD = auto()  # the same, misread as on the NES
    EVERY = auto()  # every `level_lines`, from any start
    GOAL = auto()  # level n takes n times `level_lines`, and surplus lines are lost
    LINES_OR_TIMER = auto()


class StageRule(Word):
    """How stages are won, and what rises then."""

    NONE = auto()
    ONE = auto()  # a single stage, on garbage
    HEIGHT_THEN_LEVEL = auto()
    LEVEL_THEN_HEIGHT = auto()
    FLASHING_CELLS = auto()


class Minis(Word):
    """What tells a mini from a T-spin."""

    NONE = auto()
    FRONT_CORNERS = auto()
    KICK = auto()


class Multiplier(Word):
    """What multiplies a clear."""

    NONE = auto()
    LEVEL = auto()  # 1 on the first level
    LEVEL_AND_HEIGHT = auto()  # the same, plus the height of the garbage
    TABLE = auto()


class PerfectClear(Word):
    """The pay for an empty field."""

    NONE = auto()
    FACTOR = auto()
    FLAT = auto()
    MULTIPLIED = auto()


class Deferral(Word):
    """How long points wait in the bank."""

    NEVER = auto()
    TO_STAGE_END = auto()
    TO_COMBO_END = auto()


class SoftPoints(Word):
    """The soft-dropped rows that pay."""

    NONE = auto()
    EACH_ROW = auto()  # as it goes by
    LAST_PRESS = auto()  # those of the press that ends in the lock


class PiecePoints(Word):
    """What each piece earns."""

    NONE = auto()
    ROWS_SPARED = auto()  # the rows that it did not fall by gravity
    HEIGHT = auto()  # that of its top, before any hard drop


class PreviewPenalty(Word):
    """What the preview costs."""

    NONE = auto()
    BONUS = auto()  # paid if it is hidden at the lock
    BONUS_THROUGHOUT = auto()  # paid if it was hidden from before the spawn
    QUARTER = auto()  # of the piece's points


class Palette(Word):
    """The colours of pictures."""

    MODERN = auto()
    TERMINAL = auto()
    CGA = auto()
    ARCADE = auto()
    FAMICOM = auto()
    HANDHELD = auto()
