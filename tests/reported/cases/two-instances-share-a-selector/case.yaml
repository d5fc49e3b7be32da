summary: >-
  Two instances of one application share a namespace and their Services leave out the instance
  label, so each serves the other's users.
family: selector
level: warning
at:
  - files-sales.yaml:30
  - files-sales.yaml:31
  - files-legal.yaml:30
  - files-legal.yaml:31
mentions: ["files-"]
source: https://github.com/nextcloud/helm/issues/144
