"""What a search can aim at."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from tetrace.engine.compile.records import LONG, Records
from tetrace.engine.parts.buttons import Buttons, input_frames
from tetrace.errors import TetraceError, quote, require_int
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper

MAXOUT = 999_999
CRASH = "crash"
CLOCKS = ("goal", "input")
MOST_LINES = 10_000
_GOAL = re.compile(r"(lines|score)\s*[=: ]\s*([0-9][0-9,_]{0,24})")


@dataclass(frozen=True)
class Goal:
    """A score to reach or a count of rows cleared, as the game's state has them; or a crash.

    With `by_input` the clock stops at the last input, and not when the goal is met.
    """

    name: str
    score: int = LONG
    rows: int = LONG
    by_input: bool = False

    @property
    def crash(self) -> bool:
        return self.name == CRASH

    def holds(self, states: Records) -> Any:
        """For each state, whether the goal is met."""
        crashed = (states["crash"] > 0) & self.crash
        return (states["score"] >= self.score) | (states["rows_cleared"] >= self.rows) | crashed

    def reading(self, buttons: Buttons) -> tuple[int, int]:
        """Both clocks for buttons that end at the goal, the one that counts first."""
        clocks = len(buttons), input_frames(buttons)
        return clocks[::-1] if self.by_input else clocks

    def cut(self, stepper: Stepper, states: Records, buttons: Buttons) -> Buttons | None:
        """These buttons, and then idle frames, up to the frame on which they meet the goal."""
        history = stepper.preview(states, buttons)
        for frame in np.flatnonzero(self.holds(history))[:1]:
            return buttons[: frame + 1]
        end = history[-1:] if len(buttons) else states
        idle = stepper.until(end, lambda _: 0, lambda after: self.holds(after) | after["over"])
        if idle is None or not self.holds(idle[0])[0] or idle[0]["ran_out"][0]:
            return None
        return np.concatenate([buttons, np.zeros(idle[1], np.uint8)])

    def replay(self, stepper: Stepper, buttons: Buttons) -> Buttons | None:
        """Play `buttons`, which must meet the goal on their last frame, and any wait for a win.

        None if an overrun spoils them: a search that begins on a low level counts no cycles.
        """
        foreseen = stepper.get("timed")
        stepper.run(buttons[:-1])
        early = self.holds(stepper.states)[0]
        stepper.run(buttons[-1:])
        if early or not self.holds(stepper.states)[0]:
            if stepper.get("timed") and not foreseen:
                return None
            raise TetraceError(f"the search's way to {self.name} did not replay: please report it")
        if self.name != "b-type":
            return buttons
        twin = stepper.copy()
        twin.run(np.zeros(playback.RUN_OUT_HORIZON, np.uint8))
        wins = [each.frame for each in twin.events[len(stepper.events) - 1 :] if each.kind == "won"]
        if not wins:
            raise TetraceError("this game is not won when its lines reach 0: try lines=N")
        idle = np.zeros(max(wins[0] - stepper.last_row, 0), np.uint8)
        stepper.run(idle)
        return np.concatenate([buttons, idle])


def goal_name(goal: object, also: tuple[str, ...] = (CRASH,)) -> str:
    """The one spelling of a goal. Those in `also` have no other."""
    text = goal.strip().lower() if isinstance(goal, str) else ""
    if text in also:
        return text
    if text.replace("-", "") in ("maxout", "btype"):
        return "maxout" if text[0] == "m" else "b-type"
    if match := _GOAL.fullmatch(text):
        number = int(re.sub("[,_]", "", match[2]))
        return (
            f"{match[1]}={require_int(match[1], number, 1, MOST_LINES if text[0] == 'l' else LONG)}"
        )
    names = ", ".join(("maxout", "b-type", *also))
    raise TetraceError(f"the goal {quote(goal)} is none of {names}, lines=N and score=N")


def goal_from(name: str, s: Any, r: Any, by_input: bool) -> Goal:
    """The goal in terms of the state `s`, in which the search begins."""
    kind, _, number = name.partition("=")
    if kind == CRASH:
        return Goal(name, by_input=by_input)
    if kind in ("lines", "b-type"):
        rows = int(number or s.lines)
        if not rows:
            raise TetraceError("b-type needs a game that counts its lines down to 0")
        return Goal(name, rows=int(s.rows_cleared) + rows, by_input=by_input)
    score = int(number or MAXOUT)
    if score > r.highest_score:
        raise TetraceError(f"this game's score stops at {int(r.highest_score):,}")
    if s.score >= score:
        raise TetraceError(f"the score is already {int(s.score):,}")
    return Goal(name, score=score, by_input=by_input)
