"""Which beam runs next, and how wide.

Narrow trials give a first answer, train the evaluators, and pick a plan. Each later pass begins
from what the trials left, so its result depends on its width and not on the clock. They widen
slowly: past a few thousand nodes, another try at the pieces gains more than a wider beam.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from tetrace.engine.parts.buttons import Buttons
from tetrace.tools.search.beam import Beam

TRIAL_WIDTHS = (32, 128, 512)
FIRST_WIDE = 2000
GROWTH = 1.08  # from one wide pass to the next
MAX_WIDTH = 1 << 17
CLOSE = 1.03  # a plan this much slower than the best has another trial


class Schedule:
    """The passes of one search: the trials, and then one of `width` or as many as time allows."""

    def __init__(
        self, width: int | None, deadline: float, pool: Executor, show: Callable[[float], None]
    ) -> None:
        self.width, self.deadline, self.pool, self.show = width, deadline, pool, show
        self.began = time.monotonic()

    def passes(self, beams: list[Beam]) -> Iterator[tuple[Buttons, int]]:
        """Each way that is found, with the width that found it."""
        for trial in TRIAL_WIDTHS:
            width, lengths = min(trial, self.width or trial), {}
            for beam in beams:
                if (buttons := self._run(beam, width)) is not None:
                    lengths[beam] = len(buttons)
                    yield buttons, width
            if width == self.width:
                return
            if lengths:
                bar = CLOSE * min(lengths.values())
                unproven = [beam for beam in beams if beam.staged and beam not in lengths]
                beams = [b for b in sorted(lengths, key=lengths.__getitem__) if lengths[b] <= bar]
                beams = beams[:1] if trial == TRIAL_WIDTHS[-1] else unproven + beams
        for width in self._wide():
            for beam in beams:
                if (buttons := self._run(beam.twin(width), width)) is not None:
                    yield buttons, width

    def _wide(self) -> Iterator[int]:
        width = self.width or FIRST_WIDE
        while width <= MAX_WIDTH and time.monotonic() < self.deadline:
            yield width
            if self.width:
                return
            width = round(width * GROWTH)

    def _run(self, beam: Beam, width: int) -> Buttons | None:
        def report(done: float) -> bool:
            now = time.monotonic()
            spent = (now - self.began) / (self.deadline - self.began)
            self.show(min(max(spent, done if width == self.width else 0), 1))
            return now < self.deadline

        return beam.run(width, self.pool, report)
