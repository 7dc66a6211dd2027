"""Each quirk, demonstrated: frames are played, and the result is set against the source's figure.

The quirks themselves are data, in `quirks.toml`, which explains its keys.
"""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tetrace import variants
from tetrace.errors import TetraceError, quote, unknown
from tetrace.formats.board import parse_board
from tetrace.formats.movie import Movie
from tetrace.formats.typed import parse_buttons
from tetrace.game import Game
from tetrace.runtime import playback

if TYPE_CHECKING:
    from PIL.Image import Image

HEADLINES = 5  # the first few are the best known
BASES = {
    "recorded": "what the recording shows",
    "published": "what the source states",
    "derived": "worked out from the rule that the sources give",
}
_TOTALS = ("score", "banked", "lines", "level", "over")
_PIECES_DEALT = 24  # enough to fill any game's previews

Values = Mapping[str, int | str]


@dataclass(frozen=True)
class Play:
    """One short movie, and what came of it.

    Attributes:
        label: What sets it apart from the quirk's other plays.
        movie: The prepared position and the buttons, for `replay` or `write_movie`.
        game: The game after the last frame.
        expected: What the evidence says that some values should then be.
        measured: What the engine made them.
    """

    label: str
    movie: Movie
    game: Game
    expected: Values
    measured: Values

    @property
    def agrees(self) -> bool:
        """Whether the engine gave what was expected."""
        return self.measured == self.expected


@dataclass(frozen=True)
class Quirk:
    """One quirk, demonstrated.

    Attributes:
        name: As ledgers and summaries call it.
        variant: The id of the game that it is shown in.
        title: What happens, in a line.
        what: What happens, in full.
        why: The cause.
        sources: Addresses, and recordings under golden/recorded.
        basis: Whether the expected result is "recorded", "published" or "derived".
        plays: The first shows the quirk; the others are its contrasts.
    """

    name: str
    variant: str
    title: str
    what: str
    why: str
    sources: tuple[str, ...]
    basis: str
    plays: tuple[Play, ...]

    @property
    def reproduced(self) -> bool:
        """Whether every play came out as expected."""
        return all(play.agrees for play in self.plays)

    @property
    def caveat(self) -> str | None:
        """One line, if the game that it is shown in has assumed timing or scoring."""
        return self.plays[0].game.variant.caveat("timing", "scoring")

    def image(self, scale: int = 3) -> "Image":
        """The position before, and then the end of each play."""
        from tetrace.render.sheets import side_by_side

        games = [Game(playback.begin(self.plays[0].movie)), *(play.game for play in self.plays)]
        captions = ["before", *(f"{play.label}:\n{spell(play.measured)}" for play in self.plays)]
        return side_by_side([game.image(scale) for game in games], captions, scale=scale)


def spell(values: Values) -> str:
    """Measured or expected values, in words."""
    return ", ".join(f"{name} {_word(value)}" for name, value in values.items())


def _word(value: int | str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:,}"


@functools.cache
def _data() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "quirks.toml").read_text(encoding="utf-8"))


def entries() -> dict[str, dict[str, Any]]:
    """The quirks as their file gives them, by name."""
    return dict(_data()["quirks"])


def _movie(plan: Mapping[str, Any], source: str) -> Movie:
    start = dict(plan.get("start", {}))
    if "board" in plan:
        r = variants.find(plan["variant"]).rules[0]
        cells = parse_board(plan["board"], int(r.field_width), int(r.field_height))
        rows = ["".join("#" if cell else "." for cell in row) for row in cells]
        start["board"] = _in_hex(rows, int(r.field_height)) if "phase" in start else rows
    pieces = plan.get("pieces")
    supplied = {"pieces": list(pieces.ljust(_PIECES_DEALT, pieces[-1]))} if pieces else {}
    buttons, settings = parse_buttons(plan["buttons"]), plan.get("settings", {})
    return Movie(buttons, plan["variant"], start, settings, supplied, source=source)


def _in_hex(rows: list[str], height: int) -> str:
    """A board as a trace spells it, which is how a state in mid-play takes it."""
    bits = (int(row.replace("#", "1").replace(".", "0"), 2) for row in rows)
    return "".join(f"{row:03x}" for row in bits).zfill(3 * height)


def _play(plan: Mapping[str, Any], source: str) -> Play:
    movie = _movie(plan, source)
    stepper = playback.begin(movie)
    stepper.compiled = False
    *_, columns = playback.columns(stepper, movie.buttons, source)
    stepper.compiled = True  # for whoever plays on

    game, s, r = Game(stepper), stepper.states[0], stepper.rules[0]
    values: dict[str, Any] = {name: cells[-1] for name, cells in columns.items()}
    values |= {name: getattr(game, name) for name in _TOTALS}
    values["blocks"] = sum(row.bit_count() for row in s.rows[: r.hidden_rows + r.field_height])
    measured = {name: type(value)(values[name]) for name, value in plan["expected"].items()}
    return Play(plan["label"], movie, game, dict(plan["expected"]), measured)


def demonstrate(name: str, settings: Mapping[str, Any]) -> Quirk:
    """Play one quirk. `settings` change the rules of its first play."""
    if not isinstance(name, str):
        raise TetraceError(f"a quirk is named by text, not {quote(name)}")
    key = name.strip().lower().replace("_", "-")
    if (entry := entries().get(key)) is None:
        raise unknown("quirk", name, entries())

    own = variants.find(entry["variant"], {**entry.get("settings", {}), **settings}).settings
    first = {"label": "the original", **entry, "settings": own}
    if settings:
        first["label"] = "with your switches"
    plays = [_play(plan, key) for plan in (first, *(entry | c for c in entry["contrasts"]))]
    return Quirk(
        key, entry["variant"], **explanation(key), basis=entry["basis"], plays=tuple(plays)
    )


def explanation(name: str) -> dict[str, Any]:
    """A quirk's `title`, `what`, `why` and `sources`, without playing it."""
    entry = entries()[name]
    sources = [_data()["sources"][source] for source in entry.get("sources", ())]
    if "recording" in entry:
        file, *frames = entry["recording"]
        when = " to ".join(f"{frame:,}" for frame in frames)
        sources.insert(0, f"the recording {file}" + (f", frame {when}" if when else ""))
    texts = {key: " ".join(entry[key].split()) for key in ("title", "what", "why")}
    return {**texts, "sources": tuple(sources)}


def quirks(*names: str, settings: Mapping[str, Any] | None = None, **switches: Any) -> list[Quirk]:
    """Demonstrate the named quirks, or all of them. Nothing is compiled.

    Args:
        names: As ledgers give them, such as "bcd-soft-drop".
        settings: Switches for the play that shows each quirk, such as `{"bcd_bug": False}`.
        switches: The same, as keywords.
    """
    settings = variants.merged(settings, switches)
    if settings and not names:
        raise TetraceError("switches belong to one game, so name a quirk with them")
    return [demonstrate(name, settings) for name in names or entries()]
