import csv

import pytest

import tetrace
from support import command, shared
from tetrace.runtime.stepper import stepper_of


def dealt(seed, count, variant="nes-ntsc"):
    """The pieces of a seed, with the board swept before each frame so that the game goes on."""
    game = tetrace.new(variant, level=29, gym_seed=seed)
    pieces = game.piece + game.next
    while len(pieces) < count:
        spawned = stepper_of(game).states["spawn_count"][0], stepper_of(game).states["gym_count"][0]
        stepper_of(game).states["rows"][:] = 0
        game.run([0, 32, 32, 32, 32, 32, 32, 32])  # too few frames for two spawns
        if spawned != (
            stepper_of(game).states["spawn_count"][0],
            stepper_of(game).states["gym_count"][0],
        ):
            pieces += game.next
        assert not game.over
    return pieces[:count]


def test_the_published_sequences():
    path = shared("reference/formats/pieces/tetrisgym-sequences.tsv")
    rows = list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))
    assert sum(len(row["pieces"]) for row in rows) == 3503
    for row in rows:
        assert dealt(row["seed"], len(row["pieces"])) == row["pieces"], row["seed"]


def test_bits_that_have_no_effect_and_either_case():
    assert dealt("12355e", 20) == dealt("123456", 20, "nes-pal") == "ZTZIJIJOZTSOSZJZOSLI"


@pytest.mark.parametrize("seed", ["000012", "000112", "12345", "12345G"])
def test_dead_and_mistyped_seeds(saved, seed):
    result = command("replay", saved("."), "--variant", "nes", "--set", f"gym_seed={seed}")
    assert result.status == 2 and "gym_seed" in result.err


@pytest.mark.parametrize("seed", ["101010", "04A825", "012345", "1234E5"])
def test_a_seed_that_looks_like_a_number(saved, seed):
    result = command(
        "fumen", saved("."), "--variant", "nes", "--set", f"gym_seed={seed}", "--frame", 0
    )
    assert tetrace.read_fumen(result.out).piece.letter == dealt(seed, 1)
