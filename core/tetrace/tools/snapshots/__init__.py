"""Pictures of a movie's frames."""
