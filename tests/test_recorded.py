"""The engine against every recording: these are the tests that prove accuracy."""

import lzma

import pytest

import tetrace
from support import RECORDED, shared

TRACES = sorted([*RECORDED.glob("*/*.csv.xz"), *RECORDED.glob("nes-*/cycle-level/*.csv.xz")])


@pytest.mark.parametrize("path", TRACES, ids=lambda path: f"{path.parent.name}/{path.name[:-7]}")
def test_buttons_alone_write_the_recording_again(path, tmp_path):
    header, *recorded = lzma.decompress(path.read_bytes()).decode().splitlines()
    movie, trace = tmp_path / "movie.csv", tmp_path / "trace.csv"
    movie.write_text("\n".join([header, *(",".join(row.split(",")[:2]) for row in recorded)]))
    game = tetrace.replay(movie, extra=0, trace=trace)
    if trace.read_text().splitlines()[1:] != recorded:
        pytest.fail(f"differs at {tetrace.verify(path).mismatch or 'the column names'}")
    assert game.variant.id == path.relative_to(RECORDED).parts[0]
    assert sum(entry.points for entry in game.ledger) == game.score
    assert sum(entry.banked for entry in game.ledger) == game.banked


def test_published_nes_movies():
    traces = sorted(shared("reference/nes/movies").glob("*.csv.xz"))
    assert len(traces) == 16
    for path in traces:
        verdict = tetrace.verify(path)
        assert verdict.passed, f"{path.name}: {verdict.mismatch}"
