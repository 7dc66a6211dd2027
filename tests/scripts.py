"""Playing short scripts of buttons, and looking at what they do."""

import tetrace
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.general.randomizers import draw
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import to_buttons
from tetrace.runtime.stepper import stepper_of

WELL = ["#########."] * 4
GAP = ["###....###"]  # a flat I fills it as it spawns
SLOT = ["##........", "#...######", "##.#######"]  # for a T, nub down


def new(variant, pieces="T", **given):
    """A game whose last named piece goes on coming."""
    return tetrace.new(variant, pieces=pieces + pieces[-1] * 99, **given)


def frames(script):
    """`L*3 . A`: letters for each frame, with repeats."""
    runs = (word.partition("*") for word in script.split())
    return [keys for keys, _, count in runs for _ in range(int(count or 1))]


def play(game, script):
    game.run(frames(script))
    return game


def watch(game, script, field):
    """The frames on which a field of the state changes."""
    history = list(stepper_of(game).record(to_buttons(frames(script))))
    return [n for now, was in history for n in now["frame"][now[field] != was[field]].tolist()]


def place(game):
    return tuple(stepper_of(game).get(name) for name in ("turn", "x", "y"))


def cells(game):
    return board.cells_of(stepper_of(game).rules[0], stepper_of(game).get("piece"), *place(game))


def picture(game):
    return ["".join(".#"[cell] for cell in row) for row in game.board.tolist() if any(row)]


def dealt(variant, count, **given):
    game = tetrace.new(variant, **given)
    s, r = stepper_of(game).states[0], stepper_of(game).rules[0]
    return game.piece + game.next + "".join(PIECES[draw(s, r)] for _ in range(count - 2)), s
