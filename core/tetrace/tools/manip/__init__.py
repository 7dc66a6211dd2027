"""Piece and garbage manipulation."""
