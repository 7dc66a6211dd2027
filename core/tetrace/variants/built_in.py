"""The files that ship with tetrace: the catalogue, and the earlier revisions of its variants.

Before a variant's file is changed, it is copied to `revisions/ID@REVISION.toml`, so that saves and
movies made under it can still find their rules.
"""

import functools
import os
import re
from dataclasses import replace
from pathlib import Path

from tetrace.errors import TetraceError, error_context, quote, unknown
from tetrace.variants.loader import parse, read_table
from tetrace.variants.resolver import resolve
from tetrace.variants.variant import Definition, Variant

_HERE = Path(__file__).resolve().parent
DATA = _HERE / "data" if (_HERE / "data").is_dir() else _HERE.parents[2] / "variants"
REVISIONS = DATA / "revisions"


@functools.cache
def _ids() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in DATA.glob("*.toml")))


@functools.cache
def _load(path: Path) -> Definition:
    with error_context(path.name):
        table, parent = read_table(path.read_text(encoding="utf-8")), None
        is_copy = path.parent == REVISIONS
        if "extends" in table:
            if is_copy and "@" not in table["extends"]:
                raise TetraceError(f"name the revision that it extends: {table['extends']}@1")
            # A copy extends its parent's file as it then was, if that has been copied too.
            parent = versions(table["extends"])[-1] if is_copy else definition(table["extends"])
            if parent.extends:
                raise TetraceError(f"{parent.id} extends another itself; one level is allowed")
        file = parse(table, parent, reference=path.stem.partition("@")[0])
    return replace(file, superseded=file.revision < _current(file.id).revision) if is_copy else file


def _current(variant_id: str) -> Definition:
    return _load(DATA / f"{variant_id}.toml")


def _mentioning(word: str) -> list[Definition]:
    """The variants whose files hold this word in quotes: far quicker than loading them all."""
    texts = {each: (DATA / f"{each}.toml").read_text(encoding="utf-8") for each in _ids()}
    return [_current(each) for each, text in texts.items() if f'"{word}"' in text]


@functools.cache
def _id_of(name: str) -> str:
    wanted = name.strip().lower()
    if wanted in _ids():
        return wanted
    for each in _mentioning(wanted):
        if wanted in each.aliases:
            return each.id
    aliases = [alias for each in _ids() for alias in _current(each).aliases]
    error = unknown("variant", name, [*_ids(), *aliases])
    if re.search(r"[/\\]|\.[a-z][a-z0-9]*$", wanted) or os.path.isfile(f"{name}.toml"):  # noqa: PTH113
        raise TetraceError(f"{error} (the name of a variant's file must end in .toml)")
    raise TetraceError(f"{error} (tetrace variants lists them)")


def versions(name: str) -> list[Definition]:
    """Each file that an id or an alias has had, newest first; or those of `ID@REVISION` alone."""
    stem, at, revision = name.partition("@")
    variant_id = _id_of(stem)
    copies = map(_load, REVISIONS.glob(f"{variant_id}@*.toml"))
    every = [_current(variant_id), *sorted(copies, key=lambda each: -each.revision)]
    if named := [each for each in every if not at or str(each.revision) == revision.strip()]:
        return named
    raise TetraceError(
        f"{variant_id} has no revision {quote(revision)}: its latest is {every[0].revision}"
    )


def definition(name: str) -> Definition:
    """The file of an id or an alias, or of `ID@REVISION`."""
    return versions(name)[0] if "@" in name else _current(_id_of(name))


@functools.cache
def plain(file: Definition) -> Variant:
    """A built-in variant with no settings. There is one of each, so its rules are compiled once."""
    return resolve(file, {})


def catalogue() -> list[Variant]:
    """Every built-in variant: the frame-exact ones first, then by family."""
    every = (plain(_current(each)) for each in _ids())
    return sorted(every, key=lambda variant: (not variant.frame_exact, variant.family, variant.id))


def identify(checksum: str) -> Variant | None:
    """The variant whose program has this MD5 or SHA-1, in hex."""
    for each in _mentioning(checksum.lower()):
        if checksum.lower() in (each.program.get("md5"), *each.program.get("sha1", ())):
            return plain(each)
    return None
