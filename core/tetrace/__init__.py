"""A frame-exact Tetris engine."""
