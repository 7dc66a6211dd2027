"""Pictures of a movie's frames, chosen by number or by what happened on them."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import CLEAR_NAMES, REASONS, Entry
from tetrace.errors import TetraceError, TetraceWarning, error_context, quote, require_int, unknown
from tetrace.files import PathLike, make_folder, names_a_folder
from tetrace.formats.movie import MAX_FRAMES, Movie
from tetrace.game import Game
from tetrace.render.canvas import check_scale, check_size
from tetrace.render.picture import draw
from tetrace.render.saving import save_gif, save_png
from tetrace.render.sheets import contact_sheet
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of

PNG, SHEET, FOLDER, GIF = "png", "contact sheet", "folder", "gif"
MOST_FRAMES = {PNG: 1, SHEET: 500, FOLDER: 20_000, GIF: 100_000}
KINDS = ("clear", "quirk", "top-out", "max-out", "start", "won", "end", "stage", "warning", "score")

_NUMBER = r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"  # as tetrace prints it, or bare
_SPAN = re.compile(rf"{_NUMBER}|{_NUMBER}? *(?:-|\.\.|:) *{_NUMBER}?")


class Snapshots(NamedTuple):
    """What `snapshot` wrote, and the game at the movie's end."""

    form: str
    frames: list[int]
    files: list[str]
    game: Game


def play(movie: Movie, extra: int | None, *, part: bool) -> tuple[Game, Buttons, range]:
    """The game at the movie's end, the buttons that led there, and the numbers of their frames.

    Where only a `part` is wanted, supplied pieces that run out end the movie, with a warning.
    """
    game = Game(playback.begin(movie))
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
            buttons = playback.all_buttons(movie, playback.run_out(stepper_of(game)))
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


def _happenings(game: Game, events: Sequence[str]) -> list[Entry]:
    quirks = sorted({reason.quirk for reason in REASONS.values() if reason.quirk})
    known = [*KINDS, *CLEAR_NAMES[1:], *quirks]
    wanted = {event.strip().lower() for event in events}
    for event in sorted(wanted - set(known)):
        raise unknown("event", event, known)
    return [entry for entry in game.events if wanted & _names(entry)]


def _choose(
    played: range, spans: Sequence[range], moments: Sequence[int] | None, around: int
) -> list[int]:
    """The frames in `spans`; given `moments`, only those near one that is in a span."""
    chosen = np.zeros(played.stop, np.bool_)
    for part in spans:
        chosen[part.start : part.stop] = True
    if moments is not None:
        spans = [range(frame, frame + 1) for frame in moments if chosen[frame]]
    reached = 0
    for part in sorted(spans, key=lambda part: part.start):
        chosen[reached : max(0, part.start - around)] = False
        chosen[max(reached, part.start - around) : part.stop + around] = True
        reached = max(reached, part.stop + around)
    chosen[reached:] = chosen[: played.start] = False
    return list(np.flatnonzero(chosen).tolist())


def _form(out: PathLike) -> str:
    if names_a_folder(out):
        return FOLDER
    suffix = Path(out).suffix.lower()
    if suffix not in (".png", ".gif"):
        raise TetraceError(f"{out}: name it .png or .gif, or end it with / for a folder of PNGs")
    return suffix[1:]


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
    form = _form(out)
    game, buttons, played = play(movie, extra, part=bool(frames))
    happenings = _happenings(game, events)
    if around is None:
        around = round(game.variant.frame_rate / 2) if events and form == GIF else 0
    around, every = (
        require_int("around", around, 0, MAX_FRAMES),
        require_int("every", every, 1, MAX_FRAMES),
    )
    with error_context(movie.source):
        default = played if events or form == GIF or every > 1 else played[-1:]
        spans = [span(text, played) for text in frames] or [default]
        moments = [max(entry.frame, played.start) for entry in happenings] if events else None
        chosen = _choose(played, spans, moments, around)[::every]
        if not chosen:
            where = "those frames" if frames else "it"
            raise TetraceError(f"no {' or '.join(events)} happens in {where}")
        form = SHEET if form == PNG and len(chosen) > 1 else form
        if len(chosen) > MOST_FRAMES[form]:
            raise TetraceError(
                f"{len(chosen):,} frames are over the limit of {MOST_FRAMES[form]:,} for a {form}; "
                "choose fewer with --frame or --every"
            )
    scale = (2 if form == SHEET else 3) if scale is None else scale
    check_scale(scale)

    scenes = playback.scenes(playback.begin(movie), buttons, chosen)
    files = [os.fspath(out)]
    if form == GIF:
        pictures = (draw(scene, 1) for scene in scenes)
        save_gif(pictures, out, game.variant.frame_rate / every, scale=scale)
    elif form == SHEET:
        one = game.image(scale)
        check_size(one.width * len(chosen), one.height)  # before they fill the memory
        images = [draw(scene, scale) for scene in scenes]
        captions = _captions(game, chosen) if events else []
        save_png(contact_sheet(images, captions, columns=columns, scale=scale), out)
    else:
        if form == FOLDER:
            make_folder(out)
            digits = len(str(played[-1]))
            files = [str(Path(out, f"frame-{frame:0{digits}}.png")) for frame in chosen]
        for file, scene in zip(files, scenes, strict=True):
            save_png(draw(scene, scale), file)
    return Snapshots(form, chosen, files, game)


def _captions(game: Game, frames: Sequence[int]) -> list[str]:
    entries: dict[int, list[Entry]] = {frame: [] for frame in frames}
    for entry in game.events:
        entries.get(max(entry.frame, game.variant.machine.first_row), []).append(entry)
    captions = []
    for some in entries.values():
        if any(entry.points or entry.banked for entry in some):  # the points name the clear
            some = [entry for entry in some if entry.kind != "clear"]
        captions.append("\n".join(map(str, some)))
    return captions
