"""A trace's first line: `# ` and a JSON object that says how its game starts."""

import csv
import json
import os
import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from tetrace import variants
from tetrace.checks import require
from tetrace.engine.contract.machine import POWER_ON
from tetrace.errors import TetraceError, TetraceWarning, quote
from tetrace.files import parse_json
from tetrace.formats import table
from tetrace.formats.movie import NO_MENUS, Movie

FORMAT = 1
_SAMPLE = 1000  # characters
_OPENING = re.compile(r'[\s",;]*#\s*\{')
_CURLY_QUOTES = str.maketrans("\u201c\u201d\u201e", '"""')
_LOST_QUOTES = re.compile(r"^(?!true|false|null)([A-Za-z_][\w-]*)(?=:|\]|$)")


def is_header(line: str) -> bool:
    """Whether `line` is meant as a header, even if a spreadsheet has quoted it."""
    return _OPENING.match(line) is not None


def parse(line: str) -> dict[str, Any]:
    """The header's object, with its keys in lower case."""
    try:
        header = _json(line)
    except TetraceError as error:
        try:
            header = _json(_from_spreadsheet(line))
        except (TetraceError, csv.Error):
            raise TetraceError(f"the header is {error}") from None
    header = {key.lower(): value for key, value in header.items()}
    if (version := header.get("format", FORMAT)) != FORMAT:
        raise TetraceError(
            f"trace format {quote(version)} is not known: this tetrace reads format {FORMAT}"
        )
    return header


def _json(line: str) -> dict[str, Any]:
    return dict(parse_json(line[line.find("{") : line.rfind("}") + 1 or None]))


def _from_spreadsheet(line: str) -> str:
    """The line as it was before a spreadsheet split it at its commas and saved it as cells."""
    line = line.translate(_CURLY_QUOTES)
    cells = next(csv.reader([line], delimiter=table.delimiter_of(line[:_SAMPLE])))
    # A cell that began with a quotation mark has lost that pair.
    return ",".join(_LOST_QUOTES.sub(r'"\1"', cell) for cell in cells)


def _get(header: Mapping[str, Any], key: str, kind: type, words: str) -> Any:
    value = header.get(key)
    return kind() if value is None else require(f"the header's '{key}'", value, kind, words)


def _texts(header: Mapping[str, Any], key: str) -> tuple[str, ...]:
    value = require(f"the header's '{key}'", header.get(key) or [], list[str] | str)
    return (value,) if isinstance(value, str) else tuple(value)


def _start(header: Mapping[str, Any]) -> str | dict[str, Any]:
    start = header.get("start")
    if isinstance(start, str) and re.fullmatch("power[-_ ]?on", start.strip().lower()):
        return POWER_ON
    return dict(_get(header, "start", dict, f'"{POWER_ON}" or an object'))


def named_variant(header: Mapping[str, Any], source: str) -> str | None:
    """The header's variant. A file of rules is looked for beside the trace first."""
    name: str = _get(header, "variant", str, "a variant's id").strip()
    if name.lower().endswith(".toml"):
        folder = Path(source).parent
        # A trace that was sent along with its rules still names its author's folders.
        places = (folder / name, name, folder / PureWindowsPath(name).name)
        return next(filter(os.path.isfile, map(str, places)), name)
    return name or None


def apply(header: Mapping[str, Any], movie: Movie, variant: str | None) -> Movie:
    """`movie` with all that `header` says, to be played under `variant` if one is given."""
    named = named_variant(header, movie.source)
    settings = _get(header, "set", dict, "an object")
    identity = _get(header, "identity", dict, "an object")
    supplies: tuple[str, ...] = ()
    if chosen := variant or named:
        rules = variants.find(chosen)
        supplies = tuple(rules.machine.supplies)
        if named and _is_same(named, rules):
            _check_rules(header, variants.find(chosen, settings), movie.source)
        elif named:
            warn(movie.source, f"made for {quote(named)}, but played under {rules.id}")
    start = _start(header)
    for key in ("level", "seed", "board"):
        if key in header and key not in start:
            warn(movie.source, f"the header's '{key}' has no effect there: put it inside 'start'")
    return replace(
        movie,
        variant=chosen,
        start=start,
        settings=settings,
        supplied={name: header[name] for name in (*supplies, "pieces") if name in header},
        authors=_texts(header, "authors"),
        comments=_texts(header, "comments"),
        rerecords=_get(header, "rerecords", int, "a number"),
        obstacle=_get(header, "obstacle", str, "text") or None,
        identity={key: str(value) for key, value in identity.items()},
    )


def _is_same(name: str, rules: variants.Variant) -> bool:
    try:
        return variants.find(name).reference == rules.reference
    except TetraceError:  # the file's own variant need not exist when another is asked for
        return False


def _check_rules(header: Mapping[str, Any], rules: variants.Variant, source: str) -> None:
    if header.get("revision", rules.revision) != rules.revision:
        doubt = f"revision {quote(header['revision'])} of {rules.id}, not {rules.revision}"
    elif header.get("rules", rules.digest) != rules.digest:
        doubt = f"other rules of {rules.id} (digest {quote(header['rules'])}, not {rules.digest})"
    else:
        return
    warn(source, f"made under {doubt}; it may play differently now")


def warn(source: str, doubt: str) -> None:
    """Tell the user of a doubt about a file."""
    warnings.warn(f"{source}: {doubt}", TetraceWarning, stacklevel=3)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TetraceError(f"{quote(value)} cannot be written in a trace's header")


def spell(movie: Movie, frames: int | None) -> str:
    """The header line for `movie`."""
    header: dict[str, Any] = {"format": FORMAT, "variant": None}
    if movie.variant is not None:
        rules = variants.find(movie.variant, movie.settings)
        header |= {"variant": rules.reference, "revision": rules.revision, "rules": rules.digest}
    header |= {"start": movie.start} | ({} if frames is None else {"frames": frames})
    optional = {
        "set": movie.settings,
        "authors": movie.authors,
        "comments": movie.comments,
        "rerecords": movie.rerecords,
        "identity": movie.identity if movie.variant is None else None,
        "obstacle": None if movie.obstacle == NO_MENUS else movie.obstacle,
    }
    header |= {key: value for key, value in optional.items() if value}
    return f"# {json.dumps(header | dict(movie.supplied), default=_plain)}\n"
