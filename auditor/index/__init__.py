"""What is known of the built-in rules and plugins without importing them.

`scripts/write_index.py` writes `index.json`. A module that it does not list is imported at once.
"""
