"""The tour that `tetrace demo` gives: one recorded game, and the headline quirks.

`movie.csv.xz` holds the buttons of golden/recorded/nes-ntsc/ntsc-a19-marathon.csv.xz. A program
chose them, and they were played on the original in an emulator.
"""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tetrace.formats.movie import Movie
from tetrace.formats.movies import read_movie
from tetrace.game import Game
from tetrace.runtime import playback
from tetrace.tools.quirks.quirks import HEADLINES, Quirk, entries, quirks

if TYPE_CHECKING:
    from PIL.Image import Image

MOVIE = Path(__file__).parent / "movie.csv.xz"
_SCALE = 2
_LEAD = 32  # frames before an award, when the piece that earns it is still falling


class Tour(NamedTuple):
    """The recording, its game at the end, and the demonstrations."""

    movie: Movie
    game: Game
    quirks: list[Quirk]

    def image(self) -> "Image":
        """The game just before its biggest award, and then how each demonstration ended."""
        from tetrace.render.sheets import contact_sheet

        best = max(self.game.ledger, key=lambda entry: entry.points)
        game = Game(playback.begin(self.movie))
        game.run(self.movie.buttons[: best.frame - _LEAD])
        games = [game, *(quirk.plays[0].game for quirk in self.quirks)]
        images = [each.image(_SCALE) for each in games]
        captions = [f"The recorded game, about to score {best.points:,}"]
        captions += [quirk.title for quirk in self.quirks]
        return contact_sheet(images, captions, columns=3, scale=_SCALE)


def tour() -> Tour:
    """Replay the recording, and play the demonstrations."""
    movie = read_movie(MOVIE)
    return Tour(movie, Game(playback.play(movie)), quirks(*list(entries())[:HEADLINES]))
