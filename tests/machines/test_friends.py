"""Tetris Friends against what its program says: no recording of it exists."""

import numpy as np
import pytest

import tetrace
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.friends import randomizer, state
from tetrace.engine.parts.buttons import to_buttons
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.calculator.calculator import apply, parse_events

ID = "tetris-friends"


def playing(pieces="T" * 20, **keywords):
    game = tetrace.new(ID, pieces=pieces, **keywords)
    game.step()
    return game


def tap(game, buttons):
    game.run([keys for letter in buttons for keys in (letter, 0)])
    return game


def changes(game, field, buttons):
    """The frames, counted from now, on which a field changes."""
    ((history, before),) = stepper_of(game).record(to_buttons(buttons))
    return np.flatnonzero(history[field] != before[field]).tolist()


def time_spent(game):
    return game.frame * 20_000 - stepper_of(game).get("budget") - stepper_of(game).get("spent")


@pytest.mark.parametrize(
    ("seed", "draws", "pieces"),
    [
        (0, [252, 899, 168, 239], "ZSLTOJI IZTJSOL TJZLSOI"),
        (1, [772, 1922, 128, 1619], "OITJSLZ OIJTZLS SOTJLZI"),
        (12345, [800, 883, 1801, 188], "OLTSJIZ OSLITZJ ITOZJSL"),
        (65535, [254, 554, 1754, 1165], "OLISJZT ISZTLJO LISJZTO"),
    ],
)
def test_seeds(seed, draws, pieces):
    s = np.zeros(1, tetrace.new(ID).variant.machine.state_dtype)[0]
    randomizer.seed_rng(s, seed)
    assert [randomizer.number(s) for _ in draws] == draws
    game, dealt = tetrace.new(ID, seed=seed), ""
    for _ in range(21):
        game.run([0, 0])
        dealt += game.piece
        stepper_of(game).states[0].rows[:] = 0
        game.step("U")
    assert dealt == pieces.replace(" ", "")


@pytest.mark.parametrize(
    ("events", "level", "steps"),
    [
        ("tetris", 1, [(800, 2, 10)]),
        ("single*3", 1, [(100, 1, 4), (150, 1, 3), (200, 1, 1)]),
        ("tspin-double tspin-triple", 1, [(1200, 2, 10), (4900, 3, 15)]),
        ("tspin*2", 1, [(400, 1, 1), (400, 2, 10)]),
        ("tetris tspin tetris", 5, [(4000, 5, 17), (2000, 5, 13), (6000, 5, 1)]),
        ("mini-single+b2b", 2, [(600, 2, 7)]),
        ("mini-double", 3, [(3600, 3, 3)]),
        ("tspin-triple+b2b", 15, [(36000, 15, 51)]),
        ("none+soft=4+hard=15", 9, [(34, 9, 45)]),
        ("tetris+pc single tetris", 10, [(8000, 10, 42), (1500, 10, 41), (9000, 10, 32)]),
    ],
)
def test_worked_examples(events, level, steps):
    game = tetrace.new(ID, level=level)
    played = [
        (apply(game, m).points, game.level, stepper_of(game).get("goal"))
        for m in parse_events(events)
    ]
    assert played == steps
    assert tetrace.score(ID, events, level=level).score == game.score


def worth(event):
    """Points before the level's multiplier, and credit."""
    game = tetrace.new(ID, level=10)
    return apply(game, *parse_events(event)).points // 10, 50 - stepper_of(game).get("goal")


def test_the_table_of_clears_and_combos():
    plain = {"single": 1, "double": 3, "triple": 5, "mini": 1, "tspin": 4}
    difficult = {"tetris": 8, "mini-single": 2, "tspin-single": 8, "tspin-triple": 16}
    difficult |= {"mini-double": 12, "tspin-double": 12}
    table = plain | difficult | {f"{name}+b2b": n * 3 // 2 for name, n in difficult.items()}
    assert {name: worth(name) for name in table} == {k: (100 * n, n) for k, n in table.items()}
    credits = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, *[5] * 9]
    assert [worth(f"single+combo={count}") for count in range(20)] == [
        (100 + 50 * count, 1 + credit) for count, credit in enumerate(credits)
    ]


def test_600_credits_win():
    game = tetrace.new(ID)
    for move in parse_events("single none " * 599):
        apply(game, move)
    assert (game.level, game.over) == (15, False)
    assert apply(game, *parse_events("single")).working[-1].kind == "won"
    assert game.over


def test_spawn():
    spawned = {letter: stepper_of(playing(letter * 7)).scene().piece.cells for letter in "TIO"}
    assert spawned == {
        "T": ((3, 0), (4, -1), (4, 0), (5, 0)),
        "I": ((3, 0), (4, 0), (5, 0), (6, 0)),
        "O": ((4, -1), (4, 0), (5, -1), (5, 0)),
    }


def test_gravity_and_lock_delay_to_the_microsecond():
    times = [1000, 793, 618, 473, 355, 262, 190, 135, 94, 64, 43, 28, 18, 11, 7]
    for level, ms in enumerate(times, 1):
        game = playing(level=level)
        while stepper_of(game).get("phase") != state.RESTING:
            game.step()
        assert time_spent(game) == 1000 + 19 * ms * 1000
        assert changes(game, "locks", [0] * 30) in ([23], [24])


