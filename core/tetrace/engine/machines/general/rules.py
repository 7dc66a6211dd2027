"""Every key of the general machine's variant files, one Protocol for each axis.

The order matters: a rule's `when` can name only keys above it.
"""

from typing import Annotated, Any, Protocol

from tetrace.engine.compile.records import COUNT, LONG, Int, Ints
from tetrace.engine.contract.common import PIECES, POSES
from tetrace.engine.contract.schema import (
    DISPLAY,
    OPTION,
    RANDOMIZER,
    SCORING,
    TIMING,
    Flag,
    Kind,
    Number,
    Rule,
    Table,
)
from tetrace.engine.machines.general.choices import (
    Deferral,
    HeldTurn,
    Kicks,
    LevelRule,
    LineCount,
    Locking,
    LockOut,
    LockReset,
    Minis,
    Multiplier,
    Palette,
    PerfectClear,
    PiecePoints,
    PreviewPenalty,
    Randomizer,
    Rotation,
    SoftDrop,
    SoftPoints,
    Spawn,
    StageRule,
)
from tetrace.engine.machines.general.kinds import LEVELS, ByLevel, Holes, Letters, OneOf, Speed
from tetrace.engine.machines.general.rotation import MOST_TESTS
from tetrace.engine.machines.general.state import HEIGHTS, MAX_DELAY, MAX_ROWS, MAX_STAGES
from tetrace.engine.parts import clears, rng
from tetrace.engine.parts.board import MAX_WIDTH
from tetrace.engine.parts.clears import POINTS

MAX_LEVEL = 9999
MAX_LINES = 999_999_999
MAX_SCORE = 10**15
MAX_FRAMES = 10**9

FLAG = Flag()
DELAY, PAUSE = Number(1, MAX_DELAY), Number(0, MAX_DELAY)
FRAMES, LINES = Number(0, MAX_FRAMES), Number(1, 9999)
ROW_POINTS = Number(0, 9999)

FACTS = {
    "frame_order": Rule(TIMING, None, "Hold; hard drop; turn; shift; gravity; lock"),
    # A variant grades these only where a source speaks of them.
    "top_out": Rule(TIMING, None, "A new piece that overlaps the stack tops out", True),
    "turn_at_spawn": Rule(TIMING, None, "A turn held as a piece appears does nothing", True),
    "top_speed": Rule(TIMING, None, "The last value of gravity", True),
    "shown_levels": Rule(DISPLAY, None, "How the game's own screen numbers its levels", True),
}


def _rules_of(axis: str) -> Any:
    def rule(kind: Kind, about: str, default: Any = None, **when: Any) -> Rule:
        values = {key: each if isinstance(each, tuple) else (each,) for key, each in when.items()}
        return Rule(axis, kind, about, default, values)

    return rule


timing, random, scoring, display, option = map(
    _rules_of, (TIMING, RANDOMIZER, SCORING, DISPLAY, OPTION)
)
_SOFT = ("speed", "factor", "added")
_GARBAGE = ("one", "height-then-level", "level-then-height")
_FLASH = "flashing-cells"


class Field(Protocol):
    """Its size, and how pieces enter and leave it."""

    columns: Annotated[int, timing(Number(4, MAX_WIDTH), "The field's width", 10)]
    visible_rows: Annotated[int, timing(Number(4, MAX_ROWS), "The field's height", 20)]
    ceiling: Annotated[int, timing(FLAG, "Nothing can reach above the top row", False)]
    spawn: Annotated[int, timing(OneOf(Spawn), "Where a new piece appears")]
    lock_out: Annotated[
        int, timing(OneOf(LockOut), "Where a lock tops out", "never", ceiling=False)
    ]
    overlap_after_clear: Annotated[
        int, timing(FLAG, "After a clear, a new piece may overlap the stack", False)
    ]
    corner_ceiling: Annotated[
        int,
        timing(
            FLAG,
            "Cells above the field are lost, and count as full while the top left one is",
            False,
            ceiling=False,
            spawn=("top-row", "second-row"),
        ),
    ]
    hold: Annotated[int, timing(FLAG, "Select holds a piece", False)]
    preview_switch: Annotated[int, timing(FLAG, "Select hides and shows the preview", False)]
    preview: Annotated[int, option(FLAG, "The preview starts switched on", True)]


