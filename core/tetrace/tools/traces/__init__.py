"""Comparing traces: `verify` and `diff`."""
