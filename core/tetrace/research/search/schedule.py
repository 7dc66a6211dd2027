"""How wide each pass of a search is."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from tetrace.engine.buttons import Buttons
from tetrace.engine.records import LONG
from tetrace.research.search.beam import Beam

FIRST_WIDTH = 32
MAX_WIDTH = 1 << 17


class Schedule:
    """Passes that double in width."""

    def __init__(self, beams: list[Beam], width: int | None, deadline: float) -> None:
        self.beams, self.width, self.deadline = beams, width, deadline

    def run(self, pool: Executor, show: Callable[[float], None]) -> Iterator[tuple[Buttons, int]]:
        """Each way that beats the ones before it, with the width that found it."""
        began, best, width = time.monotonic(), LONG, min(FIRST_WIDTH, self.width or LONG)

        def report(_: float) -> bool:
            show((time.monotonic() - began) / (self.deadline - began))
            return time.monotonic() < self.deadline

        while report(0) and width <= (self.width or MAX_WIDTH):
            lengths = {}
            for beam in self.beams:
                buttons = beam.run(width, pool, report)
                if buttons is not None:
                    lengths[beam] = len(buttons)
                    if len(buttons) < best:
                        best = len(buttons)
                        yield buttons, width
            if lengths:
                self.beams = [min(lengths, key=lengths.__getitem__)]
            width *= 2
