"""Addresses and announcements, whichever balancer makes them."""
