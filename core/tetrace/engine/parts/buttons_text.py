"""Buttons as people type them: `L*3 . A (D .)*20`. Every text that means buttons is read here."""

import functools
import re
import warnings
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tetrace.errors import TetraceError, TetraceWarning, quote
from tetrace.text import Memo

MAX_FRAMES = 20_000_000  # 92 hours at 60 frames a second; real movies reach two million
LETTERS = "RLDUTSBA"  # from bit 7 down; T is Start, S is Select
SPELLINGS = tuple(
    "".join(letter for i, letter in enumerate(LETTERS) if keys & (0x80 >> i)) for keys in range(256)
)

_BITS = {letter: 0x80 >> i for i, letter in enumerate(LETTERS)}
_NAMES = {
    **{"RIGHT": "R", "LEFT": "L", "DOWN": "D", "UP": "U", "START": "T", "SELECT": "S"},
    **dict.fromkeys(("NONE", ".", "-", "_"), ""),
}
# A pad as an emulator logs it, and the letter that each place means. BizHawk's Start is an S.
_PADS = {
    re.compile(r"[R.][L.][D.][U.][T.][S.][B.][A.]", re.IGNORECASE): LETTERS,
    re.compile(r"[U.][D.][L.][R.][S.][S.][B.][A.]", re.IGNORECASE): "UDLRTSBA",
}
# A row of an emulator's log in which nothing but the first pad is used.
_LOGGED_ROW = re.compile(r"\|(?:(?:0|\.{1,2})\|)?([A-Za-z.]{8})(?:\.?\|[.|]*)?")
_WORD = re.compile(r"\(|\)[^\s,;()]*|[^\s,;()]+")
_REPEAT = re.compile("([^*xX\u00d7]*)(?:[*xX\u00d7]([0-9][0-9_]*))?")
_TIGHTEN = re.compile(r" ?([*+]) ?")
_DEEPEST = 16

Word = tuple[int | None, int]  # keys, or None for a closing bracket; and the repeat count


def check_length(frames: int) -> None:
    """Refuse a movie that is over the limit."""
    if frames > MAX_FRAMES:
        raise TetraceError(f"more than the limit of {MAX_FRAMES:,} frames")


def parse_buttons(text: str) -> NDArray[np.uint8]:
    """A uint8 array from typed buttons, such as `"L*3 . A (D .)*20"`.

    A word is one frame's letters, or `.` for none. `*N` repeats a word or a group in brackets.
    Spaces, commas and line ends part the words, and `#` starts a comment.
    """
    if not isinstance(text, str):
        raise TetraceError(f"typed buttons must be text, not {quote(text)}")
    lines = text.splitlines()
    if len(lines) == 1 and any(pad.fullmatch(text.strip()) for pad in _PADS):
        _frame(text.strip(), text)  # with no other row beside it, each dot may be a frame
    return parse_lines(enumerate(lines, 1))


def parse_frame(text: str) -> int:
    """One frame's byte, as `parse_buttons` reads it."""
    keys, is_one_word = _one_frame(text)
    if not is_one_word:
        warnings.warn(
            f"buttons {quote(text)} are taken as one frame, {SPELLINGS[keys] or '.'}; "
            "to play several frames, give the text to run",
            TetraceWarning,
            stacklevel=4,
        )
    return keys


def parse_cell(text: str) -> int:
    """The byte of a trace's row. That is surely one frame, so `L A` and `.L.A` are Left and A."""
    return _one_frame(text)[0]


@functools.lru_cache(maxsize=1024)
def _one_frame(text: str) -> tuple[int, bool]:
    """The byte of a text that must be one frame, and whether it could be nothing else."""
    text = _TIGHTEN.sub(r"\1", text).strip()
    if (keys := _logged(text)) is not None:
        return keys, True
    joined = re.sub("[-._]", "", re.sub(r"[\s,;]+", "+", text))
    return _frame(joined, text), joined == text or text in _NAMES


def _logged(text: str) -> int | None:
    """The byte of a pad as an emulator logs it, alone or in its row; None for any other text."""
    row = _LOGGED_ROW.fullmatch(text)
    column = row[1] if row else text
    for pad, order in _PADS.items():
        if pad.fullmatch(column):
            return sum(_BITS[key] for key, mark in zip(order, column, strict=True) if mark != ".")
    if text.startswith("|"):
        raise TetraceError(
            f"{quote(text)}: of an emulator's row only the first pad can be typed; give its movie"
        )
    return None


def _frame(word: str, typed: str) -> int:
    """The byte of letters or names in any case, such as `LA` or `left+a`."""
    letters = "".join(_NAMES.get(part, part) for part in re.split("[+|]", word.upper()))
    others = set(letters) - set(LETTERS)
    if others and others <= set(".-_"):
        raise TetraceError(
            f"buttons {quote(typed)} may be one frame or several: put spaces between frames, as in "
            "L . . R, and nothing between buttons held together, as in LR"
        )
    # A letter twice is a word or a slip: "LL" may well mean two frames.
    if others or len(set(letters)) < len(letters):
        raise TetraceError(
            f"buttons {quote(typed)}: use letters from {LETTERS}, each at most once in a frame "
            "(T is Start, S is Select)"
        )
    return sum(_BITS[letter] for letter in letters)


def parse_lines(lines: Iterable[tuple[int, str]]) -> NDArray[np.uint8]:
    """The buttons of numbered lines."""
    frames = bytearray()
    groups: list[tuple[int, int]] = []  # each open bracket's first frame and line
    words = Memo(_word)
    known = Memo(lambda line: _split(line, words))
    for number, line in lines:
        try:
            for word in known[line]:
                if word:
                    _append(frames, groups, *word)
                elif len(groups) < _DEEPEST:
                    groups.append((len(frames), number))
                else:
                    raise TetraceError(f"brackets may be nested at most {_DEEPEST} deep")
        except TetraceError as error:
            raise TetraceError(f"line {number}: {error}") from None
    if groups:
        raise TetraceError(f"line {groups[-1][1]}: a bracket is never closed")
    return np.frombuffer(frames, np.uint8)


def _split(line: str, words: Memo[Word]) -> list[Word | None]:
    """A line's words, with None for an opening bracket."""
    text = line.partition("#")[0].replace('"', " ").replace("```", " ")
    if (keys := _logged(text.strip())) is not None:
        return [(keys, 1)]
    matches = _WORD.finditer(_TIGHTEN.sub(r"\1", text))
    return [None if match[0] == "(" else words[match[0]] for match in matches]


def _word(word: str) -> Word:
    match = _REPEAT.fullmatch(word)
    if not match or not match[1]:
        raise TetraceError(f"{quote(word)}: write a repeat as buttons, * and a number, like L*3")
    digits = (match[2] or "1").replace("_", "").lstrip("0") or "0"
    if len(digits) > len(str(MAX_FRAMES)) or int(digits) > MAX_FRAMES:
        raise TetraceError(f"{quote(word)}: more than the limit of {MAX_FRAMES:,} frames")
    return None if match[1] == ")" else _frame(match[1], match[1]), int(digits)


def _append(frames: bytearray, groups: list[tuple[int, int]], keys: int | None, count: int) -> None:
    if keys is not None:
        first = len(frames)
        frames.append(keys)
    elif groups:
        first = groups.pop()[0]
    else:
        raise TetraceError("a bracket is closed that was never opened")
    if count == 0 and keys is None:
        raise TetraceError("a group must be repeated at least once")
    check_length(first + (len(frames) - first) * count)
    if count != 1:
        frames[first:] *= count