def test_soft_drop():
    game = playing()
    assert changes(game, "y", ["D"] * 8) == [0, 4, 7]  # at once, then every 62.5 ms
    game.run(["D"] * 60)
    assert (game.score, stepper_of(game).get("locks")) == (19, 0)


def test_releasing_down_keeps_the_time_spent():
    game = playing()
    game.run(["D"] * 3)
    assert changes(game, "y", [0] * 60) == [47]


def test_a_clear_takes_281_ms_and_pays_its_combo_last():
    game = playing("I" * 9, board=["###....###"] * 2)
    game.run(["U", *[0] * 19, "U", *[0] * 19])
    paid = [(entry.frame, entry.points) for entry in game.ledger if "drop" not in entry.reason]
    assert paid == [(11, 100), (31, 100), (35, 50)]
    assert time_spent(game) == (1 + 20 + 281 + 120 + 281) * 1000


def test_auto_shift():
    game = tap(playing(), "LLL")
    assert changes(game, "x", ["R"] * 22) == [0, 13, 16, 18, 21]
    assert changes(tap(playing(das_ms=120, repeat_ms=0), "L"), "x", ["R"] * 8) == [0, 5, 6, 7]


def test_the_opposite_direction_suspends_the_first():
    game = playing()
    positions = []
    for keys in ["L", "L", "LR", "LR", "L", "L"]:
        game.step(keys)
        positions.append(stepper_of(game).get("x"))
    assert positions == [2, 2, 3, 3, 2, 2]


def test_auto_shift_charges_through_a_clear_but_a_press_is_dropped():
    game = playing("I" * 9, board=["###....###"], das_ms=400)
    game.run(["U", 0])
    assert changes(game, "x", ["L"] * 21) == [19]


def resting(letter="T"):
    game = playing(letter * 9)
    while stepper_of(game).get("phase") != state.RESTING:
        game.step("D")
    return game


def test_the_fifteenth_move_locks():
    game = resting()
    for letter in "LR" * 7:
        game.run([letter] + [0] * 20)
    assert stepper_of(game).get("locks") == 0
    assert stepper_of(tap(game, "L")).get("locks") == 1


def test_a_lower_row_earns_fresh_moves():
    game = playing(board=["...###...."])
    game.run(["D"] * 60)
    assert stepper_of(tap(game, "LRLRLRLRLLL")).get("moves") == 11
    game.step("D")
    assert stepper_of(game).get("moves") == 0


def test_hold():
    game = tap(playing("TIOSZLJTIOSZ"), "S")
    assert (game.piece, PIECES[stepper_of(game).get("hold")]) == ("I", "T")
    assert tap(game, "S").piece == "I"
    tap(game, "UA").step("SUL")  # nothing else happens in that step
    assert (
        game.piece,
        stepper_of(game).get("turn"),
        stepper_of(game).get("x"),
        stepper_of(game).get("locks"),
    ) == ("T", 0, 3, 1)


def test_lock_out_and_block_out():
    tower = ["...###...."] * 20
    game = tap(playing(board=tower), "U")
    assert (game.over, game.piece) == (True, None)
    game = tap(playing("O" * 20, board=tower[1:]), "U")
    assert (game.over, game.piece) == (True, "O")


@pytest.mark.parametrize(("sticky", "kept"), [(True, state.LAST_KICK), (False, state.TURNED)])
def test_the_last_kick_survives_a_plain_turn(sticky, kept):
    game = playing(sticky_last_kick=sticky)
    stepper_of(game).states[0].last_move = state.LAST_KICK
    assert stepper_of(tap(game, "A")).get("last_move") == kept
    assert stepper_of(tap(game, "L")).get("last_move") == state.MOVED


def test_a_trace_is_verified(tmp_path):
    movie, trace = tmp_path / "movie.csv", tmp_path / "trace.csv"
    movie.write_text(f'# {{"variant": "{ID}", "start": {{"seed": 1}}}}\nframe,buttons\n0,\n1,U\n')
    tetrace.replay(movie, extra=3, trace=trace)
    assert trace.read_text().splitlines()[2].startswith("0,,falling,O,4:-1 4:0 5:-1 5:0,,ITJSL,0,")
    assert tetrace.verify(trace).passed


def test_every_number_has_an_effect():
    def outcome(**settings):
        game = playing("I" * 99, board=["###....###"] * 3, level=2, **settings)
        script = ["U", *[0] * 19] * 3 + [0] * 90 + ["D"] * 50 + ["L"] * 30 + ["A", 0] * 20
        ((history, _),) = stepper_of(game).record(to_buttons(script + ["D"] * 80))
        return [history[name].tolist() for name in ("x", "y", "score", "goal", "locks", "spent")]

    changed = dict.fromkeys(("das_ms", "repeat_ms", "lock_ms", "flash_ms", "collapse_ms"), 30)
    changed |= dict.fromkeys(("soft_factor", "lock_moves", "entry_ms", "soft_points"), 5)
    changed |= {"hard_points": 3, "frame_ms": 33, "gravity_ms": [50], "goals": [9]}
    changed |= {"combo_credits": [0], "combo_points": 0}
    assert [name for name, value in changed.items() if outcome(**{name: value}) == outcome()] == []
    assert tetrace.score(ID, "tetris", last_level=1).steps[0].working[-1].kind == "won"
