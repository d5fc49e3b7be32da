"""The network plugin and its chain."""
