nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
commonLabels: {}
replicas: 1
logLevel: info
extraArgs: []
extraEnv: {}

image:
  repository: images.example.org/APP
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent

containerPort: 9300

service:
  type: ClusterIP
  port: 9300
  targetPort: metrics
  annotations: {}

# A sidecar that asks the exporter to read its configuration again.
reloader:
  enabled: false
  image: images.example.org/reloader:1.2
  port: 9533

ingress:
  enabled: false
  className: ""
  annotations: {}
  hosts:
    - APP.example.org
  tls: []

route:
  enabled: false
  parentRefs: []
  hostnames: []

serviceMonitor:
  enabled: false
  namespace: ""
  interval: 30s
  relabelings: []

networkPolicy:
  enabled: false
  from: []

disruptionBudget:
  enabled: false
  maxUnavailable: 1

rbac:
  create: true
serviceAccount:
  create: true
  name: ""
  annotations: {}

resources:
  requests: {cpu: 20m, memory: 64Mi}
podAnnotations: {}
podLabels: {}
securityContext:
  readOnlyRootFilesystem: true
  runAsNonRoot: true
  capabilities: {drop: [ALL]}

# What is collected. Each entry becomes flags of the exporter.
collectors:
