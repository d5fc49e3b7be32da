"""Two bases of 25 components in all, under 24 overlays that choose among kustomize components."""

from benchmarks.speed.inputs.common import Edit, Fault, Files, Target, edited, listing, names, seed

_BASES = {"product": names(25)[:19], "monitoring": names(25)[19:]}
_SIZES = {"small": 1, "medium": 2, "large": 4}
_RULE = "target-port-missing"
_COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
_FRONT = _BASES["product"][0]
_SIZE = """\
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {app}}}
spec:
  replicas: {factor}
  template:
    spec:
      containers:
        - name: main
          resources: {{limits: {{cpu: "{factor}", memory: {factor}G}}}}
"""
_INGRESS = f"""\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{name: front}}
spec:
  ingressClassName: public
  defaultBackend: {{service: {{name: {_FRONT}, port: {{name: http}}}}}}
"""
_PATCH = f"""\
apiVersion: v1
kind: Service
metadata:
  name: {_FRONT}
  annotations:
    example.org/owner: sales
spec:
  ports:
    - name: http
      port: 80
      targetPort: http
"""


def _slip(path: str) -> Edit:
    return Edit(path, "targetPort: http", "targetPort: site")


BUILDS = [f"overlays/{name}" for name in names(24)]
# One lies in a base, which every second overlay inherits.
_SLIPS = [
    _slip(f"base/monitoring/{_BASES['monitoring'][0]}/service.yaml"),
    *(_slip(f"{overlay}/front.yaml") for overlay in BUILDS[3::12]),
]
FAULTS = [Fault(_RULE, slip.path) for slip in _SLIPS]
BASE_SLIP = _slip(f"base/product/{_BASES['product'][7]}/service.yaml")
_NAMED = f"{BUILDS[10]}/front.yaml"
TARGET = Target(BUILDS[10], Edit(_NAMED, "sales", "support"), _slip(_NAMED), _RULE)


def _settings(app: str) -> str:
    data = "".join(f'  OPTION_{n}: "{n * 7}"\n' for n in range(90))
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {app}\ndata:\n{data}"


def repository() -> Files:
    files = {}
    for base, apps in _BASES.items():
        files[f"base/{base}/kustomization.yaml"] = listing("resources", apps)
        for app, peer in zip(apps, [*apps[1:], apps[0]], strict=True):
            files |= seed("component", f"base/{base}/{app}", APP=app, PEER=peer)
            files[f"base/{base}/{app}/settings.yaml"] = _settings(app)
    for size, factor in _SIZES.items():
        patches = (_SIZE.format(app=app, factor=factor) for app in _BASES["product"])
        files[f"components/{size}/sizes.yaml"] = "---\n".join(patches)
        files[f"components/{size}/kustomization.yaml"] = f"{_COMPONENT}patches: [path: sizes.yaml]"
    files["components/ingress/ingress.yaml"] = _INGRESS
    files["components/ingress/kustomization.yaml"] = f"{_COMPONENT}resources: [ingress.yaml]"
    for n, overlay in enumerate(BUILDS):
        components = [list(_SIZES)[n % 3], *(["ingress"] if n % 4 else [])]
        files[f"{overlay}/front.yaml"] = _PATCH
        files[f"{overlay}/kustomization.yaml"] = (
            f"namespace: site-{n}\npatches: [path: front.yaml]\n"
            f"images: [{{name: images.example.org/tracing, newTag: 5.2.{n}}}]\n"
            + listing("resources", [f"../../base/{base}" for base in list(_BASES)[: 1 + n % 2]])
            + listing("components", [f"../../components/{name}" for name in components])
        )
    for slip in _SLIPS:
        files = edited(files, slip)
    yield from files.items()
