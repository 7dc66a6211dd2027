"""The window's picture: the game, and beside it the state of play, the ledger and the keys."""

import textwrap
from collections.abc import Mapping
from functools import lru_cache

from tetrace.engine.contract.scene import Look
from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.engine.parts.ledger import Entry
from tetrace.render import font, picture
from tetrace.render.canvas import Pixels, blank, box, muted, write
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.play.session import Session

_LETTERS = 36  # in a line
_MARGIN, _GAP, _PADDING, _PITCH = 5, 3, 4, font.HEIGHT + 1
_WIDTH = _LETTERS * font.ADVANCE + 2 * _PADDING
_LEAST_HEIGHT = 220
_STATUS_LINES = 3
_MOST_ENTRIES = 30
_HELP = (
    ("a", "b", "drop"),
    ("select", "start"),
    ("pause", "advance", "rewind"),
    ("slower", "faster", "quit"),
)


def draw(session: Session, held: int, key_names: Mapping[str, str]) -> Pixels:
    """The whole picture, at its natural size, which does not change during a game."""
    stepper = stepper_of(session.game)
    scene = stepper.scene()
    game = picture.pixels(scene)
    height, width = max(len(game), _LEAST_HEIGHT), game.shape[1]
    entries = [entry for entry in stepper.events[-_MOST_ENTRIES:] if entry.kind != "clear"]
    keys = tuple(
        "  ".join(
            f"{each.title()}: {key_names[each].upper()}" for each in line if each in key_names
        )
        for line in _HELP
    )
    panel = _panel(scene.look, height, _status(session, held), tuple(entries), keys)
    canvas = blank(width + panel.shape[1], height, scene.look.backdrop)
    canvas[: len(game), :width], canvas[:, width:] = game, panel
    return canvas


def _status(session: Session, held: int) -> tuple[str, ...]:
    following = session.followed is not None and session.game.frame < len(session.followed)
    words = ["PAUSED" if session.paused else "MOVIE" if following else "PLAYING"]
    words += [f"at {session.speed:.0%}"] if session.speed != 1 else []
    words += [f"holding {SPELLINGS[held]}"] if held and session.paused else []
    notice = session.notice or ("Press a button to take over" if following else "")
    return " ".join(words), *textwrap.wrap(
        notice, _LETTERS, max_lines=_STATUS_LINES - 1, placeholder="…"
    )


@lru_cache(maxsize=4)
def _panel(
    look: Look,
    height: int,
    status: tuple[str, ...],
    entries: tuple[Entry, ...],
    keys: tuple[str, ...],
) -> Pixels:
    canvas = blank(_WIDTH + _MARGIN, height, look.backdrop)
    keys = (*keys, "Load: F1-F9  Save: SHIFT+F1-F9")
    ledger_top = _MARGIN + _box_height(_STATUS_LINES) + _GAP
    keys_top = height - _MARGIN - _box_height(len(keys))
    ledger_height = keys_top - _GAP - ledger_top
    room = (ledger_height - _box_height(0)) // _PITCH
    ledger = [line for entry in reversed(entries) for line in _lines(entry)][:room]
    for top, tall, lines in (
        (_MARGIN, _box_height(_STATUS_LINES), [(line, True) for line in status]),
        (ledger_top, ledger_height, ledger),
        (keys_top, _box_height(len(keys)), [(line, False) for line in keys]),
    ):
        box(canvas, 0, top, _WIDTH, tall, look)
        for index, (line, bright) in enumerate(lines):
            text, colour = (
                font.shorten(line, _WIDTH - 2 * _PADDING),
                look.ink if bright else muted(look),
            )
            write(canvas, _PADDING, top + _PADDING + index * _PITCH, text, colour)
    return canvas


def _box_height(lines: int) -> int:
    return lines * _PITCH + 2 * _PADDING - 1


@lru_cache(maxsize=2 * _MOST_ENTRIES)
def _lines(entry: Entry) -> list[tuple[str, bool]]:
    """An entry's lines, and whether they are bright: quirks and warnings stand out."""
    frame = f"{entry.frame:>5}: "
    indents = {"initial_indent": frame, "subsequent_indent": " " * len(frame)}
    wrapper = textwrap.TextWrapper(_LETTERS, max_lines=3, placeholder="…", **indents)  # type: ignore[arg-type]
    return [(line, bool(entry.quirk) or entry.kind != "score") for line in wrapper.wrap(str(entry))]
