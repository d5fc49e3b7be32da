"""Files and the values in them, each with a way back to its line."""
