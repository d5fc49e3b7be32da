"""Packet forwarding on nodes."""
