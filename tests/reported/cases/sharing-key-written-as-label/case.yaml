summary: >-
  Two Services ask for one address, but their sharing key is a label rather than an annotation, so
  the second stays pending.
family: metallb
level: error
at:
  - edge.yaml:27
  - edge.yaml:28
  - edge.yaml:31
  - edge.yaml:44
  - edge.yaml:45
  - edge.yaml:48
mentions: ["192.168.40.205"]
source: https://github.com/metallb/metallb/issues/788
