"""A shot from end to end: its file, the cache, and the three steps prepare, solve and render."""
