"""A trace's first line: `# ` and a JSON object."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tetrace.errors import TetraceError, error_context, quote
from tetrace.formats import table
from tetrace.formats.movie import warn

FORMAT = 1
_MOST_LINES = 100
_SAMPLE = 1000  # characters
_OPENING = re.compile(r'[\s",;]*+(?:#\s*+)?\{')
_CURLY_QUOTES = str.maketrans("\u201c\u201d\u201e", '"""')
_BARE_WORD = re.compile(r"^(?!true|false|null)([A-Za-z_][\w-]*)(?=:|\]|$)")
_KEY_IN_PROSE = re.compile(
    r"""\b(?:variant["']*\s*[:=]|(?:level|seed)["']*\s*[:=]\s*\d|start["']+\s*:)""", re.IGNORECASE
)

Header = Mapping[str, Any]


def is_header(line: str) -> bool:
    """Whether `line` is meant as a header, even if a spreadsheet has quoted it."""
    return "{" in line and _OPENING.match(line) is not None


def warn_of_lookalike(source: str, notes: Iterable[tuple[int, str]]) -> None:
    """For a file with no header: warn if one of its numbered `notes` tries to be one."""
    for number, line in notes:
        if _KEY_IN_PROSE.search(line[:_SAMPLE]):
            example = '# {"variant": "nes", "start": {"level": 18}}'
            warn(source, f"line {number} has no effect: a header is like {example}")
            return


def parse(lines: Iterable[tuple[int, str]]) -> dict[str, Any]:
    """The object on numbered header lines, with its keys in lower case."""
    header: dict[str, Any] = {}
    for count, (number, line) in enumerate(lines):
        with error_context(f"line {number}"):
            if count == _MOST_LINES:
                raise TetraceError(f"a header of more than the limit of {_MOST_LINES} lines")
            for key, value in _object(line).items():
                if key.lower() in header:
                    raise TetraceError(
                        f"a second header, or a second {quote(key)}: a file holds one game"
                    )
                header[key.lower()] = value
            if (version := header.get("format", FORMAT)) != FORMAT:
                raise TetraceError(
                    f"trace format {quote(version)} is not known: "
                    f"this tetrace reads format {FORMAT}"
                )
    return header


def _object(line: str) -> dict[str, Any]:
    try:
        return _json(line)
    except TetraceError as error:
        try:
            return _json(_from_spreadsheet(line))
        except (TetraceError, csv.Error):
            raise TetraceError(f"the header {error}") from None


def _from_spreadsheet(line: str) -> str:
    """The line as it was before a spreadsheet split it at its commas and saved it as cells."""
    line = line.translate(_CURLY_QUOTES)
    cells = next(csv.reader([line], delimiter=table.delimiter_of(line[:_SAMPLE])))
    # A cell that began with a quotation mark has lost that pair.
    return ",".join(_BARE_WORD.sub(r'"\1"', cell) for cell in cells)


def _json(line: str) -> dict[str, Any]:
    text = line[line.find("{") : line.rfind("}") + 1 or None]
    try:
        return dict(json.loads(text, object_pairs_hook=_without_repeats))
    except TetraceError:
        raise
    except RecursionError:
        raise TetraceError("is nested too deeply") from None
    except ValueError as error:
        raise TetraceError(f"is not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise TetraceError(f"gives {quote(key)} twice")
    return found


def spell(header: Header) -> str:
    """The line for a header."""
    return f"# {json.dumps(header, default=plain_json)}\n"


def plain_json(value: object) -> object:
    """The `default` of `json.dumps`, for numpy's values and other mappings."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TetraceError(f"{quote(value)} cannot be written as JSON")