class Movement(Protocol):
    """Turning and shifting."""

    rotation: Annotated[int, timing(OneOf(Rotation), "The cells of each piece in each orientation")]
    spawn_flipped: Annotated[int, timing(Letters(), "Pieces that appear half turned", "")]
    kicks: Annotated[int, timing(OneOf(Kicks), "The shifts that a blocked turn tries", "none")]
    clockwise: Annotated[int, timing(FLAG, "A turns clockwise; if not, both turn back", True)]
    held_turn: Annotated[int, timing(OneOf(HeldTurn), "What a held turn button does", "nothing")]
    entry_turns: Annotated[int, timing(FLAG, "Turns pressed between pieces count", False)]
    das_delay: Annotated[int, timing(DELAY, "Frames before a held direction repeats")]
    das_repeat: Annotated[Ints, timing(ByLevel(PAUSE), "Frames between repeats; 0 is instant")]
    das_charges: Annotated[int, timing(FLAG, "DAS charges between pieces", True)]


class Falling(Protocol):
    """Gravity, drops, locking and the delays between pieces."""

    gravity: Annotated[Ints, timing(ByLevel(Speed()), 'Frames a row, or rows a frame as "2G"')]
    gravity_delay: Annotated[int, timing(PAUSE, "Frames before gravity acts on a piece", 0)]
    hard_drop: Annotated[int, timing(FLAG, "Up drops the piece and locks it", False)]
    soft_drop: Annotated[int, timing(OneOf(SoftDrop), "How Down hurries the piece", "none")]
    soft_drop_speed: Annotated[
        Ints,
        timing(
            ByLevel(Speed()),
            "The soft drop's speed, unless gravity is faster",
            soft_drop=("speed", "added"),
        ),
    ]
    soft_drop_factor: Annotated[
        int, timing(Number(2, 9999), "The soft drop's speed, in times gravity", soft_drop="factor")
    ]
    soft_drop_afresh: Annotated[
        int, timing(FLAG, "Each piece needs a new press of Down", False, soft_drop=_SOFT)
    ]
    soft_drop_das: Annotated[
        int, timing(FLAG, "Down moves one row, then waits for das_delay", False, soft_drop=_SOFT)
    ]
    release_ends_soft_drop: Annotated[
        int, timing(FLAG, "Letting any button go ends the soft drop", False, soft_drop=_SOFT)
    ]
    locking: Annotated[int, timing(OneOf(Locking), "What locks a piece that has landed")]
    gravity_runs_on: Annotated[
        int, timing(FLAG, "Only a clear restarts gravity's timer", False, locking="failed-fall")
    ]
    keys_a_row: Annotated[
        int,
        timing(
            Number(0, 16),
            "Equal parts of a row's time, each of which takes one keystroke; 0 is no limit",
            0,
            locking="failed-fall",
        ),
    ]
    lock_delay: Annotated[
        Ints, timing(ByLevel(DELAY), "Frames on the ground, the landing included", locking="delay")
    ]
    lock_reset: Annotated[
        int, timing(OneOf(LockReset), "What restarts the lock delay", locking="delay")
    ]
    lock_moves: Annotated[
        int,
        timing(
            Number(0, 255), "Moves allowed on the ground; 0 is any number", 0, lock_reset="any-move"
        ),
    ]
    down_locks: Annotated[
        int, timing(FLAG, "Down locks on contact", False, locking="delay", soft_drop=_SOFT)
    ]
    down_lock_factor: Annotated[
        int, timing(Number(1, 99), "How much faster Down runs the lock delay", 1, down_locks=False)
    ]
    clear_delay: Annotated[int, timing(PAUSE, "Frames that a clear adds")]
    entry_delay: Annotated[Ints, timing(ByLevel(PAUSE), "Frames between a lock and a spawn")]
    entry_cancel: Annotated[int, timing(FLAG, "Any new press ends the entry delay", False)]


