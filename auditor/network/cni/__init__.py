"""Which network plugin a node uses, and what its chain of plugins does."""
