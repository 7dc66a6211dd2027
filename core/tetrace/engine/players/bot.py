"""The bot: it picks the best straight drop that its hands can reach, and steers the piece there.

It checks the piece against its goal on every frame, so it needs to know nothing of a game's kicks,
stalls or auto-shift. It makes no tucks or spins, and does not use hold.
"""

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.contract.common import TURNS, Rules, State
from tetrace.engine.contract.machine import row_frames
from tetrace.engine.parts import rng
from tetrace.engine.parts.board import pose_fits
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.engine.players.judge import cost, stack_top
from tetrace.engine.players.records import TAP, Mind, Style

NO_PLAN = 1 << 60
LATE = 4000  # the cost of having to slide after landing, which only a lock delay allows
PATIENCE = 24  # taps; after these the goal is out of reach, and the piece is dropped as it is
LOOK_AHEAD = 6  # frames after a lock, by when the piece is a part of the board
RESTLESS = 1024  # frames with no piece, after which a screen must be waiting for a press


@inner
def turns_for(r: Rules, attempt: int) -> int:
    """The change of `turn` to consider first, second and so on: the fewest presses first."""
    if r.turn_up and r.turn_down:
        return (0, 1, -1, 2)[attempt]
    return attempt if r.turn_up else -attempt


@inner
def fall(s: State, r: Rules, pose: int, x: int, y: int, lowest: int) -> int:
    """The row that the pose falls to, going no lower than `lowest`."""
    while y < lowest and pose_fits(s, r, pose, x, y + 1):
        y += 1
    return y


@inner
def plan(s: State, r: Rules, style: Style, mind: Mind, piece: int, turn: int) -> None:
    """Set the goal for a piece at the place that `mind` remembers."""
    top, row_time = stack_top(s, r), row_frames(s, r) * 256
    best, start_x, start_y = NO_PLAN, wide(mind.spawn_x), wide(mind.spawn_y)
    mind.goal_mask, mind.goal_column = r.masks[at(piece * TURNS + turn)], -1
    for attempt in range(TURNS):
        change = turns_for(r, attempt)
        pose = piece * TURNS + ((turn + change) & 3)
        fresh = True
        for earlier in range(attempt):
            other = piece * TURNS + ((turn + turns_for(r, earlier)) & 3)
            fresh &= r.masks[at(other)] != r.masks[at(pose)]
        for side in range(2 if fresh else 0):
            x, y = start_x, max(start_y, wide(r.min_y[at(pose)]))
            taps, late = 0, False
            while pose_fits(s, r, pose, x, y):
                if taps or side == 0:
                    landing = fall(s, r, pose, x, max(y, top - 4 + r.min_y[at(pose)]), 1000)
                    mind.luck = rng.next_state(mind.luck)  # so that equal games still part
                    total = cost(s, r, style, top, pose, x, landing) + rng.randrange(mind.luck, 4)
                    total += LATE if late or landing - start_y < abs(change) - 1 else 0
                    if total < best:
                        best = total
                        mind.goal_mask, mind.goal_column = r.masks[at(pose)], x - r.min_x[at(pose)]
                        mind.turn_button = r.turn_up if change > 0 else r.turn_down
                spent = (taps + style.das) * style.shift_time + style.reaction * 256
                due = start_y + (spent + 256) // row_time if row_time else 1000
                y = fall(s, r, pose, x, y, due)
                late |= row_time != 0 and y < due
                x += 1 if side else -1
                taps += 1


@inner
def direction(mind: Mind, column: int) -> int:
    if mind.goal_column < 0 or column == mind.goal_column:
        return 0
    return LEFT if column > mind.goal_column else RIGHT


@inner
def steer(s: State, r: Rules, style: Style, mind: Mind) -> int:
    """The buttons that bring the piece nearer to its goal."""
    pose = at(s.piece * TURNS + s.turn)
    turn = wide(mind.turn_button) if r.masks[pose] != mind.goal_mask else 0
    column = s.x - r.min_x[pose]
    shift = direction(mind, column)
    if turn and (column <= 1 or s.x >= r.max_x[pose] - 1):
        shift = 0  # by a wall there may be no room to turn
    if mind.taps >= PATIENCE:
        turn = shift = 0
    held, tapped = (
        (shift, turn) if style.das and not (turn and r.hard_button) else (0, shift | turn)
    )
    if not shift | turn and style.drops:
        held, tapped = (0, wide(r.hard_button)) if r.hard_button else (wide(r.soft_button), 0)
    if mind.charge < TAP or s.buttons & tapped or not tapped:
        return held
    mind.charge -= TAP
    mind.taps += 1
    return held | tapped


@outlined
def bot_keys(s: State, r: Rules, style: Style, mind: Mind) -> int:
    """The bot's buttons for the coming frame."""
    mind.charge = min(mind.charge, TAP - 1) + style.charge_rate
    mind.idle = 0 if s.active else mind.idle % RESTLESS + 1
    new_piece = s.active != 0 and mind.planned_for != s.locks + 1
    # A DAS player holds the next piece's direction before it appears, and so keeps the charge.
    early = mind.idle == LOOK_AHEAD and style.das != 0 and not r.hard_button
    if new_piece:
        mind.planned_for, mind.spawn_x, mind.spawn_y = s.locks + 1, s.x, s.y
        mind.taps, mind.wait = 0, style.reaction
    if new_piece or early:
        piece, turn = (wide(s.piece), wide(s.turn)) if new_piece else (wide(s.next), 0)
        plan(s, r, style, mind, piece, turn)
        if early:
            mind.keys = direction(mind, mind.spawn_x - r.min_x[at(piece * TURNS)])
    if not s.active:
        return wide(r.turn_up | r.turn_down) if mind.idle == RESTLESS else wide(mind.keys)
    mind.keys = 0
    if mind.wait:
        mind.wait -= 1
        return 0
    return steer(s, r, style, mind)
