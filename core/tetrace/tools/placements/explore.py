"""One layer of the breadth-first search over frames, compiled."""

from typing import Annotated, Any, Protocol

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Int, Records
from tetrace.engine.finder.limits import BEAT, SHIFTS, waited
from tetrace.engine.parts.buttons import DIRECTIONS, START
from tetrace.engine.run.trials import IN_PLAY, SPOT_MASK, mixed

ROW_AGES = 6  # a thinned search tells apart the first frames that a piece spends in a row
# Of equally fast ways, that with few shifts and turns, made early, leaves the most room for error.
PRESS_COST, DROP_COST = 64, 8


class Branch(Protocol):
    """One frame's buttons after a state of the search, and the player's hands afterwards."""

    parent: int
    spot: int  # of the parent; 0 if it has no piece in play
    cost: Annotated[int, Int(bits=16)]  # of two equally fast ways, the cheaper is easier to read
    keys: Annotated[int, Int(bits=16)]
    unchanged: Annotated[int, Int(bits=16)]  # `keys` are the parent's
    age: Annotated[int, Int(bits=16)]  # the parent's frames in its row
    let_go: Annotated[int, Int(bits=16)]  # buttons that must be up on the next frame
    spent: Annotated[int, Int(bits=16)]  # buttons that may not be pressed again
    pad_wait: Annotated[int, Int(bits=16)]  # beats until the D-pad's thumb can press
    face_wait: Annotated[int, Int(bits=16)]  # and the other one
    reacting: Annotated[int, Int(bits=16)]  # frames of play until the buttons can change


class Search(Protocol):
    """The player's limits, and how the search stands."""

    tap_beats: int  # beats between two presses of one thumb
    single_use: int  # buttons that may be pressed once
    tapped: int  # buttons that are never kept down
    tapped_in_play: int  # and those that are not, if they were pressed with the piece in play
    drops: int  # the buttons that drop the piece
    layer: int
    entries: int  # in the table of states
    thinned: int  # whether states that look alike are treated as one
    crowded: int  # whether a layer has overflowed


@inner
def no_later(wait: int, other: int) -> bool:
    """Whether a thumb with this wait can make every run of taps that one with the other can.

    A wait that ends inside a frame carries the rest of that frame over to the next tap. A thumb
    that was ready a frame before has nothing to carry over, so its shorter wait is no better.
    """
    same_frame = (wait + BEAT - 1) // BEAT == (other + BEAT - 1) // BEAT
    return wait <= other and (same_frame or other % BEAT == 0)


@inner
def is_new(seen: Any, fingerprint: int, hands: Branch, search: Search) -> bool:
    """Enter a state in the table, unless it has been reached with hands that are as free.

    The caller keeps the table from filling up.
    """
    key, last = fingerprint | 1, len(seen) - 1
    barred = wide(hands.let_go) | (wide(hands.spent) << 8)
    pad, face = wide(hands.pad_wait) + BEAT, wide(hands.face_wait) + BEAT
    slot = (fingerprint >> 8) & last
    while seen[slot, 0]:
        then = seen[slot, 1]
        as_soon = no_later((then >> 16) & 0xFFFF, pad) and no_later(then >> 32, face)
        if seen[slot, 0] == key and as_soon and not (then & 0xFFFF & ~barred):
            return False
        slot = (slot + 1) & last
    seen[slot, 0], seen[slot, 1] = key, barred | (pad << 16) | (face << 32)
    search.entries += 1
    return True


@inner
def branch_out(before: Branch, keys: int, in_play: bool, search: Search, after: Branch) -> bool:
    """Fill in the hands and the cost after one frame of `keys`. Returns whether they may be."""
    pressed = keys & ~wide(before.keys)
    pad, face = pressed & DIRECTIONS, pressed & ~DIRECTIONS
    if not before.reacting and (keys & before.let_go or pressed & before.spent):
        return False
    if (pressed & START) and not in_play:  # a pause between pieces gains no placement
        return False
    if (pad and before.pad_wait > 0) or (face and before.face_wait > 0):
        return False
    after.keys, after.unchanged = keys, keys == before.keys
    after.let_go = keys & search.tapped | (pressed & search.tapped_in_play if in_play else 0)
    after.spent = before.spent | pressed & search.single_use
    after.pad_wait = waited(wide(before.pad_wait), pad, wide(search.tap_beats))
    after.face_wait = waited(wide(before.face_wait), face, wide(search.tap_beats))
    after.reacting = max(wide(before.reacting) - (1 if in_play else 0), 0)
    effort = (DROP_COST if pressed & search.drops else 0) + (1 if keys & SHIFTS else 0)
    for press in (pad & ~search.drops, face & ~search.drops):
        effort += PRESS_COST + 2 * min(wide(search.layer), PRESS_COST) if press else 0
    after.cost = min(wide(before.cost) + effort, 0x7FFF)
    return True


@kernel
def admit(
    states: Records,
    searches: Records,
    branches: Records,
    outcomes: Records,
    order: Any,
    choices: Any,
    seen: Any,
    kept: Any,
    following: Records,
) -> tuple[int, int]:
    """Keep the branches that led to something new, and list the branches after them.

    Returns how many of `kept` and of `following` it filled. `states` only names the machine.
    """
    search = searches[0]
    count = filled = 0
    for index in order:
        branch, outcome = branches[index], outcomes[index]
        in_play = outcome.status == IN_PLAY
        if outcome.status > IN_PLAY or (branch.spot != 0 and not in_play):
            continue
        if count == len(kept) or filled + len(choices) > len(following):
            search.crowded = 1
            break
        held = wide(branch.keys) & ~wide(branch.let_go)
        fingerprint = mixed(outcome.main, held)
        if held & (SHIFTS | ~DIRECTIONS) or not in_play:
            fingerprint = mixed(fingerprint, outcome.das)
        if branch.reacting or not in_play:  # such a wait may hang on a field that is ignored
            fingerprint = mixed(fingerprint, search.layer + 1)
        same_row = ((outcome.spot ^ branch.spot) & SPOT_MASK) == 0
        age = min(wide(branch.age) + 1, ROW_AGES) if same_row else 0
        if search.thinned and in_play and not branch.reacting:
            likeness = mixed(mixed(age, wide(outcome.spot) << 8), held)
            only_waited = branch.unchanged != 0 and outcome.spot == branch.spot
            if not is_new(seen, likeness, branch, search) and not only_waited:
                continue
        if not is_new(seen, fingerprint, branch, search):
            continue
        for choice in range(1 if branch.reacting else len(choices)):
            keys = wide(branch.keys) if branch.reacting else wide(choices[choice])
            after = following[filled]
            if branch_out(branch, keys, in_play, search, after):
                after.parent, after.spot, after.age = count, outcome.spot if in_play else 0, age
                filled += 1
        kept[count] = index
        count += 1
    return count, filled
