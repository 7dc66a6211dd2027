"""The calculator and real play agree on the same pieces, in every variant.

Each piece's event is read from the states of a played game: the field, the piece's way down and
the buttons. Neither the score nor any entry that pays is looked at.
"""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import tetrace
from pinning import PINNED, TRACE, games
from pinning.tables import setups
from pinning.take import PAD, Take
from support import IDS
from tetrace.engine.compile.records import clone
from tetrace.engine.contract.common import T
from tetrace.engine.machines.friends import state as friends
from tetrace.engine.machines.general import choices
from tetrace.engine.parts import board, squares, srs
from tetrace.engine.parts.buttons import DOWN, SELECT, UP
from tetrace.game import Game
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of
from tetrace.variants import find

CLEARS = ("none", "single", "double", "triple", "tetris")
ZERO = ("avalanche", "hard", "hidden")  # modifiers that mean something even when they are 0
TOTALS = ("score", "banked", "lines", "level")


class Piece:
    """One piece's frames, up to its lock: the states `after` each, and `before`."""

    def __init__(self, variant, before, after, entries):
        self.r, self.rules = variant.rules[0], variant.stored
        self.frames, self.old, self.new = (
            list(zip(before, after, strict=True)),
            before[-1],
            after[-1],
        )
        self.clears = [entry.rows for entry in entries if entry.kind == "clear"]
        self.rows = self.clears[0] if self.clears else 0
        self.quirks = {entry.quirk for entry in entries if entry.kind == "quirk"}
        self.modifiers, self.spin = Counter(), ""

        # The field with the piece in it, before anything clears.
        self.locked = s = clone(before[-1:])[0]
        s.piece, s.turn = self.new.landed_piece, self.new.landed_turn
        s.x, s.y = self.new.landed_x, self.new.landed_y
        self.cells = board.cells_of(self.r, s.piece, s.turn, s.x, s.y)
        self.field = board.grid(s, self.r)
        for x, y in self.cells:
            self.field[y, x] |= y >= 0
        self.full = [len(self.field) - y for y, row in enumerate(self.field) if row.all()][::-1]
        cells = sum(int(row).bit_count() for row in s.rows) + len(self.cells)
        self.modifiers["pc"] = cells == self.rows * self.r.field_width

    def rows_down(self, old, new):
        return int((new.landed_y if new.locks > old.locks else new.y) - old.y)

    def corners(self, walls):
        """How many corners of a T's box are filled, and how many on the side that it points to."""
        s, (height, width) = self.locked, self.field.shape
        filled = [
            walls if not (0 <= x < width and y < height) else y >= 0 and self.field[y, x]
            for x, y in [(s.x, s.y), (s.x + 2, s.y), (s.x + 2, s.y + 2), (s.x, s.y + 2)]
        ]
        front = [filled[s.turn], filled[(s.turn + 1) % 4]]
        return (sum(filled), sum(front)) if s.piece == T else (0, 0)

    def count_squares(self):
        s = self.locked
        squares.place(s, self.r)
        squares.form_square(s, self.r)
        for height in self.full:
            row = s.blocks.reshape(-1, squares.STRIDE)[squares.floor_of(self.r) - height]
            kinds = [block & squares.STATUS for block in set(row & ~squares.SHAPE)]
            self.modifiers["gold-rows"] += kinds.count(squares.GOLD)
            self.modifiers["silver-rows"] += kinds.count(squares.SILVER)

    def events(self):
        name = CLEARS[self.rows]
        name = f"{self.spin}-{name}".removesuffix("-none") if self.spin else name
        given = {key: int(n) for key, n in self.modifiers.items() if n or key in ZERO}
        modifiers = "".join(f"+{key}={n}" for key, n in given.items())
        return [name + modifiers, *(f"{CLEARS[rows]}+wave" for rows in self.clears[1:])]


def read_nes(piece):
    piece.modifiers["soft"] = max(piece.new.drop_points - 1, 0)


def read_gameboy(piece):
    for old, new in piece.frames:
        if not new.soft_drop and not (new is piece.frames[-1][1] and new.buttons & DOWN):
            piece.modifiers["soft"] = 0
        elif old.active:
            piece.modifiers["soft"] += piece.rows_down(old, new)


