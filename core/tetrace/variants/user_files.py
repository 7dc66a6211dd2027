"""A user's variant file, with the files of theirs that it extends.

A save or a worker cannot open those, so each is put into the text of the file that extends it, as
a last table `[extended]`. That one text is then all that has to be stored or sent.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tetrace.errors import TetraceError, error_context
from tetrace.files import PathLike, read_bytes
from tetrace.text import decode
from tetrace.variants import built_in
from tetrace.variants.loader import check_presets, parse, read_table
from tetrace.variants.variant import ASSUMED, Claim, Definition

MAX_FILE_SIZE = 1 << 20
MAX_FILES = 8  # that extend one another


def is_file(name: str) -> bool:
    """Whether a variant's name is a path, and not an id."""
    return name.lower().endswith(".toml")


def read(path: PathLike, children: tuple[str, ...] = ()) -> str:
    """The text of a file and those that it extends. `children` are the files that led to it."""
    data = read_bytes(path, MAX_FILE_SIZE)
    with error_context(path):
        if (own := os.path.realpath(path)) in children:
            raise TetraceError("it extends itself, or a file that extends it")
        _check_depth(len(children))
        text = decode(data)
        table = read_table(text)
        if not is_file(table.get("extends", "")) or "extended" in table:
            return text
        with error_context("extends"):
            parent = read(Path(path).parent / table["extends"], (*children, own))
        text += f"\n[extended]\ntext = {json.dumps(parent, ensure_ascii=False)}\n"
        if len(text) > MAX_FILE_SIZE:
            raise TetraceError(f"with what it extends, over the limit of {MAX_FILE_SIZE:,} bytes")
        return text


def _check_depth(children: int) -> None:
    if children >= MAX_FILES:
        raise TetraceError(f"more than the limit of {MAX_FILES} files extend one another")


def _parents_text(table: Mapping[str, Any]) -> str | None:
    """The text of the file that `table` extends, unless it extends a built-in variant or none."""
    if not is_file(table.get("extends", "")):
        return None
    if "text" not in table.get("extended", {}):
        raise TetraceError(f"the text of {table['extends']}, which it extends, is missing")
    return str(table["extended"]["text"])


def bases(text: str, children: int = 0) -> list[Definition | None]:
    """The built-in variant that the files rest on, in each of its versions, newest first."""
    _check_depth(children)
    table = read_table(text)
    with error_context("extends"):
        if (parent := _parents_text(table)) is not None:
            return bases(parent, children + 1)
        return [*built_in.versions(table["extends"])] if "extends" in table else [None]


def definition(text: str, reference: str, base: Definition | None) -> Definition:
    """What `read` gave, resting on one of its `bases`."""
    table, parent = read_table(text), base
    if (parents_text := _parents_text(table)) is not None:
        with error_context(f"extends: {table['extends']}"):
            parent = definition(parents_text, table["extends"], base)
    file = parse(table, parent, reference=reference, text=text)
    folder = Path(reference).parent
    extended = (str(folder / path) for path in (parent.files if parent else ()))
    file = replace(file, files=(reference, *extended))
    if "id" in table:
        with suppress(TetraceError):  # the id of no built-in variant
            file = _without_stale_evidence(file, built_in.definition(table["id"]))
    check_presets(file, list(table.get("presets", {})))
    return file


def _without_stale_evidence(file: Definition, model: Definition) -> Definition:
    """For an edited copy of a built-in file, whose sources do not show the new values."""
    claims = dict(file.own)
    for name, claim in file.own.items():
        if (old := model.own.get(name)) and old.source == claim.source and old.value != claim.value:
            claims[name] = Claim(claim.value, ASSUMED, f"changed from {model.id}")
    return replace(file, own=claims)
