"""Fuzz one reader with atheris: `python tests/formats/fuzz.py READER -max_total_time=300`.

Anything but a result or a TetraceError is a fault. A movie that is read is also written again.
"""

import importlib
import inspect
import io
import pkgutil
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

import tetrace
from tetrace import formats, variants
from tetrace.engine.parts import buttons_text
from tetrace.errors import TetraceError
from tetrace.formats import board, fumen
from tetrace.formats.movies import read_movie, write_movie
from tetrace.tools.audit.audit import audit, captured_pieces

# Named one by one, because numba cannot compile instrumented code.
INSTRUMENTED = [
    *(f"tetrace.formats.{module.name}" for module in pkgutil.iter_modules(formats.__path__)),
    *("tetrace.text", "tetrace.engine.parts.buttons_text", "tetrace.engine.compile.records"),
    *("tetrace.tools.audit.audit", "tetrace.tools.audit.readings", "tetrace.runtime.saves"),
    *(f"tetrace.variants.{name}" for name in ("loader", "resolver", "user_files", "finding")),
    *("tetrace.runtime.setup", "zipfile"),
]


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


def capture(path):
    audit(path)
    captured_pieces(path)


def typed_board(path):
    board.parse_board(path.read_bytes().decode("latin-1"), 10, 20)


def buttons(path):
    text = path.read_bytes().decode("latin-1")
    with suppress(TetraceError):
        buttons_text.parse_frame(text)
    buttons_text.parse_buttons(text)


def variant_file(path):
    variants.find(path.replace(path.with_suffix(".toml")))


def saved_game(path):
    tetrace.load(path).movie()


def variant_seeds():
    return [path.read_bytes() for path in sorted(SAMPLES.glob("*/*.toml"))]


def save_seeds():
    game = tetrace.new("nes", level=9, pieces="TIO", score_cap=False)
    game.run("L D*3")
    with tempfile.TemporaryDirectory() as folder:
        game.save(Path(folder, "game.json"))
        return [Path(folder, "game.json").read_bytes()]


def instrument(module):
    """Have a module's functions and methods report their coverage."""
    own = [
        each for each in vars(module).values() if getattr(each, "__module__", "") == module.__name__
    ]
    methods = [each for kind in filter(inspect.isclass, own) for each in vars(kind).values()]
    for function in set(filter(inspect.isfunction, map(inspect.unwrap, own + methods))):
        if function.__code__.co_filename == module.__file__:
            atheris.instrument_func(function)


SAMPLES = Path(__file__).parents[1] / "samples"
BK2 = zipped("Header.txt", "Input Log.txt", "Comments.txt", "SyncSettings.json")
MMO = zipped("GameSettings.txt", "Input.txt", "MovieInfo.txt")
FM2 = b"version 3\nromChecksum base64:Ww5XFVjIx5aTe5avRpVhxg==\npalFlag 0\nport1 1\nlength 2\n"
TOP = b'# {"variant": "nes", "start": {"level": 1}, "set": {}, "authors": ["a"], "pieces": "IO"}\n'
KEYS = (
    b'# {"variant": "nes", "start": "power-on", "revision": 1, "rules": "0", "frames": 2, '
    b'"commands": {"1": "reset"}, "timing": {}, "game_genie": "XNAOOK", "emulator": "BizHawk", '
    b'"identity": {"platform": "NES", "sha1": "0"}, "sync": {"Platform": "NES", "Core": "a"}, '
    b'"doubts": ["a"], "blank_lines": "idle", "level": 1}\n'
)
LOG = (
    b"Platform NES\nPAL 0\nAuthor a\nCore QuickNes\nSHA1 77747840541BFC62A28A5957692A98C550BD6B2B"
    b"~LogKey:#Power|Reset|#P1 Up|P1 A|\n|..|U.|\n|.r|..|\n"
    b'~tetrace doubt: c~{"o":{"RegionOverride":0}}'
)
GAMBATTE = (
    b"Platform GB\nCore Gambatte\nSHA1 74591CC9501AF93873F9A5D3EB12DA12C0723BBC\nemuVersion 1.9~"
    + b"|....S....|\n" * 12
    + b'~c~{"o":{"EnableBIOS":false,"ConsoleMode":2,"GBACGB":true,"FrameLength":0}}'
)
MESEN = (
    b"MovieFormatVersion 2\nnes.region Ntsc\nSHA1 77747840541BFC62A28A5957692A98C550BD6B2B"
    b"~|..|U.......\n|R.|........\n~Author a"
)
CAPTURES = [(bytes([v << 5]) + bytes(69 + v)) * 2 for v in (1, 2, 3)] + [
    (bytes([0x90 + kind]) + bytes(size - 1)) * 2 for kind, size in enumerate((64, 74, 65))
]
READERS = {  # what to call, how to pack the bytes, and bytes to start from
    "fm2": (movie, bytes, [FM2 + b"|0|R......A|........||\n" * 2, FM2 + b"binary 1\n|" + bytes(6)]),
    "bk2": (movie, BK2, [LOG, GAMBATTE]),
    "mmo": (movie, MMO, [MESEN]),
    "zip": (movie, bytes, [BK2(LOG)]),
    "vbm": (movie, bytes, [b"VBM\x1a\1" + bytes(16) + b"\1" + bytes(39) + b"\1" + bytes(200)]),
    "trace": (movie, bytes, [top + b'frame,buttons,x\n0,LA,1\n1,"",2\n' for top in (TOP, KEYS)]),
    "typed": (movie, bytes, [TOP + b"L*3 . (A d)x2 # c\n", KEYS + b"|..|....S...|\n\nL"]),
    "buttons": (buttons, bytes, [b"(left+a .)*3", b"|0|R......A|||"]),
    "board": (typed_board, bytes, [b"####..####/#########.*4", b"01" * 100, b"v115@vhAAgH"]),
    "ngf": (capture, bytes, CAPTURES),
    "fumen": (code, bytes, [b"v115@vhCWSYVAFLDmClcJSAVDEHBEooRBKoAVB6AAAAUoBT?pB"]),
    "variant": (variant_file, bytes, variant_seeds),
    "save": (saved_game, bytes, save_seeds),
}


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in READERS:
        sys.exit(f"name one of the readers: {' '.join(READERS)}")
    read, pack, seeds = READERS[sys.argv.pop(1)]
    for name in INSTRUMENTED:
        instrument(importlib.import_module(name))
    warnings.simplefilter("ignore")
    folder = Path(tempfile.mkdtemp())
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds() if callable(seeds) else seeds):
        (folder / "corpus" / str(number)).write_bytes(seed)

    def one(data):
        (folder / "input").write_bytes(pack(data))
        with suppress(TetraceError):
            read(folder / "input")

    atheris.Setup([*sys.argv, f"-artifact_prefix={folder}/", str(folder / "corpus")], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
