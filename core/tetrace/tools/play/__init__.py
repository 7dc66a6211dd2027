"""A window in which to play any variant, with an emulator's tools."""
