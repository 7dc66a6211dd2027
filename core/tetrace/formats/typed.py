"""Buttons as people type them: `L*3 . A (D .)*20`."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from tetrace.engine.parts.buttons import LETTERS, SPELLINGS, Button, Buttons, to_keys
from tetrace.errors import TetraceError, quote
from tetrace.formats.movie import MAX_FRAMES, check_length
from tetrace.text import Memo

_NAMES = {name: int(button) for name, button in Button.__members__.items()} | {"NONE": 0}
_WORD = re.compile(r"\(|\)[^\s,;()]*|[^\s,;()]+")
_REPEAT = re.compile("([^*xX\u00d7]*)(?:[*xX\u00d7]([0-9][0-9_]*))?")
_TIGHTEN = re.compile(r" ?([*+]) ?")
_DEEPEST = 16

Word = tuple[int | None, int]  # keys, or None for a closing bracket; and the repeat count


def frame_keys(text: str) -> int:
    """One frame's byte, from letters or names in any case: `LA`, `left+a`, or `.` for none."""
    keys = 0
    for word in re.split(r"[\s+,;|]+", text.upper()):
        letters = re.sub("[-._]", "", word)
        if word in _NAMES:
            keys |= _NAMES[word]
        # A letter twice is a word or a slip: "LL" may well mean two frames.
        elif len(set(letters)) == len(letters) and set(letters) <= set(LETTERS):
            keys |= to_keys(letters)
        else:
            raise TetraceError(
                f"buttons {quote(text)}: use letters from {LETTERS}, each at most once "
                "(T is Start, S is Select)"
            )
    return keys


def parse_buttons(text: str) -> Buttons:
    """A uint8 array from typed buttons, such as `"L*3 . A (D .)*20"`.

    A word is one frame's letters, or `.` for none. `*N` repeats a word or a group in brackets.
    Spaces, commas and line ends part the words, and `#` starts a comment.
    """
    if not isinstance(text, str):
        raise TetraceError(f"typed buttons must be text, not {quote(text)}")
    return parse_lines(enumerate(text.splitlines(), 1))


def spell_buttons(buttons: Buttons) -> str:
    """The reverse of `parse_buttons`, with repeats counted."""
    runs = ((SPELLINGS[keys] or ".", len(list(run))) for keys, run in groupby(buttons.tolist()))
    return " ".join(word if count == 1 else f"{word}*{count}" for word, count in runs)


def parse_lines(lines: Iterable[tuple[int, str]]) -> Buttons:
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
    matches = _WORD.finditer(_TIGHTEN.sub(r"\1", text))
    return [None if match[0] == "(" else words[match[0]] for match in matches]


def _word(word: str) -> Word:
    match = _REPEAT.fullmatch(word)
    if not match or not match[1]:
        raise TetraceError(f"{quote(word)}: write a repeat as buttons, * and a number, like L*3")
    digits = (match[2] or "1").replace("_", "").lstrip("0") or "0"
    if len(digits) > len(str(MAX_FRAMES)) or int(digits) > MAX_FRAMES:
        raise TetraceError(f"{quote(word)}: more than the limit of {MAX_FRAMES:,} frames")
    return None if match[1] == ")" else frame_keys(match[1]), int(digits)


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
