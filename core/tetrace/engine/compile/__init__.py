"""How Python functions and records become machine code."""
