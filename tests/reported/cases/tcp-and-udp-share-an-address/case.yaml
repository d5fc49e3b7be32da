summary: >-
  Two Local Services share an address and port 53, on different protocols and with one selector.
family: metallb
source: https://github.com/metallb/metallb/issues/121
