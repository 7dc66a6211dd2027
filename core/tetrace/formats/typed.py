"""Files of typed buttons, with a trace's header line if they are to name their game."""

import io
import re
from itertools import groupby

from tetrace.engine.parts.buttons import SPELLINGS, Buttons
from tetrace.engine.parts.buttons_text import parse_buttons as parse_buttons
from tetrace.engine.parts.buttons_text import parse_lines
from tetrace.errors import TetraceError, unknown
from tetrace.formats import header_line
from tetrace.formats.header_line import Header
from tetrace.formats.movie import Movie, doubted
from tetrace.formats.source import Source

MAX_SIZE = 8 << 20
BLANK_LINES = ("skip", "idle")
_BLANK = ' \t\xa0",;'  # all that a spreadsheet writes for an empty row
_MOST_NOTES = 100  # lines in which a comment is taken for an attempt at a header


def spell_buttons(buttons: Buttons) -> str:
    """The reverse of `parse_buttons`, with repeats counted."""
    runs = ((SPELLINGS[keys] or ".", len(list(run))) for keys, run in groupby(buttons.tolist()))
    return " ".join(word if count == 1 else f"{word}*{count}" for word, count in runs)


def read(source: Source, name: str, blank_lines: str | None) -> tuple[Movie, Header]:
    """The buttons in a typed file, and its header. `blank_lines` says what those mean."""
    lines = [line for _, some in Source(io.BytesIO(source.read(MAX_SIZE))).lines() for line in some]
    headers = [
        (number, line) for number, line in enumerate(lines, 1) if header_line.is_header(line)
    ]
    for number, _ in headers:
        lines[number - 1] = "#"
    header = header_line.parse(headers)
    blank_lines = header.get("blank_lines") if blank_lines is None else blank_lines
    if blank_lines not in (None, *BLANK_LINES):
        raise unknown("meaning of blank lines", blank_lines, BLANK_LINES)
    if blank_lines == "idle":
        lines = [line if line.strip(_BLANK) else "." for line in lines]
    try:
        buttons = parse_lines(enumerate(lines, 1))
    except TetraceError as error:
        raise TetraceError(
            f"{error}; it was read as typed buttons, since it is neither an emulator's movie "
            "nor a trace with the columns frame,buttons"
        ) from None
    if not len(buttons):
        raise TetraceError("it holds no frames: the file is cut off or empty")
    movie = Movie(buttons, None, source=name, format="typed")
    if blank_lines is None and (blanks := _blanks_among_frames(lines, len(buttons))):
        movie = doubted(
            movie,
            f"it has a frame on each line, but {blanks:,} of its lines are blank and were skipped; "
            "say --blank-lines idle if each is a frame with nothing held, or --blank-lines skip",
        )
    if not headers:
        notes = enumerate(lines[:_MOST_NOTES], 1)
        header_line.warn_of_lookalike(name, ((at, line) for at, line in notes if "#" in line))
    return movie, header


def _blanks_among_frames(lines: list[str], frames: int) -> int:
    """The blank lines that may be meant as frames, as they would be in a column of a sheet."""
    marks = "".join(line.strip(_BLANK)[:1] or " " for line in lines).rstrip()
    # A blank line after a comment or the header sets that apart.
    marks = re.sub("[#`] ?", "", marks)
    blanks = marks.count(" ")
    return blanks if len(marks) - blanks == frames else 0
