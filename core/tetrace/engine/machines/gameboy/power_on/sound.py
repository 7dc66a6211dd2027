"""The sound routine, called once a frame. It makes no sound here: only its cycles count.

It plays a tune and up to three effects, one of each kind. The game leaves requests for it, and a
later request of a kind replaces an earlier one.
"""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.machines.gameboy.power_on import effects
from tetrace.engine.machines.gameboy.power_on.rules import (
    FIRST_DANCE,
    NEXT_LINE,
    TUNE_A,
    TUNE_C,
    TUNE_CYCLES,
    TUNE_ENDS,
    Rules,
)
from tetrace.engine.machines.gameboy.power_on.state import (
    EFFECT_KINDS,
    LONGEST_JINGLE,
    NOISE,
    PULSE,
    STOP_TUNE,
    WAVE,
    State,
)
from tetrace.engine.machines.gameboy.rules import VERSION_1_0
from tetrace.engine.machines.gameboy.state import MUSIC_OFF

# Cycles. A pair is for versions 1.1 and 1.0.
CALL, UNPAUSING, IN_DEMO = 492, 8, 64
PAUSING, BETWEEN_NOTES = 1680, 432
JINGLE_NOTES, NOTE_CALLS = (656, 660, 688, 452), 8  # the last goes on for as long as the pause
NO_EFFECT = (80, 80, 128)  # by kind
REFUSED_BY_FANFARE, REFUSED_BY_LEVEL_UP, REFUSED_BY_TETRIS = 292, 364, (436, 364)
WAVE_ENDS_IN_TUNE_A = (4, 0)
NO_TUNE, STOPPING = 136, 492
MIX_NOTHING, MIX_MONO, MIX_STEREO, MIX_AN_EFFECT = 80, 140, 204, 12
# Version 1.0's tune A changes speakers at intervals.
PAN_CALLS, PAN = 24, (304, 316)
UNPANNED, UNPANNED_NOISE, UNPANNED_WAVE = 200, 208, 236


@inner
def request_music(s: State) -> None:
    """Ask for the tune that the menu has chosen."""
    s.tune_request = STOP_TUNE if s.music == MUSIC_OFF else TUNE_A + s.music


@inner
def end_effects(s: State) -> None:
    for kind in range(EFFECT_KINDS):
        s.effects[kind] = s.voices_taken[kind] = 0


@inner
def silence(s: State) -> None:
    """End the tune and the effects. Requests stay."""
    s.tune = 0
    end_effects(s)


@inner
def drop_requests(s: State) -> None:
    s.tune_request = 0
    for kind in range(EFFECT_KINDS):
        s.effect_requests[kind] = 0


@inner
def take_voices(s: State, kind: int, taken: int) -> None:
    """Keep the tune off an effect's voices, or give them back. A wave effect uses them all."""
    for each in range(EFFECT_KINDS):
        if each == kind or kind == WAVE:
            s.voices_taken[each] = taken


@inner
def refusal_cycles(s: State, r: Rules, effect: int) -> int:
    """What it costs to refuse a lesser effect while a greater one plays; 0 if it may start."""
    if not effects.SHIFT <= effect <= effects.CLEAR:
        return 0
    if s.effects[WAVE] == effects.FANFARE:
        return REFUSED_BY_FANFARE
    if s.effects[PULSE] == effects.LEVEL_UP:
        return REFUSED_BY_LEVEL_UP
    return REFUSED_BY_TETRIS[at(r.program_version)] if s.effects[PULSE] == effects.TETRIS else 0


@inner
def play_effect(s: State, r: Rules, kind: int) -> int:
    """Start the requested effect of one kind, or go on with the present one. Returns cycles."""
    effect = wide(s.effect_requests[kind])
    if effect:
        take_voices(s, kind, 1)
        refusal = refusal_cycles(s, r, effect)
        if refusal:
            return refusal
        s.effects[kind], s.effect_calls[kind] = effect, 0
        return wide(r.effect_cycles[effect, 0])
    effect = wide(s.effects[kind])
    if not effect:
        return NO_EFFECT[kind]
    call = s.effect_calls[kind] = min(s.effect_calls[kind] + 1, r.effect_lengths[effect])
    cycles = wide(r.effect_cycles[effect, call])
    if call == r.effect_lengths[effect]:
        s.effects[kind] = 0
        take_voices(s, kind, 0)
        if effect == effects.TETRIS:
            s.effect_requests[WAVE] = effects.FANFARE
        if kind == WAVE and s.tune == TUNE_A:
            cycles += WAVE_ENDS_IN_TUNE_A[at(r.program_version)]
    return cycles


@inner
def play_tune(s: State, r: Rules) -> int:
    """Returns cycles."""
    if s.tune_request == STOP_TUNE:
        silence(s)
        return STOPPING
    if s.tune_request:
        s.tune, s.tune_line, s.tune_calls = s.tune_request, r.first_lines[at(s.tune_request)], 0
    if not s.tune:
        return NO_TUNE
    line = at(s.tune_line)
    cycles = wide(r.tunes[line, TUNE_CYCLES])
    for kind in range(EFFECT_KINDS):
        cycles += s.voices_taken[kind] * r.tunes[line, kind]
    s.tune_calls += 1
    if r.tunes[line, NEXT_LINE] == TUNE_ENDS:
        silence(s)
    else:
        s.tune_line = r.tunes[line, NEXT_LINE]
    return cycles


@inner
def mixing_cycles(s: State, r: Rules) -> int:
    """The time taken to send the voices to the left and right speakers."""
    for_effects = MIX_AN_EFFECT * (wide(s.effects[WAVE] != 0) + wide(s.effects[NOISE] != 0))
    if not s.tune:
        return MIX_NOTHING
    if s.tune == TUNE_A and r.program_version == VERSION_1_0:
        if s.tune_calls % PAN_CALLS == 0:
            return PAN[(s.tune_calls // PAN_CALLS) & 1] + for_effects
        if s.effects[NOISE]:
            return UNPANNED_NOISE
        return UNPANNED_WAVE if s.effects[WAVE] else UNPANNED
    return MIX_MONO if s.tune <= TUNE_C or s.tune == FIRST_DANCE else MIX_STEREO + for_effects


@inner
def play_jingle(s: State) -> int:
    """A call during a pause, in which the tune keeps its place. Returns cycles."""
    call = wide(s.jingle)
    s.jingle = min(call + 1, LONGEST_JINGLE)
    if not call:
        end_effects(s)
        return PAUSING
    return BETWEEN_NOTES if call % NOTE_CALLS else JINGLE_NOTES[call // NOTE_CALLS - 1]


@seldom
def run_sound(s: State, r: Rules) -> int:
    """One call, which uses up or drops every request. Returns its cycles."""
    if s.paused:  # quirk: paused-win (a pause outlasts the game, so the dancers' tune never plays)
        cycles = play_jingle(s)
    else:
        cycles = CALL + (UNPAUSING if s.jingle else 0)
        s.jingle = 0
        if s.demo:
            cycles += IN_DEMO
            drop_requests(s)
        for kind in range(EFFECT_KINDS):
            cycles += play_effect(s, r, kind)
        cycles += play_tune(s, r)
        cycles += mixing_cycles(s, r)
    drop_requests(s)
    return cycles
