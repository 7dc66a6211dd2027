"""Mesen movies. Written from the emulator's source: no real file was at hand to check it."""

import itertools
import re
from collections.abc import Mapping

from tetrace.errors import TetraceError, quote
from tetrace.formats import inputlog
from tetrace.formats.archive import Archive
from tetrace.formats.bk2 import PAD
from tetrace.formats.inputlog import OTHER_PAD, POWER, RESET
from tetrace.formats.movie import Movie

LOG, SETTINGS = "Input.txt", "GameSettings.txt"
MESEN_1, MESEN_2 = "Mesen 0.9", "Mesen 2"
_BITS = tuple(PAD.values())
_EXTRA_LINES = re.compile("(nes.ppu)?extrascanlines(before|after)nmi")
_PLATFORMS = {"NES": "NES", "FAMICOM": "NES", "GAMEBOY": "GB"}
_REGIONS = {"NTSC": "NTSC", "NTSCJAPAN": "NTSC", "PAL": "PAL", "DENDY": "Dendy"}


def read(archive: Archive) -> Movie:
    """The movie in an mmo file. Its format is "mmo" from Mesen 0.9 and "mmo2" from Mesen 2."""
    settings = dict(inputlog.pairs(archive.lines(SETTINGS)))
    with archive.open(LOG) as source:
        log = inputlog.read_rows(source, source.lines(), _row)
    info = [line.strip() for line in archive.lines("MovieInfo.txt")]
    credits = itertools.takewhile(lambda line: line != "Description", info)
    console = settings.get("emu.consoletype", settings.get("consoletype", "NES")).upper()
    region = settings.get("nes.region", settings.get("region", "")).upper()
    platform = _PLATFORMS.get(console, console)
    is_early = settings.get("movieformatversion", "1") == "1"
    return inputlog.emulator_movie(
        "mmo" if is_early else "mmo2",
        MESEN_1 if is_early else MESEN_2,
        log,
        identity={
            "platform": platform,
            "title": settings.get("gamefile", ""),
            "sha1": inputlog.checksum(settings.get("sha1", ""), 40),
            "region": _REGIONS.get(region, "") if platform == "NES" else "",
        },
        authors=[value for key, value in inputlog.pairs(credits) if key == "author"],
        comments=info[info.index("Description") + 1 :] if "Description" in info else [],
        obstacle=_obstacle(archive, settings),
        doubts=[
            f"its console is overclocked ({key}), which is not modelled"
            for key, value in settings.items()
            if _EXTRA_LINES.fullmatch(key) and value != "0"
        ],
    )


def _obstacle(archive: Archive, settings: Mapping[str, str]) -> str | None:
    if "cheat" in settings:
        return f"it uses a cheat ({quote(settings['cheat'])}), so its game is not the stock one"
    if settings.get("patchfile") or "PatchData.dat" in archive:
        return "it uses a patch (PatchFile), so its game is not the stock one"
    if "SaveState.mss" in archive:
        return "it starts from a savestate (SaveState.mss), not from a plain power-on"
    return None


def _row(row: str) -> int:
    devices = row.rstrip().split("|", 8)[1:]
    console = devices.pop(0) if len(devices[0]) < len(_BITS) else ""
    pads = "".join(devices).replace(":", "")
    if not devices or len(devices[0]) < len(_BITS):
        raise TetraceError(f"the row {quote(row)} is cut off, or not like |..|UDLRSsBA")
    code = inputlog.pad_keys(pads, _BITS) | inputlog.pad_keys(console, (RESET, POWER))
    return code | (OTHER_PAD if pads[len(_BITS) :].strip(".") else 0)
