"""A static auditor for Kubernetes cluster configuration."""

__version__ = "1.1.0"
