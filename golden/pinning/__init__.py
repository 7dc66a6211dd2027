"""What `regenerate.py`, `mutate.py` and the tests share: how the pinned files are made."""

from pathlib import Path

GOLDEN = Path(__file__).resolve().parents[1]
PINNED, RECORDED = GOLDEN / "pinned", GOLDEN / "recorded"
TRACE = ".csv.xz"
SCALE = 1  # of the pictures
REGENERATE = "if the change is meant, run: python golden/regenerate.py"


def picture_of(trace: Path) -> Path:
    """The PNG of a pinned trace's last frame."""
    return trace.with_name(trace.name.removesuffix(TRACE) + ".png")
