import json
import re
import struct
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import shared
from tetrace.cli import main
from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.errors import TetraceError, TetraceWarning
from tetrace.formats.movie import Movie
from tetrace.formats.movies import read_movie, write_movie

FM2 = "version 3\nromChecksum base64:Ww5XFVjIx5aTe5avRpVhxg==\n"
BPS = "version 3\nromChecksum 0x127f9833ba881aa52a51c08409effa95\n"
NES_SHA1 = "FD9079CB5E8479EB06D93C2AE5175BFCE871746A"
BK2 = f"Platform NES\nSHA1 {NES_SHA1}\n"
NES_KEY = "LogKey:#Power|Reset|#P1 Up|P1 Down|P1 Left|P1 Right|P1 Start|P1 Select|P1 B|P1 A|\n"
ONE_EACH = ["." * i + "x" + "." * (7 - i) for i in range(8)]

SAMPLES = {  # frames, the first press, and an author
    "fm2/pal.fm2": (3656, 138, "T", "adelikat"),
    "fm2/savestate.fm2": (100, 5, "U", "adelikat"),
    "fm2/port1-declared-but-empty.fm2": (18774, 33, "T", "sullyrox"),
    "fm2/crlf-short-rows-power.fm2.xz": (64200, 526, "T", "adelikat"),
    "fm2/crlf-two-pads-reset.fm2.xz": (26465, 814, "T", "XHAOS"),
    "fm2/fourscore.fm2.xz": (63773, 656, "T", "feos"),
    "fm3/binary-compact.fm3": (7225, 735, "T", ""),
    "bk2/nes-one-pad.bk2": (1775, 8, "T", "adelikat"),
    "bk2/nes-two-pads.bk2": (4139, 4, "S", "Côté"),
    "bk2/nes-reset-before-power.bk2": (7392, 31, "T", ""),
    "bk2/nes-empty-logkey.bk2": (44096, 0, "T", ""),
    "bk2/nes-rows-wider-than-logkey.bk2": (44811, 45, "T", ""),
    "bk2/nes-rows-narrower-than-logkey.bk2": (48074, 772, "T", "NhatNM"),
    "bk2/nes-no-section-markers.bk2": (4515, 1, "TS", "adelikat"),
    "bk2/gb-gambatte.bk2": (769, 75, "T", ""),
    "vbm/gb-short.vbm": (1799, 37, "T", "andymac"),
    "vbm/gb-plain.vbm": (14507, 37, "T", "ventuz"),
    "vbm/sgb-high-bits.vbm": (19011, 99, "T", "Mugg"),
}


def letters(movie):
    return [SPELLINGS[keys] for keys in movie.buttons]


def vbm(records, start=0, cartridge=b"\x0a\x16\xbf"):
    top = struct.pack(
        "<4s4I4B12x12sB", b"VBM\x1a", 1, 0, len(records) - 1, 0, start, 1, 0, 0, b"TETRIS", 1
    )
    top += cartridge + struct.pack("<8xI64s128s", 256, b"me", b"a run")
    return top + struct.pack(f"<{len(records)}H", *records)


