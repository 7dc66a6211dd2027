"""Blocks that remember their piece, where The New Tetris's recordings do not reach."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import tetrace
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts import squares
from tetrace.engine.parts.board import fits
from tetrace.runtime.stepper import stepper_of


def field(board=()):
    game = tetrace.new("new-tetris", board=list(board))
    return game, stepper_of(game).states[0], stepper_of(game).rules[0]


def drop(s, r, letter, turn, x):
    s.piece, s.turn, s.y = PIECES.index(letter), turn, -2
    s.x = np.clip(x, r.min_x[s.piece * 4 + turn], r.max_x[s.piece * 4 + turn])
    while fits(s, r, s.turn, s.x, s.y + 1):
        s.y += 1
    squares.place(s, r)


def picture(game):
    return ["".join(".#"[cell] for cell in row) for row in game.board if row.any()]


def test_a_cascade_parts_a_piece_and_keeps_each_fragment_whole():
    game, s, r = field([".#########", ".#.#######"])
    drop(s, r, "I", 1, 0)
    drop(s, r, "O", 0, 1)
    squares.cascade(s, r, squares.full_rows(s, r))
    assert picture(game) == ["###.......", "###.......", "##.#######"]


def test_group_numbers_in_use_are_passed_over():
    _, s, r = field()
    drop(s, r, "O", 0, 0)
    s.last_group = squares.GROUPS
    assert (squares.new_group(s, 0) >> squares.GROUP_SHIFT) == 2


@given(
    st.lists(st.tuples(st.sampled_from(PIECES), st.integers(0, 3), st.integers(0, 9)), max_size=4)
)
def test_a_cascade_loses_only_its_rows_and_leaves_nothing_afloat(pieces):
    game, s, r = field(["##########", "#.#..#.##."])
    for piece in pieces:
        drop(s, r, *piece)
    full, cells = squares.full_rows(s, r), game.board.sum()
    squares.cascade(s, r, full)
    assert game.board.sum() == cells - 10 * squares.count_rows(full)
    blocks = squares.visible(s, r)
    assert ((blocks > 0) == game.board).all()
    below = np.vstack([blocks[1:], np.full(10, -1)])
    for block in np.unique(blocks[(blocks >> squares.GROUP_SHIFT) > 0]):
        assert set(below[blocks == block]) - {0, block}
