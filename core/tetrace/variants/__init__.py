"""The catalogue: finding a variant by id, alias, path or checksum. None of it needs numba."""

import functools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tetrace.errors import TetraceError, error_context, expect, quote, unknown
from tetrace.files import PathLike, read_bytes
from tetrace.variants.loader import parse, resolve
from tetrace.variants.variant import Definition, Variant

__all__ = ["Variant", "catalogue", "find", "from_text", "identify", "merged"]

_HERE = Path(__file__).resolve().parent
DATA = _HERE / "data" if (_HERE / "data").is_dir() else _HERE.parents[2] / "variants"
MAX_FILE_SIZE = 1 << 20

Name = str | PathLike | Variant


@functools.cache
def _ids() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in DATA.glob("*.toml")))


def _text(variant_id: str) -> str:
    return (DATA / f"{variant_id}.toml").read_text(encoding="utf-8")


@functools.cache
def _built_in(variant_id: str) -> Definition:
    with error_context(f"{variant_id}.toml"):
        return parse(_text(variant_id), _definition, reference=variant_id, built_in=True)


def _mentioning(word: str) -> list[Definition]:
    """The variants whose files hold this word in quotes: far quicker than loading them all."""
    return [_built_in(each) for each in _ids() if f'"{word}"' in _text(each)]


def _definition(name: str) -> Definition:
    wanted = name.strip().lower()
    if wanted in _ids():
        return _built_in(wanted)
    for definition in _mentioning(wanted):
        if wanted in definition.aliases:
            return definition
    aliases = [alias for each in _ids() for alias in _built_in(each).aliases]
    error = unknown("variant", name, [*_ids(), *aliases])
    if re.search(r"[/\\]|\.[a-z][a-z0-9]*$", wanted) or os.path.isfile(f"{name}.toml"):  # noqa: PTH113
        raise TetraceError(f"{error} (the name of a variant's file must end in .toml)")
    raise TetraceError(f"{error} (tetrace variants lists them)")


@functools.cache
def _plain(name: str) -> Variant:
    definition = _definition(name)
    return resolve(definition, {}) if name == definition.id else _plain(definition.id)


def _decode(data: bytes) -> str:
    """Text as an editor may have saved it."""
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise TetraceError(f"byte {error.start} is not UTF-8 text; save it as UTF-8") from None


def from_text(text: str, reference: str, settings: Mapping[str, Any] | None = None) -> Variant:
    """A user's variant, from the text of its file."""
    with error_context(reference):
        definition = parse(text, _definition, reference=reference, built_in=False)
        return resolve(definition, settings or {})


def find(name: Name, settings: Mapping[str, Any] | None = None) -> Variant:
    """The variant with this id or alias, or in this .toml file, with `settings` applied."""
    if not isinstance(name, str | os.PathLike | Variant):
        raise TetraceError(f"a variant is named by an id or a path, not {quote(name)}")
    if isinstance(name, Variant):
        variant = name
    elif isinstance(name, str) and not name.lower().endswith(".toml"):
        variant = _plain(name)
    else:
        data = read_bytes(name, MAX_FILE_SIZE)
        with error_context(name):
            text = _decode(data)
        variant = from_text(text, os.fspath(name))
    if not settings:
        return variant
    with error_context(variant.reference):
        return resolve(variant.definition, {**variant.settings, **settings})


def catalogue() -> list[Variant]:
    """Every built-in variant: the frame-exact ones first, then by family."""
    every = map(_plain, _ids())
    return sorted(every, key=lambda variant: (not variant.frame_exact, variant.family, variant.id))


def identify(checksum: str) -> Variant | None:
    """The variant whose program has this MD5 or SHA-1, in hex."""
    for each in _mentioning(checksum.lower()):
        if checksum.lower() in (each.program.get("md5"), *each.program.get("sha1", ())):
            return _plain(each.id)
    return None


def merged(settings: Mapping[str, Any] | None, switches: Mapping[str, Any]) -> dict[str, Any]:
    """The switches that a caller gave as `settings={...}` and as keywords."""
    expect("settings", settings, Mapping | None, "a dict")
    for name in switches.keys() & (settings or {}).keys():
        raise TetraceError(f"{name} is given both as a keyword and in settings")
    return {**(settings or {}), **switches}
