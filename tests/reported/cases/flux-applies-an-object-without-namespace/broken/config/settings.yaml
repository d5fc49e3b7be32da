apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-config
data:
  TIMEZONE: Europe/Oslo
