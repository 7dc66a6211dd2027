"""Measuring frames a second."""
