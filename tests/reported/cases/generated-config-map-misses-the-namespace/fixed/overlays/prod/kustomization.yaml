apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
namespace: cafe
configMapGenerator:
  - name: web-settings
    literals:
      - MODE=prod
