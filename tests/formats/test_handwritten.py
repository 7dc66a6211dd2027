import csv
import gzip
import io
import lzma

import pytest

import tetrace
from support import RECORDED
from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.errors import TetraceError, TetraceWarning
from tetrace.formats.movies import read_movie, write_movie
from tetrace.formats.trace import open_trace, write_trace
from tetrace.formats.typed import parse_buttons

TOP = '# {"variant": "nes-ntsc", "start": {"level": 18, "seed": 2}, "authors": ["Zoë", "B"]}\n'
ROWS = "frame,buttons\n0,LA\n1,\n2,RLD\n"
FM2 = "version 3\ncomment author Zoë\ncomment author B\n"
FM2 += "|0|.L.....A|||\n|0|........|||\n|0|RLD.....|||\n"


def resaved(text, **dialect):
    """As a spreadsheet saves it: the header split at its commas, and every row as wide."""
    rows = list(csv.reader(text.splitlines()))
    out = io.StringIO()
    width = max(map(len, rows))
    csv.writer(out, **dialect).writerows(row + [""] * (width - len(row)) for row in rows)
    return out.getvalue()


ANY_TEXT = {
    "clean": lambda text: text,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "double-spaced": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last newline": lambda text: text.rstrip("\n"),
    "indented": lambda text: "".join(f"  {line} \n" for line in text.splitlines()),
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode("utf-16")),
}
TABLES = {
    "commas": resaved,
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "compact header": lambda text: resaved(text.replace(", ", ",").replace(": ", ":")),
    "curly quotes": lambda text: text.replace('"variant"', "\u201cvariant\u201d"),
    "titles": lambda text: "sep=,\nMy run\n" + text + ",\n# the end\n",
    "cases": lambda _: TOP + "Frame,BUTTONS\n0,al\n1,.\n2,Left+Right+Down\n",
    "other columns": lambda _: TOP + ',note,buttons,frame\n0,,LA,0\n1,"a, b",,1.0\n2,x,RLD,2\n',
    "spaces": lambda _: TOP + "frame , buttons\n0 , L A\n1\n2, RLD \n",
}


def letters(buttons):
    return [SPELLINGS[keys] for keys in buttons]


@pytest.mark.parametrize("change", [*ANY_TEXT, *TABLES])
def test_a_native_movie_as_people_save_it(read, change):
    movie = read((ANY_TEXT | TABLES)[change](TOP + ROWS))
    assert letters(movie.buttons) == ["LA", "", "RLD"]
    assert (movie.variant, movie.start) == ("nes-ntsc", {"level": 18, "seed": 2})
    assert movie.authors == ("Zoë", "B")


@pytest.mark.parametrize("change", ANY_TEXT)
@pytest.mark.parametrize("text", [FM2, TOP + "LA .\nRLD\n"], ids=["fm2", "typed"])
def test_other_text_as_people_save_it(read, text, change):
    movie = read(ANY_TEXT[change](text))
    assert (letters(movie.buttons), movie.authors) == (["LA", "", "RLD"], ("Zoë", "B"))


def test_a_recording_is_written_back_byte_for_byte_even_from_a_spreadsheet(saved, tmp_path):
    text = lzma.decompress(next(RECORDED.rglob("ntsc-inj-top-row-T.csv.xz")).read_bytes()).decode()
    for content in (text, resaved(text, delimiter=";")):
        movie = read_movie(saved(content))
        with open_trace(saved(content)) as trace:
            write_trace(tmp_path / "a.csv", movie, trace.columns, trace.chunks())
        assert (tmp_path / "a.csv").read_bytes().split(b"\n")[1:] == text.encode().split(b"\n")[1:]
        assert read_movie(tmp_path / "a.csv").start == movie.start


def test_a_trace_in_lower_case_is_still_checked(saved):
    text = lzma.decompress(next(RECORDED.rglob("ntsc-inj-top-row-T.csv.xz")).read_bytes()).decode()
    top, rows = text.split("\n", 1)
    assert tetrace.verify(saved(f"{top}\n{rows.lower()}")).passed
    wrong = rows.lower().replace(",falling,t,", ",falling,j,", 1)
    assert tetrace.verify(saved(f"{top}\n{wrong}")).mismatch.column == "piece"


def test_rows_know_their_lines_across_blocks(saved):
    rows = "".join(f"{frame},A\n" + "\n" * (frame == 7) for frame in range(50_000))
    with open_trace(saved(TOP + "frame,buttons\n" + rows)) as trace:
        lines = [line for chunk in trace.chunks() for line in chunk.lines]
    assert lines == [*range(3, 11), *range(12, 50_004)]


def test_options_and_switches_are_kept_in_a_native_movie(read, tmp_path):
    options = {
        "level": 3,
        "pieces": "IOT",
        "board": [[1] * 9 + [0]],
        "settings": {"score_cap": False},
    }
    write_movie(read("L*3 .", variant="nes", **options), tmp_path / "a.csv")
    movie = read_movie(tmp_path / "a.csv")
    game = tetrace.replay(movie, extra=0)
    assert (game.level, game.piece, game.next, (game.board != 0).sum()) == (3, "I", "O", 9)
    assert movie.settings == {"score_cap": False}
    with pytest.raises(TetraceError, match="starts at power-on"):
        write_movie(movie, tmp_path / "a.fm2")


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (TOP.replace("{", '{"frames": 9, ', 1) + ROWS, "says 9 frames, but 3"),
        (TOP.replace("{", '{"revision": 99, ', 1) + ROWS, "revision 99"),
        (TOP.replace("{", '{"rules": "0", ', 1) + ROWS, "other rules"),
        ('# {"variant": "nes", "level": 9}\n' + ROWS, "put it inside 'start'"),
        (TOP + "frame,buttons\n1,A\n2,A\n3,A\n", "count from 1"),
    ],
    ids=range(5),
)
def test_doubts(read, text, doubt):
    with pytest.warns(TetraceWarning, match=doubt):
        assert len(read(text).buttons) == 3


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("L*3 . A", ["L", "L", "L", "", "A"]),
        ("lx2, -; ad # a comment\nstart*1", ["L", "L", "", "DA", "T"]),
        ("(L + A .) * 2 select B*0", ["LA", "", "LA", "", "S"]),
        ("((L)*2 R)*2", list("LLRLLR")),
        ("", []),
    ],
)
def test_typed_buttons(text, frames):
    assert letters(parse_buttons(text)) == frames


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("L\nQ", "line 2: buttons 'Q'"),
        ("LL", "at most once"),
        ("L 3", "buttons '3'"),
        ("L*", "write a repeat"),
        ("L*-1", "write a repeat"),
        ("L*" + "9" * 5000, "limit of 20,000,000 frames"),
        ("((L*9999)*9999)*9999", "limit of 20,000,000 frames"),
        ("(L\n", "line 1: a bracket is never closed"),
        ("L)", "never opened"),
    ],
    ids=range(9),
)
def test_mistyped_buttons(text, cause):
    with pytest.raises(TetraceError, match=cause):
        parse_buttons(text)
