"""Which variant an emulator's movie was made on, told from what the file says of its program."""

from collections.abc import Mapping
from dataclasses import replace

from tetrace import variants
from tetrace.errors import TetraceError, quote
from tetrace.formats.header import warn
from tetrace.formats.movie import Movie

_CHECKSUMS = ("md5", "sha1", "checksum")


def _hex(value: object, digits: int) -> str:
    return f"{value:0{digits}X}" if isinstance(value, int) else str(value).replace(" ", "").upper()


def _has_cartridge_header(rules: variants.Variant, identity: Mapping[str, str]) -> bool:
    program = rules.program
    if "checksum" not in program or identity.get("title") != program.get("title"):
        return False
    checksum = _hex(program["checksum"], 4)
    # The cartridge holds its checksum high byte first, and a vbm's numbers are the other way.
    either_order = (checksum, checksum[2:] + checksum[:2])
    return (
        identity.get("header_check") == _hex(program.get("header_check"), 2)
        and identity["checksum"] in either_order
    )


def _identify(identity: Mapping[str, str]) -> variants.Variant | None:
    for key in ("md5", "sha1"):
        if key in identity and (rules := variants.identify(identity[key])):
            return rules
    if "checksum" in identity:
        return next((v for v in variants.catalogue() if _has_cartridge_header(v, identity)), None)
    return None


def _region(rules: variants.Variant) -> str:
    return "PAL" if rules.program.get("pal") else "NTSC"


def recognise(movie: Movie, variant: str | None) -> Movie:
    """`movie` with its variant: the one asked for, else the one that the file names or matches."""
    identity = movie.identity
    found = _identify(identity)
    name = variant or movie.variant
    rules = variants.find(name) if name else found
    if rules is None:
        return movie
    platform = identity.get("platform")
    if platform not in (None, rules.program.get("platform")):
        raise TetraceError(
            f"a movie for the platform {quote(platform)} cannot be played under {rules.id}, "
            f"which is {'for ' + rules.program['platform'] if rules.program else 'for another'}"
        )
    obstacle = movie.obstacle
    region = identity.get("region", _region(rules))
    if found and found.reference != rules.reference:
        warn(movie.source, f"its checksum is that of {found.id}, but it is played under {rules.id}")
    elif not found and any(key in identity for key in _CHECKSUMS):
        warn(movie.source, f"its checksum is not that of {rules.id}, which it is played under")
    elif region != _region(rules):
        doubt = f"it was made with {region} timing (palFlag), but {rules.id} is {_region(rules)}"
        if variant:
            warn(movie.source, doubt)
        else:
            obstacle = obstacle or f"{doubt}, and that mix is not modelled"
    return replace(movie, variant=rules.reference, obstacle=obstacle)


def identity(movie: Movie) -> Mapping[str, str]:
    """What an emulator's file should say of `movie`'s program."""
    if movie.variant is None:
        return movie.identity
    rules = variants.find(movie.variant)
    program = rules.program
    facts = {
        "platform": program.get("platform"),
        "title": movie.identity.get("title") or program.get("title") or "Tetris",
        "md5": program.get("md5"),
        "sha1": next(iter(program.get("sha1", ())), None),
        "region": _region(rules),
    }
    return {key: value for key, value in facts.items() if value}
