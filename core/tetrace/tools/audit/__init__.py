"""Checking a game captured from video."""
