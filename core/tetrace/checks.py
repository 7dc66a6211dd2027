"""The one type checker, for values from files and from callers."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, get_args

from tetrace.errors import TetraceError, quote, unknown

_WORDS: dict[Any, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    list[str]: "a list of texts",
    dict: "a table",
    dict[str, str]: "a table of texts",
}


def require(name: str, value: Any, kind: Any, words: str = "") -> Any:
    """`value`, if it is of this `kind`, such as `list[str]`; `words` describe an unusual kind.

    True is no number. Any mapping counts as a `dict`, and a tuple as a `list`.
    """
    import msgspec

    try:
        msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError, OverflowError):
        raise TetraceError(f"{name} must be {words or _words(kind)}, not {quote(value)}") from None
    return value


def require_keys(table: Mapping[str, Any], kinds: Mapping[str, Any]) -> None:
    """Refuse a key of `table` that is not in `kinds`, or whose value is of another kind."""
    for key, value in table.items():
        if key not in kinds:
            raise unknown("key", key, kinds)
        require(key, value, kinds[key])


def _words(kind: Any) -> str:
    if isinstance(kind, UnionType):
        return " or ".join(_words(each) for each in get_args(kind) if each is not NoneType)
    return _WORDS.get(kind) or f"a {kind.__name__}"
