"""Which beam runs next, and how wide.

Narrow trials give a first answer, teach the judges, and pick a plan. Each wide pass then begins
from what the trials left, so its result depends on its width, and not on the clock.
"""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from tetrace.engine.buttons import Buttons
from tetrace.research.search.beam import Beam

TRIAL_WIDTHS = (32, 128, 512)
MAX_WIDTH = 1 << 18
CLOSE = 1.03  # a plan this much slower than the best has another trial
GROWTH = 5  # from one wide pass to the next
SAFETY = 0.88  # the share of the time left that the last pass is meant to take


class Schedule:
    """The passes of one search: up to `width` if there is one, or else to fill the time."""

    def __init__(
        self, width: int | None, deadline: float, pool: Executor, show: Callable[[float], None]
    ) -> None:
        self.width, self.deadline, self.pool, self.show = width, deadline, pool, show
        self.began = time.monotonic()
        self.pace = math.inf  # seconds for each node of width

    def passes(self, beams: list[Beam]) -> Iterator[tuple[Buttons, int]]:
        """Each way that is found, with the width that found it."""
        width = 0
        for trial in TRIAL_WIDTHS:
            if width == self.width:
                return
            width, lengths = min(trial, self.width or trial), {}
            for beam in beams:
                if (buttons := self._run(beam, width)) is not None:
                    lengths[beam] = len(buttons)
                    yield buttons, width
            if lengths:
                bar = CLOSE * min(lengths.values())
                unproven = [beam for beam in beams if beam.staged and beam not in lengths]
                beams = [b for b in sorted(lengths, key=lengths.__getitem__) if lengths[b] <= bar]
                beams = beams[:1] if trial == TRIAL_WIDTHS[-1] else beams + unproven
        while (wider := self._wider(width, len(beams))) > width:
            width = wider
            for beam in beams:
                if (buttons := self._run(beam.copy(), width)) is not None:
                    yield buttons, width

    def _wider(self, width: int, beams: int) -> int:
        if self.width:
            return self.width
        most = SAFETY * (self.deadline - time.monotonic()) / (self.pace * beams)
        if most >= GROWTH**2 * width / 2:
            most = min(most / (GROWTH + 1), GROWTH * width)
        return min(int(most), MAX_WIDTH)

    def _run(self, beam: Beam, width: int) -> Buttons | None:
        def report(done: float) -> bool:
            now = time.monotonic()
            spent = (now - self.began) / (self.deadline - self.began)
            self.show(min(max(spent, done if width == self.width else 0), 1))
            return now < self.deadline

        began = time.monotonic()
        buttons = beam.run(width, self.pool, report)
        self.pace = max(time.monotonic() - began, 1e-3) / width
        return buttons
