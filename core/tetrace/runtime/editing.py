"""Going back in a game, and having it as a movie."""

from dataclasses import replace

import numpy as np

from tetrace.errors import TetraceError, require_int
from tetrace.formats.movie import MAX_FRAMES, Movie, under
from tetrace.runtime.playback import begin
from tetrace.runtime.stepper import Stepper


def origin(stepper: Stepper) -> Movie | None:
    """The game's start as a movie of no frames, if it has all its input since then."""
    inputs = stepper.inputs
    if not stepper.has_start or inputs.first or len(inputs.buttons) > MAX_FRAMES:
        return None
    if stepper.origin is not None:
        return stepper.origin
    setup = stepper.setup
    movie = Movie(
        np.zeros(0, np.uint8),
        None,
        setup.movie_start(),
        setup.variant.settings,
        setup.supplied,
        source="the game",
        timing=setup.timing,
    )
    return under(movie, setup.variant)


def movie_of(stepper: Stepper) -> Movie:
    """All the input so far."""
    inputs, start = stepper.inputs, origin(stepper)
    if start is None:
        raise TetraceError(
            "this game does not have all its input, so it is no movie: it comes from a batch, was "
            f"saved by tetrace 1.0.0, or is over the limit of {MAX_FRAMES:,} frames"
        )
    commands = {at: name for at, name in inputs.commands.items() if at < len(inputs.buttons)}
    return replace(start, buttons=np.frombuffer(inputs.buttons.copy(), np.uint8), commands=commands)


def rewind(stepper: Stepper, frames: int) -> None:
    """Take back the last `frames` frames, with their input and their events."""
    inputs = stepper.inputs
    frame = stepper.frame - require_int("the frames to rewind", frames, 0, len(inputs.buttons))
    if frame == stepper.frame:
        return
    if inputs.before(frame) is None:
        _replay_for_checkpoints(stepper)
    checkpoint = inputs.before(frame)
    assert checkpoint
    again = inputs.buttons[checkpoint.frame - inputs.first : frame - inputs.first]
    inputs.commands = {at: name for at, name in inputs.commands.items() if at < frame}
    stepper.restore(checkpoint)
    stepper.run(np.frombuffer(again, np.uint8))


def _replay_for_checkpoints(stepper: Stepper) -> None:
    """A saved game has its input but no checkpoints, so it is played once from its start."""
    movie = movie_of(stepper)
    twin = begin(movie, stepper.variant)
    twin.run(movie.buttons)
    if twin.states.tobytes() != stepper.states.tobytes() or len(twin.ledger) != len(stepper.ledger):
        raise TetraceError("the saved game cannot be rewound: its input does not lead to its state")
    stepper.inputs.checkpoints = twin.inputs.checkpoints
