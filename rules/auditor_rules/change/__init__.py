"""Changes that are valid, and dangerous to a running cluster. `diff` and `upgrade` run these."""
