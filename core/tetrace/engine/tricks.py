"""What a machine tells a search that plain presses would not show. It is all optional.

These are only things to try: the search steps the engine to see what each of them does.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Script = tuple[int, ...]  # buttons, one byte a frame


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


@dataclass(frozen=True)
class Tricks:
    """A machine's tricks.

    Attributes:
        moves: Inputs of up to three frames that may shift a piece faster than tapping does.
        chords: Whether one frame can shift a piece, turn it and drop it, in that order.
        delays: Inputs that put off the next piece's entry, and so change the pieces to come. The
            quickest come first.
        lead: How many frames before that entry each of the `delays` begins.
        levels: The starting levels that are worth trying from power-on.
        chosen: The switches that are chosen in the menus, so that a movie need not hold them.
        menu: (s, r, level) The way through the menus to a game on this level, under the mode that
            the rules name.
    """

    moves: tuple[Script, ...] = ()
    chords: bool = False
    delays: tuple[Script, ...] = ()
    lead: int = 0
    levels: tuple[int, ...] = ()
    chosen: tuple[str, ...] = ()
    menu: Callable[[Any, Any, int], Menu] | None = None
