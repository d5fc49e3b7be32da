"""One cluster as the files describe it: vendor-neutral, indexed and read-only."""
