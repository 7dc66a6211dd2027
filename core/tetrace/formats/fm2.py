"""FCEUX movies: fm2 with a text or a binary log, and fm3. See https://fceux.com/web/FM2.html."""

import base64
import hashlib
import re
import uuid
from collections.abc import Mapping
from typing import IO

import numpy as np

from tetrace.engine.parts.buttons import LETTERS
from tetrace.engine.parts.buttons_text import check_length
from tetrace.errors import TetraceError, quote
from tetrace.formats import inputlog
from tetrace.formats.inputlog import OTHER_PAD, RESET, Codes
from tetrace.formats.movie import Movie
from tetrace.formats.source import Source
from tetrace.text import decode

FCEUX, NEW_PPU = "FCEUX", "FCEUX (new PPU)"
_SYNC_KEYS = ("NewPPU", "RAMInitOption", "RAMInitSeed")
_BITS = tuple(0x80 >> i for i in range(8))
_COMMANDS = 1 | 2  # the reset button and the power switch: times RESET, they are the flags
_NOTHING, _PAD, _ZAPPER = "0", "1", "2"
_RECORD_BYTES = {_NOTHING: 0, _PAD: 1, _ZAPPER: 12}
_ROWS = ("|0|{}|||\n", "|1|{}|||\n", "|2|{}|||\n")
_LOG = re.compile(rb"[\r\n]\|")  # where the header ends
_MAX_BINARY = 64 << 20  # of the log; the editor's data after it is never read


def recognises(text: str) -> bool:
    """Whether a file that begins with `text` is an fm2 or fm3."""
    return re.match(r"\s*version[ \t]+\d", text, re.IGNORECASE) is not None


def is_binary(source: Source) -> bool:
    """Whether it is an fm2 or fm3 whose log is not text."""
    top = _LOG.split(source.head, 1)[0]
    return re.search(rb"[\r\n]binary[ \t]+1", top) is not None and recognises(decode(top))


def read(source: Source) -> Movie:
    """The movie in an fm2 or fm3 file."""
    if is_binary(source):
        data = source.stream.read(inputlog.MAX_HEADER + _MAX_BINARY)
        bar = _LOG.search(data, 0, inputlog.MAX_HEADER)
        if not bar:
            raise TetraceError("no input rows follow the header: the file is cut off or empty")
        text = decode(data[: bar.start()])
        pairs = inputlog.pairs(re.split("[\r\n]", text, maxsplit=inputlog.MAX_HEADER_LINES))
        header = _checked(dict(pairs))
        log = inputlog.Log(_binary_log(memoryview(data)[bar.end() :], header))
    else:
        lines, rows = inputlog.split_log(source)
        pairs = inputlog.pairs(lines)
        header = _checked(dict(pairs))
        has_pad = _ports(header)[0] == _PAD
        log = inputlog.read_rows(source, rows, lambda row: _row(row, has_pad), _length(header))
    codes = log.codes
    if not len(codes) and _length(header) != 0:
        raise TetraceError("no input rows follow the header: the file is cut off or empty")
    if len(codes) < (_length(header) or 0):
        raise TetraceError(
            f"cut off: the header says length {_length(header)}, but {len(codes):,} rows follow"
        )
    comments = [value for key, value in pairs if key == "comment"]
    credits = [re.fullmatch(r"author(?:\s+(.*))?", text, re.IGNORECASE) for text in comments]
    return inputlog.emulator_movie(
        "fm2",
        NEW_PPU if inputlog.is_set(header, "NewPPU") else FCEUX,
        log,
        identity={
            "platform": "NES",
            "title": header.get("romfilename", ""),
            "md5": _md5(header.get("romchecksum", "")),
            "sha1": inputlog.checksum(header.get("romsha1", ""), 40),
            "region": "PAL" if inputlog.is_set(header, "palFlag") else "NTSC",
        },
        authors=[credit[1] for credit in credits if credit],
        comments=[text for text, credit in zip(comments, credits, strict=True) if not credit],
        obstacle=_obstacle(header),
        rerecords=header.get("rerecordcount", ""),
        sync={
            key: header[key.lower()] for key in _SYNC_KEYS if header.get(key.lower(), "0") != "0"
        },
    )


def _checked(header: dict[str, str]) -> dict[str, str]:
    if header.get("version") != "3":
        raise TetraceError(f"fm2 version {quote(header.get('version'))} is not known; only 3 is")
    return header


def _obstacle(header: Mapping[str, str]) -> str | None:
    if header.get("savestate"):
        return "it starts from a savestate (the key 'savestate'), not from power-on"
    if header.get("saveram"):
        return "it starts from saved RAM (the key 'saveram'), not from a clean power-on"
    return None


