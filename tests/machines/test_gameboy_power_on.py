"""The Game Boy from power-on: its recordings, and how it agrees with games that start in play."""

import csv
import json
import lzma
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import RECORDED, random_buttons
from tetrace.engine.compile.records import from_fields, to_fields
from tetrace.engine.machines.gameboy.power_on import state
from tetrace.engine.machines.gameboy.state import CELEBRATION, REDRAW, TALLY
from tetrace.engine.parts.buttons import SELECT, START, to_buttons
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of

TRACES = {path.name[:-7]: path for path in sorted(RECORDED.glob("gb-*/power-on/*.csv.xz"))}
QUICKEST = {"gb-1.1": (252, 254, 256, 258), "gb-1.0": (128, 130, 132)}  # frames with Start


def recording(name):
    top, *lines = lzma.decompress(TRACES[name].read_bytes()).decode().splitlines()
    return json.loads(top[1:]), list(csv.DictReader(lines))


def buttons_of(rows):
    return to_buttons([row["buttons"] for row in rows])


def switched_on(header):
    options = {name: header[name] for name in ("boot", "frame_length") if name in header}
    return tetrace.new(header["variant"], start="power-on", **options)


def in_first_game(variant="gb-1.1", **options):
    game = tetrace.new(variant, start="power-on", **options)
    game.run(
        [START * (frame in QUICKEST[variant]) for frame in range(1, QUICKEST[variant][-1] + 2)]
    )
    return game


def trace_of(game, buttons):
    chunks = list(playback.columns(stepper_of(game), buttons, "test"))
    return {name: [cell for chunk in chunks for cell in chunk[name]] for name in chunks[0]}


def test_every_recording_is_here():
    assert len(TRACES) == 21


@pytest.mark.parametrize("name", TRACES)
def test_buttons_alone_write_the_recording_again(name, tmp_path):
    header, *recorded = lzma.decompress(TRACES[name].read_bytes()).decode().splitlines()
    movie, trace = tmp_path / "movie.csv", tmp_path / "trace.csv"
    movie.write_text("\n".join([header, *(",".join(row.split(",", 2)[:2]) for row in recorded)]))
    game = tetrace.replay(movie, extra=0, trace=trace)
    if trace.read_text().splitlines()[1:] != recorded:
        pytest.fail(f"differs at {tetrace.verify(TRACES[name]).mismatch or 'the column names'}")
    assert game.exact
    assert sum(entry.points for entry in game.ledger) == game.score
    assert sum(entry.banked for entry in game.ledger) == game.banked


def test_a_win_while_paused_ends_if_the_music_is_off():
    """The recording's first game, started in play from its first row."""
    header, rows = recording("b_won_paused")
    first = next(n for n, row in enumerate(rows) if row["phase"])
    last = next(n for n, row in enumerate(rows) if row["phase"] == "finished")
    row, played = rows[first], rows[first + 1 : last + 1]
    start = {name: row[name] for name in ("phase", "piece", "next", "queued", "board", "mode")}
    start |= {name: int(row[name]) for name in ("level", "height", "das", "timer", "fall_timer")}
    spawns = zip(rows[first:], played, strict=False)
    pieces = [now["queued"] for was, now in spawns if was["phase"] != now["phase"] == "falling"]

    def play(music):
        given = start | {"held": row["buttons"], "music": music}
        game = tetrace.new(header["variant"], start=given, pieces=pieces)
        return trace_of(game, buttons_of(played))

    own = play("off")
    assert own["phase"].count("celebration") == 28
    for name in own.keys() - {"frame"}:
        assert own[name] == [row[name] for row in played], name
    assert play("A")["phase"][-1] == "celebration"


@pytest.mark.parametrize("height", range(6))
@pytest.mark.parametrize(("music", "paused"), [("A", 0), ("off", 0), ("off", 1), ("A", 1)])
def test_celebrations_last_as_long_from_power_on_as_in_play(height, music, paused):
    console = stepper_of(in_first_game())
    console.states["mode"], console.states["height"] = 1, height
    console.states["tune"] *= music != "off"
    in_play = stepper_of(tetrace.new("gb", mode="B", height=height, music=music))
    lengths = []
    for game in console, in_play:
        s = game.states[0]
        s.phase, s.step, s.lines, s.level, s.paused = REDRAW, 17, 0, 9, paused
        phases = game.preview(game.states, np.zeros(3500, np.uint8))["phase"]
        lengths.append(((phases == CELEBRATION).sum(), (phases == TALLY).sum()))
    assert lengths[0] == lengths[1]
    assert (lengths[0][1] == 0) == (music == "A" and paused)


