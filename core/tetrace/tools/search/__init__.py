"""The search for the quickest way to a goal."""
