summary: >-
  INPUT ends in a REJECT, after rules that accept the node and pod networks.
family: forward
