"""Questions answered by stepping the engine: summaries, checks and searches."""
