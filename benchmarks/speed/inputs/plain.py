"""Writes repositories of any size, each growing in one direction, with a known number of faults."""

from collections.abc import Callable

from benchmarks.speed.inputs.common import Files

Shape = Callable[[int], Files]

# One app in so many has a Service that names a port which its pods lack.
FAULT_PERIOD = 25

_WORKLOAD = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
  namespace: {namespace}
  labels:
    app: {name}
    tier: backend
spec:
  replicas: 3
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
        tier: backend
    spec:
      serviceAccountName: {name}
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: main
          image: images.example.org/{name}:2.{number}
          args: ["serve", "--workers=4"]
          ports:
            - name: web
              containerPort: 3000
            - name: metrics
              containerPort: 9100
          env:
            - name: CALLBACK_URL
              value: http://{name}.{namespace}.svc/callback
            - name: NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          envFrom:
            - configMapRef:
                name: {name}
          livenessProbe:
            httpGet:
              path: /healthz
              port: web
            initialDelaySeconds: 10
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 512Mi
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {name}
  namespace: {namespace}
data:
  QUEUE: jobs-{number}
  RETRIES: "3"
---
apiVersion: v1
kind: Service
metadata:
  name: {name}
  namespace: {namespace}
spec:
  type: {type}
  selector:
    app: {name}
  ports:
    - name: web
      port: 80
      targetPort: {target}
    - name: metrics
      port: 9100
      targetPort: metrics
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {name}
  namespace: {namespace}
spec:
  ingressClassName: public
  rules:
    - host: site-{number}.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {name}
                port:
                  number: 80
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {name}
  namespace: {namespace}
spec:
  podSelector:
    matchLabels:
      app: {name}
  ingress:
    - ports:
        - port: web
        - port: metrics
"""
_CLASS = """\
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: public
spec:
  controller: example.org/edge
"""
_POLICY = """\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-client-{number}
  namespace: shop
spec:
  podSelector: {{}}
  ingress:
    - from:
        - ipBlock:
            cidr: 10.{high}.{low}.0/24
"""
_NODE = """\
apiVersion: v1
kind: Node
metadata:
  name: node-{number}
  labels:
    kubernetes.io/hostname: node-{number}
    kubernetes.io/os: linux
spec:
  podCIDR: 10.{high}.{low}.0/24
status:
  addresses:
    - type: InternalIP
      address: 172.16.{high}.{low}
"""
_FLUX = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: {name}
  namespace: flux-system
spec:
  path: ./apps/{name}
  sourceRef:
    kind: GitRepository
    name: flux-system
"""


def _app(number: int, name: str = "", namespace: str = "shop", type: str = "ClusterIP") -> str:
    return _WORKLOAD.format(
        name=name or f"app-{number}",
        namespace=namespace,
        number=number,
        type=type,
        target="http" if number % FAULT_PERIOD == 0 else "web",
    )


def _numbered(template: str, count: int) -> str:
    return "---\n".join(template.format(number=n, high=n >> 8, low=n & 255) for n in range(count))


def files(apps: int) -> Files:
    """One IngressClass, and a file of five objects for each app, in two namespaces."""
    yield "class.yaml", _CLASS
    yield from ((f"app-{n}.yaml", _app(n, namespace=f"team-{n % 2}")) for n in range(1, apps + 1))


def stream(apps: int) -> Files:
    yield "all.yaml", "---\n".join(text for _, text in files(apps))


def namespaces(apps: int) -> Files:
    """Every namespace uses the same names."""
    return ((f"tenant-{n}.yaml", _app(n, "web", f"tenant-{n}")) for n in range(1, apps + 1))


def policies(apps: int) -> Files:
    """Each app also brings five policies that select every pod of the namespace."""
    yield from ((f"app-{n}.yaml", _app(n)) for n in range(1, apps + 1))
    yield "policies.yaml", _numbered(_POLICY, 5 * apps)


def nodes(apps: int) -> Files:
    """Each app also brings ten nodes."""
    yield from ((f"app-{n}.yaml", _app(n, type="NodePort")) for n in range(1, apps + 1))
    yield "nodes.yaml", _numbered(_NODE, 10 * apps)


def charts(apps: int) -> Files:
    for n in range(1, apps + 1):
        yield f"app-{n}/Chart.yaml", f"apiVersion: v2\nname: app-{n}\nversion: 1.0.0\n"
        yield f"app-{n}/values.yaml", "type: ClusterIP\n"
        yield f"app-{n}/templates/all.yaml", _app(n, type="{{ .Values.type }}")


def clusters(apps: int) -> Files:
    numbers = range(1, apps + 1)
    yield from ((f"site-{n}/app.yaml", _app(n, "web")) for n in numbers)
    tables = (f'[clusters.site-{n}]\npaths = ["site-{n}"]\n' for n in numbers)
    yield "cluster-auditor.toml", "\n".join(tables)


def flux(apps: int) -> Files:
    for n in range(1, apps + 1):
        yield f"clusters/main/app-{n}.yaml", _FLUX.format(name=f"app-{n}")
        yield f"apps/app-{n}/all.yaml", _app(n)
