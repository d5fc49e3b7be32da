"""Whether pods can resolve the names that they use."""