@settings(max_examples=12)
@given(st.sampled_from(list(QUICKEST)), st.integers(0, 1 << 32))
def test_play_is_the_same_from_either_start(variant, seed):
    pieces = "".join(np.random.default_rng(seed).choice(list("TJZOSLI"), 200))
    console = stepper_of(in_first_game(variant, pieces=pieces))
    in_play = stepper_of(tetrace.new(variant, pieces=pieces))
    in_play.states["timer"] = console.states["timer"]
    buttons = random_buttons(seed, 3000, 255 ^ SELECT)
    ours, theirs = (game.preview(game.states, buttons) for game in (console, in_play))
    frames = np.count_nonzero(theirs["over"] == 0) + 1
    for name in set(theirs.dtype.names) - {"frame", "divider", "unused"}:
        assert np.array_equal(ours[name][:frames], theirs[name][:frames]), name


@settings(max_examples=12)
@given(st.sampled_from(list(QUICKEST)), st.integers(0, 1 << 32))
def test_any_buttons_leave_a_state_that_can_be_saved(variant, seed):
    game = tetrace.new(variant, start="power-on")
    inside = stepper_of(game)
    for some in np.split(random_buttons(seed, 20_000), 10):
        game.run(some)
        s = inside.states[0]
        from_fields(state.State, to_fields(state.State, s))
        inside.machine.check(s, inside.rules[0])
    assert sum(entry.points for entry in game.ledger) == game.score
    assert sum(entry.banked for entry in game.ledger) == game.banked


def test_a_saved_game_plays_on_to_the_cycle(tmp_path):
    header, rows = recording("v10_rocket")
    game, buttons = switched_on(header), buttons_of(rows)
    for some in np.array_split(buttons, 6):
        game.run(some)
        game.save(tmp_path / "game.json")
        game = pickle.loads(pickle.dumps(tetrace.load(tmp_path / "game.json")))
    cycles = stepper_of(game).get("clock") - stepper_of(switched_on(header)).get("clock")
    assert cycles == sum(int(row["cycles"]) for row in rows)


def test_a_save_with_an_impossible_clock_is_refused(tmp_path):
    path = tmp_path / "game.json"
    in_first_game().save(path)
    saved = json.loads(path.read_text())
    saved["state"]["vblank"] = 0
    path.write_text(json.dumps(saved))
    with pytest.raises(tetrace.TetraceError, match="clock disagrees"):
        tetrace.load(path)


def test_plain_python_counts_the_same_cycles():
    header, rows = recording("first_game_tune_a")
    game = stepper_of(switched_on(header))
    game.compiled = False
    history, _ = next(game.record(buttons_of(rows[:600])))
    assert history["cycles"].tolist() == [int(row["cycles"]) for row in rows[:600]]


def test_the_first_frames_clock_can_be_given():
    own = in_first_game(first_frame_clock=[14_525_064, 53_040, 208])
    assert (
        stepper_of(own).states.tobytes() == stepper_of(in_first_game(boot="gba")).states.tobytes()
    )
    assert own.piece != in_first_game().piece


def test_the_result_outlasts_the_menus_until_the_next_game():
    header, rows = recording("a_rocket")
    end = next(n for n, row in enumerate(rows) if row["phase"] == "game_over")
    again = next(n for n in range(end + 1, len(rows)) if rows[n]["phase"])
    game = switched_on(header)
    assert (game.piece, game.next, game.over) == (None, None, False)
    game.run(buttons_of(rows[:again]))
    assert (game.score, game.over) == (int(rows[end]["score"]), True)
    game.step(rows[again]["buttons"])
    assert (game.score, game.over) == (0, False)


def test_every_screen_is_recorded_and_has_a_picture():
    drawn = set()
    for name in ("a_rocket", "b_shuttle", "resets"):
        header, rows = recording(name)
        game = stepper_of(switched_on(header))
        history = game.preview(game.states, buttons_of(rows))
        for screen, frame in zip(*np.unique(history["screen"], return_index=True), strict=True):
            scene = game.scene(history[frame])
            assert scene.banner or screen == state.PLAY
            drawn.add(screen)
    assert len(drawn) == len(state.SCREENS)
