"""Local traffic policies."""
