summary: >-
  The policy names the container's port, which differs from the Service's number.
family: network-policy
