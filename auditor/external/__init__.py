"""Other programs, and the cache of what they print."""
