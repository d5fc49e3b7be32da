"""From a gateway to its routes."""
