kube_feature_gates:
  - RotateKubeletServerCertificate=true
  - TTLAfterFinished=true
