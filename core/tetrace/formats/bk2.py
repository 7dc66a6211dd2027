"""BizHawk movies: bk2, and tasproj, which is the same zip with an editor's members added."""

import json
import re
import zipfile
from collections.abc import Mapping
from typing import IO

from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP, A, B
from tetrace.errors import TetraceError, quote
from tetrace.formats import inputlog
from tetrace.formats.archive import Archive
from tetrace.formats.inputlog import OTHER_PAD, RESET
from tetrace.formats.movie import Movie

LOG = "Input Log.txt"
PAD = {
    **{"Up": UP, "Down": DOWN, "Left": LEFT, "Right": RIGHT},
    **{"Start": START, "Select": SELECT, "B": B, "A": A},
}
_GAME_BOYS = ("GB", "GBC", "SGB")
_AXIS = re.compile(r" *-?\d+,")
_MOST_CONTROLS = 512
_NES_KEY = "#Power|Reset|#" + "".join(f"P1 {name}|" for name in PAD)
_GB_KEY = "#" + "".join(f"{name}|" for name in PAD) + "Power|"
_NES_SYNC = {
    "$type": "BizHawk.Emulation.Cores.Nintendo.NES.NES+NESSyncSettings, BizHawk.Emulation.Cores",
    "Controls": {"NesLeftPort": "ControllerNES", "NesRightPort": "UnpluggedNES"},
}


def read(archive: Archive) -> Movie:
    """The movie in a bk2 or tasproj file."""
    if "Header.txt" not in archive:
        raise TetraceError("Header.txt: missing from the archive")
    pairs = inputlog.pairs(archive.lines("Header.txt"))
    header = dict(pairs)
    with archive.open(LOG) as source:
        lines, rows = inputlog.split_log(source)
        keys = [line[len("LogKey:") :] for line in lines if line.lower().startswith("logkey:")]
        controls = _controls("".join(keys[:1]))
        codes = inputlog.read_rows(source, rows, lambda row: _row(row, controls))
    platform = header.get("platform", "").upper()
    digest = header.get("sha1", "")
    return inputlog.emulator_movie(
        "bk2",
        codes,
        identity={
            "platform": "GB" if platform in _GAME_BOYS else platform,
            "title": header.get("gamename", ""),
            # Some versions keep an imported movie's MD5 under the other key.
            "md5": inputlog.checksum(header.get("md5", digest), 32),
            "sha1": inputlog.checksum(digest.removeprefix("SHA1:"), 40),
            "region": _region(header) if platform == "NES" else "",
        },
        authors=[value for key, value in pairs if key == "author"],
        comments=[line.strip() for line in archive.lines("Comments.txt")],
        obstacle=_obstacle(header),
        rerecords=header.get("rerecordcount", ""),
    )


def _region(header: Mapping[str, str]) -> str:
    if "pal" not in header:  # not every version writes the key, so its absence says nothing
        return ""
    return "PAL" if inputlog.is_set(header, "PAL") else "NTSC"


def _obstacle(header: Mapping[str, str]) -> str | None:
    if header.get("core", "").lower().startswith("sub"):
        return f"its core, {quote(header['core'])}, logs several rows a frame"
    if inputlog.is_set(header, "StartsFromSavestate"):
        return "it starts from a savestate (StartsFromSavestate), not from power-on"
    if inputlog.is_set(header, "StartsFromSaveRam"):
        return "it starts from saved RAM (StartsFromSaveRam), not from a clean power-on"
    return None


def _controls(log_key: str) -> list[list[int]]:
    """The code of each control that a LogKey names, group by group."""
    if log_key.count("|") + log_key.count("#") > _MOST_CONTROLS:
        raise TetraceError(f"LogKey names more than the limit of {_MOST_CONTROLS} controls")
    groups = ([name.strip() for name in group.split("|")] for group in log_key.split("#"))
    return [[_code(name) for name in names if name] for names in groups if any(names)]


def _code(name: str) -> int:
    name = name.title().removeprefix("P1 ")
    if name in ("Power", "Reset"):
        return RESET
    return OTHER_PAD if re.match(r"P\d ", name) else PAD.get(name, 0)


def _row(row: str, controls: list[list[int]]) -> int:
    if not controls:  # a movie imported from fm2 names none: go by the row's shape
        controls = _controls(_GB_KEY if row.find("|", 1) == len(PAD) + 2 else _NES_KEY)
    marks = _AXIS.sub(".", row[: 16 * _MOST_CONTROLS]) if "," in row else row
    marks = marks.replace("|", "")
    code = at = 0
    for group in controls:
        column = marks[at : at + len(group)]
        # A pad that is missing is idle, but part of one is a mistake.
        if len(column) < len(group) and (column.strip() or any(c & 0xFF for c in group)):
            raise TetraceError(f"the row {quote(row)} is cut off: it has too few buttons")
        for mark, control in zip(column, group, strict=False):
            code |= control if mark != "." else 0
        at += len(group)
    return code | (OTHER_PAD if marks[at:].strip(". ") else 0)


def write(movie: Movie, file: IO[bytes]) -> None:
    """A bk2 for the NesHawk or the Gambatte core. Equal movies give equal files."""
    identity = movie.identity
    if identity.get("platform") not in ("NES", "GB"):
        raise TetraceError("a bk2 is written only for NES and Game Boy movies; write a .csv")
    nes = identity["platform"] == "NES"
    header = {
        "MovieVersion": "BizHawk v2.0.0",
        "Author": ", ".join(movie.authors),
        "Platform": identity["platform"],
        "GameName": identity.get("title"),
        "SHA1": identity.get("sha1", "").upper(),
        "MD5": identity.get("md5"),
        "Core": "NesHawk" if nes else "Gambatte",
        "PAL": "1" if identity.get("region") == "PAL" else "",
        "rerecordCount": str(movie.rerecords),
    }
    members = {
        "Header.txt": [f"{key} {value}" for key, value in header.items() if value],
        "Comments.txt": [line for comment in movie.comments for line in comment.splitlines()],
        "Subtitles.txt": [],
        **({"SyncSettings.json": [json.dumps({"o": _NES_SYNC})]} if nes else {}),
    }
    key, row = (_NES_KEY, "|..|{}|\r\n") if nes else (_GB_KEY, "|{}.|\r\n")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, lines in members.items():
            with archive.open(_dateless(name), "w") as member:
                member.write("".join(inputlog.one_line(line) + "\r\n" for line in lines).encode())
        with archive.open(_dateless(LOG), "w") as log:
            log.write(f"[Input]\r\nLogKey:{key}\r\n".encode())
            for rows in inputlog.write_rows(movie.buttons, row, "UDLRSsBA", list(PAD.values())):
                log.write(rows)
            log.write(b"[/Input]\r\n")


def _dateless(name: str) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(name)
    info.compress_type, info.create_system = zipfile.ZIP_DEFLATED, 0
    return info
