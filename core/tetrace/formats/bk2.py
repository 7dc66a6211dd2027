"""BizHawk movies: bk2, and tasproj, which is the same zip with an editor's members added."""

import json
import re
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

from tetrace.checks import require
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP, A, B
from tetrace.errors import TetraceError, quote
from tetrace.files import parse_json
from tetrace.formats import inputlog
from tetrace.formats.archive import Archive
from tetrace.formats.inputlog import OTHER_PAD, POWER, RESET
from tetrace.formats.movie import Movie

BIZHAWK = "BizHawk"
LOG, SYNC = "Input Log.txt", "SyncSettings.json"
PAD = {
    **{"Up": UP, "Down": DOWN, "Left": LEFT, "Right": RIGHT},
    **{"Start": START, "Select": SELECT, "B": B, "A": A},
}
_GAME_BOYS = ("GB", "GBC", "SGB")
# The header's lines that say how the console was emulated.
_SYNC_KEYS = ("Platform", "Core", "emuVersion", "BoardName", "IsCGBMode")
_REGION_OVERRIDES = {1: "NTSC", 2: "PAL", 3: "Dendy"}  # NesHawk's; 0 is the cartridge's own
_AXIS = re.compile(r" *-?\d+,")
_MOST_CONTROLS = 512
_NES_KEY = "#Reset|Power|#" + "".join(f"P1 {name}|" for name in PAD)
_GB_KEY = "#" + "".join(f"{name}|" for name in PAD) + "Power|"
_NES_ROWS = ("|..|{}|\r\n", "|r.|{}|\r\n", "|.P|{}|\r\n")
_GB_ROWS = ("|{}.|\r\n", "|{}P|\r\n", "|{}P|\r\n")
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
        log = inputlog.read_rows(source, rows, lambda row: _row(row, controls))
    platform = header.get("platform", "").upper()
    digest = header.get("sha1", "")
    sync = {key: header.get(key.lower(), "") for key in _SYNC_KEYS}
    sync[SYNC] = " ".join(archive.lines(SYNC)).strip()
    return inputlog.emulator_movie(
        "bk2",
        f"{BIZHAWK} {sync['Core']}".strip(),
        log,
        identity={
            "platform": "GB" if platform in _GAME_BOYS else platform,
            "title": header.get("gamename", ""),
            # Some versions keep an imported movie's MD5 under the other key.
            "md5": inputlog.checksum(header.get("md5", digest), 32),
            "sha1": inputlog.checksum(digest.removeprefix("SHA1:"), 40),
            "region": _region(header, sync) if platform == "NES" else "",
        },
        authors=[value for key, value in pairs if key == "author"],
        comments=[line.strip() for line in archive.lines("Comments.txt")],
        obstacle=_obstacle(header),
        rerecords=header.get("rerecordcount", ""),
        sync=sync,
    )


def core_settings(sync: Mapping[str, str]) -> dict[str, Any]:
    """The core's settings in a movie's `sync`; none if they are absent or damaged."""
    with suppress(TetraceError):
        whole = require(SYNC, parse_json(sync.get(SYNC, "")), dict)
        return dict(require(SYNC, whole.get("o"), dict))
    return {}


def _region(header: Mapping[str, str], sync: Mapping[str, str]) -> str:
    override = core_settings(sync).get("RegionOverride")
    for number, region in _REGION_OVERRIDES.items():
        if override in (number, region):
            return region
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
        return POWER if name == "Power" else RESET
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


def _sync_for(movie: Movie) -> dict[str, str]:
    """The movie's own core and settings if it is BizHawk's; else NesHawk's or Gambatte's."""
    platform = movie.identity.get("platform")
    if platform not in ("NES", "GB"):
        raise TetraceError("a bk2 is written only for NES and Game Boy movies; write a .csv")
    if "Platform" in movie.sync:
        return dict(movie.sync)
    if platform == "GB":
        return {"Platform": platform, "Core": "Gambatte"}
    return {"Platform": platform, "Core": "NesHawk", SYNC: json.dumps({"o": _NES_SYNC})}


def emulator_for(movie: Movie) -> str:
    """The emulator and core that `write` makes this movie for."""
    return f"{BIZHAWK} {_sync_for(movie).get('Core', '')}".strip()


def write(movie: Movie, file: IO[bytes]) -> None:
    """A bk2. Equal movies give equal files."""
    identity, sync = movie.identity, _sync_for(movie)
    header = {
        "MovieVersion": "BizHawk v2.0.0",
        "Author": ", ".join(movie.authors),
        "GameName": identity.get("title"),
        "SHA1": identity.get("sha1", "").upper(),
        "MD5": identity.get("md5"),
        **{key: sync.get(key) for key in _SYNC_KEYS},
        "PAL": "1" if identity.get("region") == "PAL" else "",
        "rerecordCount": str(movie.rerecords),
    }
    members = {
        "Header.txt": [f"{key} {value}" for key, value in header.items() if value],
        "Comments.txt": inputlog.comment_lines(movie),
        "Subtitles.txt": [],
        **({SYNC: [sync[SYNC]]} if SYNC in sync else {}),
    }
    key, rows = (_NES_KEY, _NES_ROWS) if identity["platform"] == "NES" else (_GB_KEY, _GB_ROWS)
    if key == _GB_KEY and sync.get("Core", "").lower() != "gambatte":
        key = "#" + "".join(f"P1 {name}|" for name in (*PAD, "Power"))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, lines in members.items():
            with archive.open(_dateless(name), "w") as member:
                member.write("".join(inputlog.one_line(line) + "\r\n" for line in lines).encode())
        with archive.open(_dateless(LOG), "w") as log:
            log.write(f"[Input]\r\nLogKey:{key}\r\n".encode())
            log.writelines(inputlog.write_rows(movie, rows, "UDLRSsBA", list(PAD.values())))
            log.write(b"[/Input]\r\n")


def _dateless(name: str) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(name)
    info.compress_type, info.create_system = zipfile.ZIP_DEFLATED, 0
    return info
