"""Compiled players. They see what a person would, press real buttons, and know no game."""
