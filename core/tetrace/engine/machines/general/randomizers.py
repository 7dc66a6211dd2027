"""Choosing pieces. No choice depends on play, so a picture can draw ahead for its previews."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import I, J, L, O, S, T, Z
from tetrace.engine.machines.general.choices import (
    Randomizer,
)
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.state import DX_REPEATS, NO_PIECE, State
from tetrace.engine.parts import rng
from tetrace.engine.parts.supply import PIECE_LIST, take

KINDS = 7
SEGA_ORDER = (I, Z, S, O, T, L, J)
SEGA_RESTART = 0x2A6D365A  # stands in for a state of 0
SEGA_FACTOR = 41
HALF = 0xFFFF
WEIGHTED = (Randomizer.BAG.value, Randomizer.BAG_OF_8.value, Randomizer.BY_ABSENCE.value)
DX_ORDER = (I, T, Z, S, J, L, O)
IBM_PC_ORDER = (O, S, Z, I, L, T, J)
IBM_PC_FACTOR, IBM_PC_INCREMENT = 129, 0x361962E9


@inner
def sega_step(state: int) -> int:
    """The state after one draw. Its upper half is the draw."""
    product = (wide(state) if state else SEGA_RESTART) * SEGA_FACTOR & rng.MASK
    return (((product >> 16) + product) & HALF) << 16 | product & HALF


@inner
def seed_rng(s: State, r: Rules, seed: int) -> None:
    """Set the generators up."""
    s.rng = rng.scramble(seed)
    s.garbage_rng = s.rng ^ rng.MASK
    if r.randomizer == Randomizer.SEGA:
        s.rng = seed if seed else r.power_on_seed
        if r.seed_spliced:
            s.rng = s.rng & ~HALF | sega_step(s.rng) >> 16
    elif r.randomizer == Randomizer.IBM_PC:
        s.rng = seed
    s.origin, s.last_drawn = s.rng, NO_PIECE


@inner
def draw_weighted(s: State, r: Rules, bits: int) -> int:
    """From a bag, where a weight is what is left of a piece; or by how long each has been away."""
    total = 0
    for piece in range(KINDS):
        total += wide(s.weights[piece])
    if total == 0:
        each = KINDS - 1 if r.randomizer == Randomizer.BY_ABSENCE else max(wide(r.bag_copies), 1)
        total = each * KINDS
        for piece in range(KINDS):
            s.weights[piece] = each
        if r.randomizer == Randomizer.BAG_OF_8:
            s.weights[at(rng.randrange(bits, KINDS))] += 1
            total += 1
    lot, chosen = bits * total >> 32, 0
    for piece in range(KINDS - 1):  # with no branch, which would be guessed wrong
        lot -= wide(s.weights[piece])
        chosen += 1 + (lot >> 63)
    if r.randomizer != Randomizer.BY_ABSENCE:
        s.weights[at(chosen)] -= 1
    else:
        for piece in range(KINDS):
            s.weights[piece] += 1 if s.weights[piece] < s.weights[at(chosen)] else 0
        s.weights[at(chosen)] = 0
    return chosen


@inner
def draw_sega(s: State, r: Rules) -> int:
    """From Sega's generator. Some games deal one stretch of it over and over."""
    if r.sequence_length:
        if s.drawn >= r.sequence_length:
            s.rng, s.drawn = s.origin, 0
        s.drawn += 1
    s.rng = sega_step(s.rng)
    number = (s.rng >> 16) % r.draw_range
    piece = SEGA_ORDER[at(number % KINDS)]
    return I if 0 < r.i_from_draw <= number and piece in (S, Z) else piece


@inner
def restart_sequence(s: State, r: Rules) -> None:
    """Deal from the first of Sega's pieces again. A supplied list goes on."""
    if not r.supplied[PIECE_LIST]:
        s.rng, s.drawn = s.origin, 0
        s.next = draw_sega(s, r)


@inner
def dx_piece(s: State, roll: int) -> int:
    """Tetris DX's piece for a roll of 0 to 7, or NO_PIECE if it must roll again.

    A 7 stands for each piece in turn. A repeat is replaced by the piece whose number is the count
    of repeats, so the first always becomes a T.
    """
    piece = DX_ORDER[at((s.drawn if roll == KINDS else roll) % KINDS)]
    if piece != s.last_drawn:
        s.last_drawn, s.replaced = piece, 0
    else:
        s.replaced = (s.replaced + 1) % DX_REPEATS
        if not s.replaced:
            return NO_PIECE
        piece = DX_ORDER[at(s.replaced)]
    s.drawn = (s.drawn + 1) % KINDS
    return piece


@inner
def draw(s: State, r: Rules) -> int:
    """The piece that follows those drawn so far."""
    if r.supplied[PIECE_LIST]:
        return take(s, r, PIECE_LIST)
    if r.randomizer == Randomizer.SEGA:
        return draw_sega(s, r)
    if r.randomizer == Randomizer.IBM_PC:
        s.rng = (s.rng * IBM_PC_FACTOR + IBM_PC_INCREMENT) & rng.MASK
        return IBM_PC_ORDER[at((s.rng >> 17) % KINDS)]

    s.rng = rng.next_state(s.rng)
    bits = rng.scramble(s.rng)
    if r.randomizer == Randomizer.DX:  # a second roll is never refused
        piece = dx_piece(s, bits & 7)
        return piece if piece != NO_PIECE else dx_piece(s, (bits >> 3) & 7)
    if r.randomizer in WEIGHTED:
        return draw_weighted(s, r, bits)
    piece = bits * KINDS >> 32
    if r.randomizer == Randomizer.ONE_REROLL:  # the lowest bits are the first try, and 7 is a miss
        if (bits & 7) != NO_PIECE and (bits & 7) != s.last_drawn:
            piece = bits & 7
    elif r.randomizer == Randomizer.NEVER_THREE and s.repeated:
        piece = (s.last_drawn + 1 + (bits * (KINDS - 1) >> 32)) % KINDS
    s.repeated = 1 if piece == s.last_drawn else 0
    s.last_drawn = piece
    return piece
