"""The tour that `tetrace demo` gives."""
