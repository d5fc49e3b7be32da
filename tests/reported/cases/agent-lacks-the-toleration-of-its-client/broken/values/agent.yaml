tolerations:
  - {key: workload, value: batch, effect: NoSchedule}
