"""One module for each command, with its `SUMMARY`, `add_arguments` and `run`."""
