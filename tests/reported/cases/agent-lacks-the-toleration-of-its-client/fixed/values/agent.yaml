tolerations:
  - {key: workload, value: batch, effect: NoSchedule}
  - {key: workload, value: genes, effect: NoSchedule}
