"""The built-in plugins. Each package or module here is registered with pluggy."""
