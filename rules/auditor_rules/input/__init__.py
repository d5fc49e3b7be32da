"""Input that cannot be read."""
