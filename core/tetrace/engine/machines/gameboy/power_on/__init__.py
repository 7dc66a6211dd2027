"""The Game Boy from power-on: every one-player screen, and a count of every processor cycle.

The divider that picks pieces counts cycles, so with an exact count the buttons alone decide the
game. This is a machine of its own, with a larger state, so that games that start in play pay
nothing for it. It has no rules of play: it calls those of the folder above, and adds up what they
cost. The costs are Gambatte's, as measured on the original programs.
"""

from dataclasses import replace

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.gameboy.power_on import frame, look, rules, state, trace, traits
from tetrace.engine.machines.gameboy.power_on.motion import motion


def machine(in_play: Machine) -> Machine:
    """The machine for games from power-on, given the one for games that start in play."""
    return replace(
        in_play,
        name="gameboy.power_on",
        state=state.State,
        rules=rules.Rules,
        derive=rules.derive,
        switch_on=frame.switch_on,
        start=frame.start,
        step=frame.step,
        motion=motion,
        columns=trace.columns,
        scene=look.scene,
        traits=traits.TRAITS,
        restore=None,
        check=trace.check,
        seconds=trace.seconds,
    )
