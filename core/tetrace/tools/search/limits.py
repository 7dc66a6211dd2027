"""The fields that the search's compiled half can work in."""

from tetrace.engine.finder.handling import ROWS
from tetrace.engine.finder.spreads import MAX_WIDTH, shapes_of
from tetrace.engine.parts.board import PIECE_ROWS
from tetrace.errors import TetraceError
from tetrace.tools.search.evaluator import FEATURE_ROWS
from tetrace.variants import Variant

MIN_WIDTH = PIECE_ROWS + 2  # `probing` shifts a flat I piece to each side


def check_field(variant: Variant) -> None:
    """Refuse a field that is too small or too large for the search's tables."""
    r = variant.rules[0]
    # The tables by row are read as far as a piece's mask reaches below the floor.
    tallest = ROWS - int(r.hidden_rows) - (PIECE_ROWS - 1)
    for what, size, least, most in (
        ("columns", r.field_width, MIN_WIDTH, MAX_WIDTH),
        ("rows", r.field_height, FEATURE_ROWS, tallest),
    ):
        if not least <= size <= most:
            raise TetraceError(
                f"the search needs a field of {least} to {most} {what}, and {variant.id} has {size}"
            )
    if shapes_of(r) is None:
        raise TetraceError(f"the search cannot hold the pieces of {variant.id} in a field so wide")
