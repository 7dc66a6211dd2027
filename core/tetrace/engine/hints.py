"""What a machine tells the research tools about itself. The defaults are safe for any machine."""

from typing import NamedTuple

NO_LIMIT = 1 << 62


class Steering(NamedTuple):
    """What lets a search for placements treat many states as one, and try fewer buttons.

    Attributes:
        ignored: Fields that cannot change where or when the piece in play lands.
        das_fields: Fields that matter only while Left, Right or a turn is kept down.
        chords: A drop on the same frame as Left or Right can do what neither does alone.
        taps_suffice: Keeping Left or Right down does nothing that quick taps cannot.
        turns_held: Keeping a turn down, or both at once, does something that taps cannot.
    """

    ignored: tuple[str, ...] = ()
    das_fields: tuple[str, ...] = ()
    chords: bool = True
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