def mmo(settings="", rows=("........",), **members):
    return {
        "GameSettings.txt": f"SHA1 {NES_SHA1}\n{settings}",
        "Input.txt": "".join(f"|..|{row}|........\n" for row in rows),
        **members,
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_real_samples(name):
    frames, first, press, author = SAMPLES[name]
    movie = read_movie(shared(f"reference/formats/{name}"))
    assert (len(movie.buttons), np.flatnonzero(movie.buttons)[0]) == (frames, first)
    assert letters(movie)[first] == press
    assert author in " ".join(movie.authors)
    assert movie.variant is None
    assert movie.identity["platform"] == ("GB" if "gb-" in name else "NES")
    assert (movie.identity.get("region") == "PAL") == ("pal" in name)
    assert bool(movie.obstacle) == ("savestate" in name)
    with pytest.raises(TetraceError, match=name.split("/")[1]):
        tetrace.replay(movie)


def test_a_project_with_no_frames_and_a_branch():
    movie = read_movie(shared("reference/formats/bk2/gb-empty-with-branch.tasproj"))
    assert len(movie.buttons) == 0


def test_the_record_survives_every_conversion(tmp_path):
    movie = original = read_movie(shared("reference/nes/movies/tasvideos_4853m.fm2"))
    for name in ("a.bk2", "b.csv", "c.csv.xz", "d.csv.gz", "e.fm2"):
        write_movie(movie, tmp_path / name)
        movie = read_movie(tmp_path / name)
        assert np.array_equal(movie.buttons, original.buttons)
        assert tetrace.replay(movie).score == 999_999


def test_another_game_keeps_its_identity_and_credit(tmp_path):
    movie = original = read_movie(shared("reference/formats/bk2/nes-one-pad.bk2"))
    for name in ("a.fm2", "b.csv", "c.bk2"):
        write_movie(movie, tmp_path / name)
        movie = read_movie(tmp_path / name)
        assert movie.rerecords == 2981
        assert original.identity.items() <= movie.identity.items()
        assert (movie.variant, movie.authors, letters(movie)) == (
            None,
            ("adelikat",),
            letters(original),
        )


def test_each_format_has_its_own_order_of_buttons(read):
    assert letters(read(FM2 + "".join(f"|0|{row}|||\n" for row in ONE_EACH))) == list("RLDUTSBA")
    binary = b"".join(bytes([0, 1 << bit]) for bit in range(8))
    assert letters(read(f"{FM2}binary 1\nlength 8\n|".encode() + binary + b"editor")) == list(
        "ABSTUDLR"
    )
    log = NES_KEY + "".join(f"|..|{row}|\n" for row in ONE_EACH)
    assert letters(read({"Header.txt": BK2, "Input Log.txt": log}, offset=0)) == list("UDLRTSBA")
    assert letters(read(mmo(rows=ONE_EACH), offset=0)) == list("UDLRTSBA")
    assert letters(read(vbm([0x1100 | 1 << bit for bit in range(8)]))) == list("ABSTRLUD")


def test_a_space_is_released_in_an_fm2_and_held_in_a_bk2(read):
    assert letters(read(FM2 + "|0|RLD     ||")) == ["RLD"]
    members = {"Header": BK2, "Input Log": NES_KEY + "|..| .......||"}
    assert letters(read(members, offset=0)) == ["U"]


def test_a_binary_log_shorter_than_its_length_is_cut_off(read):
    with pytest.raises(TetraceError, match="says length 5, but 2 rows"):
        read(f"{FM2}binary 1\nlength 5\n|".encode() + bytes([0, 1, 0, 2, 0]))


def test_what_follows_length_is_not_input(read):
    assert letters(read(FM2 + "length 2\n|0|R.......|||\n\n|0|.L......|||\n|junk\n")) == ["R", "L"]


def test_a_zapper_and_an_axis_are_passed_over(read):
    assert letters(read(FM2 + "port1 2\n|0|.......A|12 34 0 0 0||\n")) == ["A"]
    log = NES_KEY.replace("#P1 Up", "#P2 X|#P1 Up") + "|..|  -12,|.......A|"
    assert letters(read({"Header.txt": BK2, "Input Log.txt": log}, offset=0)) == ["A"]


@pytest.mark.parametrize(
    ("content", "offset"),
    [
        (FM2 + "|2|.......A|||", 0),
        ({"Header.txt": BK2, "Input Log.txt": "LogKey:\n|r.|.......A|"}, 1),
        (mmo("MovieFormatVersion 1\nRegion NTSC", [".......A"]), 1),
        (mmo("MovieFormatVersion 2\nemu.consoleType Nes", [".......A"]), 2),
    ],
)
def test_power_on_offsets(read, content, offset):
    movie = read(content)
    assert (movie.variant, movie.obstacle, movie.offset) == ("nes-ntsc", None, offset)
    assert letters(movie) == [""] * offset + ["A"]
    assert letters(read(content, offset=3)) == ["", "", "", "A"]
    assert letters(read(content, offset=-1)) == []


def test_a_bk2_is_written_one_row_shorter(read, tmp_path):
    write_movie(read(FM2 + "|0|........|||\n|0|R...T...|||\n"), tmp_path / "a.bk2")
    with zipfile.ZipFile(tmp_path / "a.bk2") as archive:
        assert archive.read("Input Log.txt").decode().splitlines()[2:] == [
            "|..|...RS...|",
            "[/Input]",
        ]


def test_a_movie_in_a_zip_of_its_own(read, saved):
    assert letters(read({"Run.fm2": FM2 + "|0|R.......|||", "readme.txt": ""})) == ["R"]
    inner = saved({"Header.txt": BK2, "Input Log.txt": "|..|U.......|"}).read_bytes()
    assert letters(read({"run.bk2": inner})) == ["", "U"]


def test_an_mmo_names_its_author(read):
    movie = read(mmo(**{"MovieInfo.txt": "Author me\nDescription\nAuthor of this\n"}))
    assert (movie.authors, movie.comments) == (("me",), ("Author of this",))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FM2 + "savestate 0x00\n|0|........|||", "savestate"),
        (FM2 + "saveram 0x00\n|0|........|||", "saveram"),
        (BPS + "|0|........|||\n|65|........|||", "resets the console on row 1"),
        (FM2 + "palFlag 1\n|0|........|||", "PAL timing"),
        ({"Header.txt": BK2 + "StartsFromSavestate True", "Input Log.txt": ""}, "savestate"),
        ({"Header.txt": BK2 + "Core SubNESHawk", "Input Log.txt": ""}, "SubNESHawk"),
        (mmo("Cheat SXIOPO"), "cheat"),
        (mmo("PatchFile gym.ips"), "patch"),
        (mmo(**{"SaveState.mss": ""}), "savestate"),
        (vbm([0], start=1), "savestate"),
        (vbm([0, 0x800]), "resets the console on row 1"),
    ],
    ids=range(11),
)
def test_obstacles_are_named_and_no_conversion_hides_them(read, tmp_path, content, cause):
    movie = read(content)
    write_movie(movie, tmp_path / "a.csv")
    for each in (movie, read_movie(tmp_path / "a.csv")):
        with pytest.raises(TetraceError, match=cause):
            tetrace.replay(each)
        with pytest.raises(TetraceError, match=cause):
            write_movie(each, tmp_path / "a.bk2")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_a_variant_overrides_a_checksum_but_not_a_platform(read):
    with pytest.warns(TetraceWarning, match="checksum is that of nes-ntsc"):
        movie = read(FM2 + "|0|........|||", variant="nes-pal")
    assert (movie.variant, movie.obstacle) == ("nes-pal", None)
    with pytest.warns(TetraceWarning, match="checksum is not that of nes-ntsc"):
        read(FM2.replace("Ww5", "AAA") + "|0|........|||", variant="nes")
    with pytest.raises(TetraceError, match="platform 'GB'"):
        read(vbm([0]), variant="nes")


