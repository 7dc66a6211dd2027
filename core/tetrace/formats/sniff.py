"""Which kind of movie a file holds, told from its content."""

import re
from dataclasses import replace

from tetrace.errors import TetraceError
from tetrace.formats import archive, bk2, fm2, header_line, mmo, table, trace, typed, vbm
from tetrace.formats.header_line import Header
from tetrace.formats.movie import Movie
from tetrace.formats.source import Source

_EMULATOR_EXTENSIONS = (".fm2", ".fm3", ".bk2", ".tasproj", ".mmo", ".vbm")
_FORMATS = "fm2, fm3, bk2, tasproj, mmo, vbm, a trace or typed buttons"
_OTHER_FILES = {
    b"FCM\x1a": "an old FCEU movie (fcm); FCEUX converts those to fm2",
    b"MMO": "a movie of an early Mesen, whose binary format is not read",
    b"NES\x1a": "a ROM, not a movie; tetrace needs no ROM",
    b"\x89PNG": "a picture, not a movie",
    b"\xd0\xcf\x11\xe0": "a spreadsheet's own file; save it as CSV",
    b'{"kind":': "a saved game, not a movie; placements, manip, crash and search take one",
}


def read(source: Source, name: str, blank_lines: str | None) -> tuple[Movie, Header | None]:
    """The movie as its file has it; and for a trace or typed buttons, the header still to apply."""
    if movie := _read_emulators(source):
        return replace(movie, source=name), None
    for magic, kind in _OTHER_FILES.items():
        if source.head.startswith(magic):
            raise TetraceError(f"this is {kind}")
    text = source.head_text
    if "\0" in text:
        raise TetraceError(
            f"not a movie in a known format ({_FORMATS}); for an ngf capture use tetrace audit"
        )
    lines = re.split("[\r\n]", text)
    if table.find_names(lines) or (
        source.is_long and len(lines) == 1 and header_line.is_header(text)
    ):
        return trace.read(source, name)
    return typed.read(source, name, blank_lines)


def _read_emulators(source: Source) -> Movie | None:
    if source.head.startswith(vbm.MAGIC):
        return vbm.read(source)
    if source.head.startswith(archive.MAGIC):
        return _read_archive(archive.Archive(source))
    return fm2.read(source) if fm2.is_binary(source) or fm2.recognises(source.head_text) else None


def _read_archive(members: archive.Archive, wrapped: bool = False) -> Movie:
    if bk2.LOG in members:
        return bk2.read(members)
    if mmo.LOG in members and mmo.SETTINGS in members:
        return mmo.read(members)
    if "[Content_Types].xml" in members or "mimetype" in members:
        raise TetraceError("this is a spreadsheet's or a word processor's own file; save it as CSV")
    # TASVideos hands out each movie in a zip of its own.
    inside = [name for name in members.names if name.endswith(_EMULATOR_EXTENSIONS)]
    if wrapped or not inside:
        raise TetraceError(f"a zip archive with no movie: it has no '{bk2.LOG}' or '{mmo.LOG}'")
    if len(inside) > 1:
        raise TetraceError(f"a zip archive of {len(inside)} movies: unpack the one that you want")
    with members.open(inside[0]) as source:
        if source.head.startswith(archive.MAGIC):
            return _read_archive(archive.Archive(source), wrapped=True)
        return vbm.read(source) if source.head.startswith(vbm.MAGIC) else fm2.read(source)
