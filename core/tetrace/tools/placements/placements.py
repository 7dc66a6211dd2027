"""Every place that the piece in play can reach, with the buttons that take it there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from tetrace.checks import require
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.scene import Figure, Tile
from tetrace.engine.finder.limits import SHIFTS
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.run.trials import REACHED, unpack_spot
from tetrace.errors import TetraceError
from tetrace.formats.typed import spell_buttons
from tetrace.game import Game
from tetrace.render.tables import html_table
from tetrace.runtime.batch_finder import Hands
from tetrace.runtime.stepper import LONGEST_WAIT, Stepper, stepper_of
from tetrace.runtime.trials import Trials, as_rows
from tetrace.tools.placements import frontier
from tetrace.tools.placements.frontier import Cells, Limits

if TYPE_CHECKING:
    from PIL.Image import Image

_STACK = Tile("flat", (110, 110, 110), (110, 110, 110))
WIDEST_WINDOW = 16  # frames; a wider window is given as this


@dataclass(frozen=True, eq=False)
class Placement:
    """One place where the piece can land.

    Attributes:
        turn: The piece's turn there, and `x` and `y` its place, as the variant's traces have them.
        cells: Its four (column, row), counted from the top left of the visible field.
        kind: "drop" if nothing is above it; otherwise "spin" if its last move is a turn, or "tuck".
        frames: From the position up to the frame on which it lands, which counts.
        buttons: One byte for each of those frames.
        window: How many frames the tightest shift or turn has, up to 16; None if it needs none.
        fastest: No way takes fewer frames. False only if a limit cut the search short.
    """

    turn: int
    x: int
    y: int
    cells: Cells
    kind: str
    frames: int
    buttons: Buttons
    window: int | None
    fastest: bool

    def __repr__(self) -> str:
        where = f"turn {self.turn}, x {self.x}, y {self.y}"
        return f"<Placement: {self.kind} to {where}, in {self.frames:,} frames>"


@dataclass(frozen=True, eq=False)
class Placements:
    """What `tetrace.placements` found: a sequence of `Placement`, from left to right.

    Attributes:
        piece: Its letter.
        complete: No placement that the given limits allow is missing.
        limit: How a limit on the size of the search affects the result; None if it does not.
    """

    variant: str
    piece: str
    placements: tuple[Placement, ...]
    complete: bool
    limit: str | None
    _stepper: Stepper  # with the piece in play
    _doubts: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Placements: {len(self)} of {self.piece} in {self.variant}>"

    def _repr_html_(self) -> str:
        notes = [*filter(None, [self.limit]), *self._doubts]
        return html_table(*table_of(self), notes=notes)

    def __len__(self) -> int:
        return len(self.placements)

    def __iter__(self) -> Iterator[Placement]:
        return iter(self.placements)

    def __getitem__(self, index: int) -> Placement:
        return self.placements[index]

    def image(self, scale: int = 2) -> "Image":
        """A sheet with a picture of each, numbered from 1. The stack is grey, to show the piece."""
        from tetrace.render.picture import draw
        from tetrace.render.sheets import contact_sheet

        scene = self._stepper.scene()
        tile = scene.piece.tile if scene.piece else 1
        look = scene.look._replace(tiles=(*scene.look.tiles, _STACK))
        field = np.where(scene.field, len(look.tiles), 0).astype(np.int8)
        scene = replace(scene, look=look, field=field)
        pictures, captions = [], []
        for number, each in enumerate(self, 1):
            shown = replace(scene, piece=Figure(each.cells, tile), ghost=None, buttons=0)
            pictures.append(draw(shown, scale))
            window = f"\nwindow {_spell_window(each.window)}" if each.window else ""
            captions.append(f"{number}: {each.kind}, {each.frames} frames{window}")
        return contact_sheet(pictures, captions, scale=scale)


def table_of(found: Placements) -> tuple[str, list[str], list[tuple[object, ...]]]:
    """The title, the headings and the rows, for a terminal or a notebook."""
    headings = [">#", ">turn", ">x", ">y", "kind", ">frames", ">window", "buttons"]
    rows: list[tuple[object, ...]] = [
        (n, p.turn, p.x, p.y, p.kind, p.frames, _spell_window(p.window), spell_buttons(p.buttons))
        for n, p in enumerate(found, 1)
    ]
    return f"{found.variant}: {len(found)} placements of {found.piece}", headings, rows


def _spell_window(window: int | None) -> str:
    return "-" if window is None else f"{window}{'+' if window == WIDEST_WINDOW else ''}"


def _inputs(buttons: bytes, held: int, movement_keys: int) -> list[int]:
    """The frames on which a shift or a turn is pressed, or an auto-shift is let go."""
    padded = bytes([held, held]) + buttons
    return [
        frame
        for frame, (older, old, new) in enumerate(zip(padded, padded[1:], buttons, strict=False))
        if new & ~old & movement_keys or older & old & ~new & SHIFTS
    ]


def _mistimed(buttons: bytes, held: int, inputs: list[int], at: int, late: int) -> Iterator[bytes]:
    """The ways to make one input `late` frames late, or early if that is negative.

    It may take along the inputs after it: none, those that it would run into, or all.
    """
    later = [frame for frame in inputs if frame > at]
    gaps = zip([at, *later], later, strict=False)
    room = next((frame for before, frame in gaps if frame - before > late + 1), None)
    before = buttons[at - 1] if at else held
    for stop in {None, room, later[0] if later else None}:
        if late > 0:
            moved = buttons[at:] if stop is None else buttons[at : stop - late] + buttons[stop:]
            if stop is None or stop - late > at:
                for filler in {before, before & buttons[at]}:
                    yield buttons[:at] + bytes([filler]) * late + moved
        elif at + late >= 0:
            end = len(buttons) if stop is None else stop
            kept = buttons[end - 1] & buttons[end - 2]  # a tap stays a tap
            yield buttons[: at + late] + buttons[at:end] + bytes([kept]) * -late + buttons[end:]


def _window(stepper: Stepper, trials: Trials, cells: Cells, buttons: bytes) -> int | None:
    """The fewest frames in a row on which any one input can be made, for the same placement."""
    r, held = stepper.rules[0], stepper.get("buttons")
    inputs = _inputs(buttons, held, SHIFTS | int(r.turn_up | r.turn_down))
    if not inputs:
        return None
    tail = bytes([buttons[-1] & int(r.soft_button)])
    rows, tests = [], []
    for at in inputs:
        for late in range(1 - WIDEST_WINDOW, WIDEST_WINDOW):
            for row in _mistimed(buttons, held, inputs, at, late) if late else [buttons]:
                rows.append(row + tail)
                tests.append((at, late))
    locks = stepper.get("locks") + 1
    outcomes, _ = trials.play(stepper.states, None, as_rows(rows), frames=LONGEST_WAIT, locks=locks)
    spots = np.where(outcomes["status"] == REACHED, outcomes["spot"], 0).tolist()
    same = {s for s in set(spots) - {0} if board.cells_of(r, *unpack_spot(s)) == cells}
    good = {test for test, spot in zip(tests, spots, strict=True) if spot in same}

    def reach(at: int, way: int) -> int:
        return next(n for n in range(WIDEST_WINDOW) if (at, way * (n + 1)) not in good)

    return min(WIDEST_WINDOW, *(1 + reach(at, -1) + reach(at, 1) for at in inputs))


def _kind(stepper: Stepper, first: Records, cells: Cells, buttons: Buttons) -> str:
    rows, hidden = first[0].rows, int(stepper.rules[0].hidden_rows)
    if not any((rows[: max(row + hidden, 0)] >> column & 1).any() for column, row in cells):
        return "drop"
    kind = "tuck"
    for after, before in stepper.copy().record(buttons[:-1]):
        turned = after["turn"] != before["turn"]
        moves = np.flatnonzero((turned | (after["x"] != before["x"])) & (before["active"] == 1))
        kind = "spin" if len(moves) and turned[moves[-1]] else "tuck"
    return kind


def _limit(found: frontier.Reachable, unproved: int) -> str | None:
    doubts = [] if found.complete else ["a placement may be missing"]
    doubts += [f"{unproved} may have a faster way"] if unproved else []
    if not doubts:
        return None
    return (
        f"the search reached its limit on size, and tried every way only up to "
        f"{found.exact_frames} frames: {', and '.join(doubts)}"
    )


def placements(
    game: Game,
    *,
    tap_rate: float | None = None,
    das: bool = False,
    reaction: int = 0,
    opposites: bool = False,
    pauses: bool = False,
    threads: int | None = None,
) -> Placements:
    """Every placement of the piece in play, or of the coming one if there is none.

    Args:
        game: The position. It is left as it is.
        tap_rate: The most presses a second of each thumb: one has the directions, one the rest.
        das: Left and Right may each be pressed once, and held for as long as needed.
        reaction: Frames of play for which the buttons stay as they are.
        opposites: Left and Right may be down together, as in a TAS.
        pauses: Start may be pressed. A button can be let go during a pause, while the piece stands
            still, and so be tapped on two frames of its fall in a row.
        threads: All cores by default. The result is the same for any number.
    """
    require("the position", game, Game)
    stepper = stepper_of(game)
    trials = Trials(stepper, threads)
    limits = Limits(Hands(tap_rate, bool(das), reaction), bool(opposites), bool(pauses))
    found = frontier.find(stepper, limits, trials)
    if found.first is None or not found.landings:
        why = "the game is paused, or about to end"
        if found.first is not None and not found.complete:
            why = f"the search reached its limit after {found.exact_frames:,} frames"
        raise TetraceError(f"no piece lands from this position: {why}")
    if flag := int(found.first[0].ran_out):
        raise stepper.setup.ran_out(flag, "before the piece came")

    listed = []
    for cells, (spot, keys) in sorted(found.landings.items()):
        piece, turn, x, y = unpack_spot(spot)
        buttons = np.frombuffer(bytearray(keys), np.uint8)
        kind = _kind(stepper, found.first, cells, buttons)
        window = _window(stepper, trials, cells, keys)
        fastest = found.exact_frames is None or len(keys) <= found.exact_frames + 1
        listed.append(Placement(turn, x, y, cells, kind, len(keys), buttons, window, fastest))
    limit = _limit(found, sum(not each.fastest for each in listed))
    shown = stepper.at(found.first)
    return Placements(
        game.variant.id,
        PIECES[piece],
        tuple(listed),
        found.complete,
        limit,
        shown,
        tuple(stepper.doubts()),
    )
