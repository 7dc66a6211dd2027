"""Players that think a piece at a time."""

import csv
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tetrace
from support import command
from tetrace import Batch, Bot, TetraceError
from tetrace.runtime.batch import batch_stepper_of

WEIGHTS = {"landing_height": -1, "eroded_cells": 1, "row_transitions": -1}
WEIGHTS |= {"column_transitions": -1, "holes": -4, "wells": -1}


def policy(found):
    worth = sum(weight * found.features[name] for name, weight in WEIGHTS.items())
    return np.where(found.mask, worth, -np.inf).argmax(axis=1)


def same_rows(a, b):
    return a.rows.keys() == b.rows.keys() and all((a.rows[k] == b.rows[k]).all() for k in a.rows)


def simulate(games=6, **options):
    return tetrace.simulate("nes", games, level=18, max_frames=3000, **options)


def test_a_policy_gives_the_same_rows_on_an_executor_and_as_the_bot(tmp_path):
    here = simulate(player=policy, tap_rate=12, csv=tmp_path / "games.csv")
    assert (here.rows["frames"] == 3000).all() and here.rows["lines"].min() >= 15
    with ThreadPoolExecutor(2) as pool:
        assert same_rows(here, simulate(player=policy, tap_rate=12, executor=pool))
    assert same_rows(here, simulate(player=Bot(weights=WEIGHTS, tucks=True)))
    with (tmp_path / "games.csv").open(encoding="utf-8") as file:
        written = list(csv.DictReader(file))
    assert "<table" in here._repr_html_() and here.exact and not here.crashed
    assert written[4] == {name: str(values[4]) for name, values in here.rows.items()}


@pytest.mark.parametrize("das", [False, True])
def test_even_a_random_policys_games_come_back_as_movies(das):
    random = np.random.default_rng()
    played = simulate(3, player=lambda found: random.integers(found.count), seed=10, das=das)
    game = tetrace.replay(played.movie(11), extra=0)
    assert game.over and (game.frame, game.score) == (
        played.rows["frames"][1],
        played.rows["score"][1],
    )
    with pytest.raises(TetraceError, match="from 10 to 12"):
        played.movie(13)


@pytest.mark.parametrize("bot", [Bot(tucks=True, das=True), Bot(lookahead=1, reaction=4)])
def test_the_bot_stops_on_any_frame_and_goes_on_as_if_it_had_not(bot):
    def states(cuts):
        batch = Batch("nes", games=3, level=29)
        for _ in range(cuts):
            batch.play(bot, 2100 // cuts, restart=True)
        return batch_stepper_of(batch).states.tobytes()

    assert states(1) == states(7)
    played = simulate(1, player=bot)
    assert tetrace.replay(played.movie(0), extra=0).score == played.rows["score"][0] > 0


def test_the_bot_tucks_only_if_it_may():
    def holes(bot):
        batch = Batch("nes", games=1, board=["#.........", ".........."], pieces="IOOO", level=18)
        batch.play(bot, 170 if bot.tucks else 70)
        return not batch.board[0, -1, 0]

    assert holes(Bot(weights={"holes": -1})) and not holes(Bot(weights={"holes": -1}, tucks=True))


def test_lookahead_lives_longer():
    def lines(**more):
        bot = Bot(weights={"total_height": -1, "holes": -2, "bumpiness": -0.1}, **more)
        return (
            tetrace.simulate("nes", 12, level=19, player=bot, max_frames=15000).rows["lines"].sum()
        )

    assert lines(lookahead=1) > lines()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (lambda: {"player": lambda found: None}, "whole numbers"),
        (lambda: {"player": lambda found: found.count}, "has placements 0 to"),
        (lambda: {"tap_rate": 10}, "a Bot has its own"),
        (lambda: {"player": Bot(weights={"hole": 1})}, "holes"),
        (lambda: {"player": Bot(weights={"holes": np.nan})}, "must be a number"),
        (lambda: {"player": Bot(weights=[1, 2])}, "a dict"),
        (lambda: {"player": Bot(lookahead=2)}, "lookahead"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(TetraceError, match=words):
        simulate(1, **options())


def test_the_command_takes_the_bots_abilities():
    flags = "simulate nes -n 1 --max-frames 500 --tucks --lookahead 1 --weight holes=-4 --json"
    assert command(*flags.split()).json["player"]["weights"] == {"holes": -4}
    assert command("simulate", "nes", "--weight", "holes").status == 2


def test_an_interrupted_policy_leaves_whole_games():
    def interrupting(found):
        if next(turns) == 5:
            raise KeyboardInterrupt
        return policy(found)

    turns, (cut, whole) = iter(range(99)), (Batch("nes", games=1, level=18) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        cut.play(interrupting, 1000)
    cut.play(policy, 1000 - int(cut.frame[0]))
    whole.play(policy, 1000)
    assert batch_stepper_of(cut).states.tobytes() == batch_stepper_of(whole).states.tobytes()
