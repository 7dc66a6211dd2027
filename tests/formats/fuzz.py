"""Fuzz one reader with atheris: `python tests/formats/fuzz.py READER -max_total_time=60`.

Anything but a result or a TetraceError is a fault. A movie that is read is also written again.
"""

import io
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tetrace.formats", "zipfile"]):
    from tetrace.errors import TetraceError
    from tetrace.formats import fumen, ngf
    from tetrace.formats.movies import read_movie, write_movie


def zipped(*names):
    """A zip's checksums would stop every mutation, so mutate its members: `~` parts them."""

    def pack(data):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for name, content in zip(names, data.split(b"~"), strict=False):
                archive.writestr(name, content)
        return out.getvalue()

    return pack


def movie(path):
    write_movie(
        read_movie(path), path.with_suffix([".csv", ".fm2", ".bk2"][path.stat().st_size % 3])
    )


def code(path):
    fumen.decode(fumen.encode(fumen.decode(path.read_bytes().decode("latin-1"))))


BK2 = zipped("Header.txt", "Input Log.txt", "Comments.txt")
MMO = zipped("GameSettings.txt", "Input.txt", "MovieInfo.txt")
FM2 = b"version 3\nromChecksum base64:Ww5XFVjIx5aTe5avRpVhxg==\npalFlag 0\nport1 1\nlength 2\n"
TOP = b'# {"variant": "nes", "start": {"level": 1}, "set": {}, "authors": ["a"], "pieces": "IO"}\n'
LOG = b"Platform NES\nPAL 0\nAuthor a~LogKey:#Power|Reset|#P1 Up|P1 A|\n|..|U.|\n~c"
READERS = {  # what to call, how to pack the bytes, and bytes to start from
    "fm2": (movie, bytes, [FM2 + b"|0|R......A|........||\n" * 2, FM2 + b"binary 1\n|" + bytes(6)]),
    "bk2": (movie, BK2, [LOG]),
    "mmo": (movie, MMO, [b"MovieFormatVersion 2\nnes.region Pal~|..|U.......\n~Author a"]),
    "zip": (movie, bytes, [BK2(LOG)]),
    "vbm": (movie, bytes, [b"VBM\x1a\1" + bytes(16) + b"\1" + bytes(39) + b"\1" + bytes(200)]),
    "trace": (movie, bytes, [TOP + b'frame,buttons,x\n0,LA,1\n1,"",2\n']),
    "typed": (movie, bytes, [TOP + b"L*3 . (A d)x2 # c\n"]),
    "ngf": (ngf.read_ngf, bytes, [(bytes([v << 5]) + bytes(69 + v)) * 2 for v in (1, 2, 3)]),
    "fumen": (code, bytes, [b"v115@vhCWSYVAFLDmClcJSAVDEHBEooRBKoAVB6AAAAUoBT?pB"]),
}


def main():
    read, pack, seeds = READERS[sys.argv.pop(1)]
    warnings.simplefilter("ignore")
    folder = Path(tempfile.mkdtemp())
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (folder / "corpus" / str(number)).write_bytes(seed)

    def one(data):
        (folder / "input").write_bytes(pack(data))
        with suppress(TetraceError):
            read(folder / "input")

    atheris.Setup([*sys.argv, f"-artifact_prefix={folder}/", str(folder / "corpus")], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
