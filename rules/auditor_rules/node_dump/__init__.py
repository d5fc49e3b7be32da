"""What the rules saved from nodes show."""
