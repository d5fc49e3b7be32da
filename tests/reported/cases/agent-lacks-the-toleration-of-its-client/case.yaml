summary: A client runs on tainted nodes of its own, which the agent behind a node-local Service does not
  tolerate.
family: traffic
source: https://github.com/knowledgesystems/knowledgesystems-k8s-deployment/pull/626
level: warning
at:
- charts/agent/templates/service.yaml:7
- charts/agent/templates/daemonset.yaml:15
- values/agent.yaml:1
- apps/genes.yaml:18
- apps/genes.yaml:27
mentions: []
