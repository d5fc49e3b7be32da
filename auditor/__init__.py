"""A static auditor for Kubernetes cluster configuration."""

__version__ = "1.0.0"
