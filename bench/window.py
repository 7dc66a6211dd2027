"""How much of one core the window takes, while a movie plays in it at its true rate."""

import argparse
import time

import tetrace
from tetrace.game import Game
from tetrace.runtime.position import in_movie
from tetrace.tools.play.session import Session
from tetrace.tools.play.window import Window, display


def main() -> None:
    """Run from the command line, with a display."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("movie")
    parser.add_argument("--frame", type=int, default=1000, help="where to begin")
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    movie = tetrace.read_movie(arguments.movie)
    session = Session(Game(in_movie(movie, arguments.frame).stepper), movie)
    with display():
        window, first, pictures = Window(session, None, {}), session.game.frame, 0
        began, used = time.perf_counter(), time.process_time()
        while (now := time.perf_counter()) < began + arguments.seconds:
            before = session.game.frame
            window.update(now)
            pictures += session.game.frame != before
            window.wait()
        share = (time.process_time() - used) / arguments.seconds
    frames = session.game.frame - first
    print(
        f"{frames / arguments.seconds:.1f} frames and {pictures / arguments.seconds:.1f} pictures "
        f"a second, in {share:.0%} of one core"
    )


if __name__ == "__main__":
    main()
