summary: >-
  A policy written for the metrics port isolates the pod, so its webhook Service on another port
  is cut off.
family: network-policy
level: warning
at:
  - app.yaml:46
  - app.yaml:47
  - app.yaml:48
  - policy.yaml:4
  - policy.yaml:11
  - policy.yaml:12
  - policy.yaml:13
mentions: ["8082"]
source: https://github.com/argoproj/argo-helm/issues/3678
