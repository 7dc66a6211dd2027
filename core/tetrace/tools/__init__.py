"""Questions answered by stepping the engine: a folder a tool."""