def read_bps(piece):
    if piece.new.hard_dropped:
        fell = piece.new.fall_timer > piece.old.fall_timer
        piece.modifiers["hard"] = piece.rows_down(piece.old, piece.new) - fell


def read_blox(piece):
    for old, new in piece.frames:
        if new.buttons & ~old.buttons & UP and not old.hard_dropped:
            piece.modifiers["hard"] += piece.rows_down(old, new)
        elif new.buttons & DOWN:
            fell = new.fall_time == 0 < old.frame and new.locks == old.locks
            piece.modifiers["earlier"] += piece.rows_down(old, new) - fell


def read_friends(piece):
    for old, new in piece.frames:
        landed = new.locks > old.locks
        rows = piece.rows_down(old, new)
        if not old.active:  # the spawn's own row is free
            rows = max(rows + old.y - srs.SPAWN_Y - 1, 0) if new.active or landed else 0
        if landed and new.buttons & ~old.buttons & UP:
            piece.modifiers["hard"] += rows
        elif new.buttons & DOWN:
            piece.modifiers["earlier"] += rows
    corners, front = piece.corners(walls=True)
    if corners >= 3 and piece.new.last_move != friends.MOVED:
        piece.spin = "tspin" if front == 2 or piece.new.last_move == friends.LAST_KICK else "mini"


def read_new_tetris(piece):
    piece.count_squares()
    if "spin-avalanche" in piece.quirks:
        piece.modifiers["avalanche"], piece.rows = piece.rows, len(piece.full)


def read_general(piece):
    r, s, modifiers = piece.r, piece.new, piece.modifiers
    soft = sum(
        max(new.soft_rows - old.soft_rows * old.active, 0)
        for old, new in piece.frames
        if new.active or new.locks > old.locks
    )
    modifiers.update(soft=s.soft_rows, earlier=soft - s.soft_rows)
    if s.hard_rows:
        modifiers["hard"] = s.hard_rows
    if r.piece_points or r.fall_row_points:
        modifiers["fall"] = s.fall_rows
    if r.piece_points == choices.PiecePoints.HEIGHT:
        modifiers["height"] = r.field_height - min(y for _, y in piece.cells) + s.hard_rows
    if r.preview_penalty:
        modifiers.update(hidden=1 - s.preview, peeked=s.previewed and not s.preview)
    modifiers["timeout"] = (
        r.levels == choices.LevelRule.LINES_OR_TIMER and s.frame >= piece.old.level_due
    )
    if r.hot_lines.any() and piece.full:
        modifiers["row"] = piece.full[0]
        if piece.rows > 1:
            modifiers.update(top=piece.full[-1], middle=piece.full[1] if piece.rows == 3 else 0)
    if r.squares:
        piece.count_squares()
    corners, front = piece.corners(r.spin_walls) if r.spins and s.kick else (0, 0)
    if corners >= 3:
        upgraded = front == 2 or (r.last_kick and s.kick == srs.TESTS)
        mini = {choices.Minis.FRONT_CORNERS: not upgraded, choices.Minis.KICK: s.kick > 1}.get(
            r.minis
        )
        piece.spin = "mini" if mini and piece.rows < 3 else "tspin"


def read_electronika(piece):
    old = piece.old  # a lock is on an odd tick, so its own key may have been Select
    charged = old.previews + (piece.new.preview > old.preview)
    fall = min(old.falls - 1, old.y)
    piece.modifiers.update(fall=fall, stall=old.falls - 1 - fall, peeked=charged)


READERS = {
    "nes": read_nes,
    "gameboy": read_gameboy,
    "bps": read_bps,
    "blox": read_blox,
    "friends": read_friends,
    "new_tetris": read_new_tetris,
    "general": read_general,
    "electronika": read_electronika,
}


def turning_points(entries):
    """The ends of stages and lives among these entries, as events."""
    names = {"stage cleared": "stage-clear", "life lost": "life-lost"}
    return [name for e in entries for words, name in names.items() if e.reason.startswith(words)]


