"""Label selectors."""
