"""Gymnasium environments over any variant: `gymnasium.make("tetrace.gym:Tetrace-v1")`."""

from tetrace.errors import missing_extra

try:
    import gymnasium
except ImportError:
    raise ImportError(str(missing_extra("tetrace.gym", "gym"))) from None

from tetrace.gym.frames import ACTIONS, TetraceEnv, TetraceVectorEnv
from tetrace.gym.observing import NO_PIECE as NO_PIECE
from tetrace.gym.pieces import TetracePlacementEnv, TetracePlacementVectorEnv

__all__ = ["TetraceEnv", "TetracePlacementEnv", "TetracePlacementVectorEnv", "TetraceVectorEnv"]

ID = "Tetrace-v0"

for _id, _name, _steps, _keywords in (
    (ID, "Tetrace", None, {}),
    ("Tetrace-v1", "Tetrace", 108_000, {"actions": ACTIONS}),  # half an hour of single frames
    ("TetracePlacement-v0", "TetracePlacement", 10_000, {}),
):
    gymnasium.register(
        _id,
        entry_point=f"{__name__}:{_name}Env",
        vector_entry_point=f"{__name__}:{_name}VectorEnv",
        max_episode_steps=_steps,
        kwargs=_keywords,
    )
