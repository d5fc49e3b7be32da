"""From a URL, the API server or Prometheus to a Service: routes, gateways and monitors."""
