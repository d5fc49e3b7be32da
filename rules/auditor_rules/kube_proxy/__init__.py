"""kube-proxy, its modes and its replacements."""
