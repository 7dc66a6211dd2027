"""Saved games: JSON with a format version, and the state by its named fields."""

import base64
import json
import warnings
import zlib
from typing import Any

from tetrace import variants
from tetrace.checks import require
from tetrace.engine.compile.records import from_fields, to_fields
from tetrace.engine.contract.machine import POWER_ON, Machine
from tetrace.engine.parts.ledger import Entry
from tetrace.errors import TetraceError, TetraceWarning, error_context, quote, require_int
from tetrace.files import PathLike, parse_json, read_bytes, writing
from tetrace.runtime.setup import prepare
from tetrace.runtime.stepper import Stepper

FORMAT = 1
KIND = "tetrace game"
MAX_FILE_SIZE = 1 << 28

_ENTRY_TYPES = Entry.__annotations__


def describe(stepper: Stepper) -> dict[str, Any]:
    """A game as plain values."""
    variant = stepper.variant
    return {
        "kind": KIND,
        "format": FORMAT,
        "variant": variant.reference,
        "variant_file": variant.definition.text,  # a user's file may be gone by the time of loading
        "revision": variant.revision,
        "rules": variant.digest,
        "set": dict(variant.settings),
        "supplied": dict(stepper.setup.supplied),
        "power_on": variant.from_power_on,  # so that it runs on the machine for such games
        "state_version": variant.machine.state_version,
        "state": to_fields(variant.machine.state, stepper.states[0]),
        "events": [entry._asdict() for entry in stepper.events],
        "input": _pack(stepper.input) if stepper.input is not None and stepper.countable else None,
    }


def _pack(buttons: bytearray) -> str:
    return base64.b64encode(zlib.compress(buttons)).decode()


def _unpack(text: str | None, frames: int) -> bytearray | None:
    """The buttons of all the frames so far, if the saved game has them."""
    if text is None:
        return None
    try:
        data = base64.b64decode(text, validate=True)
        buttons = zlib.decompressobj().decompress(data, min(frames, MAX_FILE_SIZE) + 1)
    except (ValueError, zlib.error):
        raise TetraceError("'input' is damaged") from None
    if len(buttons) != frames:
        raise TetraceError(f"'input' must have a byte for each of the {frames:,} frames")
    return bytearray(buttons)


def write(path: PathLike, saved: dict[str, Any]) -> None:
    """Write what `describe` gave."""
    data = json.dumps(saved, separators=(",", ":")).encode() + b"\n"
    if len(data) > MAX_FILE_SIZE:
        raise TetraceError(
            f"{path}: the game's ledger is over the limit of {MAX_FILE_SIZE:,} bytes"
        )
    with writing(path) as file:
        file.write(data)


def read(path: PathLike) -> Stepper:
    """The game in a file."""
    data = read_bytes(path, MAX_FILE_SIZE)
    with error_context(f"{path}: not a saved game"):
        saved = parse_json(data)
    return restore(saved, str(path))


def _entry(fields: Any) -> Entry:
    if not isinstance(fields, dict) or fields.keys() != _ENTRY_TYPES.keys():
        raise TetraceError(f"events: {quote(fields)} is not an entry")
    return Entry(**{key: require(key, fields.get(key), kind) for key, kind in _ENTRY_TYPES.items()})


def _upgraded(saved: dict[str, Any], machine: Machine, r: Any) -> dict[str, Any]:
    """The saved state's fields, as today's version of the machine has them."""
    fields, version = (
        dict(require("state", saved.get("state"), dict)),
        saved.get("state_version", 1),
    )
    if type(version) is int and version > machine.state_version:
        raise TetraceError(f"a later tetrace saved it, in version {quote(version)} of this state")
    first = require_int("state_version", version, 1, machine.state_version)
    for older in range(first, machine.state_version):
        machine.upgrade(fields, older, r)
    return fields


def restore(saved: Any, source: str) -> Stepper:
    """The reverse of `describe`, for values that cannot be trusted."""
    with error_context(source):
        if not isinstance(saved, dict) or saved.get("kind") != KIND:
            raise TetraceError("not a saved game")
        if saved.get("format") != FORMAT:
            raise TetraceError(
                f"format {quote(saved.get('format'))} is not known; this tetrace reads {FORMAT}"
            )
        name, text = (
            require("variant", saved.get("variant"), str),
            require("variant_file", saved.get("variant_file"), str | None),
        )
        settings, supplied = (
            require("set", saved.get("set"), dict),
            require("supplied", saved.get("supplied"), dict),
        )
        rules = {"revision": saved.get("revision"), "digest": saved.get("rules")}
        variant, note, _ = variants.as_stored(name, settings, text=text, **rules)
        if supplied.keys() - variant.machine.supplies.keys():
            raise TetraceError(f"'supplied' has a list that {variant.id} does not take")
        start = POWER_ON if require("power_on", saved.get("power_on"), bool | None) else None
        setup = prepare(variant, {**supplied, "start": start})
        variant = setup.variant
        with error_context("state"):
            fields = _upgraded(saved, variant.machine, setup.rules[0])
            states = from_fields(variant.machine.state, fields)
            variant.machine.check(states[0], setup.rules[0])
            if states[0].ran_out:
                raise TetraceError("ran_out must be 0")
        packed = require("input", saved.get("input"), str | None)
        buttons = _unpack(packed, int(states[0].frame))
        events = [_entry(fields) for fields in require("events", saved.get("events"), list)]
        if sum(entry.points for entry in events) != states[0].score:
            raise TetraceError("the ledger does not add up to the score")
    if note:
        warnings.warn(f"{source}: {note}", TetraceWarning, stacklevel=4)
    stepper = Stepper(setup, states, events)
    stepper.input = buttons
    return stepper
