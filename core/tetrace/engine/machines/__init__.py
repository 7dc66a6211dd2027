"""The machines: one folder and one frame order each. They never import one another."""

import importlib

from tetrace.engine.contract.machine import Machine
from tetrace.errors import unknown

NAMES = (
    "nes",
    "general",
    "gameboy",
    "bps",
    "new_tetris",
    "blox",
    "friends",
    "electronika",
)  # fmt: skip


def load(name: str) -> Machine:
    """The machine in the folder of this name."""
    if name not in NAMES:
        raise unknown("machine", name, NAMES)
    machine: Machine = importlib.import_module(f"{__name__}.{name}").MACHINE
    return machine
