"""The names that other programs give a meaning to, where shared code must allow for them.

Only data belongs here. A product that needs logic gets a plugin.
"""

import re

# Ingresses. Keys of annotations are given whole or in part.

# These narrow which requests it takes.
CONDITIONS = ("/canary", "/conditions.", "/router.priority", "konghq.com/headers", "/methods")
REGEX_PATHS = ("/use-regex", "/rewrite-target")
# It only redirects, so the backend that it must name is never asked.
REDIRECTS = tuple(
    f"nginx.ingress.kubernetes.io/{how}-redirect" for how in ("permanent", "temporal")
)
# With such a port, a backend's name is that of an action.
ACTION_PORTS = ("use-annotation",)
# It competes only with Ingresses that have the same value here.
ENTRY_POINTS = "traefik.ingress.kubernetes.io/router.entrypoints"

# Services

# An operator writes a name of its own over the `externalName` of one with such an annotation.
RENAMING = ("tailscale.com/tailnet-",)
_AWS = "service.beta.kubernetes.io/aws-load-balancer-"
PROBED_PORT = f"{_AWS}healthcheck-port"
# With one of these annotations, a balancer sends traffic straight to the pods.
STRAIGHT_TO_PODS = {f"{_AWS}type": "nlb-ip", f"{_AWS}nlb-target-type": "ip"}
# The kind and group of what puts a Service behind a balancer that probes it.
TARGET_BINDING = ("TargetGroupBinding", "elbv2.k8s.aws")

# Certificates

CERTIFICATE = ("Certificate", "cert-manager.io")  # a kind and its group
# On a webhook, it names the Certificate that the API server is to trust.
TRUSTED_CERTIFICATE = "cert-manager.io/inject-ca-from"
# In the keys by which a Secret or ConfigMap is copied to other namespaces.
COPYING = ("reflect", "replicat", "kubed", "sync")

# Pods

# In the keys by which meshes and other injectors are asked for a proxy.
INJECTING = ("inject", "istio.io/rev", "dapr.io/enabled")
# The names and numbers of such a proxy's ports.
PROXY_PORTS = frozenset(
    {"http-envoy-prom", "15020", "15090", "linkerd-admin", "linkerd-proxy", "4191"}
)
# People and charts write labels that start so; no program adds them to a running pod.
DESCRIPTIVE_KEYS = ("app.kubernetes.io/", "helm.sh/")
# Keys of a ConfigMap that only show what could be set, as Knative's do.
UNREAD_KEYS = frozenset({"_example"})

# Platforms and nodes

# The API servers are pods in these namespaces, on the host's network.
API_SERVER_NAMESPACES = ("openshift-kube-apiserver",)
# In a policy, these suggest a DNS server of the platform's own, or a cache on the node.
OTHER_DNS = ("openshift-dns", "5353", "169.254.2", "node-local-dns")
# Set on a running node by the kubelet, the cloud or a device plugin.
AUTOMATIC_NODE_LABELS = (
    *("kubernetes.io/", "beta.kubernetes.io/", "node.kubernetes.io/", "topology.kubernetes.io/"),
    *("failure-domain.beta.kubernetes.io/", "feature.node.kubernetes.io/", "nvidia.com/"),
)
# A pattern for the paths of a host firewall's files.
FIREWALL_FILES = r"firewalld/|ufw$"
# Other CNI plugins work behind these.
DELEGATING_PLUGINS = ("multus", "multus-shim", "genie")
# A firewall that owns the table of its name, and the commands by which it trusts a source.
TRUSTING_COMMANDS = {
    "firewalld": (
        "firewall-cmd --permanent --zone=trusted --add-source={}",
        "firewall-cmd --reload",
    )
}

# Network devices, as patterns for how their names start.

FOREIGN_DEVICES = r"lo$|docker|br-|virbr|lxd|podman"
POD_DEVICES = r"veth|cni|cbr|cali|lxc"
TUNNEL_DEVICES = r"flannel|tunl|vxlan"
UPLINK_DEVICES = r"eth|en[opsx]|em\d|bond|wl"
PLUGIN_DEVICES = r"cilium|weave|kube-"  # for pods or for tunnels

# Deployers

HELM_HOOK = "helm.sh/hook"
# One of these makes its deployer pass over Helm's.
OWN_HOOKS = ("argocd.argoproj.io/hook",)
TEST_HOOKS = frozenset({"test", "test-success", "test-failure"})
KEEPING = {"helm.sh/resource-policy": "keep"}  # the object outlives its release
# What kustomize appends to the name of a generated ConfigMap or Secret.
CONTENT_HASH = re.compile(r"-[2456789bcdfghkmt]{10}$")
# The API groups of objects that only deploy others.
DEPLOYING_GROUPS = ("argoproj.io", "kustomize.toolkit.fluxcd.io", "source.toolkit.fluxcd.io")
# Where a GitOps tool keeps its own manifests, inside its cluster's folder.
BOOTSTRAP_FOLDER = "flux-system"
RELEASE_LABELS = (
    *("app.kubernetes.io/instance", "argocd.argoproj.io/instance"),
    *("helm.toolkit.fluxcd.io/name", "release"),
)
