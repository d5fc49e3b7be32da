"""Answers "can this reach that, and if not, where does it stop?"."""
