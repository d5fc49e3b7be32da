apiVersion: projectcalico.org/v3
kind: IPPool
metadata:
  name: one
spec:
  cidr: 192.168.0.0/18
  natOutgoing: true
---
apiVersion: projectcalico.org/v3
kind: IPPool
metadata:
  name: two
spec:
  cidr: 192.168.192.0/19
  natOutgoing: true