class Dealing(Protocol):
    """The randomizer."""

    randomizer: Annotated[int, random(OneOf(Randomizer), "How pieces are chosen")]
    bag_copies: Annotated[
        int, random(Number(1, 99), "Copies of each piece in a bag", 1, randomizer="bag")
    ]
    power_on_seed: Annotated[
        int, random(Number(0, rng.MASK), "The state that seed 0 stands for", randomizer="sega")
    ]
    seed_spliced: Annotated[
        int, random(FLAG, "One draw replaces the seed's lower half", False, randomizer="sega")
    ]
    draw_range: Annotated[
        int, random(Number(7, 1 << 16), "A piece is a draw modulo this, then 7", randomizer="sega")
    ]
    i_from_draw: Annotated[
        int,
        random(
            Number(0, 1 << 16),
            "From this draw up, an S or Z is an I; 0 is never",
            0,
            randomizer="sega",
        ),
    ]
    sequence_length: Annotated[
        int,
        random(
            Number(0, 10**9), "Pieces before the sequence repeats; 0 is never", randomizer="sega"
        ),
    ]


class Levels(Protocol):
    """Counting lines, and rising in level."""

    line_count: Annotated[int, scoring(OneOf(LineCount), "What the line counter counts", "rows")]
    line_credits: Annotated[
        Ints,
        scoring(
            Table(LINES, 5),
            "Lines counted for 1 to 4 rows and a back-to-back 4",
            line_count="credits",
        ),
    ]
    lines_cap: Annotated[
        int, scoring(Number(0, MAX_LINES), "The most lines counted; 0 is no cap", 0)
    ]
    first_level: Annotated[int, scoring(Number(0, 1), "The number of the first level")]
    level_count: Annotated[
        int, scoring(Number(0, MAX_LEVEL), "The number of levels; 0 is no end", 0)
    ]
    levels: Annotated[int, scoring(OneOf(LevelRule), "What raises the level")]
    level_lines: Annotated[
        int, scoring(LINES, "Lines a level", levels=("total", "every", "goal", "lines-or-timer"))
    ]
    level_lag: Annotated[
        int, scoring(Number(0, 9999), "Lines by which each level comes late", 0, levels="total")
    ]
    level_past_cap: Annotated[
        int, scoring(FLAG, "Lines beyond lines_cap still raise the level", False, levels="total")
    ]
    level_key: Annotated[
        int, scoring(FLAG, "Down raises the level", False, levels="total", soft_drop="none")
    ]
    level_empties_field: Annotated[
        int, timing(FLAG, "Each level begins with an empty field", False, levels="goal")
    ]
    level_frames: Annotated[
        Ints,
        timing(
            ByLevel(Number(1, MAX_FRAMES)), "Frames on a level's timer", levels="lines-or-timer"
        ),
    ]


