"""From a route to a Service."""
