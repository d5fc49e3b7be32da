apiVersion: v1
kind: Node
metadata: {name: worker-1}
---
apiVersion: v1
kind: Node
metadata: {name: gpu-1}
spec:
  taints:
    - {key: gpu, effect: NoSchedule}
