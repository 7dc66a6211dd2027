"""A page that plays a movie: one file that works offline and holds no game rules.

The engine's output goes into it as gzipped JSON in base64, which also keeps a user's text from
ever being read as markup.
"""

import gzip
import json
from dataclasses import dataclass
from html import escape
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from tetrace.checks import require
from tetrace.errors import TetraceError, error_context
from tetrace.files import PathLike, one_job, to_path, will_write, writing
from tetrace.formats.movie import Movie
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper
from tetrace.tools.quirks import quirks
from tetrace.tools.replay.replay import Run, movie_of
from tetrace.tools.replay.tallies import fold_tallies
from tetrace.tools.replay.worth import worth
from tetrace.tools.snapshots.snapshots import play, span
from tetrace.tools.viewer.tracks import Track, record, to_base64

VERSION = 2
MOST_FRAMES = 250_000  # 69 minutes at 60 frames a second
_IN_A_NOTEBOOK = 'sandbox="allow-scripts allow-popups" style="width:100%;height:760px;border:0"'
_ALARMING = ("warning", "crash")  # kinds of event


@dataclass(frozen=True, repr=False)
class Page:
    """A web page that plays a movie. A notebook shows it.

    Attributes:
        variant: The id of its game.
        frames: The numbers of those that it holds.
        exact: Whether nothing in them is in doubt.
        warnings: The doubts, a line for each cause.
        html: The whole page.
    """

    variant: str
    frames: range
    exact: bool
    warnings: tuple[str, ...]
    html: str

    def __repr__(self) -> str:
        return f"<Page of {self.variant}: frames {self.frames[0]:,} to {self.frames[-1]:,}>"

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{escape(self.html)}" {_IN_A_NOTEBOOK}></iframe>'


@one_job()
def view(
    run: Run, output: PathLike | None = None, *, frames: str | None = None, extra: int | None = None
) -> Page:
    """Make a web page that plays a movie, with its score chart and ledger. It works offline.

    Args:
        run: A movie, the path of one, or a game whose input so far is shown.
        output: An .html file to write the page to.
        frames: Only a range of them, such as "900-1200". A page holds up to 250,000.
        extra: Idle frames to play after a movie. By default, until the last piece has been scored.
    """
    require("frames", frames, str | None, 'a text such as "900-1200"')
    if output is not None and to_path(output).suffix.lower() not in (".html", ".htm"):
        raise TetraceError(f"{output}: name it .html, so that a browser opens it")
    movie, extra = movie_of(run, extra)
    will_write(output)
    ended, buttons, played = play(movie, extra, part=frames is not None)
    with error_context(movie.source):
        shown = played if frames is None else span(frames, played)
        if len(shown) > MOST_FRAMES:
            raise TetraceError(
                f"{len(shown):,} frames are over the limit of {MOST_FRAMES:,} for a page; choose "
                f"a part, such as --frames {shown.start}-{shown[MOST_FRAMES - 1]}"
            )
    game, variant = playback.begin(movie), ended.variant
    tracks = record(game, buttons, shown)
    ledger = _ledger(movie, ended, shown)
    named = dict.fromkeys(row["quirk"] for row in ledger)
    facts = [f"{variant.name} [{variant.id}]"]
    facts += [f"{name}={value}" for name, value in variant.settings.items()]
    facts += [f"frames {shown.start:,} to {shown[-1]:,}"]
    facts += ["frame-exact"] if game.exact else []
    facts += [f"by {', '.join(movie.authors)}"] if movie.authors else []
    data = {
        "version": VERSION,
        "name": Path(movie.source).name,
        "facts": facts,
        "comments": movie.comments,
        "warnings": game.doubts(),
        "frame_rate": variant.frame_rate,
        "has_clock": variant.has_clock,
        "first_row": played.start,
        "first": shown.start,
        "last": shown[-1],
        **tracks,
        "ledger": ledger,
        "quirks": {name: quirks.explanation(name) for name in named if name in quirks.entries()},
    }
    page = Page(variant.id, shown, game.exact, tuple(game.doubts()), _page(data))
    if output is not None:
        with writing(output) as file:
            file.write(page.html.encode())
    return page


def _ledger(movie: Movie, game: Stepper, shown: range) -> list[dict[str, Any]]:
    """The ledger with a running score, and the other events except clears, which it names."""
    rows, score, first_row = [], 0, game.machine.rows(game.frame).start
    measured = worth(movie, game)
    for entry in fold_tallies(game.events):
        score += entry.points
        frame = max(entry.frame, first_row)
        if frame in shown and entry.kind != "clear":
            reason = str(entry._replace(points=0, banked=0) if entry.points else entry)
            if measured.get(entry):
                reason += f": worth {measured[entry]:+,}"
            row = {"frame": frame, "points": entry.points, "score": score, "reason": reason}
            rows.append(row | {"quirk": entry.quirk, "alarming": entry.kind in _ALARMING})
    return rows


def _plain(value: Any) -> Any:
    return {"gaps": value.gaps, "values": value.values} if type(value) is Track else int(value)


def _page(data: dict[str, Any]) -> str:
    def part(name: str) -> str:
        return resources.files(__package__).joinpath(name).read_text("utf-8")

    text = json.dumps(data, separators=(",", ":"), default=_plain)
    packed = to_base64(gzip.compress(text.encode(), compresslevel=6, mtime=0))
    page = Template(part("page.html"))
    return page.substitute(style=part("page.css"), script=part("page.js"), data=packed)