def _md5(text: str) -> str:
    try:
        if text.lower().startswith("base64:"):
            text = base64.b64decode(text[len("base64:") :] + "==").hex()
    except ValueError:
        raise TetraceError(f"romChecksum {quote(text)} is not valid base64") from None
    return inputlog.checksum(text, 32)


def _length(header: Mapping[str, str]) -> int | None:
    text = header.get("length", "-1")
    if not re.fullmatch("-?[0-9]{1,12}", text):
        raise TetraceError(f"length must be a number of frames, not {quote(text)}")
    return None if int(text) < 0 else int(text)


def _ports(header: Mapping[str, str]) -> list[str]:
    if inputlog.is_set(header, "fourscore"):
        return [_PAD] * 4
    ports = [header.get("port0", _PAD), header.get("port1", _NOTHING)]
    for number, port in enumerate(ports):
        if port not in _RECORD_BYTES:
            raise TetraceError(f"port{number} must be 0, 1 or 2, not {quote(port)}")
    return ports


def _row(row: str, has_pad: bool) -> int:
    columns = row.split("|", 7)
    if len(columns) < 3 or not re.fullmatch("[0-9]{0,9}", commands := columns[1].strip()):
        raise TetraceError(f"the row {quote(row)} is cut off, or not like |0|RLDUTSBA|||")
    code = (int(commands or 0) & _COMMANDS) * RESET
    if has_pad:
        pad = columns[2]
        if len(pad) != len(_BITS) and (pad or len(columns) == 3):
            raise TetraceError(
                f"the row {quote(row)} is cut off or mistyped: a pad has 8 characters, "
                f"not {len(pad)}"
            )
        code |= inputlog.pad_keys(pad, _BITS, released=". ")
    if any(len(other) == len(_BITS) and other.strip(". ") for other in columns[3:6]):
        code |= OTHER_PAD
    return code


def _binary_log(log: memoryview, header: Mapping[str, str]) -> Codes:
    ports = _ports(header)
    sizes = [_RECORD_BYTES[port] for port in ports]
    size, length = 1 + sum(sizes), _length(header)
    data = log if length is None else log[: length * size]
    if len(data) > _MAX_BINARY:
        raise TetraceError(f"its binary log is over the limit of {_MAX_BINARY >> 20} MiB")
    count = len(data) // size
    check_length(count)
    records = np.frombuffer(data, np.uint8, count * size).reshape(count, size)
    codes = (records[:, 0] & _COMMANDS).astype(np.uint16) * np.uint16(RESET)
    for number, port in enumerate(ports):
        if port == _PAD and number == 0:
            codes |= records[:, 1]
        elif port == _PAD:
            codes[records[:, 1 + sum(sizes[:number])] != 0] |= OTHER_PAD
    return codes


def emulator_for(movie: Movie) -> str:
    """The emulator that `write` makes this movie for."""
    return NEW_PPU if movie.emulator == NEW_PPU else FCEUX


def write(movie: Movie, file: IO[bytes]) -> None:
    """A text fm2. Equal movies give equal files."""
    identity = movie.identity
    if identity.get("platform") != "NES":
        raise TetraceError("an fm2 holds only NES movies; write a .bk2 or a .csv")
    guid = uuid.UUID(bytes=hashlib.sha256(movie.buttons.tobytes()).digest()[:16])
    md5 = bytes.fromhex(inputlog.checksum(identity.get("md5", ""), 32))
    sync = {"NewPPU": "0", **movie.sync}
    lines = [
        "version 3",
        "emuVersion 20605",
        f"rerecordCount {movie.rerecords}",
        f"palFlag {int(identity.get('region') == 'PAL')}",
        f"romFilename {identity.get('title', '')}",
        f"romChecksum base64:{base64.b64encode(md5 or bytes(16)).decode()}",
        # FCEUX has no key for a SHA-1, and passes over one that it does not know.
        *([f"romSHA1 {identity['sha1']}"] if "sha1" in identity else []),
        f"guid {str(guid).upper()}",
        *("fourscore 0", "microphone 0", "port0 1", "port1 0", "port2 0", "FDS 0"),
        *(f"{key} {sync[key]}" for key in _SYNC_KEYS if key in sync),
        *(f"comment author {author}" for author in movie.authors),
        *(f"comment {line}" for line in inputlog.comment_lines(movie)),
        *([] if len(movie.buttons) else ["length 0"]),
    ]
    file.write("".join(inputlog.one_line(line) + "\n" for line in lines).encode())
    file.writelines(inputlog.write_rows(movie, _ROWS, LETTERS, _BITS))
