"""A web page that plays a movie."""
