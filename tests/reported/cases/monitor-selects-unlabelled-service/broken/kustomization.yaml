apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: reels
resources:
  - app.yaml
  - monitor.yaml
