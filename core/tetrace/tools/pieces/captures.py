"""A NestrisChamps capture as a run. It holds counters and times, but no buttons."""

from tetrace import variants
from tetrace.files import PathLike
from tetrace.tools.audit.audit import VARIANT, captured_pieces
from tetrace.tools.pieces.runs import Count, Piece, PlayedGame, PlayedRun

FROM_VIDEO = "a capture's frames are reckoned from its video's times, and may be a few frames off"


def time_capture(path: PathLike, game: int | None) -> PlayedRun:
    """One game of a capture: that with this id, or the longest."""
    variant, played = variants.find(VARIANT), PlayedGame(1)
    rate = variant.frame_rate
    for each in captured_pieces(path, game):
        counters = {name: getattr(each, name) for name in Piece._fields if name in each._fields}
        played.pieces.append(Piece(game=1, spawn=round(each.dealt * rate), **counters))
        played.counts.append(Count(round(each.ended * rate), each.lines, each.score))
    return PlayedRun(
        str(path), variant, [played], -1, lambda frame: (frame + 1) / rate, False, [FROM_VIDEO]
    )
