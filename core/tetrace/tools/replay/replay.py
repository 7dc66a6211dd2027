"""Playing a movie to its end, and writing its trace."""

from tetrace.files import PathLike, one_job, protect, will_write
from tetrace.formats.movie import Movie
from tetrace.formats.movies import read_movie
from tetrace.formats.trace import write_trace
from tetrace.game import Game
from tetrace.runtime import playback

Run = Movie | PathLike | Game


def movie_of(run: Run, extra: int | None) -> tuple[Movie, int | None]:
    """The movie of a run, and the idle frames to play after it: by default none after a game's."""
    if isinstance(run, Game):
        return run.movie(), extra or 0
    movie = run if isinstance(run, Movie) else read_movie(run)
    protect(movie.source)
    return movie, extra


@one_job()
def replay(
    movie: Movie | PathLike, *, extra: int | None = None, trace: PathLike | None = None
) -> Game:
    """Play a movie, and return the game at its end.

    Args:
        movie: From `read_movie`, or a path to read.
        extra: Idle frames to play after it. By default, until the last piece has been scored.
        trace: A file to write every frame's state to: .csv, .csv.xz or .csv.gz.
    """
    movie, extra = movie_of(movie, extra)
    if trace is None:
        return Game(playback.play(movie, extra))
    will_write(trace)
    stepper = playback.begin(movie)
    buttons = playback.all_buttons(movie, extra)
    chunks = playback.columns(stepper, buttons, movie.source)
    write_trace(trace, movie, playback.column_names(stepper), chunks, frames=len(buttons))
    return Game(stepper)
