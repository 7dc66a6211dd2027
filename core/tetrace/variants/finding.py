"""Finding a variant: by what a user calls it, or by what a save or a movie says of its rules."""

import copyreg
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from tetrace.checks import require
from tetrace.errors import TetraceError, TetraceWarning, error_context, quote
from tetrace.files import PathLike, protect
from tetrace.variants import built_in, user_files
from tetrace.variants.resolver import resolve
from tetrace.variants.variant import Definition, Variant

Name = str | PathLike | Variant
Settings = Mapping[str, Any]


class Stored(NamedTuple):
    """The rules under which a save or a movie was made.

    Attributes:
        variant: Those rules; or the nearest, if they cannot be found.
        note: One line for the user, unless they are simply today's.
        found: Whether they were found.
    """

    variant: Variant
    note: str | None
    found: bool


class _Source(NamedTuple):
    """A variant apart from its settings, and from the version of the built-in file under it."""

    reference: str
    text: str | None  # of a user's file

    def bases(self) -> list[Definition | None]:
        """The versions of that built-in file, newest first."""
        if self.text is None:
            return [*built_in.versions(self.reference)]
        with error_context(self.reference):
            return user_files.bases(self.text)

    def on(self, base: Definition | None, settings: Settings) -> Variant:
        """The variant, resting on one of them."""
        if self.text is not None:
            with error_context(self.reference):
                return resolve(user_files.definition(self.text, self.reference, base), settings)
        assert base
        with error_context(base.reference):
            return resolve(base, settings) if settings else built_in.plain(base)

    def every(self, settings: Settings) -> Iterator[Variant]:
        """The variant on each version that takes it, newest first."""
        for base in self.bases():
            with suppress(TetraceError):
                yield self.on(base, settings)

    def earlier(self, settings: Settings, refusal: TetraceError) -> Variant:
        """Rules that a correction has ruled out go on working, on the revision that had them."""
        for variant in self.every(settings):
            note = f"{refusal}; so it is played under {_revision(variant)}, which allows that"
            warnings.warn(note, TetraceWarning, stacklevel=4)
            return variant
        raise refusal

    def newest(self, settings: Settings) -> Variant:
        """The variant as it is today, if it can be."""
        base = self.bases()[0] if self.text is not None else built_in.definition(self.reference)
        try:
            return self.on(base, settings)
        except TetraceError as refusal:
            return self.earlier(settings, refusal)


def _source(name: Name) -> _Source:
    if isinstance(name, Variant):
        return _Source(name.reference, name.definition.text)
    if not isinstance(name, str | os.PathLike):
        raise TetraceError(f"a variant is named by an id or a path, not {quote(name)}")
    if isinstance(name, str) and not user_files.is_file(name):
        return _Source(name, None)
    text = user_files.read(name)
    return _Source(os.fspath(name), text)


def _revision(variant: Variant) -> str:
    base = variant.definition.root
    return f"revision {base.revision} of {base.id}"


def find(name: Name, settings: Settings | None = None) -> Variant:
    """The variant with this id or alias, or in this .toml file, with `settings` applied.

    `ID@REVISION` names an earlier revision.
    """
    if not isinstance(name, Variant):
        return _source(name).newest(settings or {})
    for path in name.definition.files:  # read before this job, but its inputs all the same
        protect(path)
    if not settings:
        return name
    settings = {**name.settings, **settings}
    try:
        with error_context(name.reference):
            return resolve(name.definition, settings, name).starting(name.from_power_on)
    except TetraceError as refusal:
        if name.definition.root.superseded:
            raise
        return _source(name).earlier(settings, refusal)


def from_text(text: str, reference: str, settings: Settings | None = None) -> Variant:
    """A user's variant, from the text that its definition carries."""
    return _Source(reference, text).newest(settings or {})


def as_stored(
    name: Name,
    settings: Settings | None = None,
    *,
    text: str | None = None,
    revision: object = None,
    digest: object = None,
) -> Stored:
    """The rules under which a save or a movie was made, from what it says of them.

    Args:
        name: Its variant.
        settings: Its switches.
        text: The user's file that it carries, if any.
        revision: The variant's revision then, if it says.
        digest: The digest of its rules, if it says. For a user's file this is all that shows which
            revision of a built-in variant it extended.
    """
    source = _source(name) if text is None else _Source(str(name), text)
    settings = settings or {}
    if revision is None and digest is None:
        return Stored(find(name, settings) if text is None else source.newest(settings), None, True)
    if isinstance(name, Variant):
        settings = {**name.settings, **settings}
    every = list(source.every(settings))
    named = [each for each in every if revision in (None, each.revision)]
    for variant in (each for each in named if digest in (None, each.digest)):
        if variant.definition.root.superseded:
            latest = built_in.definition(variant.definition.root.id).revision
            note = f"made under {_revision(variant)}, and played under it; the latest is {latest}"
            return Stored(variant, note, True)
        return Stored(every[0], None, True)  # an older file of this revision plays the same
    nearest = (named or every or [source.newest(settings)])[0]
    if named:
        doubt = f"other rules of {nearest.id} (digest {quote(digest)}, not {nearest.digest})"
    else:
        doubt = f"revision {quote(revision)} of {nearest.id}, not {nearest.revision}"
    return Stored(nearest, f"made under {doubt}; it may play differently now", False)


def _unpickle(
    reference: str, text: str | None, base: str | None, settings: Settings, at_power_on: bool
) -> Variant:
    variant = _Source(reference, text).on(built_in.definition(base) if base else None, settings)
    return variant.starting(at_power_on)


def _pickle(variant: Variant) -> tuple[Any, ...]:
    """A variant travels as what names it: its machine holds functions, which cannot."""
    root = variant.definition.root
    base = f"{root.id}@{root.revision}" if root.text is None else None
    return _unpickle, (*_source(variant), base, dict(variant.settings), variant.from_power_on)


def merged(settings: Settings | None, switches: Settings) -> dict[str, Any]:
    """The switches that a caller gave as `settings={...}` and as keywords."""
    require("settings", settings, Mapping | None, "a dict")
    for name in switches.keys() & (settings or {}).keys():
        raise TetraceError(f"{name} is given both as a keyword and in settings")
    return {**(settings or {}), **switches}


copyreg.pickle(Variant, _pickle)
