apiVersion: v1
kind: ServiceAccount
metadata:
  name: APP
