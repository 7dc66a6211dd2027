"""What a machine tells the tools about itself. The defaults are safe for any machine."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

NO_LIMIT = 1 << 62

AT_THE_LOCK = 1 << 16  # a `Traits.lead` that is longer than any ARE

Script = tuple[int, ...]  # buttons, one byte a frame


class Movement(NamedTuple):
    """What lets a search for placements treat many states as one, and try fewer buttons.

    Attributes:
        ignored: Fields that cannot change where or when the piece in play lands.
        das_fields: Fields that matter only while Left, Right or a turn is kept down.
        diagonals: A drop on the same frame as Left or Right can do what neither does alone.
        taps_suffice: Keeping Left or Right down does nothing that quick taps cannot.
        turns_held: Keeping a turn down, or both at once, does something that taps cannot.
    """

    ignored: tuple[str, ...] = ()
    das_fields: tuple[str, ...] = ()
    diagonals: bool = True
    taps_suffice: bool = False
    turns_held: bool = False


class Loophole(NamedTuple):
    """A way for a real game to score what the calculator's events do not.

    Attributes:
        text: What it is, as the end of "it could be explained by".
        loss: The most that it can cost a game.
        gain: The most that it can add to a game.
        gain_a_piece: And to each piece.
    """

    text: str
    loss: int = 0
    gain: int = 0
    gain_a_piece: int = 0


UNKNOWN_SCORING = Loophole("rules that the calculator's events may not cover", NO_LIMIT, NO_LIMIT)


class Scoring(NamedTuple):
    """What a proof about scores may rely on.

    Attributes:
        score_fields: Fields that are another form of the score, or only record the last event.
        loopholes: Every way round the calculator's events.
        score_is_lines: The score and the line count are one number.
    """

    score_fields: tuple[str, ...] = ()
    loopholes: tuple[Loophole, ...] = (UNKNOWN_SCORING,)
    score_is_lines: bool = False


class Menu(NamedTuple):
    """Where a game is in its menus.

    Attributes:
        place: Equal for two states from which the same buttons lead to the same game.
        buttons: Those that are worth trying on the next frame.
        arrived: Whether the wanted game is starting, and needs no more buttons.
    """

    place: Hashable
    buttons: Sequence[int]
    arrived: bool = False


@dataclass(frozen=True, kw_only=True)
class Traits:
    """One machine as the tools know it. Its inputs are only things to try: a search steps the
    engine to see what each of them does.

    Attributes:
        movement: (r) What spares a search for placements some of its work.
        scoring: (r) What a proof about scores may rely on.
        last_chosen: The field of the state that holds the piece chosen most recently.
        lfsr: The field of a 16-bit register that steps once a frame, and more often as pieces are
            chosen; and a function that gives, for each of its values, the steps up to there.
        moves: Inputs of up to three frames that may shift a piece faster than tapping does.
        turns_with_moves: Whether one frame can shift a piece, turn it and drop it, in that order.
        slow_keys: Buttons that lose a frame when they are held between two pieces.
        lead: How many frames before a piece's entry a search should begin a pause, to change the
            pieces to come. 0 if the frame of the entry does not choose them, or AT_THE_LOCK.
        levels: The starting levels that are worth trying from power-on.
        chosen: The switches that are chosen in the menus, so that a movie need not hold them.
        menu: (s, r, level) The way through the menus to a game on this level, under the mode that
            the rules name.
    """

    movement: Callable[[Any], Movement] = field(default=lambda r: Movement())
    scoring: Callable[[Any], Scoring] = field(default=lambda r: Scoring())
    last_chosen: str = "next"
    lfsr: tuple[str, Callable[[], Any]] | None = None
    moves: tuple[Script, ...] = ()
    turns_with_moves: bool = False
    slow_keys: int = 0
    lead: int = 0
    levels: tuple[int, ...] = ()
    chosen: tuple[str, ...] = ()
    menu: Callable[[Any, Any, int], Menu] | None = None

    @property
    def pieces_ahead(self) -> int:
        """From the piece that enters to the one that a delay of that entry changes."""
        return 2 if self.lead and self.last_chosen != "next" else 1
