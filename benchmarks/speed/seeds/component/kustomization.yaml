resources:
  - account.yaml
  - settings.yaml
  - service.yaml
  - workload.yaml
