"""The 16-bit LFSR (linear-feedback shift register), and the pieces that come from it."""

import numpy as np

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import State
from tetrace.engine.parts.supply import PIECE_LIST, take

# Each piece's place in the program's table of orientations. The second try adds the last piece's,
# which is why the odds of the next piece depend on it.
OFFSETS = np.array([2, 7, 8, 10, 11, 14, 18, 0])
NO_PIECE = 7
LFSR_PERIOD = 32_767


@inner
def lfsr_step(register: int) -> int:
    """The LFSR after one step."""
    bits = wide(register)
    return (bits >> 1) | ((((bits >> 1) ^ (bits >> 9)) & 1) << 15)


@inner
def draw_digit(s: State) -> int:
    """Step until the LFSR shows a number below ten."""
    s.rng = lfsr_step(s.rng)
    while ((s.rng >> 8) & 15) >= 10:
        s.rng = lfsr_step(s.rng)
    return (s.rng >> 8) & 15


@inner
def pick(register: int, count: int, previous_offset: int) -> tuple[int, int]:
    """The piece for this register and count, and the register afterwards."""
    bits = wide(register)
    piece = ((bits >> 8) + count) & 7
    if rarely(piece == NO_PIECE or OFFSETS[at(piece)] == previous_offset):
        bits = lfsr_step(bits)
        piece = (((bits >> 8) & 7) + previous_offset) % 7
    return piece, bits


@inner
def choose_piece(s: State, r: Rules) -> int:
    """The next piece: the demo's, a supplied one, a TetrisGYM seed's or the game's own."""
    if rarely(s.in_demo):
        piece = wide(r.demo_pieces[at(s.demo_piece)])
        s.demo_piece = (s.demo_piece + 1) & 255
        return piece
    s.spawn_count = (s.spawn_count + 1) & 255
    if r.supplied[PIECE_LIST]:
        piece = take(s, r, PIECE_LIST)
    elif r.gym_seed:
        # TetrisGYM steps an LFSR of its own a fixed number of times, so timing has no effect.
        for _ in range((((r.gym_seed >> 4) - 1) & 15) + 4):
            s.gym_rng = lfsr_step(s.gym_rng)
        s.gym_count = (s.gym_count + 1) & 255
        piece, s.gym_rng = pick(s.gym_rng, s.gym_count, s.previous_offset)
    else:
        piece, s.rng = pick(s.rng, s.spawn_count, s.previous_offset)
    s.previous_offset = OFFSETS[at(piece)]
    return piece
