"""What `Batch.placements` gives: the placements of many positions, as arrays."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrace.engine.compile.records import Records, clone
from tetrace.engine.contract.common import PIECES, TURNS
from tetrace.engine.finder import features
from tetrace.engine.finder.features import FEATURES, ROWS_CLEARED
from tetrace.engine.finder.spots import EXACT, MAX_PLACEMENTS, NO_SPOT, unpack_spot
from tetrace.errors import TetraceError, quote, require_int
from tetrace.runtime.batch_finder import Finder, picked

LETTERS = np.array([*PIECES, ""])  # by piece; -1 stands for none
_MASKS = np.tri(MAX_PLACEMENTS + 1, MAX_PLACEMENTS, -1, dtype=bool)  # by count


class _Outcomes(NamedTuple):
    rows: NDArray[np.int16]  # by game, placement and row, as a state has them
    features: NDArray[np.float64]  # by game, placement and feature


class BatchPlacements:
    """The placements of many games. The first axis of each array is the game.

    The second is the placement, and is as long as the longest list: `mask` tells which entries are
    real, and the others hold zeros. Each array is made when it is first read.
    """

    def __init__(self, finder: Finder, states: Records) -> None:
        self._finder, self._states = finder, states
        self._listings = finder.listings(states)

    def __len__(self) -> int:
        return len(self._states)

    def __repr__(self) -> str:
        return f"<BatchPlacements: {self.count.sum():,} in {len(self):,} games>"

    @cached_property
    def count(self) -> NDArray[np.int64]:
        """How many placements each game has; 0 if it is over, paused or in its menus."""
        return np.asarray(self._listings["count"], np.int64)

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """(games, most): which entries are real. They come first."""
        most = max(int(self.count.max()), 1)
        return np.take(_MASKS[: most + 1, :most], self.count, axis=0)

    @property
    def complete(self) -> NDArray[np.bool_]:
        """For each game, whether no placement can be missing. See `Batch.placements`."""
        return np.asarray(self._listings["method"] == EXACT)

    @cached_property
    def _spots(self) -> NDArray[np.int16]:
        return np.where(self.mask, self._listings["spots"][:, : self.mask.shape[1]], NO_SPOT)

    @cached_property
    def cells(self) -> NDArray[np.int16]:
        """(games, most, 4, 2): each cell's column and row, as in `Placement.cells`."""
        return np.take(self._finder.cells, self._spots, axis=0)

    @cached_property
    def piece(self) -> NDArray[np.str_]:
        """(games, most): the letter of the piece that lands. They differ only with `hold`."""
        return np.asarray(LETTERS[unpack_spot(self._spots)[0] // TURNS])  # type: ignore[arg-type]

    @property
    def next(self) -> NDArray[np.str_]:
        """The letter of each game's next piece, once the one to be placed is in play."""
        return np.asarray(LETTERS[self._in_play["next"]])

    @cached_property
    def _in_play(self) -> Records:
        """The states once the piece has come, and so any clear before it is over."""
        if self._states["active"].all():
            return self._states
        states = clone(self._states)
        self._finder.place(states, np.full(len(states), NO_SPOT, np.int16))
        return states

    @cached_property
    def _outcomes(self) -> _Outcomes:
        shape, states = self.mask.shape, self._in_play
        rows = np.zeros((*shape, states["rows"].shape[1]), np.int16)
        values, odd = np.zeros((*shape, len(FEATURES))), np.zeros(shape, bool)
        features.lock_each(states, self._finder.rules, self._listings, rows, values, odd)
        games, _ = where = np.nonzero(odd)
        if len(games):
            played = picked(self._states, games)
            self._finder.place(played, self._spots[where])
            rows[where] = played["rows"]
            values[..., ROWS_CLEARED][where] = (
                played["rows_cleared"] - states["rows_cleared"][games]
            )
        return _Outcomes(rows, values)

    @cached_property
    def boards(self) -> NDArray[np.int8]:
        """(games, most, rows, columns): the board afterwards, as `Batch.board` has it."""
        r = self._finder.rules[0]
        rows = self._outcomes.rows[..., r.hidden_rows : r.hidden_rows + r.field_height]
        columns = np.arange(r.field_width)
        return np.take(
            ((np.arange(1 << len(columns))[:, None] >> columns) & 1).astype(np.int8), rows, 0
        )

    @cached_property
    def rows_cleared(self) -> NDArray[np.int64]:
        """(games, most): how many rows each placement clears."""
        return self._outcomes.features[..., ROWS_CLEARED].astype(np.int64)

    @cached_property
    def features(self) -> dict[str, NDArray[Any]]:
        """The usual measures of each placement and its board, by name: (games, most) each.

        "heights" has a third axis, of the columns. The manual defines them all.
        """
        rules, (rows, values) = self._finder.rules, self._outcomes
        width = int(rules["field_width"][0])
        heights, counts = (
            np.zeros((*self.mask.shape, width), np.int16),
            np.zeros((2, width), np.int64),
        )
        features.measure_each(self._states, rules, self._listings, rows, values, heights, counts)
        return {**dict(zip(FEATURES, np.moveaxis(values, -1, 0), strict=True)), "heights": heights}

    def buttons(self, game: int, index: int) -> NDArray[np.uint8]:
        """The buttons that `Batch.place` would play, one byte a frame until the piece lands."""
        game = require_int("the game", game, 0, len(self) - 1)
        if not self.count[game]:
            raise TetraceError(f"game {game:,} has no placements")
        index = require_int(f"the placement of game {game:,}", index, 0, int(self.count[game]) - 1)
        return self._finder.buttons(clone(self._states[game : game + 1]), self._spots[game, index])


def spots_of(found: BatchPlacements) -> NDArray[np.int16]:
    """Every placement's spot; NO_SPOT where there is none."""
    return found._spots


def states_of(found: BatchPlacements, *, in_play: bool = False) -> Records:
    """The states that were given or, `in_play`, those once the piece has come. For reading only."""
    return found._in_play if in_play else found._states


def chosen_spots(found: BatchPlacements, choices: ArrayLike) -> NDArray[np.int16]:
    """The spot of each game's choice. That of a game with no placements is not looked at."""
    try:
        indices = np.asarray(choices)
    except ValueError:
        indices = np.asarray(None)
    if indices.dtype.kind not in "iu":
        raise TetraceError(
            f"choices must be whole numbers, one for each game, not {quote(choices)}"
        )
    if indices.shape != (len(found),):
        raise TetraceError(f"choices must have the shape ({len(found)},), not {indices.shape}")
    playing = found.count > 0
    for game in np.flatnonzero(playing & ((indices < 0) | (indices >= found.count)))[:1]:
        raise TetraceError(
            f"game {game:,} has placements 0 to {found.count[game] - 1}, so its choice cannot be "
            f"{indices[game]:,}; choose among those that `mask` marks"
        )
    return found._spots[np.arange(len(found)), np.where(playing, indices, 0)]
