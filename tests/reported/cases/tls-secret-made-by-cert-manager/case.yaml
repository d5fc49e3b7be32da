summary: >-
  The Ingress's TLS Secret is not in the input because cert-manager makes it; a Secret with a
  similar name is something else.
family: ingress
