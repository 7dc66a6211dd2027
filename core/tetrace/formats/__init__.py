"""The files that researchers bring and take away: one module a format."""
