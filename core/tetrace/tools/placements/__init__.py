"""The exhaustive search for a piece's placements."""
