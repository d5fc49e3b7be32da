"""A static auditor for Kubernetes cluster configuration."""

__version__ = "0.1.0"
