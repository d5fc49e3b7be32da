apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reloader, namespace: shop}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reloader, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reloader}
subjects:
  - {kind: ServiceAccount, name: reloader}
