"""Mutation testing of the verdicts and the rules. `__main__` says how to run it."""
