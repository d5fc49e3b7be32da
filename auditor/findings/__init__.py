"""What rules say, and the report made of it."""
