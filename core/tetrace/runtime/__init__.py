"""The inside of `Game` and `Batch`, which the tools use: set-up, stepping, playback and saves."""
