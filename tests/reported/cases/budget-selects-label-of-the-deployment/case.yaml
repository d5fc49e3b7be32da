summary: A budget selects a label that the Deployment has and its pods lack; the labels come from a library
  chart.
family: selector
source: https://github.com/bitnami/charts/issues/34544
level: warning
at:
- templates/pdb.yaml:8
- templates/pdb.yaml:9
- templates/pdb.yaml:10
mentions: []
