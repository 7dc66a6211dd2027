"""Pictures of a movie's frames, chosen by number or by what happened on them."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import CLEAR_NAMES, REASONS, Entry
from tetrace.errors import TetraceError, TetraceWarning, error_context, quote, require_int, unknown
from tetrace.files import PathLike, make_folder, names_a_folder, one_job, protect, will_write
from tetrace.formats.movie import MAX_FRAMES, Movie
from tetrace.render.canvas import check_scale, check_size
from tetrace.render.picture import draw
from tetrace.render.saving import save_gif, save_png
from tetrace.render.sheets import contact_sheet
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper

PNG, SHEET, FOLDER, GIF = "png", "contact sheet", "folder", "gif"
MOST_FRAMES = {PNG: 1, SHEET: 500, FOLDER: 20_000, GIF: 100_000}
KINDS = (
    *("clear", "quirk", "top-out", "max-out", "crash", "start"),
    *("won", "end", "stage", "warning", "score"),
)

_NUMBER = r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"  # as tetrace prints it, or bare
_SPAN = re.compile(rf"{_NUMBER}|{_NUMBER}? *(?:-|\.\.|:) *{_NUMBER}?")


class Snapshots(NamedTuple):
    """What `snapshot` wrote, and the game on the last of those frames."""

    form: str
    frames: list[int]
    files: list[str]
    game: Stepper


def play(movie: Movie, extra: int | None, *, part: bool) -> tuple[Stepper, Buttons, range]:
    """The game at the movie's end, the buttons that led there, and the numbers of their frames.

    Where only a `part` is wanted, supplied pieces that run out end the movie, with a warning.
    """
    game = playback.begin(movie)
    buttons = playback.all_buttons(movie, extra or 0)
    try:
        with error_context(movie.source):
            game.run(buttons)
    except TetraceError as error:
        if not part:
            raise
        warnings.warn(str(error), TetraceWarning, stacklevel=2)
    else:
        if extra is None:
            buttons = playback.all_buttons(movie, playback.run_out(game))
            game.run(buttons[game.frame :])
    if not game.frame:
        raise TetraceError(f"{movie.source}: it has no frames to show")
    return game, buttons, game.variant.machine.rows(game.frame)


def span(text: str, frames: range) -> range:
    """The part of `frames` that "100", "100-200" (both ends included) or "100-" names."""
    match = _SPAN.fullmatch(text.strip())
    if not match or not (match[1] or match[2]):
        raise TetraceError(f"frames {quote(text)}: write a frame or a range: 900, 900-1200 or 900-")
    ends = (match[1] or match[2], match[1] or match[3] or str(frames[-1]))
    first, last = (int(end.replace(",", "")) for end in ends)
    for frame in (first, last):
        if frame not in frames:
            hint = "; --extra plays on after the end" if frame > frames[-1] else ""
            raise TetraceError(
                f"no frame {frame:,}: its frames are {frames[0]} to {frames[-1]:,}{hint}"
            )
    if last < first:
        raise TetraceError(f"frames {quote(text)}: the range runs backwards")
    return range(first, last + 1)


def _names(entry: Entry) -> set[str | None]:
    """The event names that pick this entry."""
    size = CLEAR_NAMES[entry.rows] if 0 < entry.rows < len(CLEAR_NAMES) else None
    return {entry.kind, size, entry.quirk, entry.quirk and "quirk"}


def _happenings(game: Stepper, events: Sequence[str]) -> list[Entry]:
    quirks = sorted({reason.quirk for reason in REASONS.values() if reason.quirk})
    known = dict.fromkeys([*KINDS, *CLEAR_NAMES[1:], *quirks])
    wanted = {event.strip().lower() for event in events}
    for event in sorted(wanted - set(known)):
        raise unknown("event", event, known)
    return [entry for entry in game.events if wanted & _names(entry)]


def _choose(
    played: range, spans: Sequence[range], moments: Sequence[int] | None, around: int
) -> list[range]:
    """The frames in `spans`; given `moments`, only those near one that is in a span."""
    if moments is not None:
        inside = [frame for frame in moments if any(frame in part for part in spans)]
        spans = [range(frame, frame + 1) for frame in inside]
    chosen, reached = [], played.start
    for part in sorted(spans, key=lambda part: part.start):
        chosen.append(
            range(max(reached, part.start - around), min(part.stop + around, played.stop))
        )
        reached = max(reached, chosen[-1].stop)
    return chosen


def _thin(parts: Sequence[range], every: int) -> list[range]:
    """One frame in `every`, counted through all the parts."""
    thinned, skip = [], 0
    for part in parts:
        thinned.append(part[skip::every])
        skip = (skip - len(part)) % every
    return thinned


def _form_for(count: int, form: str) -> str:
    """The form that this many frames take, if they are within its limit."""
    form = SHEET if form == PNG and count > 1 else form
    if count > MOST_FRAMES[form]:
        raise TetraceError(
            f"{count:,} frames are over the limit of {MOST_FRAMES[form]:,} for a {form}; "
            "choose fewer with --frame or --every"
        )
    return form


def _form(out: PathLike) -> str:
    if names_a_folder(out):
        return FOLDER
    suffix = Path(out).suffix.lower()
    if suffix not in (".png", ".gif"):
        raise TetraceError(f"{out}: name it .png or .gif, or end it with / for a folder of PNGs")
    return suffix[1:]


@one_job()
def snapshot(
    movie: Movie,
    out: PathLike,
    *,
    frames: Sequence[str] = (),
    events: Sequence[str] = (),
    around: int | None = None,
    every: int = 1,
    scale: int | None = None,
    columns: int | None = None,
    extra: int | None = None,
) -> Snapshots:
    """Write a PNG, a contact sheet, a folder of PNGs or a GIF. See `tetrace snapshot --help`."""
    form, every = _form(out), require_int("every", every, 1, MAX_FRAMES)
    protect(movie.source)
    will_write(out)
    whole = bool(events) or form == GIF or every > 1  # by default; otherwise the last frame
    if whole and not frames and not events:
        with error_context(movie.source):  # before the time that it takes to play them
            _form_for(len(movie.buttons[::every]), form)
    game, buttons, played = play(movie, extra, part=bool(frames))
    happenings = _happenings(game, events) if events else []
    if around is None:
        around = round(game.variant.frame_rate / 2) if events and form == GIF else 0
    around = require_int("around", around, 0, MAX_FRAMES)
    with error_context(movie.source):
        spans = [span(text, played) for text in frames] or [played if whole else played[-1:]]
        moments = [max(entry.frame, played.start) for entry in happenings] if events else None
        parts = _thin(_choose(played, spans, moments, around), every)
        if not any(parts):
            where = "those frames" if frames else "it"
            raise TetraceError(f"no {' or '.join(events)} happens in {where}")
        form = _form_for(sum(map(len, parts)), form)
    chosen = [frame for part in parts for frame in part]
    scale = (2 if form == SHEET else 3) if scale is None else scale
    check_scale(scale)

    drawn = playback.begin(movie)
    scenes = playback.scenes(drawn, buttons, chosen)
    files = [os.fspath(out)]
    if form == GIF:
        pictures = (draw(scene, 1) for scene in scenes)
        save_gif(pictures, out, game.variant.frame_rate / every, scale=scale)
    elif form == SHEET:
        one = draw(game.scene(), scale)
        check_size(one.width * len(chosen), one.height)  # before they fill the memory
        images = [draw(scene, scale) for scene in scenes]
        captions = _captions(game, chosen) if events else []
        save_png(contact_sheet(images, captions, columns=columns, scale=scale), out)
    else:
        if form == FOLDER:
            make_folder(out)
            digits = len(str(played[-1]))
            files = [str(Path(out, f"frame-{frame:0{digits}}.png")) for frame in chosen]
            will_write(*files)
        for file, scene in zip(files, scenes, strict=True):
            save_png(draw(scene, scale), file)
    return Snapshots(form, chosen, files, drawn)


def _captions(game: Stepper, frames: Sequence[int]) -> list[str]:
    entries: dict[int, list[Entry]] = {frame: [] for frame in frames}
    for entry in game.events:
        entries.get(max(entry.frame, game.variant.machine.first_row), []).append(entry)
    captions = []
    for some in entries.values():
        if any(entry.points or entry.banked for entry in some):  # the points name the clear
            some = [entry for entry in some if entry.kind != "clear"]
        captions.append("\n".join(map(str, some)))
    return captions
