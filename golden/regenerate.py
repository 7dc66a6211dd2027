"""Write golden/pinned/ and the catalogue in docs/ again, from the engine as it is now."""

import argparse
import lzma
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

from PIL import Image

import tetrace
from pinning import PINNED, SCALE, TRACE, catalogue, games, picture_of
from pinning.tables import TABLES
from tetrace.files import writing
from tetrace.variants import find


def _write(path: Path, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)
    print(f"wrote {path.parent.name}/{path.name}")


def _pin_text(path: Path, text: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        _write(path, text.encode())


def _pin_game(path: Path, movie: tetrace.Movie) -> tetrace.Game:
    """Write a trace and its picture. Packers differ, so a file with the same content is left."""
    with tempfile.TemporaryDirectory() as folder:
        draft, png = Path(folder, "trace.csv"), Path(folder, "picture.png")
        game = tetrace.replay(movie, extra=0, trace=draft)
        if not path.exists() or lzma.decompress(path.read_bytes()) != draft.read_bytes():
            _write(path, lzma.compress(draft.read_bytes()))
        image = game.image(SCALE)
        if picture_of(path).exists():
            with Image.open(picture_of(path)) as old:
                if (old.size, old.convert("RGB").tobytes()) == (image.size, image.tobytes()):
                    return game
        image.save(png, optimize=True)
        _write(picture_of(path), png.read_bytes())
    return game


def pin(variant: tetrace.Variant, anew: bool) -> None:
    """Bring one variant's folder up to date."""
    folder, names = PINNED / variant.id, list(games.recipes(variant))
    folder.mkdir(parents=True, exist_ok=True)
    stored = sorted(path.name.removesuffix(TRACE) for path in folder.glob(f"*{TRACE}"))
    shown: set[str] = set()
    for name in dict.fromkeys(names + stored):  # a trace that no recipe made is kept up too
        path = folder / f"{name}{TRACE}"
        if name in names and (anew or name not in stored):
            movie = games.best_take(variant, name, shown).movie()
        else:
            movie = replace(tetrace.read_movie(path), revision=None, digest=None)  # today's rules
        shown |= games.quirks_of(_pin_game(path, movie))
    for name, table in TABLES.items():
        _pin_text(folder / name, table(variant))


def main() -> None:
    """Run from the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID", help="only these variants")
    parser.add_argument("--anew", action="store_true", help="play new games in place of the stored")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", tetrace.TetraceWarning)  # of traces made under other rules
    try:
        for variant in list(map(find, arguments.ids)) or tetrace.catalogue():
            pin(variant, arguments.anew)
    except tetrace.TetraceError as error:
        parser.exit(2, f"error: {error}\n")
    for path, page in catalogue.PAGES.items():
        _pin_text(path, page())


if __name__ == "__main__":
    main()
