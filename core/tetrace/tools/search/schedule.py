"""Which beam runs next, and how wide.

Narrow trials give a first answer and pick a plan. Its passes then widen step by step, each with
what the ones before have learnt. The steps are fixed, so a result depends on the width that found
it, and not on the clock.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from tetrace.engine.parts.buttons import Buttons
from tetrace.tools.search.beam import MAX_WIDTH, Beam, Visitor

TRIAL_WIDTHS = (32, 128, 512)
GROWTH = 1.25  # from one later pass to the next
CLOSE = 1.03  # a plan this much slower than the best has another trial

Way = tuple[Buttons, int]  # buttons that end at the goal, and the width that found them


class Schedule:
    """The passes of one search: up to `width`, or as many as time allows."""

    def __init__(
        self, width: int | None, deadline: float, pool: Executor, show: Callable[[float], None]
    ) -> None:
        self.width, self.deadline, self.pool, self.show = width, deadline, pool, show
        self.began = time.monotonic()

    @property
    def time_left(self) -> bool:
        return time.monotonic() < self.deadline

    def widths(self) -> Iterator[int]:
        """Those of the passes, in order."""
        width, widest = 0, self.width or MAX_WIDTH
        while width < widest and self.time_left:
            width = next((each for each in TRIAL_WIDTHS if each > width), round(width * GROWTH))
            yield min(width, widest)

    def passes(self, beams: list[Beam], others: Callable[[], list[Beam]]) -> Iterator[Way]:
        """Each way that is found. The `others` join in if the first trial finds none."""
        for number, width in enumerate(self.widths()):
            clocks: dict[Beam, int] = {}
            for beam in beams:  # it may grow on the way
                if (buttons := self.run(beam, width)) is not None:
                    clocks[beam] = beam.goal.reading(buttons)[0]
                    yield buttons, width
                if not (number or clocks) and beam is beams[-1] and self.time_left:
                    beams += others()
                    others = list
            if clocks:
                bar = CLOSE * min(clocks.values())
                unproven = [beam for beam in beams if beam.staged and beam not in clocks]
                beams = [b for b in sorted(clocks, key=clocks.__getitem__) if clocks[b] <= bar]
                beams = beams[:1] if width >= TRIAL_WIDTHS[-1] else unproven + beams

    def run(self, beam: Beam, width: int, visit: Visitor | None = None) -> Buttons | None:
        """One pass, which ends early when time is up."""

        def report(done: float) -> bool:
            spent = (time.monotonic() - self.began) / (self.deadline - self.began)
            # The time up to the end of a pass is about in proportion to its width.
            share = width / self.width * (1 + (GROWTH - 1) * done) / GROWTH if self.width else 0
            self.show(min(max(spent, share), 1))
            return self.time_left

        return beam.run(width, self.pool, report, visit)
