"""Rules about the configuration of one distribution."""
