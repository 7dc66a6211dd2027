"""The fast placement finder: where a piece can land, and the buttons that take it there.

Where a machine gives its `Motion`, no frame is stepped and the list is exact: `bounds` settles most
positions with a few word operations a row, and `paths` searches for whatever is left in doubt.
Elsewhere `stepping` tries moves on the engine itself.
"""
