"""The eight jumps through tables that end a frame of play, and the crash.

A jump keeps its target in the bytes that the tick also uses, so for 25 of its 60 cycles a tick
wipes out all or half of the address.
"""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.nes.cycles.clock import frame_length
from tetrace.engine.machines.nes.cycles.rounds import idle_rounds_cost
from tetrace.engine.machines.nes.cycles.state import CRASH, CRASHED, JUMP, STALE_SCORE
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import State

JUMP_CYCLES = 60
CHECKPOINTS = (25, 32, 35, 44, 49, 52, 55, JUMP_CYCLES)  # from a jump's start; and its end
# Where a hit at each sends the processor: nowhere wrong, to a wrong place in the program, or into
# the game's variables, at their start or part of the way in.
KINDS = (None, "stray", "zero", "low", None, "low", "zero")
HARMLESS = tuple(kind is None for kind in KINDS)
STRAY = KINDS.index("stray")


@inner
def begin_jump(s: State, r: Rules, number: int) -> None:
    """Go to the jump's first checkpoint, or if the tick is far off to the last one of its pair."""
    s.stage, s.jump, s.place = JUMP, number, 0
    if number % 2 and s.cycles + 2 * JUMP_CYCLES < frame_length(s, r):
        s.cycles += JUMP_CYCLES
        s.jump, s.place = number + 1, len(HARMLESS) - 1
    s.cycles += CHECKPOINTS[at(s.place)]


@inner
def detour_cost(s: State, r: Rules) -> int:
    """The time that a stray jump takes to find its way back, or -1 if it never does."""
    if s.jump == 6:
        return 9928  # it spoils the picture
    if s.jump == 2:
        return 37 if not r.pal else 52 if (s.new_digits >> 16) < 0x12 else 1785
    if s.jump % 2 and r.pal:
        s.stale |= STALE_SCORE
        return 20 + idle_rounds_cost(s, r) + 17
    return -1


@inner
def carry_on_jump(s: State, r: Rules, hit: bool) -> bool:
    """Go on from a checkpoint. Gives whether that has finished a pair of jumps."""
    place, number = at(min(s.place, len(HARMLESS) - 1)), wide(s.jump)
    if hit and not HARMLESS[place]:
        detour = detour_cost(s, r) if place == STRAY else -1
        if detour < 0:
            s.stage, s.outcome = CRASHED, CRASH  # quirk: crash
            return False
        s.cycles += JUMP_CYCLES - CHECKPOINTS[STRAY] + detour
        begin_jump(s, r, (number - 1) | 1)
        return False
    s.cycles += CHECKPOINTS[at(place + 1)] - CHECKPOINTS[place]
    s.place = place + 1
    if s.place < len(HARMLESS):
        return False
    if number % 2:
        begin_jump(s, r, number + 1)
    return number % 2 == 0
