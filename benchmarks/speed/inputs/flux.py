"""A Flux repository of 90 apps in 12 namespaces, whose root patches what its children deploy."""

from benchmarks.speed.inputs.common import Edit, Fault, Files, Target, edited, listing, names, seed

_TEAMS = ["network", *(f"{word}-system" for word in names(11))]
# The apps are spread as unevenly as in a real repository: a third are in one namespace.
_APPS = {app: _TEAMS[n // 3 % 12 if n % 3 else 1] for n, app in enumerate(names(90))}
_RULE = "route-not-attached"
_COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
_ROOT = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  interval: 1h
  path: ./apps
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  patches:
    - target: {group: kustomize.toolkit.fluxcd.io, kind: Kustomization}
      patch: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: any}
        spec:
          patches:
            - target: {group: helm.toolkit.fluxcd.io, kind: HelmRelease}
              patch: |
                apiVersion: helm.toolkit.fluxcd.io/v2
                kind: HelmRelease
                metadata: {name: any}
                spec:
                  timeout: 10m
                  upgrade: {remediation: {retries: 3}}
"""
_GATEWAY = """\
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: shared}
spec:
  gatewayClassName: edge
  listeners:
    - name: https
      protocol: HTTPS
      port: 443
      hostname: "*.example.org"
      allowedRoutes: {namespaces: {from: All}}
      tls: {certificateRefs: [{name: wildcard}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: edge}
spec: {controllerName: example.org/edge}
"""
_ALERTS = """\
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata: {name: chat}
spec: {type: generic, secretRef: {name: chat}}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: chat}
spec: {providerRef: {name: chat}, eventSources: [{kind: HelmRelease, name: "*"}]}
"""
_STORAGE = """\
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: "${NAME}"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "${SIZE:=5Gi}"}}}
---
apiVersion: backup.example.org/v1
kind: Schedule
metadata: {name: "${NAME}"}
spec: {claim: "${NAME}", every: 1h, keep: {hourly: 24, daily: 7}}
"""


def _folder(app: str) -> str:
    return f"apps/{_APPS[app]}/{app}"


def _slip(app: str) -> Edit:
    return Edit(f"{_folder(app)}/app/release.yaml", "sectionName: https", "sectionName: htps")


# Three in five use a chart that the auditor models from its values. The others are not checked.
_MODELLED = [app for n, app in enumerate(_APPS) if n % 5 < 3]
_FAULTY, _NAMED = _MODELLED[5::18], _MODELLED[12]

FAULTS = [Fault(_RULE, _slip(app).path) for app in _FAULTY]
BUILDS = [f"apps/{team}" for team in _TEAMS] + [f"{_folder(app)}/app" for app in _APPS]
TARGET = Target(
    f"{_folder(_NAMED)}/app",
    Edit(_slip(_NAMED).path, "tag: 1.0.0", "tag: 1.0.1"),
    _slip(_NAMED),
    _RULE,
)


def repository() -> Files:
    yield "clusters/main/apps.yaml", _ROOT
    for name, text in {"alerts": _ALERTS, "storage": _STORAGE}.items():
        yield f"components/{name}/kustomization.yaml", f"{_COMPONENT}resources: [all.yaml]\n"
        yield f"components/{name}/all.yaml", text
    for team in _TEAMS:
        entries = ["namespace.yaml", *(f"{app}/ks.yaml" for app in _APPS if _APPS[app] == team)]
        head = f"namespace: {team}\ncomponents: [../../components/alerts]\n"
        yield f"apps/{team}/kustomization.yaml", head + listing("resources", entries)
        namespace = f"apiVersion: v1\nkind: Namespace\nmetadata: {{name: {team}}}\n"
        yield f"apps/{team}/namespace.yaml", namespace
    gatekeeper = next(app for app in _APPS if _APPS[app] == "network")
    for n, (app, team) in enumerate(_APPS.items()):
        chart = "bjw-s-labs/helm/app-template" if app in _MODELLED else app
        components = "../../../../components/storage" if n % 3 == 0 else ""
        files = seed(
            "flux-app", _folder(app), APP=app, TEAM=team, CHART=chart, COMPONENTS=components
        )
        if app == gatekeeper:
            files[f"{_folder(app)}/app/kustomization.yaml"] += "  - ./gateway.yaml\n"
            files[f"{_folder(app)}/app/gateway.yaml"] = _GATEWAY
        yield from (edited(files, _slip(app)) if app in _FAULTY else files).items()
