"""From Prometheus to what it scrapes."""
