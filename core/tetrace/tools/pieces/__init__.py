"""A run, a piece at a time: its delays, its splits, and where it loses to another."""
