"""Playing a movie, and summarising its games."""
