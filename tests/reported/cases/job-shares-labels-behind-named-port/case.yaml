summary: >-
  A Job's pod matches the Service, but the targetPort is a name that it does not declare, so it
  gets no traffic.
family: selector
