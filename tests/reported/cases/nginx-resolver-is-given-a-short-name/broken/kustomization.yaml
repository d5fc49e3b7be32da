apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - api.yaml
  - web.yaml
namespace: mail
configMapGenerator:
  - name: web-nginx
    files:
      - default.conf
