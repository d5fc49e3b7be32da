"""Network policies that cut a wanted connection, or match nothing."""
