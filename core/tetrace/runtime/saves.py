"""Saved games: JSON with a format version, the state by its named fields, and the input."""

import base64
import json
import re
import warnings
import zlib
from typing import Any

import numpy as np

from tetrace import variants
from tetrace.checks import require, require_keys
from tetrace.engine.compile.records import from_fields, to_fields
from tetrace.engine.contract.machine import POWER_ON, Machine
from tetrace.engine.parts.ledger import Entry
from tetrace.errors import TetraceError, TetraceWarning, error_context, quote, require_int
from tetrace.files import PathLike, parse_json, read_bytes, writing
from tetrace.formats.header_line import plain_json
from tetrace.formats.movie import MAX_FRAMES, Movie, under
from tetrace.runtime import editing
from tetrace.runtime.inputs import Inputs
from tetrace.runtime.setup import prepare
from tetrace.runtime.stepper import Stepper

FORMAT = 1
KIND = "tetrace game"
MAX_FILE_SIZE = 1 << 28

# What a saved game keeps of the movie that it began as, beside the variant and the supplied lists.
_ORIGIN: dict[str, Any] = {
    "start": str | dict,
    "timing": dict | None,
    **dict.fromkeys(("authors", "comments", "doubts"), list[str]),
    **dict.fromkeys(("identity", "sync"), dict[str, str]),
    "emulator": str,
    "rerecords": int,
}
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
        "input": _describe_input(stepper),
    }


def _describe_input(stepper: Stepper) -> dict[str, Any] | None:
    origin, inputs = editing.origin(stepper), stepper.inputs
    if origin is None:
        return None
    return {
        "buttons": base64.b64encode(zlib.compress(inputs.buttons)).decode(),
        "commands": {str(frame): name for frame, name in inputs.commands.items()},
        **{name: getattr(origin, name) for name in _ORIGIN},
    }


def _restore_input(stepper: Stepper, saved: dict[str, Any]) -> None:
    require_keys(saved, _ORIGIN | {"buttons": str, "commands": dict[str, str]})
    buttons = _unpack(saved.get("buttons", ""), stepper.frame)
    commands = {_frame(key): name for key, name in saved.get("commands", {}).items()}
    given = {name: saved[name] for name in _ORIGIN if name in saved}
    given = {name: tuple(each) if isinstance(each, list) else each for name, each in given.items()}
    variant, supplied = stepper.variant, stepper.setup.supplied
    movie = Movie(
        np.zeros(0, np.uint8),
        None,
        settings=variant.settings,
        supplied=supplied,
        commands=commands,
        source="the saved game",
        **given,
    )
    stepper.origin, stepper.has_start = under(movie[:0], variant), True
    stepper.inputs = Inputs(0, buttons, commands)


def _frame(key: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", key):
        raise TetraceError(f"commands: {quote(key)} is not a frame")
    return int(key)


def _unpack(text: str, frames: int) -> bytearray:
    """The buttons of all the frames so far."""
    try:
        data = base64.b64decode(text, validate=True)
        buttons = zlib.decompressobj().decompress(data, min(frames, MAX_FRAMES) + 1)
    except (ValueError, zlib.error):
        raise TetraceError("'buttons' is damaged") from None
    if len(buttons) != frames:
        raise TetraceError(f"'buttons' must have a byte for each of the {frames:,} frames")
    return bytearray(buttons)


def write(path: PathLike, saved: dict[str, Any]) -> None:
    """Write what `describe` gave."""
    data = json.dumps(saved, separators=(",", ":"), default=plain_json).encode() + b"\n"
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
        events = [_entry(fields) for fields in require("events", saved.get("events"), list)]
        if sum(entry.points for entry in events) != states[0].score:
            raise TetraceError("the ledger does not add up to the score")
        stepper = Stepper(setup, states, events)
        if (kept := require("input", saved.get("input"), dict | None)) is not None:
            with error_context("input"):
                _restore_input(stepper, kept)
    if note:
        warnings.warn(f"{source}: {note}", TetraceWarning, stacklevel=4)
    return stepper
