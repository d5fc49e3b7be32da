summary: >-
  The pool was renamed but the advertisement still lists first-pool, so addresses are assigned and
  never announced.
family: metallb
level: warning
at:
  - metallb.yaml:4
  - metallb.yaml:16
  - metallb.yaml:17
  - portal.yaml:28
mentions: ["first-pool"]
source: https://github.com/JamesTurland/JimsGarage/issues/135
