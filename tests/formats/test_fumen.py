import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import ONE_OF_EACH_MACHINE, command, shared
from tetrace.errors import TetraceError
from tetrace.formats import fumen
from tetrace.formats.fumen import Page, Piece, decode, encode, read_fumen
from tetrace.runtime.stepper import stepper_of

quick = settings(derandomize=True, max_examples=100, deadline=None)
DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def rows(page, empty="_"):
    text = ["".join(fumen.CELLS[cell] for cell in row) for row in page.board]
    return [row.replace("_", empty) for row in text] if page.board.any() else []


def facts(pages):
    return [(rows(page), page.piece, page.comment, page.lock) for page in pages]


def test_every_vector_decodes():
    vectors = json.loads(shared("reference/formats/fumen/vectors.json").read_text("utf-8"))
    assert len(vectors) == 25
    for vector in vectors:
        pages = decode(vector["fumen"])
        found = [
            {"field": rows(page), "piece": page.piece and list(page.piece), "comment": page.comment}
            for page in pages
        ]
        assert found == vector["pages"], vector["fumen"]
        assert facts(decode(encode(pages))) == facts(pages)


def test_every_opener_decodes_and_a_diagram_is_written_as_published():
    lines = shared("reference/srs/openers.jsonl").read_text("utf-8").splitlines()
    assert len(lines) == 12
    for opener in map(json.loads, lines):
        pages = decode(opener["fumen"])
        for page, wanted in zip(pages, opener["pages"], strict=True):
            assert (rows(page, "."), page.lock) == (wanted["board"], wanted["lock"])
            placed = wanted["placement"]
            assert (page.piece and (page.piece.letter, page.piece.cells)) == (
                placed and (placed["piece"], sorted(map(tuple, placed["cells"])))
            )
        if opener["kind"] == "diagram":
            assert encode(pages).replace("?", "") == opener["fumen"].replace("?", "")


def test_an_empty_page():
    assert encode([Page(np.zeros((1, 10), np.int8))]) == "v115@vhAAgH"


def test_a_link_with_its_signs_escaped():
    assert rows(read_fumen("https://example.org/?d=v115%40ehD8MeAgH&x=1")) == ["___XXXX___"]


def test_a_long_code_has_its_marks():
    board = np.arange(200, dtype=np.uint8).reshape(20, 10) % 9
    assert [len(part) for part in encode([Page(board)]).split("?")][:3] == [47, 47, 47]


def test_a_board_goes_in_and_a_frame_comes_out(saved):
    code = "v115@9gI8AeI8AeI8AeI8KeAgH"  # four rows with a well on the right
    game = tetrace.new("nes", board=tetrace.read_fumen(code).board, pieces="TI")
    page = read_fumen(tetrace.to_fumen(game, "é"))
    assert facts([page]) == [(["XXXXXXXXX_"] * 4, ("T", "reverse", 5, 19), "é", True)]
    options = ["--variant", "nes", "--board", code, "--pieces", "ti", "--frame", 2]
    page = read_fumen(command("fumen", saved("L . L . L"), *options).out)
    assert (rows(page), page.piece) == (["XXXXXXXXX_"] * 4, ("T", "reverse", 3, 19))
    assert command("fumen", saved("L"), *options).status == 2


@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
def test_every_machine_takes_a_board_and_gives_it_back(variant):
    page = read_fumen("v115@9gI8AeI8AeI8AeI8KeAgH")
    game = tetrace.new(variant, board=page.board)
    while not stepper_of(game).get("active"):
        game.step(0)
    again = read_fumen(tetrace.to_fumen(game))
    assert (rows(again), again.piece.letter) == (rows(page), game.piece)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a fumen"),
        ("v115@", "no pages"),
        ("v115@vhAyO", "page 1: it is cut off"),
        ("v115@vh!AgH", "character 3"),
        ("v115@vd" + "AgH", "board is damaged"),
        ("v115@vhARAA", "outside the board"),
        ("v115@" + ("vh/" + "AAA" * 64) * 160, "limit of 10,000 pages"),
    ],
    ids=range(7),
)
def test_bad_codes(text, cause):
    with pytest.raises(TetraceError, match=cause):
        read_fumen(text)


poses = st.builds(
    Piece,
    st.sampled_from("IOTLJSZ"),
    st.sampled_from(["spawn", "right", "reverse", "left"]),
    st.integers(0, 9),
    st.integers(0, 22),
).filter(fumen.fits)
boards = st.lists(st.lists(st.integers(0, 8), min_size=10, max_size=10), min_size=1, max_size=4)
pages = st.builds(
    Page, boards.map(np.int8), st.none() | poses, st.text(max_size=12), st.booleans()
).filter(lambda page: page.board[0].any())


@quick
@given(st.lists(pages, max_size=4))
def test_pages_come_back(some):
    assert facts(decode(encode(some))) == facts(some)


@quick
@given(poses)
def test_a_piece_is_found_from_its_cells(piece):
    found = fumen.piece_at(piece.cells)
    assert (found.letter, found.cells) == (piece.letter, piece.cells)


@quick
@given(st.sampled_from(["v115@", "v115@vhB", "v110@"]), st.text(DIGITS, max_size=30))
def test_any_digits_give_valid_pages_or_a_message(start, digits):
    try:
        found = decode(start + digits)
    except TetraceError as error:
        assert "fumen page" in str(error)
    else:
        assert all(0 <= page.board.min() <= page.board.max() <= 8 for page in found)
