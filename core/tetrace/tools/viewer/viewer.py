"""A page that plays a movie: one file that works offline and holds no game rules.

The engine's output goes into it as gzipped JSON in base64, which also keeps a user's text from
ever being read as markup. Whatever varies by frame is a track: its values, and the frames
between one change and the next.
"""

import base64
import gzip
import itertools
import json
import logging
from collections import defaultdict
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import numpy as np

from tetrace.engine.contract.scene import Look
from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError, error_context
from tetrace.files import PathLike, writing
from tetrace.formats.movie import Movie
from tetrace.formats.trace import MOVIE_COLUMNS
from tetrace.game import Game
from tetrace.render.tiles import atlas
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.snapshots.snapshots import play, span

VERSION = 1
MOST_FRAMES = 250_000  # 69 minutes at 60 frames a second
_QUICK = 40_000  # frames; more take long enough to deserve a word
_LONGEST_COUNTER = 24  # characters; a longer column is a board, which the picture shows
_PARTS = ("buttons", "piece", "ghost", "previews", "hold", "banner")


class Page(NamedTuple):
    """What `view` wrote."""

    variant: str
    frames: range
    size: int  # in bytes
    warnings: list[str]


class _Track:
    def __init__(self) -> None:
        self.gaps: list[int] = []
        self.values: list[Any] = []
        self._frame = 0

    def note(self, frame: int, value: Any) -> None:
        if not self.values or value != self.values[-1]:
            self.gaps.append(frame - self._frame)
            self.values.append(value)
            self._frame = frame

    def extend(self, first: int, values: Iterable[Any]) -> None:
        for frame, value in enumerate(values, first):
            self.note(frame, value)


def view(
    movie: Movie, out: PathLike, *, frames: str | None = None, extra: int | None = None
) -> Page:
    """Write the page for a movie, or for a range of its frames such as "900-1200"."""
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise TetraceError(f"{out}: name it .html, so that a browser opens it")
    ended, buttons, played = play(movie, extra, part=frames is not None)
    with error_context(movie.source):
        shown = played if frames is None else span(frames, played)
        if len(shown) > MOST_FRAMES:
            raise TetraceError(
                f"{len(shown):,} frames are over the limit of {MOST_FRAMES:,} for a page; choose "
                f"a part, such as --frames {shown.start}-{shown[MOST_FRAMES - 1]}"
            )
    if len(shown) > _QUICK:
        logging.getLogger("tetrace").info("Recording %s frames for the page.", f"{len(shown):,}")
    game, variant = Game(playback.begin(movie)), ended.variant
    game.run(buttons[: shown.start - played.start])
    warnings = playback.doubts(stepper_of(ended), shown[-1])
    facts = [f"{variant.name} [{variant.id}]"]
    facts += [f"{name}={value}" for name, value in variant.settings.items()]
    facts += [f"frames {shown.start:,} to {shown[-1]:,}"]
    facts += [f"by {', '.join(movie.authors)}"] if movie.authors else []
    data = {
        "version": VERSION,
        "name": Path(movie.source).name,
        "facts": facts,
        "comments": movie.comments,
        "warnings": warnings,
        "frame_rate": variant.frame_rate,
        "first_row": played.start,
        "first": shown.start,
        "last": shown[-1],
        **_film(game, buttons[game.frame : game.frame + len(shown)], shown.start, movie.source),
        "ledger": _ledger(ended, shown, played),
    }
    page = _page(data).encode()
    with writing(out) as file:
        file.write(page)
    return Page(variant.id, shown, len(page), warnings)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _film(game: Game, buttons: Buttons, frame: int, source: str) -> dict[str, Any]:
    """Play, and keep all that the page shows of each frame. The first is numbered `frame`."""
    parts: dict[str, _Track] = defaultdict(_Track)
    counters: dict[str, _Track] = defaultdict(_Track)
    state: dict[str, _Track] = defaultdict(_Track)
    looks: dict[Look, int] = {}
    score, with_bank, pieces = _Track(), _Track(), _Track()
    for chunk in playback.columns(stepper_of(game).copy(), buttons, source):
        for name in [name for name in chunk if name not in MOVIE_COLUMNS]:
            state[name].extend(int(chunk["frame"][0]), chunk[name])
    for history, _ in stepper_of(game).record(buttons):
        score.extend(frame, history["score"].tolist())
        with_bank.extend(frame, (history["score"] + history["banked"]).tolist())
        for row in np.flatnonzero(history["active"]).tolist():
            pieces.note(frame + row, int(history["locks"][row]))
        for scene in map(stepper_of(game).scene, history):
            parts["look"].note(frame, looks.setdefault(scene.look, len(looks)))
            parts["field"].note(frame, _base64(scene.field.astype(np.uint8).tobytes()))
            for name in _PARTS:
                parts[name].note(frame, getattr(scene, name))
            for label, value in scene.counters.items():
                counters[label].note(frame, value)
            frame += 1
    scene = stepper_of(game).scene()
    return {
        "rows": scene.field.shape[0],
        "columns": scene.field.shape[1],
        "has_hold": bool(scene.has_hold),
        "looks": [_look(look) for look in looks],
        "scene": parts,
        "counters": counters,
        "state": {
            name: track
            for name, track in state.items()
            if max(map(len, track.values)) <= _LONGEST_COUNTER
        },
        "score": score,
        "with_bank": None if vars(with_bank) == vars(score) else with_bank,
        "pieces": list(itertools.accumulate(pieces.gaps)),
    }


def _look(look: Look) -> dict[str, Any]:
    opaque = np.insert(atlas(look), 3, 255, axis=-1)
    colours = {name: getattr(look, name) for name in ("backdrop", "well", "border", "ink")}
    return {"colours": colours, "blocks": _base64(opaque.tobytes())}


def _ledger(game: Game, shown: range, played: range) -> list[dict[str, Any]]:
    """The ledger with a running score, and the other events except clears, which it names."""
    rows, score = [], 0
    for entry in game.events:
        score += entry.points
        frame = max(entry.frame, played.start)
        if frame in shown and entry.kind != "clear":
            reason = str(entry._replace(points=0))
            row = {"frame": frame, "points": entry.points, "score": score}
            rows.append(row | {"reason": reason, "quirk": entry.quirk})
    return rows


def _plain(value: Any) -> Any:
    return {"gaps": value.gaps, "values": value.values} if type(value) is _Track else int(value)


def _page(data: dict[str, Any]) -> str:
    def part(name: str) -> str:
        return resources.files(__package__).joinpath(name).read_text("utf-8")

    text = json.dumps(data, separators=(",", ":"), default=_plain)
    packed = _base64(gzip.compress(text.encode(), compresslevel=6, mtime=0))
    page = Template(part("page.html"))
    return page.substitute(style=part("page.css"), script=part("page.js"), data=packed)
