"""The shape of objects."""
