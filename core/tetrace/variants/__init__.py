"""Variants: the rules of one version of the game, with the evidence for each. None needs numba."""

from tetrace.variants.built_in import DATA, catalogue, identify
from tetrace.variants.finding import Name, as_stored, find, from_text, merged
from tetrace.variants.variant import Variant

__all__ = [
    "DATA",
    "Name",
    "Variant",
    "as_stored",
    "catalogue",
    "find",
    "from_text",
    "identify",
    "merged",
]
