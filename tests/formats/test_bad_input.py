import gzip
import lzma
import struct
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tetrace.cli import main
from tetrace.engine.parts import buttons_text
from tetrace.errors import TetraceError
from tetrace.formats import source
from tetrace.formats.movies import read_movie

TOP = '# {"variant": "nes-ntsc", "start": "power-on"}\n'
FM2 = "version 3\nport0 1\n"
VBM = b"VBM\x1a" + struct.pack("<4I4B36xI192x", 1, 0, 4, 0, 0, 1, 0, 0, 256)
BK2 = {"Header.txt": "Platform NES\n", "Input Log.txt": "LogKey:\n|..|....S...|\n"}

BAD = {
    "the file is empty": "",
    "it holds no frames": "\n \n",
    "not a movie in a known format": bytes(range(256)),
    "a ROM": b"NES\x1a\x02\x02",
    "old FCEU movie": b"FCM\x1a\x02",
    "line 1: buttons 'Dear'": "Dear reader",
    "packed data is cut off": lzma.compress(FM2.encode())[:-20],
    "packed data is damaged": b"\x1f\x8b" + bytes(30),
    "version '2' is not known": "version 2\n",
    "no input rows": FM2,
    "line 4: the row '|0|..T' is cut off": FM2 + "|0|........|||\n|0|..T",
    "line 3: .* not 7": FM2 + "|0|.......|||\n",
    "says length 5, but 1 rows": FM2 + "length 5\n|0|........|||\n",
    "zip archive is cut off": b"PK\x03\x04 and no more",
    "a zip archive with no movie": {"a.txt": ""},
    "run.fm2: no input rows": {"run.fm2": FM2},
    "archive of 2 movies": {"a.fm2": FM2, "b.fm2": FM2},
    "Header.txt: missing": {"Input Log.txt": ""},
    "Input Log.txt: line 2: .* too few buttons": BK2 | {"Input Log.txt": "LogKey:\n|..|..S"},
    "cut off at byte 100": VBM[:100],
    "says 4 frames, but holds 1": VBM + b"\0\0",
    "line 1: the header is not valid JSON": TOP[:20] + "\nframe,buttons\n",
    "nested too deeply": '# {"a": ' + "[" * 100_000 + "}\nframe,buttons\n",
    "line 101: a header of more than": "{}\n" * 200 + "L",
    "format 2 is not known": '# {"format": 2}\nframe,buttons\n',
    "did you mean 'nes-ntsc'": '# {"variant": "nes-nstc"}\nframe,buttons\n0,\n',
    "not a file's path": '# {"variant": "\\u0000.toml"}\nframe,buttons\n0,\n',
    "'start' must be": '# {"start": 5}\nframe,buttons\n0,\n',
    "line 4: frame '2' where 1 should come": TOP + "frame,buttons\n0,\n2,\n",
    "line 3: the first frame must be 0 or 1": TOP + "frame,buttons\n500,\n",
    "line 3: the first frame must be 0 or 1, not '#REF!'": TOP + "frame,buttons\n#REF!,\n1,\n",
    "no rows follow": TOP + "frame,buttons\n",
    "line 3: a quoted cell runs past": TOP + 'frame,buttons,note\n0,,"a\nb"\n',
    "line 3: buttons 'X'": TOP + "frame,buttons\n0,X\n",
    "line 3: 3 cells, but only 2": TOP + "frame,buttons\n0,L,A\n",
    "line 4: cut off after 2 of 3": TOP + "frame,buttons,x\n0,,1\n1,L",
    "two columns are named 'buttons'": TOP + "frame,buttons,Buttons\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_the_message_names_the_file_the_place_and_the_cause(read, cause):
    with pytest.raises(TetraceError, match="input.dat: .*" + cause.replace("|", r"\|")):
        read(BAD[cause])


def test_a_missing_file_and_a_folder(tmp_path, capsys):
    for path in (tmp_path / "absent.fm2", tmp_path):
        assert main(["convert", str(path), str(tmp_path / "a.csv")]) == 2
        assert capsys.readouterr().err.startswith(f"error: {path}: cannot read it")


@pytest.mark.parametrize(
    ("top", "filler", "limit"),
    [
        (FM2, "x", "longer than the limit of 16 MiB"),
        (FM2, "\n", "header is over the limit"),
        (FM2 + "|0|........|||", "\n", "lines with no frame"),
        (FM2 + "length 2\n|0||\n", "x|\n", "lines with no frame"),
        (TOP + "frame,buttons", "\n", "lines with no frame"),
        ("", "\n", "larger than the limit of 8 MiB"),
    ],
    ids=range(6),
)
def test_four_gigabytes_are_refused_long_before_their_end(read, monkeypatch, top, filler, limit):
    monkeypatch.setattr(source, "MAX_SKIPPED", 1000)
    with pytest.raises(TetraceError, match=limit):
        read(gzip.compress(top.encode()) + gzip.compress(filler.encode() * 2**20) * 4096)


def test_the_limits_on_frames_and_size(read, saved, monkeypatch):
    archive = bytearray(saved(BK2).read_bytes())
    struct.pack_into("<I", archive, archive.rfind(b"PK\x01\x02") + 24, 3 << 30)
    with pytest.raises(TetraceError, match="unpacks to 3,221,225,472 bytes"):
        read(bytes(archive))
    monkeypatch.setattr(buttons_text, "MAX_FRAMES", 1)
    for content in (FM2 + "|0|........|||\n" * 2, "frame,buttons\n0,\n1,\n", VBM + bytes(8)):
        with pytest.raises(TetraceError, match="limit of 1 frames"):
            read(content)
    monkeypatch.setattr(source, "MAX_UNPACKED", 1000)
    with pytest.raises(TetraceError, match="MiB, unpacked"):
        read(gzip.compress(bytes(1001)))


WHOLE = [
    FM2 + "romChecksum base64:Ww5XFVjIx5aTe5avRpVhxg==\nlength 2\n|0|R......A|||\n|0|........|||\n",
    FM2 + "binary 1\nport1 2\n|" + "\0" * 28,
    TOP + 'frame,buttons,x\n0,"LA",1\n1,,2\n',
    TOP + "(L*3 .)*2 A",
    VBM + bytes(10),
    lzma.compress(FM2.encode() + b"|0|........|||\n"),
    BK2,
    {"GameSettings.txt": "MovieFormatVersion 2\n", "Input.txt": "|..|....S...\n"},
]


@pytest.mark.parametrize("content", WHOLE, ids=range(len(WHOLE)))
@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    edits=st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 3), st.binary(max_size=3)), max_size=3
    )
)
def test_a_damaged_file_gives_a_movie_or_a_message(saved, content, edits):
    data = bytearray(saved(content).read_bytes())
    for at, cut, put in edits:
        data[at % len(data) : at % len(data) + cut] = put
    try:
        with warnings.catch_warnings(action="ignore"):
            assert read_movie(saved(bytes(data))).buttons.dtype == np.uint8
    except TetraceError as error:
        assert edits and "input.dat: " in str(error)