def test_a_power_on_movie_can_start_in_play(read):
    text = FM2 + "|0|....T...|||\n|0|.L......|||\n"
    movie = read(text, first_frame=1, seed=0x8988, level=18)
    assert (letters(movie), tetrace.replay(movie).level) == (["L"], 18)
    with pytest.raises(TetraceError, match="its own buttons decide the level"):
        read(text, level=18)


def test_a_game_boy_movie_needs_its_first_frame_and_pieces(read, tmp_path):
    content = vbm([8, 0, 0x20, 0])
    assert read(vbm([0], cartridge=b"\x0b\x89\xb5")).variant == "gb-1.0"
    write_movie(read(content), tmp_path / "a.bk2")
    for movie in (read(content), read_movie(tmp_path / "a.bk2")):
        assert movie.variant == "gb-1.1"
        assert re.search("not that of VisualBoyAdvance.*--first-frame", movie.obstacle)
    with pytest.raises(TetraceError, match="give the pieces"):
        read(content, first_frame=2)
    movie = read(content, first_frame=2, pieces="ZOTLJSI", level=9)
    assert letters(movie) == ["L", ""]
    game = tetrace.replay(movie, extra=0)
    assert (game.piece, game.level) == ("Z", 9)


def test_a_bps_movie_is_known_by_its_checksum_and_needs_the_same(read):
    text = BPS + "|0|........|||\n" * 9
    with pytest.raises(TetraceError, match="menus are not modelled"):
        tetrace.replay(read(text))
    game = tetrace.replay(read(text, first_frame=4, seed=2), extra=0)
    assert (game.variant.id, game.frame) == ("bps-famicom", 5)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.binary(max_size=40), st.text(min_size=1), st.sampled_from(["fm2", "bk2", "csv"]))
def test_any_buttons_come_back_and_no_name_can_add_a_row(saved, keys, author, extension):
    path = saved("").with_suffix(f".{extension}")
    movie = Movie(np.frombuffer(b"\0" + keys, np.uint8), "nes-pal", "power-on")
    write_movie(replace(movie, authors=(f"x{author}\n|0|RLDUTSBA|||",), comments=("é",)), path)
    again = read_movie(path)
    assert (again.variant, letters(again), again.comments) == ("nes-pal", letters(movie), ("é",))
    assert again.authors[0].endswith("|0|RLDUTSBA|||")


def test_the_command(saved, tmp_path, capsys):
    source = str(saved(FM2 + "comment author [red]<b>\x1b[2J\n|0|........|||\n|0|.......A|||\n"))
    assert main(["convert", source, str(tmp_path / "a.bk2")]) == 0
    assert "[red]<b>\\x1b[2J" in capsys.readouterr().out
    assert main(["convert", str(tmp_path / "a.bk2"), str(tmp_path / "a.csv"), "--json"]) == 0
    printed = capsys.readouterr()
    assert (json.loads(printed.out)["offset"], printed.err) == (1, "")
    assert main(["convert", source, str(tmp_path / "a.mmo")]) == 2
    assert "a.mmo: name it .fm2" in capsys.readouterr().err
