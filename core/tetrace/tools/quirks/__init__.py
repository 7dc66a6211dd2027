"""A demonstration of each quirk."""
