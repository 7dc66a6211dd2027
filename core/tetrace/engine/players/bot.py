"""The bot: it picks the best straight drop that its hands can reach, and steers the piece there.

It checks the piece against its goal on every frame, so it needs to know nothing of a game's kicks
or stalls, and it runs on a GPU too. With tucks, weights or lookahead, the bot is a policy over the
finder's placements instead.
"""

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.contract.common import TURNS, Rules, State
from tetrace.engine.contract.machine import motion, row_frames
from tetrace.engine.finder.spots import stack_top
from tetrace.engine.parts import rng
from tetrace.engine.parts.board import fits, pose_fits
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.engine.players.evaluation import cost
from tetrace.engine.players.state import TAP, PlayerState, Strategy

NO_PLAN = 1 << 60
LATE = 4000  # the cost of having to slide after landing, which only a lock delay allows
MAX_TAPS = 24  # taps; after these the goal is out of reach, and the piece is dropped as it is
SETTLE_FRAMES = 6  # frames after a lock, by when the piece is a part of the board
IDLE_PRESS_FRAMES = 1024  # frames with no piece, after which a screen must be waiting for a press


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
def shift_time(s: State, strategy: Strategy, player: PlayerState, shifts: int, key: int) -> int:
    """The time before the frame of the next shift toward `key`, in 256ths of a frame."""
    if not player.das_wait:
        return (shifts + strategy.das) * strategy.shift_time + (strategy.reaction + 1) * 256
    if s.buttons & key or not s.active:  # held since before the piece came
        return (wide(player.das_wait) - 1 + shifts * player.das_repeat) * 256
    repeats = player.das_delay + (shifts - 1) * player.das_repeat if shifts else 0
    return (wide(strategy.reaction) + repeats) * 256


@outlined
def plan(
    s: State, r: Rules, strategy: Strategy, player: PlayerState, piece: int, turn: int
) -> None:
    """Set the goal for a piece at the place that `player` remembers."""
    top, row_time = stack_top(s, r), row_frames(s, r) * 256
    best, start_x, start_y = NO_PLAN, wide(player.spawn_x), wide(player.spawn_y)
    player.goal_mask, player.goal_column = r.masks[at(piece * TURNS + turn)], -1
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
                    player.rng = rng.next_state(player.rng)  # breaks ties, so that games differ
                    total = cost(s, r, strategy, top, pose, x, landing)
                    total += rng.randrange(player.rng, 4)
                    total += LATE if late or landing - start_y < abs(change) - 1 else 0
                    if total < best:
                        best, player.goal_mask = total, r.masks[at(pose)]
                        player.goal_column = x - r.min_x[at(pose)]
                        player.turn_button = r.turn_up if change > 0 else r.turn_down
                spent = shift_time(s, strategy, player, taps, RIGHT if side else LEFT)
                due = start_y + spent // row_time if row_time else 1000
                y = fall(s, r, pose, x, y, due)
                late |= row_time != 0 and y < due
                x += 1 if side else -1
                taps += 1


@inner
def direction(player: PlayerState, column: int) -> int:
    if player.goal_column < 0 or column == player.goal_column:
        return 0
    return LEFT if column > player.goal_column else RIGHT


@inner
def charging_keys(s: State, r: Rules) -> int:
    """For a piece in its column: a direction that charges DAS for the next one, and moves nothing.

    One that is blocked charges it at once. One that is held charges it until the frame of a repeat.
    """
    m = motion(s, r)
    if not m.das_kept or m.das_wait == 1:
        return 0
    for key, step in ((LEFT, -1), (RIGHT, 1)):
        if s.buttons & key:
            return key
        if not fits(s, r, wide(s.turn), s.x + step, wide(s.y)) and not s.buttons & (LEFT | RIGHT):
            return key
    return 0


@inner
def steer(s: State, r: Rules, strategy: Strategy, player: PlayerState) -> int:
    """The buttons that bring the piece nearer to its goal."""
    pose = at(s.piece * TURNS + s.turn)
    turn = wide(player.turn_button) if r.masks[pose] != player.goal_mask else 0
    column = s.x - r.min_x[pose]
    shift = direction(player, column)
    if turn and (column <= 1 or s.x >= r.max_x[pose] - 1):
        shift = 0  # by a wall there may be no room to turn
    if player.taps >= MAX_TAPS:
        turn = shift = 0
    held, tapped = (
        (shift, turn) if strategy.das and not (turn and r.hard_button) else (0, shift | turn)
    )
    charging = charging_keys(s, r) if player.das_wait and not (shift | turn) else 0
    if charging:
        return charging
    if not (shift | turn) and strategy.drops:
        held, tapped = (0, wide(r.hard_button)) if r.hard_button else (wide(r.soft_button), 0)
    if player.tap_credit < TAP or s.buttons & tapped or not tapped:
        return held
    player.tap_credit -= TAP
    player.taps += 1
    return held | tapped


@inner
def bot_keys(s: State, r: Rules, strategy: Strategy, player: PlayerState) -> int:
    """The bot's buttons for the coming frame."""
    player.tap_credit = min(player.tap_credit, TAP - 1) + strategy.tap_credit_rate
    player.idle = 0 if s.active else player.idle % IDLE_PRESS_FRAMES + 1
    new_piece = s.active != 0 and player.planned_for != s.locks + 1
    # A DAS player holds the next piece's direction before it appears, and so keeps the charge.
    early = player.idle == SETTLE_FRAMES and strategy.das != 0 and not r.hard_button
    if strategy.das and s.active:
        m = motion(s, r)
        player.das_delay, player.das_repeat = m.das_delay, m.das_repeat
        player.das_wait = m.das_wait if m.das_kept or new_piece else m.das_delay
    if new_piece:
        player.planned_for, player.spawn_x, player.spawn_y = s.locks + 1, s.x, s.y
        player.taps, player.wait = 0, strategy.reaction
    if new_piece or early:
        piece, turn = (wide(s.piece), wide(s.turn)) if new_piece else (wide(s.next), 0)
        plan(s, r, strategy, player, piece, turn)
        if early:
            player.keys = direction(player, player.spawn_x - r.min_x[at(piece * TURNS)])
    if not s.active:
        return (
            wide(r.turn_up | r.turn_down) if player.idle == IDLE_PRESS_FRAMES else wide(player.keys)
        )
    player.keys = 0
    if player.wait:
        player.wait -= 1
        column = s.x - r.min_x[at(s.piece * TURNS + s.turn)]
        return direction(player, column) & s.buttons if player.das_wait else 0
    return steer(s, r, strategy, player)