def agree(movie):
    """Compare the totals after each piece of a movie. Returns its events."""
    game = Game(playback.begin(movie))
    variant, machine = game.variant, game.variant.machine
    start = {"level": game.level, "lines": game.lines, "score": game.score}
    histories = zip(*stepper_of(game).record(movie.buttons), strict=True)
    after, before = (np.concatenate(parts, dtype=machine.state_dtype) for parts in histories)
    locking, happenings = after["locks"] > before["locks"], game.events
    earns_at_once = machine.name in ("general", "friends")  # on the frame of a spawn

    def entries(first, last):
        return [e for e in happenings if first <= e.frame - machine.first_row <= last]

    events, checks, settled = [], [], -1
    for lock in np.flatnonzero(locking):
        # A piece is settled once the next is in play, or the game has been won and paid.
        coming = np.flatnonzero(after["active"][lock:] | np.append(0, locking[lock + 1 :]))
        won = game.over and not game.banked and any(e.kind == "won" for e in happenings)
        if not len(coming) and not won:
            break
        first = settled + 1
        settled = lock + max(coming[0] - earns_at_once, 0) if len(coming) else len(after) - 1
        if any(entry.kind == "top-out" for entry in entries(first, settled)):
            break
        frames = slice(first, lock + 1)
        piece = Piece(variant, before[frames], after[frames], entries(lock, settled))
        READERS[machine.name](piece)
        events += turning_points(entries(first, lock - 1))
        if "life-lost" not in turning_points(entries(lock, lock)):  # too high to be scored
            events += piece.events()
        events += turning_points(entries(lock, settled))
        checks.append((len(events), settled))

    steps = tetrace.score(variant, events, **start).steps
    for count, frame in checks:
        calculated = {key: getattr(steps[count - 1], key) for key in TOTALS}
        in_play = {key: int(after[key][frame]) for key in TOTALS}
        assert calculated == in_play, f"frame {frame + machine.first_row}: {start} {events[:count]}"
    return events


@pytest.mark.parametrize("variant", IDS)
@settings(max_examples=3, phases=[Phase.generate])  # a seed does not shrink
@given(seed=st.integers(0, 2**32 - 1))
def test_bot_and_random_buttons(variant, seed):
    random = Random(seed)
    rules = find(variant, random.choice(setups(find(variant))))
    level = games.level_above_first(rules, random.choice([0, 3, 8]))
    take = Take(
        rules,
        random,
        level=level,
        lines=max(games.lines_before_rise(rules, level) - random.randrange(6), 0),
        score=random.choice([0, random.randrange(min(10**6, rules.rules[0].highest_score))]),
        board=games.well(random.randrange(9), random.randrange(8), random.randint(1, 3)),
    )
    cheat = rules.stored.get("select_cheat")  # it pays for a button, which is no piece's event
    level_key = rules.stored.get("level_key") or rules.machine.name == "electronika"  # nor is this
    pad = tuple(key for key in PAD if key not in (cheat and SELECT, level_key and DOWN))
    for _ in range(2):
        take.bot(400, das=random.random() < 0.5, style=random.choice(["survival", "tetris"]))
        take.hold(0)
        take.fidget(300, pad)
    assert agree(take.movie())


@pytest.mark.parametrize("variant", IDS)
def test_prepared_boards(variant):
    """The pinned games that make tetrises, perfect clears, spins and squares."""
    rules = find(variant).stored
    names = {"tetrises", "max-out", *games.SPINS, *games.SQUARES} & set(
        games.recipes(find(variant))
    )
    movies = [tetrace.read_movie(PINNED / variant / f"{name}{TRACE}") for name in sorted(names)]
    events = " ".join(event for movie in movies for event in agree(movie))
    wanted = {
        "tetris": True,
        "+pc": not rules.get("stage_lines"),  # the first tetris ends the stage
        "tspin-double": rules.get("spins"),
        "mini-single": any(rules.get("mini_points", ())),
        "+gold": rules.get("squares") or rules.get("gold_lines"),
        "+silver": rules.get("squares") or rules.get("silver_lines"),
    }
    assert [word for word, possible in wanted.items() if possible and word not in events] == []
