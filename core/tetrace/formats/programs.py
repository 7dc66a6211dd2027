"""Which variant an emulator's movie was made on, told from what the file says of its program."""

from collections.abc import Mapping
from dataclasses import replace

from tetrace import variants
from tetrace.errors import TetraceError, quote
from tetrace.formats.movie import Movie, doubted, variant_of
from tetrace.formats.starts import is_of_the_start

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


def recognise(movie: Movie, asked: bool) -> Movie:
    """`movie` with the variant of its checksum, unless it has one: `asked` for, or its file's."""
    identity = movie.identity
    found = _identify(identity)
    if movie.variant is None and found:
        movie = replace(movie, variant=found.reference)
    if movie.variant is None:
        return movie
    rules = variant_of(movie)
    platform = identity.get("platform")
    if platform not in (None, rules.program.get("platform")):
        raise TetraceError(
            f"a movie for the platform {quote(platform)} cannot be played under {rules.id}, "
            f"which is {'for ' + rules.program['platform'] if rules.program else 'for another'}"
        )
    if found and found.reference != rules.reference:
        movie = doubted(
            movie, f"its checksum is that of {found.id}, but it is played under {rules.id}"
        )
    elif not found and (other := next(filter(None, map(identity.get, _CHECKSUMS)), None)):
        doubt = f"its checksum is not that of {rules.id}, which it is played under"
        movie = doubted(movie, f"{doubt}, but {quote(other)}")
    elif not found and platform:
        movie = doubted(movie, f"it has no checksum to show that it is of {rules.id}", aloud=False)
    region = identity.get("region", _region(rules))
    if region == _region(rules) or (found and found.reference != rules.reference):
        return movie
    doubt = f"it was made with {region} timing (palFlag), but {rules.id} is {_region(rules)}"
    if asked or doubt in movie.doubts:
        return doubted(movie, doubt)
    if is_of_the_start(movie):
        return replace(movie, obstacle=f"{doubt}, and that mix is not modelled")
    return movie


def identity(movie: Movie) -> Mapping[str, str]:
    """What an emulator's file should say of `movie`'s program. A checksum that it has is kept."""
    if movie.variant is None:
        return movie.identity
    rules, found = variant_of(movie), _identify(movie.identity)
    program = rules.program
    own: dict[str, str | None] = {
        key: movie.identity[key] for key in ("md5", "sha1") if key in movie.identity
    }
    # The last SHA-1 is that of the whole file, which is what BizHawk computes.
    usual = {"md5": program.get("md5"), "sha1": [None, *program.get("sha1", ())][-1]}
    if found:
        own = usual | (own if found.program == program else {})
    facts = {
        "platform": program.get("platform"),
        "title": movie.identity.get("title") or program.get("title") or "Tetris",
        **(own or usual),
        "region": _region(rules),
    }
    return {key: value for key, value in facts.items() if value}
