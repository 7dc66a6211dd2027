import csv
import importlib.util
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tetrace
from support import command, needs
from tetrace.engine.machines.nes.randomizer import OFFSETS, pick
from tetrace.tools.simulation import simulation
from tetrace.tools.simulation.estimates import Distribution, Share, Z

# In 64ths, as StackRabbit has them (credited there to Adrien Wu and HydrantDude).
NEXT_PIECE = {
    "T": (2, 10, 12, 10, 10, 10, 10),
    "J": (12, 2, 10, 10, 10, 10, 10),
    "Z": (10, 12, 2, 10, 10, 10, 10),
    "O": (10, 10, 10, 4, 10, 10, 10),
    "S": (10, 10, 10, 10, 4, 10, 10),
    "L": (12, 10, 10, 10, 10, 2, 10),
    "I": (10, 10, 10, 10, 12, 10, 2),
}
SHARES = (14.67, 14.29, 14.30, 14.29, 14.68, 13.89, 13.89)


def report(*arguments):
    return command("simulate", "nes", "--level", 18, "--max-frames", 3000, "--json", *arguments)


def errors(estimate, published):
    return abs(estimate.value - published) / (estimate.high - estimate.value) * Z


def chances_by_count():
    """The generator's odds by `spawn_count` mod 8, last piece and next, for a fair register."""
    chances = np.zeros((8, 7, 7))
    for count, last, bits in np.ndindex(8, 7, 16):
        chances[count, last, pick(bits << 8, count, OFFSETS[last])[0]] += 1 / 16
    return chances


def check_pieces(games, shares, table):
    found = tetrace.simulate("nes", games, level=18)
    for estimate, share in zip(found.piece_shares.values(), shares, strict=True):
        assert errors(estimate, share) < 4
    for estimates, row in zip(found.next_piece.values(), table, strict=True):
        assert max(map(errors, estimates.values(), row)) < 4


def test_nes_pieces_come_as_published():
    table = np.array(list(NEXT_PIECE.values())) / 64
    assert np.array_equal(chances_by_count().mean(axis=0), table)
    check_pieces(100, np.array(SHARES) / 100, table)


def test_a_large_sample_shows_that_the_count_goes_with_the_last_piece():
    """The published table takes the two as independent; in play the count rises by one a piece."""
    shares, pairs = np.ones(7) / 7, []
    for chances in [*chances_by_count()] * 10:
        pairs.append(shares[:, None] * chances)
        shares = shares @ chances
    steady = np.mean(pairs[-8:], axis=0)
    table = steady / steady.sum(axis=1, keepdims=True)
    assert (table[0, :3] * 64).round(2).tolist() == [1.84, 9.88, 12.28]
    check_pieces(1000, steady.sum(axis=1), table)


def test_rows_agree_with_the_report_and_with_each_game_replayed(tmp_path):
    found = tetrace.simulate("nes", 12, seed=100, level=9, max_frames=6000, csv=tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    scores = [int(row["score"]) for row in rows]
    assert [int(row["seed"]) for row in rows] == list(range(100, 112))
    assert found.measures["score"].mean.value == pytest.approx(statistics.mean(scores))
    assert found.measures["score"].median.value == statistics.median(scores)
    assert found.unfinished == 12
    game = tetrace.replay(found.movie(107), extra=0)
    lost = sum(entry.points for entry in game.ledger if entry.quirk == "bcd-soft-drop")
    assert (game.score, f"bcd-soft-drop={lost}") == (scores[7], rows[7]["quirks"].split()[0])
    assert sum(entry.rows == 4 for entry in game.events) == int(rows[7]["tetrises"])


def test_chunks_threads_and_executors_change_nothing(tmp_path, monkeypatch):
    def result(**how):
        found = tetrace.simulate("gb", 70, max_frames=2000, csv=tmp_path / "rows.csv", **how)
        return found.measures, found.next_piece, found.quirks, (tmp_path / "rows.csv").read_text()

    expected = result(threads=1)
    with ThreadPoolExecutor(2) as pool:
        assert result(executor=pool) == expected
    monkeypatch.setitem(simulation._CHUNK_GAMES, "cpu", 16)
    assert result(threads=3) == expected


def test_intervals_hold_the_truth_95_times_in_100():
    random, hits = np.random.default_rng(0), np.zeros(3)
    for _ in range(400):
        values, share = Distribution(), Share()
        values.add(random.integers(0, 100_001, 200))
        wholes = random.integers(1, 50, 200)
        share.add(random.binomial(wholes, random.uniform(0.1, 0.5, 200)), wholes)
        estimates = values.mean(), values.spread().median, share.estimate()
        hits += [
            e.low <= true <= e.high for e, true in zip(estimates, (5e4, 5e4, 0.3), strict=True)
        ]
    assert (abs(hits / 400 - 0.95) < 0.035).all()


def test_the_command_writes_its_files(tmp_path):
    files = {"--csv": "rows.csv", "--histogram": "lines.png", "--movie": "first.csv"}
    options = [word for flag, name in files.items() for word in (flag, tmp_path / name)]
    result = command(
        "simulate", "nes", "-n", 5, "--player", "random", "--measure", "frames", *options
    )
    assert result.status == 0 and "95% confidence" in result.out
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(files.values())
    assert report("-n", 1).json["measures"]["score"]["mean"]["low"] is None


def test_a_missing_extra_gets_an_install_hint(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = report("--scheduler", "tcp://127.0.0.1:1")
    assert result.status == 2 and 'pip install ".[dask]"' in result.err


def test_bench_checks_its_final_states():
    [speed] = command("bench", "--threads", 1, "--seconds", 0, "--json").json
    assert speed["checked"] and speed["frames_per_second"] > 0


@pytest.mark.slow
def test_a_dask_cluster_gives_the_local_result_even_when_a_worker_is_killed():
    needs(importlib.util.find_spec("distributed"), "needs the dask extra")
    import psutil
    from distributed import Client, LocalCluster

    local = tetrace.simulate("nes", 640, level=18)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        assert report("--scheduler", cluster.scheduler_address).json == report().json
        victims, killed_at = [cluster.workers[0].pid], []

        def kill_one(share):
            if victims:
                psutil.Process(victims.pop()).kill()
                killed_at.append(share)

        found = tetrace.simulate(
            "nes", 640, level=18, executor=client.get_executor(), progress=kill_one
        )
    assert killed_at[0] < 0.5
    assert (found.measures, found.next_piece) == (local.measures, local.next_piece)
