"""From a Service port to a container port."""
