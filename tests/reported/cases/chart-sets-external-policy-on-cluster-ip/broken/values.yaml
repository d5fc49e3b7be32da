service:
  type: ClusterIP
  externalTrafficPolicy: Cluster