class Stages(Protocol):
    """Goals, lives and garbage."""

    line_goal: Annotated[int, scoring(Number(0, MAX_LINES), "Lines that win the game, if any", 0)]
    time_limit: Annotated[int, timing(FRAMES, "Frames that end the game, if any", 0)]
    time_per_level: Annotated[int, timing(FLAG, "Each level restarts the time limit", False)]
    lives: Annotated[int, scoring(Number(1, 99), "Top-outs that end the game", 1)]
    stages: Annotated[
        int, scoring(OneOf(StageRule), "How stages are won, and what rises then", "none")
    ]
    stage_lines: Annotated[int, scoring(LINES, "Lines that win a stage", stages=_GARBAGE)]
    garbage_rows: Annotated[
        Ints,
        random(Table(Number(0, MAX_ROWS), HEIGHTS), "Rows of garbage, by height", stages=_GARBAGE),
    ]
    height: Annotated[int, option(Number(0, HEIGHTS - 1), "Garbage height", 0, stages=_GARBAGE)]
    stage_count: Annotated[int, scoring(Number(1, MAX_STAGES), "Stages in all", stages=_FLASH)]
    stage_bonus: Annotated[int, scoring(POINTS, "The first stage's bonus", stages=_FLASH)]
    stage_bonus_every: Annotated[
        int,
        scoring(Number(1, MAX_STAGES), "Stages until the bonus grows by as much", stages=_FLASH),
    ]
    relief_frames: Annotated[
        int,
        timing(FRAMES, "Frames of play in which a won stage lowers the level", 0, stages=_FLASH),
    ]
    relief_level: Annotated[
        int,
        scoring(
            Number(0, MAX_LEVEL),
            "The highest level left after that lowering",
            MAX_LEVEL,
            stages=_FLASH,
        ),
    ]
    stage_restarts_pieces: Annotated[
        int,
        random(FLAG, "Every stage deals the same pieces", False, stages=_FLASH, randomizer="sega"),
    ]
    stage: Annotated[int, option(Number(1, MAX_STAGES), "The stage to begin on", 1, stages=_FLASH)]
    flashing_rows: Annotated[
        Ints,
        option(
            Table(Number(0, MAX_ROWS), MAX_ROWS, open_ended=True),
            "The board's rows that flash, from 1 at the floor; [0] is all",
            [0],
            stages=_FLASH,
        ),
    ]
    bonus_drain: Annotated[int, option(POINTS, "Bonus lost every 60 frames", 0, stages=_FLASH)]
    best_time: Annotated[int, option(FRAMES, "Frames to beat in a stage", 0, stages=_FLASH)]
    rising_garbage: Annotated[int, timing(FLAG, "Rows rise from the floor", False)]
    rise_frames: Annotated[
        Ints,
        timing(
            ByLevel(Number(1, MAX_FRAMES)), "Frames until a row is due to rise", rising_garbage=True
        ),
    ]
    rise_delay: Annotated[
        int, timing(PAUSE, "Frames that a rising row adds", 0, rising_garbage=True)
    ]
    rise_holes: Annotated[
        Ints, random(Holes(), "The empty columns of each rising row", rising_garbage=True)
    ]


class Clears(Protocol):
    """What becomes of the tables of `clears.Rules`."""

    spin_walls: Annotated[int, scoring(FLAG, "Walls fill a T-spin's corners", spins=True)]
    minis: Annotated[int, scoring(OneOf(Minis), "What tells a mini from a T-spin", spins=True)]
    last_kick: Annotated[
        int, scoring(FLAG, "The fifth kick makes a mini full", minis="front-corners")
    ]
    multiplier: Annotated[int, scoring(OneOf(Multiplier), "What multiplies a clear", "none")]
    multipliers: Annotated[
        Ints,
        scoring(ByLevel(Number(0, MAX_LEVEL)), "The multiplier of each level", multiplier="table"),
    ]
    multiplier_cap: Annotated[
        int,
        scoring(Number(0, MAX_LEVEL), "The highest multiplier; 0 is no cap", 0, multiplier="level"),
    ]
    level_after_clear: Annotated[
        int,
        scoring(
            FLAG,
            "A clear is paid at the new level",
            False,
            multiplier=("level", "table"),
            stages=("none", *_GARBAGE),
        ),
    ]
    award_wrap: Annotated[
        int, scoring(Number(0, MAX_SCORE), "A clear is paid modulo this, unless 0", 0)
    ]
    perfect_clear: Annotated[
        int, scoring(OneOf(PerfectClear), "The pay for an empty field", "none")
    ]
    perfect_clear_factor: Annotated[
        int,
        scoring(
            Number(2, 999), "A perfect clear pays this many times over", perfect_clear="factor"
        ),
    ]
    perfect_clear_points: Annotated[
        Ints,
        scoring(
            Table(POINTS, 5, open_ended=True),
            "A perfect clear's bonus for 1 to 4 rows and a back-to-back 4",
            perfect_clear=("flat", "multiplied"),
        ),
    ]
    hot_lines: Annotated[
        Ints,
        scoring(Table(ROW_POINTS, MAX_ROWS, True), "Points for each row, from the floor up", [0]),
    ]
    squares: Annotated[int, scoring(FLAG, "Four whole pieces make a 4x4 square", False)]
    square_points: Annotated[
        Ints,
        scoring(
            Table(ROW_POINTS, 2), "Points for a row of a silver square, and of a gold", squares=True
        ),
    ]
    avalanche: Annotated[
        int, scoring(FLAG, "A T-spin clear shakes blocks loose", False, squares=True, spins=True)
    ]
    cascade: Annotated[int, scoring(FLAG, "Fragments fall after a clear", False, squares=False)]
    wave_points: Annotated[
        int,
        scoring(
            ROW_POINTS,
            "Points for each earlier wave of a cascade, and each row beyond four",
            0,
            cascade=True,
        ),
    ]
    deferred: Annotated[int, scoring(OneOf(Deferral), "How long points wait in the bank", "never")]
    score_cap: Annotated[int, scoring(Number(0, MAX_SCORE), "The highest score; 0 is no cap", 0)]


class Drops(Protocol):
    """Points for how a piece came down."""

    soft_points: Annotated[
        int, scoring(OneOf(SoftPoints), "The soft-dropped rows that pay", "none", soft_drop=_SOFT)
    ]
    soft_row_points: Annotated[
        int,
        scoring(
            ROW_POINTS, "Points for a soft-dropped row", 1, soft_points=("each-row", "last-press")
        ),
    ]
    soft_rows_cap: Annotated[
        int,
        scoring(
            Number(0, 99),
            "The most soft-dropped rows that pay; 0 is all",
            0,
            soft_points="last-press",
        ),
    ]
    soft_points_need_speed: Annotated[
        int,
        scoring(
            FLAG,
            "A soft drop no faster than gravity pays nothing",
            False,
            soft_points=("each-row", "last-press"),
        ),
    ]
    hard_row_points: Annotated[
        int, scoring(ROW_POINTS, "Points for a hard-dropped row", 0, hard_drop=True)
    ]
    fall_row_points: Annotated[int, scoring(ROW_POINTS, "Points for a row fallen by gravity", 0)]
    lock_points: Annotated[int, scoring(ROW_POINTS, "Points for each piece that locks", 0)]
    drops_multiplied: Annotated[
        int, scoring(FLAG, "Drop points are multiplied too", False, multiplier=("level", "table"))
    ]
    piece_points: Annotated[int, scoring(OneOf(PiecePoints), "What each piece earns", "none")]
    piece_level_points: Annotated[
        Ints,
        scoring(
            ByLevel(POINTS),
            "Points for each piece, by level",
            piece_points=("rows-spared", "height"),
        ),
    ]
    preview_penalty: Annotated[
        int,
        scoring(
            OneOf(PreviewPenalty),
            "What the preview costs",
            "none",
            piece_points=("rows-spared", "height"),
        ),
    ]
    preview_bonus: Annotated[
        int,
        scoring(
            POINTS,
            "Points for a piece with the preview hidden",
            preview_penalty=("bonus", "bonus-throughout"),
        ),
    ]


class Picture(Protocol):
    """What is shown."""

    look: Annotated[int, display(OneOf(Palette), "The colours of pictures", "modern")]
    previews: Annotated[int, display(Number(1, 6), "Coming pieces shown", 1)]
    ghost: Annotated[int, display(FLAG, "The landing place is shown", False)]
    score_rolls_over: Annotated[int, display(FLAG, "Thousands are shown apart", False)]


class Rules(
    Picture, Drops, Clears, Stages, Levels, Dealing, Falling, Movement, Field, clears.Rules,
    Protocol,
):  # fmt: skip
    """All of them (the last base comes first), and what `derive` works out."""

    full_row: int
    timed_buttons: int  # those, apart from Left and Right, for which more than the press matters
    linked: int  # whether blocks remember their piece
    flashing: Annotated[int, COUNT]  # a bit for each visible row, from the top
    last_line: int  # the caps, with "no cap" made a number
    last_score: Annotated[int, COUNT]
    spawn_x: int
    spawn_y: Annotated[Ints, Int(shape=(len(PIECES),))]
    kick_tests: int
    # By pose and direction (clockwise first), then by test.
    kick_x: Annotated[Ints, Int(-2, 2, (POSES * 2, MOST_TESTS), bits=8)]
    kick_y: Annotated[Ints, Int(-2, 2, (POSES * 2, MOST_TESTS), bits=8)]
    # By level: the units in a row, and those that gravity and a soft drop add each frame.
    speeds: Annotated[Ints, Int(0, LONG, (LEVELS, 3))]


UNIT, BY_GRAVITY, BY_SOFT_DROP = range(3)
