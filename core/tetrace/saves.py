"""Saved games: JSON with a format version, and the state by its named fields."""

import json
import warnings
from typing import Any

from tetrace import variants
from tetrace.engine.ledger import Entry
from tetrace.engine.records import Records, from_fields, to_fields
from tetrace.errors import TetraceError, TetraceWarning, place, quote
from tetrace.files import PathLike, parse_json, read_bytes, writing
from tetrace.opening import Opening, prepare

FORMAT = 1
KIND = "tetrace game"
MAX_FILE_SIZE = 1 << 28

Saved = tuple[Opening, Records, list[Entry]]
_ENTRY_TYPES = Entry.__annotations__


def describe(opening: Opening, states: Records, events: list[Entry]) -> dict[str, Any]:
    """A game as plain values."""
    variant = opening.variant
    return {
        "kind": KIND,
        "format": FORMAT,
        "variant": variant.reference,
        "variant_file": variant.definition.text,  # a user's file may be gone by the time of loading
        "revision": variant.revision,
        "rules": variant.digest,
        "set": dict(variant.settings),
        "supplied": dict(opening.supplied),
        "state": to_fields(variant.machine.state, states[0]),
        "events": [entry._asdict() for entry in events],
    }


def write(path: PathLike, saved: dict[str, Any]) -> None:
    """Write what `describe` gave."""
    data = json.dumps(saved, separators=(",", ":")).encode() + b"\n"
    if len(data) > MAX_FILE_SIZE:
        raise TetraceError(
            f"{path}: the game's ledger is over the limit of {MAX_FILE_SIZE:,} bytes"
        )
    with writing(path) as file:
        file.write(data)


def read(path: PathLike) -> Saved:
    """The parts of the game in a file."""
    data = read_bytes(path, MAX_FILE_SIZE)
    with place(f"{path}: not a saved game"):
        saved = parse_json(data)
    return restore(saved, str(path))


def _part(saved: dict[str, Any], key: str, kind: Any) -> Any:
    if not isinstance(saved.get(key), kind):
        raise TetraceError(f"'{key}' is missing or of the wrong kind")
    return saved.get(key)


def _entry(fields: Any) -> Entry:
    if not isinstance(fields, dict) or fields.keys() != _ENTRY_TYPES.keys():
        raise TetraceError(f"events: {quote(fields)} is not an entry")
    return Entry(**{key: _part(fields, key, kind) for key, kind in _ENTRY_TYPES.items()})


def restore(saved: Any, source: str) -> Saved:
    """The reverse of `describe`, for values that cannot be trusted."""
    with place(source):
        if not isinstance(saved, dict) or saved.get("kind") != KIND:
            raise TetraceError("not a saved game")
        if saved.get("format") != FORMAT:
            raise TetraceError(
                f"format {quote(saved.get('format'))} is not known; this tetrace reads {FORMAT}"
            )
        name, text = _part(saved, "variant", str), _part(saved, "variant_file", str | None)
        settings, supplied = _part(saved, "set", dict), _part(saved, "supplied", dict)
        variant = (
            variants.find(name, settings)
            if text is None
            else variants.from_text(text, name, settings)
        )
        if supplied.keys() - variant.machine.supplies.keys():
            raise TetraceError(f"'supplied' has a list that {variant.id} does not take")
        opening = prepare(variant, supplied)
        with place("state"):
            states = from_fields(variant.machine.state, _part(saved, "state", dict))
            variant.machine.check(states[0], opening.rules[0])
            if states[0].ran_out:
                raise TetraceError("ran_out must be 0")
        events = [_entry(fields) for fields in _part(saved, "events", list)]
        if sum(entry.points for entry in events) != states[0].score:
            raise TetraceError("the ledger does not add up to the score")
    if (saved.get("revision"), saved.get("rules")) != (variant.revision, variant.digest):
        doubt = f"{source}: saved under other rules of {variant.id}; it may play differently now"
        warnings.warn(doubt, TetraceWarning, stacklevel=4)
    return opening, states, events
