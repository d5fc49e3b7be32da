"""What a source plugin is given, and what it returns."""
