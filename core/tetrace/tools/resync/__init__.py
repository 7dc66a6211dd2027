"""Mending an edited movie, so that it deals the same pieces to the same places as the original."""
